"""SciPy's five ways to ask for shortest paths, which are one on a backend."""

import reprlib
from contextlib import suppress
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import NegativeCycleError

from .._auto.choice import Declined
from .._backends.backend import Backend
from .._backends.dispatch import select
from . import _costs, _reweighting
from ._answer import answer, original
from ._arcs import Arcs, arcs_of
from ._input import Input, for_numpy, has_negative, is_pydata, read, scipy_rows, validate_graph
from ._pitfalls import plainly_suits_dijkstra, suits_scipy
from ._searches import Request, require_room, shortest_paths

_METHODS = ("auto", "FW", "D", "BF", "J")
_METHOD_OF = {"dijkstra": "D", "bellman_ford": "BF", "johnson": "J", "shortest_path": "J"}
_SHARED = ("directed", "return_predecessors", "unweighted")


def start_nodes(indices: Any, n: int) -> np.ndarray:
    """As in SciPy, a negative number counts from the end and a fraction is cut off."""
    if indices is None:
        return np.arange(n, dtype=np.int32)
    nodes = np.asarray(for_numpy(indices, "indices"))
    if nodes.dtype.kind not in "iuf":
        try:
            nodes = np.array([int(node) for node in nodes.flat], object).reshape(nodes.shape)
        except (TypeError, ValueError) as error:
            remedy = "pass a node's number or an array of them"
            raise type(error)(f"indices is {reprlib.repr(indices)}; {remedy}") from None
    for extreme in (nodes.min(), nodes.max()) if nodes.size else ():
        if not -n <= extreme < n:
            raise ValueError(f"indices out of range: {extreme} is not a node from 0 to {n - 1}")
    nodes = nodes.astype(np.int32, order="C")
    nodes[nodes < 0] += n
    return nodes


def _arcs_to_check(matrix: Any, request: Request, method: str) -> Arcs | None:
    """The edges as SciPy's method reads them, unless no negative one can trouble it."""
    if request.unweighted:
        return None
    if request.as_floyd_warshall:
        dense = validate_graph(matrix, request.directed, csr_output=False, copy_if_dense=True)
        if not has_negative(dense):
            return None
        is_edge = (dense < np.inf) & ((dense != 0) | (not np.ma.isMA(matrix)))
        matrix = sparse.csr_array((dense[is_edge], is_edge.nonzero()), shape=dense.shape)
    if not has_negative(matrix.data):
        return None
    if method == "D" and request.directed and plainly_suits_dijkstra(matrix):
        return None
    return arcs_of(matrix, request.directed)


def _answer(function: str, graph: Input, request: Request, sweeps: int = 0, **options: Any) -> Any:
    """Answer for the function of this name, whose SciPy version makes `sweeps` extra passes.

    `options` are what that version takes besides the three arguments that all five share.
    """
    options |= {name: getattr(request, name) for name in _SHARED}
    # The method that SciPy would use if a weight is negative.
    method = "FW" if request.as_floyd_warshall else _METHOD_OF[function]

    def in_scipy(matrix: Any) -> Any:
        try:
            return getattr(original, function)(matrix, **options)
        except NegativeCycleError:
            if method != "BF" or has_negative(matrix.data):
                raise
        return original.dijkstra(matrix, **options)  # SciPy took a rounding error for a cycle.

    def on_backend(backend: Backend) -> Any:
        refused = sparse.issparse(graph.given) and graph.given.format not in ("csr", "csc", "lil")
        if request.as_floyd_warshall and refused:
            raise Declined("SciPy refuses the format")  # So that all backends agree.
        if request.as_floyd_warshall and is_pydata(graph.given):
            raise Declined("SciPy reads a pydata array as a dense one")
        return shortest_paths(graph, request, backend)

    def on_host() -> Any:
        require_room(request, graph.n, select("numpy"))
        matrix = graph.for_scipy()
        if not request.as_floyd_warshall:
            matrix = scipy_rows(matrix, request.directed)
        arcs = _arcs_to_check(matrix, request, method)
        if arcs is None:
            return in_scipy(matrix)
        if method in ("D", "BF"):  # The others refuse a negative cycle wherever it is.
            arcs = arcs.reached_from(request.indices.ravel())
        if suits_scipy(arcs, method, len(request.starts)):
            with suppress(NegativeCycleError):  # Rounding fools its check of undirected edges.
                return in_scipy(matrix)
        return _reweighting.shortest_paths(arcs, request)

    task = _costs.HOPS if request.unweighted else _costs.DISTANCES
    steps = graph.n**3 if request.as_floyd_warshall else sweeps * (graph.n + graph.n_entries)
    work = _costs.Work(task, len(request.starts), request.limit < np.inf, steps)
    return answer(function, graph, work, on_backend, on_host)


def shortest_path(
    csgraph: Any,
    method: str = "auto",
    directed: bool = True,
    return_predecessors: bool = False,
    unweighted: bool = False,
    overwrite: bool = False,
    indices: Any = None,
) -> Any:
    """Return the shortest distances from `indices`, or between all pairs of nodes.

    On the GPU every `method` runs the same search. If a weight is negative, the work is done on the
    host. The results are CuPy's if the input came from GPU data.

    Parameters
    ----------
    csgraph : sparse matrix, array_like or Graph
        The graph. A matrix is square, may be CuPy's, and has the weight of the edge from i to j at
        `[i, j]`. In a dense one, an entry that is infinite, NaN or within 1e-8 of zero is no edge.
        Of a `Graph`'s parallel edges, the lightest counts.
    method : {"auto", "FW", "D", "BF", "J"}, default "auto"
        The last four stand for `floyd_warshall`, `dijkstra`, `bellman_ford` and `johnson`. `"auto"`
        chooses as SciPy does, by the graph's density and the signs of its weights.
    directed : bool, default True
        If False, each edge may be followed in both directions.
    return_predecessors : bool, default False
        Whether to return the predecessors too.
    unweighted : bool, default False
        If True, every edge has length 1, whatever its weight.
    overwrite : bool, default False
        It is accepted because SciPy takes it, and has no effect. The input is never changed.
    indices : int or array_like, optional
        The nodes to search from. A negative number counts from the end. The default is every node.
        It cannot be given with `method="FW"`.

    Returns
    -------
    distances : array of float64
        The length of a shortest path from each of `indices` to each node, or infinity if there is
        none. Its shape is that of `indices` followed by n.
    predecessors : array of int32
        Returned only with `return_predecessors`. It has the shape of `distances`, and holds the
        node before each one on its path, or -9999 for the source and for a node that is not
        reached. On the GPU, a tie goes to the path of fewest hops, and then to the smallest node.

    Raises
    ------
    NegativeCycleError
        If the graph has a negative cycle. With the methods `"D"` and `"BF"`, only a cycle that a
        source reaches is an error.
    ValueError
        If the matrix is not square, a node is out of range, `method` is unknown, or `indices` is
        given with `"FW"`. Also if Floyd-Warshall is asked for or chosen, and a SciPy sparse matrix
        is not in CSR, CSC or LIL format.
    TypeError
        If `csgraph` holds text or is a NetworkX graph.
    MemoryError
        If the result does not fit in memory.

    Examples
    --------
    >>> matrix = np.array([[0, 2, 9], [0, 0, 3], [0, 0, 0]])
    >>> cgo.csgraph.shortest_path(matrix, directed=False).tolist()
    [[0.0, 2.0, 5.0], [2.0, 0.0, 3.0], [5.0, 3.0, 0.0]]
    """
    if method not in _METHODS:
        raise ValueError(f"unrecognized method {method!r}; pass one of {_METHODS}")
    if method == "FW":
        if indices is not None:
            raise ValueError("Cannot specify indices with method == 'FW'; use method='D'")
        return floyd_warshall(csgraph, directed, return_predecessors, unweighted)
    if method != "auto":
        named = {"D": dijkstra, "BF": bellman_ford, "J": johnson}[method]
        return named(csgraph, directed, indices, return_predecessors, unweighted)
    graph = read(csgraph)
    starts = start_nodes(indices, graph.n)
    dense = indices is None and 4 * graph.n_entries >= graph.n**2
    request = Request(directed, starts, return_predecessors, unweighted, as_floyd_warshall=dense)
    return _answer("shortest_path", graph, request, indices=None if indices is None else starts)


def dijkstra(
    csgraph: Any,
    directed: bool = True,
    indices: Any = None,
    return_predecessors: bool = False,
    unweighted: bool = False,
    limit: float = np.inf,
    min_only: bool = False,
) -> Any:
    """Return the shortest distances from `indices`, as SciPy's `dijkstra` does.

    On the GPU many sources are searched together, and the distances are exactly SciPy's. If a
    weight is negative, the work is done on the host. The results are CuPy's if the input came from
    GPU data.

    Parameters
    ----------
    csgraph : sparse matrix, array_like or Graph
        The graph. A matrix is square, may be CuPy's, and has the weight of the edge from i to j at
        `[i, j]`. In a dense one, an entry that is infinite, NaN or within 1e-8 of zero is no edge.
        Of a `Graph`'s parallel edges, the lightest counts.
    directed : bool, default True
        If False, each edge may be followed in both directions.
    indices : int or array_like, optional
        The nodes to search from. A negative number counts from the end. The default is every node.
    return_predecessors : bool, default False
        Whether to return the predecessors too.
    unweighted : bool, default False
        If True, every edge has length 1, whatever its weight.
    limit : float, default numpy.inf
        The greatest distance to search to, inclusive. A node that lies further off is not reached.
    min_only : bool, default False
        If True, search from all of `indices` at once, and give each node's distance from the
        nearest of them.

    Returns
    -------
    distances : array of float64
        The length of a shortest path from each of `indices` to each node, or infinity if there is
        none. Its shape is that of `indices` followed by n. With `min_only`, it is `(n,)`.
    predecessors : array of int32
        Returned only with `return_predecessors`. It has the shape of `distances`, and holds the
        node before each one on its path, or -9999 for the source and for a node that is not
        reached. On the GPU, a tie goes to the path of fewest hops, and then to the smallest node.
    sources : array of int32
        Returned only with both `min_only` and `return_predecessors`. It holds the source at which
        each node's path starts, or -9999 for a node that is not reached.

    Raises
    ------
    NegativeCycleError
        If a source reaches a negative cycle within `limit`. A negative self loop is one, and with
        `directed=False` so is every negative edge.
    ValueError
        If the matrix is not square, a node in `indices` is out of range, or `limit` is negative.
    TypeError
        If `limit` is not one number, or if `csgraph` holds text or is a NetworkX graph.
    MemoryError
        If the result does not fit in memory.

    Examples
    --------
    >>> matrix = np.array([[0, 2, 9], [0, 0, 3], [0, 0, 0]])
    >>> distances, predecessors = cgo.csgraph.dijkstra(matrix, indices=0, return_predecessors=True)
    >>> distances.tolist(), predecessors.tolist()
    ([0.0, 2.0, 5.0], [-9999, 0, 1])
    """
    graph = read(csgraph)
    if not hasattr(limit, "__float__") or np.ndim(limit):
        raise TypeError(f"limit is {reprlib.repr(limit)}; pass a number, or numpy.inf for none")
    if limit < 0:
        raise ValueError(f"limit must be >= 0, not {limit}")
    starts, limit = start_nodes(indices, graph.n), float(limit)
    request = Request(directed, starts, return_predecessors, unweighted, limit, min_only)
    return _answer("dijkstra", graph, request, indices=starts, limit=limit, min_only=min_only)


def bellman_ford(
    csgraph: Any,
    directed: bool = True,
    indices: Any = None,
    return_predecessors: bool = False,
    unweighted: bool = False,
) -> Any:
    """Return the shortest distances from `indices`, as SciPy's `bellman_ford` does.

    On the GPU the distances are those of `dijkstra`, which can differ from those of SciPy's
    `bellman_ford` in the last bits. If a weight is negative, the work is done on the host. The
    results are CuPy's if the input came from GPU data.

    Parameters
    ----------
    csgraph : sparse matrix, array_like or Graph
        The graph. A matrix is square, may be CuPy's, and has the weight of the edge from i to j at
        `[i, j]`. In a dense one, an entry that is infinite, NaN or within 1e-8 of zero is no edge.
        Of a `Graph`'s parallel edges, the lightest counts.
    directed : bool, default True
        If False, each edge may be followed in both directions.
    indices : int or array_like, optional
        The nodes to search from. A negative number counts from the end. The default is every node.
    return_predecessors : bool, default False
        Whether to return the predecessors too.
    unweighted : bool, default False
        If True, every edge has length 1, whatever its weight.

    Returns
    -------
    distances : array of float64
        The length of a shortest path from each of `indices` to each node, or infinity if there is
        none. Its shape is that of `indices` followed by n.
    predecessors : array of int32
        Returned only with `return_predecessors`. It has the shape of `distances`, and holds the
        node before each one on its path, or -9999 for the source and for a node that is not
        reached. On the GPU, a tie goes to the path of fewest hops, and then to the smallest node.

    Raises
    ------
    NegativeCycleError
        If a source reaches a negative cycle. A negative self loop is one, and with `directed=False`
        so is every negative edge.
    ValueError
        If the matrix is not square, or a node in `indices` is out of range.
    TypeError
        If `csgraph` holds text or is a NetworkX graph.
    MemoryError
        If the result does not fit in memory.

    Examples
    --------
    >>> cgo.csgraph.bellman_ford(np.array([[0, 2, 5], [0, 0, 0], [0, -4, 0]]), indices=0).tolist()
    [0.0, 1.0, 5.0]
    """
    graph = read(csgraph)
    request = Request(directed, start_nodes(indices, graph.n), return_predecessors, unweighted)
    sweeps = graph.n * request.indices.size
    return _answer("bellman_ford", graph, request, sweeps, indices=request.indices)


def johnson(
    csgraph: Any,
    directed: bool = True,
    indices: Any = None,
    return_predecessors: bool = False,
    unweighted: bool = False,
) -> Any:
    """Return the shortest distances from `indices`, as SciPy's `johnson` does.

    On the GPU the distances are those of `dijkstra`, which can differ from those of SciPy's
    `johnson` in the last bits. If a weight is negative, the work is done on the host. The results
    are CuPy's if the input came from GPU data.

    Parameters
    ----------
    csgraph : sparse matrix, array_like or Graph
        The graph. A matrix is square, may be CuPy's, and has the weight of the edge from i to j at
        `[i, j]`. In a dense one, an entry that is infinite, NaN or within 1e-8 of zero is no edge.
        Of a `Graph`'s parallel edges, the lightest counts.
    directed : bool, default True
        If False, each edge may be followed in both directions.
    indices : int or array_like, optional
        The nodes to search from. A negative number counts from the end. The default is every node.
    return_predecessors : bool, default False
        Whether to return the predecessors too.
    unweighted : bool, default False
        If True, every edge has length 1, whatever its weight.

    Returns
    -------
    distances : array of float64
        The length of a shortest path from each of `indices` to each node, or infinity if there is
        none. Its shape is that of `indices` followed by n.
    predecessors : array of int32
        Returned only with `return_predecessors`. It has the shape of `distances`, and holds the
        node before each one on its path, or -9999 for the source and for a node that is not
        reached. On the GPU, a tie goes to the path of fewest hops, and then to the smallest node.

    Raises
    ------
    NegativeCycleError
        If the graph has a negative cycle anywhere. A negative self loop is one, and with
        `directed=False` so is every negative edge.
    ValueError
        If the matrix is not square, or a node in `indices` is out of range.
    TypeError
        If `csgraph` holds text or is a NetworkX graph.
    MemoryError
        If the result does not fit in memory.

    Examples
    --------
    >>> cgo.csgraph.johnson(np.array([[0, 2, 5], [0, 0, 0], [0, -4, 0]]), indices=0).tolist()
    [0.0, 1.0, 5.0]
    """
    graph = read(csgraph)
    request = Request(directed, start_nodes(indices, graph.n), return_predecessors, unweighted)
    return _answer("johnson", graph, request, 0 if unweighted else graph.n, indices=request.indices)


def floyd_warshall(
    csgraph: Any,
    directed: bool = True,
    return_predecessors: bool = False,
    unweighted: bool = False,
    overwrite: bool = False,
) -> Any:
    """Return the shortest distances between all pairs of nodes, as SciPy's `floyd_warshall` does.

    On the GPU the distances are those of `dijkstra`, which can differ from those of SciPy's
    `floyd_warshall` in the last bits. If a weight is negative, the work is done on the host. The
    results are CuPy's if the input came from GPU data.

    Parameters
    ----------
    csgraph : sparse matrix, array_like or Graph
        The graph. A matrix is square, may be CuPy's, and has the weight of the edge from i to j at
        `[i, j]`. In a dense one, an entry that is infinite, NaN or within 1e-8 of zero is no edge.
        Of a `Graph`'s parallel edges, the lightest counts.
    directed : bool, default True
        If False, each edge may be followed in both directions.
    return_predecessors : bool, default False
        Whether to return the predecessors too.
    unweighted : bool, default False
        If True, every edge has length 1, whatever its weight.
    overwrite : bool, default False
        It is accepted because SciPy takes it, and has no effect. The input is never changed.

    Returns
    -------
    distances : array of float64
        An n by n matrix with the length of a shortest path from i to j at `[i, j]`, or infinity if
        there is none.
    predecessors : array of int32
        Returned only with `return_predecessors`. It has the shape of `distances`, and holds the
        node before each one on its path, or -9999 for the source and for a node that is not
        reached. On the GPU, a tie goes to the path of fewest hops, and then to the smallest node.

    Raises
    ------
    NegativeCycleError
        If the graph has a negative cycle anywhere. A negative self loop is one, and with
        `directed=False` so is every negative edge.
    ValueError
        If the matrix is not square, or is a SciPy sparse matrix in a format other than CSR, CSC or
        LIL.
    TypeError
        If `csgraph` holds text or is a NetworkX graph.
    MemoryError
        If the result does not fit in memory.

    Examples
    --------
    >>> cgo.csgraph.floyd_warshall(np.array([[0, 2], [0, 0]])).tolist()
    [[0.0, 2.0], [inf, 0.0]]
    """
    graph = read(csgraph)
    every_node = start_nodes(None, graph.n)
    request = Request(directed, every_node, return_predecessors, unweighted, as_floyd_warshall=True)
    return _answer("floyd_warshall", graph, request)
