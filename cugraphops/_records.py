"""The plain data that passes between the public API and a backend."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from ._forks import Lock

Array: TypeAlias = Any  # A NumPy or CuPy array; CuPy's type cannot be named without importing it.
Product: TypeAlias = Callable[[Array, Array], None]  # product(x, out) writes A @ x into out.
T = TypeVar("T")

INT32_MAX = 2**31 - 1
_MOST_32_BIT_ENTRIES = INT32_MAX


class Cache:
    """Values built once, on first use, however many threads ask."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}
        self._lock = Lock()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._values

    def get(
        self, key: Hashable, build: Callable[[], T], settle: Callable[[], None] = lambda: None
    ) -> T:
        """`settle` waits for the device, so that no other stream sees a half-built value."""
        if key not in self._values:
            with self._lock.held:
                if key not in self._values:
                    value = build()
                    settle()
                    self._values[key] = value
        return self._values[key]


@dataclass(frozen=True, eq=False)
class Csr:
    """Validated compressed rows, as contiguous arrays of one backend.

    `indices` is int32, and so is `indptr` below 2**31 entries. Rows may be unsorted and may repeat
    a column. The optional arrays hold one value per entry.
    """

    indptr: Array
    indices: Array
    n_columns: int
    weights: Array | None = None
    kinds: Array | None = None
    call_sites: Array | None = None
    cache: Cache = field(default_factory=Cache, init=False, repr=False)
    rows_cache: Cache = field(default_factory=Cache, init=False, repr=False)  # Of `indptr` alone.

    @property
    def n_rows(self) -> int:
        return self.indptr.size - 1

    def with_kinds(self, kinds: Array) -> Csr:
        other = replace(self, kinds=kinds)
        object.__setattr__(other, "rows_cache", self.rows_cache)
        return other


class Edges(NamedTuple):
    """A graph to traverse. `incoming()` gives the reversed edges, building them on first use."""

    outgoing: Csr
    incoming: Callable[[], Csr]


class Rules(NamedTuple):
    """What limits a traversal: a mask of kinds, a boolean per node and a number of hops."""

    allow: int | None = None
    barriers: Array | None = None
    max_depth: int | None = None

    def depth_limit(self) -> int:
        return INT32_MAX if self.max_depth is None else min(self.max_depth, INT32_MAX)


def bytes_of(*arrays: object) -> int:
    return sum(getattr(array, "nbytes", 0) for array in arrays)


def offset_type(n_entries: int) -> type:
    return np.int32 if n_entries <= _MOST_32_BIT_ENTRIES else np.int64


def row_words(lanes: int) -> int:
    """The uint32 words that hold a node's lanes: 1, 2, or whole 16-byte vectors."""
    words = -(-lanes // 32)
    return words if words <= 2 else -(-words // 4) * 4
