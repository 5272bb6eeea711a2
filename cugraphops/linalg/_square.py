"""What the methods for a square system share: their start, their callback and their `info`."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import numpy as np

from .._auto.choice import Declined
from .._backends.backend import Backend
from .._base.records import Array
from .._engines.vectors.workspace import Step, workspace
from ._problem import UNUSUAL, Problem

#: A step's stop codes. A negative one is a breakdown, and is the `info` too.
CONVERGED, OUT_OF_ITERATIONS = 1, 2


class System:
    """Its workspace has `b`, `x`, the true residual `r`, and the norms `b_norm` and `residual`."""

    def __init__(
        self,
        problem: Problem,
        backend: Backend,
        vectors: int,
        maxiter: Any,
        rtol: Any,
        atol: Any = 0,
        shift: Any = 0,
    ) -> None:
        n, dtype = problem.A.shape[0], problem.dtype()
        are_numbers = all(isinstance(each, Real) for each in (rtol, atol, shift))
        shapes = {tuple(each.shape) for each in (problem.A, problem.M) if each is not None}
        is_usual = are_numbers and isinstance(maxiter, Integral) and shapes == {(n, n)}
        if not is_usual or atol < 0 or maxiter < 1:
            raise Declined(UNUSUAL)
        from_mb = isinstance(problem.x0, str) and problem.x0 == "Mb"
        b = problem.vector("b", n, backend, dtype)
        x = (problem._replace(x0=None) if from_mb else problem).vector("x0", n, backend, dtype)
        self.products = problem.products(backend, dtype, vectors)
        self.state, self._callback = workspace(backend, dtype), problem.callback
        A, self.M = self.products.in_steps(problem.A), self.products.in_steps(problem.M)
        self.A = (lambda s, vector: A(s, vector) - s.shift * vector) if shift else A
        if from_mb:
            x = self.products.at_once(problem.M)(b).copy()
        self.state.update(b=b, x=x, shift=float(shift), iterations=0, maxiter=float(maxiter))
        self.find_residual()
        self.state.update(tolerance=max(float(atol), float(rtol) * self.state["b_norm"]))

    def _residual(self, s: Any) -> None:
        s.r = s.b - self.A(s, s.x)
        s.residual, s.b_norm = s.norm(s.r), s.norm(s.b)

    def find_residual(self) -> None:
        self.state.run(self._residual)

    def iterate(self, iteration: Step) -> int:
        """Until it stops, with the code that this returns."""
        if self._callback is None:
            return self.state.repeat(iteration)
        while True:
            before, code = self.state["iterations"], self.state.run(iteration)
            if self.state["iterations"] > before:
                self._callback(self.state["x"].copy())
            if code:
                return code


#: Gives the step that starts from the residual `r`, and the iteration.
Steps = Callable[[System], tuple[Step, Step]]


def count_iteration(s: Any, residual: Any) -> None:
    """As in SciPy, the last iteration that is allowed does not count as converged."""
    s.iterations += 1
    s.stop(s.iterations >= s.maxiter, OUT_OF_ITERATIONS)
    s.stop(residual < s.tolerance, CONVERGED)
    s.stop(np.isnan(residual), OUT_OF_ITERATIONS)  # Nothing would change until the last.


def solve(system: System, steps: Steps) -> tuple[Array, int]:
    """The recurrence's residual drifts from the true one, which alone may end the solve."""
    state = system.state
    if state["b_norm"] == 0:
        return state["b"], 0
    (start, iteration), least = steps(system), np.nan
    while not state["residual"] < state["tolerance"]:
        if state["residual"] >= least:
            return state["x"], max(int(state["iterations"]), 1)  # Rounding allows no better.
        least = state["residual"]
        if (code := state.run(start) or system.iterate(iteration)) != CONVERGED:
            return state["x"], int(state["maxiter"]) if code == OUT_OF_ITERATIONS else code
        system.find_residual()
    return state["x"], 0
