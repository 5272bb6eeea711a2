"""Johnson's method on our own potentials, for the negative weights that do not suit SciPy."""

import math
from typing import Any

import numpy as np
from scipy.sparse.csgraph import NegativeCycleError, yen

from ._arcs import Arcs
from ._forest import Forest, negative_cycle
from ._searches import NO_NODE, Request


def _refuse_negative_loops(arcs: Arcs) -> None:
    """Even those that are too small to change a sum."""
    if (nodes := arcs.tails[(arcs.tails == arcs.heads) & (arcs.weights < 0)]).size:
        raise negative_cycle(nodes[0])


def _potentials(arcs: Arcs) -> np.ndarray:
    """The least distance to each node from anywhere."""
    cycles, forest = arcs.on_cycles, Forest(arcs.n, slice(None))
    _refuse_negative_loops(cycles)
    if (infinite := cycles.tails[cycles.weights == -np.inf]).size:
        raise negative_cycle(infinite[0])
    # Cycles first, so that the rounding of large weights elsewhere hides none.
    forest.settle(cycles, cycles.adds_exactly)
    return forest.settle(arcs, arcs.adds_exactly)


def _costs(arcs: Arcs, potentials: np.ndarray) -> np.ndarray:
    """Weights that rank the paths between two nodes alike, and are never negative."""
    if arcs.can_overflow:
        raise ValueError("the negative weights add up to -inf; pass smaller, finite weights")
    return np.maximum(arcs.weights + (potentials[arcs.tails] - potentials[arcs.heads]), 0)


def _search(
    arcs: Arcs, potentials: np.ndarray, costs: np.ndarray, starts: np.ndarray, limit: float
) -> tuple[np.ndarray, Forest]:
    """The costs only propose paths, since they are rounded and know nothing of the limit."""
    forest = Forest(arcs.n, starts)
    while True:
        distances, is_new = forest.settle(arcs, arcs.adds_exactly), forest.steps == np.inf
        offers, leads_on = distances[arcs.tails] + arcs.weights, is_new[arcs.heads]
        exits = np.flatnonzero(leads_on & (offers <= limit) & (offers < np.inf))
        if not exits.size:
            return distances, forest
        heads = arcs.heads[exits]
        keys = np.nan_to_num(offers[exits] - potentials[heads])  # An overflow would take no exit.
        keys -= keys.min()
        least, tree = arcs.search(np.where(leads_on, costs, np.inf), heads, keys)
        exits = exits[keys == least[heads]]
        forest.attach(arcs, tree)
        forest.attach(arcs, exits)
        if limit < np.inf:
            is_new[arcs.heads[exits]] = False  # Each round keeps these, so the rounds end.
            forest.cut(is_new & (forest.sums(forest.steps) > limit))


@np.errstate(all="ignore")
def shortest_paths(arcs: Arcs, request: Request) -> Any:
    n, limit = arcs.n, request.limit
    try:
        potentials = _potentials(arcs)
    except NegativeCycleError:
        if limit == np.inf:
            raise
        potentials = np.zeros(n)  # The cycle may lie beyond the limit, which each search finds out.
    costs = _costs(arcs, potentials)
    shape = (len(request.starts), n)
    results: list[np.ndarray] = [np.empty(shape, dtype) for dtype in request.dtypes]
    for row, starts in enumerate(request.starts):
        results[0][row], forest = _search(arcs, potentials, costs, starts, limit)
        if limit < np.inf:
            _refuse_negative_loops(arcs.only(forest.steps[arcs.tails] < np.inf))
        if request.return_predecessors:
            results[1][row] = np.where(forest.parents < n, forest.parents, NO_NODE)[:-1]
            if request.min_only:
                results[2][row] = np.where(forest.steps < np.inf, forest.roots(), NO_NODE)[:-1]
    shaped = tuple(result.reshape(request.shape(n)) for result in results)
    return shaped if request.return_predecessors else shaped[0]


@np.errstate(all="ignore")
def k_shortest_paths(arcs: Arcs, source: int, sink: int, k: int) -> tuple[np.ndarray, np.ndarray]:
    matrix = arcs.matrix(_costs(arcs, _potentials(arcs)))
    _, paths = yen(matrix, source, sink, k, return_predecessors=True)
    lengths = np.array([math.fsum(arcs.weights[path[arcs.heads] == arcs.tails]) for path in paths])
    order = lengths.argsort(kind="stable")
    return lengths[order], paths[order]
