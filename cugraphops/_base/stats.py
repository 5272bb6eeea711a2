"""Running totals for diagnosis."""

from collections import Counter
from typing import Any

from .forks import Lock

_lock = Lock()
_calls: Counter[str] = Counter()
_totals = {"launches": 0, "compiles": 0, "bytes_to_device": 0, "bytes_to_host": 0}


def count_call(backend: str) -> None:
    with _lock.held:
        _calls[backend] += 1


def count(total: str, amount: int = 1) -> None:
    with _lock.held:
        _totals[total] += amount


def stats() -> dict[str, Any]:
    """Return this process's running totals.

    `calls` counts calls by backend name, with `"scipy"` for the `csgraph` calls handed on.
    `launches` counts our kernels' launches, and `compiles` the kernel files built or read from the
    disk cache. `bytes_to_device` and `bytes_to_host` count array transfers.

    >>> before = cgo.stats()["calls"].get("numpy", 0)
    >>> _ = cgo.bfs(cgo.Graph.from_edges([0], [1], backend="numpy"), 0)
    >>> cgo.stats()["calls"]["numpy"] - before
    1
    """
    with _lock.held:
        return {"calls": dict(_calls), **_totals}
