"""Breadth-first trees and minimum spanning trees."""

from typing import Any

import numpy as np
from scipy import sparse

from .._backends.backend import Backend
from .._base.records import Array, Csr
from .._engines.bfs.order import search_order
from .._engines.components.forest import spanning_forest
from .._engines.csr.building import from_entries, merged
from .._engines.csr.rows import entry_rows
from . import _costs
from ._answer import answer, original
from ._input import one_node, read, scipy_rows
from ._searches import with_sentinel


def _weights(rows: Csr, backend: Backend) -> Array:
    return backend.xp.ones(rows.indices.size) if rows.weights is None else rows.weights


def breadth_first_order(
    csgraph: Any, i_start: int, directed: bool = True, return_predecessors: bool = True
) -> Any:
    """Return the nodes that `i_start` reaches, in the order of a breadth-first search.

    The order and the predecessors are exactly SciPy's. The results are CuPy's if the input came
    from GPU data.

    Parameters
    ----------
    csgraph : sparse matrix, array_like or Graph
        The graph. A matrix is square, may be CuPy's, and has the weight of the edge from i to j at
        `[i, j]`. In a dense one, an entry that is infinite, NaN or within 1e-8 of zero is no edge.
        Of a `Graph`'s parallel edges, the lightest counts.
    i_start : int
        The node to search from, from 0 to n - 1.
    directed : bool, default True
        If False, each edge may be followed in both directions.
    return_predecessors : bool, default True
        Whether to return the predecessors too.

    Returns
    -------
    order : array of int32
        The nodes that are reached, beginning with `i_start`.
    predecessors : array of int32
        Returned only with `return_predecessors`. For each node, it holds the node from which the
        search entered it, or -9999 for `i_start` and for a node that is not reached.

    Raises
    ------
    ValueError
        If the matrix is not square, or `i_start` is out of range.
    TypeError
        If `i_start` is not one number, or if `csgraph` holds text or is a NetworkX graph.

    Examples
    --------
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
    tails, heads = entry_rows(backend, rows), rows.indices

    def along(uppers: Array, lowers: Array) -> Array:
        in_tree, weights = xp.flatnonzero(parents[lowers] == uppers), xp.zeros(parents.size)
        weights[lowers[in_tree]] = _weights(rows, backend)[in_tree]
        return weights

    if directed:
        return along(tails, heads)
    down, up = (xp.where(w == 0, np.inf, w) for w in (along(tails, heads), along(heads, tails)))
    return xp.minimum(down, up)


def breadth_first_tree(csgraph: Any, i_start: int, directed: bool = True) -> Any:
    """Return the tree of the edges by which a breadth-first search first meets each node.

    Parameters
    ----------
    csgraph : sparse matrix, array_like or Graph
        The graph. A matrix is square, may be CuPy's, and has the weight of the edge from i to j at
        `[i, j]`. In a dense one, an entry that is infinite, NaN or within 1e-8 of zero is no edge.
        Of a `Graph`'s parallel edges, the lightest counts.
    i_start : int
        The node to search from, from 0 to n - 1.
    directed : bool, default True
        If False, each edge may be followed in both directions.

    Returns
    -------
    sparse matrix
        The tree, with the weight of each of its edges at `[parent, child]`. It is an n by n CSR
        matrix of float64, in the sparse class that goes with the input, and is CuPy's if the input
        came from GPU data.

    Raises
    ------
    ValueError
        If the matrix is not square, or `i_start` is out of range.
    TypeError
        If `i_start` is not one number, or if `csgraph` holds text or is a NetworkX graph.

    Examples
    --------
    >>> matrix = np.array([[0, 2, 3], [0, 0, 1], [0, 0, 0]])
    >>> cgo.csgraph.breadth_first_tree(matrix, 0).toarray().tolist()
    [[0.0, 2.0, 3.0], [0.0, 0.0, 0.0], [0.0, 0.0, 0.0]]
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
    """Return a spanning tree of least weight for each component, the same as SciPy's.

    The edges' directions are ignored, so of two opposite edges the lighter one counts.

    Parameters
    ----------
    csgraph : sparse matrix, array_like or Graph
        The graph. A matrix is square, may be CuPy's, and has the weight of the edge from i to j at
        `[i, j]`. In a dense one, an entry that is infinite, NaN or within 1e-8 of zero is no edge.
        Of a `Graph`'s parallel edges, the lightest counts.
    overwrite : bool, default False
        It is accepted because SciPy takes it, and has no effect. The input is never changed.

    Returns
    -------
    sparse matrix
        The forest, with each of its edges once, where the input has it. An edge of weight zero
        joins its ends, but is not stored. It is an n by n CSR matrix of float64, in the sparse
        class that goes with the input, and is CuPy's if the input came from GPU data.

    Raises
    ------
    ValueError
        If the matrix is not square.
    TypeError
        If `csgraph` holds text or is a NetworkX graph.

    Examples
    --------
    >>> matrix = np.array([[0, 2, 3], [0, 0, 1], [0, 0, 0]])
    >>> cgo.csgraph.minimum_spanning_tree(matrix).toarray().tolist()
    [[0.0, 2.0, 0.0], [0.0, 0.0, 1.0], [0.0, 0.0, 0.0]]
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
