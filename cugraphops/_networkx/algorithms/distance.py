"""The measures that sum up a search from each node."""

from collections.abc import Callable
from math import inf, nan
from typing import Any

import numpy as np

from ..._base.records import Array
from ...network import _distance
from ...network._query import NetworkQuery
from .. import costs
from ..memo import size_of
from ..network import Network
from ..plans import VERSION, Plan, StandIn, require, require_version
from .components import strong_labels

#: From how many nodes each search finds, at which distances, to a number for each search.
Measure = Callable[[Array, Array], Array]


def _reached(counts: Array, distances: Array) -> Array:
    return counts.sum(axis=1)


def _total(counts: Array, distances: Array) -> Array:
    return (counts * distances).sum(axis=1)


def _inverses(counts: Array, distances: Array) -> Array:
    return (counts * (distances > 0) / (distances + (distances == 0))).sum(axis=1)


def _furthest(counts: Array, distances: Array) -> Array:
    return ((counts > 0) * distances).max(axis=1)


def _measured(
    net: Network, sources: np.ndarray, *measures: Measure, inwards: bool = False
) -> np.ndarray:
    """A row for each measure."""
    net.require_no_negative()
    with NetworkQuery(net.graph, directed=net.directed, weighted=net.weighted, device=False) as q:

        def interleaved(counts: Array, distances: Array) -> Array:
            return q.backend.xp.stack([f(counts, distances) for f in measures], axis=1).ravel()

        nodes = q.backend_nodes(sources, "sources")
        found = _distance.measured(q, nodes, interleaved, inwards and net.directed, progress=False)
        return q.deliver(found).reshape(-1, len(measures)).T


def _plan(G: Any, run: Callable[[Network], Any], weight: Any, nodes: Any = None) -> Plan:
    if nodes is not None:
        return Plan(run, "it asks about only some nodes", weight)
    return Plan(run, costs.HOP_SUMS if weight is None else costs.LENGTH_SUMS, weight, starts=G)


def _require_connected(net: Network) -> None:
    """NetworkX would learn otherwise from its first search or two."""
    net.require_no_negative()
    if strong_labels(net).any():
        raise StandIn(net.named(slice(2)))


def closeness_centrality(
    G: Any, u: Any = None, distance: Any = None, wf_improved: Any = True, *, sp: Any = None
) -> Plan:
    require(sp is None, "the distances are given")

    def run(net: Network) -> Any:
        nodes = np.arange(net.n) if u is None else np.array(net.numbers(u))
        reached, total = _measured(net, nodes, _reached, _total, inwards=True)
        found = (reached - 1) / np.where(total > 0, total, inf)
        found *= (reached - 1) / max(net.n - 1, 1) if wf_improved else 1
        return net.by_node(found.tolist()) if u is None else found.item()

    return _plan(G, run, distance, u)


def harmonic_centrality(
    G: Any, nbunch: Any = None, distance: Any = None, sources: Any = None
) -> Plan:
    require(sources is None, "it counts only some sources")

    def run(net: Network) -> dict[Any, float]:
        net.require_no_negative()
        # NetworkX's keys are in a set's order.
        nodes = net.bunch(set(net.named(net.bunch(nbunch))))
        (found,) = _measured(net, nodes, _inverses, inwards=True)
        return net.by_node([value or 0 for value in found.tolist()], nodes)

    return _plan(G, run, distance, nbunch)


def eccentricity(G: Any, v: Any = None, sp: Any = None, weight: Any = None) -> Plan:
    require(sp is None, "the distances are given")
    require(not hasattr(v, "__next__"), "the nodes can be read only once")

    def run(net: Network) -> Any:
        if v is None:
            _require_connected(net)
        reached, furthest = _measured(net, nodes := net.bunch(v), _reached, _furthest)
        if (reached < net.n).any():
            raise StandIn([object(), *net.named(nodes)])
        return net.typed(furthest)[0] if v in net else net.by_node(net.typed(furthest), nodes)

    return _plan(G, run, weight, v)


def _eccentricities(G: Any, e: Any, usebounds: Any, weight: Any) -> Plan:
    require(e is None, "the eccentricities are given")
    require(usebounds is not True or G.is_directed(), "it asks for NetworkX's method of bounds")
    return eccentricity(G, weight=weight)


def _at(extreme: Callable[[Any], Any], values: dict[Any, Any]) -> list[Any]:
    wanted = extreme(values.values())
    return [node for node, value in values.items() if value == wanted]


def diameter(G: Any, e: Any = None, usebounds: Any = False, weight: Any = None) -> Plan:
    return _eccentricities(G, e, usebounds, weight).then(lambda found: max(found.values()))


def radius(G: Any, e: Any = None, usebounds: Any = False, weight: Any = None) -> Plan:
    return _eccentricities(G, e, usebounds, weight).then(lambda found: min(found.values()))


def periphery(G: Any, e: Any = None, usebounds: Any = False, weight: Any = None) -> Plan:
    return _eccentricities(G, e, usebounds, weight).then(lambda found: _at(max, found))


def center(G: Any, e: Any = None, usebounds: Any = False, weight: Any = None) -> Plan:
    plan = _eccentricities(G, e, usebounds, weight).then(lambda found: _at(min, found))
    peels = weight is None and not G.is_directed() and VERSION >= (3, 6) and hasattr(G, "_adj")
    if peels and size_of(G)[1] == 2 * len(G) - 2:
        return plan._replace(cost="NetworkX finds a tree's center with no search")
    return plan


def _sum_of_distances(net: Network) -> Any:
    _require_connected(net)
    return sum(net.typed(_measured(net, np.arange(net.n), _total)[0]))


def wiener_index(G: Any, weight: Any = None) -> Plan:
    plan = _plan(G, _sum_of_distances, weight)
    return plan if G.is_directed() else plan.then(lambda total: total / 2)


def average_shortest_path_length(G: Any, weight: Any = None, method: Any = None) -> Plan:
    known = None, "unweighted", "dijkstra", "bellman-ford", "floyd-warshall", "floyd-warshall-numpy"
    require(method in known, "the method is unknown")

    def run(net: Network) -> float:
        return _sum_of_distances(net) / (net.n * (net.n - 1)) if net.n > 1 else 0

    return _plan(G, run, None if method == "unweighted" else weight)


def _sum_of_inverses(net: Network) -> float:
    return float(_measured(net, np.arange(net.n), _inverses).sum())


def global_efficiency(G: Any) -> Plan:
    def run(net: Network) -> float:
        return _sum_of_inverses(net) / (net.n * (net.n - 1)) if net.n > 1 else 0

    return _plan(G, run, None)


def harmonic_diameter(G: Any, sp: Any = None, *, weight: Any = None) -> Plan:
    require(sp is None, "the distances are given")
    if weight is not None:
        require_version(3, 5)

    def run(net: Network) -> float:
        total = _sum_of_inverses(net)
        return net.n * (net.n - 1) / total if total else inf if net.n > 1 else nan

    return _plan(G, run, weight)
