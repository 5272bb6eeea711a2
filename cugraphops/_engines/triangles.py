"""Counting each triangle once, along edges that lead to their end of higher degree."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated

import numpy as np
from scipy import sparse

from .._backends.backend import Backend, Operation
from .._backends.cuda import Buffer, Cuda, Int64, Kernel
from .._base.records import Array, Csr
from .csr.arguments import SegmentedArgs, graph_args, segments_args
from .csr.building import entry_rows, from_grouped
from .products.prepared import Unaccelerated

SEGMENT_SCALE = 8  # Such a segment fills half of a table.
_WEDGES_AT_ONCE, _EDGES_PER_LAUNCH = 1 << 22, 1 << 25


def oriented(graph: Csr, backend: Backend) -> Csr:
    """Half of a symmetric graph's edges, so that no row is longer than the root of their number."""
    backend.require(32 * graph.indices.size, "orienting the edges")
    xp, tails, heads = backend.xp, entry_rows(graph, backend), graph.indices
    ranks = xp.empty(graph.n_rows, np.int32)
    ranks[xp.argsort(xp.diff(graph.indptr), kind="stable")] = xp.arange(graph.n_rows)
    kept = xp.flatnonzero(ranks[tails] < ranks[heads])
    weights = None if graph.weights is None else graph.weights[kept]
    return from_grouped(tails[kept], heads[kept], (graph.n_rows,) * 2, backend, weights=weights)


def _closed(
    first: sparse.csr_array, edges: sparse.csr_array
) -> Iterator[tuple[slice, sparse.csr_array]]:
    """`first @ edges` where there is an edge, times that edge, some rows at a time."""
    wedges = np.append(0, np.diff(edges.indptr)[first.indices].cumsum())[first.indptr]
    step = max(_WEDGES_AT_ONCE, edges.shape[0])
    cuts = {0, *wedges.searchsorted(np.arange(step, wedges[-1], step)).tolist(), edges.shape[0]}
    for ends in pairwise(sorted(cuts)):
        rows = slice(*ends)
        yield rows, (Unaccelerated(first[rows]) @ edges).multiply(edges[rows])


@Operation
def triangle_counts(backend: Backend, graph: Csr) -> Array:
    """Each node's triangles, as int64, where one counts as the product of its edges' weights.

    The graph is from `oriented`. Its weights are float64 ones and twos, or None for ones.
    """
    edges, counts = graph.as_scipy(graph.weights), np.zeros(graph.n_rows)
    for rows, found in _closed(edges, edges):  # By each triangle's first and last node.
        counts[rows] += found.sum(axis=1)
        counts += found.sum(axis=0)
    for rows, found in _closed(edges.T.tocsr(), edges):  # By its middle and last.
        counts[rows] += found.sum(axis=1)
    return counts.astype(np.int64)


class TrianglesArgs(SegmentedArgs):
    weights: Buffer[np.float64] | None
    counts: Annotated[Buffer[np.int64], "u64"]
    last: Int64 = 0  # The segment of a launch's first warp,
    stride: int  # and how far each other warp's lies before it.


_count_triangles = Kernel("network/triangles.cu", "count_triangles", TrianglesArgs)


@triangle_counts.on(Cuda)
def _(gpu: Cuda, graph: Csr) -> Array:
    job = TrianglesArgs(
        graph=graph_args(graph),
        segments=segments_args(gpu, graph, SEGMENT_SCALE),
        weights=graph.weights,
        counts=gpu.zeros(graph.n_rows, np.int64),
        stride=graph.indices.size // _EDGES_PER_LAUNCH + 1,
    )
    for turn in range(job.stride):
        if turn:
            gpu.synchronize()  # To answer Ctrl-C.
        job.last = graph.n_rows + job.segments.count - 1 - turn
        _count_triangles(gpu, 32 * (job.last // job.stride + 1), job)
    return job.counts
