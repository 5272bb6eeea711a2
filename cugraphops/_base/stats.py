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

    Returns
    -------
    dict
        `calls` is a dict that counts the calls by backend name, with `"scipy"` for the `csgraph`
        calls that ran on the host. `launches` counts the launches of this package's kernels, and
        `compiles` the kernel files that were built or read from the disk cache. `bytes_to_device`
        and `bytes_to_host` count the bytes of the arrays that were transferred.

    Examples
    --------
    >>> before = cgo.stats()["calls"].get("numpy", 0)
    >>> _ = cgo.bfs(cgo.Graph.from_edges([0], [1], backend="numpy"), 0)
    >>> cgo.stats()["calls"]["numpy"] - before
    1
    """
    with _lock.held:
        return {"calls": dict(_calls), **_totals}
