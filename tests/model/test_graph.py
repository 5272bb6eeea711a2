"""Building a Graph, reading it back, and the input it refuses."""

import numpy as np
import pytest
import scipy.sparse as sp

import cugraphops as cgo
from tests.oracles import assert_same, each, refused

pytestmark = pytest.mark.usefixtures("backend")

DENSE = np.array([[0, 2, 0, 0], [0, 0, 3, 0], [0, 0, 0, 4], [0, 0, 0, 0]])
FORMATS = ["csr", "csc", "coo", "lil", "dok", "bsr"]
MATRICES = {
    **{f"{f}_array": sp.csr_array(DENSE).asformat(f) for f in FORMATS},
    **{f"{f}_matrix": getattr(sp, "csr_matrix", sp.csr_array)(DENSE).asformat(f) for f in FORMATS},
    "dia_array": sp.dia_array(DENSE),
    "dense": DENSE,
    "fortran": np.asfortranarray(DENSE, np.float32),
    "strided": np.repeat(DENSE, 2, axis=1)[:, ::2],
    "list": DENSE.tolist(),
}


@each("matrix", MATRICES)
def test_every_matrix_form_gives_the_same_graph(matrix, backend):
    g = cgo.Graph(matrix)
    assert (g.n_nodes, g.n_edges, g.backend, g.kind_names) == (4, 3, backend, ())
    assert isinstance(g.to_scipy(), sp.csr_array)
    assert g.to_scipy().toarray().tolist() == DENSE.tolist()
    assert cgo.bfs(g, 1).tolist() == cgo.bfs(matrix, 1).tolist() == [-1, 0, 1, 2]


@pytest.mark.parametrize("weight", [0.0, np.nan, -np.inf, -3.0])
@pytest.mark.parametrize("form", ["csr", "csc", "coo"])
def test_a_stored_entry_is_an_edge_whatever_its_value(weight, form):
    g = cgo.Graph(sp.csr_array(([weight, 5], [1, 2], [0, 1, 2, 2]), shape=(3, 3)).asformat(form))
    assert g.n_edges == g.to_scipy().nnz == 2
    assert cgo.bfs(g, 0).tolist() == [0, 1, 2]


def test_zero_nan_and_infinity_are_no_edges_in_a_dense_array():
    dense = np.zeros((6, 6))
    dense[0, 1:] = 1e-300, np.nan, -0.0, np.inf, -np.inf
    assert cgo.bfs(dense, 0).tolist() == [0, 1, -1, -1, -1, -1]


def test_repeated_coo_entries_are_summed_in_a_copy():
    coo = sp.coo_array(([2.0, 3.0], ([0, 0], [1, 1])), shape=(2, 2))
    g = cgo.Graph(coo)
    assert (g.n_edges, g.to_scipy()[0, 1]) == (1, 5)
    assert coo.data.tolist() == [2, 3]


def test_repeated_csr_entries_are_parallel_edges():
    csr = sp.csr_array(([3.0, 2.0], [1, 1], [0, 2, 2]), shape=(2, 2))
    g = cgo.Graph(csr)
    assert (g.n_edges, g.to_scipy().nnz, g.to_scipy()[0, 1]) == (2, 1, 2)
    assert cgo.bfs(g, 0).tolist() == [0, 1]
    assert csr.data.tolist() == [3, 2]


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", ">i4"])
def test_read_only_strided_unsorted_indices_of_any_width(dtype):
    indptr, indices = (np.repeat(a, 2).astype(dtype)[::2] for a in ([0, 3, 3, 4], [2, 0, 2, 1]))
    indptr.flags.writeable = indices.flags.writeable = False
    g = cgo.Graph.from_csr(indptr, indices)
    assert g.n_edges == 4
    assert g.to_scipy().toarray().tolist() == [[1, 0, 1], [0, 0, 0], [0, 1, 0]]
    assert cgo.bfs(g, indices[:1]).tolist() == [-1, 1, 0]
    assert indices.tolist() == [2, 0, 2, 1]


def test_edge_attributes_follow_their_edges():
    g = cgo.Graph.from_edges([2, 0, 1, 0], [3, 2, 2, 1], weights=[5, 6, 7, 8], kinds=[1, 2, 1, 1])
    assert g.to_scipy().toarray().tolist() == [[0, 8, 6, 0], [0, 0, 7, 0], [0, 0, 0, 5], [0] * 4]
    assert (g.T.to_scipy() != g.to_scipy().T).nnz == 0
    assert cgo.bfs(g, 0, allow=1).tolist() == [0, 1, 2, 3]
    assert cgo.bfs(g.T, 3, allow=1).tolist() == [3, 2, 1, 0]
    assert cgo.bfs(g.T, 3, barriers=2).tolist() == [-1, -1, 1, 0]
    assert cgo.bfs(g.T.T, 0).tolist() == [0, 1, 1, 2]


def test_isolated_nodes_stay():
    g = cgo.Graph.from_edges([1, 4], [4, 2], n_nodes=6)
    assert cgo.bfs(g, 1).tolist() == [-1, 0, 2, -1, 1, -1]
    assert cgo.Graph.from_edges([1, 4], [4, 2]).n_nodes == 5


def test_undirected_adds_the_reverse_of_all_but_self_loops():
    options = {"weights": [2, 3, 4], "kinds": ["a", "a", "b"], "directed": False}
    for g in (
        cgo.Graph.from_edges([0, 1, 1], [1, 1, 2], **options),
        cgo.Graph.from_csr([0, 1, 3, 3], [1, 1, 2], **options),
    ):
        assert g.n_edges == g.T.n_edges == 5
        assert g.to_scipy().toarray().tolist() == [[0, 2, 0], [2, 3, 4], [0, 4, 0]]
        assert cgo.bfs(g, 2, allow="b").tolist() == [-1, 1, 0]
    both_ways = cgo.Graph([[0, 5], [2, 0]], directed=False)
    assert both_ways.n_edges == 4
    assert both_ways.to_scipy().toarray().tolist() == [[0, 2], [2, 0]]


def test_strings_are_numbered_in_sorted_order():
    g = cgo.Graph.from_edges(["main", "parse"], ["parse", "eval"])
    assert g.names.tolist() == g.T.names.tolist() == ["eval", "main", "parse"]
    assert g.lookup(["parse", "eval", "parse"]).tolist() == [2, 0, 2]
    assert cgo.bfs(g, g.lookup(["main"])).tolist() == [2, 0, 1]
    with refused("exec", "zip", error=KeyError):
        g.lookup(["main", "exec", "zip"])


def test_strings_are_numbered_as_in_names():
    g = cgo.Graph.from_edges(["b"], ["a"], names=["c", "b", "a"])
    assert g.lookup(["a", "b", "c"]).tolist() == [2, 1, 0]
    assert cgo.bfs(g, 1).tolist() == [-1, 0, 1]


def test_names_are_the_node_numbers_unless_given():
    g = cgo.Graph(DENSE)
    assert g.names.tolist() == [0, 1, 2, 3]
    assert g.lookup([3, 0]).tolist() == [3, 0]
    assert g.lookup([]).tolist() == []
    with refused("17", error=KeyError):
        g.lookup([17])
    assert cgo.Graph.from_csr([0, 1, 1], [1], names=[70, 50]).lookup([50]).tolist() == [1]


def test_pandas_columns():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame({"a": ["x", "y"], "b": ["y", "z"], "kind": ["use", "def"], "w": [1, 2]})
    g = cgo.Graph.from_edges(frame.a, frame.b, kinds=frame.kind.astype("category"), weights=frame.w)
    assert g.names.tolist() == ["x", "y", "z"]
    assert cgo.bfs(g, pd.Series(g.lookup(frame.a[:1])), allow="use").tolist() == [0, 1, -1]


def test_up_to_32_kind_names_get_bits_in_sorted_order():
    names = [f"k{i:02}" for i in range(32)]
    g = cgo.Graph.from_edges([0] * 32, range(32, 0, -1), kinds=names[31::-1])
    assert g.kind_names == g.T.kind_names == tuple(names[:32])
    for allow in (2**31 + 1, ["k00", "k31"]):
        assert np.flatnonzero(cgo.closure(g, 0, allow=allow)).tolist() == [0, 1, 32]


def test_a_graph_is_a_snapshot():
    indptr, indices = np.int32([0, 1, 2, 2]), np.int32([1, 2])
    weights, kinds, names = np.ones(2), np.ones(2, np.uint32), np.arange(3)
    g = cgo.Graph.from_csr(indptr, indices, weights=weights, kinds=kinds, names=names)
    exported = g.to_scipy()
    for array in (indptr, indices, weights, kinds, names, exported.data, exported.indices):
        array[:] = 0
    assert cgo.bfs(g, 0, allow=1).tolist() == cgo.bfs(g.T, 2).tolist()[::-1] == [0, 1, 2]
    assert g.to_scipy().toarray().tolist() == [[0, 1, 0], [0, 0, 1], [0, 0, 0]]
    assert g.names.tolist() == [0, 1, 2]
    with pytest.raises(AttributeError):
        g.n_nodes = 7


def test_one_off_calls_see_a_matrix_changed_in_place():
    matrix = sp.csr_array(DENSE)
    first = cgo.bfs(matrix, 0)
    matrix.indices[0] = 3
    assert cgo.bfs(matrix, 0).tolist() == [0, -1, -1, 1]
    assert first.tolist() == [0, 1, 2, 3]


def test_graphs_with_no_nodes():
    for g in (
        cgo.Graph(np.zeros((0, 0))),
        cgo.Graph(sp.csr_array((0, 0)), directed=False),
        cgo.Graph.from_csr([0], []),
        cgo.Graph.from_edges([], []),
    ):
        assert (g.n_nodes, g.n_edges, g.T.n_nodes, g.to_scipy().shape) == (0, 0, 0, (0, 0))
        assert_same(cgo.bfs(g, []), [], np.int32)


@pytest.mark.parametrize(
    ("indptr", "indices", "mentions"),
    [
        ([], [], ["indptr"]),
        ([1, 2, 2], [0, 1], ["indptr", "1"]),
        ([0, 9, 2], [0, 1], ["indptr", "9"]),
        ([0, -5, 2], [0, 1], ["indptr", "-5"]),
        ([0, 1, 7], [0, 1], ["indptr", "7"]),
        ([0, 1, 1], [0, 1], ["indptr"]),
        ([0, 2**32 + 1, 2], [0, 1], ["indptr", str(2**32 + 1)]),
        ([0, 0.5, 2], [0, 1], ["indptr", "0.5"]),
        ([[0, 1, 2]], [0, 1], ["indptr", "(1, 3)"]),
        ([0, 1, 2], [0, 2], ["indices", "2"]),
        ([0, 1, 2], [0, -1], ["indices", "-1"]),
        ([0, 1, 2], [0, 2**32], ["indices", str(2**32)]),
        ([0, 1, 2], [0, 0.5], ["indices", "0.5"]),
        ([0, 1, 2], [[0], [1]], ["indices", "(2, 1)"]),
    ],
)
def test_malformed_csr_is_refused(indptr, indices, mentions):
    with refused(*mentions):
        cgo.Graph.from_csr(indptr, indices)


@pytest.mark.parametrize("build", [cgo.Graph, cgo.CsrOperator])
@pytest.mark.parametrize("form", ["csr", "csc"])
@pytest.mark.parametrize(("part", "value"), [("indices", 99), ("indices", -7), ("indptr", 99)])
def test_a_corrupt_scipy_matrix_is_refused(build, form, part, value):
    matrix = sp.csr_array(DENSE).asformat(form)
    getattr(matrix, part)[1] = value
    with refused(str(value), error=ValueError):
        build(matrix)


@pytest.mark.parametrize(
    "matrix", [np.ones((2, 3)), sp.csr_array((3, 2)), np.ones(4), np.ones((2, 2, 2))]
)
def test_a_matrix_must_be_square(matrix):
    with refused("matrix", str(matrix.shape), error=ValueError):
        cgo.Graph(matrix)


@pytest.mark.parametrize("matrix", [None, "graph.mtx", {0: [1]}, [["a", "b"], ["c", "d"]]])
def test_what_is_no_matrix_is_refused(matrix):
    with refused("matrix"):
        cgo.Graph(matrix)


@pytest.mark.parametrize(
    ("change", "mentions"),
    [
        ({"src": [0, -4]}, ["src", "-4"]),
        ({"src": [0, 1.5]}, ["src", "1.5"]),
        ({"src": [0, np.nan]}, ["src", "nan"]),
        ({"dst": [1, 2**32 + 1]}, ["dst", str(2**32 + 1)]),
        ({"dst": [1, 8], "n_nodes": 3}, ["dst", "8"]),
        ({"dst": [1]}, ["dst"]),
        ({"n_nodes": -1}, ["n_nodes", "-1"]),
        ({"n_nodes": 3.5}, ["n_nodes", "3.5"]),
        ({"weights": [1.0]}, ["weights"]),
        ({"kinds": [1, 2, 4]}, ["kinds"]),
        ({"kinds": [1, -1]}, ["kinds", "-1"]),
        ({"kinds": [1, 2**32]}, ["kinds", str(2**32)]),
        ({"call_sites": [1]}, ["call_sites"]),
        ({"call_sites": [1, 0.5]}, ["call_sites", "0.5"]),
        ({"names": ["a", "b"], "n_nodes": 3}, ["names"]),
        ({"src": ["a"], "dst": ["stranger"], "names": ["a", "b"]}, ["stranger"]),
    ],
    ids=str,
)
def test_malformed_edge_lists_are_refused(change, mentions):
    with refused(*mentions):
        cgo.Graph.from_edges(**{"src": [0, 1], "dst": [1, 2], **change})


@pytest.mark.parametrize("names", [[1, 5, 5], [5, 1, 5]], ids=["sorted", "unsorted"])
def test_ids_given_as_names_may_not_repeat(names):
    with refused("names repeats 5"):
        cgo.Graph.from_edges([0], [1], names=names)
