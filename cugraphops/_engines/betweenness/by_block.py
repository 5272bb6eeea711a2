"""The launcher for a deep or weighted graph, which gives each source a block."""

from typing import Annotated

import numpy as np

from ..._arrays.batching import batch_size
from ..._arrays.reductions import total
from ..._backends.cuda import Buffer, Cuda, Int64, Kernel, Scratch, Struct
from ..._backends.cuda.kernels import BLOCK
from ..._base.records import Array, Csr
from ..csr.arguments import GraphArgs, graph_args
from ..csr.rows import tails_of
from ..fixed_point import FixedSumsArgs
from ..routing.searches import distance_rows
from .records import Paths, lost_in_rounding

COUNT_BYTES, SWEEP_BYTES = 16, 16
_BYTES_PER_CELL = 16 + COUNT_BYTES + 12
_CELLS_AT_ONCE, _EDGES_AT_ONCE = 1 << 28, 1 << 33
_BLOCKS_PER_MULTIPROCESSOR = 16


class TightEdgesArgs(Struct):
    graph: GraphArgs
    tails: Buffer[np.int32]
    weights: Buffer[np.float64] | None
    distances: Buffer[np.float64]  # By node and source.
    bits: Buffer[np.uint32]  # For each source, a bit for each edge.
    awaited: Buffer[np.int32] | None  # By source and head. None if the edges are the incoming.
    edges: Int64
    n_sources: int


class DagArgs(Struct):
    graph: GraphArgs
    bits: Buffer[np.uint32]
    words: Int64  # Of each source.


class SweepsArgs(Struct):
    outgoing: DagArgs
    incoming: DagArgs
    sources: Buffer[np.int32]
    awaited: Buffer[np.int32]  # For each source, as are the next four.
    counts: Annotated[Scratch, "PathCount"]
    order: Annotated[Scratch, "int"]
    level_ends: Annotated[Scratch, "int"]
    sweeps: Annotated[Scratch, "Sweep"]
    is_busy: Buffer[np.int32]
    scores: FixedSumsArgs
    cycles: Int64  # Of the card's clock, after which a block stops.
    of_edges: int
    endpoints: int


_mark_tight = Kernel("network/paths_by_block.cu", "mark_tight", TightEdgesArgs)
_sweep = Kernel("network/paths_by_block.cu", "sweep_paths", SweepsArgs)


def _tight(gpu: Cuda, rows: Csr, distances: Array, awaited: Array) -> DagArgs:
    graph, n_sources, words = graph_args(rows), distances.shape[1], -(-rows.indices.size // 32)
    job = TightEdgesArgs(
        graph=graph,
        tails=tails_of(rows, gpu),
        weights=rows.weights,
        distances=distances,
        bits=gpu.empty((n_sources, words), np.uint32),
        awaited=awaited,
        edges=rows.indices.size,
        n_sources=n_sources,
    )
    _mark_tight(gpu, n_sources * words, job)
    return DagArgs(graph=graph, bits=job.bits, words=words)


def _add_batch(gpu: Cuda, asked: Paths, sources: Array, scores: FixedSumsArgs) -> None:
    distances = distance_rows(gpu, asked.outgoing, sources).T.copy()
    awaited = gpu.zeros(cells := distances.size, np.int32)
    job = SweepsArgs(
        outgoing=_tight(gpu, asked.outgoing, distances, awaited),
        incoming=_tight(gpu, asked.incoming, distances, None),
        sources=sources,
        awaited=awaited,
        counts=gpu.scratch(COUNT_BYTES * cells),
        order=gpu.scratch(4 * cells),
        level_ends=gpu.scratch(4 * cells),
        sweeps=gpu.zeroed_scratch(SWEEP_BYTES * sources.size),
        is_busy=gpu.zeros(1, np.int32),
        scores=scores,
        cycles=gpu.tuning.route_cycles,
        of_edges=asked.of_edges,
        endpoints=asked.endpoints,
    )
    if total(awaited > 0) + sources.size < total(distances < np.inf):
        raise lost_in_rounding()
    while True:
        _sweep(gpu, sources.size * BLOCK, job)
        if not job.is_busy[0]:
            return
        job.is_busy.fill(0)


def add_scores(gpu: Cuda, asked: Paths, scores: FixedSumsArgs) -> None:
    n, m = asked.outgoing.n_rows, asked.outgoing.indices.size
    each = _BYTES_PER_CELL * n + m // 4
    gpu.require(each + 8 * m, "counting the shortest paths from one source")
    most = _BLOCKS_PER_MULTIPROCESSOR * gpu.multiprocessors
    most = min(most, _CELLS_AT_ONCE // n, _EDGES_AT_ONCE // (m + 1))
    step = batch_size(gpu.free_bytes() // 2, each, most)
    for first in range(0, asked.sources.size, step):
        _add_batch(gpu, asked, batch := asked.sources[first : first + step], scores)
        asked.advance(batch.size)
