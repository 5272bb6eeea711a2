"""The backend contract, its implementations, and the dispatcher that picks one."""
