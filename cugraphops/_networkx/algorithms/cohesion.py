"""Cores, triangles, and what follows from each node's neighbourhood."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ... import network
from ...csgraph._answer import original as scipy_csgraph
from .. import costs
from ..costs import Cost
from ..network import Network
from ..plans import Plan, StandIn, is_number, require

_CELLS_AT_ONCE = 1 << 22


def _require_simple(G: Any) -> None:
    require(not G.is_multigraph(), "it is a multigraph")


def _cores(net: Network) -> np.ndarray:
    if looped := net.named(net.tails[net.tails == net.rows.indices][:1]):
        raise StandIn(looped, [(looped[0], looped[0])])
    return network.core_number(net.graph, directed=net.directed, device=False)


def core_number(G: Any) -> Plan:
    return Plan(lambda net: net.by_node(_cores(net).tolist()), costs.CORES)


def _part(G: Any, k: Any, given: Any, pick: Callable[[Network, np.ndarray], np.ndarray]) -> Plan:
    _require_simple(G)
    require(given is None, "the core numbers are given")
    require(k is None or is_number(k), "k is not a number")
    return Plan(lambda net: net.copied(pick(net, _cores(net))), costs.CORES)


def k_core(G: Any, k: Any = None, core_number: Any = None) -> Plan:
    return _part(G, k, core_number, lambda _, cores: cores >= (cores.max() if k is None else k))


def k_shell(G: Any, k: Any = None, core_number: Any = None) -> Plan:
    return _part(G, k, core_number, lambda _, cores: cores == (cores.max() if k is None else k))


def k_crust(G: Any, k: Any = None, core_number: Any = None) -> Plan:
    return _part(G, k, core_number, lambda _, cores: cores <= (cores.max() - 1 if k is None else k))


def k_corona(G: Any, k: Any, core_number: Any = None) -> Plan:
    def pick(net: Network, cores: np.ndarray) -> np.ndarray:
        level = cores.max() if k is None else k
        inner = np.bincount(net.tails[cores[net.rows.indices] >= level], minlength=net.n)
        return (cores == level) & (inner == level)

    return _part(G, k, core_number, pick)


def _of_nodes(measure: Callable[..., np.ndarray], nodes: Any, cost: Cost) -> Plan:
    def run(net: Network) -> Any:
        found, asked = measure(net.graph, directed=net.directed, device=False), net.bunch(nodes)
        values = [value or 0 for value in found[asked].tolist()]  # NetworkX's zeros are ints.
        return values[0] if nodes in net else net.by_node(values, asked)

    return Plan(run, cost if nodes is None else "it asks about only some nodes")


def triangles(G: Any, nodes: Any = None) -> Plan:
    if nodes is not None:
        _require_simple(G)
    return _of_nodes(network.triangles, nodes, costs.TRIANGLES)


def clustering(G: Any, nodes: Any = None, weight: Any = None) -> Plan:
    _require_simple(G)
    require(weight is None, "it is weighted")
    return _of_nodes(network.clustering, nodes, costs.CLUSTERING)


def average_clustering(
    G: Any, nodes: Any = None, weight: Any = None, count_zeros: Any = True
) -> Plan:
    def mean(found: dict[Any, float]) -> float:
        counted = [value for value in found.values() if value or count_zeros]
        return sum(counted) / len(counted)

    return clustering(G, nodes, weight).then(mean)


def transitivity(G: Any) -> Plan:
    _require_simple(G)
    require(not G.is_directed(), "it is directed")

    def run(net: Network) -> float:
        corners = int(network.triangles(net.graph, directed=False, device=False).sum())
        degrees = np.bincount(net.tails[net.tails != net.rows.indices])
        return 2 * corners / int(degrees @ (degrees - 1)) if corners else 0

    return Plan(run, costs.CLUSTERING)


def _efficiency(matrix: Any) -> float:
    total, n = 0.0, matrix.shape[0]
    for sources in np.array_split(np.arange(n), min(n * n // _CELLS_AT_ONCE + 1, n)):
        hops = scipy_csgraph.dijkstra(matrix, indices=sources)
        total += float((1 / hops[hops > 0]).sum())
    return total / (n * (n - 1))


def local_efficiency(G: Any) -> Plan:
    def run(net: Network) -> float:
        rows, matrix = net.rows, net.rows.as_scipy()
        # Without a triangle or a self loop, no edge joins a node's neighbours.
        is_knit = network.triangles(net.graph, directed=False, device=False) > 0
        is_knit |= (matrix.diagonal() > 0) & (np.diff(rows.indptr) > 1)
        near = (rows.indices[rows.indptr[v] : rows.indptr[v + 1]] for v in np.flatnonzero(is_knit))
        return sum(_efficiency(matrix[nodes][:, nodes]) for nodes in near) / net.n

    return Plan(run, costs.NEIGHBOURHOODS)
