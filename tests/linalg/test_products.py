"""Sparse products, through a `CsrOperator` and through SciPy's own classes under `accelerate`."""

import numpy as np
import pytest
import scipy.sparse as sp

import cugraphops as cgo
from cugraphops._engines.products import sparse as engine
from tests.csgraph.answers import answered_by
from tests.linalg.matrices import DTYPES, accuracy, assert_near, noise, poisson, scattered
from tests.oracles import each


def with_repeats(m, n, count, seed):
    """Unsorted rows of very different lengths."""
    rng = np.random.default_rng(seed)
    indptr = np.searchsorted(np.sort(m * rng.random(count) ** 4), np.arange(m + 1))
    columns = (n * rng.random(count) ** 3).astype(int)
    return sp.csr_array((rng.standard_normal(count), columns, indptr), (m, n))


def assert_same_product(found, expected):
    assert (type(found), found.dtype, found.shape) == (
        type(expected),
        expected.dtype,
        expected.shape,
    )
    expected.sort_indices()
    for name in ("indptr", "indices", "data"):
        assert np.array_equal(getattr(found, name), getattr(expected, name)), name


PAIRS = {
    "a stencil": (poisson(6, 3), poisson(6, 3)),
    "repeats and hubs": (with_repeats(60, 90, 900, 1), with_repeats(90, 70, 900, 2)),
    "very wide": (with_repeats(30, 40, 200, 3), with_repeats(40, 300_000, 900, 4)),
    "terms that cancel": (sp.csr_array([[0.1, -0.1], [1, 2]]), sp.csr_array([[0.3, 1], [0.3, 0]])),
    "no entries": (sp.csr_array((3, 90)), scattered(90, 4)),
    "no terms": (sp.csr_array([[1.0, 0]]), sp.csr_array([[0.0], [1]])),
}


@each("pair", PAIRS)
@pytest.mark.parametrize("huge", [False, True], ids=["32-bit", "64-bit, in batches"])
def test_an_operator_times_a_matrix_has_scipys_very_values(
    backend, pair, huge, as_if_huge, monkeypatch
):
    as_if_huge(huge)
    if huge:
        monkeypatch.setattr(engine, "_TERMS_AT_ONCE", 3000)
    left, right = pair
    assert_same_product(cgo.CsrOperator(left) @ right, left @ right)


@pytest.mark.parametrize("dtype", DTYPES)
def test_an_adjoint_times_a_matrix_of_any_format(backend, dtype):
    left, right = scattered(50, 40, dtype), scattered(50, 30, np.float32).tocoo()
    found = cgo.CsrOperator(left).H.dot(right)
    assert found.dtype == dtype
    assert_near(found.toarray(), (left.conj().T @ right).toarray(), accuracy(dtype))


def test_shapes_that_do_not_fit_are_refused(backend):
    with pytest.raises(ValueError, match="matrix of 4 rows"):
        cgo.CsrOperator(scattered(3, 4)) @ scattered(3, 4)


@pytest.mark.gpu
def test_a_cupy_matrix_gives_a_cupy_matrix():
    from cupyx.scipy import sparse

    left, right = PAIRS["a stencil"]
    assert_near(
        (cgo.CsrOperator(left) @ sparse.csr_matrix(right)).get().toarray(),
        (left @ right).toarray(),
        0,
    )


@pytest.mark.parametrize("form", [sp.csr_array, sp.csc_matrix])
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int8, np.uint64, bool])
def test_accelerate_takes_scipys_own_products(worker, form, dtype):
    left = form(abs(60 * scattered(40, 50, density=0.3))).astype(dtype)
    right, block = (
        abs(60 * scattered(50, 30, density=0.3)).astype(dtype).tocoo(),
        abs(9 * noise((50, 4))).astype(dtype),
    )
    with cgo.accelerate():
        with answered_by(worker):
            found = left @ right
        dense, mirrored = left @ block, block.T @ left.T
    assert_same_product(found, left @ right)
    assert dense.dtype == dtype
    np.testing.assert_allclose(dense, left @ block, 1e-5)
    np.testing.assert_allclose(mirrored.T, left @ block, 1e-5)
    assert "_matmul_sparse" not in vars(form)


def test_integers_that_float64_cannot_hold_are_left_to_scipy(worker):
    matrix = sp.csr_array([[2**30 + 1]])
    with cgo.accelerate(), answered_by("scipy"):
        assert (matrix @ matrix).data.tolist() == [(2**30 + 1) ** 2]


def test_a_change_between_two_products_is_seen(worker):
    matrix, block = poisson(5), noise((25, 2))
    with cgo.accelerate():
        before = matrix @ block
        matrix.data *= 2
        assert_near(matrix @ block, 2 * before, 1e-15)


def test_the_report_names_the_line_that_speeds_up_a_loop():
    matrix = poisson(500)
    with cgo.accelerate():
        assert (matrix @ np.ones(500**2)).sum() == 4 * 500
    assert "A = cugraphops.CsrOperator(A)" in cgo.report()
