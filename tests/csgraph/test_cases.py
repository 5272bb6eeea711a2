"""Small inputs that graph libraries have got wrong, the departures from SciPy, and bad input."""

import inspect

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse import csgraph as theirs

import cugraphops as cgo
from cugraphops import csgraph
from tests.csgraph.answers import NONE, answered_by, matrix, unchanged
from tests.oracles import assert_same, each, refused

INF = np.inf
P = matrix(4, [(0, 1, 2), (1, 2, 3), (2, 3, 4)])
CALLS = {
    "connected_components": csgraph.connected_components,
    "strong": lambda graph: csgraph.connected_components(graph, connection="strong"),
    "dijkstra": csgraph.dijkstra,
    "bellman_ford": csgraph.bellman_ford,
    "johnson": csgraph.johnson,
    "floyd_warshall": csgraph.floyd_warshall,
    "shortest_path": csgraph.shortest_path,
    "breadth_first_order": lambda graph: csgraph.breadth_first_order(graph, 0),
    "breadth_first_tree": lambda graph: csgraph.breadth_first_tree(graph, 0),
    "minimum_spanning_tree": csgraph.minimum_spanning_tree,
    "yen": lambda graph: csgraph.yen(graph, 0, 3, 2),
}


def lists(results):
    return [result.tolist() for result in results]


def test_no_sources_reach_nothing_whatever_came_before(backend):
    for indices in [0], []:
        options = {"indices": indices, "min_only": True, "return_predecessors": True}
        assert lists(csgraph.dijkstra(P, **options)) == lists(theirs.dijkstra(P, **options))


def test_every_name_of_scipy_is_here_with_its_signature():
    def parameters(function):
        return [
            (p.name, p.default, p.kind) for p in inspect.signature(function).parameters.values()
        ]

    assert csgraph.__all__ == theirs.__all__
    assert csgraph.NegativeCycleError is theirs.NegativeCycleError
    for name in set(theirs.__all__) - {"NegativeCycleError"}:
        assert parameters(getattr(csgraph, name)) == parameters(getattr(theirs, name))


def test_repeated_sources(backend):
    found = csgraph.dijkstra(P, indices=[2, 0, 2], min_only=True, return_predecessors=True)
    assert lists(found) == [[0, 2, 0, 4], [NONE, 0, NONE, 2], [0, 0, 2, 2]]


@each("call", CALLS)
def test_wide_read_only_arrays(backend, call):
    arrays = [part.astype(np.int64) for part in (P.data, P.indices, P.indptr)]
    for array in arrays:
        array.flags.writeable = False
    graph = sp.csr_array(tuple(arrays), shape=P.shape)
    assert str(call(graph)) == str(call(P))
    assert_same(csgraph.dijkstra(graph, indices=1), [INF, 0, 3, 7])


@each("call", CALLS)
def test_no_call_needs_scipys_matrix_classes(backend, call, monkeypatch):
    graphs = [P, P.toarray(), cgo.Graph(P)]
    expected = [str(call(graph)) for graph in graphs]
    if backend == "cuda":
        import cupyx.scipy.sparse  # noqa: F401  CuPy's own needs are not under test.
    for name in [name for name in vars(sp) if name.endswith("matrix") or "isspmatrix" in name]:
        monkeypatch.delattr(sp, name)
    assert [str(call(graph)) for graph in graphs] == expected


@pytest.mark.parametrize("method", ["auto", "FW", "D", "BF", "J"])
def test_a_stored_zero_is_an_edge(backend, method):
    graph = matrix(3, [(0, 1, 0), (1, 2, 5)])
    assert csgraph.shortest_path(graph, method)[0].tolist() == [0, 0, 5]


def test_a_cycle_of_zero_weights(backend):
    graph = matrix(3, [(2, 1, 0), (1, 2, 0), (1, 1, 0), (1, 0, 6)])
    found = csgraph.dijkstra(graph, indices=2, return_predecessors=True)
    assert lists(found) == [[6, 0, 0], [1, 2, NONE]]


def test_a_negative_edge_is_left_to_scipy(backend):
    graph = matrix(4, [(0, 1, 2), (0, 2, 5), (2, 1, -4), (1, 3, 1)])
    with answered_by("scipy", calls=2), pytest.warns(UserWarning, match="negative weights"):
        assert csgraph.dijkstra(graph, indices=0).tolist() == [0, 1, 5, 2]
        assert csgraph.dijkstra(graph, indices=0, unweighted=True).tolist() == [0, 1, 1, 2]
    for method in ("auto", "FW", "BF", "J"):
        assert csgraph.shortest_path(graph, method)[0].tolist() == [0, 1, 5, 2]


@pytest.mark.filterwarnings("ignore:Graph has negative weights")
def test_a_negative_cycle_is_an_error_only_where_it_is_reached(backend):
    graph = matrix(4, [(0, 1, 1), (1, 0, -3), (2, 0, 9), (3, 3, np.nan)])
    for indices in (0, [3, 2], None):
        with refused("negative cycle", error=csgraph.NegativeCycleError):
            csgraph.shortest_path(graph, "D", indices=indices)
    assert csgraph.dijkstra(graph, indices=3).tolist() == [INF, INF, INF, 0]
    assert csgraph.dijkstra(graph, indices=2, limit=5).tolist() == [INF, INF, 0, INF]


@pytest.mark.filterwarnings("ignore:Graph has negative weights")
def test_rounding_is_not_taken_for_a_cycle(backend):
    graph = matrix(3, [(0, 1, 20), (1, 2, 0.1)])
    assert csgraph.bellman_ford(graph, directed=False)[0].tolist() == [0, 20, 20.1]
    there_and_back = matrix(3, [(0, 1, 0.1), (1, 2, 0.7), (2, 1, -0.7)])
    assert 0.1 + 0.7 - 0.7 < 0.1
    assert csgraph.dijkstra(there_and_back, indices=0) == pytest.approx([0, 0.1, 0.8])


def test_strong_components_end_on_repeated_entries(backend):
    graph = sp.csr_array((np.ones(2), [1, 1], [0, 2, 2]), shape=(2, 2))
    assert csgraph.connected_components(graph, connection="strong")[0] == 2


def test_isolated_nodes(backend):
    count, labels = csgraph.connected_components(matrix(6, [(1, 4, 3), (4, 2, 1)]))
    assert (count, labels.tolist()) == (4, [0, 1, 1, 2, 1, 3])


def test_a_frontier_with_no_edges_out(backend):
    assert csgraph.dijkstra(matrix(3, [(2, 0, 4), (2, 1, 6)]), indices=2).tolist() == [4, 6, 0]


def test_no_nodes(backend):
    empty = sp.csr_array((0, 0))
    for connection in ("weak", "strong"):
        count, labels = csgraph.connected_components(empty, connection=connection)
        assert count == 0
        assert_same(labels, [], np.int32)
    assert_same(csgraph.shortest_path(empty), np.empty((0, 0)))
    assert_same(csgraph.dijkstra(empty, min_only=True), np.empty(0))
    assert csgraph.minimum_spanning_tree(empty).shape == (0, 0)


def test_a_change_between_calls_is_seen(backend):
    graph = P.copy()
    assert csgraph.dijkstra(graph, indices=0).tolist() == [0, 2, 5, 9]
    graph.indices[0] = 3
    assert csgraph.dijkstra(graph, indices=0).tolist() == [0, INF, INF, 2]


@pytest.mark.parametrize("method", ["auto", "FW", "D"])
def test_fortran_order_and_overwrite(backend, method):
    dense = np.asfortranarray(P.toarray() + np.eye(4))
    for graph in (dense, np.ma.masked_equal(dense, 0)):
        assert_same(csgraph.shortest_path(graph, method, overwrite=True), theirs.dijkstra(P))
        assert_same(np.ma.getdata(graph), P.toarray() + np.eye(4))


def test_tiny_dense_values_are_no_edges(backend):
    assert csgraph.connected_components(1e-9 * np.eye(3, k=1))[0] == 3


def test_a_complex_matrix_gets_scipys_warning(backend):
    with pytest.warns(np.exceptions.ComplexWarning):
        assert csgraph.dijkstra(P * (1 + 1j), indices=0).tolist() == [0, 2, 5, 9]


@pytest.mark.parametrize("start", [4, -5, 2**32 + 1, np.int64(2**32 + 1), 2**70, np.nan])
def test_a_start_out_of_range(backend, start):
    for call in (csgraph.breadth_first_order, csgraph.breadth_first_tree):
        with refused("i_start", str(start), "0 to 3", error=ValueError):
            call(P, start)
    for call in (csgraph.dijkstra, csgraph.bellman_ford, csgraph.johnson, csgraph.shortest_path):
        with refused("indices", str(start), "0 to 3", error=ValueError):
            call(P, indices=start)


@each(
    "case",
    {
        "connection": (csgraph.connected_components, {"connection": "firm"}, ValueError),
        "method": (csgraph.shortest_path, {"method": "A*"}, ValueError),
        "indices with FW": (csgraph.shortest_path, {"indices": 0, "method": "FW"}, ValueError),
        "negative limit": (csgraph.dijkstra, {"limit": -1}, ValueError),
        "no limit": (csgraph.dijkstra, {"limit": None}, TypeError),
        "a set of indices": (csgraph.dijkstra, {"indices": {1}}, TypeError),
        "a name as index": (csgraph.dijkstra, {"indices": "main"}, ValueError),
        "several starts": (csgraph.breadth_first_order, {"i_start": [0, 1]}, TypeError),
    },
)
def test_bad_arguments_get_scipys_exception(backend, case):
    call, options, error = case
    with pytest.raises(error):
        getattr(theirs, call.__name__)(P, **options)
    with refused(next(iter(options)), error=error):
        call(P, **options)


@each("call", CALLS)
def test_bad_matrices(backend, call):
    for shape in ((2, 3), (3,), (2, 2, 2)):
        with refused(str(shape), "square", error=ValueError):
            call(np.ones(shape))
    for part, place, value in [("indices", 1, 4), ("indices", 1, -1), ("indptr", 1, 3)]:
        broken = P.copy()
        getattr(broken, part)[place] = value
        with refused(part, error=ValueError):
            call(broken)


def test_a_result_too_large_for_the_memory(worker):
    with refused("bytes", "fewer indices", error=MemoryError):
        csgraph.dijkstra(cgo.Graph.from_edges([0], [3_000_000]))


def test_subnormal_float32_weights_are_kept(backend):
    tiny = matrix(3, [(0, 1, 1e-42), (1, 2, 0), (0, 2, 1)], np.float32)
    for graph in (tiny, cgo.Graph(tiny)):
        assert_same(csgraph.dijkstra(graph, indices=0), theirs.dijkstra(tiny, indices=0))
        assert csgraph.minimum_spanning_tree(graph).nnz == 1


def test_yen_takes_the_lightest_of_repeated_entries():
    graph = matrix(3, [(0, 1, 5), (0, 1, 1), (1, 2, 1), (1, 2, 3), (0, 2, 4), (0, 2, 1)])
    with unchanged(graph):
        assert csgraph.yen(graph, 0, 2, 5).tolist() == [1, 2]
        assert csgraph.yen(graph, 0, 2, 5, unweighted=True).tolist() == [1, 2]


def test_yen_passes_over_what_is_no_edge():
    graph = matrix(4, [(3, 0, np.nan), (0, 3, 2), (3, 0, 0.1), (0, 2, INF)])
    assert csgraph.yen(graph, 0, 3, 3, directed=False).tolist() == [0.1]
    assert csgraph.yen(sp.csr_array((2, 2)), 0, 1, 3).tolist() == []


@pytest.mark.parametrize("ends", [(4, 0, 1), (0, -1, 1), (0, 3, 0)])
def test_yen_refuses_what_scipy_would_read_or_write_out_of_bounds(ends):
    with pytest.raises(ValueError, match=r"source is 4|sink is -1|K is 0"):
        csgraph.yen(P, *ends)


@pytest.mark.parametrize("flag", [None, 2, "yes"])
def test_flags_are_taken_by_their_truth(backend, flag):
    options = {"return_predecessors": flag, "directed": flag}
    assert str(csgraph.dijkstra(P, **options)) == str(theirs.dijkstra(P, **options))
