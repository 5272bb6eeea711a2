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
    # For each source, a bit for each edge that leads away from it, and for each that leads back.
    leaving: Buffer[np.uint32] | None
    entering: Buffer[np.uint32] | None
    awaited: Buffer[np.int32]  # By source and head, the edges in `leaving`.
    has_absorbed: Buffer[np.int32]  # Set if a weight is lost in rounding.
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
    masses: Buffer[np.float64] | None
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


def _dags(gpu: Cuda, asked: Paths, distances: Array, awaited: Array) -> list[DagArgs]:
    """The outgoing and the incoming edges on shortest paths. One pass serves a symmetric graph."""
    n_sources, has_absorbed = distances.shape[1], gpu.zeros(1, np.int32)

    def dag(rows: Csr) -> DagArgs:
        bits = gpu.empty((n_sources, -(-rows.indices.size // 32)), np.uint32)
        return DagArgs(graph=graph_args(rows), bits=bits, words=bits.shape[1])

    outgoing, incoming = dags = [dag(asked.outgoing), dag(asked.incoming)]
    for rows in {asked.outgoing, asked.incoming}:
        job = TightEdgesArgs(
            graph=graph_args(rows),
            tails=tails_of(rows, gpu),
            weights=rows.weights,
            distances=distances,
            leaving=outgoing.bits if rows is asked.outgoing else None,
            entering=incoming.bits if rows is asked.incoming else None,
            awaited=awaited,
            has_absorbed=has_absorbed,
            edges=rows.indices.size,
            n_sources=n_sources,
        )
        _mark_tight(gpu, n_sources * -(-job.edges // 32), job)
    if has_absorbed[0] and total(awaited > 0) + n_sources < total(distances < np.inf):
        raise lost_in_rounding()
    return dags


def _add_batch(gpu: Cuda, asked: Paths, sources: Array, scores: FixedSumsArgs) -> None:
    distances = distance_rows(gpu, asked.outgoing, sources).T.copy()
    awaited = gpu.zeros(cells := distances.size, np.int32)
    outgoing, incoming = _dags(gpu, asked, distances, awaited)
    job = SweepsArgs(
        outgoing=outgoing,
        incoming=incoming,
        sources=sources,
        masses=asked.masses,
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
