"""The measures of networks, beside NetworKit on all cores and NetworkX on one."""

from functools import cache, cached_property, partial
from random import Random

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose

import cugraphops as cgo
from cugraphops import network

from . import timing, workloads
from .workloads import to_host

nk = pytest.importorskip("networkit")

SAMPLE = 8  # The sources that NetworkX searches from. Its time is scaled up.


class Network:
    """An undirected graph in each library's form."""

    def __init__(self, name, work, weighted=False):
        self.name, self.n, self.weights = name, work.n, work.weights if weighted else None
        ends = work.tails, work.heads, work.weights
        self.edges = [to_host(each[work.tails < work.heads]) for each in ends]

    def ours(self):
        tails, heads, weights = self.edges
        weights = None if self.weights is None else weights
        return cgo.Graph.from_edges(tails, heads, n_nodes=self.n, weights=weights, directed=False)

    @cached_property
    def networkit(self):
        tails, heads, weights = self.edges
        graph = nk.Graph(self.n, weighted=self.weights is not None)
        graph.addEdges((weights, (tails.astype(np.uint64), heads.astype(np.uint64))))
        return graph

    @cached_property
    def networkx(self):
        graph = nx.empty_graph(self.n)
        graph.add_weighted_edges_from(zip(*(each.tolist() for each in self.edges), strict=True))
        return graph


@pytest.fixture(scope="module")
def social(request, scale):
    if not (folder := request.config.option.data):
        return partial(Network, f"kron{scale - 5}", workloads.kron(scale - 5))
    path = workloads.find(folder, "musae-github.csv.gz")
    ends = np.loadtxt(path, np.int64, delimiter=",", skiprows=1)
    work = workloads.from_pairs(int(ends.max()) + 1, *ends.T, both_ways=True)
    return cache(partial(Network, "musae-github", work))


@pytest.fixture(scope="module")
def kron(scale):
    return Network(f"kron{scale - 2}", workloads.kron(scale - 2))


@pytest.fixture
def measure(new_row):
    """Times our call and NetworKit's algorithm, and returns the row and both answers."""

    def run(name, graph, ours, theirs):
        row = new_row("Networks", f"{name}, {graph.name}")
        row["NetworKit"], algorithm = timing.once(
            partial(lambda g: theirs(g).run(), graph.networkit)
        )
        row["Time"] = row.headline(partial(ours, graph.ours(), device=False), 3)
        row["First call"], found = timing.once(partial(ours, graph.ours(), device=False))
        return row, found, algorithm

    return run


def networkxs_sample(row, graph, weight):
    """Times NetworkX's betweenness from a few sources, and checks ours from the same."""
    options = {"weight": weight, "normalized": False, "endpoints": True, "seed": 0}
    share, expected = timing.once(
        partial(nx.betweenness_centrality, graph.networkx, SAMPLE, **options)
    )
    options = {"weighted": bool(weight), "normalized": False, "endpoints": True, "device": False}
    sources = Random(0).sample(range(graph.n), SAMPLE)
    found = network.betweenness_centrality(graph.ours(), sources=sources, **options)
    assert_allclose(found, list(expected.values()), rtol=1e-9)
    row["NetworkX"] = share * graph.n / SAMPLE


def test_exact_betweenness(social, measure):
    graph, ours = social(False), partial(network.betweenness_centrality, normalized=False)
    row, found, theirs = measure("Betweenness", graph, ours, nk.centrality.Betweenness)
    assert_allclose(2 * found, theirs.scores(), rtol=1e-9, atol=1e-6)
    networkxs_sample(row, graph, None)


def test_weighted_betweenness(social, measure):
    """NetworKit would take minutes, so its time is scaled up from a sample."""
    graph, ours = social(True), partial(network.betweenness_centrality, weighted=True)
    theirs = partial(nk.centrality.EstimateBetweenness, nSamples=graph.n // 32, parallel=True)
    row = measure("Weighted betweenness", graph, ours, theirs)[0]
    row["NetworKit"] *= graph.n / (graph.n // 32)
    networkxs_sample(row, graph, "weight")


def test_sampled_betweenness(kron, measure):
    """NetworKit draws its own sources, so the check is the total length of the paths."""
    sources = np.random.default_rng(0).choice(kron.n, 64, replace=False)
    options = {"sources": sources, "normalized": False, "endpoints": True}
    theirs = partial(nk.centrality.EstimateBetweenness, nSamples=64, parallel=True)
    ours = partial(network.betweenness_centrality, **options)
    found = measure("Betweenness from 64 sources", kron, ours, theirs)[1]
    counts = to_host(cgo.depth_counts(kron.ours(), sources))[:, 1:]
    visits = (counts * np.arange(2, counts.shape[1] + 2)).sum()
    assert found.sum() == pytest.approx(visits * kron.n / 128)


def test_closeness(social, measure):
    graph, variant = social(False), nk.centrality.ClosenessVariant.GENERALIZED
    row, found, theirs = measure(
        "Closeness",
        graph,
        network.closeness_centrality,
        lambda g: nk.centrality.Closeness(g, True, variant),
    )
    assert_allclose(found, theirs.scores())
    closeness = partial(nx.closeness_centrality, graph.networkx)
    share = timing.once(lambda: [closeness(node) for node in range(SAMPLE)])[0]
    row["NetworkX"] = share * graph.n / SAMPLE


def test_pagerank(kron, measure):
    def theirs(graph):
        algorithm = nk.centrality.PageRank(graph, tol=1e-10)
        algorithm.norm = nk.centrality.Norm.L1_NORM
        return algorithm

    _, found, algorithm = measure("PageRank", kron, network.pagerank, theirs)
    ranks = np.array(algorithm.scores())  # It loses what restarts at a lone node.
    assert abs(found - ranks / ranks.sum()).sum() < 1e-8


def test_core_numbers(kron, measure):
    _, found, theirs = measure(
        "Core numbers", kron, network.core_number, nk.centrality.CoreDecomposition
    )
    assert np.array_equal(found, theirs.scores())


def test_clustering(kron, measure):
    turbo = partial(nk.centrality.LocalClusteringCoefficient, turbo=True)
    _, found, theirs = measure("Clustering", kron, network.clustering, turbo)
    assert_allclose(found, theirs.scores())


@pytest.mark.parametrize("which", ["kron", "social"])
def test_leiden(which, kron, social, measure):
    graph = kron if which == "kron" else social(False)
    louvain = partial(nk.community.PLM, refine=True)
    row, found, theirs = measure("`leiden`", graph, network.leiden, louvain)
    modularity = partial(network.modularity, graph.ours())
    row["Modularity"] = modularity(found)
    row["NetworKit's modularity"] = modularity(theirs.getPartition().getVector())


@pytest.mark.parametrize("name", ["Betweenness", "Closeness"])
def test_without_a_gpu(name, social, new_row):
    """On the first eighth of the nodes, which NetworkX can finish."""
    graph = social(False).networkx
    graph = nx.Graph(graph.subgraph(range(len(graph) // 8)))
    function, row = (
        f"{name.lower()}_centrality",
        new_row("NumPy backend", f"{name}, {len(graph):,} nodes"),
    )
    ours = partial(
        getattr(network, function), cgo.Graph.from_networkx(graph, weight=None, backend="numpy")
    )
    row["NetworkX"], expected = timing.once(partial(getattr(nx, function), graph))
    row["Time"], found = row.once(ours)
    assert_allclose(found, list(expected.values()), atol=1e-12)


def test_conversion(social, new_row):
    """Each call starts with NetworkX's cache empty."""
    graph = social(True)
    row = new_row("Networks", f"From NetworkX, against `to_scipy_sparse_array`, {graph.name}")

    def afresh(convert):
        graph.networkx.__networkx_cache__.clear()
        return convert(graph.networkx)

    expected = afresh(nx.to_scipy_sparse_array)
    assert (afresh(cgo.Graph.from_networkx).to_scipy() != expected).nnz == 0
    row["NetworkX"] = timing.median(partial(afresh, nx.to_scipy_sparse_array), 5)
    row["Time"] = row.headline(partial(afresh, cgo.Graph.from_networkx))
