"""The record of where calls went and why, and the report that is made of it."""

import json
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from .._base.forks import Lock, in_each_child

Decision = tuple[str, str, str]  # The function, who answered, and why.

_WRITE_FIRST, _WRITE_EVERY = 100, 0.005  # Calls of each kind, and then seconds.

_lock = Lock()
_totals: dict[Decision, tuple[int, float]] = {}  # Calls and seconds.
_folder: Path | None = None  # Through which workers tell the first process.
_own_file: Path | None = None  # A worker's.
_unwritten = 0.0  # The seconds of the calls that it lacks.


def share(folder: Path, is_worker: bool) -> None:
    """Pool this process's record with those of all that share the folder."""
    global _folder, _own_file
    _folder, _own_file = folder, folder / uuid4().hex if is_worker else None


def _start_afresh() -> None:
    _totals.clear()
    if _folder:
        share(_folder, is_worker=True)


in_each_child(_start_afresh)


def _add(totals: dict[Decision, tuple[int, float]], key: Decision, calls: int, time: float) -> None:
    calls_before, time_before = totals.get(key, (0, 0.0))
    totals[key] = calls_before + calls, time_before + time


def record(decision: Decision, seconds: float, calls: int = 1) -> None:
    global _unwritten
    with _lock.held:
        _add(_totals, decision, calls, seconds)
        if not _own_file:
            return
        # A pool kills its workers without notice, so they write at once. But that takes longer
        # than a tiny call, so a long run of those is written only now and then.
        _unwritten += seconds
        if _unwritten > _WRITE_EVERY or _totals[decision][0] <= _WRITE_FIRST:
            _unwritten = 0.0
            with suppress(OSError):  # The first process may have reported and gone.
                _own_file.write_text(json.dumps(list(_totals.items())))
                _own_file.replace(_own_file.with_suffix(".json"))


def totals() -> dict[Decision, tuple[int, float]]:
    with _lock.held:
        pooled = dict(_totals)
    for file in _folder.glob("*.json") if _folder and not _own_file else ():
        for decision, (calls, seconds) in json.loads(file.read_text()):
            _add(pooled, tuple(decision), calls, seconds)
    return pooled


def report() -> str:
    """Return a table of who answered the accelerated functions' calls so far, and why.

    It covers this process. Under `cugraphops run --report`, it covers the script's workers too.

    Returns
    -------
    str
        A row for each function, backend or library, and reason, with its calls and their seconds.
        The rows that took longest come first. A call that raised an error is not counted.

    Examples
    --------
    >>> _ = cgo.csgraph.yen(np.array([[0, 2], [0, 0]]), 0, 1, K=1)
    >>> print(cgo.report())
    function...answered by...yen...scipy...it has no kernel...
    """
    rows = [("function", "answered by", "calls", "seconds", "why")]
    for (function, where, why), (calls, seconds) in sorted(
        totals().items(), key=lambda t: -t[1][1]
    ):
        rows.append((function, where, f"{calls:,}", f"{seconds:,.3f}", why))
    if len(rows) == 1:
        return "No accelerated function has returned; docs/scipy.md and networkx.md list them."
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    line = "{{:<{}}}  {{:<{}}}  {{:>{}}}  {{:>{}}}  {{}}".format(*widths)
    return "\n".join(line.format(*row) for row in rows)
