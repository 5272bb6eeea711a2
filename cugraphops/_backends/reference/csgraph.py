"""Weighted paths, components and forests: SciPy's algorithms, without its conventions."""

import numpy as np
from scipy import sparse

# Imported by name, so that `accelerate` leaves them SciPy's.
from scipy.sparse.csgraph import (
    breadth_first_order,
    connected_components,
    dijkstra,
    minimum_spanning_tree,
)

from ..._base.records import Csr, Rules
from ..._engines.bfs import search


def _as_scipy(graph: Csr, weights: np.ndarray | None = None) -> sparse.csr_array:
    return graph.as_scipy(np.ones(graph.indices.size) if weights is None else weights)


def distances(graph: Csr, starts: np.ndarray, limit: float) -> np.ndarray:
    matrix = _as_scipy(graph, graph.weights)
    return np.array([dijkstra(matrix, indices=row, limit=limit, min_only=True) for row in starts])


def path_trees(graph: Csr, starts: np.ndarray, distances: np.ndarray) -> np.ndarray:
    tails = np.arange(graph.n_rows).repeat(np.diff(graph.indptr))
    weights, rules = 1.0 if graph.weights is None else graph.weights, Rules(allow=1)
    trees = np.empty(distances.shape, np.int32)
    for tree, sources, row in zip(trees, starts, distances, strict=True):
        with np.errstate(over="ignore"):
            is_tight = (row[tails] + weights == row[graph.indices]) & (row[graph.indices] < np.inf)
        tight = Csr(graph.indptr, graph.indices, graph.n_rows, kinds=is_tight.astype(np.uint32))
        tree[:] = search.predecessors(tight, search.search(tight, sources, rules), rules)
    return trees


def search_order(graph: Csr, source: int) -> tuple[np.ndarray, np.ndarray]:
    order, parents = breadth_first_order(_as_scipy(graph), source)
    return order, np.maximum(parents, -1)


def components(graph: Csr, connection: str) -> np.ndarray:
    matrix = _as_scipy(graph).copy()
    matrix.sum_duplicates()  # SciPy 1.17's strong components hang on repeated entries.
    _, labels = connected_components(matrix, connection=connection)
    return np.unique(labels, return_index=True)[1].astype(np.int32)[labels]


def spanning_forest(graph: Csr, weights: np.ndarray) -> np.ndarray:
    # SciPy is given the edges' ranks, from 1, so that its answer names the edges.
    order = np.argsort(weights, kind="stable")
    ranks = np.empty(order.size)
    ranks[order] = np.arange(1, order.size + 1)
    matrix = _as_scipy(graph, ranks)
    matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix)  # For SciPy 1.16.
    return np.sort(order[minimum_spanning_tree(matrix).data.astype(np.intp) - 1])
