"""Traversal from one set of nodes."""

from typing import Any

from .._arrays.interop import deliver, to_host
from .._base import stats
from .._base.records import Array, Rules
from .._model.graph import Graph, as_graph
from .._model.nodes import node_list
from .calls.realisable import realisable
from .query import read_rules, results_on_gpu


def _start(graph: Graph, nodes: Any, name: str) -> Array:
    start = node_list(nodes, graph, name)
    stats.count_call(graph.backend)
    return start if graph._backend.on_gpu else to_host(start)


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
    """Return each node's int32 hops from the nearest of `sources`, or -1 if it is not reached.

    `allow` names the edge kinds that pass. `barriers` are nodes that are reached but never left.
    `max_depth` is the most hops. `device` asks for CuPy (True) or NumPy (False) results. With
    `return_predecessors`, also return the smallest node from which each node is reached in its
    last hop, or -1.

    >>> g = cgo.Graph.from_edges([0, 0, 1, 2], [1, 2, 3, 3], n_nodes=5)
    >>> cgo.bfs(g, 0).tolist()
    [0, 1, 1, 2, -1]
    >>> depth, pred = cgo.bfs(g, 0, barriers=[1], return_predecessors=True)
    >>> pred.tolist()
    [-1, 0, 0, 2, -1]
    """
    graph = as_graph(graph)
    backend = graph._backend
    device = results_on_gpu(graph, device, sources, barriers)
    with backend.activate():
        rules = read_rules(graph, allow, barriers, max_depth)
        depth = backend.search(graph._edges(), _start(graph, sources, "sources"), rules)
        if not return_predecessors:
            return deliver(depth, backend, device)
        predecessors = backend.predecessors(graph._edges(), depth, rules)
        return deliver(depth, backend, device), deliver(predecessors, backend, device)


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
    """Return a boolean mask of the seeds and all that they reach.

    With `return_converged`, also return whether `max_depth` cut nothing off. `match_calls` is as in
    `reachability`, and the other arguments are those of `bfs`.

    >>> g = cgo.Graph.from_edges([0, 1], [1, 2], n_nodes=4)
    >>> cgo.closure(g, 1).tolist()
    [False, True, True, False]
    >>> cgo.closure(g, 0, max_depth=1, return_converged=True)[1]
    False
    """
    graph = as_graph(graph)
    backend = graph._backend
    device = results_on_gpu(graph, device, seeds, barriers)
    with backend.activate():
        rules = read_rules(graph, allow, barriers, max_depth)
        start = _start(graph, seeds, "seeds")
        if matched := realisable(graph, rules, match_calls):
            # A depth may add no node although a later one does, so converging takes a whole search.
            limit = Rules(max_depth=None if return_converged else rules.max_depth)
            depth = matched.nearer_copy(backend.search(matched.graph._edges(), start, limit))
            cut_off = depth > rules.depth_limit()
            mask = deliver((depth >= 0) & ~cut_off, backend, device)
            return (mask, not cut_off.any()) if return_converged else mask
        if not return_converged or rules.depth_limit() >= graph.n_nodes:
            mask = deliver(backend.closure(graph._edges(), start, rules), backend, device)
            return (mask, True) if return_converged else mask
        beyond = rules.depth_limit() + 1
        depth = backend.search(graph._edges(), start, rules._replace(max_depth=beyond))
        cut_off = depth == beyond
        return deliver((depth >= 0) & ~cut_off, backend, device), not cut_off.any()
