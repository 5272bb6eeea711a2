"""Casts and comparisons that keep the smallest float32 values, which CuPy's flush to zero.

Copying and indexing keep them too. For any other step on a caller's numbers, cast to float64 first.
"""

from types import ModuleType
from typing import Any

import numpy as np

from .._base.records import Array
from .interop import is_cupy

_SINGLE, _DOUBLE = {"f", "F"}, {"d", "D"}


def _kernels() -> ModuleType:
    from .._backends.cuda import elementwise

    return elementwise


def cast(array: Array, dtype: Any) -> Array:
    """`array.astype(dtype, copy=False)`."""
    if array.dtype == dtype:
        return array
    dtype = np.dtype(dtype)
    types = {array.dtype.char, dtype.char}
    if is_cupy(array) and types & _SINGLE and types & _DOUBLE:
        return _kernels().cast(array, dtype)
    return array.astype(dtype, copy=False)


def widened(array: Array) -> Array:
    """A single-precision GPU array in double precision, and any other as it is."""
    if is_cupy(array) and array.dtype.char in _SINGLE:
        return cast(array, np.result_type(array.dtype, np.float64))
    return array


def is_nonzero(array: Array) -> Array:
    """`array != 0`."""
    if is_cupy(array) and array.dtype.char in _SINGLE:
        return _kernels().is_nonzero(array)
    return array != 0


def conjugate(array: Array) -> Array:
    """`array.conj()`."""
    if is_cupy(array) and array.dtype == np.complex64:
        return _kernels().conjugate(array)
    return array.conj()


def to_csr(matrix: Any) -> Any:
    """`matrix.tocsr()`, which adds up a COO matrix's repeats and drops a DIA matrix's zeros."""
    if matrix.format not in ("coo", "dia") or (values := widened(matrix.data)) is matrix.data:
        return matrix.tocsr()
    places = (matrix.row, matrix.col) if matrix.format == "coo" else matrix.offsets
    rows = type(matrix)((values, places), shape=matrix.shape).tocsr()
    rows.data = cast(rows.data, matrix.dtype)
    return rows
