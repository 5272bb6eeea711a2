"""Breadth-first orders, and what a node reaches."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import networkx as nx
import numpy as np

from ..._base.records import Rules
from ..._engines.csr.frontiers import expand
from .. import costs
from ..network import Network
from ..plans import Plan, is_number, require
from .paths import limit_of
from .searches import by_hops, queue_order

_LAZY = "NetworkX searches only as far as the result is read"


def _reached(source: Any, first: int, reverse: bool = False) -> Plan:
    def run(net: Network) -> set[Any]:
        return set(net.named(queue_order(net, net.number(source))[0][first:]))

    return Plan(run, costs.REACH, reverse=reverse, starts=[source])


def descendants(G: Any, source: Any) -> Plan:
    return _reached(source, 1)


def ancestors(G: Any, source: Any) -> Plan:
    return _reached(source, 1, reverse=True)


def node_connected_component(G: Any, n: Any) -> Plan:
    return _reached(n, 0)._replace(cost=costs.HOPS)


def descendants_at_distance(G: Any, source: Any, distance: Any) -> Plan:
    require(is_number(distance, 0), "the distance is negative, or no number")

    def run(net: Network) -> set[Any]:
        tree = by_hops(net, net.number(source), distance)
        return set(net.named(tree.order[np.equal(tree.lengths, distance)]))

    return Plan(run, costs.HOPS, starts=[source], cutoff=distance)


def bfs_layers(G: Any, sources: Any) -> Plan:
    def run(net: Network) -> Iterator[list[Any]]:
        require(sources in net, "it does not start from one node")
        tree = by_hops(net, net.number(sources))
        layers = np.split(tree.order, np.flatnonzero(np.diff(tree.lengths)) + 1)
        return (net.named(layer) for layer in layers)

    return Plan(run, _LAZY)


def bfs_edges(
    G: Any, source: Any, reverse: Any = False, depth_limit: Any = None, sort_neighbors: Any = None
) -> Plan:
    require(sort_neighbors is None, "the neighbours are sorted by a function")
    limit = limit_of(depth_limit)

    def run(net: Network) -> Iterator[tuple[Any, Any]]:
        order, parents, _ = by_hops(net, net.number(source), limit)
        pairs = zip(net.named(parents[order[1:]]), net.named(order[1:]), strict=True)
        return (pair for pair in pairs)

    return Plan(run, _LAZY, reverse=bool(reverse), starts=[source], cutoff=limit)


def bfs_tree(
    G: Any, source: Any, reverse: Any = False, depth_limit: Any = None, sort_neighbors: Any = None
) -> Plan:
    def grown(edges: Iterator[tuple[Any, Any]]) -> Any:
        (tree := nx.DiGraph()).add_node(source)
        tree.add_edges_from(edges)
        return tree

    plan = bfs_edges(G, source, reverse, depth_limit, sort_neighbors)
    return plan._replace(cost=costs.REACH).then(grown)


def bfs_successors(
    G: Any, source: Any, depth_limit: Any = None, sort_neighbors: Any = None
) -> Plan:
    def grouped(edges: Iterator[tuple[Any, Any]]) -> Iterator[tuple[Any, list[Any]]]:
        families = [(u, [v for _, v in pairs]) for u, pairs in groupby(edges, itemgetter(0))]
        yield from families or [(source, [])]

    return bfs_edges(G, source, False, depth_limit, sort_neighbors).then(grouped)


def _as_met(net: Network, source: int) -> np.ndarray:
    """The ends of the walks from a node, as a search meets them. On a cycle, it is among them."""
    order = queue_order(net, source)[0]
    heads = expand(net.rows, order, Rules())[1]
    if not (returns := np.flatnonzero(heads == source)).size:
        return order[1:]
    return np.insert(order[1:], np.unique(heads[: returns[0]]).size, source)


def transitive_closure(G: Any, reflexive: Any = False) -> Plan:
    require(reflexive is None or isinstance(reflexive, bool), "reflexive is not a bool or None")
    require(G.is_directed(), "it is undirected")

    def run(net: Network) -> Any:
        closure = net.copied()
        for source, node in enumerate(net.named()):
            ends: Any
            if reflexive is False:
                ends = net.named(_as_met(net, source))
            else:  # NetworkX adds these in a set's order.
                ends = set(net.named(queue_order(net, source)[0][1:]))
                ends = ends | {node} if reflexive else ends
            known = closure._adj[node]
            closure.add_edges_from([(node, end) for end in ends if end not in known])
        return closure

    return Plan(run, costs.CLOSURE if reflexive is False else costs.REACH, starts=G)
