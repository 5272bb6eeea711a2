"""Single-precision values below 2**-126, which CuPy's compiler options would flush to zero."""

import numpy as np
import pytest
import scipy.sparse as sp

import cugraphops as cgo
from tests.oracles import assert_same, random_matrix, random_values, refused, transport_matrix

pytestmark = pytest.mark.usefixtures("backend")

TINY = 2.0**-145  # Its small whole multiples are subnormal, and add up exactly.
MODES = [("float32", "native"), ("float32", "df64"), ("complex64", "native")]


@pytest.fixture(params=["host", pytest.param("gpu", marks=pytest.mark.gpu)])
def put(request):
    """A function that moves an array to where the caller's data lives."""
    return np.asarray if request.param == "host" else pytest.importorskip("cupy").asarray


def assert_equal(found, expected):
    assert_same(found.get() if hasattr(found, "get") else found, expected)


@pytest.mark.parametrize(("dtype", "precision"), MODES)
@pytest.mark.parametrize(("a_unit", "x_unit"), [(TINY, 1), (1, TINY), (2.0**-70, 2.0**-75)])
def test_csr_products(dtype, precision, a_unit, x_unit, put):
    matrix = random_matrix(40, 300, dtype) * np.float32(a_unit)
    op = cgo.CsrOperator(matrix, precision=precision)
    for a, reference in [(op, matrix), (op.H, matrix.conj().T)]:
        block = random_values((a.shape[1], 3), dtype) * np.float32(x_unit)
        assert (reference @ block).any()
        assert_equal(a @ put(block), reference @ block)
        assert_equal(a @ put(block)[:, 1], reference @ block[:, 1])


@pytest.mark.parametrize(("dtype", "precision"), MODES)
def test_transport_products(dtype, precision, put):
    op = cgo.TransportOperator(20, 300, dtype=dtype, precision=precision)
    matrix = transport_matrix(20, 300).astype(dtype)
    for a, reference in [(op, matrix), (op.T, matrix.T)]:
        for columns in [(), (2,)]:
            x = random_values((a.shape[1], *columns), dtype) * np.float32(TINY)
            assert_equal(a @ put(x), reference @ x)


@pytest.mark.parametrize("stored", ["float32", "float64", "complex64", "complex128"])
@pytest.mark.parametrize("other", ["float32", "float64", "complex64", "complex128"])
def test_casts(stored, other, put):
    ones, x = np.eye(3, dtype=stored), random_values(3, other) * np.float32(TINY)
    small = sp.csr_array(random_values((3, 3), stored) * np.float32(TINY))
    assert_equal(cgo.CsrOperator(ones) @ put(x), ones @ x)
    assert_equal(cgo.CsrOperator(small) @ put(np.ones(3, other)), small @ np.ones(3, other))
    if np.can_cast(stored, other, "same_kind"):
        cast = cgo.CsrOperator(small, dtype=other)
        assert_same(cast.to_scipy().toarray(), small.toarray(), other)


@pytest.mark.parametrize(("dtype", "precision"), MODES)
def test_the_diagonal_with_repeated_entries(dtype, precision):
    values = random_values(3, dtype, seed=2) * np.float32(TINY)
    matrix = sp.csr_array((values, [0, 0, 1], [0, 2, 3]))
    op, diagonal = cgo.CsrOperator(matrix, precision=precision), matrix.toarray().diagonal()
    assert_same(op.diagonal(), diagonal)
    assert_same(op.H.diagonal(), diagonal.conj())


@pytest.mark.parametrize("value", [np.float32(1e-39), np.complex64(1e-39j)])
def test_they_are_set_bits(value, put):
    dense = put(np.array([0, value, -value, -0.0], value.dtype))
    assert cgo.BitTensor.from_dense(dense).to_dense().tolist() == [False, True, True, False]


@pytest.mark.parametrize("value", [np.float32(1e-39), np.complex64(1e-39j)])
def test_they_are_entries_of_a_dense_matrix(value, put):
    dense = np.array([[0, value], [-0.0, 0]], value.dtype)
    assert cgo.Graph(put(dense)).n_edges == 1
    assert_same(cgo.CsrOperator(put(dense)).to_scipy().toarray(), dense)


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", [np.float32, np.complex64])
@pytest.mark.parametrize("form", ["coo", "dia"])
def test_they_survive_the_conversion_of_a_cupy_matrix(form, dtype):
    import cupy
    from cupyx.scipy import sparse

    values, zeros = cupy.asarray(np.array([TINY, 2 * TINY], dtype)), cupy.zeros(2, np.int32)
    if form == "coo":
        matrix, row = sparse.coo_matrix((values, (zeros, zeros)), shape=(2, 2)), [3 * TINY, 0]
    else:
        matrix, row = sparse.dia_matrix((values[None], zeros[:1] + 1), shape=(2, 2)), [0, 2 * TINY]
    assert_same(cgo.CsrOperator(matrix).to_scipy().toarray(), [row, [0, 0]], dtype)


def test_the_lightest_parallel_edge_is_taken(put):
    g = cgo.Graph.from_edges([0, 0, 0], [1, 1, 1], weights=put(np.float32([3, 1, 2]) * TINY))
    assert g.to_scipy()[0, 1] == TINY
    assert cgo.csgraph.dijkstra(g, indices=0).tolist() == [0, TINY]


def test_they_are_no_node_numbers(put):
    with refused("sources", "whole numbers"):
        cgo.bfs([[1]], put(np.float32([1e-39])))
