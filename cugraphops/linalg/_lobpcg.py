"""Knyazev's LOBPCG. The blocks stay on the backend, and their Gram matrices go to LAPACK."""

import warnings
from collections.abc import Callable
from itertools import compress
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.linalg import LinAlgError, eigh

from .._arrays import floats
from .._auto.choice import Declined
from .._backends.backend import Backend
from .._base.records import Array
from . import _costs
from ._blas import one_thread
from ._problem import UNUSUAL, Problem, original

_BLURRED = 1e-13  # An eigenvalue of the Gram matrix of unit vectors.


class _Block(NamedTuple):
    """Vectors as columns, and their products. Without a matrix B, `B` is `V` itself."""

    V: Array
    A: Array
    B: Array

    def map(self, change: Callable[..., Array], *others: "_Block") -> "_Block":
        V, A, B = zip(self, *others, strict=True)
        return _Block(
            changed := change(*V), change(*A), changed if self.B is self.V else change(*B)
        )


def _whitening(gram: np.ndarray, fewest: int) -> np.ndarray:
    """The weights of an orthonormal basis of the vectors, less what rounding blurs."""
    squares = gram.diagonal().real
    scales = np.where(squares > 0, squares, np.inf) ** -0.5
    values, vectors = eigh(scales[:, None] * gram * scales)
    if np.count_nonzero(is_kept := values > _BLURRED) < fewest:
        raise LinAlgError
    return scales[:, None] * vectors[:, is_kept] / np.sqrt(values[is_kept])


class _Solver:
    def __init__(self, problem: Problem, backend: Backend, dtype: np.dtype, largest: bool) -> None:
        self._backend, self._largest, self._k = backend, largest, problem.b.shape[1]
        products = problem.products(backend, dtype, _costs.LOBPCG.vectors * self._k)
        self._A, self._B, self._M = map(products.at_once, (problem.A, problem.B, problem.M))
        self._constraints = None
        if problem.Y is not None:
            Y = problem.copy("Y", backend, dtype)
            self._constraints = (Y := self._orthonormal(Y, Y.shape[1])), self._B(Y)

    def _gram(self, left: Array, right: Array) -> np.ndarray:
        return self._backend.download(left.conj().T @ right)

    def _times(self, block: _Block, weights: np.ndarray) -> _Block:
        on_backend = self._backend.upload(np.ascontiguousarray(weights))
        return block.map(lambda columns: columns @ on_backend)

    def _orthonormal(self, vectors: Array, fewest: int = 1) -> Array:
        weights = _whitening(self._gram(vectors, self._B(vectors)), fewest)
        return vectors @ self._backend.upload(np.ascontiguousarray(weights))

    def _block(self, vectors: Array, *apart_from: tuple[Array, Array]) -> _Block:
        """An orthonormal basis of what the constraints and these other blocks leave of them."""
        for V, B in filter(None, (self._constraints, *apart_from)):
            vectors = vectors - V @ (B.conj().T @ vectors)
        vectors = self._orthonormal(vectors)
        return _Block(vectors, self._A(vectors), self._B(vectors))

    def _ritz(self, block: _Block) -> tuple[np.ndarray, np.ndarray]:
        weights = _whitening(self._gram(block.V, block.B), self._k)
        projected = weights.conj().T @ self._gram(block.V, block.A) @ weights
        values, vectors = eigh((projected + projected.conj().T) / 2)
        best = np.arange(values.size)[:: -1 if self._largest else 1][: self._k]
        return values[best], weights @ vectors[:, best]

    def start(self, vectors: Array) -> None:
        X = self._block(vectors)
        self.values, weights = self._ritz(X)
        self.X, self._directions = self._times(X, weights), list[_Block]()

    def residuals(self) -> np.ndarray:
        self._R = self.X.A - self.X.B * self._backend.upload(self.values)
        return np.sqrt(self._gram(self._R, self._R).diagonal().real)

    def step(self, is_active: np.ndarray) -> None:
        """Find the best vectors among X, its residuals, and the directions of the last step."""
        xp, places = self._backend.xp, self._backend.upload(np.flatnonzero(is_active))

        def active(columns: Array) -> Array:
            return columns if is_active.all() else xp.take(columns, places, axis=1)

        W = self._block(self._M(active(self._R)), (self.X.V, self.X.B))
        parts = [W, *(P.map(active) for P in self._directions)]
        S = self.X.map(lambda *blocks: xp.concatenate(blocks, axis=1), *parts)
        self.values, weights = self._ritz(S)
        self.X = self._times(S, weights)
        weights[: self._k] = 0
        self._directions = [self._times(S, weights)]


def _warn(when: str, norms: np.ndarray, tolerance: float) -> None:
    """It begins as SciPy's does, for the filters that scripts have."""
    message = f"{when} with accuracies \n{norms}\nnot reaching the requested tolerance {tolerance}."
    warnings.warn(message, UserWarning, stacklevel=2)


@np.errstate(all="ignore")
def _iterate(solver: _Solver, tolerance: float, most: int, leap: float) -> list[list[np.ndarray]]:
    """End on the iterate of least residual, and return the values and residuals that led there."""
    values, residuals = [solver.values], [norms := solver.residuals()]
    best, vectors, is_active = 0, solver.X.V, norms > tolerance
    while is_active.any() and len(values) <= most + 1:
        try:
            if norms.mean() > leap * residuals[best].mean():
                solver.start(solver.X.V)
                solver.residuals()
            solver.step(is_active)
        except LinAlgError:
            _warn(f"Failed at iteration {len(values) - 1}", norms, tolerance)
            break
        values.append(solver.values)
        residuals.append(norms := solver.residuals())
        if norms.mean() < residuals[best].mean():
            best, vectors = len(values) - 1, solver.X.V
        is_active &= norms > tolerance
    if norms.max() > tolerance:
        _warn(f"Exited at iteration {min(len(values) - 1, most)}", norms, tolerance)
    solver.start(vectors)
    if (norms := solver.residuals()).max() > tolerance:
        _warn("Exited postprocessing", norms, tolerance)
    return [[*values[: best + 1], solver.values], [*residuals[: best + 1], norms]]


def lobpcg(
    A: Any,
    X: Any,
    B: Any = None,
    M: Any = None,
    Y: Any = None,
    tol: float | None = None,
    maxiter: int | None = None,
    largest: bool = True,
    verbosityLevel: int = 0,
    retLambdaHistory: bool = False,
    retResidualNormsHistory: bool = False,
    restartControl: int = 20,
) -> tuple[Any, ...]:
    """Find the extreme eigenpairs of `A @ x = w * B @ x` by LOBPCG, as SciPy's function does.

    It warns if they have not converged. Unlike SciPy's, it does not change `X`.

    Parameters
    ----------
    A : sparse matrix, array, LinearOperator or callable
        A Hermitian matrix. The GPU takes SciPy's and CuPy's matrices, our operators, and SciPy's
        sums, products, scalings and transposes of those. It works in double precision.
    X : array
        The first guesses, of shape `(n, k)`.
    B : sparse matrix, array, LinearOperator or callable, optional
        A positive definite matrix, by default the identity.
    M : sparse matrix, array, LinearOperator or callable, optional
        A preconditioner, which approximates the inverse of `A`.
    Y : array, optional
        Columns to which the eigenvectors must be orthogonal, in the inner product of `B`.
    tol : float, optional
        The residual that is allowed, by default n times the root of the epsilon of `X`.
    maxiter : int, optional
        The most iterations, by default 20.
    largest : bool
        Whether to find the largest eigenvalues, or the smallest.
    verbosityLevel : int
        How much to print. Any level above 0 leaves the work to SciPy.
    retLambdaHistory, retResidualNormsHistory : bool
        Whether to return each iteration's eigenvalues too, and its residuals.
    restartControl : int
        The method starts afresh if the residuals grow by 2 to this power.

    Returns
    -------
    w : array
        The k eigenvalues, from the most extreme.
    v : array
        The eigenvectors, as columns. Both are CuPy's if `A` or `X` was on the GPU.
    lambdaHistory, residualNormsHistory : list of numpy.ndarray
        Each comes only if it was asked for.

    Raises
    ------
    ValueError
        If the shapes do not fit, or the columns of `X` or `Y` are linearly dependent.
    MemoryError
        If the work does not fit on a backend that was named.

    Examples
    --------
    >>> guesses = np.random.default_rng(0).random((12, 2))
    >>> cgo.linalg.lobpcg(np.diag(np.arange(1.0, 13)), guesses, maxiter=99)[0].round(6).tolist()
    [12.0, 11.0]
    """
    n, k = X.shape if len(getattr(X, "shape", ())) == 2 else (0, 0)
    shapes = {getattr(each, "shape", None) for each in (A, B, M) if each is not None}
    constraints = (n, 0) if Y is None else tuple(getattr(Y, "shape", ()))
    is_usual = (
        shapes == {(n, n)}
        and constraints[:-1] == (n,)
        and 0 < 5 * k <= n - constraints[1]
        and (Y is None or constraints[1] > 0)
        and isinstance(tol, Real | None)
        and isinstance(restartControl, Real)
        and (maxiter is None or (isinstance(maxiter, Integral) and maxiter >= 0))
    )

    @one_thread()
    def on_backend(problem: Problem, backend: Backend) -> Any:
        if (given := problem.array("b").dtype).char not in "fdFD":
            raise Declined(UNUSUAL)
        dtype = problem.dtype(*([] if B is None else [B.dtype]))
        working = np.result_type(dtype, np.float64)
        tolerance = float(tol if tol and tol > 0 else np.sqrt(np.finfo(given).eps) * n)
        try:
            with np.errstate(all="ignore"):
                solver = _Solver(problem, backend, working, largest)
                solver.start(problem.copy("b", backend, working))
            most = 20 if maxiter is None else maxiter
            histories = _iterate(solver, tolerance, most, 2.0**restartControl)
        except LinAlgError:
            raise Declined("the vectors are dependent or not finite") from None
        asked = compress(histories, (retLambdaHistory, retResidualNormsHistory))
        lists = ([each.astype(given).squeeze() for each in history] for history in asked)
        return solver.values.astype(np.finfo(dtype).dtype), floats.cast(solver.X.V, dtype), *lists

    def in_scipy(host: Problem) -> Any:
        guesses = host.b.copy(order="K") if isinstance(host.b, np.ndarray) else host.b
        printing = verbosityLevel, retLambdaHistory, retResidualNormsHistory
        options = tol, maxiter, largest, *printing, restartControl
        return original.lobpcg(host.A, guesses, host.B, host.M, host.Y, *options)

    refusal = "verbosityLevel is set" if verbosityLevel else UNUSUAL * (not is_usual)
    method = _costs.LOBPCG._replace(columns=k)
    return Problem(A, X, M=M, B=B, Y=Y).answer(method, on_backend, in_scipy, refusal)
