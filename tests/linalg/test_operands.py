"""What all ten functions take, refuse and leave alone."""

import gc
import inspect
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse import linalg as theirs
from scipy.sparse.linalg import LinearOperator, aslinearoperator
from threadpoolctl import threadpool_info, threadpool_limits

import cugraphops as cgo
from cugraphops import linalg as ours
from tests.csgraph.answers import answered_by
from tests.linalg.calls import CALLS
from tests.linalg.matrices import assert_near, definite, hermitian, noise, scattered
from tests.oracles import each

A, B = definite(), noise(90)


@each("call", CALLS)
def test_a_pydata_array_is_taken_as_scipy_takes_it(call, worker):
    matrix = pytest.importorskip("sparse").COO.from_scipy_sparse(A)
    try:
        expected = call(theirs, matrix, B)
    except Exception as error:
        with pytest.raises(type(error)):
            call(ours, matrix, B)
    else:
        np.testing.assert_allclose(call(ours, matrix, B), expected, rtol=1e-5, atol=1e-7)


def test_every_name_of_scipys_is_there_with_its_parameters():
    assert ours.__all__ == theirs.__all__
    assert ours.spsolve is theirs.spsolve
    for name in CALLS:
        own, scipys = (inspect.signature(getattr(m, name)).parameters for m in (ours, theirs))
        shapes = [[(p.name, p.kind, p.default) for p in each.values()] for each in (own, scipys)]
        assert shapes[0][: len(scipys)] == shapes[1]


@each("call", CALLS)
@each(
    "form",
    {
        "csc": sp.csc_matrix,
        "lil": sp.lil_array,
        "dense": sp.csr_array.toarray,
        "ours": cgo.CsrOperator,
    },
)
def test_any_form_of_matrix(by_us, call, form):
    assert_near(call(ours, form(A), B), call(theirs, A, B), 1e-6)


@each("call", CALLS)
def test_each_run_gives_the_same_bits_and_changes_no_input(worker, call):
    matrix, b = A.copy(), B.copy()
    for array in (matrix.data, matrix.indices, matrix.indptr, b):
        array.setflags(write=False)
    assert np.array_equal(call(ours, matrix, b), call(ours, matrix, b))


def test_threads_share_an_operator_with_long_rows(worker):
    matrix = hermitian(1500, shift=60)
    operator, sides = cgo.CsrOperator(matrix), list(noise((8, 1500)))

    def solve(b):
        return ours.cg(operator, b, rtol=1e-12)[0]

    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(solve, sides)), list(map(solve, sides)))


def test_blas_gets_its_threads_back_after_solves_that_overlap(worker):
    def solve(k):
        with cgo.use_backend(worker):
            return ours.eigsh(A, k)

    with threadpool_limits(2), ThreadPoolExecutor(3) as pool:
        before = [each["num_threads"] for each in threadpool_info()]
        list(pool.map(solve, range(1, 10)))
        assert [each["num_threads"] for each in threadpool_info()] == before


def test_a_subclass_keeps_its_own_product(worker):
    class Shifted(sp.csr_array):
        def __matmul__(self, x):
            return super().__matmul__(x) + x

    x, _ = ours.cg(Shifted(A), B, rtol=1e-11)
    assert_near(A @ x + x, B, 1e-10)


def test_lobpcg_leaves_its_guesses_alone(backend):
    guesses = noise((90, 2))
    ours.lobpcg(A, guesses, Y=noise((90, 1), seed=2), tol=10)
    assert np.array_equal(guesses, noise((90, 2)))


def test_scipys_wrappers_are_seen_through(by_us):
    left, right = (scattered(*shape, complex) for shape in [(60, 40), (40, 40)])
    L, R = aslinearoperator(left), cgo.CsrOperator(right)
    operator = ((2 - 1j) * L @ (R.H + R.T) ** 2 / 30 - (3 * L).H.T).T.H
    dense, b = operator @ np.eye(40), noise(60, complex)
    x, *_ = ours.lsqr(operator, b, atol=1e-13, btol=1e-13, iter_lim=900)
    assert_near(x, np.linalg.lstsq(dense, b)[0], 1e-7)


@each("call", CALLS)
def test_a_python_function_is_left_to_scipy(worker, call):
    operator = LinearOperator(A.shape, A.dot, A.dot, A.dot, float)
    with answered_by("scipy"):
        found = call(ours, operator, B)
    assert_near(found, call(theirs, A, B), 1e-6)
    assert "an operator is a Python function" in cgo.report()


@each("call", CALLS)
@each(
    "bad",
    {
        "not square": (A[:3, :2], B),
        "a vector": (B, B),
        "text": ("A", B),
        "nothing": (None, B),
    },
)
def test_bad_input_gets_scipys_exception(backend, call, bad):
    with pytest.raises(Exception) as expected:
        call(theirs, *bad)
    with pytest.raises(expected.type):
        call(ours, *bad)


@pytest.mark.gpu
@each("call", CALLS)
@pytest.mark.parametrize("name", ["auto", "numpy"])
def test_results_stay_on_the_gpu_if_the_input_was_there(call, name):
    import cupy
    from cupyx.scipy import sparse

    with cgo.use_backend(name):
        found = call(ours, sparse.csr_matrix(A), cupy.asarray(B))
    assert_near(found.get(), call(theirs, A, B), 1e-6)


@pytest.mark.gpu
@each("call", CALLS)
def test_a_solve_gives_its_memory_back_at_once(call, pooled):
    import cupy

    pool = cupy.get_default_memory_pool()
    with cgo.use_backend("cuda"):
        call(ours, A, B)
        gc.collect()
        before = pool.used_bytes()
        call(ours, A, B)
    assert pool.used_bytes() == before
