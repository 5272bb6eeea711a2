"""Compiling, on the spare cores, what the first calls on a new machine most often need.

A call meets its kernels one by one, and each of CuPy's takes a tenth of a second. All that is
listed here only fills the disk cache, so a stale entry costs time and nothing else.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from operator import methodcaller, setitem
from pathlib import Path
from threading import Thread
from time import monotonic
from typing import Any

import numpy as np

Task = Callable[[], object]

_SECONDS = 3  # After this, no task is begun. It bounds what a process with few cores loses.
_MOST_THREADS = 16

#: With their macros, the slowest first.
OUR_FILES = [
    ("bfs/search.cu", frozenset({"OFFSET_BYTES=4"})),
    ("multi_source/lanes.cu", frozenset({"OFFSET_BYTES=4", "VECTOR=4", "EXACT=1"})),
    ("sssp/relax.cu", frozenset({"OFFSET_BYTES=4", "RULE=Distances"})),
    ("products/csr.cu", frozenset({"OFFSET_BYTES=4", "SCALAR=double", "SUM=double"})),
]
# The operands of CuPy's ufuncs, as type codes. 1 is a Python integer, and . a Python float.
_UFUNCS = {
    "less": "ii i1",
    "subtract": "ii i1 ll li l1 I1",
    "maximum": "i1",
    "floor_divide": "i1 l1",
    "greater": "i1 ii",
    "greater_equal": "d1",
    "add": "l1 il i1 dd",
    "multiply": "1l l1 ll il d. dd",
    "divmod": "l1",
    "not_equal": "ii ll l1 L1",
    "equal": "i1 l1 ll",
    "left_shift": "l1",
    "right_shift": "l1",
    "bitwise_or": "li",
    "bitwise_and": "II",
    "bitwise_xor": "II",
    "invert": "I",
    "true_divide": "d1 d.",
    "minimum": "l1",
    "remainder": "l1",
    "negative": "i",
    "absolute": "l",
    "sign": "l",
}
_CASTS = {"i": "l i", "l": "i l ? B", "d": "d L", "B": "i", "?": "?", "I": "I"}  # To, and from.
_OTHERS: list[tuple[str, Callable[..., object]]] = [
    ("i l", lambda xp, a: xp.arange(5, dtype=a.dtype)),
    ("i l d", lambda xp, a: xp.full(5, 2, a.dtype)),
    ("? i l L", lambda xp, a: xp.flatnonzero(a)),
    ("ii il li ll dl di Il Ll i? l?", lambda xp, a, places: a[places]),
    ("ii il", lambda xp, a, places: setitem(a, places, a)),
    ("dl ?i", lambda xp, a, places: setitem(a, places, 0)),
    ("ii ll", lambda xp, a, b: xp.searchsorted(a, b)),
    ("ii", lambda xp, a, places: xp.add.at(a, places, np.int32(1))),
    ("i", lambda xp, a: xp.cumsum(a, dtype=np.int32, out=a)),
    ("i l", lambda xp, a: xp.unique(a)),
    ("i", lambda xp, a: a.reshape(-1, 32).sum(axis=1)),
]


def cupys_kernels(xp: Any) -> Iterator[Task]:
    def run(function: Callable[..., object], codes: str) -> None:
        numbers = {"1": 1, ".": 1.0}
        function(*(numbers.get(code) or xp.asarray(np.ones(4096, code)) for code in codes))

    casts: list[tuple[str, Any]] = [
        (codes, methodcaller("astype", to)) for to, codes in _CASTS.items()
    ]
    others = [(codes, partial(function, xp)) for codes, function in _OTHERS]
    ufuncs = [(codes, getattr(xp, name)) for name, codes in _UFUNCS.items()]
    for codes, function in (*casts, *others, *ufuncs):
        yield from (partial(run, function, each) for each in codes.split())


def is_first(versions: str) -> bool:
    """Whether no process with these versions has used CuPy's disk cache. It asks only once."""
    folder = Path(os.environ.get("CUPY_CACHE_DIR", "~/.cupy/kernel_cache")).expanduser()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"cugraphops-{versions}").touch(exist_ok=False)
        return True
    return False


def begin(tasks: list[Task], perform: Callable[[Task], None]) -> list[Thread]:
    left, deadline = iter(tasks), monotonic() + _SECONDS

    def work() -> None:
        while monotonic() < deadline and (task := next(left, None)):
            with suppress(Exception):  # A call that needs the kernel will meet the error itself.
                perform(task)

    threads = [Thread(target=work) for _ in range(min(os.cpu_count() or 1, _MOST_THREADS) - 1)]
    for thread in threads:
        thread.start()
    return threads
