"""`cg`, `minres`, `bicgstab` and `gmres`, against SciPy and the true residual."""

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse import linalg as theirs

from cugraphops import linalg as ours
from tests.linalg.matrices import DTYPES, accuracy, assert_near, definite, hermitian, noise, poisson

each_method = pytest.mark.parametrize("method", ["cg", "minres", "bicgstab", "gmres"])
by_residual = pytest.mark.parametrize("method", ["cg", "bicgstab", "gmres"])
A, B = poisson(12), noise(144)


def both(method, *arguments, **options):
    return [getattr(module, method)(*arguments, **options) for module in (ours, theirs)]


@each_method
@pytest.mark.parametrize("dtype", DTYPES)
def test_each_dtype_is_solved_in_its_own_type(by_us, method, dtype):
    matrix, x = definite(dtype), noise(90, dtype)
    found, info = getattr(ours, method)(matrix, matrix @ x, rtol=accuracy(dtype) / 10)
    assert (info, found.dtype) == (0, dtype)
    assert_near(found, x, 100 * accuracy(dtype))


@each_method
@pytest.mark.parametrize("start", [None, "Mb", noise((144, 1), seed=5)], ids=["0", "Mb", "x0"])
@pytest.mark.parametrize("maxiter", [3, None])
def test_the_iterates_and_info_are_scipys(by_us, method, start, maxiter):
    matrix = A + sp.diags_array(np.linspace(0, 5, 144))
    options = {"M": sp.diags_array(1 / matrix.diagonal()), "maxiter": maxiter, "rtol": 1e-9}
    options |= {"restart": 4} if method == "gmres" else {}
    (x, info), (expected, expected_info) = both(method, matrix, B[:, None], start, **options)
    assert info == expected_info
    assert_near(x, expected, 1e-8)


@pytest.mark.parametrize(
    ("method", "kind"),
    [(m, None) for m in ("cg", "minres", "bicgstab")]
    + [("gmres", kind) for kind in ("x", "pr_norm", "legacy")],
)
def test_a_callback_gets_what_scipys_does(by_us, method, kind):
    calls = {ours: [], theirs: []}
    for module, got in calls.items():
        options = {"callback_type": kind, "restart": 6, "maxiter": 40} if kind else {}
        getattr(module, method)(A, B, callback=lambda x, got=got: got.append(np.copy(x)), **options)
    assert len(calls[theirs]) > 5
    assert_near(np.array(calls[ours]), np.array(calls[theirs]), 1e-7)


@pytest.mark.parametrize("method", ["bicgstab", "gmres"])
def test_a_system_with_no_symmetry(by_us, method):
    matrix = poisson(12, convection=0.4)
    x, info = getattr(ours, method)(matrix, B, rtol=1e-11)
    assert info == 0
    assert_near(matrix @ x, B, 1e-11)


@pytest.mark.parametrize("start", [None, noise(90, seed=3)], ids=["0", "x0"])
def test_minres_solves_a_shifted_indefinite_system(backend, start):
    matrix, b = hermitian(90), noise(90)
    x, info = ours.minres(matrix, b, start, shift=0.7, rtol=1e-13)
    assert info == 0
    assert_near(matrix @ x - 0.7 * x, b, 1e-8)


@each_method
def test_a_singular_system_that_has_a_solution(by_us, method):
    laplacian = A - sp.diags_array(A.sum(axis=1))
    x, info = getattr(ours, method)(laplacian, b := B - B.mean(), rtol=1e-10)
    assert info == 0
    assert_near(laplacian @ x, b, 1e-7)


@by_residual
@pytest.mark.parametrize(("dtype", "rtol"), [(np.float32, 1e-7), (np.float64, 1e-17)])
def test_a_tolerance_below_rounding_error_is_not_reported_as_met(by_us, method, dtype, rtol):
    b = np.ones(144, dtype) + B.astype(dtype) / 9
    x, info = getattr(ours, method)(A.astype(dtype), b, rtol=rtol, maxiter=60)
    assert info != 0
    assert_near(A @ x, b, accuracy(dtype))


@by_residual
def test_convergence_on_a_badly_scaled_system_is_true(by_us, method):
    scales = sp.diags_array(np.logspace(-4, 4, 144))
    matrix = sp.csr_array(scales @ A @ scales)
    jacobi = sp.diags_array(1 / matrix.diagonal())
    options = {"M": jacobi, "rtol": 1e-10} | ({"restart": 144} if method == "gmres" else {})
    x, info = getattr(ours, method)(matrix, b := matrix @ B, **options)
    assert info == 0
    assert_near(matrix @ x, b, 1.01e-10)


def test_gmres_refines_the_answer_after_it_has_exhausted_the_space(by_us):
    left, right = (np.linalg.qr(noise((6, 6), seed=seed))[0] for seed in (1, 2))
    matrix = left * np.logspace(0, 3, 6) @ right
    x, info = ours.gmres(matrix, b := matrix @ noise(6), x0=1e6 * noise(6, seed=1), rtol=1e-13)
    assert info == 0
    assert_near(matrix @ x, b, 1.1e-13)


@each_method
def test_nan_is_never_convergence(by_us, method):
    x, info = getattr(ours, method)(A, np.where(np.arange(144) == 7, np.nan, B))
    assert info != 0
    assert x.shape == B.shape


@each_method
def test_nothing_to_do(by_us, method):
    solve = getattr(ours, method)
    for b, start, expected in [(0 * B, B, 0 * B), (B, B, B), (B, None, B)]:
        x, info = solve(sp.eye_array(144), b, start)
        assert info == 0
        assert_near(x, expected, 1e-14)


def test_a_small_right_hand_side_is_no_breakdown(backend):
    x, info = ours.bicgstab(sp.diags_array([2.0, 4, 5]), 1e-17 * np.array([2, 8, 15]))
    assert info == 0
    assert_near(x, 1e-17 * np.array([1, 2, 3]), 1e-5)


def test_a_small_right_hand_side_with_a_large_guess(backend):
    x, info = ours.bicgstab(poisson(5, 1), np.full(5, 1e-160), np.ones(5), atol=1e-8)
    assert info == 0
    assert abs(x).max() < 1e-7


def test_a_breakdown_has_scipys_info(by_us):
    (_, info), (_, expected) = both("bicgstab", sp.csr_array([[0.0, 1], [-1, 0]]), [1, 0])
    assert info == expected < 0


def test_minres_refuses_an_indefinite_preconditioner(backend):
    with pytest.raises(ValueError, match="indefinite preconditioner"):
        ours.minres(A, B, M=-sp.eye_array(144))
