"""A solution that stays on the GPU, from which 64 sources' pairs are fetched at a time."""

from functools import lru_cache, partial

import numpy as np

from ..._arrays.reductions import bit_counts, total
from ..._backends.cuda import Cuda
from ..._backends.dispatch import select
from ..._base.records import Array
from .product import Product

_WORDS_AT_ONCE, _BYTES_TO_SIFT = 1 << 25, 48
_BYTES_PER_WORD, _BYTES_TO_SORT = 12, 40
_COLUMNS_KEPT = 4

_Column = tuple[Array, Array, slice]  # The rows and the words of several, and its own share.


class Unsuited(Exception):
    """The product is too large or too deep for the GPU's tables."""


def _fetched(gpu: Cuda, columns: list[_Column], number: int) -> tuple[np.ndarray, np.ndarray]:
    rows, words, share = columns[number]
    with gpu.activate():
        return gpu.download(rows[share]), gpu.download(words[share])


class SinkWords:
    """The words of the sinks' rows that are not zero. They may take `room` bytes."""

    def __init__(self, gpu: Cuda, given: Product, room: int, summaries: Array = None) -> None:
        self._gpu, self._ends, self._room, self._summaries = gpu, given.ends, room, summaries
        self._columns: list[_Column] = []
        self.count = 0
        self._fetch = lru_cache(_COLUMNS_KEPT)(partial(_fetched, gpu, self._columns))

    def add(self, table: Array, lanes: int) -> None:
        """The table's first lanes are the next sources. Only the last table may end mid-word."""
        xp, n_rows, width = self._gpu.xp, max(self._ends.size, 1), -(-lanes // 64)
        step = max(1, min(_WORDS_AT_ONCE, self._room // _BYTES_TO_SIFT) // n_rows)
        for first in range(0, width, step):
            block = table[:, first : min(first + step, width)][self._ends].T.copy()
            if first + step >= width:
                block[-1] &= np.uint64(2**64 - 1 >> -lanes % 64)
            places = xp.flatnonzero(block)
            self._room -= _BYTES_PER_WORD * places.size
            if self._room < 0:
                raise Unsuited
            rows, words = (places % n_rows).astype(np.int32), block.ravel()[places]
            starts = xp.searchsorted(places, n_rows * xp.arange(len(block) + 1)).tolist()
            self._columns += [(rows, words, share) for share in map(slice, starts, starts[1:])]
            self.count += total(bit_counts(words))

    def sink_rows(self) -> np.ndarray:
        return np.arange(self._ends.size)

    def column(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        return self._fetch(number)

    def summaries(self) -> np.ndarray:
        """Sorted, since those of one round are found in any order."""
        if self._summaries is None:
            return np.empty((0, 2), np.int32)
        what = f"a walk through {len(self._summaries):,} summaries"
        select("numpy").require(_BYTES_TO_SORT * len(self._summaries), what, "pass fewer sources")
        with self._gpu.activate():
            found = self._gpu.download(self._summaries)
            return found[np.lexsort(found.T[::-1]), 1:]
