"""Hestenes and Stiefel's conjugate gradients."""

from typing import Any

import numpy as np

from .._backends.backend import Backend
from .._engines.vectors.workspace import Step
from . import _costs
from ._problem import Problem, original
from ._square import System, count_iteration, solve


def _steps(system: System) -> tuple[Step, Step]:
    A, M = system.A, system.M

    def start(s: Any) -> None:
        s.p = M(s, s.r)
        s.rho = s.dot(s.r, s.p)

    def iteration(s: Any) -> None:
        q = A(s, s.p)
        s.alpha = s.rho / s.dot(s.p, q)
        s.x += s.alpha * s.p
        s.r -= s.alpha * q
        r = s.r
        squares, z = s.dot(r, r), M(s, r)
        rho = squares if z is r else s.dot(r, z)
        count_iteration(s, np.sqrt(squares.real))
        s.beta, s.rho = rho / s.rho, rho
        s.p = z + s.beta * s.p

    return start, iteration


def cg(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Any = None,
) -> tuple[Any, int]:
    """Solve `A @ x = b` by conjugate gradients, as SciPy's function does.

    Parameters
    ----------
    A : sparse matrix, array or LinearOperator
        A Hermitian, positive definite matrix. The GPU takes SciPy's and CuPy's matrices, our
        operators, and SciPy's sums, products, scalings and transposes of those.
    b : array
        The right-hand side, of shape `(n,)` or `(n, 1)`.
    x0 : array or "Mb", optional
        The first guess, by default zeros.
    rtol, atol : float
        The solve has converged once `norm(b - A @ x)` is below `rtol * norm(b)` or `atol`.
    maxiter : int, optional
        The most iterations, by default `10 * n`.
    M : sparse matrix, array or LinearOperator, optional
        A preconditioner, which approximates the inverse of `A`.
    callback : callable, optional
        It is called with `x` after each iteration. On the GPU that costs a wait each time.

    Returns
    -------
    x : array
        The solution. It is a CuPy array if `A`, `b` or `x0` was on the GPU.
    info : int
        It is 0 if the solve converged, and else the number of iterations taken. On the GPU it is 0
        only if the true residual is within the tolerance.

    Raises
    ------
    ValueError
        If the shapes do not fit, or `atol` is negative.
    MemoryError
        If the solve does not fit on a backend that was named.

    Examples
    --------
    >>> x, info = cgo.linalg.cg(np.array([[2.0, 1], [1, 3]]), np.array([4.0, 7]))
    >>> x.round(4).tolist(), info
    ([1.0, 2.0], 0)
    """

    def on_backend(problem: Problem, backend: Backend) -> Any:
        most = 10 * A.shape[0] if maxiter is None else maxiter
        return solve(System(problem, backend, _costs.CG.vectors, most, rtol, atol), _steps)

    def in_scipy(host: Problem) -> Any:
        options = {"rtol": rtol, "atol": atol, "maxiter": maxiter}
        return original.cg(*host[:3], **options, M=host.M, callback=host.callback)

    return Problem(A, b, x0, M, callback=callback).answer(_costs.CG, on_backend, in_scipy)
