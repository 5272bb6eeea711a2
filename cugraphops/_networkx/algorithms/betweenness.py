"""Betweenness, from all nodes or from the sample that NetworkX would draw."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ... import network
from ..._arrays.reductions import all_set
from .. import costs
from ..network import Network
from ..plans import Plan, require, require_version

_ROUNDING = 2.0**-53  # A weight of this share of a length may leave the length as it is.


def _plan(G: Any, run: Callable[[Network], Any], k: Any, weight: Any) -> Plan:
    if k is not None:
        require(hasattr(k, "__index__") and k > 0, "k is not a positive integer")
        require_version(3, 6)  # Before it, a sample was scaled otherwise.
    cost = costs.BETWEENNESS if weight is None else costs.WEIGHTED_BETWEENNESS
    return Plan(run, cost, weight, starts=G, searches=k)


def _scores(
    net: Network, measure: Callable[..., np.ndarray], k: Any, seed: Any, ends: int, normalized: Any
) -> np.ndarray:
    """`ends` is the number of nodes that can be an end of a path."""
    if (weights := net.views.stored.weights) is not None and weights.size:
        longest = min(float(weights.sum()), float(weights.max()) * net.n)
        is_felt = all_set(weights > max(longest, 0) * _ROUNDING)
        require(is_felt, "a weight is negative, zero, or lost in rounding")
    # Last of all, so that a call that is declined has drawn nothing.
    sources = None if k is None else np.array(net.numbers(*seed.sample(net.named(), k)))
    shared = {"weighted": net.weighted, "directed": net.directed, "device": False}
    found = measure(net.graph, sources=sources, normalized=False, **shared)
    if not normalized or ends < 2:
        return found
    # NetworkX's very factor, so that whole counts of paths give its very bits.
    return found * ((1 if net.directed else 2) / (ends * (ends - 1)))


def betweenness_centrality(
    G: Any,
    k: Any = None,
    normalized: Any = True,
    weight: Any = None,
    endpoints: Any = False,
    seed: Any = None,
) -> Plan:
    def run(net: Network) -> dict[Any, float]:
        measure = partial(network.betweenness_centrality, endpoints=bool(endpoints))
        sample, ends = None if k == net.n else k, net.n - (not endpoints)
        return net.by_node(_scores(net, measure, sample, seed, ends, normalized).tolist())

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
        found = _scores(net, network.edge_betweenness_centrality, k, seed, net.n, normalized)
        listed = net.listed_edges()
        by_pair = dict(zip(net.pairs(listed), found[listed].tolist(), strict=True))
        return _by_key(G, by_pair, weight) if G.is_multigraph() else by_pair

    return _plan(G, run, k, weight)
