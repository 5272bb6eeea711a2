"""`A @ B` and `A @ X` on SciPy's own CSR and CSC classes, for `accelerate` to switch on."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from .._arrays import floats
from .._auto import choice
from .._backends import dispatch
from .._backends.backend import Backend
from .._base.records import Array, Csr
from .._engines.products.sparse import sparse_product, without_zeros
from .._model.matrices import from_matrix
from .._model.operators import CsrOperator
from . import _costs

_NAMES = ("csr_array", "csc_array", "csr_matrix", "csc_matrix")
_CLASSES = tuple(getattr(sparse, name) for name in _NAMES if hasattr(sparse, name))
_WORTH_A_LOOK = 1 << 17  # Entries, or terms. A smaller product goes to SciPy with no record.
_WORTH_ADVICE = 1 << 20  # Entries.
_SAMPLED = 4096
_EXACT_BELOW = 2**53


def _is_plain(matrix: Any) -> bool:
    return matrix.ndim == 2 and matrix.dtype.char in "?bBhHiIlLqQfdFD" and all(matrix.shape)


def _is_ours(matrix: Any, other: Any, size: float) -> bool:
    """A subclass may mean anything by a product."""
    if size < _WORTH_A_LOOK and dispatch.default_name() in ("auto", "numpy"):
        return False
    is_known = type(matrix) in _CLASSES and _is_plain(matrix) and _is_plain(other)
    return is_known and not choice.is_decided.get()


def _working_type(left: Any, right: Any) -> np.dtype:
    """Integers are multiplied as float64, if that is exact."""
    if (dtype := np.result_type(left.dtype, right.dtype)).kind in "fc":
        return dtype
    values = [each.data if sparse.issparse(each) else each for each in (left, right)]
    a, b = (max(int(each.max(initial=0)), -int(each.min(initial=0))) for each in values)
    if a * b * left.nnz * getattr(right, "nnz", 1) ** (not _has_no_repeats(right)) >= _EXACT_BELOW:
        raise choice.Declined("its integers are too large")
    return np.dtype(np.float64)


def _has_no_repeats(operand: Any) -> bool:
    return not sparse.issparse(operand) or operand.has_canonical_format


def _narrowed(values: Array, dtype: np.dtype) -> Array:
    """Integers wrap round, as SciPy's do."""
    return values if dtype.kind in "fc" else values.astype(np.int64).astype(dtype)


def _on_backend(left: Any, right: Any, backend: Backend) -> Any:
    """Both have one format. For CSC, their transposes multiply the other way round."""
    dtype, working = np.result_type(left.dtype, right.dtype), _working_type(left, right)

    def uploaded(matrix: Any) -> Csr:
        rows = from_matrix(matrix if left.format == "csr" else matrix.T, backend, square=False)
        return replace(rows, weights=floats.cast(rows.weights, working))

    pair = [first := uploaded(left), first if right is left else uploaded(right)]
    found = sparse_product(backend, *pair[:: 1 if left.format == "csr" else -1])
    if dtype != working:
        found = without_zeros(replace(found, weights=_narrowed(found.weights, dtype)), backend)
    index_type = np.result_type(left.indices, right.indices, found.indptr.dtype)
    places = (each.astype(index_type, copy=False) for each in (found.indices, found.indptr))
    arrays = tuple(map(backend.download, (found.weights, *places)))
    result = type(left)(arrays, shape=(left.shape[0], right.shape[1]))
    result.has_canonical_format = True
    return result


def _terms(matrix: Any, rows: np.ndarray) -> float:
    """About how many entries these rows have in all."""
    sample = rows[:: rows.size // _SAMPLED + 1]
    lengths = matrix.indptr.take(sample + 1, mode="clip") - matrix.indptr.take(sample, mode="clip")
    return rows.size * float(lengths.mean()) if rows.size else 0


def _times_sparse(matrix: Any, scipys: Callable[[Any], Any], other: Any) -> Any:
    if not _is_ours(matrix, other, matrix.nnz * other.nnz):
        return scipys(other)
    other = other if type(other) is type(matrix) else type(matrix)(other)
    left, right = (matrix, other) if matrix.format == "csr" else (other, matrix)
    terms = _terms(right, left.indices[: left.nnz])
    if not _is_ours(matrix, other, terms):
        return scipys(other)
    shape = (matrix.shape[0], other.shape[1])[:: 1 if matrix.format == "csr" else -1]
    row = np.diff(left.indptr).argmax()
    longest = max(
        _terms(right, left.indices[left.indptr[row] : left.indptr[row + 1]]), terms / shape[0]
    )
    gain = _costs.sparse_product((shape[0], shape[1]), left.nnz + right.nnz, terms, longest)
    return choice.answer(
        "A @ B", gain, None, partial(_on_backend, matrix, other), partial(scipys, other)
    )


def _times_block(matrix: Any, scipys: Callable[[Any], Any], block: np.ndarray) -> Any:
    if not _is_ours(matrix, block, matrix.nnz * block.shape[-1]):
        return scipys(block)
    dtype = np.result_type(matrix.dtype, block.dtype)

    def on_backend(backend: Backend) -> np.ndarray:
        operator = CsrOperator(matrix, dtype=_working_type(matrix, block), backend=backend.name)
        return _narrowed(operator.matmat(np.asarray(block, operator.dtype)), dtype)

    gain = _costs.block_product(matrix.shape, matrix.nnz, block.shape[1], dtype.itemsize)
    return choice.answer("A @ X", gain, None, on_backend, partial(scipys, block))


def _times_vector(matrix: Any, scipys: Callable[[Any], Any], vector: np.ndarray) -> Any:
    """The caller may change `A.data` at any time, so no copy can be kept for the next product."""
    if matrix.nnz < _WORTH_ADVICE or choice.is_decided.get() or type(matrix) not in _CLASSES:
        return scipys(vector)
    reason = "to keep A on a GPU for a loop, write A = cugraphops.CsrOperator(A)"
    return choice.leave_to_scipy("A @ x", reason, partial(scipys, vector))


def _method(scipys: Any, ours: Callable[[Any, Any, Any], Any]) -> Any:
    return lambda matrix, other: ours(matrix, scipys.__get__(matrix), other)


_METHODS = {
    "_matmul_sparse": _times_sparse,
    "_matmul_multivector": _times_block,
    "_matmul_vector": _times_vector,
}


def switch(on: bool) -> None:
    """The classes inherit these methods, so deleting ours brings SciPy's back."""
    for cls in _CLASSES:
        for name, ours in _METHODS.items():
            if name in vars(cls):
                delattr(cls, name)
            if on and hasattr(cls, name):
                setattr(cls, name, _method(getattr(cls, name), ours))
