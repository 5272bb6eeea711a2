"""A cluster gives NetworkX's centralities and SciPy's distances."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

import cugraphops as cgo
from tests.oracles import assert_same, each, refused

nx = pytest.importorskip("networkx")

MATRIX = sparse.random_array((40, 40), density=0.07, format="csr", rng=1)
MATRIX.data = np.ceil(3 * MATRIX.data)  # So that paths tie.
MATRIX -= sparse.triu(MATRIX * (MATRIX.T > 0))  # Else, taken as undirected, it has parallel edges.
READINGS = {"hops": {}, "lengths": {"weighted": True}, "undirected": {"directed": False}}


def theirs(options):
    """NetworkX's graph, and the attribute that holds the lengths."""
    graph = nx.from_scipy_sparse_array(MATRIX, create_using=nx.DiGraph)
    weight = "weight" if options.get("weighted") else None
    return graph.to_undirected() if "directed" in options else graph, weight


@each("options", READINGS)
def test_centralities(client, backend, options):
    graph, (reference, weight) = cgo.Graph(MATRIX), theirs(options)
    given = {"batch_size": 17, **options}
    expected = nx.betweenness_centrality(reference, weight=weight)
    found = cgo.distributed.betweenness_centrality(client, graph, **given)
    assert_allclose(found, list(expected.values()))
    expected = nx.closeness_centrality(reference, distance=weight)
    found = cgo.distributed.closeness_centrality(client, graph, **given)
    assert_allclose(found, list(expected.values()))
    expected = nx.edge_betweenness_centrality(reference, weight=weight, normalized=False)
    found = cgo.distributed.edge_betweenness_centrality(client, graph, normalized=False, **given)
    edges = zip(*MATRIX.nonzero(), strict=True)
    assert_allclose(found, [expected.get(edge, expected.get(edge[::-1])) for edge in edges])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("betweenness_centrality", {"sources": [9, 3, 3, 20, 7], "normalized": False}),
        ("betweenness_centrality", {"sources": {5, 6}, "endpoints": True, "weighted": True}),
        ("edge_betweenness_centrality", {"sources": np.arange(40) % 7 == 0}),
        ("closeness_centrality", {"weighted": True, "directed": False}),
    ],
)
def test_a_matrix_and_a_reverse_give_the_answers_of_one_machine(client, backend, name, options):
    for graph in MATRIX, cgo.Graph(MATRIX).T:
        found = getattr(cgo.distributed, name)(client, graph, **options)
        assert_allclose(found, getattr(cgo.network, name)(graph, **options))


def test_a_graph_without_nodes(client):
    graph, spread = cgo.Graph.from_edges([], []), cgo.distributed
    assert spread.betweenness_centrality(client, graph).shape == (0,)
    assert spread.edge_betweenness_centrality(client, graph).shape == (0,)
    assert spread.closeness_centrality(client, graph).shape == (0,)


def test_distances(client, backend):
    sources, targets = [5, 0, 5, 39, 12], [3, 3, 1, 20, 8]
    lazy = cgo.distributed.distances(client, MATRIX, sources, batch_size=2)
    assert_same(lazy.compute(), dijkstra(MATRIX, indices=sources))
    lazy = cgo.distributed.distances(
        client, MATRIX, sources, targets=targets, limit=7, dtype=np.float32
    )
    assert lazy.dtype == np.float32
    assert_same(lazy.compute(), dijkstra(MATRIX, indices=sources, limit=7)[:, targets], np.float32)


def test_distances_keep_to_the_rules(client, backend):
    graph = cgo.Graph.from_edges([0, 1, 0, 0, 2], [1, 2, 2, 2, 3], kinds=list("aaaba"))
    graph = graph.with_weights([1, 5, 3, 1, 1])
    rules = {"allow": "a", "zones": iter([1]), "barriers": {2}}
    lazy = cgo.distributed.distances(client, graph, [0, 1], **rules)
    assert lazy.compute().tolist() == [[0, 1, 5, np.inf], [np.inf, 0, 1, np.inf]]


def test_bad_arguments(client):
    spread = cgo.distributed
    with refused("sources is empty"):
        spread.betweenness_centrality(client, MATRIX, sources=[])
    with refused("for a sample", error=TypeError):
        spread.betweenness_centrality(client, MATRIX, sources=10)
    with refused("endpoints is 'no'"):
        spread.betweenness_centrality(client, MATRIX, endpoints="no")
    with refused("no endpoints=", "'normalized'"):
        spread.edge_betweenness_centrality(client, MATRIX, endpoints=True)
    with refused("no device="):
        spread.closeness_centrality(client, MATRIX, device=True)
    with refused("negative weight", "weighted=False"):
        spread.closeness_centrality(client, -MATRIX, weighted=True)
    with refused("negative weight", "bellman_ford"):
        spread.distances(client, -MATRIX, 0)
    with refused("limit is -1"):
        spread.distances(client, MATRIX, 0, limit=-1)


def test_a_zero_weight_is_refused_before_any_task(client, monkeypatch):
    monkeypatch.setattr("cugraphops.distributed._centrality.results", None)
    with refused("weight 0"):
        graph = cgo.Graph.from_edges([0], [1], weights=[0])
        cgo.distributed.betweenness_centrality(client, graph, weighted=True)
