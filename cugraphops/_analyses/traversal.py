"""Traversal from one set of nodes."""

from typing import Any

from .._base.records import Rules
from .._engines.bfs.predecessors import predecessors
from .._engines.bfs.search import closure as reached
from .._engines.bfs.search import search
from .calls.realisable import realisable
from .query import query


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
    with query(graph, sources, barriers, device=device) as q:
        rules, edges = q.rules(allow, barriers, max_depth), q.views.edges()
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
    """Return a boolean mask of the seeds and all that they reach.

    With `return_converged`, also return whether `max_depth` cut nothing off. `match_calls` is as in
    `reachability`, and the other arguments are those of `bfs`.

    >>> g = cgo.Graph.from_edges([0, 1], [1, 2], n_nodes=4)
    >>> cgo.closure(g, 1).tolist()
    [False, True, True, False]
    >>> cgo.closure(g, 0, max_depth=1, return_converged=True)[1]
    False
    """
    with query(graph, seeds, barriers, device=device) as q:
        rules, start = q.rules(allow, barriers, max_depth), q.nodes(seeds, "seeds")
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
        return (mask, not cut_off.any()) if return_converged else mask
