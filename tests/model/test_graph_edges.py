"""Listing a graph's edges, and the graphs that are derived from one."""

import pickle
import re

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csgraph

import cugraphops as cgo
from tests.oracles import assert_same, each, refused

pytestmark = pytest.mark.usefixtures("backend")

COLUMNS = ("source", "target", "weight", "kind", "kind_index", "call_site")
N = 5
NODES = st.integers(0, N - 1)
SMALL = st.integers(1, 2)
EDGES = st.tuples(NODES, NODES, SMALL, st.sampled_from("xy"), SMALL, st.integers(-1, 1))


def reverse(edge):
    tail, head, *values, site = edge
    return (head, tail, *values, -site)


def by_source(edges):
    return sorted(edges, key=lambda edge: edge[0])


@st.composite
def graphs(draw):
    """A graph with every column, perhaps undirected or reversed, and its edges in order."""
    edges, directed = draw(st.lists(EDGES, min_size=1, max_size=12)), draw(st.booleans())
    src, dst, weights, kinds, indices, sites = zip(*edges, strict=True)
    values = {"weights": weights, "kinds": kinds, "kind_indices": indices, "call_sites": sites}
    g = cgo.Graph.from_edges(src, dst, **values, names=list("abcde"), directed=directed)
    edges = by_source(edges)
    if not directed:
        edges = by_source(edges + [reverse(edge) for edge in edges if edge[0] != edge[1]])
    return (g.T, by_source(map(reverse, edges))) if draw(st.booleans()) else (g, edges)


def rows(g):
    return list(zip(*(column.tolist() for column in g.edges().values()), strict=True))


def lightest(edges, n=N):
    """The matrix that SciPy should search."""
    matrix = np.full((n, n), np.inf)
    for tail, head, weight, *_ in edges:
        matrix[tail, head] = min(matrix[tail, head], weight)
    return matrix


def assert_searches_follow(g, edges):
    n = g.n_nodes
    assert_same(cgo.csgraph.dijkstra(g), csgraph.dijkstra(lightest(edges, n)))
    undirected = csgraph.dijkstra(lightest(edges, n), directed=False)
    assert_same(cgo.csgraph.dijkstra(g, directed=False), undirected)
    kind = g.kind_names[0]
    hops = csgraph.dijkstra(lightest([e for e in edges if e[3] == kind], n), unweighted=True)
    depths = np.where(hops < np.inf, hops, -1)
    assert_same(cgo.bfs_batch(g, range(n), allow=kind), depths, np.int32)
    assert_same(cgo.bfs_batch(g.T, range(n), allow=kind), depths.T, np.int32)


@given(graphs())
def test_edges_come_by_source_with_their_values(case):
    g, edges = case
    assert tuple(g.edges()) == COLUMNS
    assert rows(g) == rows(pickle.loads(pickle.dumps(g))) == edges


def test_edges_has_only_the_columns_present():
    assert list(cgo.Graph.from_edges([], []).edges()) == ["source", "target"]
    assert list(cgo.Graph.from_edges([], []).T.edges()) == ["source", "target"]
    edges = cgo.Graph.from_csr([0, 2, 2], [1, 0], kinds=[6, 0], kind_indices=[7, 0]).edges()
    assert_same(edges.pop("source"), [0, 0], np.int32)
    assert_same(edges.pop("target"), [1, 0], np.int32)
    assert_same(edges.pop("kind"), [6, 0], np.uint32)
    assert_same(edges.pop("kind_index"), [7, 0], np.int32)
    assert not edges


def test_all_32_kinds_are_listed_by_name():
    kinds = [f"kind {i}" for i in range(32)]
    assert cgo.Graph.from_edges([0] * 32, [1] * 32, kinds=kinds).edges()["kind"].tolist() == kinds


def test_a_graph_shares_no_memory_with_its_columns_or_new_weights():
    weights = np.array([3.0])
    g = cgo.Graph.from_edges([0], [1]).with_weights(weights)
    for column in (weights, *g.edges().values(), *g.T.edges().values()):
        column[:] = 7
    assert rows(g) == [(0, 1, 3.0)]


@given(graphs())
def test_new_weights_follow_the_order_of_edges(case):
    g, edges = case
    assert_searches_follow(g, edges)  # What this leaves in the caches must not be reused.
    changed = [(*edge[:2], place + 1, *edge[3:]) for place, edge in enumerate(edges)]
    other = g.with_weights(range(1, len(edges) + 1))
    assert (rows(other), rows(g)) == (changed, edges)
    assert rows(pickle.loads(pickle.dumps(other))) == changed
    assert other.directed == any(tail != head for tail, head, *_ in edges)
    assert_searches_follow(other, changed)


def test_weights_can_be_taken_away():
    g = cgo.Graph([[0, 2], [3, 0]]).with_weights(None)
    assert (rows(g), g.directed) == ([(0, 1), (1, 0)], False)


@given(graphs(), st.lists(NODES, min_size=1))
def test_a_subgraph_keeps_names_and_values(case, nodes):
    g, edges = case
    kept = sorted(set(nodes))
    inside = [
        (kept.index(tail), kept.index(head), *values)
        for tail, head, *values in edges
        if tail in kept and head in kept
    ]
    part = g.subgraph(nodes)
    assert part.names.tolist() == g.names[kept].tolist()
    assert part.lookup(g.names[kept]).tolist() == list(range(len(kept)))
    assert (rows(part), part.kind_names) == (inside, g.kind_names)
    assert_searches_follow(part, inside)


def test_a_subgraph_takes_any_node_set_and_remembers_the_numbers():
    g, mask = cgo.Graph.from_edges([0, 1, 2], [1, 2, 3]), [False, True, True, False]
    for nodes in ({2, 1}, iter([2, 1, 2]), mask, cgo.BitTensor.from_dense(mask)):
        part = g.subgraph(nodes)
        assert (part.names.tolist(), rows(part)) == ([1, 2], [(0, 1)])
    assert g.subgraph([1, 3]).subgraph(1).names.tolist() == [3]
    assert g.subgraph([]).subgraph([]).n_nodes == 0


def test_calls_are_matched_in_a_subgraph():
    g = cgo.Graph.from_edges([1, 2, 3, 3], [3, 3, 4, 5], call_sites=[1, 2, -1, -2])
    assert list(cgo.reachability(g, 1, [4, 5], match_calls=True)) == [(1, 4, 1)]
    part = g.subgraph(range(1, 6))
    assert list(cgo.reachability(part, 0, [3, 4], match_calls=True)) == [(0, 3, 1)]


@given(graphs())
def test_directed_says_whether_an_edge_lacks_its_reverse(case):
    g, edges = case
    links = {edge[:3] for edge in edges}
    assert g.directed is any((head, tail, weight) not in links for tail, head, weight in links)


TINY = np.float32(1e-40)
WEIGHTS = {
    "none": (None, False),
    "equal": ([2, 2], False),
    "booleans": ([True, False], True),
    "signed zeros": ([0.0, -0.0], False),
    "nan": ([np.nan, np.nan], False),
    "tiny": (np.array([TINY, 0], np.float32), True),
    "beyond 2**53": (np.array([2**63, 2**63 + 1], np.uint64), True),
    "complex": (np.array([1 + 2j, 1 + 2j], np.complex64), False),
    "conjugate": ([1 + 2j, 1 - 2j], True),
}


@each("case", WEIGHTS)
def test_directed_compares_weights_exactly(case):
    weights, directed = case
    assert cgo.Graph.from_edges([0, 1], [1, 0], weights=weights).directed is directed


def test_a_graph_without_edges_is_undirected():
    assert not cgo.Graph(sp.csr_array((3, 3))).directed


def test_tiny_weights_survive_each_derived_graph():
    g = cgo.Graph(np.array([[0, TINY], [0, 0]], np.float32))
    for other in (g, g.T, g.subgraph([0, 1]), g.T.with_weights(np.array([TINY]))):
        assert_same(other.edges()["weight"], [TINY])


def test_huge_graphs_derive_alike(as_if_huge):
    def derived():
        src, dst = np.random.default_rng(0).integers(50, size=(2, 3000))
        g = cgo.Graph.from_edges(src, dst, kind_indices=range(3000), directed=False)
        other = g.T.with_weights(range(g.n_edges)).subgraph(range(30))
        return rows(other), other.directed

    expected = derived()
    as_if_huge()
    assert derived() == expected


PAIR = [[0, 1], [1, 0]]
REFUSED = {
    "few weights": (lambda: cgo.Graph(PAIR).with_weights([1]), "weights", "2"),
    "text weights": (lambda: cgo.Graph(PAIR).with_weights(["1", "2"]), "weights"),
    "negative index": (lambda: cgo.Graph.from_edges([0], [1], kind_indices=[-1]), "kind_indices"),
    "large index": (lambda: cgo.Graph.from_csr([0, 1], [0], kind_indices=[2**31]), "kind_indices"),
    "half index": (lambda: cgo.Graph.from_edges([0], [1], kind_indices=[0.5]), "kind_indices"),
    "unknown node": (lambda: cgo.Graph(PAIR).subgraph([2]), "nodes", "2"),
    "name as node": (lambda: cgo.Graph(PAIR, names=["a", "b"]).subgraph(["a"]), "g.lookup"),
    "few names": (lambda: cgo.Graph(PAIR, names=["a"]), "names", "2"),
    "graph as matrix": (lambda: csgraph.dijkstra(cgo.Graph(PAIR)), "to_scipy"),
}


@each("case", REFUSED)
def test_bad_input_is_refused(case):
    call, *mentions = case
    with refused(*mentions):
        call()


def test_the_package_has_a_version():
    assert re.match(r"\d+\.\d+\.\d+", cgo.__version__)


@pytest.mark.gpu
def test_gpu_input_gives_the_same_graphs_and_results_on_the_gpu():
    import cupy
    from cupyx.scipy import sparse

    def derived(xp, library):
        ends = xp.asarray([2, 0, 1, 1]), xp.asarray([0, 1, 2, 0])
        weights = xp.asarray(np.array([TINY, 2, 3, 2], np.float32))
        values = {"weights": weights, "kind_indices": xp.arange(4), "names": xp.asarray([7, 8, 9])}
        plain = cgo.Graph.from_edges([2, 0, 1, 1], [0, 1, 2, 0])
        return [
            cgo.Graph.from_edges(*ends, **values, directed=False),
            cgo.Graph.from_csr(xp.asarray([0, 1, 3, 4]), ends[1], **values).T,
            cgo.Graph(library.coo_matrix((weights, ends), shape=(3, 3)), names=list("abc")),
            cgo.Graph(xp.asarray(np.array([[np.nan, TINY], [np.inf, 0]], np.float32))),
            plain.T.with_weights(weights),
            plain.subgraph(xp.asarray([1, 0])),
            plain.subgraph(xp.asarray([True, False, True])),
        ]

    for g, expected in zip(derived(cupy, sparse), derived(np, sp), strict=True):
        assert (rows(g), g.directed) == (rows(expected), expected.directed)
        assert_same(g.names, expected.names)
        assert isinstance(cgo.bfs(g, 0), cupy.ndarray)
    with refused("kind_indices", "whole"):
        cgo.Graph.from_edges([0], [1], kind_indices=cupy.asarray(np.array([TINY])))


@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint16, np.float32, np.int64, complex])
def test_a_graph_is_directed_if_an_edge_lacks_a_reverse_of_its_weight(dtype):
    random = np.random.default_rng(0)
    pool = np.array([0, -0.0, 1, 1 + 1j, 1 - 1j] if dtype is complex else [0, -0.0, 1, 2])
    for size in [*range(12), 3000]:
        ends, weights = (
            random.integers(2 + size // 8, size=(2, size)),
            random.choice(pool, 2 * size),
        )
        weights[size + 1 :] = weights[1:size]
        tails, heads, weights = ends.ravel(), ends[::-1].ravel(), weights.astype(dtype)
        edges = set(zip(tails.tolist(), heads.tolist(), weights.tolist(), strict=True))
        expected = any((head, tail, weight) not in edges for tail, head, weight in edges)
        assert cgo.Graph.from_edges(tails, heads, weights=weights).directed == expected
