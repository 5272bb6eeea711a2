"""Folding the trees that hang on an undirected graph into their roots, as Baglioni et al. do.

A tree has one path between any two nodes, so its scores follow from the sizes of its branches.
Fewer sources then search a smaller graph, in which a node's mass is the nodes that it stands for.
"""

import numpy as np
from scipy.sparse.csgraph import connected_components  # By name, so that it stays SciPy's.

from ..._backends.backend import Backend
from ..._backends.cuda import Cuda
from ..._backends.dispatch import select
from ..._base.records import Array, Csr
from ..csr.building import induced
from .dependencies import dependencies
from .records import Paths

_LEAST_SHARE = 1 / 32  # Of leaves among the nodes.
_BYTES_EACH = 64  # For each edge and node, on the host and on the backend.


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
    with np.errstate(all="ignore"):
        unit = np.spacing(weights.sum())
        return bool((np.floor(weights / unit) * unit == weights).all())


def _worth_folding(backend: Backend, rows: Csr) -> Csr | None:
    """The rows on the host, if there are leaves enough, room, and exact sums."""
    n, indptr = rows.n_rows, backend.download(rows.indptr)
    fewest = _LEAST_SHARE * n
    if isinstance(backend, Cuda) and rows.weights is None:
        fewest = max(fewest, backend.tuning.folded_leaves)
    needed = _BYTES_EACH * (n + rows.indices.size)
    has_room = backend.has_room(needed) and select("numpy").has_room(needed)
    if (np.diff(indptr) <= 1).sum() < fewest or not has_room:
        return None
    weights = None if rows.weights is None else backend.download(rows.weights)
    is_exact = _sums_are_exact(weights)
    return Csr(indptr, backend.download(rows.indices), n, weights) if is_exact else None


def from_every_node(backend: Backend, asked: Paths) -> Array:
    """`dependencies` of the nodes, where all are sources and `incoming` is `outgoing`."""
    if (rows := _worth_folding(backend, asked.outgoing)) is None:
        return dependencies(backend, asked)
    masses, squares, is_left = _branches(rows)
    labels = connected_components(rows.as_scipy(), connection="strong")[1]
    others = np.bincount(labels)[labels] - 1
    # The pairs that lie neither within one branch nor both outside the tree.
    pairs = others**2 - squares - (others + 1 - masses) ** 2 + 2 * others * asked.endpoints
    scores, core = pairs.astype(np.float64), induced(rows, is_left, select("numpy"))
    asked.advance(rows.n_rows - core.n_rows)
    if core.n_rows:
        lengths = None if core.weights is None else backend.upload(core.weights)
        core = Csr(backend.upload(core.indptr), backend.upload(core.indices), core.n_rows, lengths)
        sources = backend.xp.arange(core.n_rows, dtype=np.int32)
        left = backend.upload(masses[is_left].astype(float))
        within = Paths(core, core, sources, False, False, asked.advance, left)
        scores[is_left] += backend.download(dependencies(backend, within))
    return backend.upload(scores)
