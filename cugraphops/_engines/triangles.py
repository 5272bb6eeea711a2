"""Counting each triangle once, along edges that lead to their end of higher degree."""

from collections.abc import Iterator
from itertools import pairwise
from math import isqrt
from typing import Annotated

import numpy as np
from scipy import sparse

from .._backends.backend import Backend, Operation
from .._backends.cuda import Buffer, Cuda, Kernel, Struct
from .._base.records import Array, Csr
from .csr.arguments import GraphArgs, graph_args
from .csr.building import from_entries, transposed
from .csr.rows import entry_rows, tails_of
from .csr.sorting import group
from .products.prepared import Unaccelerated

_WEDGES_AT_ONCE, _EDGES_PER_LAUNCH = 1 << 22, 1 << 25
_BITS_PER_EDGE = 16  # The room for the hubs' rows of bits.


def oriented(graph: Csr, backend: Backend) -> tuple[Csr, Array]:
    """Half of a symmetric graph's edges, in ascending rows, and each node's number there.

    The numbers follow the degrees and each edge leads up, so no row is longer than the root of
    the number of edges.
    """
    backend.require(32 * graph.indices.size, "orienting the edges")
    xp, ranks = backend.xp, backend.xp.empty(graph.n_rows, np.int32)
    ranks[xp.argsort(xp.diff(graph.indptr), kind="stable")] = xp.arange(graph.n_rows)
    tails, heads = ranks[entry_rows(backend, graph)], ranks[graph.indices]
    kept = xp.flatnonzero(tails > heads)
    weights = None if graph.weights is None else graph.weights[kept]
    down = from_entries(tails[kept], heads[kept], (graph.n_rows,) * 2, backend, weights=weights)
    return transposed(down, backend), ranks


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


class TrianglesArgs(Struct):
    graph: GraphArgs
    tails: Buffer[np.int32]
    weights: Buffer[np.float64] | None
    closed: Buffer[np.uint32]  # For each edge, the triangles whose first node it leaves.
    counts: Annotated[Buffer[np.int64], "u64"]  # For each node, those that begin there.
    edges: Buffer[np.int64] | None = None  # Those of this launch, by their heads.
    count: int = 0
    bits: Buffer[np.uint32] | None = None  # The edges among the nodes from `first_hub` on.
    first_hub: int = 0
    row_words: int = 0


_mark_hubs_edges = Kernel("network/triangles.cu", "mark_hubs_edges", TrianglesArgs)
_count_triangles = Kernel("network/triangles.cu", "count_triangles", TrianglesArgs)


@triangle_counts.on(Cuda)
def _(gpu: Cuda, graph: Csr) -> Array:
    def by_head() -> Array:
        return group(gpu, graph.indices, graph.n_rows)[1].astype(np.int64, copy=False)

    gpu.require(38 * graph.indices.size, "counting the triangles")
    edges = graph.cache.get("by head", by_head, gpu.synchronize)
    job = TrianglesArgs(
        graph=graph_args(graph),
        tails=tails_of(graph, gpu),
        weights=graph.weights,
        closed=gpu.zeros(edges.size, np.uint32),
        counts=gpu.zeros(graph.n_rows, np.int64),
    )
    if graph.weights is None:
        hubs = min(isqrt(_BITS_PER_EDGE * edges.size), graph.n_rows)
        job.first_hub, job.row_words = graph.n_rows - hubs, -(-hubs // 32)
        job.bits = gpu.zeros((hubs, job.row_words), np.uint32)
        _mark_hubs_edges(gpu, 32 * hubs, job)
    for first in range(0, edges.size, _EDGES_PER_LAUNCH):
        if first:
            gpu.synchronize()  # To answer Ctrl-C.
        job.edges = some = edges[first : first + _EDGES_PER_LAUNCH]
        job.count = some.size
        _count_triangles(gpu, some.size, job)
    gpu.xp.add.at(job.counts, graph.indices, job.closed.astype(np.int64))
    return job.counts
