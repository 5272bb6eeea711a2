"""The graph that a search for communities works on, and the smaller one of its groups."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..._backends.backend import Backend, Operation
from ..._backends.cuda import Buffer, Cuda, Kernel, Struct
from ..._base.records import Array, Csr, offset_type
from ..csr.arguments import SegmentedArgs, graph_args, segments_args


class Level(NamedTuple):
    """All weights are whole numbers in float64, so that their sums are exact in any order."""

    links: Csr  # Both ways, with no self loops.
    strengths: Array  # Each node's weight out and in, with the loops.
    penalty: float  # What a product of strengths is worth, against a link's weight.

    def modularity(self, backend: Backend) -> float:
        """With each node as a community."""
        out, into = backend.download(self.strengths).T
        between = float(backend.xp.asarray(self.links.weights).sum())
        return 1 - (between + 2 * self.penalty * (out * into).sum()) / (out.sum() or 1)


@Operation
def join_nodes(backend: Backend, graph: Csr, groups: Array, n_groups: int) -> Csr:
    """The summed weights between different groups, in any order within a row."""
    tails, heads = groups.repeat(np.diff(graph.indptr)), groups.take(graph.indices)
    weights = np.where(tails == heads, 0, np.asarray(graph.weights))
    joined = sparse.csr_array((weights, (tails, heads)), (n_groups, n_groups))
    joined.eliminate_zeros()
    indptr = joined.indptr.astype(offset_type(joined.nnz), copy=False)
    return Csr(indptr, joined.indices.astype(np.int32, copy=False), n_groups, joined.data)


class LinkTablesArgs(Struct):
    labels: Buffer[np.int32]
    sums: Buffer[np.float64]


def link_tables(gpu: Cuda, slots: int) -> LinkTablesArgs:
    return LinkTablesArgs(labels=gpu.minus_ones(slots, np.int32), sums=gpu.zeros(slots, np.float64))


class JoinArgs(SegmentedArgs):
    weights: Buffer[np.float64] | None
    groups: Buffer[np.int32]
    starts: Buffer[np.int64]  # Of each group's table.
    tables: LinkTablesArgs


_join_nodes = Kernel("network/join.cu", "join_nodes", JoinArgs)


@join_nodes.on(Cuda)
def _(gpu: Cuda, graph: Csr, groups: Array, n_groups: int) -> Csr:
    xp, degrees = gpu.xp, gpu.zeros(n_groups + 1, np.int64)
    xp.add.at(degrees[1:], groups, graph.indptr[1:] - graph.indptr[:-1])
    starts = 2 * xp.minimum(degrees, n_groups).cumsum()
    job = JoinArgs(
        graph=graph_args(graph),
        segments=segments_args(gpu, graph),
        weights=graph.weights,
        groups=groups,
        starts=starts,
        tables=link_tables(gpu, int(starts[-1])),
    )
    job.run(gpu, _join_nodes)
    filled = xp.flatnonzero(job.tables.labels >= 0)
    indptr = xp.searchsorted(filled, starts).astype(offset_type(filled.size))
    return Csr(indptr, job.tables.labels[filled], n_groups, job.tables.sums[filled])


def totals_of(backend: Backend, strengths: Array, groups: Array, n_groups: int) -> Array:
    totals = backend.xp.zeros((n_groups, 2))
    for column in range(2):
        backend.xp.add.at(
            totals.ravel(), 2 * groups.astype(np.int64) + column, strengths[:, column]
        )
    return totals


def joined(backend: Backend, level: Level, groups: Array, n_groups: int) -> Level:
    links = join_nodes(backend, level.links, groups, n_groups)
    return Level(links, totals_of(backend, level.strengths, groups, n_groups), level.penalty)
