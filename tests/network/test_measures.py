"""The measures, against NetworkX."""

from itertools import product
from random import Random

import numpy as np
import pytest
from numpy.testing import assert_allclose

import cugraphops as cgo
from cugraphops import network
from cugraphops._engines.betweenness import trees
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


@pytest.mark.parametrize("weighted", [False, True])
def test_betweenness(pair, weighted):
    ours, options, theirs = pair
    ours = ours.with_weights(ours.edges()["weight"] + 1)
    for *_, edge in theirs.edges(data=True):
        edge["weight"] += 1
    options, weight = {**options, "weighted": weighted}, "weight" if weighted else None
    some = Random(3).sample(range(21), 6)
    for sources, normalized, endpoints in product([None, some], [False, True], [False, True]):
        if sources and nx.__version__ < "3.6":
            continue
        ask = {"k": sources and 6, "seed": 3, "normalized": normalized, "weight": weight}
        options |= {"sources": sources, "normalized": normalized}
        expected = nx.betweenness_centrality(theirs, endpoints=endpoints, **ask)
        assert_close(network.betweenness_centrality(ours, endpoints=endpoints, **options), expected)
        found, edges = network.edge_betweenness_centrality(ours, **options), ours.edges()
        scores = {}
        for (u, v, key), score in nx.edge_betweenness_centrality(theirs, **ask).items():
            for ends in [(u, v)] if theirs.is_directed() else [(u, v), (v, u)]:
                scores[*ends, theirs[u][v][key]["weight"]] = score
        listed = zip(edges["source"], edges["target"], edges["weight"], strict=True)
        assert_close(found, [scores[edge] for edge in listed])


def test_the_measures_of_cohesion(pair):
    ours, options, theirs = pair
    theirs = simple(theirs, min)
    theirs.remove_edges_from(list(nx.selfloop_edges(theirs)))
    assert_close(network.core_number(ours, **options), nx.core_number(theirs))
    assert_close(network.clustering(ours, **options), nx.clustering(theirs))
    assert_close(network.triangles(ours, directed=False), nx.triangles(nx.Graph(theirs)))


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("tail", [0, 40])
def test_hubs_and_a_long_tail(directed, tail):
    theirs = nx.barabasi_albert_graph(90, 4, seed=2)
    nx.add_star(theirs, range(80))
    nx.add_path(theirs, range(89, 90 + tail))
    if directed:
        theirs = theirs.to_directed()
        theirs.remove_edges_from(list(theirs.edges)[::3])
    ours = cgo.Graph.from_networkx(theirs)
    for name in "betweenness_centrality", "core_number", "clustering":
        assert_close(getattr(network, name)(ours), getattr(nx, name)(theirs))


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("unit", [1, 0.1])
def test_many_sources_among_edges_that_no_path_takes(directed, unit):
    theirs, random = nx.gnm_random_graph(130, 700, seed=1, directed=directed), Random(0)
    for *_, edge in theirs.edges(data=True):
        edge["weight"] = unit * random.choice([1, 2, 3, 4, 6, 9, 30])
    ours = cgo.Graph.from_networkx(theirs)
    expected = nx.closeness_centrality(theirs, distance="weight")
    assert_close(network.closeness_centrality(ours, weighted=True), expected)
    scores, edges = nx.edge_betweenness_centrality(theirs, weight="weight"), ours.edges()
    ends = zip(edges["source"].tolist(), edges["target"].tolist(), strict=True)
    expected = [scores.get((u, v), scores.get((v, u))) for u, v in ends]
    assert_close(network.edge_betweenness_centrality(ours, weighted=True), expected)


@pytest.mark.parametrize("endpoints", [False, True])
@pytest.mark.parametrize("unit", [None, 0.5, 0.1])
@pytest.mark.parametrize(
    "parts",
    [
        [nx.gnm_random_graph(150, 170, seed=3), nx.path_graph(2), nx.path_graph(6)],
        [nx.balanced_tree(2, 3), nx.star_graph(5), nx.path_graph(7)],
        [nx.lollipop_graph(40, 5), nx.corona_product(nx.cycle_graph(70), nx.empty_graph(2))],
    ],
    ids=["sparse", "a forest", "deep"],
)
def test_trees_that_hang_on_a_graph(parts, unit, endpoints):
    theirs, random = nx.disjoint_union_all(parts), Random(0)
    for *_, edge in theirs.edges(data=True):
        edge["weight"] = (unit or 1) * random.choice([1, 2, 3])
    ours, weight = cgo.Graph.from_networkx(theirs), unit and "weight"
    expected = nx.betweenness_centrality(theirs, weight=weight, endpoints=endpoints)
    found = network.betweenness_centrality(ours, weighted=bool(unit), endpoints=endpoints)
    assert_allclose(found, list(expected.values()), rtol=1e-12)


@pytest.mark.parametrize(
    "core", [nx.random_regular_graph(3, 100, seed=0), nx.cycle_graph(80)], ids=["shallow", "deep"]
)
def test_thousands_of_leaves_are_folded(core, monkeypatch):
    """A path through a node takes two of its edges, and one that ends there takes one."""
    n, parents = len(core) + 2100, np.random.default_rng(0).integers(len(core), size=2100)
    tails, heads = np.r_[list(core.edges), np.c_[parents, len(core) : n]].T
    graph = cgo.Graph.from_edges(tails, heads, directed=False)
    of_edges = network.edge_betweenness_centrality(graph, normalized=False)
    expected = (np.bincount(graph.edges()["source"], of_edges) - (n - 1)) / 2
    searched, search = [], trees.dependencies
    monkeypatch.setattr(trees, "dependencies", lambda *a: searched.append(a[1]) or search(*a))
    assert_allclose(network.betweenness_centrality(graph, normalized=False), expected, atol=1e-6)
    assert [asked.sources.size for asked in searched] == [len(core)]


def test_many_tight_edges_in_one_row():
    """Each of two hubs has 1,100 neighbours, all of which lie between the two."""
    hubs, others = np.repeat([0, 1], 1100), np.tile(np.arange(2, 1102), 2)
    graph = cgo.Graph.from_edges(hubs, others, weights=np.full(2200, 2), directed=False)
    found = network.betweenness_centrality(graph, sources=[0, 2], weighted=True, endpoints=True)
    assert_allclose(found, network.betweenness_centrality(graph, sources=[0, 2], endpoints=True))


@pytest.mark.parametrize("alpha", [0, 0.85, 0.999])
@pytest.mark.parametrize("spread", [0, 3, 140])
def test_the_ranks_of_an_undirected_graph_solve_their_equation(alpha, spread):
    """The path's ranks settle so slowly that the power iteration alone would need more steps."""
    weights = 10.0 ** (spread * np.random.default_rng(0).uniform(-1, 1, 59))
    graph = cgo.Graph.from_edges(
        range(59), range(1, 60), n_nodes=61, weights=weights, directed=False
    )
    restarts = np.c_[np.ones(61) / 61, np.eye(61)[:, [0, 60]]]
    steps = graph.to_scipy().toarray()
    steps[:, :60] /= steps[:, :60].sum(axis=0)
    expected = np.linalg.solve(np.eye(61) - alpha * steps, restarts)
    options = {"alpha": alpha, "max_iter": 40_000 if spread > 3 else 400}
    for columns in (0, 1, slice(None)):
        found = network.pagerank(graph, personalization=restarts[:, columns], **options)
        assert found.min() >= 0
        assert_allclose(
            found, (expected / expected.sum(axis=0))[:, columns], atol=1e-10 / (1 - alpha)
        )


@pytest.mark.parametrize("unit", [1e-300, 1e300])
def test_the_ranks_do_not_depend_on_the_weights_unit(unit):
    graph = cgo.Graph.from_networkx(nx.gnm_random_graph(200, 300, seed=1))
    scaled = graph.with_weights(np.full(graph.n_edges, unit))
    assert_allclose(network.pagerank(scaled), network.pagerank(graph), atol=1e-10)


def test_triangles_among_hubs_and_among_the_rest():
    theirs = nx.powerlaw_cluster_graph(1500, 4, 0.8, seed=0)
    assert_close(network.triangles(cgo.Graph.from_networkx(theirs)), nx.triangles(theirs))


def test_a_clique_has_long_rows():
    clique = cgo.Graph(np.ones((300, 300)))
    assert set(network.triangles(clique)) == {299 * 298 // 2}
    assert set(network.core_number(clique)) == {299}


@pytest.mark.parametrize("weighted", [False, True])
def test_more_paths_than_a_float_can_count(weighted):
    """1,030 diamonds in a row. The middle node lies between its 1,545 on either side."""
    joints = 3 * np.arange(1030)
    tails, heads = (np.add.outer(each, joints).ravel() for each in ([0, 0, 1, 2], [1, 2, 3, 3]))
    diamonds = cgo.Graph.from_edges(tails, heads, weights=np.full(tails.size, 2))
    options = {"sources": [0, 1], "weighted": weighted, "normalized": False}
    found = network.betweenness_centrality(diamonds, **options)
    assert_allclose(found[[1545, 1546]], [1545 * 3090, 1543 * 3090 / 2])


@pytest.mark.parametrize("resolution", [0.5, 2])
def test_communities_are_connected_repeatable_and_as_good_as_louvains(pair, resolution):
    ours, options, theirs = pair
    options = {**options, "resolution": resolution}
    labels = network.leiden(ours, seed=5, **options)
    assert labels.dtype == np.int32 and list(dict.fromkeys(labels)) == list(range(labels.max() + 1))
    assert np.array_equal(labels, network.leiden(ours, seed=5, **options))
    for label in set(labels):
        assert nx.is_connected(nx.Graph(theirs.subgraph(np.flatnonzero(labels == label))))
    louvains = nx.community.louvain_communities(theirs, resolution=resolution, seed=1)
    floor = 0.99 * nx.community.modularity(theirs, louvains, resolution=resolution)
    assert network.modularity(ours, labels, **options) >= floor


def test_faint_communities_are_as_good_as_louvains():
    theirs = nx.gnp_random_graph(90, 0.4, seed=0)
    floor = 0.99 * nx.community.modularity(theirs, nx.community.louvain_communities(theirs, seed=0))
    ours = cgo.Graph.from_networkx(theirs)
    assert network.modularity(ours, network.leiden(ours)) >= floor


def test_a_ring_of_cliques_and_a_lone_node():
    theirs = nx.ring_of_cliques(6, 5)
    theirs.add_node(30)
    labels = network.leiden(ours := cgo.Graph.from_networkx(theirs))
    assert labels.tolist() == [node // 5 for node in range(31)]
    assert network.modularity(ours, labels) == pytest.approx(0.7424242)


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
    line = cgo.Graph.from_edges([0, 1, 2], [1, 2, 3], directed=False)
    assert_allclose(network.betweenness_centrality(line, endpoints=True) * 6, [3, 5, 5, 3])
    for unit in 1e-14, 1e200:
        faint = cgo.Graph.from_edges([0, 1], [1, 2], weights=[unit, unit], directed=False)
        assert_allclose(network.eigenvector_centrality(faint, weighted=True), [0.5, 0.5**0.5, 0.5])


@pytest.mark.parametrize("name", sorted(set(network.__all__) - {"modularity"}))
def test_graphs_with_no_edges(name):
    assert getattr(network, name)(cgo.Graph.from_edges([], [])).shape == (0,)
    expected = {"pagerank": 1 / 4, "eigenvector_centrality": 1 / 2, "leiden": range(4)}.get(name, 0)
    found = getattr(network, name)(cgo.Graph.from_edges([], [], n_nodes=4))
    assert_allclose(found, [] if name.startswith("edge") else np.broadcast_to(expected, 4))


def test_bad_input_is_refused():
    path = cgo.Graph.from_edges([0, 1], [1, 2])
    with refused("max_iter", error=RuntimeError):
        network.pagerank(path, max_iter=2)
    for wrong in -1, np.nan:
        with refused("weighted=False"):
            network.pagerank(path.with_weights([1, wrong]))
        for measure in network.betweenness_centrality, network.closeness_centrality:
            with refused("weighted=False"):
                measure(path.with_weights([1, wrong]), weighted=True)
        with refused("personalization"):
            network.pagerank(path, personalization=[1, wrong, 0])
        with refused("alpha"):
            network.pagerank(path, alpha=wrong)
    for weights, cause in ([1, 0], "weight 0"), ([1, 1e-30], "rounding"), ([1, -1], "negative"):
        with refused(cause, "weighted=False"):
            network.betweenness_centrality(path.with_weights(weights), weighted=True)
    with refused("sources is empty"):
        network.betweenness_centrality(path, sources=[])
    for count in 2, np.int32(2), np.array(2):
        with refused("pass [2]", "for a sample", error=TypeError):
            network.betweenness_centrality(path, sources=count)
    with refused("add up to more", "scale them down"):
        network.pagerank(path.with_weights([1e308, 1e308]))
    for labels in [{0}, {1, 2}], [{0}, {1}, {2}], [None, 1, "a"]:
        with refused("one label for each node", error=TypeError):
            network.modularity(path, labels)
    with refused("directed=False"):
        network.triangles(path)
    with refused("each of 3 nodes"):
        network.modularity(path, [0, 1])
    with refused("no modularity"):
        network.modularity(path.with_weights([0, 0]), [0, 1, 1])
