"""The centralities that are eigenvectors, and the iterations that find them."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from .._arrays import checks, floats
from .._arrays.interop import namespace, to_backend
from .._arrays.reductions import all_set
from .._base.records import Array, Product
from .._engines.vectors.workspace import Step, workspace
from ._query import NetworkQuery, number

_VECTORS, _TINY = 8, 1e-300


class _Columns(SimpleNamespace):
    """What a workspace's step is given for a block, whose scalars have a value for each column."""

    is_done = False

    def total(self, block: Array) -> Array:
        return block.T.copy().sum(axis=1)  # CuPy is fast only along rows.

    def dot(self, first: Array, second: Array) -> Array:
        return self.total(first * second)

    def multiply(self, product: Product, block: Array, size: int) -> Array:
        product(block, out := namespace(block).empty_like(block))
        return out

    def stop(self, condition: Any, code: int) -> None:
        self.is_done |= bool(np.all(condition))


def _repeat(
    q: NetworkQuery, step: Step, tol: float, max_iter: int, **values: Any
) -> tuple[Array, float]:
    """`x` and `change`, once that is below `tol` or the steps are spent.

    `values` are numbers and blocks.
    """

    def counted(s: Any) -> None:
        step(s)
        s.left -= 1
        s.stop(s.change < s.tol, 1)
        s.stop(s.left <= 0, 1)

    values |= {"tol": tol, "left": max_iter}
    if values["x"].shape[1] == 1:
        state = workspace(q.backend, np.dtype(np.float64))
        state.update(**{k: v.ravel() if np.ndim(v) else v for k, v in values.items()})
        state.repeat(counted)
        return state["x"][:, None], state["change"]
    block = _Columns(**values)
    while not block.is_done:
        counted(block)
    return block.x, float(block.change.max())


def _iterate(q: NetworkQuery, step: Step, tol: float, max_iter: int, **values: Any) -> Array:
    """The `x` that a step changes by less than `tol`."""
    x, change = _repeat(q, step, tol, max_iter, **values)
    if change < tol:
        return x
    cause = f"there was no convergence in {max_iter:,} steps"
    raise RuntimeError(f"{cause}, the last of which changed {change:.1e}; raise max_iter or tol")


def _totals(block: Array) -> Any:
    """Of each column, as a step takes them."""
    return _Columns().total(block) if block.shape[1] > 1 else float(block.sum())


def _walk(q: NetworkQuery, ranks: Array) -> tuple[Product, Array]:
    """What sums the shares that reach each node, and what divides its rank into those."""
    q.backend.require(_VECTORS * ranks.nbytes, "PageRank", "rank fewer columns at a time")
    strengths = q.out_strengths()[:, None]
    return q.inflow(), strengths + (strengths == 0)


@np.errstate(all="ignore")
def _solved_ranks(
    q: NetworkQuery, alpha: float, restarts: Array, tol: float, max_iter: int
) -> Array:
    """A start for the power iteration, which then seldom needs a second step.

    If each edge has its reverse, the shares that the nodes pass on solve a positive definite
    system, and conjugate gradients need fewer products.
    """
    (inflow, leaving), xp = _walk(q, restarts), q.backend.xp

    def step(s: Any) -> None:
        image = s.leaving * s.direction - s.alpha * s.multiply(inflow, s.direction, q.n)
        s.length = s.squares / np.maximum(s.dot(s.direction, image), _TINY)
        s.x += s.length * s.leaving * s.direction
        s.r -= s.length * image
        squares = s.dot(s.r, s.r / s.leaving)
        s.change = 2 * s.total(abs(s.r)) / abs(s.total(s.x))  # A bound on a power step's.
        s.kept, s.squares = squares / np.maximum(s.squares, _TINY), squares
        s.direction = s.r / s.leaving + s.kept * s.direction
        s.stop(np.where(s.squares > _TINY, 0, 1), 1)  # Extreme weights, or NaN, stall it.

    direction = restarts / leaving
    values = {"x": xp.zeros_like(restarts), "r": restarts.copy(), "direction": direction}
    values |= {"squares": _totals(restarts * direction), "leaving": leaving, "alpha": alpha}
    ranks, change = _repeat(q, step, tol, max_iter, **values)
    ranks = xp.maximum(ranks, 0)
    return ranks / _totals(ranks) if change < tol else restarts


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
    inflow, leaving = _walk(q, start)
    is_dead_end = (q.out_strengths()[:, None] == 0).astype(np.float64)

    def step(s: Any) -> None:
        walked = s.multiply(inflow, s.shares, q.n) + s.stuck * s.dangling
        ranks = s.alpha * walked + (1 - s.alpha) * s.restarts
        s.change = s.total(abs(ranks - s.x))
        s.x = ranks
        s.shares = s.x / s.leaving
        s.stuck = s.dot(s.is_dead_end, s.x)

    values = {
        "x": start.copy(),
        "leaving": leaving,
        "shares": start / leaving,
        "is_dead_end": is_dead_end,
        "stuck": _totals(is_dead_end * start),
        "dangling": restarts if dangling is None else dangling,
    }
    return _iterate(q, step, tol, max_iter, alpha=alpha, restarts=restarts, **values)


def iterate_centrality(
    q: NetworkQuery, start: Array, unit: float, tol: float, max_iter: int
) -> Array:
    """Each step keeps `x` beside its inflow over `unit`, which stops a bipartite graph's swing."""
    inflow = q.inflow()

    def step(s: Any) -> None:
        s.grown = s.multiply(inflow, s.x, q.n) / s.unit + s.x
        scaled = s.grown / s.norm(s.grown)
        s.change = s.total(abs(scaled - s.x))
        s.x = scaled

    return _iterate(q, step, tol, max_iter, x=start.copy(), unit=unit)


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
    if q.n and not (all_set(block >= 0) and all_set((totals > 0) & (totals < np.inf))):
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
        The most steps. On an undirected graph, up to as many steps of a faster method come first.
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
        is_definite = alpha < 1 and q.is_mutual()
        start = _solved_ranks(q, alpha, restarts, tol, max_iter) if is_definite else restarts
        ranks = iterate_ranks(q, alpha, restarts, start, None, tol, max_iter)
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
