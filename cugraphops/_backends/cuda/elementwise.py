"""Stand-ins for CuPy's kernels that take a float32 of 1e-39 for zero, or are slow to compile."""

import cupy
import numpy as np

from ..._base.records import Array
from .sources import source_text


def _kernel(name: str, given: str, result: str, expression: str) -> cupy.ElementwiseKernel:
    return cupy.ElementwiseKernel(
        f"{given} x",
        f"{result} y",
        f"y = {expression}",
        f"cugraphops_{name}",
        preamble=source_text("common/float32.cuh"),
    )


_widen = _kernel("widen", "float32", "float64", "Float32{x}.widened()")
_narrow = _kernel("narrow", "float64", "float32", "Float32::nearest(x).value")
_is_nonzero = _kernel("is_nonzero", "float32", "bool", "Float32{x}.widened() != 0")
count_bits = _kernel("count_bits", "T", "uint8", "__popcll(x)")


def cast(array: Array, dtype: np.dtype) -> Array:
    """From single to double precision, or back."""
    result = cupy.zeros(array.shape, dtype)
    convert = _widen if dtype.char in "dD" else _narrow
    convert(array.real, result.real)
    if array.dtype.kind == dtype.kind == "c":
        convert(array.imag, result.imag)
    return result


def is_nonzero(array: Array) -> Array:
    found = _is_nonzero(array.real)
    if array.dtype.kind == "c":
        found |= _is_nonzero(array.imag)
    return found


def conjugate(array: Array) -> Array:
    result = array.copy()
    bits = result.imag.view(np.uint32)
    bits ^= np.uint32(1 << 31)
    return result
