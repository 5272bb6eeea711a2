"""A solve's operators as products on its backend."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .._auto.choice import Declined
from .._backends.backend import Backend
from .._base.records import Array, Product
from .._engines.products.prepared import GpuProduct
from .._model.linear import Operator, prepared
from .._model.operators import CsrOperator
from ._operands import Term, parsed

#: `apply(s, vector)` gives the product within a step.
Apply = Callable[[Any, Any], Any]


def random_vector(length: int, dtype: np.dtype, seed: int = 0) -> np.ndarray:
    vector = np.random.default_rng(seed).random(length)
    vector -= 0.5
    return vector.astype(dtype, copy=False)


class Products:
    """Uploads each matrix once. The vectors have `dtype`."""

    def __init__(self, backend: Backend, dtype: np.dtype) -> None:
        self._backend, self._dtype = backend, dtype
        self._uploaded: dict[int, tuple[Any, Operator]] = {}  # With the matrix, to keep its id.
        self._checked: set[int] = set()

    def in_steps(self, operand: Any, adjoint: bool = False, columns: int = 1) -> Apply:
        """None stands for the identity. A block of several `columns` is one flat vector."""
        term = Term() if operand is None else parsed(operand)
        return self._apply(term, adjoint, adjoint, columns)

    def at_once(self, operand: Any, adjoint: bool = False) -> Callable[[Array], Array]:
        """For a contiguous vector or block, which the identity returns as it is."""
        return partial(self.in_steps(operand, adjoint), self)

    def multiply(self, product: Product, vector: Array, size: int) -> Array:
        """As a step's `s.multiply`."""
        product(vector, out := self._backend.xp.empty((size, *vector.shape[1:]), self._dtype))
        return out

    def _of_matrix(self, matrix: Any, transposed: bool, conjugated: bool, columns: int) -> Apply:
        if isinstance(matrix, Operator):
            operator = matrix
        elif id(matrix) in self._uploaded:
            operator = self._uploaded[id(matrix)][1]
        else:
            operator = CsrOperator(matrix, dtype=self._dtype, backend=self._backend.name)
            self._uploaded[id(matrix)] = matrix, operator
        product = prepared(operator, transposed, conjugated, self._dtype)
        if isinstance(product, GpuProduct) and operator is matrix:  # Other threads may be using it.
            product = product.twin()

        def on_block(x: Array, out: Array) -> None:
            product(x.reshape(-1, columns), out.reshape(-1, columns))

        size = matrix.shape[transposed] * columns
        return lambda s, vector: s.multiply(on_block if columns > 1 else product, vector, size)

    def _apply(self, term: Any, transposed: bool, conjugated: bool, columns: int) -> Apply:
        if not isinstance(term, Term):
            return self._of_matrix(term, transposed, conjugated, columns)
        if term.guessed_from is not None and id(term.guessed_from) not in self._checked:
            self._checked.add(id(term.guessed_from))
            self._check(term)
        factor = self._dtype.type(np.conj(term.factor) if conjugated else term.factor)
        transposed, conjugated = transposed != term.transposed, conjugated != term.conjugated
        parts = [self._apply(part, transposed, conjugated, columns) for part in term.parts]

        def apply(s: Any, vector: Any) -> Any:
            if term.is_sum:
                return parts[0](s, vector) + parts[1](s, vector)
            for part in parts if transposed else parts[::-1]:
                vector = part(s, vector)
            return vector if factor == 1 else vector * factor

        return apply

    def _check(self, term: Term) -> None:
        operator, backend = term.guessed_from, self._backend
        vector = random_vector(operator.shape[1], self._dtype)
        found = backend.download(self._apply(term, False, False, 1)(self, backend.upload(vector)))
        expected, coarsest = operator.matvec(vector), np.result_type(operator.dtype, np.float32)
        allowed = np.sqrt(np.finfo(coarsest).eps) * np.linalg.norm(expected)
        if not np.linalg.norm(found - expected) <= allowed:
            raise Declined("an operator is a Python function")
