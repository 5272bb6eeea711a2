"""Whether SciPy's `dijkstra` would go round a negative cycle for ever."""

import math
from typing import Any

import numpy as np

from .. import _csr
from .._backends.dispatch import select
from .._backends.reference.csgraph import components
from .._backends.reference.search import expand
from .._records import Csr, Rules
from ._searches import Request


def _on_cycles(parents: np.ndarray) -> np.ndarray:
    """The nodes on cycles of `parents`, whose last entry is every root's parent and its own."""
    for _ in range(parents.size.bit_length()):
        parents = parents[parents]
    return np.unique(parents)[:-1]


def _falls_for_ever(graph: Csr, weights: np.ndarray, starts: np.ndarray, limit: float) -> bool:
    """Bellman and Ford's method on a frontier, watching for a cycle among the parents."""
    n, positions = graph.n_rows, Csr(graph.indptr, np.arange(weights.size), weights.size)
    distances, parents, parent_weights = np.full(n, np.inf), np.full(n + 1, n), np.zeros(n)
    frontier = np.unique(starts)
    distances[frontier] = 0
    # n rounds settle exact sums. The rest let a rounding error round a cycle of zero die down.
    for rounds in range(1, 2 * n + 64):
        owners, edges = expand(positions, frontier, Rules())
        tails, heads = frontier[owners], graph.indices[edges]
        offers = distances[tails] + weights[edges]
        better = np.flatnonzero((offers < distances[heads]) & (offers <= limit))
        if not better.size:
            return False
        np.minimum.at(distances, heads[better], offers[better])
        best = better[offers[better] == distances[heads[better]]]
        frontier, firsts = np.unique(heads[best], return_index=True)
        best = best[firsts]
        parents[frontier], parent_weights[frontier] = tails[best], weights[edges[best]]
        if rounds.bit_count() == 1 and math.fsum(parent_weights[_on_cycles(parents)]) < 0:
            return True
    return True


@np.errstate(all="ignore")
def reaches_negative_cycle(matrix: Any, request: Request) -> bool:
    host, n, stored = select("numpy"), matrix.shape[0], slice(matrix.nnz)
    graph = Csr(matrix.indptr, matrix.indices[stored], n, matrix.data[stored])
    graph = graph if request.directed else _csr.both_ways(graph, host)
    weights, labels = np.asarray(graph.weights), components(graph, "strong")
    is_inner = labels[_csr.entry_rows(graph, host)] == labels[graph.indices]
    if not (is_inner & (weights < 0)).any():
        return False
    # One pass serves all the searches if every cycle is positive by more than any can round off.
    margin = 2.0**-50 * np.abs(weights[np.isfinite(weights)]).sum()
    return _falls_for_ever(graph, weights - margin, request.indices, request.limit) and any(
        _falls_for_ever(graph, weights, starts, request.limit) for starts in request.starts
    )
