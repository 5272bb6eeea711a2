"""Van der Vorst's stabilised biconjugate gradients."""

from typing import Any

import numpy as np

from .._backends.backend import Backend
from .._engines.vectors.workspace import Step
from . import _costs
from ._problem import Problem, original
from ._square import CONVERGED, System, count_iteration, solve

_RHO_VANISHED, _CANNOT_STEP = -10, -11  # SciPy's values of `info`.


def _steps(system: System) -> tuple[Step, Step]:
    A, M, state = system.A, system.M, system.state
    # SciPy's test of rho is absolute, and so takes any small system for a breakdown.
    tiny = float(np.finfo(state["x"].dtype).eps) ** 2
    state.update(least_omega=tiny, least_rho=tiny * min(state["b_norm"], 1.0) ** 2)

    def start(s: Any) -> None:
        s.shadow = s.r
        s.p = s.r
        s.rho = s.dot(s.shadow, s.r)
        s.stop(abs(s.rho) < s.least_rho, _RHO_VANISHED)

    def iteration(s: Any) -> None:
        direction = M(s, s.p)
        s.v = A(s, direction)
        along = s.dot(s.shadow, s.v)
        s.stop(abs(along) == 0, _CANNOT_STEP)
        s.alpha = s.rho / along
        s.x += s.alpha * direction
        s.r -= s.alpha * s.v
        s.stop(s.norm(s.r) < s.tolerance, CONVERGED)

        correction = M(s, s.r)
        t = A(s, correction)
        s.omega = s.dot(t, s.r) / s.dot(t, t)
        s.x += s.omega * correction
        s.r -= s.omega * t
        residual, rho = s.norm(s.r), s.dot(s.shadow, s.r)
        count_iteration(s, residual)
        s.stop(abs(rho) < s.least_rho, _RHO_VANISHED)
        s.stop(abs(s.omega) < s.least_omega, _CANNOT_STEP)
        s.beta, s.rho = rho / s.rho * (s.alpha / s.omega), rho
        s.p = s.r + s.beta * (s.p - s.omega * s.v)

    return start, iteration


def _scale_of(host: Problem, atol: Any) -> float:
    """A power of two, by which a small b and x0 come to about 1 with no rounding."""
    b = np.asarray(host.b)
    if b.dtype.char not in "fdFD" or not isinstance(atol, float | int) or atol < 0:
        return 1.0
    guess = np.asarray(0 if isinstance(host.x0, str | None) else host.x0)
    exponent = int(np.frexp(max(abs(b).max(initial=0), abs(guess).max(initial=0)))[1])
    return 2.0 ** min(max(-exponent, 0), np.finfo(b.dtype).maxexp - 1)


def bicgstab(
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
    """Solve `A @ x = b` by stabilised biconjugate gradients, as SciPy's function does.

    Unlike SciPy's, it does not take a small `b` for a breakdown.

    Parameters
    ----------
    A : sparse matrix, array or LinearOperator
        A square matrix, of any symmetry. The GPU takes SciPy's and CuPy's matrices, our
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
        only if the true residual is within the tolerance. It is negative after a breakdown.

    Raises
    ------
    ValueError
        If the shapes do not fit, or `atol` is negative.
    MemoryError
        If the solve does not fit on a backend that was named.

    Examples
    --------
    >>> x, info = cgo.linalg.bicgstab(np.array([[2.0, 1], [0, 3]]), np.array([4.0, 6]))
    >>> x.round(4).tolist(), info
    ([1.0, 2.0], 0)
    """

    def on_backend(problem: Problem, backend: Backend) -> Any:
        most = 10 * A.shape[0] if maxiter is None else maxiter
        return solve(System(problem, backend, _costs.BICGSTAB.vectors, most, rtol, atol), _steps)

    def in_scipy(host: Problem) -> Any:
        call, options = host.callback, {"rtol": rtol, "maxiter": maxiter, "M": host.M}
        if (scale := _scale_of(host, atol)) == 1:
            return original.bicgstab(*host[:3], **options, atol=atol, callback=call)
        start = host.x0 if isinstance(host.x0, str | None) else np.multiply(host.x0, scale)
        options |= {"atol": atol * scale, "callback": call and (lambda x: call(x / scale))}
        x, info = original.bicgstab(host.A, np.multiply(host.b, scale), start, **options)
        return x / scale, info

    return Problem(A, b, x0, M, callback=callback).answer(_costs.BICGSTAB, on_backend, in_scipy)
