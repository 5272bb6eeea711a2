"""Paige and Saunders's MINRES."""

from typing import Any

import numpy as np
from scipy import sparse

from .._backends.backend import Backend
from .._base.records import Array
from . import _costs
from ._problem import Problem, original
from ._square import CONVERGED, OUT_OF_ITERATIONS, System

_AS_GOOD_AS_IT_GETS, _NOT_DEFINITE = 3, 4
_ROUNDING = 10  # Times epsilon, the least backward error that a true residual can be held to.


def _solve(system: System, rtol: float) -> tuple[Array, int]:
    A, M, state = system.A, system.M, system.state
    epsilon = float(np.finfo(state["x"].dtype).eps)

    def start(s: Any) -> None:
        z = M(s, s.r)
        s.squares = s.dot(s.r, z).real
        s.stop(s.squares < 0, _NOT_DEFINITE)
        s.beta = np.sqrt(s.squares)
        s.v = 1 / s.beta * z
        s.last_r = 0 * s.r
        s.w = s.last_r
        s.last_w = s.last_r

    def iteration(s: Any) -> None:
        # Lanczos's recurrence, in the inner product of M.
        q = A(s, s.v) - s.of_last * s.last_r
        s.alpha = s.dot(s.v, q).real
        s.of_r = s.alpha / s.beta
        s.assign(last_r=s.r, r=q - s.of_r * s.r)
        z = M(s, s.r)
        s.squares = s.dot(s.r, z).real
        s.stop(s.squares < 0, _NOT_DEFINITE)
        last_beta, s.beta = s.beta, np.sqrt(s.squares)
        s.of_last = s.beta / last_beta
        s.a_squares += s.alpha * s.alpha + last_beta * last_beta + s.squares

        # The last two rotations meet the new column, and a third makes it upper triangular.
        s.of_last_w, s.of_w = s.corner, s.cos * s.above + s.sin * s.alpha
        s.diagonal = s.sin * s.above - s.cos * s.alpha
        s.corner, s.above = s.sin * s.beta, -s.cos * s.beta
        s.gamma = np.maximum(np.hypot(s.diagonal, s.beta), s.epsilon)
        s.cos, s.sin = s.diagonal / s.gamma, s.beta / s.gamma
        s.phi, s.r_norm = s.cos * s.r_norm, s.sin * s.r_norm
        s.of_v, s.of_z = 1 / s.gamma, 1 / s.beta
        s.assign(last_w=s.w, w=s.of_v * (s.v - s.of_last_w * s.last_w - s.of_w * s.w))
        s.x += s.phi * s.w
        s.v = s.of_z * z
        s.size = np.sqrt(s.a_squares) * s.norm(s.x)

        s.iterations += 1
        s.largest, s.smallest = np.maximum(s.largest, s.gamma), np.minimum(s.smallest, s.gamma)
        error, optimality = s.r_norm / s.size, np.hypot(s.diagonal, s.above) / np.sqrt(s.a_squares)
        is_exact = np.where(s.iterations == 1, s.beta / s.first_beta, 1) <= 10 * s.epsilon
        s.stop(error <= s.rtol, CONVERGED)
        s.stop(is_exact, _AS_GOOD_AS_IT_GETS)
        s.stop(optimality <= s.rtol, _AS_GOOD_AS_IT_GETS)
        s.stop(s.size * s.epsilon >= s.first_beta, _AS_GOOD_AS_IT_GETS)
        s.stop(s.largest / s.smallest >= 0.1 / s.epsilon, _AS_GOOD_AS_IT_GETS)
        s.stop(s.iterations >= s.maxiter, OUT_OF_ITERATIONS)
        s.stop(1 + np.minimum(error, optimality) <= 1, _AS_GOOD_AS_IT_GETS)
        s.stop(np.isnan(s.r_norm), OUT_OF_ITERATIONS)

    if state.run(start):
        raise ValueError("indefinite preconditioner; M must be positive definite")
    if state["beta"] == 0 or state["b_norm"] == 0:
        return state["x" if state["beta"] == 0 else "b"], 0
    state.update(rtol=rtol, epsilon=epsilon, first_beta=state["beta"], a_squares=0)
    state.update(largest=0, smallest=np.inf)
    while True:
        least = state["beta"]
        state.update(r_norm=least, of_last=0, cos=-1, sin=0, above=0, corner=0)
        if (code := system.iterate(iteration)) == _NOT_DEFINITE:
            raise ValueError("non-symmetric matrix, or M is not positive definite")
        if code != CONVERGED:
            return state["x"], int(state["maxiter"]) if code == OUT_OF_ITERATIONS else 0
        # The recurrence's residual drifts from the true one, from which the solve then goes on.
        system.find_residual()
        state.run(start)
        if state["beta"] <= max(rtol, _ROUNDING * epsilon) * state["size"]:
            return state["x"], 0
        if not state["beta"] < least or state["iterations"] >= state["maxiter"]:
            return state["x"], int(state["iterations"])


def minres(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    shift: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Any = None,
    show: bool = False,
    check: bool = False,
) -> tuple[Any, int]:
    """Solve `(A - shift * I) @ x = b` by MINRES, as SciPy's function does.

    Parameters
    ----------
    A : sparse matrix, array or LinearOperator
        A Hermitian matrix, which may be indefinite or singular. The GPU takes SciPy's and CuPy's
        matrices, our operators, and SciPy's sums, products, scalings and transposes of those.
    b : array
        The right-hand side, of shape `(n,)` or `(n, 1)`.
    x0 : array or "Mb", optional
        The first guess, by default zeros.
    rtol : float
        The solve has converged once the residual is below `rtol * norm(A) * norm(x)`, by SciPy's
        estimate of `norm(A)`, or `x` is as near to a least-squares solution.
    shift : float
        What is taken off the diagonal.
    maxiter : int, optional
        The most iterations, by default `5 * n`.
    M : sparse matrix, array or LinearOperator, optional
        A positive definite preconditioner, which approximates the inverse of `A`.
    callback : callable, optional
        It is called with `x` after each iteration. On the GPU that costs a wait each time.
    show, check : bool
        Whether to print each iteration, and whether to test for symmetry. Either leaves the solve
        to SciPy.

    Returns
    -------
    x : array
        The solution. It is a CuPy array if `A`, `b` or `x0` was on the GPU.
    info : int
        It is 0 if the solve converged, and else the number of iterations taken.

    Raises
    ------
    ValueError
        If the shapes do not fit, or `M` proves not to be positive definite.
    MemoryError
        If the solve does not fit on a backend that was named.

    Examples
    --------
    >>> x, info = cgo.linalg.minres(np.array([[2.0, 1], [1, -3]]), np.array([4.0, -5]))
    >>> x.round(4).tolist(), info
    ([1.0, 2.0], 0)
    """

    def on_backend(problem: Problem, backend: Backend) -> Any:
        most = 5 * A.shape[0] if maxiter is None else maxiter
        system = System(problem, backend, _costs.MINRES.vectors, most, rtol, shift=shift)
        return _solve(system, float(rtol))

    def in_scipy(host: Problem) -> Any:
        options = {"rtol": rtol, "shift": shift, "maxiter": maxiter, "show": show, "check": check}
        if shift and host.x0 is not None:
            # SciPy leaves the shift out of the first residual, and so solves another system.
            operator = original.aslinearoperator(host.A)
            identity = original.aslinearoperator(
                sparse.eye_array(*operator.shape, dtype=operator.dtype)
            )
            host, options["shift"] = host._replace(A=operator - shift * identity), 0.0
        return original.minres(*host[:3], **options, M=host.M, callback=host.callback)

    refusal = "show or check is set" * bool(show or check)
    problem = Problem(A, b, x0, M, callback=callback)
    return problem.answer(_costs.MINRES, on_backend, in_scipy, refusal)
