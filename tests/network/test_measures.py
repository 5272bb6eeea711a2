"""The measures, against NetworkX."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import cugraphops as cgo
from cugraphops import network
from tests.oracles import refused

nx = pytest.importorskip("networkx")
pytestmark = pytest.mark.usefixtures("backend")


@pytest.fixture(params=["directed", "reversed", "undirected", "taken as undirected"])
def pair(request, backend):
    """Our graph, our options, and a multigraph with loops, zero weights and a lone node."""
    random, way = np.random.default_rng(1), request.param
    (tails, heads), weights = random.integers(20, size=(2, 70)), random.integers(5, size=70) / 2
    ours = cgo.Graph.from_edges(
        tails, heads, n_nodes=21, weights=weights, directed=way != "undirected"
    )
    theirs = nx.empty_graph(21, nx.MultiGraph if "undirected" in way else nx.MultiDiGraph)
    theirs.add_weighted_edges_from(zip(tails.tolist(), heads.tolist(), weights, strict=True))
    if way == "reversed":
        ours, theirs = ours.T, theirs.reverse()
    return ours, {"directed": False} if way.startswith("taken") else {}, theirs


def simple(graph, join):
    """With one edge for each pair, whose weight is `join` of theirs."""
    result = nx.empty_graph(graph, nx.DiGraph if graph.is_directed() else nx.Graph)
    for u, v in graph.edges():
        result.add_edge(u, v, weight=join([edge["weight"] for edge in graph[u][v].values()]))
    return result


def assert_close(found, expected):
    assert_allclose(found, [expected[node] for node in range(len(found))], rtol=1e-7, atol=1e-9)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_measures_of_strength(pair, weighted):
    ours, options, theirs = pair
    theirs, options = (
        simple(theirs, sum if weighted else lambda _: 1),
        {**options, "weighted": weighted},
    )
    exact = {"tol": 1e-14, "max_iter": 10_000, "weight": "weight"}
    assert_close(network.pagerank(ours, **options), nx.pagerank(theirs, **exact))
    block = np.eye(21)[:, [3, 20]] * 5 + np.eye(21)[:, [4, 0]]
    found = network.pagerank(ours, alpha=0.6, personalization=block, **options)
    for ranks, column in zip(found.T, block.T, strict=True):
        assert_close(ranks, nx.pagerank(theirs, 0.6, dict(enumerate(column)), **exact))
    expected = nx.eigenvector_centrality(theirs, **exact)
    assert_close(network.eigenvector_centrality(ours, **options), expected)
    labels = np.arange(21) % 4 * 7
    communities = [np.flatnonzero(labels == label) for label in set(labels)]
    expected = nx.community.modularity(theirs, communities, resolution=0.7)
    assert network.modularity(ours, labels, resolution=0.7, **options) == pytest.approx(expected)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_measures_of_distance(pair, weighted):
    ours, options, theirs = pair
    theirs, options = (
        simple(theirs, min if weighted else lambda _: 1),
        {**options, "weighted": weighted},
    )
    for name in "closeness_centrality", "harmonic_centrality":
        assert_close(
            getattr(network, name)(ours, **options), getattr(nx, name)(theirs, distance="weight")
        )
    furthest = {v: max(row.values()) for v, row in nx.all_pairs_dijkstra_path_length(theirs)}
    assert_close(network.eccentricity(ours, **options), furthest)


def test_more_nodes_than_one_batch():
    tree = cgo.Graph.from_edges(range(1100), np.arange(1100) // 2, directed=False)
    theirs = nx.Graph(tree.to_networkx())
    assert_allclose(
        network.closeness_centrality(tree)[[5, 1099]],
        [nx.closeness_centrality(theirs, v) for v in (5, 1099)],
    )


def test_answers_that_other_libraries_got_wrong():
    path = cgo.Graph.from_edges([0, 1], [1, 2], weights=[2, 3])
    assert network.pagerank(path, personalization=[0, 0, 1]).tolist() == [0, 0, 1]
    assert_allclose(network.pagerank(path), [0.18442, 0.34117, 0.47441], atol=1e-5)
    assert network.closeness_centrality(path, weighted=True).tolist() == [0, 0.25, 0.25]
    for unit in 1e-14, 1e200:
        faint = cgo.Graph.from_edges([0, 1], [1, 2], weights=[unit, unit], directed=False)
        assert_allclose(network.eigenvector_centrality(faint, weighted=True), [0.5, 0.5**0.5, 0.5])


@pytest.mark.parametrize("name", sorted(set(network.__all__) - {"modularity"}))
def test_graphs_with_no_edges(name):
    assert getattr(network, name)(cgo.Graph.from_edges([], [])).shape == (0,)
    expected = {"pagerank": 1 / 4, "eigenvector_centrality": 1 / 2}.get(name, 0)
    assert_allclose(getattr(network, name)(cgo.Graph.from_edges([], [], n_nodes=4)), [expected] * 4)


def test_bad_input_is_refused():
    path = cgo.Graph.from_edges([0, 1], [1, 2])
    with refused("max_iter", error=RuntimeError):
        network.pagerank(path, max_iter=2)
    for wrong in -1, np.nan:
        with refused("weighted=False"):
            network.pagerank(path.with_weights([1, wrong]))
        with refused("personalization"):
            network.pagerank(path, personalization=[1, wrong, 0])
        with refused("alpha"):
            network.pagerank(path, alpha=wrong)
    with refused("each of 3 nodes"):
        network.modularity(path, [0, 1])
    with refused("no modularity"):
        network.modularity(path.with_weights([0, 0]), [0, 1, 1])
