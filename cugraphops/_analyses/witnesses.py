"""Paths of the fewest hops between given pairs, as evidence for findings."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from .._arrays.interop import to_backend, to_host
from .._backends.dispatch import select
from .._base.records import Array, Rules
from .._engines.bfs.predecessors import predecessors
from .._engines.bfs.search import search
from .calls.realisable import realisable
from .query import Query
from .subgraphs import Searches, Subgraph, in_groups

_GROUP = 64  # The sources that share a subgraph.


def _walk_back(parents: np.ndarray, sinks: np.ndarray, depths: np.ndarray) -> list[np.ndarray]:
    """The tree's path to each sink. All take their steps together, from their ends."""
    ends = np.cumsum(depths + 1, dtype=np.int64)
    select("numpy").require(4 * int(ends[-1]), "these paths", "pass fewer pairs at a time")
    nodes = np.empty(ends[-1], np.int32)
    order = np.argsort(-depths)  # So that those still on their way are always the first few.
    at, lasts = sinks[order], ends[order] - 1
    walking = np.bincount(depths + 1)[:0:-1].cumsum()[::-1]
    for step, count in enumerate(walking.tolist()):
        nodes[lasts[:count] - step] = at = at[:count]
        at = parents.take(at)
    return [nodes[start:end] for start, end in pairwise([0, *ends.tolist()])]


def _paths_from(graph: Subgraph, source: np.ndarray, sinks: np.ndarray) -> list[np.ndarray]:
    """A path to the nearest node of each column of `sinks`."""
    backend, edges, rules, _ = graph
    depth = search(backend, edges, source, rules)
    depths = backend.download(depth[to_backend(sinks, backend)])
    nearest = depths.view(np.uint32).argmin(axis=0), np.arange(sinks.shape[1])  # -1 is the largest.
    parents = backend.download(predecessors(backend, edges, depth, rules))
    return _walk_back(parents, sinks[nearest], depths[nearest])


def _paths(whole: Subgraph, starts: np.ndarray, sinks: np.ndarray) -> Iterator[np.ndarray]:
    """The same from each of `starts`, which ascend, by one search for each distinct one."""
    backend = whole.backend
    sources, firsts = np.unique(starts, return_index=True)
    bounds = [*firsts.tolist(), starts.size]

    def targets(group: slice, reached: Array | None) -> Array:
        return to_backend(sinks[:, bounds[group.start] : bounds[group.stop]].ravel(), backend)

    searches = Searches(sources.size, lambda group: to_backend(sources[group], backend), targets)
    for group, graph in in_groups(whole, searches, _GROUP):
        if graph.nodes is not None:
            graph = graph._replace(nodes=backend.download(graph.nodes))
        for first, last in pairwise(bounds[group.start : group.stop + 1]):
            ends = graph.local(starts[first : first + 1]), graph.local(sinks[:, first:last])
            yield from map(graph.original, _paths_from(graph, *ends))


def witness_paths(
    graph: Any,
    sources: Any,
    sinks: Any,
    *,
    allow: Any = None,
    barriers: Any = None,
    match_calls: bool = False,
) -> list[np.ndarray]:
    """Return a path of the fewest hops from each `sources[i]` to `sinks[i]`.

    The weights are ignored. One search serves all the pairs that have the same source.

    Parameters
    ----------
    graph : Graph or matrix
        The graph to search. A matrix is validated and uploaded on every call, so build a `Graph` if
        you search it twice.
    sources : int or array_like
        The first node of each path, such as the `source` array of `Findings`.
    sinks : int or array_like
        The last node of each path. There must be as many as there are sources.
    allow : str, iterable of str or int, optional
        The kinds of edge that pass: a name, several names, or a 32-bit mask that is tested with
        `kind & allow`. By default every edge passes.
    barriers : int or array_like, optional
        Nodes that are reached but never left, even if the search starts there. Give node numbers or
        a boolean mask.
    match_calls : bool, default False
        If True, a return edge may be taken only to the site of the latest call that is still open
        on the path, or freely if none is open. A whole call then counts as one hop, but the path
        still lists the nodes inside it. The graph must have `call_sites`.

    Returns
    -------
    list of numpy.ndarray
        For each pair, the int32 nodes of its path, with both ends. The array is empty if there is
        no path.

    Raises
    ------
    ValueError
        If `sources` and `sinks` differ in length, a node is out of range, or `allow` names a kind
        that the graph lacks. With `match_calls`, also if the graph has no call sites or a path has
        more than a million nodes.
    TypeError
        If an argument has the wrong type, as when nodes are given by name. `Graph.lookup` turns
        names into numbers.

    Examples
    --------
    >>> g = cgo.Graph.from_edges([0, 1, 0, 3], [1, 2, 3, 4])
    >>> found = cgo.reachability(g, [0], sinks=[2, 4])
    >>> [path.tolist() for path in cgo.witness_paths(g, found.source, found.sink)]
    [[0, 1, 2], [0, 3, 4]]
    """
    with Query(graph, allow=allow) as q:
        rules = q.rules(barriers)
        starts = to_host(q.nodes(sources, "sources"))
        ends = to_host(q.nodes(sinks, "sinks"))
        if starts.size != ends.size:
            raise ValueError(
                f"sources has {starts.size} nodes and sinks {ends.size}; pass one of each for "
                "every path, such as the source and sink arrays of reachability's findings"
            )
        matched = realisable(q.views, rules, match_calls)
        if not starts.size:
            return []
        if matched:
            whole, ends = Subgraph(q.backend, matched.edges, Rules()), matched.both_copies(ends)
        else:
            whole = Subgraph(q.backend, q.views.edges(), rules)
        ends, order = ends.reshape(-1, starts.size), np.argsort(starts)
        paths: list[Any] = [None] * starts.size
        found = _paths(whole, starts[order], ends[:, order])
        for pair, path in zip(order.tolist(), found, strict=True):
            paths[pair] = path
        return matched.unpacker.unpack(paths) if matched else paths
