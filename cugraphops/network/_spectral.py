"""The centralities that a power iteration finds."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._arrays import checks, floats
from .._arrays.interop import to_backend
from .._base.records import Array
from ._query import NetworkQuery, number

_VECTORS = 6


def _iterate(step: Callable[[Array], Array], x: Array, tol: float, max_iter: int) -> Array:
    change = np.inf
    for _ in range(max_iter):
        before, x = x, step(x)
        before -= x
        if (change := float(_totals(abs(before)).max())) < tol:
            return x
    cause = (
        f"there was no convergence in {max_iter:,} steps, the last of which changed {change:.1e}"
    )
    raise RuntimeError(f"{cause}; raise max_iter or tol")


def _totals(block: Array) -> Array:
    """Of the columns. CuPy is fast only at summing a whole array, or along its rows."""
    return block.sum()[None] if block.shape[1] == 1 else block.T.copy().sum(axis=1)


def iterate_ranks(
    q: NetworkQuery,
    alpha: float,
    restarts: Array,
    start: Array,
    dangling: Array | None,
    tol: float,
    max_iter: int,
) -> Array:
    """Each column adds up to 1. `dangling`, by default `restarts`, follows a dead end."""
    q.backend.require(_VECTORS * start.nbytes, "PageRank", "rank fewer columns at a time")
    xp, inflow, leaving = q.backend.xp, q.inflow(), q.out_strengths()[:, None]
    leaving = xp.where(leaving > 0, leaving, 1)

    def step(x: Array) -> Array:
        inflow(x / leaving, ranks := xp.empty_like(x))
        if dangling is not None:
            ranks += xp.maximum(1 - _totals(ranks), 0) * dangling
        ranks *= alpha
        ranks += xp.maximum(1 - _totals(ranks), 0) * restarts
        return ranks

    return _iterate(step, start.copy(), tol, max_iter)


def iterate_centrality(
    q: NetworkQuery, start: Array, unit: float, tol: float, max_iter: int
) -> Array:
    """Each step keeps `x` beside its inflow over `unit`, which stops a bipartite graph's swing."""
    xp, inflow = q.backend.xp, q.inflow()

    def step(x: Array) -> Array:
        inflow(x, grown := xp.empty_like(x))
        grown /= unit
        grown += x
        return grown / xp.sqrt((grown * grown).sum())

    return _iterate(step, start.copy(), tol, max_iter)


def _restarts(q: NetworkQuery, personalization: Any) -> Array:
    """Each column adds up to 1."""
    if personalization is None:
        return q.backend.xp.full(q.n, 1 / max(q.n, 1))
    given = checks.numbers(q.for_nodes(personalization, "personalization"), "personalization")
    if given.ndim > 2 or given.dtype.kind == "c":
        raise ValueError("personalization must be a real vector, or a block of such columns")
    block = floats.cast(to_backend(given, q.backend), np.float64)
    with np.errstate(over="ignore"):
        totals = block.sum(axis=0)
    if q.n and not ((block >= 0).all() and ((totals > 0) & (totals < np.inf)).all()):
        remedy = "pass finite numbers from 0, of which at least one in each column is positive"
        raise ValueError(f"personalization is negative, NaN or all zero; {remedy}")
    return q.backend.xp.ascontiguousarray(block / totals)


def pagerank(
    g: Any,
    *,
    alpha: float = 0.85,
    personalization: Any = None,
    weighted: bool = True,
    tol: float = 1e-10,
    max_iter: int = 1000,
    directed: bool | None = None,
    device: bool | None = None,
) -> Array:
    """Return Page and Brin's PageRank: the share of a random walk's time spent at each node.

    Parameters
    ----------
    g : Graph or matrix
        The graph.
    alpha : float, default 0.85
        The chance that the walk follows an edge, and does not restart. It always restarts at a
        node with no edge to follow.
    personalization : array_like, optional
        How likely the walk is to restart at each node, in any unit. By default all are alike. A
        block of shape `(n, k)` gives k rankings at once.
    weighted : bool, default True
        Whether to read the weights as strengths. Parallel edges then add up, and else count once.
    tol : float, default 1e-10
        The iteration ends once a step changes the entries by less than this in all.
    max_iter : int, default 1000
        The most steps.
    directed : bool, optional
        If False, each edge goes both ways. By default this is `g.directed`.
    device : bool, optional
        Whether to return a CuPy array. By default that follows the inputs.

    Returns
    -------
    array of float64
        The ranks, which add up to 1, in the shape of `personalization`.

    Raises
    ------
    ValueError
        If a weight or `personalization` is negative or not finite, or `alpha` is not from 0 to 1.
    RuntimeError
        If it has not converged after `max_iter` steps.

    Examples
    --------
    >>> cgo.network.pagerank(cgo.Graph.from_edges([0, 1], [1, 2])).round(3).tolist()
    [0.184, 0.341, 0.474]
    """
    alpha, tol = number(alpha, "alpha", 1), number(tol, "tol")
    max_iter = checks.whole_number(max_iter, "max_iter", lowest=1)
    with NetworkQuery(g, personalization, directed=directed, weighted=weighted, device=device) as q:
        if not (given := _restarts(q, personalization)).size:
            return q.deliver(given)
        restarts = given.reshape(q.n, -1)
        ranks = iterate_ranks(q, alpha, restarts, restarts, None, tol, max_iter)
        return q.deliver(ranks.reshape(given.shape))


def eigenvector_centrality(
    g: Any,
    *,
    weighted: bool = False,
    tol: float = 1e-10,
    max_iter: int = 1000,
    directed: bool | None = None,
    device: bool | None = None,
) -> Array:
    """Return Bonacich's centrality, in which a node gets the sum over those that lead to it.

    Parameters
    ----------
    g : Graph or matrix
        The graph.
    weighted : bool, default False
        Whether to read the weights as strengths. Parallel edges then add up, and else count once.
    tol : float, default 1e-10
        The iteration ends once a step changes the entries by less than this in all.
    max_iter : int, default 1000
        The most steps.
    directed : bool, optional
        If False, each edge goes both ways. By default this is `g.directed`.
    device : bool, optional
        Whether to return a CuPy array. By default that follows the inputs.

    Returns
    -------
    array of float64
        The left eigenvector of the largest eigenvalue, of length 1.

    Raises
    ------
    ValueError
        If a weight is negative or not finite.
    RuntimeError
        If it has not converged after `max_iter` steps, as on a graph with no cycle.

    Examples
    --------
    >>> path = cgo.Graph.from_edges([0, 1], [1, 2], directed=False)
    >>> cgo.network.eigenvector_centrality(path).round(3).tolist()
    [0.5, 0.707, 0.5]
    """
    tol, max_iter = number(tol, "tol"), checks.whole_number(max_iter, "max_iter", lowest=1)
    with NetworkQuery(g, directed=directed, weighted=weighted, device=device) as q:
        xp = q.backend.xp
        if not q.n:
            return q.deliver(xp.empty(0))
        weights = q.strengths().weights
        # In the weights' own unit, the part of x that is kept hides no change.
        unit = (float(weights.mean()) if weights is not None and weights.size else 0) or 1
        start = xp.full((q.n, 1), q.n**-0.5)
        return q.deliver(iterate_centrality(q, start, unit, tol, max_iter).ravel())
