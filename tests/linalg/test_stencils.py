"""Matrices whose rows are shifted copies of a few, which a GPU stores as just those."""

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse import linalg as theirs

import cugraphops as cgo
from tests.linalg.matrices import DTYPES, accuracy, assert_near, noise, poisson

A = poisson(17, 3, 0.25)
N = A.shape[0]


def assert_multiplies(matrix, **options):
    op = cgo.CsrOperator(matrix, **options)
    for columns in (), (3,):
        x, y = (noise((size, *columns), matrix.dtype) for size in matrix.shape[::-1])
        assert_near(op @ x, matrix @ x, accuracy(matrix.dtype))
        assert_near(op.T @ y, matrix.T @ y, accuracy(matrix.dtype))


@pytest.mark.parametrize("dtype", DTYPES)
def test_each_dtype(backend, dtype):
    assert_multiplies(A * noise(1, dtype)[0].astype(dtype))


def test_df64(backend):
    assert_multiplies(A.astype(np.float32), precision="df64")


@pytest.mark.parametrize("count", [1, 100, 300])
@pytest.mark.parametrize("change", [1e-12, 1j])
def test_no_row_is_taken_for_one_that_is_almost_the_same(backend, count, change):
    rows = np.random.default_rng(0).choice(N, count, replace=False)
    matrix = A + sp.csr_array((change * np.arange(1, count + 1), (rows, rows)), A.shape)
    assert np.array_equal(cgo.CsrOperator(matrix) @ np.ones(N), matrix @ np.ones(N))


def test_empty_rows_and_other_shapes(backend):
    assert_multiplies(sp.diags_array((np.arange(N) % 5 > 0) * 1.0) @ A)
    assert_multiplies(sp.vstack([A, sp.eye_array(N)], "csr"))
    assert_multiplies(sp.eye_array(5000, 100, k=-4990, format="csr"))


@pytest.mark.parametrize("method", ["cg", "minres", "bicgstab", "lsqr", "lsmr"])
def test_the_iterates_are_scipys(by_us, method):
    matrix, b = A + A.T, noise(N)
    options = {"iter_lim" if method == "lsqr" else "maxiter": 6}
    if not method.startswith("ls"):
        options["M"] = sp.eye_array(N, format="csr") - matrix / 50
    found, expected = (getattr(m, method)(matrix, b, **options)[0] for m in (cgo.linalg, theirs))
    assert_near(found, expected, 1e-10)
