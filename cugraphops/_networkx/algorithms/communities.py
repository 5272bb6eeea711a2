"""Modularity, and partitions that make it high."""

from typing import Any

import numpy as np
from networkx.algorithms.community.quality import NotAPartition

from ... import network
from ..._arrays.reductions import any_set
from .. import costs
from ..network import Network
from ..plans import VERSION, Plan, is_number, require

_THRESHOLD = 1e-7  # NetworkX's default. A higher one asks for an early end.
_METRIC = "cpm" if VERSION >= (3, 7) else "modularity"


def _require_resolution(resolution: Any) -> None:
    require(is_number(resolution, 0, np.finfo(float).max), "the resolution is negative")


def _require_strengths(net: Network) -> None:
    net.require_no_negative()
    weights = net.views.stored.weights
    require(
        net.graph.n_edges if weights is None else any_set(weights > 0), "no edge has any weight"
    )


def modularity(G: Any, communities: Any, weight: Any = "weight", resolution: Any = 1) -> Plan:
    _require_resolution(resolution)

    def run(net: Network) -> float:
        _require_strengths(net)  # First, since the communities may be readable only once.
        listed, numbers = list(communities), net.names.numbers
        nodes = [numbers.get(node, -1) for community in listed for node in community]
        if not np.array_equal(np.sort(nodes), np.arange(net.n)):
            raise NotAPartition(G, listed)
        labels = np.empty(net.n, np.int32)
        labels[nodes] = np.arange(len(listed)).repeat(list(map(len, listed)))
        options: dict[str, Any] = {"resolution": float(resolution), "directed": net.directed}
        return network.modularity(net.graph, labels, **options)

    return Plan(run, costs.MODULARITY, weight, adds_up=True)


def _partition(weight: Any, resolution: Any, max_level: Any, seed: Any) -> Plan:
    _require_resolution(resolution)
    require(max_level is None, "it asks for a level of NetworkX's own method")

    def run(net: Network) -> list[set[Any]]:
        if not net.graph.n_edges:
            return [{node} for node in net.named()]
        _require_strengths(net)
        options: dict[str, Any] = {"directed": net.directed, "seed": seed.randrange(2**31)}
        labels = network.leiden(net.graph, resolution=float(resolution), device=False, **options)
        return net.groups(labels)

    return Plan(run, costs.COMMUNITIES, weight, adds_up=True)


def louvain_communities(
    G: Any,
    weight: Any = "weight",
    resolution: Any = 1,
    threshold: Any = _THRESHOLD,
    max_level: Any = None,
    seed: Any = None,
) -> Plan:
    require(is_number(threshold, 0, _THRESHOLD), "it asks for a level of NetworkX's own method")
    return _partition(weight, resolution, max_level, seed)


def leiden_communities(
    G: Any,
    weight: Any = "weight",
    resolution: Any = 1,
    max_level: Any = None,
    seed: Any = None,
    *,
    metric: Any = _METRIC,
    theta: Any = 0.01,
) -> Plan:
    require(metric == "modularity", "the metric is not modularity")
    require(theta == 0.01, "theta belongs to NetworkX's own method")
    return _partition(weight, resolution, max_level, seed)
