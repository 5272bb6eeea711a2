"""Seeing through the operators that SciPy and scikit-learn wrap around matrices."""

import inspect
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._arrays.interop import is_cupy
from .._model.linear import Operator
from .._model.matrices import is_cupy_sparse

_MOST_POWER = 8
_LIBRARIES = ("numpy", "scipy", "cupy", "cupyx", "cugraphops")


class Term(NamedTuple):
    """A product or sum of matrices and other terms. A product of none is the identity."""

    parts: tuple[Any, ...] = ()
    is_sum: bool = False
    factor: Any = 1
    transposed: bool = False
    conjugated: bool = False
    guessed_from: Any = None  # The operator that it must be checked against.


def _centred(matrix: Any, means: np.ndarray, weights: Any = None) -> Term:
    column = np.ones(matrix.shape[0], means.dtype) if weights is None else weights
    outer = Term((column.reshape(-1, 1), means.reshape(1, -1)), factor=-1)
    return Term((matrix, outer), is_sum=True)


def _from_scikit_learn(operand: Any, matvec: Any) -> Any:
    """Its Python functions centre a matrix or damp its Gram matrix. Their variables tell which."""
    held = inspect.getclosurevars(matvec).nonlocals
    match sorted(held):
        case ["X", "offset" | "X_offset" | "X_offset_scale" as means, *others] if others in (
            [],
            ["sample_weight_sqrt"],
        ):
            term = _centred(held["X"], held[means], held.get("sample_weight_sqrt"))
        case ["X1", "curr_alpha"]:
            matrix, (m, n) = parsed(held["X1"]), held["X1"].shape
            pair = matrix, Term((matrix,), transposed=True, conjugated=True)
            gram = Term(pair if n > m else pair[::-1])
            term = Term((gram, Term(factor=held["curr_alpha"])), is_sum=True)
        case _:
            return operand
    return term._replace(guessed_from=operand)


def parsed(operand: Any) -> Any:
    """A `Term`, or else the operand itself. A subclass may compute anything, so it stays whole."""
    if not type(operand).__module__.removeprefix("cupyx.").startswith("scipy.sparse.linalg"):
        return operand
    match type(operand).__name__.strip("_").removesuffix("Operator").removesuffix("Linear"):
        case "Matrix" | "AdjointMatrix":
            return operand.A
        case "Identity":
            return Term()
        case "Transposed" | "Adjoint" as kind:
            return Term((parsed(operand.A),), transposed=True, conjugated=kind == "Adjoint")
        case "Sum" | "Product" as kind:
            return Term(tuple(map(parsed, operand.args)), is_sum=kind == "Sum")
        case "Scaled":
            return Term((parsed(operand.args[0]),), factor=operand.args[1])
        case "Power" if operand.args[1] <= _MOST_POWER:
            return Term((parsed(operand.args[0]),) * operand.args[1])
        case "Custom":
            matvec = getattr(operand, "_CustomLinearOperator__matvec_impl", None)
            if inspect.isfunction(matvec) and str(matvec.__module__).startswith("sklearn."):
                return _from_scikit_learn(operand, matvec)
    return operand


def leaves(term: Any) -> Iterator[Any]:
    """What one product with it multiplies by."""
    if isinstance(term, Term):
        for part in term.parts:
            yield from leaves(part)
    else:
        yield term


def is_matrix(leaf: Any) -> bool:
    is_known = (
        sparse.issparse(leaf) or is_cupy_sparse(leaf) or is_cupy(leaf) or isinstance(leaf, Operator)
    )
    is_plain = (is_known or type(leaf) in (np.ndarray, np.matrix)) and not hasattr(leaf, "psolve")
    # A subclass may mean anything by a product.
    has_own_class = type(leaf).__module__.partition(".")[0] not in _LIBRARIES
    return (
        is_plain
        and not has_own_class
        and len(leaf.shape) == 2
        and leaf.dtype.char in "?bBhHiIlLqQfdFD"
    )
