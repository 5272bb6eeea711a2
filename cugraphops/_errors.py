"""Errors that more than one layer raises."""


class BackendUnavailableError(RuntimeError):
    """A backend that was asked for cannot run here. The message says why, and what to install.

    >>> issubclass(cgo.BackendUnavailableError, RuntimeError)
    True
    """

    __module__ = "cugraphops"


def out_of_memory(what: str, needed: int, free: int, remedy: str) -> MemoryError:
    return MemoryError(f"{what} needs {needed:,} bytes and {free:,} are free; {remedy}")
