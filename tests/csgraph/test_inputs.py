"""A `Graph`, a CuPy matrix or a pydata array in place of a SciPy matrix."""

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse import csgraph as theirs

import cugraphops as cgo
from cugraphops import csgraph as ours
from tests.csgraph import answers
from tests.oracles import assert_same, each, random_edges

CASE = random_edges(40, 130)
MATRIX = answers.weighted(CASE, weights=[0, 1, 2, 5, 9])
CALLS = {
    "weak": lambda lib, graph: lib.connected_components(graph),
    "strong": lambda lib, graph: lib.connected_components(graph, True, "strong", False),
    "dijkstra": lambda lib, graph: lib.dijkstra(graph, indices=[3, 0]),
    "undirected": lambda lib, graph: lib.dijkstra(graph, False, [3, 0], min_only=True),
    "hops": lambda lib, graph: lib.shortest_path(graph, unweighted=True),
    "floyd_warshall": lambda lib, graph: lib.floyd_warshall(graph, unweighted=True),
    "order": lambda lib, graph: lib.breadth_first_order(graph, 3),
    "undirected order": lambda lib, graph: lib.breadth_first_order(graph, 3, False),
    "tree": lambda lib, graph: lib.breadth_first_tree(graph, 3),
    "spanning tree": lambda lib, graph: lib.minimum_spanning_tree(graph),
}


def assert_same_result(actual, expected, resident=False):
    if isinstance(expected, tuple):
        for part, expected_part in zip(actual, expected, strict=True):
            assert_same_result(part, expected_part, resident)
    elif isinstance(expected, int):
        assert actual == expected
    elif sp.issparse(expected):
        # SciPy leaves the order within a breadth-first tree's rows to an unstable sort.
        on_host = actual.get() if resident else actual
        answers.assert_same_matrix(on_host.sorted_indices(), expected.sorted_indices())
    else:
        assert_same(actual.get() if resident else actual, expected)


@each("call", CALLS)
@pytest.mark.parametrize("directed", [True, False])
@each("weights", {"none": None, "whole": np.arange(130) * 7 % 5, "nan": [np.nan, 2.5] * 65})
def test_a_graph_is_read_as_its_scipy_matrix(backend, call, directed, weights):
    graph = CASE.graph(weights=weights, directed=directed)
    for view in (graph, graph.T, graph):
        with cgo.use_backend("numpy"), answers.answered_by(backend.replace("numpy", "scipy")):
            assert_same_result(call(ours, view), call(theirs, view.to_scipy()))


def test_a_graph_with_a_negative_weight_is_left_to_scipy(backend):
    graph = cgo.Graph.from_edges([0, 0, 1], [1, 1, 2], weights=[4, -1, 3])
    with answers.answered_by("scipy"):
        assert ours.johnson(graph, indices=0).tolist() == [0, -1, 2]


def test_the_zeros_of_a_diagonal_matrix_are_no_edges(backend):
    diagonal = sp.diags_array([1.0, 0, 1], offsets=1)
    for graph in (diagonal, cgo.Graph(diagonal)):
        assert ours.dijkstra(graph, indices=0).tolist() == [0, 1, np.inf, np.inf]


@each("call", CALLS)
def test_pydata_arrays(backend, call):
    pydata = pytest.importorskip("sparse")
    graph = pydata.COO.from_scipy_sparse(MATRIX.copy())
    found, expected = call(ours, graph), call(theirs, graph)
    assert type(found) is type(expected)
    if isinstance(expected, pydata.COO):
        found, expected = found.todense(), expected.todense()
    assert_same_result(found, expected)


@pytest.mark.gpu
@each("call", CALLS)
@pytest.mark.parametrize("form", ["csr_matrix", "csr_array", "csc_array"])
@pytest.mark.parametrize("name", ["numpy", "cuda"])
def test_a_cupy_matrix_gets_results_on_the_gpu(call, form, name):
    from cupyx.scipy import sparse

    on_host = getattr(sp, form)(MATRIX.astype(np.float32))
    with cgo.use_backend(name):
        found = call(ours, getattr(sparse, form)(on_host))
    assert_same_result(found, call(theirs, on_host), resident=True)


@pytest.mark.gpu
@each("call", CALLS)
def test_a_resident_graph_stays_on_the_gpu(call):
    import cupy

    arrays = map(cupy.asarray, (MATRIX.indptr, MATRIX.indices))
    graph = cgo.Graph.from_csr(*arrays, weights=cupy.asarray(MATRIX.data))
    expected = call(theirs, graph.to_scipy())
    call(ours, graph)  # The first call samples the weights.
    before = cgo.stats()["bytes_to_host"]
    assert_same_result(call(ours, graph), expected, resident=True)
    assert cgo.stats()["bytes_to_host"] == before


@pytest.mark.gpu
def test_dense_arrays_and_indices_on_the_gpu():
    import cupy

    found = ours.dijkstra(cupy.asarray(MATRIX.toarray()), indices=cupy.asarray([3, -1]))
    assert_same(found.get(), theirs.dijkstra(MATRIX.toarray(), indices=[3, -1]))


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["weak", "strong", "hops", "order"])
def test_weights_are_not_uploaded_where_they_are_not_needed(name):
    before = cgo.stats()["bytes_to_device"]
    with cgo.use_backend("cuda"):
        CALLS[name](ours, MATRIX)
    assert cgo.stats()["bytes_to_device"] - before < MATRIX.data.nbytes


@pytest.mark.gpu
@pytest.mark.parametrize("form", ["csr", "dia"])
def test_subnormal_float32_weights_on_the_gpu(form):
    import cupy
    from cupyx.scipy import sparse

    def path(weight):
        on_host = sp.diags_array(np.float32([weight, 1]), offsets=1, format=form)
        if form == "csr":
            return sparse.csr_matrix(on_host)
        return sparse.dia_matrix((cupy.asarray(on_host.data), cupy.asarray([1])), shape=(3, 3))

    assert ours.dijkstra(path(1e-42), indices=0).tolist() == [0, float(np.float32(1e-42)), 1]
    with pytest.warns(UserWarning, match="negative weights"):
        ours.dijkstra(path(-1e-42), indices=0, unweighted=True)
    with pytest.raises(ours.NegativeCycleError):
        ours.johnson(path(-1e-42), directed=False)
