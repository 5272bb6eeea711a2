"""Components, in the order in which NetworkX finds them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import networkx as nx
import numpy as np

from ..._engines.components.strong import strong_components
from ..._engines.components.weak import number_components, weak_components
from ...csgraph._answer import original as scipy_csgraph
from .. import costs
from ..network import Network
from ..plans import Plan, require


def _labels(net: Network, strong: bool) -> np.ndarray:
    """In the order of the components' first nodes."""
    with net.views.activate() as backend:
        if strong:
            smallest = strong_components(backend, net.views.edges())
        else:
            smallest = weak_components(backend, net.views.edges().outgoing)
        return backend.download(number_components(backend, smallest)[1])


def strong_labels(net: Network) -> np.ndarray:
    return _labels(net, strong=net.directed)


def _scipys_labels(matrix: Any) -> np.ndarray:
    return scipy_csgraph.connected_components(matrix, connection="strong")[1]


@cache
def _scipy_goes_backwards() -> bool:
    """Whether its search tries each row from the end, as it does before SciPy 1.18."""
    labels = _scipys_labels(np.array([[0, 1, 1], [0, 0, 0], [0, 0, 0]]))
    return bool(labels[2] < labels[1])


def _as_finished(net: Network) -> np.ndarray:
    """Strong labels in the order in which a depth-first search leaves the components."""
    if not _scipy_goes_backwards():
        return _scipys_labels(net.rows.as_scipy())
    indptr, heads = net.rows.indptr.astype(np.int64), net.rows.indices
    mirrored = (indptr[:-1] + indptr[1:] - 1)[net.tails] - np.arange(heads.size)
    return _scipys_labels(replace(net.rows, indices=heads[mirrored]).as_scipy())


def _each(net: Network, labels: np.ndarray) -> Iterator[set[Any]]:
    yield from net.groups(labels)


def connected_components(G: Any) -> Plan:
    return Plan(lambda net: _each(net, _labels(net, strong=False)), costs.COMPONENTS)


def number_connected_components(G: Any) -> Plan:
    return Plan(lambda net: int(_labels(net, strong=False).max()) + 1, costs.COMPONENTS)


def is_connected(G: Any) -> Plan:
    plan = number_connected_components(G).then(lambda count: count == 1)
    return plan._replace(starts=G, searches=1)  # NetworkX looks no further than one component.


weakly_connected_components = connected_components
number_weakly_connected_components = number_connected_components
is_weakly_connected = is_connected


def strongly_connected_components(G: Any) -> Plan:
    return Plan(lambda net: _each(net, _as_finished(net)), costs.STRONG)


def number_strongly_connected_components(G: Any) -> Plan:
    return Plan(lambda net: int(strong_labels(net).max()) + 1, costs.STRONG)


def is_strongly_connected(G: Any) -> Plan:
    return Plan(lambda net: not strong_labels(net).any(), costs.STRONG, starts=G, searches=1)


def has_cycle(G: Any) -> Plan:
    require(G.is_directed(), "it is undirected")

    def run(net: Network) -> bool:
        return bool(strong_labels(net).max() < net.n - 1 or (net.tails == net.rows.indices).any())

    return Plan(run, costs.CYCLES)


def is_directed_acyclic_graph(G: Any) -> Plan:
    if not G.is_directed():
        return Plan(lambda _: False, "it is undirected")
    return has_cycle(G).then(lambda found: not found)


def condensation(G: Any, scc: Any = None) -> Plan:
    require(scc is None, "the components are given")

    def run(net: Network) -> Any:
        labels = _as_finished(net)
        members = net.groups(labels)
        dag = nx.DiGraph(mapping={node: i for i, nodes in enumerate(members) for node in nodes})
        dag.add_nodes_from((i, {"members": nodes}) for i, nodes in enumerate(members))
        tails, heads = labels[net.tails], labels[net.rows.indices]
        across = tails != heads
        dag.add_edges_from(
            dict.fromkeys(zip(tails[across].tolist(), heads[across].tolist(), strict=True))
        )
        return dag

    return Plan(run, costs.CONDENSATION)
