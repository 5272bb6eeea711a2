"""Leaving a call to NetworkX. For a tiny graph, that needs neither NumPy nor SciPy."""

import threading
from collections.abc import Callable
from time import perf_counter
from typing import Any

from .._auto import ledger

SMALL = "it is too small to pay"
FEWEST_NODES = 16  # On fewer, even weighing a call would slow it.


class _Thread(threading.local):
    is_in_networkx = False  # Its inner calls are part of the one that we have left to it.


thread = _Thread()


def is_tiny(G: Any) -> bool:
    """A view is not counted, which could take a pass over the graph behind it."""
    return type(nodes := getattr(G, "_node", None)) is dict and len(nodes) < FEWEST_NODES


def leave(
    name: str,
    theirs: Callable[..., Any],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    why: str,
    started: float,
) -> Any:
    thread.is_in_networkx = True
    try:
        result = theirs(*args, **kwargs)
    finally:
        thread.is_in_networkx = False
    ledger.record((name, "networkx", why), perf_counter() - started)
    return result
