"""Folding the trees that hang on an undirected graph into their roots, as Baglioni et al. do.

A tree has one path between any two nodes, so its scores follow from the sizes of its branches.
Fewer sources then search a smaller graph, in which a node's mass is the nodes that it stands for.
"""

import numpy as np
from scipy.sparse.csgraph import connected_components  # By name, so that it stays SciPy's.

from ..._backends.backend import Backend
from ..._backends.dispatch import select
from ..._base.records import Array, Csr
from ..csr.building import induced
from .dependencies import dependencies
from .records import Paths

_LEAST_SHARE = 1 / 32  # Of leaves among the nodes.
_FEWEST_ON_GPU = 2048  # Without weights, it searches from fewer sooner than the host folds them.


def _branches(graph: Csr) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each node's mass, the sum of its children's squared, and whether it still has edges."""
    degrees, masses = np.diff(graph.indptr), np.ones(graph.n_rows, np.int64)
    # Once a node has one neighbour left, this sum is that one.
    sums = np.diff(np.append(0, graph.indices.cumsum(dtype=np.int64))[graph.indptr])
    squares, leaves = np.zeros_like(masses), np.flatnonzero(degrees == 1)
    while leaves.size:
        leaves = leaves[(degrees[sums[leaves]] > 1) | (sums[leaves] < leaves)]
        parents, degrees[leaves] = sums[leaves], 0
        np.subtract.at(degrees, parents, 1)
        np.subtract.at(sums, parents, leaves)
        np.add.at(masses, parents, masses[leaves])
        np.add.at(squares, parents, masses[leaves] ** 2)
        leaves = np.unique(parents[degrees[parents] == 1])
    return masses, squares, degrees > 0


def _sums_are_exact(weights: np.ndarray | None) -> bool:
    """Else rounding decides the ties, and differently for a tree's nodes than for its root."""
    if weights is None:
        return True
    return bool((weights == weights.round()).all() and weights.max() < 2**53 / weights.size)


def from_every_node(backend: Backend, asked: Paths) -> Array:
    """`dependencies` of the nodes, where all are sources and `incoming` is `outgoing`."""
    rows, n = asked.outgoing, asked.outgoing.n_rows
    fewest = max(_LEAST_SHARE * n, _FEWEST_ON_GPU * (backend.on_gpu and rows.weights is None))
    if (np.diff(indptr := backend.download(rows.indptr)) <= 1).sum() < fewest:
        return dependencies(backend, asked)
    weights = None if rows.weights is None else backend.download(rows.weights)
    if not _sums_are_exact(weights):
        return dependencies(backend, asked)
    masses, squares, is_left = _branches(
        rows := Csr(indptr, backend.download(rows.indices), n, weights)
    )
    labels = connected_components(rows.as_scipy(), connection="strong")[1]
    others = np.bincount(labels)[labels] - 1
    # The pairs that lie neither within one branch nor both outside the tree.
    pairs = others**2 - squares - (others + 1 - masses) ** 2 + 2 * others * asked.endpoints
    scores, core = pairs.astype(np.float64), induced(rows, is_left, select("numpy"))
    asked.advance(n - core.n_rows)
    if core.n_rows:
        lengths = None if weights is None else backend.upload(core.weights)
        core = Csr(backend.upload(core.indptr), backend.upload(core.indices), core.n_rows, lengths)
        sources = backend.xp.arange(core.n_rows, dtype=np.int32)
        left = backend.upload(masses[is_left].astype(float))
        within = Paths(core, core, sources, False, False, asked.advance, left)
        scores[is_left] += backend.download(dependencies(backend, within))
    return backend.upload(scores)
