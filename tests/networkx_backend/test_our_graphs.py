"""A `cgo.Graph` in NetworkX's functions."""

import networkx as nx
import pytest

import cugraphops as cgo
from tests.networkx_backend.answers import assert_alike, outcome, reported, sample
from tests.oracles import each

pytestmark = pytest.mark.usefixtures("backend")

GRAPHS = {
    "plain": sample(nx.Graph),
    "in parts": sample(nx.Graph, "real", seed=2, connected=False, loops=True),
    "directed": sample(nx.DiGraph, "tied", seed=4),
    "parallel": sample(nx.MultiGraph, "tied", seed=6, loops=True),
    "directed parallel": sample(nx.MultiDiGraph, seed=7, loops=True),
}


@each("G", GRAPHS)
def test_the_answers_are_those_for_the_same_networkx_graph(G):
    g, (node, *others) = cgo.Graph.from_networkx(G), G
    for function, options in [
        (nx.pagerank, {}),
        (nx.betweenness_centrality, {"weight": "weight"}),
        (nx.closeness_centrality, {"distance": "weight"}),
        (nx.diameter, {}),
        (nx.core_number, {}),
        (nx.connected_components, {}),
        (nx.ancestors, {"source": node}),
        (nx.ancestors, {"source": "absent"}),
        (nx.floyd_warshall_numpy, {}),
        (nx.community.modularity, {"communities": [{node}, set(others)]}),
    ]:
        assert_alike(outcome(function, g, **options), outcome(function, G, **options))
    lengths = nx.single_source_dijkstra_path_length
    assert lengths(g, node) == lengths(G, node)


def test_it_is_answered_where_it_is_held(backend):
    g = cgo.Graph.from_edges(["a", "b"], ["b", "c"])
    with cgo.use_backend("numpy"), reported() as calls:
        assert nx.shortest_path(g, "a", "c") == ["a", "b", "c"]
    assert calls == {("shortest_path", backend, "the input is held there"): 1}


def test_graphs_come_back_as_networkxs():
    g = cgo.Graph.from_edges([0, 1, 2, 2], [1, 2, 0, 3], weights=[1, 2, 3, 4], directed=False)
    assert sorted(nx.minimum_spanning_tree(g).edges(data="weight")) == [
        (0, 1, 1),
        (1, 2, 2),
        (2, 3, 4),
    ]
    assert sorted(nx.k_core(g).edges(data="weight")) == [(0, 1, 1), (0, 2, 3), (1, 2, 2)]


def test_any_other_call_needs_networkxs_fallback():
    g = cgo.Graph.from_edges([0, 1], [1, 2], directed=False)
    with pytest.raises(NotImplementedError):
        nx.is_tree(g)
    with pytest.raises(ValueError, match=r"called 'weight', not 'cost'.*to_networkx"):
        nx.pagerank(g, weight="cost")
    with pytest.raises(NotImplementedError, match="called 'weight', not 'cost'"):
        nx.pagerank(g, weight="cost", backend="cugraphops")
    with pytest.raises(ValueError, match="a weight is negative"):
        nx.closeness_centrality(g.with_weights([-1] * 4), distance="weight")
    with nx.config(fallback_to_nx=True):
        assert nx.is_tree(g)
        assert nx.dijkstra_path_length(g, 0, 2, weight="cost") == 2
