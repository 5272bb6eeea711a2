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
_FEW_FALLS = 12  # Each negative edge on a path can double the work of SciPy's `dijkstra`.


@np.errstate(all="ignore")
def plainly_suits_dijkstra(matrix: Any) -> bool:
    """A quick proof for a directed CSR matrix with few negative edges, all far from each other.

    On a negative cycle, one of them would lead to the next for less than they all take off.
    """
    weights = matrix.data[: matrix.nnz]
    falls = np.flatnonzero(weights < 0)
    if not 0 < falls.size <= _FEW_FALLS:
        return not falls.size
    rounding = matrix.shape[0] * 2.0**-50 * np.abs(weights).sum(where=np.isfinite(weights))
    rises = (np.maximum(matrix.data, 0), matrix.indices, matrix.indptr)
    near = dijkstra(
        sparse.csr_array(rises, shape=matrix.shape),
        indices=matrix.indices[falls],
        limit=rounding - weights[falls].sum(),
        min_only=True,
    )
    return bool(near[matrix.indptr.searchsorted(falls, "right") - 1].min() == np.inf)


def _rounded_down(arcs: Arcs, grain: float) -> Arcs:
    """Weights that add up exactly, and to less than any rounded sum of the true ones."""
    weights = (np.floor(arcs.weights / grain) - 1) * grain
    # Adding a positive weight may change nothing, but never lowers a sum.
    weights[(weights < 0) & (arcs.weights >= 0)] = 0
    return replace(arcs, weights=weights)


def _has_deep_detours(arcs: Arcs, forest: Forest) -> bool:
    """Whether a second way leads to a node that lies below many negative edges."""
    parents, falls = forest.parents, forest.sums((forest.steps < 0).astype(np.int32))
    is_detour = (parents[arcs.heads] != arcs.tails) & (parents[arcs.tails] != arcs.heads)
    return bool(falls[arcs.heads[is_detour]].max(initial=0) > _FEW_FALLS)


@np.errstate(all="ignore")
def suits_scipy(arcs: Arcs, method: str, searches: int) -> bool:
    """Whether no cycle is negative, however its sum is rounded, and `method` will not crawl."""
    sweeps = {"BF": arcs.n * searches, "J": arcs.n}.get(method, 0)
    if sweeps > _SWEEPS_PER_SEARCH * searches:
        return False
    if method == "J" and (arcs.is_bottomless or arcs.grain == np.inf):  # Its offsets overflow.
        return False
    may_crawl = method == "D" and np.count_nonzero(arcs.weights < 0) > _FEW_FALLS
    doubtful = arcs if may_crawl else arcs.on_cycles
    lightest = doubtful.weights.min(initial=0)
    if lightest == 0:
        return True
    if lightest == -np.inf or not np.isfinite(arcs.grain):
        return False
    if not arcs.adds_exactly:
        doubtful = _rounded_down(doubtful, arcs.grain)
    forest = Forest(arcs.n, slice(None))
    try:
        forest.settle(doubtful, exactly=True)
    except NegativeCycleError:
        return False
    return not (may_crawl and _has_deep_detours(doubtful, forest))
