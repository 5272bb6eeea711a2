"""The graph that a search for communities works on, and the smaller one of its groups."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..._backends.backend import Backend, Operation
from ..._backends.cuda import Cuda
from ..._base.records import Array, Csr, offset_type
from ..csr.building import entry_rows, from_grouped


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
    """The summed weights between different groups, in ascending rows."""
    tails, heads = groups.repeat(np.diff(graph.indptr)), groups.take(graph.indices)
    weights = np.where(tails == heads, 0, np.asarray(graph.weights))
    joined = sparse.csr_array((weights, (tails, heads)), (n_groups, n_groups))
    joined.eliminate_zeros()
    indptr = joined.indptr.astype(offset_type(joined.nnz), copy=False)
    return Csr(indptr, joined.indices.astype(np.int32, copy=False), n_groups, joined.data)


@join_nodes.on(Cuda)
def _(gpu: Cuda, graph: Csr, groups: Array, n_groups: int) -> Csr:
    xp, weights = gpu.xp, gpu.xp.asarray(graph.weights)
    tails, heads = groups[entry_rows(graph, gpu)], groups[graph.indices]
    kept = xp.flatnonzero((tails != heads) & (weights > 0))
    keys = tails[kept].astype(np.int64) << 32 | heads[kept]
    del tails, heads
    keys, through = keys[order := xp.argsort(keys)], weights[kept[order]].cumsum()
    del order, kept
    lasts = xp.flatnonzero(xp.diff(keys, append=-1))
    keys, weights = keys[lasts], xp.diff(through[lasts], prepend=0)
    ends = (keys >> 32).astype(np.int32), keys.astype(np.int32)
    return from_grouped(*ends, (n_groups, n_groups), gpu, weights=weights)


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
