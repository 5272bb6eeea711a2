"""Breadth-first trees and minimum spanning trees."""

from typing import Any

import numpy as np
from scipy import sparse

from .._backends.backend import Backend
from .._base.records import Array, Csr
from .._engines.bfs.order import search_order
from .._engines.components.forest import spanning_forest
from .._engines.csr.building import entry_rows, from_entries, merged
from . import _costs
from ._answer import answer, original
from ._input import one_node, read, scipy_rows
from ._searches import with_sentinel


def _weights(rows: Csr, backend: Backend) -> Array:
    return backend.xp.ones(rows.indices.size) if rows.weights is None else rows.weights


def breadth_first_order(
    csgraph: Any, i_start: int, directed: bool = True, return_predecessors: bool = True
) -> Any:
    """Return the nodes that `i_start` reaches and their predecessors, in SciPy's very order.

    >>> order, predecessors = cgo.csgraph.breadth_first_order(np.eye(3, k=1), 1)
    >>> order.tolist(), predecessors.tolist()
    ([1, 2], [-9999, -9999, 1])
    """
    graph = read(csgraph)
    start = one_node(i_start, "i_start", graph.n)

    def on_backend(backend: Backend) -> Any:
        views = graph.views(backend, directed, weighted=False)
        rows = views.rows(merge=graph.merge, symmetric=not directed)
        order, parents = search_order(backend, rows, start)
        order = graph.deliver(order, backend)
        if not return_predecessors:
            return order
        return order, graph.deliver(with_sentinel(parents, backend), backend)

    def in_scipy() -> Any:
        return original.breadth_first_order(graph.for_scipy(), start, directed, return_predecessors)

    return answer("breadth_first_order", graph, _costs.Work(_costs.ORDER), on_backend, in_scipy)


def _tree_weights(rows: Csr, parents: Array, directed: bool, backend: Backend) -> Array:
    """The weight of each node's edge from its parent, by the rules of `reconstruct_path`."""
    xp, rows = backend.xp, merged(rows, backend, summed=True)
    tails, heads = entry_rows(rows, backend), rows.indices

    def along(uppers: Array, lowers: Array) -> Array:
        in_tree, weights = xp.flatnonzero(parents[lowers] == uppers), xp.zeros(parents.size)
        weights[lowers[in_tree]] = _weights(rows, backend)[in_tree]
        return weights

    if directed:
        return along(tails, heads)
    down, up = (xp.where(w == 0, np.inf, w) for w in (along(tails, heads), along(heads, tails)))
    return xp.minimum(down, up)


def breadth_first_tree(csgraph: Any, i_start: int, directed: bool = True) -> Any:
    """Return the edges by which `breadth_first_order` meets each node, as a sparse matrix.

    >>> cgo.csgraph.breadth_first_tree(np.array([[0, 2, 3], [0, 0, 1], [0, 0, 0]]), 0).toarray()
    array([[0., 2., 3.],
           [0., 0., 0.],
           [0., 0., 0.]])
    """
    graph = read(csgraph)
    start = one_node(i_start, "i_start", graph.n)

    def on_backend(backend: Backend) -> Any:
        views = graph.views(backend, directed, weighted=True)
        rows = views.rows(weighted=True, merge=graph.merge, symmetric=not directed)
        _, parents = search_order(backend, rows, start)
        rows = views.rows(weighted=True, merge=graph.merge)
        children = backend.xp.flatnonzero(parents >= 0).astype(np.int32)
        weights = _tree_weights(rows, parents, directed, backend)[children]
        shape = (graph.n, graph.n)
        tree = from_entries(parents[children], children, shape, backend, weights=weights)
        return graph.deliver_matrix(tree, backend)

    def in_scipy() -> Any:
        return original.breadth_first_tree(graph.for_scipy(), start, directed)

    return answer("breadth_first_tree", graph, _costs.Work(_costs.ORDER), on_backend, in_scipy)


def minimum_spanning_tree(csgraph: Any, overwrite: bool = False) -> Any:
    """Return the same spanning forest as SciPy's function. The input is never overwritten.

    >>> cgo.csgraph.minimum_spanning_tree(np.array([[0, 2, 3], [0, 0, 1], [0, 0, 0]])).toarray()
    array([[0., 2., 0.],
           [0., 0., 1.],
           [0., 0., 0.]])
    """
    graph = read(csgraph)

    def on_backend(backend: Backend) -> Any:
        views = graph.views(backend, directed=True, weighted=True)
        rows = views.rows(weighted=True, merge=graph.merge)
        weights = _weights(rows, backend)
        taken = spanning_forest(backend, rows, weights)
        taken = taken[weights[taken] != 0]
        indptr = backend.xp.searchsorted(taken, rows.indptr).astype(np.int32)
        forest = Csr(indptr, rows.indices[taken], graph.n, weights[taken])
        return graph.deliver_matrix(forest, backend, also_legacy=np.matrix)

    def in_scipy() -> Any:
        matrix = graph.for_scipy()
        matrix = scipy_rows(matrix, True) if sparse.issparse(matrix) else matrix
        return original.minimum_spanning_tree(matrix)

    return answer("minimum_spanning_tree", graph, _costs.Work(_costs.FOREST), on_backend, in_scipy)
