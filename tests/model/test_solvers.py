"""The operators inside SciPy's and CuPy's iterative solvers."""

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from scipy.sparse import linalg

import cugraphops as cgo
from tests.oracles import random_matrix, random_values, refused, transport_matrix

N = 60
NS, NT = 7, 9

#: With these weights W, the matrix A W A' + I of the transport matrix A has distinct eigenvalues.
WEIGHTS = np.random.default_rng(0).uniform(0.5, 4, NS * NT)
TRANSPORT = transport_matrix(NS, NT).toarray()
NORMAL = TRANSPORT * WEIGHTS @ TRANSPORT.T + np.eye(NS + NT)


def system(solver, dtype=np.float64):
    """A well-conditioned matrix: Hermitian and positive definite, except for gmres."""
    noise = random_matrix(N, N, dtype) / 40
    off_diagonal = noise if solver == "gmres" else noise + noise.conj().T
    return sp.csr_array(off_diagonal + sp.diags(np.linspace(4, 20, N))).astype(dtype)


def start(n):
    return np.random.default_rng(1).standard_normal(n)


@pytest.mark.usefixtures("backend")
class TestSciPy:
    @pytest.mark.parametrize("solver", ["cg", "gmres"])
    @pytest.mark.parametrize("dtype", [np.float64, np.complex128])
    def test_csr_linear_systems(self, solver, dtype):
        matrix, expected = system(solver, dtype), random_values(N, dtype)
        op = cgo.CsrOperator(matrix)
        jacobi = cgo.CsrOperator(sp.diags(1 / op.diagonal()))
        x, info = getattr(linalg, solver)(op, matrix @ expected, M=jacobi, rtol=1e-10)
        assert info == 0
        assert_allclose(x, expected, atol=1e-7)

    def test_cg_in_df64(self):
        matrix, expected = system("cg", np.float32), random_values(N, np.float32)
        x, info = linalg.cg(cgo.CsrOperator(matrix, precision="df64"), matrix @ expected)
        assert (info, x.dtype) == (0, np.float32)
        assert_allclose(x, expected, atol=1e-2)

    @pytest.mark.parametrize("dtype", [np.float64, np.complex128])
    def test_csr_lsqr(self, dtype):
        matrix, b = random_matrix(N, 20, dtype, 0.4), random_values(N, dtype)
        x = linalg.lsqr(cgo.CsrOperator(matrix), b, atol=1e-13, btol=1e-13, iter_lim=200)[0]
        assert_allclose(x, np.linalg.lstsq(matrix.toarray(), b, rcond=None)[0], atol=1e-8)

    def test_csr_eigsh(self):
        matrix = system("eigsh")
        values = linalg.eigsh(cgo.CsrOperator(matrix), k=3, v0=start(N))[0]
        assert_allclose(np.sort(values), np.linalg.eigvalsh(matrix.toarray())[-3:])

    @pytest.mark.parametrize("shape", [(N, 25), (25, N)], ids=str)
    def test_csr_svds(self, shape):
        matrix = random_matrix(*shape, density=0.4)
        u, s, vt = linalg.svds(cgo.CsrOperator(matrix), k=3, v0=start(25))
        assert_allclose(np.sort(s), np.linalg.svd(matrix.toarray(), compute_uv=False)[2::-1])
        assert_allclose(matrix @ vt.T, u * s, atol=1e-8)

    @pytest.mark.parametrize("solver", ["bicg", "bicgstab", "cgs", "lgmres", "minres", "qmr"])
    def test_the_other_iterative_solvers(self, solver):
        matrix, expected = system(solver), start(N)
        x, info = getattr(linalg, solver)(cgo.CsrOperator(matrix), matrix @ expected, rtol=1e-10)
        assert info == 0
        assert_allclose(x, expected, atol=1e-6)

    @pytest.mark.parametrize(
        "solve",
        [
            linalg.spsolve,
            linalg.spsolve_triangular,
            lambda a, b: linalg.splu(a).solve(b),
            lambda a, b: linalg.spilu(a).solve(b),
            lambda a, b: linalg.factorized(a)(b),
            lambda a, b: np.linalg.solve(sp.csr_array(a).toarray(), b),
        ],
    )
    @pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
    def test_direct_solvers_name_the_call_that_works(self, solve):
        op, b = cgo.CsrOperator([[2, 0], [1, 4]]), np.array([2.0, 9.0])
        with refused("to_scipy()"):
            solve(op, b)
        assert_allclose(solve(op.to_scipy(), b), [1, 2])

    def test_numpy_names_it_too(self):
        with refused("to_scipy()"):
            np.linalg.solve(cgo.TransportOperator(2, 2), np.ones(4))

    @pytest.fixture
    def normal(self, backend):
        op = cgo.TransportOperator(NS, NT)
        return op @ cgo.CsrOperator(sp.diags(WEIGHTS)) @ op.T + cgo.CsrOperator(sp.eye(NS + NT))

    @pytest.mark.parametrize("solver", [linalg.cg, linalg.gmres])
    def test_transport_linear_systems(self, solver, normal):
        expected = start(NS + NT)
        x, info = solver(normal, NORMAL @ expected, rtol=1e-11)
        assert info == 0
        assert_allclose(x, expected, atol=1e-7)

    def test_transport_eigsh(self, normal):
        values = linalg.eigsh(normal, k=2, v0=start(NS + NT))[0]
        assert_allclose(np.sort(values), np.linalg.eigvalsh(NORMAL)[-2:])

    def test_transport_lsqr(self):
        margins = TRANSPORT @ WEIGHTS
        plan = linalg.lsqr(cgo.TransportOperator(NS, NT), margins, atol=1e-12, btol=1e-12)[0]
        assert_allclose(plan, np.linalg.pinv(TRANSPORT, 1e-10) @ margins, atol=1e-8)

    def test_transport_svds(self):
        s = linalg.svds(cgo.TransportOperator(NS, NT), k=1, v0=start(NS + NT))[1]
        assert_allclose(s, [np.sqrt(NS + NT)])


@pytest.mark.gpu
class TestCuPy:
    @pytest.fixture
    def cp(self):
        import cupy

        return cupy

    @pytest.fixture
    def solvers(self):
        import cupyx.scipy.sparse.linalg

        return cupyx.scipy.sparse.linalg

    @pytest.mark.parametrize("solver", ["cg", "gmres"])
    @pytest.mark.parametrize(
        ("dtype", "rtol"), [(np.float32, 1e-5), (np.float64, 1e-10), (np.complex128, 1e-10)]
    )
    def test_csr_linear_systems(self, solver, dtype, rtol, cp, solvers):
        matrix, expected = system(solver, dtype), random_values(N, dtype)
        op = cgo.CsrOperator(matrix, backend="cuda")
        x, info = getattr(solvers, solver)(op, cp.asarray(matrix @ expected), rtol=rtol)
        assert (info, x.dtype) == (0, dtype)
        assert_allclose(x.get(), expected, atol=1000 * rtol)

    def test_csr_eigsh(self, cp, solvers):
        matrix = system("eigsh")
        op = cgo.CsrOperator(matrix, backend="cuda")
        values = solvers.eigsh(op, k=3, v0=cp.asarray(start(N)), tol=1e-9)[0]
        assert_allclose(values.get(), np.linalg.eigvalsh(matrix.toarray())[-3:], rtol=1e-6)

    @pytest.fixture
    def normal(self, cp, solvers):
        """These solvers need a square operator, so the transport one goes in as A W A' + I."""
        op, weights = cgo.TransportOperator(NS, NT, backend="cuda"), cp.asarray(WEIGHTS)
        return solvers.LinearOperator(
            NORMAL.shape, matvec=lambda y: op @ (weights * (op.T @ y)) + y, dtype=np.float64
        )

    @pytest.mark.parametrize(("solver", "options"), [("cg", {}), ("gmres", {"restart": 10})])
    def test_transport_linear_systems(self, solver, options, normal, cp, solvers):
        expected = start(NS + NT)
        b = cp.asarray(NORMAL @ expected)
        x, info = getattr(solvers, solver)(normal, b, rtol=1e-10, maxiter=1000, **options)
        assert info == 0
        assert_allclose(x.get(), expected, atol=1e-6)

    def test_transport_eigsh(self, normal, cp, solvers):
        values = solvers.eigsh(normal, k=2, ncv=12, v0=cp.asarray(start(NS + NT)), tol=1e-9)[0]
        assert_allclose(values.get(), np.linalg.eigvalsh(NORMAL)[-2:], rtol=1e-6)
