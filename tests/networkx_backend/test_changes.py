"""No answer comes from a stale copy of a graph."""

import copy
import pickle

import networkx as nx
import pytest

from tests.networkx_backend.answers import agrees, sample
from tests.oracles import each

pytestmark = [pytest.mark.usefixtures("backend"), pytest.mark.filterwarnings("error::UserWarning")]

CLASSES = {each.__name__: each for each in (nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph)}


def agrees_in_all(G):
    agrees(nx.pagerank, G)
    agrees(nx.closeness_centrality, G, distance="weight")
    agrees(nx.betweenness_centrality, G, weight="weight")
    agrees(nx.shortest_path_length, G, target=next(iter(G)), weight="weight")


@each("kind", CLASSES)
def test_weights_that_change_in_place(kind):
    G = sample(kind, "tied")
    data = [data for *_, data in G.edges(data=True)]
    agrees_in_all(G)
    for change in (lambda d: d.update(weight=9), lambda d: d.update(weight=0.25), dict.clear):
        for edge in data[::3]:
            change(edge)
        agrees_in_all(G)


def test_a_first_weight_in_a_graph_that_had_none():
    G = nx.path_graph(3)
    assert nx.dijkstra_path_length(G, 0, 2, backend="cugraphops") == 2
    G[0][1]["weight"] = 9
    assert nx.dijkstra_path_length(G, 0, 2, backend="cugraphops") == 10


def fail_halfway(G):
    with pytest.raises(nx.NetworkXError):
        G.add_edges_from([(0, 3), (1,)])


CHANGES = {
    "an edge moves": lambda G: (G.remove_edge(0, 1), G.add_edge(0, 3)),
    "a node comes": lambda G: G.add_node("new"),
    "a node goes": lambda G: G.remove_node(2),
    "new names": lambda G: nx.relabel_nodes(G, {0: "first"}, copy=False),
    "a bulk change fails": fail_halfway,
}


@each("change", CHANGES)
def test_nodes_and_edges_that_change(change):
    G = nx.cycle_graph(6)
    view = nx.restricted_view(G, [5], [])
    for graph in (G, view):
        agrees(nx.closeness_centrality, graph)
    change(G)
    for graph in (G, view):
        agrees(nx.closeness_centrality, graph)


def test_copies_take_nothing_of_ours_along():
    G = sample(nx.Graph, "tied")
    agrees_in_all(G)
    pickled = pickle.dumps(G)
    assert b"cugraphops." not in pickled
    for other in (pickle.loads(pickled), copy.deepcopy(G), G.copy()):
        next(iter(other.edges.values()))["weight"] = 7
        agrees_in_all(other)


@each("kind", CLASSES)
def test_weights_that_change_between_the_rows_of_all_pairs(kind):
    def rows(backend):
        G = sample(kind, "tied")
        data = [data for *_, data in G.edges(data=True)]
        for number, row in enumerate(nx.all_pairs_dijkstra_path_length(G, backend=backend)):
            yield row
            data[number]["weight"] += 5 * (number > 2)

    assert list(rows("cugraphops")) == list(rows("networkx"))


def test_a_change_before_a_generator_is_read():
    G = nx.path_graph(3)
    components = nx.connected_components(G, backend="cugraphops")
    G.remove_edge(0, 1)
    assert list(components) == [{0}, {1, 2}]


@pytest.mark.parametrize("function", [nx.connected_components, nx.all_pairs_shortest_path_length])
def test_a_filter_that_changes_its_mind_before_a_generator_is_read(function):
    G = nx.path_graph(3)
    view = nx.subgraph_view(G, filter_edge=lambda u, v: "closed" not in G[u][v]).subgraph(G)
    items = function(view, backend="cugraphops")
    G[0][1]["closed"] = True
    assert list(items) == list(function(view, backend="networkx"))


def test_edges_that_go_while_a_spanning_tree_is_read():
    G = nx.path_graph(4)
    edges = nx.minimum_spanning_edges(G, backend="cugraphops")
    next(edges)
    G.clear_edges()
    assert list(edges) == [(1, 2, {}), (2, 3, {})]
