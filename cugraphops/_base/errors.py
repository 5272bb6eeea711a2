"""Errors that more than one layer raises."""

import importlib
from typing import Any

WORTH_CHECKING = 1 << 28  # Bytes. Asking for the free memory would slow small calls down.


class BackendUnavailableError(RuntimeError):
    """A backend that was asked for cannot run here. The message says why, and what to install.

    >>> issubclass(cgo.BackendUnavailableError, RuntimeError)
    True
    """

    __module__ = "cugraphops"


def out_of_memory(what: str, needed: int, free: int, remedy: str) -> MemoryError:
    return MemoryError(f"{what} needs {needed:,} bytes and {free:,} are free; {remedy}")


def import_extra(package: str, purpose: str) -> Any:
    try:
        return importlib.import_module(package)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"{purpose} needs {package}, of the extra 'files'; run pip install {package}"
        ) from error
