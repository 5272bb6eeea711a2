"""Shortest paths between two nodes, and the functions that take any of their ends."""

from operator import itemgetter
from typing import Any

import numpy as np

from ..._analyses.routing.lengths import distances
from ..._analyses.traversal import bfs
from ..network import Network
from ..plans import Plan, require, require_version
from . import paths

_ROUNDING = 1e-12  # Of a path's length. Within it, NetworkX's sums may rank two paths either way.


def has_path(G: Any, source: Any, target: Any) -> Plan:
    def run(net: Network) -> bool:
        start, end = net.numbers(source, target)
        return bool(bfs(net.graph, start, device=False)[end] >= 0)

    return Plan(run, paths.TO_TARGET)


def dijkstra_path_length(G: Any, source: Any, target: Any, weight: Any = "weight") -> Plan:
    return paths.to_target(source, target, weight).then(itemgetter(0))


def dijkstra_path(G: Any, source: Any, target: Any, weight: Any = "weight") -> Plan:
    require(target is not None, "it has no target")
    return paths.to_target(source, target, weight).then(itemgetter(1))


def _only_path(source: Any, target: Any, weight: Any) -> Plan:
    """NetworkX searches from both ends, so that its choice among ties is not one search's."""

    def run(net: Network) -> list[Any]:
        length, path = paths.to_target(source, target, weight).run(net)
        if not net.is_ours:
            nodes, rows = net.numbers(*path), net.rows
            (row,) = distances(net.graph, nodes[:1], device=False)
            into = np.flatnonzero(np.isin(rows.indices, nodes[1:]) & (net.tails != rows.indices))
            offers = row[net.tails[into]] + (1 if rows.weights is None else rows.weights[into])
            tight = offers <= row[rows.indices[into]] + _ROUNDING * length
            require(tight.sum() == len(path) - 1, "several paths are shortest")
        return path

    return Plan(run, paths.TO_TARGET, weight)


def _require_method(method: Any, weight: Any) -> None:
    is_ours = method == "dijkstra" or (method == "bellman-ford" and weight is None)
    require(is_ours, "the method is not Dijkstra's")


def shortest_path(
    G: Any, source: Any = None, target: Any = None, weight: Any = None, method: Any = "dijkstra"
) -> Plan:
    _require_method(method, weight)
    if source is not None and target is not None:
        return _only_path(source, target, weight)
    if (end := target if source is None else source) is None:
        require_version(3, 5)  # Before it, the result was a dict.
        if weight is None:
            return paths.all_pairs_shortest_path(G)
        return paths.all_pairs_dijkstra_path(G, weight=weight)
    if weight is None:
        plan = paths.single_source_shortest_path(G, end)
    else:
        plan = paths.single_source_dijkstra_path(G, end, weight=weight)
    return plan if target is None else plan._replace(reverse=True).then(paths.turned_round)


def shortest_path_length(
    G: Any, source: Any = None, target: Any = None, weight: Any = None, method: Any = "dijkstra"
) -> Plan:
    _require_method(method, weight)
    if source is not None and target is not None:
        return dijkstra_path_length(G, source, target, weight)
    if (end := target if source is None else source) is None:
        if weight is None:
            return paths.all_pairs_shortest_path_length(G)
        return paths.all_pairs_dijkstra_path_length(G, weight=weight)
    if weight is None:
        plan = paths.single_source_shortest_path_length(G, end)
    else:
        plan = paths.single_source_dijkstra_path_length(G, end, weight=weight)
    return plan if target is None else plan._replace(reverse=True)
