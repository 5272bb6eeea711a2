"""Fong and Saunders's LSMR."""

from typing import Any

import numpy as np

from .._backends.backend import Backend
from . import _costs
from ._least_squares import Bidiagonalisation, rotation, stop_if_done
from ._problem import Problem, original


def _estimate_residual(s: Any, cos_damp: Any, sin_damp: Any, last_zeta: Any) -> None:
    """By recurrences, which need no pass over a vector."""
    turned, lost = cos_damp * s.beta_ddot, sin_damp * s.beta_ddot
    s.lost_squares += lost * lost
    s.beta_hat, s.beta_ddot = s.cos * turned, -s.sin * turned
    cos, sin, rho_tilde = rotation(s.rho_dot, s.theta_bar)
    s.tau_tilde = (last_zeta - s.theta_tilde * s.tau_tilde) / rho_tilde
    s.beta_dot = cos * s.beta_hat - sin * s.beta_dot
    s.theta_tilde, s.rho_dot = sin * s.rho_bar, cos * s.rho_bar
    gap = s.beta_dot - (s.zeta - s.theta_tilde * s.tau_tilde) / s.rho_dot
    s.r_norm = np.hypot(np.sqrt(s.lost_squares), np.hypot(gap, s.beta_ddot))


def _solve(problem: Problem, backend: Backend, most: Any, **numbers: Any) -> Any:
    basis = Bidiagonalisation(problem, backend, _costs.LSMR, most, **numbers)
    state = basis.state
    alpha, beta = state["alpha"], state["beta"]
    state.update(h_bar=backend.xp.zeros_like(state["x"]), alpha_bar=alpha, zeta_bar=alpha * beta)
    state.update(rho=1, rho_bar=1, cos_bar=1, sin_bar=0, zeta=0, largest=1, smallest=np.inf)
    state.update(beta_ddot=beta, beta_dot=0, rho_dot=1, tau_tilde=0, theta_tilde=0, lost_squares=0)
    state.update(r_norm=beta, a_norm=alpha, a_squares=alpha**2, condition=1, x_norm=0)

    def start(s: Any) -> None:
        s.v *= s.scale
        s.h = s.v

    def iteration(s: Any) -> None:
        basis.advance(s)
        last_rho, last_rho_bar, last_zeta = s.rho, s.rho_bar, s.zeta
        cos_damp, sin_damp, diagonal = rotation(s.alpha_bar, s.damp)
        s.cos, s.sin, s.rho = rotation(diagonal, s.beta)
        s.theta, s.alpha_bar = s.sin * s.alpha, s.cos * s.alpha
        s.theta_bar, s.unturned = s.sin_bar * s.rho, s.cos_bar * s.rho
        s.cos_bar, s.sin_bar, s.rho_bar = rotation(s.unturned, s.theta)
        s.zeta, s.zeta_bar = s.cos_bar * s.zeta_bar, -s.sin_bar * s.zeta_bar
        s.of_h_bar = s.theta_bar * s.rho / (last_rho * last_rho_bar)
        s.of_x, s.of_h = s.zeta / (s.rho * s.rho_bar), s.theta / s.rho

        s.v *= s.scale
        s.h_bar = s.h - s.of_h_bar * s.h_bar
        s.x += s.of_x * s.h_bar
        s.h = s.v - s.of_h * s.h
        s.x_norm = s.norm(s.x)

        _estimate_residual(s, cos_damp, sin_damp, last_zeta)
        s.a_norm = np.sqrt(s.a_squares + s.beta * s.beta)
        s.a_squares += s.beta * s.beta + s.alpha * s.alpha
        s.largest = np.maximum(s.largest, last_rho_bar)
        s.smallest = np.where(s.iterations > 0, np.minimum(s.smallest, last_rho_bar), s.smallest)
        s.condition = np.maximum(s.largest, s.unturned) / np.minimum(s.smallest, s.unturned)
        optimality = abs(s.zeta_bar) / (s.a_norm * s.r_norm)
        stop_if_done(s, s.r_norm, optimality, 1 / s.condition, s.a_norm * s.x_norm)

    istop = 0 if alpha * beta == 0 else state.run(start) or state.repeat(iteration)
    x, iterations = state["x"], int(state["iterations"])
    estimates = (state[name] for name in ("a_norm", "condition", "x_norm"))
    return x, istop, iterations, state["r_norm"], abs(state["zeta_bar"]), *estimates


def lsmr(
    A: Any,
    b: Any,
    damp: float = 0.0,
    atol: float = 1e-6,
    btol: float = 1e-6,
    conlim: float = 1e8,
    maxiter: int | None = None,
    show: bool = False,
    x0: Any = None,
) -> tuple[Any, ...]:
    """Find the least-squares solution of `A @ x = b` by LSMR, as SciPy's function does.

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
    maxiter : int, optional
        The most iterations, by default `min(m, n)`.
    show : bool
        Whether to print each iteration, which leaves the solve to SciPy.
    x0 : array, optional
        The first guess, by default zeros.

    Returns
    -------
    tuple
        SciPy's `(x, istop, itn, normr, normar, norma, conda, normx)`.
        The vectors are CuPy's if `A`, `b` or `x0` was on the GPU.

    Raises
    ------
    ValueError
        If the shapes do not fit.
    MemoryError
        If the solve does not fit on a backend that was named.

    Examples
    --------
    >>> x, istop, *_ = cgo.linalg.lsmr(np.array([[1.0, 0], [0, 2], [1, 1]]), np.array([1.0, 4, 3]))
    >>> x.round(4).tolist(), istop
    ([1.0, 2.0], 1)
    """

    def on_backend(problem: Problem, backend: Backend) -> Any:
        most = min(A.shape) if maxiter is None else maxiter
        return _solve(problem, backend, most, damp=damp, atol=atol, btol=btol, conlim=conlim)

    def in_scipy(host: Problem) -> Any:
        return original.lsmr(host.A, host.b, damp, atol, btol, conlim, maxiter, show, host.x0)

    return Problem(A, b, x0).answer(_costs.LSMR, on_backend, in_scipy, "show is set" * bool(show))
