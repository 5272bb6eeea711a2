"""`eigsh`, `svds` and `lobpcg`, against dense decompositions and SciPy's orders."""

import warnings

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse import linalg as theirs

import cugraphops as cgo
from cugraphops import linalg as ours
from tests.csgraph.answers import answered_by
from tests.linalg.matrices import (
    DTYPES,
    accuracy,
    assert_near,
    assert_orthonormal,
    hermitian,
    noise,
    poisson,
    scattered,
)
from tests.oracles import each


def rings(count, length):
    step = sp.eye_array(length, k=1) + sp.eye_array(length, k=1 - length)
    return sp.block_diag([2 * sp.eye_array(length) - step - step.T] * count, "csr")


def assert_eigenpairs(matrix, values, vectors, within=1e-10):
    assert_orthonormal(vectors, within)
    assert abs(matrix @ vectors - vectors * values).max() <= within * abs(matrix).max()


@pytest.mark.parametrize("sigma", [None, -20, 20])
@pytest.mark.parametrize("which", ["LM", "SM", "LA", "SA", "BE"])
def test_the_eigenvalues_and_their_order_are_scipys(by_us, which, sigma):
    matrix, options = hermitian(70), {"k": 5, "which": which, "sigma": sigma, "ncv": 36}
    values, vectors = ours.eigsh(matrix, **options)
    assert_near(values, theirs.eigsh(matrix, **options)[0], 1e-10)
    assert_eigenpairs(matrix, values, vectors)
    alone = (m.eigsh(matrix, **options, return_eigenvectors=False) for m in (ours, theirs))
    assert_near(*alone, 1e-10)


@pytest.mark.parametrize("dtype", DTYPES)
def test_eigsh_in_each_dtype(by_us, dtype):
    matrix = hermitian(120, dtype)
    (values, vectors), expected = (m.eigsh(matrix, 3, which="LA") for m in (ours, theirs))
    assert (values.dtype, vectors.dtype) == (expected[0].dtype, dtype)
    assert_near(np.sort(values), np.sort(expected[0]), accuracy(dtype))
    assert_eigenpairs(matrix, values, vectors, accuracy(dtype))


@each(
    "case",
    {
        "the identity": (sp.eye_array(100), 3, "LM"),
        "zero": (sp.csr_array((50, 50)), 3, "LM"),
        "three values": (sp.diags_array(np.arange(200.0) % 3), 9, "LA"),
        "separate rings": (rings(5, 200), 6, "SA"),
        "zeros alone": (rings(5, 30), 3, "SA"),
        "a cube": (poisson(7, 3), 10, "LA"),
        "a cluster": (
            sp.diags_array(np.r_[np.linspace(0, 1, 200), 2 + 1e-9 * np.arange(5)]),
            6,
            "LA",
        ),
        "the whole space": (hermitian(12), 11, "SA"),
        "a basis of many tiles": (hermitian(300), 60, "LA"),
    },
)
@pytest.mark.parametrize("first", [lambda n: None, np.ones], ids=["no v0", "v0"])
def test_an_eigenvalue_comes_as_often_as_it_occurs(by_us, case, first):
    matrix, k, which = case
    values, vectors = ours.eigsh(matrix, k, which=which, v0=first(matrix.shape[0]))
    spectrum = np.linalg.eigvalsh(matrix.toarray())
    assert abs(values - (spectrum[:k] if which == "SA" else spectrum[-k:])).max() < 1e-11
    assert_eigenpairs(matrix.tocsr(), values, vectors)


def test_a_lone_value_does_not_hide_a_larger_one_at_the_other_end(by_us):
    values, _ = ours.eigsh(sp.diags_array(np.r_[-np.linspace(0, 1, 1999), 0.999]), 1)
    assert_near(values, np.array([-1]), 1e-12)


def test_a_column_of_timestamps_does_not_blur_the_other_singular_values(backend):
    matrix = sp.hstack([scattered(300, 90), 1.7e9 + noise((300, 1))], "csr")
    expected = np.linalg.svd(matrix.toarray())[1][3::-1]
    np.testing.assert_allclose(ours.svds(matrix, 4)[1], expected, 1e-5)


def test_lobpcg_goes_on_when_its_residuals_are_dependent(by_us):
    matrix = sp.diags_array(np.r_[5.0, 4, 3, np.ones(97)])
    assert_near(ours.lobpcg(matrix, noise((100, 5)))[0], np.array([5, 4, 3, 1, 1]), 1e-9)


@pytest.mark.parametrize("size", [2, 20, 200])
def test_v0_picks_among_the_vectors_of_a_repeated_value(by_us, size):
    half = abs(scattered(size, size, density=0.9))
    bipartite, ones = sp.block_array([[None, half], [half.T, None]]), np.ones(2 * size)
    right = np.linalg.svd(bipartite.toarray())[2][:2]
    expected = right.T @ right @ ones
    (found,) = ours.svds(bipartite, 1, v0=ones)[2]
    assert_near(found / found.sum(), expected / expected.sum(), 1e-9)


def test_a_loose_tolerance_holds_for_each_pair(by_us):
    values, vectors = ours.eigsh(matrix := poisson(20), 4, tol=1e-4)
    assert (np.linalg.norm(matrix @ vectors - vectors * values, axis=0) <= 1e-4 * values).all()
    assert_near(values, np.linalg.eigvalsh(matrix.toarray())[-4:], 1e-4)


@each(
    "case",
    {
        "sigma is inside the spectrum": (hermitian(70), {"sigma": 0.1}),
        "it has not converged in the time allowed": (poisson(1900, 1), {"sigma": 0}),
        "it needs a direct solver": (
            hermitian(70),
            {"M": sp.diags_array(np.arange(1.0, 71)).tocsc()},
        ),
        "its entries differ too much in size": (
            poisson(12) + sp.diags_array(1e20 * (np.arange(144) < 12)),
            {"sigma": 0},
        ),
        "too large or small": (1e-170 * hermitian(70), {"v0": noise(70)}),
    },
)
def test_what_a_backend_cannot_do_is_scipys(worker, case, request):
    matrix, options = case
    with answered_by("scipy"):
        values, _ = ours.eigsh(matrix, 3, **options)
    np.testing.assert_allclose(values, theirs.eigsh(matrix, 3, **options)[0], 1e-6)
    assert any(part in cgo.report() for part in request.node.callspec.id.split("-") if " " in part)


def test_too_few_restarts_raise_scipys_error(backend):
    with pytest.raises(ours.ArpackNoConvergence):
        ours.eigsh(poisson(900, 1), 3, maxiter=2)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(150, 70), (70, 150)])
def test_svds_gives_the_largest_triplets(by_us, shape, dtype):
    u, s, vh = ours.svds(matrix := scattered(*shape, dtype), 5)
    assert (u.dtype, s.dtype, vh.dtype) == (dtype, np.finfo(dtype).dtype, dtype)
    assert_near(s, np.linalg.svd(matrix.toarray())[1][4::-1], accuracy(dtype))
    assert_near(matrix @ vh.conj().T, u * s, accuracy(dtype))
    assert_near(u.conj().T @ matrix, s[:, None] * vh, accuracy(dtype))
    assert_orthonormal(u, accuracy(dtype))


@pytest.mark.parametrize("solver", ["arpack", "lobpcg", "propack"])
def test_svds_returns_the_parts_that_were_asked_for(by_us, solver):
    matrix = scattered(70, 150)
    u, s, vh = ours.svds(matrix, 3, solver=solver)
    found = [
        ours.svds(matrix, 3, solver=solver, return_singular_vectors=r) for r in (False, "u", "vh")
    ]
    np.testing.assert_equal(found, [s, (u, s, None), (None, s, vh)])


def test_more_singular_values_than_the_rank(by_us):
    u, s, vh = ours.svds(sp.diags_array([[2.0] * 3 + [0] * 27], offsets=[0], shape=(30, 50)), 4)
    assert abs(s - [0, 2, 2, 2]).max() < 1e-14
    assert_orthonormal(u)
    assert_orthonormal(vh.T)


def test_the_smallest_singular_values_are_scipys(worker):
    with answered_by("scipy"):
        s = ours.svds(
            sp.diags_array(np.arange(1.0, 21)), 2, which="SM", return_singular_vectors=False
        )
    assert_near(s, np.array([1, 2]), 1e-9)


def with_warnings(call):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return call(), [str(each.message).partition(" with")[0] for each in caught]


@pytest.mark.parametrize("largest", [True, False])
@each(
    "options",
    {
        "cut short": {"maxiter": 4},
        "converged": {"maxiter": 90, "tol": 1e-3},
        "B, M and Y": {
            "B": sp.diags_array(np.linspace(1, 2, 150)),
            "M": sp.diags_array(np.linspace(1, 0.8, 150)),
            "Y": noise((150, 2), seed=8),
            "maxiter": 9,
        },
    },
)
def test_lobpcg_takes_scipys_steps(by_us, options, largest):
    matrix, guesses = hermitian(150), noise((150, 3))
    options = options | {"retLambdaHistory": True, "retResidualNormsHistory": True}
    found, said = with_warnings(lambda: ours.lobpcg(matrix, guesses, largest=largest, **options))
    expected, they_said = with_warnings(
        lambda: theirs.lobpcg(matrix, guesses, largest=largest, **options)
    )
    assert said == they_said
    for part, expected_part in zip(found, expected, strict=True):
        assert_near(abs(np.array(part)), abs(np.array(expected_part)), 1e-5)


@pytest.mark.parametrize("dtype", DTYPES)
def test_lobpcg_in_each_dtype(by_us, dtype):
    matrix, within = hermitian(100, dtype), 10 * accuracy(dtype)
    values, vectors = ours.lobpcg(matrix, noise((100, 2), dtype), tol=within, maxiter=300)
    assert (values.dtype, vectors.dtype) == (np.finfo(dtype).dtype, dtype)
    assert_near(values, np.linalg.eigvalsh(matrix.toarray())[:-3:-1], within)
    assert_eigenpairs(matrix, values, vectors, within)
