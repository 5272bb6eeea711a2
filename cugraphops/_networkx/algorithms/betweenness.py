"""Betweenness, from all nodes or from the sample that NetworkX would draw."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ... import network
from .. import costs
from ..network import Network
from ..plans import Plan, require, require_version


def _plan(G: Any, run: Callable[[Network], Any], k: Any, weight: Any) -> Plan:
    if k is not None:
        require(hasattr(k, "__index__") and k > 0, "k is not a positive integer")
        require_version(3, 6)  # Before it, a sample was scaled otherwise.
    cost = costs.BETWEENNESS if weight is None else costs.WEIGHTED_BETWEENNESS
    return Plan(run, cost, weight, starts=G, searches=k)


def _options(net: Network, k: int | None, normalized: Any, seed: Any) -> dict[str, Any]:
    net.require_weights_from(np.nextafter(0, 1))
    # Last of all, so that a call that is declined has drawn nothing.
    sources = None if k is None else np.array(net.numbers(*seed.sample(net.named(), k)))
    shared = {"weighted": net.weighted, "directed": net.directed, "device": False}
    return shared | {"sources": sources, "normalized": bool(normalized)}


def betweenness_centrality(
    G: Any,
    k: Any = None,
    normalized: Any = True,
    weight: Any = None,
    endpoints: Any = False,
    seed: Any = None,
) -> Plan:
    def run(net: Network) -> dict[Any, float]:
        options = _options(net, None if k == net.n else k, normalized, seed)
        found = network.betweenness_centrality(net.graph, endpoints=bool(endpoints), **options)
        return net.by_node(found.tolist())

    return _plan(G, run, k, weight)


def _by_key(G: Any, by_pair: dict[Any, float], weight: Any) -> dict[Any, float]:
    """The lightest of parallel edges share their pair's value."""
    found = {}
    for (u, v), value in by_pair.items():
        weights = {key: data.get(weight, 1) for key, data in G._adj[u][v].items()}
        lightest = min(listed := list(weights.values()))
        share = value / listed.count(lightest)
        found.update({(u, v, key): share * (each == lightest) for key, each in weights.items()})
    return found


def edge_betweenness_centrality(
    G: Any, k: Any = None, normalized: Any = True, weight: Any = None, seed: Any = None
) -> Plan:
    def run(net: Network) -> dict[Any, float]:
        require(not (net.is_ours and G.is_multigraph()), "a Graph's parallel edges have no keys")
        found = network.edge_betweenness_centrality(net.graph, **_options(net, k, normalized, seed))
        listed = net.listed_edges()
        by_pair = dict(zip(net.pairs(listed), found[listed].tolist(), strict=True))
        return _by_key(G, by_pair, weight) if G.is_multigraph() else by_pair

    return _plan(G, run, k, weight)
