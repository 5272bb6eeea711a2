"""Knyazev's LOBPCG. The blocks stay on the backend, and their Gram matrices go to LAPACK."""

import warnings
from collections.abc import Callable
from itertools import compress, islice
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.linalg import LinAlgError, eigh
from scipy.linalg import get_lapack_funcs

from .._arrays import floats
from .._auto.choice import Declined
from .._backends.backend import Backend
from .._base.records import Array
from . import _costs
from ._blas import one_thread
from ._problem import UNUSUAL, Problem, original

_BLURRED = 1e-11  # An eigenvalue of the Gram matrix of unit vectors.


class _Block(NamedTuple):
    """Vectors as rows, and their products. Without a matrix B, `B` is `V` itself."""

    V: Array
    A: Array
    B: Array

    def map(self, change: Callable[[Array], Array]) -> "_Block":
        V = change(self.V)
        return _Block(V, change(self.A), V if self.B is self.V else change(self.B))


def _whitening(gram: np.ndarray, fewest: int, is_wanted: Any = True) -> np.ndarray:
    """The weights of an orthonormal basis of the wanted vectors, less what rounding blurs."""
    squares = gram.diagonal().real
    used = np.flatnonzero(is_wanted & ~(squares <= 0))
    if used.size < fewest:
        raise LinAlgError
    if used.size < len(gram):
        found = _whitening(gram.take(used, 0).take(used, 1), fewest)
        weights = np.zeros((len(gram), found.shape[1]), gram.dtype)
        weights[used] = found
        return weights
    scales = 1 / np.sqrt(squares[:, None])
    unit = scales * gram * scales.T
    # Cholesky's factor is quicker than the eigenvectors, and serves if nothing is blurred.
    factorise, invert = get_lapack_funcs(("potrf", "trtri"), (unit,))
    factor, has_failed = factorise(unit)
    found = invert(factor)[0]
    if has_failed or not np.vdot(found, found).real < 1 / _BLURRED:
        values, vectors = eigh(unit)
        found = vectors[:, values > _BLURRED] / np.sqrt(values[values > _BLURRED])
    if found.shape[1] < fewest:
        raise LinAlgError
    return scales * found


class _Solver:
    """The rows of `_span` are X, the directions of the last step if there was one, and then W."""

    def __init__(self, problem: Problem, backend: Backend, dtype: np.dtype, largest: bool) -> None:
        self._backend, self._largest, self._k = backend, largest, problem.b.shape[1]
        self._shape, self._dtype = (3 * self._k, problem.b.shape[0]), dtype
        products = problem.products(backend, dtype, _costs.LOBPCG.vectors * self._k)

        def on_rows(operand: Any) -> Callable[[Array], Array]:
            apply, contiguous = products.at_once(operand), backend.xp.ascontiguousarray
            return lambda rows: rows if operand is None else apply(contiguous(rows.T)).T

        self._A, self._B, self._M = map(on_rows, (problem.A, problem.B, problem.M))
        self._constraints = None
        if problem.Y is not None:
            Y = problem.copy("Y", backend, dtype).T
            Y = self._combined(Y, _whitening(self._grams((Y, self._B(Y)))[0], len(Y)))
            self._constraints = Y, self._B(Y)

    def _grams(self, *pairs: tuple[Array, Array]) -> np.ndarray:
        """Of blocks of one size, with a single wait for the backend."""
        size = len(pairs[0][0])
        found = self._backend.xp.empty((len(pairs), size, size), self._dtype)
        for number, (left, right) in enumerate(pairs):
            left.conj().dot(right.T, found[number])
        return self._backend.download(found)

    def _combined(self, vectors: Array, weights: np.ndarray) -> Array:
        """They lie in memory as the columns that a product takes."""
        return vectors.T.dot(self._backend.upload(weights)).T

    def _apart(self, vectors: Array, *others: tuple[Array, Array]) -> tuple[Array, Array]:
        """What the constraints and these other blocks leave of them, and its product with B."""
        for V, B in filter(None, (self._constraints, *others)):
            vectors = vectors - vectors.dot(B.conj().T).dot(V)
        return vectors, self._B(vectors)

    def _block(self, vectors: Array, gram: np.ndarray, is_wanted: Any = True) -> _Block:
        vectors = self._combined(vectors, _whitening(gram, 1, is_wanted))
        return _Block(vectors, self._A(vectors), self._B(vectors))

    def _ritz(self, block: _Block, is_wanted: Any = True) -> np.ndarray:
        """Set `values` to the best in the span of the wanted rows, and return their weights."""
        gram, projected = self._grams((block.V, block.B), (block.V, block.A))
        weights = _whitening(gram, self._k, is_wanted)
        projected = weights.conj().T @ projected @ weights
        values, vectors = eigh((projected + projected.conj().T) / 2)
        best = slice(None, -self._k - 1, -1) if self._largest else slice(self._k)
        self.values = values[best]
        return (weights @ vectors[:, best]).T

    def _move(self, block: _Block, weights: np.ndarray) -> None:
        """Begin a new span with these combinations."""
        on_backend, self._column = self._backend.upload_all([weights, self.values[:, None]])

        def combined(rows: Array) -> Array:
            span = self._backend.xp.empty(self._shape, self._dtype)
            on_backend.dot(rows, span[: len(weights)])
            return span

        self._span, self._filled = block.map(combined), len(weights)
        self.X = self._span.map(lambda rows: rows[: self._k])

    def start(self, vectors: Array) -> None:
        pair = self._apart(vectors)
        X = self._block(pair[0], self._grams(pair)[0])
        self._move(X, self._ritz(X))

    def residuals(self) -> np.ndarray:
        """Their norms. It also makes the next step's directions, since that spares a wait."""
        R = self.X.A - self.X.B * self._column
        pair = self._apart(self._M(R), (self.X.V, self.X.B))
        of_residuals, gram = self._grams((R, R), pair)
        self._directions = pair[0], gram
        return np.sqrt(of_residuals.diagonal().real)

    def step(self, is_active: np.ndarray) -> None:
        """Find the best vectors among X, its residuals, and the directions of the last step."""
        W, first = self._block(*self._directions, is_active), self._filled
        S = self._span.map(lambda rows: rows[: first + len(W.V)])
        for rows, new in islice(zip(S, W, strict=True), 2 if S.B is S.V else 3):
            rows[first:] = new
        is_wanted = np.ones(len(S.V), np.bool_)
        is_wanted[self._k : first] = is_active[: first - self._k]
        weights = np.concatenate([self._ritz(S, is_wanted)] * 2)
        weights[self._k :, : self._k] = 0
        self._move(S, weights)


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
                solver.start(problem.copy("b", backend, working).T)
            most = 20 if maxiter is None else maxiter
            histories = _iterate(solver, tolerance, most, 2.0**restartControl)
        except LinAlgError:
            raise Declined("the vectors are dependent or not finite") from None
        asked = compress(histories, (retLambdaHistory, retResidualNormsHistory))
        lists = ([each.astype(given).squeeze() for each in history] for history in asked)
        vectors = floats.cast(solver.X.V.T.copy(), dtype)
        return solver.values.astype(np.finfo(dtype).dtype), vectors, *lists

    def in_scipy(host: Problem) -> Any:
        guesses = host.b.copy(order="K") if isinstance(host.b, np.ndarray) else host.b
        printing = verbosityLevel, retLambdaHistory, retResidualNormsHistory
        options = tol, maxiter, largest, *printing, restartControl
        return original.lobpcg(host.A, guesses, host.B, host.M, host.Y, *options)

    refusal = "verbosityLevel is set" if verbosityLevel else UNUSUAL * (not is_usual)
    method = _costs.LOBPCG._replace(columns=k)
    return Problem(A, X, M=M, B=B, Y=Y).answer(method, on_backend, in_scipy, refusal)
