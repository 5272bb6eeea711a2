"""Pickles round-trip, hold no backend, and stay readable by later releases."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest

import cugraphops as cgo
from tests.oracles import assert_same, each, random_bits

FIXTURES = Path(__file__).parents[1] / "fixtures"


def released(name):
    """What an earlier release pickled. Users hold such files: never regenerate them."""
    return pickle.loads((FIXTURES / f"{name}_v1.pickle").read_bytes())


def labelled_graph(**options):
    return cgo.Graph.from_edges(
        ["main", "parse", "parse", "main", "main"],
        ["parse", "main", "eval", "parse", "main"],
        weights=[2.5, 1.0, 0.0, 1.5, 4.0],
        kinds=["call", "return", "data", "data", "data"],
        call_sites=[1, -1, 0, 0, 0],
        names=["main", "parse", "unused", "eval"],
        **options,
    )


def describe(g):
    """All that the public API shows of a graph."""
    matrix = g.to_scipy()
    return (
        (g.n_nodes, g.n_edges, g.kind_names, g.names.tolist(), g.lookup(g.names).tolist()),
        (matrix.nnz, matrix.toarray().tolist(), g.T.to_scipy().toarray().tolist()),
        [cgo.bfs_batch(g, range(g.n_nodes), allow=k).tolist() for k in (None, *g.kind_names)],
    )


GRAPHS = {
    "labelled": labelled_graph,
    "transposed": lambda: labelled_graph().T,
    "undirected": lambda: labelled_graph(directed=False),
    "undirected transposed": lambda: labelled_graph(directed=False).T,
    "bare": lambda: cgo.Graph.from_csr([0, 2, 2], [1, 1]),
    "empty": lambda: cgo.Graph.from_edges([], []),
}


@each("make", GRAPHS)
def test_graphs_round_trip(make, backend):
    g = make()
    unused = pickle.dumps(g)
    expected = describe(g)
    assert describe(pickle.loads(unused)) == describe(copy.deepcopy(g)) == expected
    assert len(pickle.dumps(g)) == len(unused), "what a graph builds on first use stays out"


@pytest.mark.parametrize("shape", [(0,), (70,), (9, 33), (5, 3, 7)], ids=str)
def test_bit_tensors_round_trip(shape, backend):
    dense = random_bits(shape)
    assert_same(pickle.loads(pickle.dumps(cgo.BitTensor.from_dense(dense))).to_dense(), dense)


@each("make", {"graph": labelled_graph, "tensor": lambda **on: cgo.BitTensor.zeros((3,), **on)})
def test_a_pickle_loads_on_the_current_backend(make, backend):
    assert pickle.loads(pickle.dumps(make(backend="numpy"))).backend == backend
    data = pickle.dumps(make())
    assert b"cupy" not in data
    with cgo.use_backend("numpy"):
        assert pickle.loads(data).backend == "numpy"


def test_a_version_1_pickle_still_loads(backend):
    g = released("graph")
    assert g.backend == backend
    assert describe(g) == describe(labelled_graph())
    assert g.__getstate__()["call_sites"].tolist() == [1, 0, 0, -1, 0]


def test_a_version_1_bit_tensor_still_loads(backend):
    tensor = released("bittensor")
    assert (type(tensor), tensor.backend) == (cgo.BitTensor, backend)
    assert_same(tensor.to_dense(), np.arange(5 * 3 * 13).reshape(5, 3, 13) % 7 < 2)
    assert (tensor | ~tensor).count() == 5 * 3 * 13


def test_version_1_findings_still_load_and_round_trip():
    old = released("findings")
    for found in (old, pickle.loads(pickle.dumps(old)), copy.deepcopy(old)):
        assert (type(found), found.truncated) == (cgo.Findings, True)
        assert_same(found.source, [1, 1, 0], np.int32)
        assert_same(found.sink, [2, 3, 2], np.int32)
        assert_same(found.depth, [1, 2, 2], np.int32)
        assert_same(found.source_index, [0, 0, 1], np.int64)


STORED = {
    "graph": labelled_graph,
    "tensor": lambda: cgo.BitTensor.zeros((3,)),
    "findings": lambda: cgo.reachability(labelled_graph(), 0, 1),
}


@each("make", STORED)
def test_a_later_format_is_refused(make, backend):
    stored = make()
    with pytest.raises(ValueError, match=r"version 9.*upgrade"):
        stored.__setstate__({**stored.__getstate__(), "version": 9})


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda op: pickle.loads(pickle.dumps(op))]
)
def test_a_csr_operator_and_its_adjoint_come_back(backend, clone):
    matrix, x = np.complex64([[1, 2j, 0], [0, 3, 4]]), np.complex64([1, 1j])
    op = cgo.CsrOperator(matrix)
    assert_same(clone(op).to_scipy().toarray(), matrix, np.complex64)
    assert_same(clone(op.H) @ x, matrix.conj().T @ x, np.complex64)
    assert clone(op).backend == backend


def test_a_version_1_operator_still_loads_with_its_precision(backend):
    assert (released("csroperator") @ np.ones(3, np.float32)).tolist() == [1, 2]


def test_a_transport_operator_is_not_pickled():
    with pytest.raises(TypeError, match="make a new one"):
        pickle.dumps(cgo.TransportOperator(2, 2))
