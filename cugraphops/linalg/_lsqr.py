"""Paige and Saunders's LSQR."""

from typing import Any

import numpy as np

from .._backends.backend import Backend
from . import _costs
from ._least_squares import Bidiagonalisation, rotation, stop_if_done
from ._problem import Problem, original

_EPSILON = float(np.finfo(np.float64).eps)


def _solve(problem: Problem, backend: Backend, most: Any, calc_var: bool, **numbers: Any) -> Any:
    basis = Bidiagonalisation(problem, backend, _costs.LSQR, most, **numbers)
    state = basis.state
    state.update(
        var=backend.xp.zeros_like(state["x"]), rho_bar=state["alpha"], phi_bar=state["beta"]
    )
    state.update(a_norm=0, condition=0, x_norm=0, z=0, z_squares=0, d_squares=0, damped_squares=0)
    state.update(
        cos_right=-1, sin_right=0, r_norm=state["beta"], ar_norm=state["alpha"] * state["beta"]
    )

    def start(s: Any) -> None:
        s.v *= s.scale
        s.w = s.v

    def iteration(s: Any) -> None:
        last_alpha = s.alpha
        basis.advance(s)
        grown = np.hypot(np.hypot(s.a_norm, last_alpha), np.hypot(s.beta, s.damp))
        s.a_norm = np.where(s.beta > 0, grown, s.a_norm)
        # One rotation takes the damping out, and the next makes the bidiagonal matrix upper.
        cos, sin, diagonal = rotation(s.rho_bar, np.maximum(s.damp, 0))
        s.damped_squares += (sin * s.phi_bar) * (sin * s.phi_bar)
        s.phi_bar *= cos
        s.cos, s.sin, s.rho = rotation(diagonal, s.beta)
        s.theta, s.rho_bar = s.sin * s.alpha, -s.cos * s.alpha
        s.phi, s.phi_bar = s.cos * s.phi_bar, s.sin * s.phi_bar
        s.inverse_rho = 1 / s.rho

        s.v *= s.scale
        d = s.inverse_rho * s.w
        s.x += s.phi * d
        if calc_var:
            s.var += d * d
        d_squared = s.dot(d, d).real
        s.w = s.v - s.theta * d
        s.d_squares += d_squared

        # A rotation from the right gives the norm of x - x0, with no pass over it.
        gamma_bar, rest = -s.cos_right * s.rho, s.phi - s.sin_right * s.rho * s.z
        s.x_norm = np.hypot(np.sqrt(s.z_squares), rest / gamma_bar)
        s.cos_right, s.sin_right, gamma = rotation(gamma_bar, s.theta)
        s.z = rest / gamma
        s.z_squares += s.z * s.z
        s.condition = s.a_norm * np.sqrt(s.d_squares)
        s.r_norm = np.hypot(s.phi_bar, np.sqrt(s.damped_squares))
        s.ar_norm = s.alpha * abs(s.sin * s.phi)
        optimality = s.ar_norm / (s.a_norm * s.r_norm + _EPSILON)
        stop_if_done(s, s.r_norm, optimality, 1 / (s.condition + _EPSILON), s.a_norm * s.x_norm)

    istop = 0 if state["ar_norm"] == 0 else state.run(start) or state.repeat(iteration)
    damp, r_norm = max(numbers["damp"], 0), state["r_norm"]
    undamped = r_norm**2 - damp**2 * state["z_squares"]
    r1_norm = np.sign(undamped) * np.sqrt(abs(undamped)) if damp else r_norm
    x, var = state["x"], state["var"] if calc_var else backend.xp.zeros(state["x"].size)
    estimates = (state[name] for name in ("a_norm", "condition", "ar_norm", "x_norm"))
    return x, istop, int(state["iterations"]), r1_norm, r_norm, *estimates, var


def lsqr(
    A: Any,
    b: Any,
    damp: float = 0.0,
    atol: float = 1e-6,
    btol: float = 1e-6,
    conlim: float = 1e8,
    iter_lim: int | None = None,
    show: bool = False,
    calc_var: bool = False,
    x0: Any = None,
) -> tuple[Any, ...]:
    """Find the least-squares solution of `A @ x = b` by LSQR, as SciPy's function does.

    Unlike SciPy's, it also solves a system whose `b` is zero from a given `x0`.

    Parameters
    ----------
    A : sparse matrix, array or LinearOperator
        A matrix of shape `(m, n)`. The GPU takes SciPy's and CuPy's matrices, our operators, and
        SciPy's sums, products, scalings and transposes of those. It works in double precision.
    b : array
        The right-hand side, of m entries.
    damp : float
        The weight of `norm(x - x0)` beside `norm(b - A @ x)`, whose squares are added.
    atol, btol : float
        The relative errors of `A` and `b`. The solve ends once they could explain the residual.
    conlim : float
        The solve ends once the condition number seems to pass this, unless it is 0.
    iter_lim : int, optional
        The most iterations, by default `2 * n`.
    show : bool
        Whether to print each iteration, which leaves the solve to SciPy.
    calc_var : bool
        Whether to estimate the diagonal of the inverse of `A.H @ A + damp**2 * I`.
    x0 : array, optional
        The first guess, by default zeros.

    Returns
    -------
    tuple
        SciPy's `(x, istop, itn, r1norm, r2norm, anorm, acond, arnorm, xnorm, var)`.
        The vectors are CuPy's if `A`, `b` or `x0` was on the GPU.

    Raises
    ------
    ValueError
        If the shapes do not fit.
    MemoryError
        If the solve does not fit on a backend that was named.

    Examples
    --------
    >>> x, istop, *_ = cgo.linalg.lsqr(np.array([[1.0, 0], [0, 2], [1, 1]]), np.array([1.0, 4, 3]))
    >>> x.round(4).tolist(), istop
    ([1.0, 2.0], 1)
    """

    def on_backend(problem: Problem, backend: Backend) -> Any:
        most = 2 * A.shape[1] if iter_lim is None else iter_lim
        numbers = {"damp": damp, "atol": atol, "btol": btol, "conlim": conlim}
        return _solve(problem, backend, most, calc_var, **numbers)

    def in_scipy(host: Problem) -> Any:
        options = damp, atol, btol, conlim, iter_lim, show, calc_var
        if host.x0 is None or np.any(host.b):
            return original.lsqr(host.A, host.b, *options, host.x0)
        # SciPy's tests divide by the norm of b. Without damping, zero is a solution.
        residual = -original.aslinearoperator(host.A).matvec(host.x0)
        x, *rest = original.lsqr(host.A, residual if damp else host.b, *options)
        return host.x0 + x if damp else x, *rest

    return Problem(A, b, x0).answer(_costs.LSQR, on_backend, in_scipy, "show is set" * bool(show))
