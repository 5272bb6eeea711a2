"""What a step's arithmetic gives while it is traced: CUDA text in place of numbers."""

from collections.abc import Callable
from typing import Any
from weakref import ref

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

_NOTHING = frozenset[str]()
_ANY_NUMBERS = {
    np.add: "({} + {})",
    np.subtract: "({} - {})",
    np.multiply: "({} * {})",
    np.divide: "({} / {})",
    np.negative: "(-1.0 * {})",
    np.conjugate: "conjugate({})",
}
_REAL_NUMBERS = {
    np.absolute: "fabs({})",
    np.isnan: "isnan({})",
    np.sqrt: "sqrt({})",
    np.hypot: "hypot({}, {})",
    np.maximum: "fmax({}, {})",
    np.minimum: "fmin({}, {})",
    np.less: "({} < {})",
    np.less_equal: "({} <= {})",
    np.greater: "({} > {})",
    np.greater_equal: "({} >= {})",
    np.equal: "({} == {})",
}


class Expressions:
    """Those of one trace that the step still holds. `constant` gives a NumPy number a slot."""

    def __init__(self, constant: Callable[[np.number], "Expression"]) -> None:
        self.made: list[ref[Expression]] = []
        self._constant = constant

    def live(self) -> list["Expression"]:
        held = [each for reference in self.made if (each := reference()) is not None]
        self.made = list(map(ref, held))
        return held

    def of(self, value: Any) -> "Expression":
        """Python's numbers go into the text, so one that varies by call must be NumPy's."""
        if isinstance(value, np.number):
            return self._constant(value)
        if isinstance(value, Expression):
            if value.is_outdated:
                raise RuntimeError("a vector is used after a change to what it was made from")
            return value
        return Expression(self, f"({float(value)!r})", _NOTHING)

    def combine(self, form: str, *values: Any) -> "Expression":
        texts, reads, size, is_complex = [], _NOTHING, None, False
        for part in map(self.of, values):
            texts.append(part.text)
            reads, size, is_complex = (
                reads | part.reads,
                size or part.size,
                is_complex or part.is_complex,
            )
        return Expression(self, form.format(*texts), reads, size, is_complex)


class Expression(NDArrayOperatorsMixin):
    """A scalar, or with a `size` one entry of a vector. It `reads` the variables so named."""

    is_outdated = False

    def __init__(
        self,
        trace: Expressions,
        text: str,
        reads: frozenset[str],
        size: int | None = None,
        is_complex: bool = False,
    ) -> None:
        self.text, self.reads, self.size, self.is_complex = text, reads, size, is_complex
        self._trace = trace
        trace.made.append(ref(self))

    def __array_ufunc__(self, ufunc: Any, method: str, *values: Any, out: Any = None) -> Any:
        if ufunc is np.absolute and self.is_complex:
            return self._as_real("magnitude({})")
        result = self._trace.combine(_ANY_NUMBERS.get(ufunc) or _REAL_NUMBERS[ufunc], *values)
        if result.is_complex and ufunc not in _ANY_NUMBERS:
            raise TypeError(f"{ufunc.__name__} takes real numbers")
        return result

    def __array_function__(self, function: Any, types: Any, values: Any, options: Any) -> Any:
        return (
            self._trace.combine("({} ? {} : {})", *values)
            if function is np.where
            else NotImplemented
        )

    def _as_real(self, form: str) -> "Expression":
        result = self._trace.combine(form, self)
        result.is_complex = False
        return result

    @property
    def real(self) -> "Expression":
        return self._as_real("{}.re") if self.is_complex else self

    def __bool__(self) -> bool:
        raise TypeError("a step cannot branch on its numbers; use numpy.where or stop")
