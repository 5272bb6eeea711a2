"""Input whose meaning a careless conversion would change, and requests too large to meet."""

import numpy as np
import pytest
import scipy.sparse as sp

import cugraphops as cgo
from tests.oracles import assert_same, each, path, refused

pytestmark = pytest.mark.usefixtures("backend")


def test_a_mask_of_objects_is_a_mask():
    barriers = np.array([False, False, False, True, False], object)
    assert_same(cgo.bfs(path(5).graph(), 0, barriers=barriers), [0, 1, 2, 3, -1], np.int32)


def test_64_bit_names_stay_exact():
    names = [2**63, 2**63 + 1, 5]
    for given in (names, np.array(names, np.uint64)):
        graph = cgo.Graph.from_edges([0], [1], names=given)
        assert graph.names.tolist() == names
        assert graph.lookup([2**63 + 1, 5]).tolist() == [1, 2]


def test_text_stays_as_it_is():
    graph = cgo.Graph.from_edges(["a\0", "x" * 1000], np.array([b"a", "é".encode()]))
    assert graph.names.tolist() == ["a", "a\0", "x" * 1000, "é"]
    assert graph.names.nbytes < 1000


def test_zeros_on_a_diagonal_are_no_edges():
    matrix = sp.diags_array([[1.0, 0, 1]], offsets=[1])
    assert_same(cgo.bfs(matrix, 0), [0, 1, -1, -1], np.int32)
    assert_same(cgo.csgraph.dijkstra(cgo.Graph(matrix), indices=0), [0, 1, np.inf, np.inf])


def test_repeated_small_integers_do_not_wrap():
    matrix = sp.coo_array((np.array([200, 100], np.uint8), ([0, 0], [0, 0])))
    assert_same(cgo.CsrOperator(matrix) @ np.ones(1), [300.0])


def test_no_call_needs_scipys_matrix_classes(monkeypatch, tmp_path):
    for name in [name for name in vars(sp) if name.endswith("matrix") or "isspmatrix" in name]:
        monkeypatch.delattr(sp, name)
    dense = np.diag([2.0, 3.0], 1)
    for form in ("csr", "csc", "coo", "dia", "lil", "dok", "bsr"):
        matrix = sp.csr_array(dense).asformat(form)
        assert cgo.bfs(matrix, 0).tolist() == [0, 1, 2]
        assert_same(cgo.Graph(matrix).T.to_scipy().toarray(), dense.T)
        operator = cgo.CsrOperator(matrix)
        assert_same(operator.to_scipy().toarray(), dense)
        assert_same(operator.T @ np.eye(3), dense.T)
    assert cgo.TransportOperator(2, 3).to_scipy().shape == (5, 6)
    cgo.Graph(dense).save(tmp_path / "g.npz")
    g = cgo.read_graph(tmp_path / "g.npz")
    assert cgo.csgraph.dijkstra(g, indices=0).tolist() == [0, 2, 5]
    assert cgo.csgraph.minimum_spanning_tree(g).sum() == 5


def test_a_snapshot_is_a_copy_when_upload_gives_a_view():
    class Viewing(cgo.Backend):
        def upload(self, array):
            return array.view()

    cgo.register_backend("viewing", Viewing)
    indices = np.array([1], np.int32)
    graph = cgo.Graph.from_csr([0, 1, 1], indices, backend="viewing")
    indices[0] = 0
    assert cgo.bfs(graph, 0).tolist() == [0, 1]


REPEATING = np.lib.stride_tricks.as_strided(np.zeros(1), (2,), (0,))
REFUSED = {
    "missing end": (lambda: cgo.Graph.from_edges(["a", np.nan], ["b", "c"]), "src", "nan"),
    "number among text": (lambda: cgo.Graph.from_edges(["a", "b"], [1, "1"]), "dst", "1"),
    "missing kind": (lambda: cgo.Graph.from_edges([0, 1], [1, 0], kinds=["a", None]), "kinds"),
    "missing name": (lambda: cgo.Graph.from_edges([0], [1], names=[1.5, np.nan]), "names", "nan"),
    "directed": (lambda: cgo.Graph.from_edges([0], [1], directed=None), "directed", "None"),
    "mask as names": (lambda: path(2).graph().lookup([True, False]), "names", "boolean"),
    "pairs as axes": (lambda: cgo.BitTensor.from_indices((3, 3), [(0, 1), (2, 2)]), "tuple"),
    "repeating out": (lambda: cgo.CsrOperator(np.eye(2)).apply([1, 2], REPEATING), "out"),
    "fractional depth": (lambda: cgo.bfs(np.eye(2), 0, max_depth=np.array(1.5)), "max_depth"),
    "tensor == array": (lambda: cgo.BitTensor.zeros((2,)) == np.zeros(2), "from_dense"),
    "sparse operand": (lambda: cgo.CsrOperator(np.eye(2)).apply(sp.eye_array(2)), "x", "toarray"),
    "edge table": (lambda: cgo.Graph([["a", "b"], ["b", "c"]]), "from_edges"),
    "no sources": (lambda: cgo.depth_counts(np.eye(3), None), "sources", "range(3)"),
    "unknown dtype": (lambda: cgo.CsrOperator(np.eye(2), dtype="foo"), "dtype", "foo"),
}


@each("case", REFUSED)
def test_ambiguous_input_is_refused(case):
    call, *mentions = case
    with refused(*mentions):
        call()


TOO_LARGE = {
    "tensor": lambda: cgo.BitTensor.zeros((10**9, 10**5)),
    "depths": lambda: cgo.bfs_batch(cgo.Graph.from_edges([0], [10**6]), np.zeros(10**7, int)),
    "plan": lambda: cgo.TransportOperator(10**6, 10**6).apply_t(np.ones(2 * 10**6)),
}


@each("call", TOO_LARGE)
def test_a_result_beyond_the_memory_is_refused(call, pooled):
    with pytest.raises(MemoryError, match=r"needs [\d,]+ bytes and [\d,]+ are free"):
        call()
