"""Shortest paths between given pairs, as evidence for findings."""

from typing import Any

import numpy as np

from . import _stats
from ._arrays import to_backend, to_host
from ._backends.dispatch import select
from ._calls.realisable import realisable
from ._graph import Graph, as_graph
from ._nodes import node_list
from ._query import read_rules
from ._records import Rules


def _walk_back(parents: np.ndarray, sinks: np.ndarray, depths: np.ndarray) -> list[np.ndarray]:
    """The tree's path to each sink. All take their steps together, from their ends."""
    ends = np.cumsum(depths + 1, dtype=np.int64)
    select("numpy").require(4 * int(ends[-1]), "these paths", "pass fewer pairs at a time")
    nodes = np.empty(ends[-1], np.int32)
    at, places = sinks[depths >= 0], ends[depths >= 0] - 1
    while at.size:
        nodes[places] = at
        at = parents[at]
        at, places = at[at >= 0], places[at >= 0] - 1
    return np.split(nodes, ends[:-1])


def _paths_from(graph: Graph, source: np.ndarray, sinks: np.ndarray, rules: Rules) -> list[Any]:
    """A path to the nearest node of each column of `sinks`."""
    backend, edges = graph._backend, graph._edges()
    depth = backend.search(edges, source, rules)
    depths = backend.download(depth[to_backend(sinks, backend)])
    nearest = depths.view(np.uint32).argmin(axis=0), np.arange(sinks.shape[1])  # -1 is the largest.
    parents = backend.download(backend.predecessors(edges, depth, rules))
    return _walk_back(parents, sinks[nearest], depths[nearest])


def witness_paths(
    graph: Any,
    sources: Any,
    sinks: Any,
    *,
    allow: Any = None,
    barriers: Any = None,
    match_calls: bool = False,
) -> list[np.ndarray]:
    """Return a shortest path from each `sources[i]` to `sinks[i]`, or an empty one if none exists.

    A path is an int32 NumPy array of nodes, both ends included. With `match_calls` it has the
    fewest hops, a whole call counting as one, and goes through the callees too. The other
    arguments are those of `reachability`.

    >>> g = cgo.Graph.from_edges([0, 1, 0, 3], [1, 2, 3, 4])
    >>> found = cgo.reachability(g, [0], sinks=[2, 4])
    >>> [path.tolist() for path in cgo.witness_paths(g, found.source, found.sink)]
    [[0, 1, 2], [0, 3, 4]]
    """
    graph = as_graph(graph)
    with graph._backend.activate():
        rules = read_rules(graph, allow, barriers, None)
        starts = to_host(node_list(sources, graph.n_nodes, "sources"))
        ends = to_host(node_list(sinks, graph.n_nodes, "sinks"))
        if starts.size != ends.size:
            raise ValueError(
                f"sources has {starts.size} nodes and sinks {ends.size}; pass one of each for "
                "every path, such as the source and sink arrays of reachability's findings"
            )
        matched = realisable(graph, rules, match_calls)
        _stats.count_call(graph.backend)
        if not starts.size:
            return []
        if matched:
            graph, rules, ends = matched.graph, Rules(), matched.both_copies(ends)
        ends, order = ends.reshape(-1, starts.size), np.argsort(starts)
        paths: list[Any] = [None] * starts.size
        for pairs in np.split(order, np.flatnonzero(np.diff(starts[order])) + 1):
            found = _paths_from(graph, starts[pairs[:1]], ends[:, pairs], rules)
            for pair, path in zip(pairs.tolist(), found, strict=True):
                paths[pair] = path
        return matched.speller.spell(paths) if matched else paths
