"""The transitive closure on the GPU: a row of bits for each strong component that an edge leaves.

A row starts with the heads of its members' edges, so it holds them only if they are on a cycle.
"""

from typing import Annotated

import numpy as np

from ..._backends.cuda import Buffer, Cuda, Int64, Kernel, Struct, pacing
from ..._backends.cuda.kernels import LARGE_BLOCK
from ..._backends.dispatch import select
from ..._base.records import Array
from ..._engines.components.strong import strong_components
from ..._engines.csr.building import from_entries, from_grouped
from ..._engines.csr.sorting import edges_of
from ..._engines.scans import sum_prefixes
from ..batches import progress_bar
from .edge_columns import EdgeColumns
from .order import levels
from .walks import Walks

NO_ROW = -1
_BLOCK_WORDS, _WORDS_FETCHED = 32, 1 << 15
_WORDS_PER_LAUNCH, _LEVELS_PER_LAUNCH = 1 << 35, 1 << 15  # Tenths of a second, on an H100.


class RowNumbersArgs(Struct):
    tails: Buffer[np.int32]
    smallest: Buffer[np.int32]  # Of each node's component.
    before: Buffer[np.int32]  # The rows of the components that lie before each node.
    row_of: Buffer[np.int32]
    n_edges: Int64
    nodes: int


class SeedsArgs(Struct):
    rows: Buffer[np.uint64]
    tails: Buffer[np.int32]
    heads: Buffer[np.int32]
    row_of: Buffer[np.int32]
    links: Buffer[np.int64]  # The two rows of each edge between rows, in any order.
    n_links: Buffer[np.uint64]
    n_edges: Int64
    words: Int64


class ClosureArgs(Struct):
    rows: Buffer[np.uint64]
    indptr: Buffer[np.int32]
    successors: Buffer[np.int32]
    sizes: Buffer[np.int32]  # Of each row's component.
    order: Buffer[np.int32]  # The rows, by level, with successors first.
    level_starts: Buffer[np.int32]
    pairs: Annotated[Buffer[np.int64], "u64"]
    words: Int64
    level: int = 0
    stop: int = 0


_mark_rows = Kernel("relations/closure.cu", "mark_rows", RowNumbersArgs)
_number_rows = Kernel("relations/closure.cu", "number_rows", RowNumbersArgs)
_seed_rows = Kernel("relations/closure.cu", "seed_rows", SeedsArgs)
_close_rows = Kernel("relations/closure.cu", "close_rows", ClosureArgs, LARGE_BLOCK)


def row_words(n_nodes: int) -> int:
    return n_nodes // (64 * _BLOCK_WORDS) * _BLOCK_WORDS + _BLOCK_WORDS


def component_rows(gpu: Cuda, edges: EdgeColumns) -> tuple[int, Array]:
    """How many rows there are, and each node's."""
    n = edges.n_nodes
    rows = (
        edges.rows()
        if edges.rows
        else edges_of(from_entries(edges.tails, edges.heads, (n, n), gpu), gpu)
    )
    job = RowNumbersArgs(
        tails=edges.tails,
        smallest=strong_components(gpu, rows),
        before=gpu.zeros(n + 1, np.int32),
        row_of=gpu.empty(n, np.int32),
        n_edges=edges.tails.size,
        nodes=n,
    )
    _mark_rows(gpu, job.n_edges, job)
    sum_prefixes(gpu, job.before)
    _number_rows(gpu, n, job)
    return int(job.before[-1]), job.row_of


class BitRows(Walks):
    def __init__(
        self, gpu: Cuda, edges: EdgeColumns, n_rows: int, row_of: Array, progress: bool
    ) -> None:
        super().__init__(edges)
        self._gpu, self._row_of = gpu, gpu.download(row_of)
        self._latest: tuple[int, np.ndarray] = 0, np.empty(0, np.uint64)
        self._rows = gpu.zeros((n_rows, row_words(edges.n_nodes)), np.uint64)
        job = SeedsArgs(
            rows=self._rows,
            tails=edges.tails,
            heads=edges.heads,
            row_of=row_of,
            links=gpu.empty(edges.tails.size, np.int64),
            n_links=gpu.zeros((), np.uint64),
            n_edges=edges.tails.size,
            words=self._rows.shape[1],
        )
        _seed_rows(gpu, job.n_edges, job)
        self.sources = np.flatnonzero(self._row_of != NO_ROW)
        self.count = self._close(gpu.download(job.links[: int(job.n_links)]), progress)

    def _close(self, links: np.ndarray, progress: bool) -> int:
        """Along the edges between rows. Returns the number of pairs."""
        gpu, (n_rows, words), keys = self._gpu, self._rows.shape, np.sort(links)
        keys = keys[np.diff(keys, prepend=-1) != 0]
        ends = (keys >> 32).astype(np.int32), keys.astype(np.int32)
        dag = from_grouped(*ends, (n_rows, n_rows), select("numpy"))
        order, starts = levels(dag)
        starts, depth = n_rows - starts[::-1], starts.size - 1
        tables = {
            "indptr": dag.indptr,
            "successors": dag.indices,
            "sizes": np.bincount(self._row_of[self.sources]),
            "order": order[::-1],
            "level_starts": starts,
        }
        uploaded = gpu.upload_all([table.astype(np.int32) for table in tables.values()])
        job = ClosureArgs(
            **dict(zip(tables, uploaded, strict=True)),
            rows=self._rows,
            pairs=gpu.zeros((), np.int64),
            words=words,
        )
        with progress_bar(n_rows, progress, "component") as advance:

            def step(level: int, stop: int) -> tuple[int, bool]:
                job.level, job.stop = level, stop
                _close_rows(gpu, words // _BLOCK_WORDS * LARGE_BLOCK, job)
                gpu.synchronize()
                advance(int(starts[stop] - starts[level]))
                return stop, False

            most = depth * _WORDS_PER_LAUNCH // ((n_rows + keys.size + 1) * words) + 1
            pacing.run(step, min(most, _LEVELS_PER_LAUNCH), gpu.speed, depth)
        return int(job.pairs)

    def _words(self, source: int) -> np.ndarray:
        """Rows are fetched some at a time, since the next one asked for is often near."""
        if (row := int(self._row_of[source])) == NO_ROW:
            return np.zeros(self._rows.shape[1], np.uint64)
        first, fetched = self._latest
        if not first <= row < first + len(fetched):
            with self._gpu.activate():
                share = slice(row, row + _WORDS_FETCHED // self._rows.shape[1] + 1)
                first, fetched = self._latest = row, self._gpu.download(self._rows[share])
        return fetched[row - first]

    def row(self, source: int) -> np.ndarray:
        places = np.flatnonzero(words := self._words(source))
        bits = np.unpackbits(words[places].view(np.uint8), bitorder="little").view(np.bool_)
        found = np.flatnonzero(bits)
        return (places[found >> 6] << 6 | found & 63).astype(np.int32)

    def has(self, source: int, sink: int) -> bool:
        return bool(int(self._words(source)[sink // 64]) >> sink % 64 & 1)
