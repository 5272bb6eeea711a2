"""Spanning forests, with the edges that Kruskal's method takes in NetworkX, in its order."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..._engines.components.forest import spanning_forest
from ..._engines.csr.building import from_grouped
from .. import costs
from ..network import Network
from ..plans import Plan, require


def _taken(net: Network, sign: int) -> np.ndarray:
    """The forest's entries. Equal weights go by the order of NetworkX's `edges`."""
    rows, links = net.rows, np.flatnonzero(net.tails < net.rows.indices)
    if not links.size:
        return links
    # Adding 0 turns -0.0 into 0.0, which it must tie with.
    weights = np.ones(links.size) if rows.weights is None else sign * rows.weights[links] + 0.0
    with net.views.activate() as backend:
        ends = backend.upload(net.tails[links]), backend.upload(rows.indices[links])
        graph = from_grouped(*ends, (net.n, net.n), backend)
        taken = backend.download(spanning_forest(backend, graph, backend.upload(weights)))
    return links[taken[np.argsort(weights[taken], kind="stable")]]


def _edges(net: Network, sign: int, data: Any) -> Iterator[tuple[Any, ...]]:
    pairs = net.pairs(taken := _taken(net, sign))
    if not data:
        return (pair for pair in pairs)
    if not net.is_ours:
        # The caller may remove edges while reading these.
        edges = [(u, v, net.source._adj[u][v]) for u, v in pairs]
        return (edge for edge in edges)
    columns = {key: column[taken].tolist() for key, column in net.source.edges().items()}
    del columns["source"], columns["target"]
    rows = zip(pairs, *columns.values(), strict=True)
    return ((*pair, dict(zip(columns, values, strict=True))) for pair, *values in rows)


def _forest(G: Any, algorithm: Any, weight: Any, sign: int, data: Any) -> Plan:
    require(algorithm == "kruskal", "the method is not Kruskal's")
    require(not G.is_directed(), "it is directed")
    require(not G.is_multigraph(), "it is a multigraph")
    return Plan(lambda net: _edges(net, sign, data), costs.FOREST, weight)


def _tree(G: Any, algorithm: Any, weight: Any, sign: int) -> Plan:
    def run(net: Network) -> Any:
        tree = net.blank()
        tree.graph.update({} if net.is_ours else G.graph)
        tree.add_nodes_from(net.named() if net.is_ours else G.nodes.items())
        tree.add_edges_from(_edges(net, sign, data=True))
        return tree

    return _forest(G, algorithm, weight, sign, True)._replace(run=run)


def minimum_spanning_edges(
    G: Any,
    algorithm: Any = "kruskal",
    weight: Any = "weight",
    keys: Any = True,
    data: Any = True,
    ignore_nan: Any = False,
) -> Plan:
    return _forest(G, algorithm, weight, 1, data)


def maximum_spanning_edges(
    G: Any,
    algorithm: Any = "kruskal",
    weight: Any = "weight",
    keys: Any = True,
    data: Any = True,
    ignore_nan: Any = False,
) -> Plan:
    return _forest(G, algorithm, weight, -1, data)


def minimum_spanning_tree(
    G: Any, weight: Any = "weight", algorithm: Any = "kruskal", ignore_nan: Any = False
) -> Plan:
    return _tree(G, algorithm, weight, 1)


def maximum_spanning_tree(
    G: Any, weight: Any = "weight", algorithm: Any = "kruskal", ignore_nan: Any = False
) -> Plan:
    return _tree(G, algorithm, weight, -1)
