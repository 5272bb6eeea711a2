"""Whether SciPy can be trusted with a graph's negative weights.

Its searches go round a negative cycle for ever. They also do so, or report a cycle that is not
there, or return predecessors that form a loop, if rounding makes a cycle of zero look negative.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import NegativeCycleError, dijkstra

from ._arcs import Arcs
from ._forest import Forest

_SWEEPS_PER_SEARCH = 1000  # SciPy's passes over the edges that take longer than a search of ours.
_FEW_NEGATIVE_EDGES = 12  # Each one on a path can double the work of SciPy's `dijkstra`.


@np.errstate(all="ignore")
def plainly_suits_dijkstra(matrix: Any) -> bool:
    """A quick proof for a directed CSR matrix with few negative edges, all far from each other.

    On a negative cycle, one of them would lead to the next for less than they all take off.
    """
    weights = matrix.data[: matrix.nnz]
    negative = np.flatnonzero(weights < 0)
    if not 0 < negative.size <= _FEW_NEGATIVE_EDGES:
        return not negative.size
    rounding = matrix.shape[0] * 2.0**-50 * np.abs(weights).sum(where=np.isfinite(weights))
    clipped = (np.maximum(matrix.data, 0), matrix.indices, matrix.indptr)
    rows, limit = sparse.csr_array(clipped, shape=matrix.shape), rounding - weights[negative].sum()
    near = dijkstra(rows, indices=matrix.indices[negative], limit=limit, min_only=True)
    return bool(near[matrix.indptr.searchsorted(negative, "right") - 1].min() == np.inf)


def _rounded_down(arcs: Arcs, unit: float) -> Arcs:
    """Weights that add up exactly, and to less than any rounded sum of the true ones."""
    weights = (np.floor(arcs.weights / unit) - 1) * unit
    # Adding a positive weight may change nothing, but never lowers a sum.
    weights[(weights < 0) & (arcs.weights >= 0)] = 0
    return replace(arcs, weights=weights)


def _has_deep_detours(arcs: Arcs, forest: Forest) -> bool:
    """Whether a second path leads to a node that lies below many negative edges."""
    parents, above = forest.parents, forest.sums((forest.steps < 0).astype(np.int32))
    is_detour = (parents[arcs.heads] != arcs.tails) & (parents[arcs.tails] != arcs.heads)
    return bool(above[arcs.heads[is_detour]].max(initial=0) > _FEW_NEGATIVE_EDGES)


@np.errstate(all="ignore")
def suits_scipy(arcs: Arcs, method: str, searches: int) -> bool:
    """Whether no cycle is negative, however its sum is rounded, and `method` will not be slow."""
    sweeps = {"BF": arcs.n * searches, "J": arcs.n}.get(method, 0)
    if sweeps > _SWEEPS_PER_SEARCH * searches:
        return False
    if method == "J" and (arcs.can_overflow or arcs.error_bound == np.inf):
        return False  # Its offsets overflow.
    may_be_slow = method == "D" and np.count_nonzero(arcs.weights < 0) > _FEW_NEGATIVE_EDGES
    checked = arcs if may_be_slow else arcs.on_cycles
    lightest = checked.weights.min(initial=0)
    if lightest == 0:
        return True
    if lightest == -np.inf or not np.isfinite(arcs.error_bound):
        return False
    if not arcs.adds_exactly:
        checked = _rounded_down(checked, arcs.error_bound)
    forest = Forest(arcs.n, slice(None))
    try:
        forest.settle(checked, exactly=True)
    except NegativeCycleError:
        return False
    return not (may_be_slow and _has_deep_detours(checked, forest))
