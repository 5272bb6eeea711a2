"""A solution that stays on the GPU until its pairs are asked for."""

import numpy as np

from ..._backends.cuda import Cuda
from ..._base.records import Array
from .product import Product
from .solution import Words

_WORDS_AT_ONCE = 1 << 25
_BYTES_PER_WORD = 16


class Unsuited(Exception):
    """The product is too large or too deep for the GPU's tables."""


class SinkWords:
    """The words of the sinks' rows that are not zero. They may take `room` bytes."""

    def __init__(self, gpu: Cuda, given: Product, room: int, summaries: Array = None) -> None:
        self._gpu, self._ends, self._room, self._summaries = gpu, given.ends, room, summaries
        self._parts: list[Words] = []
        self.count = self.most_words = 0

    def add(self, table: Array, sources: slice) -> None:
        """The table's first lanes are these sources, of which the first starts a word."""
        xp, lanes = self._gpu.xp, sources.stop - sources.start
        width = -(-lanes // 64)
        step = max(1, _WORDS_AT_ONCE // width)
        for first in range(0, self._ends.size, step):
            block = table[:, :width][self._ends[first : first + step]]
            block[:, -1] &= np.uint64(2**64 - 1 >> -lanes % 64)
            places = xp.flatnonzero(block)
            self.most_words += places.size
            if _BYTES_PER_WORD * self.most_words > self._room:
                raise Unsuited
            columns, rows = places % width + sources.start // 64, places // width + first
            part = Words(columns.astype(np.int32), rows.astype(np.int32), block.take(places))
            self.count += int(xp.bitwise_count(part.bits).sum())
            self._parts.append(part)

    def sink_rows(self) -> np.ndarray:
        return np.arange(self._ends.size)

    def words(self) -> Words:
        none = Words(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.uint64))
        with self._gpu.activate():
            parts = [list(map(self._gpu.download, part)) for part in self._parts]
        return Words(*map(np.concatenate, zip(none, *parts, strict=True)))

    def summaries(self) -> np.ndarray:
        """Sorted, since those of one round are found in any order."""
        if self._summaries is None:
            return np.empty((0, 2), np.int32)
        with self._gpu.activate():
            found = self._gpu.download(self._summaries)
        return found[np.lexsort(found.T[::-1]), 1:]
