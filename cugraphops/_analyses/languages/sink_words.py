"""A solution that stays on the GPU, from which 64 sources' pairs are fetched at a time."""

from functools import lru_cache, partial
from typing import Annotated

import numpy as np

from ..._backends.cuda import Buffer, Cuda, Int64, Kernel
from ..._backends.dispatch import select
from ..._base.records import Array
from ..._engines.scans import SIEVE_RUN, SieveArgs
from .product import Product

_BYTES_PER_WORD, _BYTES_TO_SORT = 12, 40
_COLUMNS_KEPT = 4

_Column = tuple[Array, Array, slice]  # The rows and the words of several, and its own share.


class Unsuited(Exception):
    """The product is too large or too deep for the GPU's tables."""


class SinkWordsArgs(SieveArgs):
    table: Buffer[np.uint64]
    ends: Buffer[np.int32]
    rows: Buffer[np.int32] | None = None
    words: Buffer[np.uint64] | None = None
    tallies: Buffer[np.uint64]  # Where each column starts, and then the pairs in all.
    last_lanes: Annotated[int, "u64"]  # The bits that count in the last column.
    row_words: Int64
    width: int
    runs_each: int  # Of a column.
    n_ends: int


_list_sink_words = Kernel("relations/sink_words.cu", "list_sink_words", SinkWordsArgs)


def _fetched(gpu: Cuda, columns: list[_Column], number: int) -> tuple[np.ndarray, np.ndarray]:
    rows, words, share = columns[number]
    with gpu.activate():
        return gpu.download(rows[share]), gpu.download(words[share])


class SinkWords:
    """The words of the sinks' rows that are not zero. They may take `room` bytes."""

    def __init__(self, gpu: Cuda, given: Product, room: int, summaries: Array = None) -> None:
        self._gpu, self._room, self._summaries = gpu, room, summaries
        self._ends = gpu.upload(given.ends)
        self._columns: list[_Column] = []
        self.count = 0
        self._fetch = lru_cache(_COLUMNS_KEPT)(partial(_fetched, gpu, self._columns))

    def add(self, table: Array, lanes: int) -> None:
        """The table's first lanes are the next sources. Only the last table may end mid-word."""
        gpu, width, runs_each = self._gpu, -(-lanes // 64), self._ends.size // SIEVE_RUN + 1
        job = SinkWordsArgs(
            items=width * runs_each * SIEVE_RUN,
            table=table,
            ends=self._ends,
            tallies=gpu.zeros(width + 1, np.uint64),
            last_lanes=2**64 - 1 >> -lanes % 64,
            row_words=table.shape[1],
            width=width,
            runs_each=runs_each,
            n_ends=self._ends.size,
        )
        count = job.count(gpu, _list_sink_words)
        self._room -= _BYTES_PER_WORD * count
        if self._room < 0:
            raise Unsuited
        job.rows, job.words = gpu.empty(count, np.int32), gpu.empty(count, np.uint64)
        job.place(gpu, _list_sink_words)
        *starts, pairs = gpu.download(job.tallies).tolist()
        shares = map(slice, starts, [*starts[1:], count])
        self._columns += [(job.rows, job.words, share) for share in shares]
        self.count += pairs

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
