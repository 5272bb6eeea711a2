"""cuSPARSE at its best: the library that CuPy loads, preprocessed, with descriptors reused."""

import ctypes
from collections.abc import Callable, Iterator
from ctypes import byref, c_int64, c_size_t, c_void_p
from typing import Any

import cupy
from cuda.pathfinder import load_nvidia_dynamic_lib

_VALUE_TYPES = {"float32": (0, ctypes.c_float), "float64": (1, ctypes.c_double)}
_INDEX_32, _ROW_MAJOR = 2, 2
_VECTOR_ALGORITHMS = (2, 3)  # CUSPARSE_SPMV_CSR_ALG1 and 2.
_BLOCK_ALGORITHMS = (4, 6, 12)  # CUSPARSE_SPMM_CSR_ALG1 to 3.
_NOT_SUPPORTED = 10

_library = ctypes.CDLL(load_nvidia_dynamic_lib("cusparse").abs_path)


def _call(name: str, *arguments: Any) -> None:
    if status := getattr(_library, f"cusparse{name}")(*arguments):
        error = NotImplementedError if status == _NOT_SUPPORTED else RuntimeError
        raise error(f"cusparse{name} returned {status}")


def _create(name: str, *arguments: Any) -> c_void_p:
    handle = c_void_p()
    _call(f"Create{name}", byref(handle), *arguments)
    return handle


def _pointer(array: Any) -> c_void_p:
    return c_void_p(array.data.ptr)


def _dense(array: Any, value_type: int) -> c_void_p:
    if array.ndim == 1:
        return _create("DnVec", c_int64(array.size), _pointer(array), value_type)
    sizes = map(c_int64, (*array.shape, array.shape[1]))
    return _create("DnMat", *sizes, _pointer(array), value_type, _ROW_MAJOR)


def _product(matrix: Any, x: Any, out: Any, algorithm: int) -> Callable[[], None]:
    value_type, scalar = _VALUE_TYPES[matrix.dtype.name]
    sizes = map(c_int64, (*matrix.shape, matrix.nnz))
    arrays = map(_pointer, (matrix.indptr, matrix.indices, matrix.data))
    described = _create("Csr", *sizes, *arrays, _INDEX_32, _INDEX_32, 0, value_type)
    name, untransposed = ("SpMV", [0]) if x.ndim == 1 else ("SpMM", [0, 0])
    inputs = (byref(scalar(1)), described, _dense(x, value_type))
    output = (byref(scalar(0)), _dense(out, value_type))
    arguments = (_handle, *untransposed, *inputs, *output, value_type, algorithm)
    size = c_size_t()
    _call(f"{name}_bufferSize", *arguments, byref(size))
    buffer = cupy.empty(size.value + 1, cupy.uint8)
    _call(f"{name}_preprocess", *arguments, _pointer(buffer))
    return lambda: _call(name, *arguments, _pointer(buffer))


def products(matrix: Any, x: Any, out: Any) -> Iterator[Callable[[], None]]:
    """For each algorithm that takes these operands, a call that writes `matrix @ x` to `out`."""
    for algorithm in _VECTOR_ALGORITHMS if x.ndim == 1 else _BLOCK_ALGORITHMS:
        try:
            yield _product(matrix, x, out, algorithm)
        except NotImplementedError:
            continue


_handle = _create("")
