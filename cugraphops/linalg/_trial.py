"""Letting SciPy start a solve of unknown length, and stopping it if it proves long."""

from collections.abc import Callable
from itertools import count
from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from .._backends import dispatch


class Outgrown(BaseException):
    """SciPy has taken so long that the GPU, starting afresh, will still pay."""


class Watched(LinearOperator):
    """The same operator, which gives up after so many products if there is a GPU."""

    def __init__(self, operand: Any, most: int) -> None:
        self._inner, self._most, self.products = aslinearoperator(operand), most, 0
        super().__init__(self._inner.dtype, self._inner.shape)

    def why(self) -> str:
        """The reason that SciPy has finished the solve."""
        return (
            "it ended too soon for a GPU to pay"
            if self.products < self._most
            else "there is no GPU"
        )

    def _counted(self, product: Callable[[np.ndarray], np.ndarray], x: np.ndarray) -> np.ndarray:
        self.products += 1
        if self.products == self._most and dispatch.select(None).on_gpu:
            raise Outgrown
        return product(x)

    def _matvec(self, x: np.ndarray) -> np.ndarray:
        return self._counted(self._inner.matvec, x)

    def _rmatvec(self, x: np.ndarray) -> np.ndarray:
        return self._counted(self._inner.rmatvec, x)

    def _matmat(self, x: np.ndarray) -> np.ndarray:
        return self._counted(self._inner.matmat, x)

    def _rmatmat(self, x: np.ndarray) -> np.ndarray:
        return self._inner.rmatmat(x)


class Relay:
    """A solve that starts afresh repeats iterations, which the callback must not see twice."""

    def __init__(self, callback: Any) -> None:
        self._callback, self.calls = callback, 0

    def for_run(self, deliver: Callable[[Any], Any]) -> Any:
        turns = count(1)

        def call(value: Any) -> None:
            if next(turns) > self.calls:
                self.calls += 1
                self._callback(deliver(value))

        return None if self._callback is None else call
