"""The runtimes that operations run on, and the dispatcher that picks one."""
