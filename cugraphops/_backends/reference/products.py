"""Matrix products on the CPU."""

from collections.abc import Callable
from typing import cast

import numpy as np

from ..._base.records import Csr, Product


def _product(multiply: Callable[[np.ndarray], np.ndarray], precision: str) -> Product:
    """Wrap `multiply`, which computes in its operand's dtype. df64 is carried in float64."""

    def product(x: np.ndarray, out: np.ndarray) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            out[...] = multiply(x)
            if precision == "df64":
                # Where float32 overflows, so does a pair of them.
                np.copyto(out, multiply(x.astype(np.float64)), where=np.isfinite(out))

    return product


def csr_product(matrix: Csr, precision: str) -> Product:
    return _product(matrix.as_scipy(cast(np.ndarray, matrix.weights)).dot, precision)


def transport_sums(n_sources: int, n_targets: int, precision: str) -> Product:
    def multiply(x: np.ndarray) -> np.ndarray:
        plan = x.reshape(n_sources, n_targets, *x.shape[1:])
        return np.concatenate([plan.sum(axis=1), plan.sum(axis=0)])

    return _product(multiply, precision)


def transport_spread(n_sources: int) -> Product:
    def multiply(y: np.ndarray) -> np.ndarray:
        return (y[:n_sources, None] + y[None, n_sources:]).reshape(-1, *y.shape[1:])

    return _product(multiply, "native")
