"""What LSQR and LSMR share: Golub and Kahan's bidiagonalisation, and the rules for stopping."""

from numbers import Integral, Real
from typing import Any

import numpy as np

from .._auto.choice import Declined
from .._backends.backend import Backend
from .._engines.vectors.workspace import workspace
from ._costs import Method
from ._problem import UNUSUAL, Problem


def rotation(a: Any, b: Any) -> tuple[Any, Any, Any]:
    """The cosine and sine that turn `(a, b)` into `(length, 0)`, and that length."""
    length = np.hypot(a, b)
    return a * _inverse(length), b * _inverse(length), length


def _inverse(length: Any) -> Any:
    return np.where(length > 0, 1 / length, 1)


class Bidiagonalisation:
    """The unit vectors `u` and `v` of a workspace, and the lengths `beta` and `alpha` they had."""

    def __init__(
        self, problem: Problem, backend: Backend, method: Method, most: Any, **numbers: Any
    ) -> None:
        (m, n), dtype = problem.A.shape, problem.dtype(np.float64)
        are_numbers = all(isinstance(each, Real) for each in numbers.values())
        # SciPy's result would take the type and shape of such a guess.
        guess = None if problem.x0 is None else problem.array("x0")
        has_own_type = guess is not None and (guess.dtype != dtype or guess.ndim != 1)
        if not are_numbers or not isinstance(most, Integral) or most < 1 or has_own_type:
            raise Declined(UNUSUAL)
        u, x = problem.vector("b", m, backend, dtype), problem.vector("x0", n, backend, dtype)
        products = problem.products(backend, dtype, method.vectors)
        self._A, self._adjoint = (products.in_steps(problem.A, each) for each in (False, True))
        self.state = workspace(backend, dtype)
        limit = numbers["conlim"]
        self.state.update(u=u, x=x, v=backend.xp.zeros(n, dtype), iterations=0, most=float(most))
        self.state.update(**{name: float(number) for name, number in numbers.items()})
        self.state.update(least_inverse_condition=1 / limit if limit > 0 else 0)
        self.state.run(self._start)
        if self.state["b_norm"] == 0 and problem.x0 is not None:
            raise Declined("b is zero")

    def _start(self, s: Any) -> None:
        s.b_norm = s.norm(s.u)
        s.u -= self._A(s, s.x)
        self._from_u(s)

    def _from_u(self, s: Any) -> None:
        s.beta = s.norm(s.u)
        s.scale = _inverse(s.beta)
        s.u *= s.scale
        s.v = self._adjoint(s, s.u) - s.beta * s.v
        s.alpha = s.norm(s.v)
        s.scale = _inverse(s.alpha)

    def advance(self, s: Any) -> None:
        """The next `u` and `v`. The caller's next pass must multiply `v` by `scale`."""
        s.u = self._A(s, s.v) - s.alpha * s.u
        self._from_u(s)


def stop_if_done(s: Any, residual: Any, optimality: Any, inverse_condition: Any, size: Any) -> None:
    """SciPy's values of `istop`, the first that holds. `size` is the norm of A times that of x."""
    s.iterations += 1
    relative, allowance = residual / s.b_norm, size / s.b_norm
    s.stop(relative <= s.btol + s.atol * allowance, 1)
    s.stop(optimality <= s.atol, 2)
    s.stop(inverse_condition <= s.least_inverse_condition, 3)
    s.stop(1 + relative / (1 + allowance) <= 1, 4)
    s.stop(1 + optimality <= 1, 5)
    s.stop(1 + inverse_condition <= 1, 6)
    s.stop(s.iterations >= s.most, 7)
