"""Minimum spanning forests."""

from typing import Annotated

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree  # By name, so that it stays SciPy's.

from ..._backends.backend import Backend, Operation
from ..._backends.cuda import Buffer, Cuda, Kernel, Offsets
from ..._base.records import Array, Csr
from ..csr.arguments import SegmentedArgs, graph_args, segments_args
from .weak import SetsArgs


@Operation
def spanning_forest(backend: Backend, graph: Csr, weights: Array) -> Array:
    """The ascending positions of the edges that Kruskal's method takes, ties by position."""
    # SciPy is given the edges' ranks, from 1, so that its answer names the edges.
    order = np.argsort(weights, kind="stable")
    ranks = np.empty(order.size)
    ranks[order] = np.arange(1, order.size + 1)
    matrix = graph.as_scipy(ranks)
    matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix)  # For SciPy 1.16.
    return np.sort(order[minimum_spanning_tree(matrix).data.astype(np.intp) - 1])


class SpanningForestArgs(SegmentedArgs):
    sets: SetsArgs
    weights: Buffer[np.float64]
    lightest: Buffer[np.uint64]  # For each root: the sort key of its least weight out,
    picks: Buffer[np.uint64]  # and the first edge of that weight. With one pass, it is `lightest`.
    taken: Offsets  # For each node: the edge by which it ceased to be a root, or -1.
    joined: Buffer[np.int32]  # Set if the round joined anything.
    crowded: Buffer[np.int32]  # Set if a weight has digits in `position_mask`.
    position_mask: Annotated[int, "u64"]  # The low bits of a key that hold a position, if any.


_check_room, _start_round, _find_lightest, _pick_edges, _join_picks = (
    Kernel("components/spanning_forest.cu", name, SpanningForestArgs)
    for name in ("check_room", "start_round", "find_lightest", "pick_edges", "join_picks")
)


@spanning_forest.on(Cuda)
def _(gpu: Cuda, graph: Csr, weights: Array) -> Array:
    n, lightest = graph.n_rows, gpu.empty(graph.n_rows, np.uint64)
    job = SpanningForestArgs(
        graph=graph_args(graph),
        segments=segments_args(gpu, graph),
        sets=SetsArgs(parents=gpu.xp.arange(n, dtype=np.int32)),
        weights=weights,
        lightest=lightest,
        picks=lightest,
        taken=gpu.minus_ones(n, graph.indptr.dtype),
        joined=gpu.full((), 1, np.int32),
        crowded=gpu.zeros((), np.int32),
        position_mask=(1 << weights.size.bit_length()) - 1,
    )
    job.run(gpu, _check_room)
    passes = [_find_lightest]
    if int(job.crowded):
        job.picks, job.position_mask, passes = gpu.empty(n, np.uint64), 0, [*passes, _pick_edges]
    while int(job.joined):
        job.joined.fill(0)
        job.run(gpu, _start_round, *passes, _join_picks)
    return gpu.xp.sort(job.taken[job.taken >= 0])
