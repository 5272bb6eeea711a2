"""Errors that more than one layer raises."""

import importlib
from typing import Any

WORTH_CHECKING = 1 << 28  # Bytes. Asking for the free memory would slow small calls down.


class BackendUnavailableError(RuntimeError):
    """A backend that was asked for cannot run on this machine.

    The message says why, and what to install or do instead. The backend `"auto"` falls back to
    the CPU instead of raising this error.

    Parameters
    ----------
    *args
        The message, as for any `RuntimeError`.

    Examples
    --------
    >>> try:
    ...     g = cgo.Graph.from_edges([0], [1], backend="cuda")
    ... except cgo.BackendUnavailableError:
    ...     g = cgo.Graph.from_edges([0], [1], backend="numpy")
    >>> g.n_edges
    1
    """

    __module__ = "cugraphops"


def out_of_memory(what: str, needed: int, free: int, remedy: str) -> MemoryError:
    # With `+`, a remedy that is a `Message` keeps its options.
    return MemoryError(f"{what} needs {needed:,} bytes and {free:,} are free; " + remedy)


def import_extra(package: str, purpose: str) -> Any:
    try:
        return importlib.import_module(package)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"{purpose} needs {package}, of the extra 'files'; run pip install {package}"
        ) from error
