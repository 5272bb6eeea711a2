"""Graphs to and from NetworkX."""

import sys

import numpy as np
import pytest

import cugraphops as cgo
from tests.oracles import assert_same, each, refused

nx = pytest.importorskip("networkx")
pytestmark = pytest.mark.usefixtures("backend")

CLASSES = {each.__name__: each for each in (nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph)}


def sample(kind):
    """Nodes of several types and in no order, a loop, a lone node and parallel edges."""
    G = kind()
    G.add_nodes_from([3, "lone", (0, 1), "3", frozenset([1])])
    edges = [(3, "3", 2.5), ("3", (0, 1), 1.0), (3, "3", 0.5), (3, 3, 4.0), (frozenset([1]), 3, 2)]
    G.add_edges_from((u, v, {"weight": w, "kind": "ab"[w > 1]}) for u, v, w in edges)
    return G


def listing(G):
    edges = G.to_directed().edges(data=True)
    return (
        type(G),
        list(G),
        sorted(repr((u, v, float(d["weight"]), d["kind"])) for u, v, d in edges),
    )


@each("kind", CLASSES)
def test_searches_agree_with_networkx(kind):
    G = sample(kind)
    g = cgo.Graph.from_networkx(G)
    assert (g.names.tolist(), g.directed) == (list(G), G.is_directed())
    assert g.n_edges == G.to_directed().number_of_edges()
    assert_same(cgo.csgraph.dijkstra(g), nx.floyd_warshall_numpy(G))
    for node in G:
        hops = nx.single_source_shortest_path_length(G, node)
        assert cgo.bfs(g, g.lookup(node)).tolist() == [hops.get(other, -1) for other in G]


@each("kind", CLASSES)
def test_a_round_trip_loses_nothing(kind):
    G = sample(kind)
    assert listing(cgo.Graph.from_networkx(G, kind="kind").to_networkx()) == listing(G)


def test_integer_nodes_are_names_and_not_numbers():
    g = cgo.Graph.from_networkx(nx.DiGraph([(2, 0), (0, 2**63)]))
    assert g.names.tolist() == [2, 0, 2**63]
    assert cgo.bfs(g, g.lookup(0)).tolist() == [-1, 0, 1]
    assert list(g.to_networkx().edges) == [(2, 0), (0, 2**63)]


def test_weights_are_read_as_networkx_reads_them():
    G = nx.DiGraph([(0, 1, {"weight": 5, "cost": 2}), (1, 2, {})])
    assert cgo.Graph.from_networkx(G).edges()["weight"].tolist() == [5, 1]
    assert cgo.Graph.from_networkx(G, weight="cost").edges()["weight"].tolist() == [2, 1]
    assert "weight" not in cgo.Graph.from_networkx(G, weight=None).edges()
    assert "weight" not in cgo.Graph.from_networkx(nx.path_graph(2)).edges()


WEIGHTS = {
    "ints": [3, 1, 2, 9, 2**60 + 1],
    "floats": [0.5, -0.0, 2.5, 1.0, np.inf],
    "an int first": [3, 0.5, 2, 1, 4],
    "a float first": [0.5, 3, 2.0, 1.0, 4.0],
    "a complex last": [0.5, 3.0, 2.0, 1.0, np.complex128(1j)],
    "one missing": [3, 5, None, 2, 4],
}


@each("weights", WEIGHTS)
@each("kind", {"Graph": nx.Graph, "DiGraph": nx.DiGraph})
def test_each_edge_gets_its_own_weight(kind, weights):
    G = nx.empty_graph(5, kind)
    for pair, weight in zip([(0, 3), (2, 1), (2, 2), (1, 0), (3, 2)], weights, strict=True):
        G.add_edge(*pair, **{} if weight is None else {"weight": weight})
    edges = cgo.Graph.from_networkx(G).edges()
    pairs = zip(edges["source"].tolist(), edges["target"].tolist(), strict=True)
    expected = np.array([G[u][v].get("weight", 1) for u, v in pairs])
    assert (edges["weight"].dtype, edges["weight"].tolist()) == (expected.dtype, expected.tolist())


class Thin(nx.Graph):
    """All edges share one dict, as in NetworkX's example of a subclass."""

    def edge_attr_dict_factory(self):
        return self.graph


LINKS = {
    "two loops": [(0, 0), (1, 1)],
    "a loop and a link": [(1, 1), (2, 0)],
    "many": np.random.default_rng(0).integers(30, size=(200, 2)).tolist(),
}


@each("pairs", LINKS)
@each("name", {"integers": int, "text": str})
@each("kind", {"Graph": nx.Graph, "MultiGraph": nx.MultiGraph, "one dict": Thin})
def test_links_keep_networkxs_order(kind, name, pairs):
    G = kind()
    G.add_weighted_edges_from((name(u), name(v), w) for w, (u, v) in enumerate(pairs, 2))
    expected = [
        (list(G).index(u), list(G).index(v), data["weight"])
        for u, row in G.adjacency()
        for v, held in row.items()
        for data in (held.values() if G.is_multigraph() else [held])
    ]
    edges = cgo.Graph.from_networkx(G).edges()
    assert list(zip(edges["source"], edges["target"], edges["weight"], strict=True)) == expected


def test_a_view_that_hides_one_way_of_a_link_is_directed():
    G = nx.path_graph(3)
    assert cgo.Graph.from_networkx(nx.subgraph_view(G, filter_edge=lambda u, v: u < v)).directed
    assert not cgo.Graph.from_networkx(G.subgraph([0, 1])).directed


def test_views_and_empty_graphs():
    assert cgo.Graph.from_networkx(nx.path_graph(4).subgraph([1, 2])).names.tolist() == [1, 2]
    for n in (0, 2):
        g = cgo.Graph.from_networkx(nx.empty_graph(n), weight="cost", kind="kind")
        assert (g.n_edges, list(g.to_networkx())) == (0, list(range(n)))


ONE_WAY = {
    "weights": {"weights": [1, 2]},
    "kinds": {"kinds": ["a", "b"]},
    "kind_indices": {"kind_indices": [0, 1]},
    "call_sites": {"call_sites": [1, -1]},
}


@each("values", ONE_WAY)
def test_edges_that_differ_from_their_reverses_stay_directed(values):
    G = cgo.Graph.from_edges([0, 1], [1, 0], **values).to_networkx()
    assert type(G) is nx.DiGraph
    assert [[*data.values()] for *_, data in G.edges(data=True)] == [
        [value] for value in next(iter(values.values()))
    ]


def test_an_edge_more_in_one_direction_stays():
    G = cgo.Graph.from_edges([0, 0, 1], [1, 1, 0]).to_networkx()
    assert (type(G), list(G.edges())) == (nx.MultiDiGraph, [(0, 1), (0, 1), (1, 0)])


def test_times_stay_times():
    names = np.array([5, 3], "M8[ns]")
    assert list(cgo.Graph(np.eye(2), names=names).to_networkx()) == list(names)


PARTLY = nx.DiGraph([(0, 1, {"cost": 2, "kind": "a", "label": "5"}), (1, 2, {})])
REFUSED = {
    "as a matrix": (lambda: cgo.Graph(PARTLY), "Graph.from_networkx"),
    "in a search": (lambda: cgo.bfs(PARTLY, 0), "Graph.from_networkx"),
    "no graph": (lambda: cgo.Graph.from_networkx({0: [1]}), "dict", "NetworkX"),
    "misspelt": (lambda: cgo.Graph.from_networkx(PARTLY, weight="cots"), "'cots'", "'cost'"),
    "text weight": (lambda: cgo.Graph.from_networkx(PARTLY, weight="label"), "weight", "'5'"),
    "missing kind": (lambda: cgo.Graph.from_networkx(PARTLY, kind="kind"), "kind", "(1, 2)"),
}


@each("case", REFUSED)
def test_bad_input_is_refused(case):
    call, *mentions = case
    with refused(*mentions):
        call()


def test_a_missing_networkx_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "networkx", None)
    with pytest.raises(ImportError, match="pip install networkx"):
        cgo.Graph(np.eye(2)).to_networkx()
