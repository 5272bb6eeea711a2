"""The plain data that passes between the public API and a backend."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .cache import Cache

Array: TypeAlias = Any  # A NumPy or CuPy array; CuPy's type cannot be named without importing it.
Product: TypeAlias = Callable[[Array, Array], None]  # product(x, out) writes A @ x into out.

INT32_MAX = 2**31 - 1
_MOST_32_BIT_ENTRIES = INT32_MAX


@dataclass(frozen=True, eq=False)
class Csr:
    """Validated compressed rows, as contiguous arrays of one backend.

    `indices` is int32, and so is `indptr` below 2**31 entries. Rows may be unsorted and may repeat
    a column. The optional arrays hold one value per entry.
    """

    indptr: Array
    indices: NDArray[np.int32]
    n_columns: int
    weights: Array | None = None
    kinds: NDArray[np.uint32] | None = None
    call_sites: Array | None = None
    kind_indices: Array | None = None
    cache: Cache = field(default_factory=Cache, init=False, repr=False)
    rows_cache: Cache = field(default_factory=Cache, init=False, repr=False)  # Of `indptr` alone.

    @property
    def n_rows(self) -> int:
        return self.indptr.size - 1

    @property
    def longest_row(self) -> int:
        def measure() -> int:
            return int((self.indptr[1:] - self.indptr[:-1]).max()) if self.n_rows else 0

        return self.rows_cache.get("longest", measure)

    def as_scipy(self, values: np.ndarray | None = None) -> sparse.csr_array:
        """Host rows with these values, or else ones, sharing their memory."""
        values = np.ones(self.indices.size) if values is None else values
        return sparse.csr_array((values, self.indices, self.indptr), (self.n_rows, self.n_columns))

    def with_values(self, **values: Array) -> Csr:
        """The same entries, with other weights or kinds."""
        other = replace(self, **values)
        object.__setattr__(other, "rows_cache", self.rows_cache)
        return other


class Edges(NamedTuple):
    """A graph to traverse. `incoming()` gives the reversed edges, building them on first use.

    Either may lack the weights, which a traversal ignores.
    """

    outgoing: Csr
    incoming: Callable[[], Csr]

    def backwards(self) -> Edges:
        return Edges(self.incoming(), lambda: self.outgoing)


class Rules(NamedTuple):
    """What limits a traversal: a mask of kinds, a boolean per node and a number of hops."""

    allow: int | None = None
    barriers: Array | None = None
    max_depth: int | None = None

    def depth_limit(self) -> int:
        return INT32_MAX if self.max_depth is None else min(self.max_depth, INT32_MAX)


def offset_type(n_entries: int) -> type:
    return np.int32 if n_entries <= _MOST_32_BIT_ENTRIES else np.int64


def row_words(lanes: int) -> int:
    """The uint32 words that hold a node's lanes: 1, 2, or whole 16-byte vectors."""
    words = -(-lanes // 32)
    return words if words <= 2 else -(-words // 4) * 4
