"""Shortest paths from one node, or from each."""

from collections.abc import Callable, Iterator
from math import inf
from typing import Any

import numpy as np

from ..._analyses.routing.lengths import distances
from ..._model.graph import Graph
from .. import costs
from ..costs import Cost
from ..network import Network
from ..plans import Plan, StandIn, is_number, require, require_version
from .searches import Tree, by_hops, by_length

Form = Callable[[Network, Tree], Any]
_CUT_SHORT = "NetworkX's search ends at the cutoff"
TO_TARGET = "NetworkX's search ends at the target"


def _lengths(net: Network, tree: Tree) -> dict[Any, Any]:
    return net.by_node(tree.lengths, tree.order)


def _paths(net: Network, tree: Tree) -> dict[Any, list[Any]]:
    return tree.paths(net)


def _both(net: Network, tree: Tree) -> tuple[dict[Any, Any], dict[Any, list[Any]]]:
    return _lengths(net, tree), tree.paths(net)


def limit_of(cutoff: Any) -> float:
    require(cutoff is None or is_number(cutoff, 0), "the cutoff is negative, or no number")
    return inf if cutoff is None else float(cutoff)


def turned_round(paths: dict[Any, list[Any]]) -> dict[Any, list[Any]]:
    return {node: path[::-1] for node, path in paths.items()}


def _hops_from(source: Any, cutoff: Any, form: Form, cost: Cost, reverse: bool = False) -> Plan:
    limit = limit_of(cutoff)

    def run(net: Network) -> Any:
        return form(net, by_hops(net, net.number(source), limit))

    return Plan(run, cost, reverse=reverse, starts=[source], cutoff=limit)


def single_source_shortest_path_length(G: Any, source: Any, cutoff: Any = None) -> Plan:
    return _hops_from(source, cutoff, _lengths, costs.HOPS)


def single_source_shortest_path(G: Any, source: Any, cutoff: Any = None) -> Plan:
    return _hops_from(source, cutoff, _paths, costs.HOP_PATHS)


def single_target_shortest_path_length(G: Any, target: Any, cutoff: Any = None) -> Plan:
    require_version(3, 5)  # Before it, the result was an iterator.
    return _hops_from(target, cutoff, _lengths, costs.HOPS, reverse=True)


def single_target_shortest_path(G: Any, target: Any, cutoff: Any = None) -> Plan:
    return _hops_from(target, cutoff, _paths, costs.HOP_PATHS, reverse=True).then(turned_round)


def _from_each(net: Network, trees: Iterator[Tree], form: Form) -> Iterator[tuple[Any, Any]]:
    for node, tree in zip(net.named(), trees, strict=True):
        yield node, form(net, tree)


def _hops_from_each(G: Any, cutoff: Any, form: Form, cost: Cost) -> Plan:
    limit = limit_of(cutoff)

    def run(net: Network) -> Any:
        return _from_each(net, (by_hops(net, source, limit) for source in range(net.n)), form)

    return Plan(run, cost, starts=G, cutoff=limit)


def all_pairs_shortest_path_length(G: Any, cutoff: Any = None) -> Plan:
    return _hops_from_each(G, cutoff, _lengths, costs.HOPS)


def all_pairs_shortest_path(G: Any, cutoff: Any = None) -> Plan:
    return _hops_from_each(G, cutoff, _paths, costs.HOP_PATHS)


def _dijkstra(
    run: Callable[[Network], Any], starts: Any, limit: float, weight: Any, form: Form
) -> Plan:
    if form is not _lengths:
        require_version(3, 6)  # Before it, the paths came in the order of the first offers.
    return Plan(run, costs.LENGTHS if limit == inf else _CUT_SHORT, weight, starts=starts)


def _dijkstra_from(source: Any, cutoff: Any, weight: Any, form: Form) -> Plan:
    limit = limit_of(cutoff)

    def run(net: Network) -> Any:
        return form(net, next(by_length(net, np.array(net.numbers(source)), limit)))

    return _dijkstra(run, [source], limit, weight, form)


def single_source_dijkstra_path_length(
    G: Any, source: Any, cutoff: Any = None, weight: Any = "weight"
) -> Plan:
    return _dijkstra_from(source, cutoff, weight, _lengths)


def single_source_dijkstra_path(
    G: Any, source: Any, cutoff: Any = None, weight: Any = "weight"
) -> Plan:
    return _dijkstra_from(source, cutoff, weight, _paths)


def single_source_dijkstra(
    G: Any, source: Any, target: Any = None, cutoff: Any = None, weight: Any = "weight"
) -> Plan:
    if target is None:
        return _dijkstra_from(source, cutoff, weight, _both)
    return to_target(source, target, weight, limit_of(cutoff))


def to_target(source: Any, target: Any, weight: Any, limit: float = inf) -> Plan:
    """The length and the path that a search from one end finds."""

    def run(net: Network) -> tuple[Any, list[Any]]:
        net.require_no_negative()
        start, end = net.numbers(source, target)
        tree = next(by_length(net, np.array([start]), limit))
        if not (places := np.flatnonzero(tree.order == end)).size:
            raise StandIn([source, target])
        return tree.lengths[places[0]], net.named(tree.path(end))

    return Plan(run, TO_TARGET, weight)


def _dijkstra_from_each(G: Any, cutoff: Any, weight: Any, form: Form) -> Plan:
    limit = limit_of(cutoff)

    def run(net: Network) -> Any:
        return _from_each(net, by_length(net, np.arange(net.n), limit), form)

    return _dijkstra(run, G, limit, weight, form)


def all_pairs_dijkstra_path_length(G: Any, cutoff: Any = None, weight: Any = "weight") -> Plan:
    return _dijkstra_from_each(G, cutoff, weight, _lengths)


def all_pairs_dijkstra_path(G: Any, cutoff: Any = None, weight: Any = "weight") -> Plan:
    return _dijkstra_from_each(G, cutoff, weight, _paths)


def all_pairs_dijkstra(G: Any, cutoff: Any = None, weight: Any = "weight") -> Plan:
    return _dijkstra_from_each(G, cutoff, weight, _both)


def floyd_warshall_numpy(G: Any, nodelist: Any = None, weight: Any = "weight") -> Plan:
    def run(net: Network) -> np.ndarray:
        net.require_no_negative()
        is_whole = nodelist is None or len(nodelist) == net.n == len(set(net.bunch(list(nodelist))))
        require(is_whole, "nodelist does not hold each node once")
        nodes = net.bunch(None if nodelist is None else list(nodelist))
        return distances(net.graph, nodes, targets=nodes, device=False)

    n = G.n_nodes if isinstance(G, Graph) else len(G)
    return Plan(run, costs.matrix_row(n), weight, searches=n)
