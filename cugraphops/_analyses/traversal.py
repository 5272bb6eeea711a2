"""Traversal from one set of nodes."""

from typing import Any

from .._arrays.reductions import any_set
from .._base.records import Rules
from .._engines.bfs.predecessors import predecessors
from .._engines.bfs.search import closure as reached
from .._engines.bfs.search import search
from .calls.realisable import realisable
from .query import Query


def bfs(
    graph: Any,
    sources: Any,
    *,
    allow: Any = None,
    barriers: Any = None,
    max_depth: int | None = None,
    return_predecessors: bool = False,
    device: bool | None = None,
) -> Any:
    """Return each node's number of hops from the nearest source, by breadth-first search.

    Parameters
    ----------
    graph : Graph or matrix
        The graph to search. A matrix is validated and uploaded on every call, so build a `Graph` if
        you search it twice.
    sources : int or array_like
        The nodes to start from, all at once: a node number, an array, set or iterator of them, a
        boolean mask, or a `BitTensor` of shape `(n,)`.
    allow : str, iterable of str or int, optional
        The kinds of edge that pass: a name, several names, or a 32-bit mask that is tested with
        `kind & allow`. By default every edge passes.
    barriers : int or array_like, optional
        Nodes that are reached but never left, even if the search starts there. Give node numbers or
        a boolean mask.
    max_depth : int, optional
        The most hops to take, inclusive. By default there is no limit.
    return_predecessors : bool, default False
        Whether to return the predecessors too.
    device : bool, optional
        True gives CuPy arrays and False gives NumPy arrays. By default they are CuPy arrays if the
        graph was built from GPU data or an argument is on the GPU.

    Returns
    -------
    depths : array of int32
        For each node, the fewest hops from a source, or -1 if it is not reached.
    predecessors : array of int32
        Returned only with `return_predecessors`. For each node, it holds the smallest node one hop
        nearer from which the search could enter it, or -1 if there is none.

    Raises
    ------
    ValueError
        If a node is out of range, a mask has the wrong length, `allow` names a kind that the graph
        lacks, or `max_depth` is negative.
    TypeError
        If an argument has the wrong type, as when nodes are given by name. `Graph.lookup` turns
        names into numbers.
    BackendUnavailableError
        If `device` is True and there is no usable GPU.

    Examples
    --------
    >>> g = cgo.Graph.from_edges([0, 0, 1, 2], [1, 2, 3, 3], n_nodes=5)
    >>> cgo.bfs(g, 0).tolist()
    [0, 1, 1, 2, -1]
    >>> depth, pred = cgo.bfs(g, 0, barriers=[1], return_predecessors=True)
    >>> pred.tolist()
    [-1, 0, 0, 2, -1]
    """
    with Query(graph, sources, barriers, allow=allow, device=device) as q:
        rules, edges = q.rules(barriers, max_depth), q.views.edges()
        depth = search(q.backend, edges, q.nodes(sources, "sources"), rules)
        if not return_predecessors:
            return q.deliver(depth)
        parents = predecessors(q.backend, edges, depth, rules)
        return q.deliver(depth), q.deliver(parents)


def closure(
    graph: Any,
    seeds: Any,
    *,
    allow: Any = None,
    barriers: Any = None,
    max_depth: int | None = None,
    match_calls: bool = False,
    return_converged: bool = False,
    device: bool | None = None,
) -> Any:
    """Return a boolean mask of the seeds and all the nodes that they reach.

    Parameters
    ----------
    graph : Graph or matrix
        The graph to search. A matrix is validated and uploaded on every call, so build a `Graph` if
        you search it twice.
    seeds : int or array_like
        The nodes to start from, all at once: a node number, an array, set or iterator of them, a
        boolean mask, or a `BitTensor` of shape `(n,)`.
    allow : str, iterable of str or int, optional
        The kinds of edge that pass: a name, several names, or a 32-bit mask that is tested with
        `kind & allow`. By default every edge passes.
    barriers : int or array_like, optional
        Nodes that are reached but never left, even if the search starts there. Give node numbers or
        a boolean mask.
    max_depth : int, optional
        The most hops to take, inclusive. By default there is no limit.
    match_calls : bool, default False
        If True, a return edge may be taken only to the site of the latest call that is still open
        on the path, or freely if none is open. A whole call then counts as one hop. The graph must
        have `call_sites`.
    return_converged : bool, default False
        Whether to return `converged` too.
    device : bool, optional
        True gives CuPy arrays and False gives NumPy arrays. By default they are CuPy arrays if the
        graph was built from GPU data or an argument is on the GPU.

    Returns
    -------
    reached : array of bool
        For each node, whether it is a seed or is reached from one.
    converged : bool
        Returned only with `return_converged`. It is True if `max_depth` cut nothing off.

    Raises
    ------
    ValueError
        If a node is out of range, a mask has the wrong length, `allow` names a kind that the graph
        lacks, `max_depth` is negative, or `match_calls` is set on a graph without call sites.
    TypeError
        If an argument has the wrong type, as when nodes are given by name. `Graph.lookup` turns
        names into numbers.
    BackendUnavailableError
        If `device` is True and there is no usable GPU.

    Examples
    --------
    >>> g = cgo.Graph.from_edges([0, 1], [1, 2], n_nodes=4)
    >>> cgo.closure(g, 1).tolist()
    [False, True, True, False]
    >>> cgo.closure(g, 0, max_depth=1, return_converged=True)[1]
    False
    """
    with Query(graph, seeds, barriers, allow=allow, device=device) as q:
        rules, start = q.rules(barriers, max_depth), q.nodes(seeds, "seeds")
        if matched := realisable(q.views, rules, match_calls):
            # A depth may add no node although a later one does, so converging takes a whole search.
            limit = Rules(max_depth=None if return_converged else rules.max_depth)
            depth = matched.nearer_copy(search(q.backend, matched.edges, start, limit))
        elif return_converged and rules.depth_limit() < q.graph.n_nodes:
            limit = rules._replace(max_depth=rules.depth_limit() + 1)
            depth = search(q.backend, q.views.edges(), start, limit)
        else:
            mask = q.deliver(reached(q.backend, q.views.edges(), start, rules))
            return (mask, True) if return_converged else mask
        cut_off = depth > rules.depth_limit()
        mask = q.deliver((depth >= 0) & ~cut_off)
        return (mask, not any_set(cut_off)) if return_converged else mask
