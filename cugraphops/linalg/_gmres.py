"""Saad and Schultz's restarted GMRES. Only the coefficients of its basis leave the backend."""

import warnings
from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np
from scipy.linalg import solve_triangular

from .._auto.choice import Declined
from .._backends.backend import Backend
from .._base.records import Array
from .._engines.vectors.basis import basis
from . import _costs
from ._problem import UNUSUAL, Problem, original
from ._square import System


class _Cycles:
    """The runs of Arnoldi's process between restarts."""

    def __init__(self, system: System, problem: Problem, backend: Backend, length: int) -> None:
        self._state, x = system.state, system.state["x"]
        self._A, self._M = map(system.products.at_once, (problem.A, problem.M))
        self._basis = basis(backend, length + 1, x.size, x.dtype)
        self.epsilon, self.is_exhausted = float(np.finfo(x.dtype).eps), False

    def norm(self, vector: Array) -> float:
        """After preconditioning."""
        self._basis.put(0, self._M(vector))
        return float(self._basis.coefficients(0, 1).item().real)

    def residuals(self, vector: Array) -> Iterator[float]:
        """The least preconditioned residual after each step, from the rows' null vector.

        The GPU waits meanwhile, so a run of steps is dealt with at once.
        """
        self._basis.put(0, self._M(vector))
        self.is_exhausted = False
        for rows in self._basis.grow(lambda v: self._M(self._A(v)), 1, len(self._basis.rows)):
            found = self._basis.coefficients(0, rows.stop)
            self._norm, self._hessenberg = float(found[0, 0].real), found[1:].T
            is_new = found.diagonal().real > self.epsilon * np.linalg.norm(found, axis=1)
            end = 1 + int(np.append(is_new[1:], False).argmin())
            square, target = found[1:end, 1:end], -found[1:end, 0]
            null = solve_triangular(square, target, lower=True, check_finite=False)
            least = self._norm / np.sqrt(1 + np.cumsum(abs(null) ** 2))
            for self._steps, residual in enumerate(least[rows.start - 1 :].tolist(), rows.start):
                yield residual
            if end < rows.stop:
                self._steps, self.is_exhausted, found[end, end] = end, True, 0
                yield 0.0
                return

    def finish(self) -> None:
        """Add to x the combination of the steps so far that leaves the least residual."""
        q, r = np.linalg.qr(self._hessenberg[: self._steps + 1, : self._steps])
        if rank := self._steps - (r[-1, -1] == 0):
            target = self._norm * q[0, :rank].conj()
            x = self._state["x"]
            x += self._basis.combined(np.linalg.solve(r[:rank, :rank], target))


@np.errstate(over="ignore", invalid="ignore")
def _solve(system: System, cycles: _Cycles, callback: Any, kind: str | None) -> tuple[Array, int]:
    """SciPy's rules, which tighten the aim of a cycle whose true residual has disappointed."""
    state = system.state
    tolerance, b_norm, most = state["tolerance"], state["b_norm"], int(state["maxiter"])
    aim, caution, steps = cycles.norm(state["b"]) * min(1, tolerance / b_norm), 1.0, 0
    for _ in range(most):
        for estimate in cycles.residuals(state["r"]):
            steps += 1
            if kind in ("legacy", "pr_norm"):
                callback(estimate / b_norm)
            if (is_last := kind == "legacy" and steps == most) or estimate <= aim:
                break
        cycles.finish()
        before = state["residual"]
        system.find_residual()
        if kind == "x":
            callback(state["x"].copy())
        # Once the space is exhausted, a restart can only take off rounding error.
        is_stuck = cycles.is_exhausted and not state["residual"] < 0.9 * before
        if is_last or is_stuck or not state["residual"] > tolerance:
            break
        caution = max(caution / 4, cycles.epsilon) if estimate <= aim else min(1.5 * caution, 1)
        aim = estimate * min(caution, tolerance / state["residual"])
    return state["x"], 0 if state["residual"] <= tolerance else most


def gmres(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    restart: int | None = None,
    maxiter: int | None = None,
    M: Any = None,
    callback: Any = None,
    callback_type: str | None = None,
) -> tuple[Any, int]:
    """Solve `A @ x = b` by restarted GMRES, as SciPy's function does.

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
        The solve has converged once `norm(b - A @ x)` is within `rtol * norm(b)` or `atol`.
    restart : int, optional
        The iterations between restarts, by default 20. Each takes the memory of a vector.
    maxiter : int, optional
        The most restarts, by default `10 * n`.
    M : sparse matrix, array or LinearOperator, optional
        A preconditioner, which approximates the inverse of `A` and is applied from the left.
    callback : callable, optional
        It gets what `callback_type` says.
    callback_type : {"x", "pr_norm", "legacy"}, optional
        `"x"` gives the callback `x` at each restart, and `"pr_norm"` the relative preconditioned
        residual after each iteration. `"legacy"` also makes `maxiter` count iterations.

    Returns
    -------
    x : array
        The solution. It is a CuPy array if `A`, `b` or `x0` was on the GPU.
    info : int
        It is 0 if the true residual is within the tolerance, and else `maxiter`.

    Raises
    ------
    ValueError
        If the shapes do not fit, `atol` is negative, or `callback_type` is unknown.
    MemoryError
        If the solve does not fit on a backend that was named.

    Examples
    --------
    >>> x, info = cgo.linalg.gmres(np.array([[2.0, 1], [0, 3]]), np.array([4.0, 6]))
    >>> x.round(4).tolist(), info
    ([1.0, 2.0], 0)
    """
    kind = "legacy" if callback_type is None else callback_type
    if callback is not None and callback_type is None:
        warnings.warn(
            "scipy.sparse.linalg.gmres called without specifying `callback_type`, whose default "
            "will change; pass 'pr_norm', or 'legacy' to keep today's meaning",
            DeprecationWarning,
            stacklevel=2,
        )

    def on_backend(problem: Problem, backend: Backend) -> Any:
        n, length = A.shape[0], 20 if restart is None else restart
        if not isinstance(length, Integral) or length < 1:
            raise Declined(UNUSUAL)
        length, most = min(int(length), n), 10 * n if maxiter is None else maxiter
        system = System(problem, backend, _costs.GMRES.vectors + length, most, rtol, atol)
        state = system.state
        if state["b_norm"] == 0 or state["residual"] < state["tolerance"] or not state["residual"]:
            return state["x" if state["b_norm"] else "b"], 0
        cycles = _Cycles(system, problem, backend, length)
        return _solve(system, cycles, problem.callback, problem.callback and kind)

    def in_scipy(host: Problem) -> Any:
        options = {"rtol": rtol, "atol": atol, "restart": restart, "maxiter": maxiter, "M": host.M}
        return original.gmres(*host[:3], **options, callback=host.callback, callback_type=kind)

    refusal = UNUSUAL * (kind not in ("x", "pr_norm", "legacy"))
    problem = Problem(A, b, x0, M, callback=callback)
    return problem.answer(_costs.GMRES, on_backend, in_scipy, refusal)
