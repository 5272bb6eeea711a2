"""The names whose work stays on the host, given a `Graph` or a NetworkX graph."""

import pickle

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse import csgraph as theirs

import cugraphops as cgo
from cugraphops import csgraph as ours
from tests.oracles import assert_same, refused

MATRIX = sp.csr_array(np.array([[0, 2, 9, 0], [0, 0, 3, 8], [0, 0, 0, 4], [1, 0, 0, 0]]))
PREDECESSORS = theirs.dijkstra(MATRIX, return_predecessors=True)[1]
NAMES = sorted(set(theirs.__all__) - {"NegativeCycleError"})
FROM_DENSE = [name for name in NAMES if "_from_" in name]
ARGUMENTS = {
    "yen": (0, 3, 3),
    "maximum_flow": (0, 3),
    "reconstruct_path": (PREDECESSORS[0],),
    "construct_dist_matrix": (PREDECESSORS,),
    **{name: (0,) for name in NAMES if "_first_" in name},
}


def plain(result):
    if isinstance(result, tuple):
        return [plain(part) for part in result]
    result = getattr(result, "flow", result)
    return np.asanyarray(result.toarray() if sp.issparse(result) else result).tolist()


@pytest.mark.parametrize("name", [name for name in NAMES if name not in FROM_DENSE])
def test_every_name_takes_a_graph(backend, name):
    arguments = ARGUMENTS.get(name, ())
    expected = plain(getattr(theirs, name)(MATRIX, *arguments))
    for graph in (MATRIX, cgo.Graph(MATRIX), cgo.Graph(MATRIX.T).T):
        assert plain(getattr(ours, name)(graph, *arguments)) == expected


def test_a_graph_by_keyword_to_a_pickled_function():
    laplacian = pickle.loads(pickle.dumps(ours.laplacian))
    found = laplacian(csgraph=cgo.Graph(MATRIX), normed=True)
    assert plain(found) == plain(theirs.laplacian(MATRIX, normed=True))


@pytest.mark.parametrize("name", FROM_DENSE)
def test_converters_of_dense_arrays_name_the_call_for_a_graph(name):
    masked = theirs.csgraph_to_masked(MATRIX)
    assert plain(getattr(ours, name)(masked)) == plain(getattr(theirs, name)(masked))
    with refused("to_scipy()", "csgraph_to_masked(graph)", error=TypeError):
        getattr(ours, name)(cgo.Graph(MATRIX))


@pytest.mark.parametrize("name", NAMES)
def test_a_networkx_graph_is_told_its_conversion(name):
    graph = pytest.importorskip("networkx").path_graph(4)
    with refused("Graph.from_networkx", error=TypeError):
        getattr(ours, name)(graph, *ARGUMENTS.get(name, ()))


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.uint64, np.bool_, np.float32])
def test_a_laplacians_degrees_do_not_wrap_round(backend, dtype):
    dense = (100 * (1 - np.eye(4))).astype(dtype)
    expected = theirs.laplacian(dense.astype(float))
    assert plain(ours.laplacian(cgo.Graph(dense))) == plain(expected)


@pytest.mark.parametrize(
    ("weights", "flow"), [(None, 2), ([2.0, 3.0, 4.0, 4.0], 5), (np.uint8([200] * 4), 400)]
)
def test_parallel_capacities_add_up(backend, weights, flow):
    graph = cgo.Graph.from_edges([0, 0, 1, 1], [1, 1, 2, 2], weights=weights)
    assert ours.maximum_flow(graph, 0, 2).flow_value == flow


@pytest.mark.parametrize("weight", [0.5, 2**30, np.inf, np.nan])
def test_capacities_that_scipy_cannot_hold(weight):
    graph = cgo.Graph.from_edges([0, 0], [1, 1], weights=[weight] * 2)
    with refused("whole numbers", "with_weights", error=ValueError):
        ours.maximum_flow(graph, 0, 1)


@pytest.mark.gpu
def test_results_from_the_gpu_go_back_in():
    import cupy

    graph = cgo.Graph(cupy.asarray(MATRIX.toarray()))
    _, predecessors = ours.dijkstra(graph, indices=0, return_predecessors=True)
    expected = theirs.reconstruct_path(MATRIX, PREDECESSORS[0])
    assert plain(ours.reconstruct_path(graph, predecessors)) == plain(expected)
    assert_same(ours.yen(graph, 0, 3, 3).get(), theirs.yen(MATRIX, 0, 3, 3))
