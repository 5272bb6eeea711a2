"""Taking arrays from callers, moving them to a backend, and handing results back."""

import sys
from types import SimpleNamespace
from typing import Any

import numpy as np

from .._backends.backend import Backend
from .._backends.dispatch import select
from .._base.records import Array

_DLPACK_GPU = (2, 13)  # kDLCUDA and kDLCUDAManaged.


def is_cupy(value: Any) -> bool:
    cupy = sys.modules.get("cupy")
    return cupy is not None and isinstance(value, cupy.ndarray)


def on_gpu(value: Any) -> bool:
    if isinstance(value, np.ndarray) or not hasattr(value, "__dlpack_device__"):
        return False
    return is_cupy(value) or value.__dlpack_device__()[0] in _DLPACK_GPU


def namespace(array: Array) -> Any:
    return sys.modules["cupy"] if is_cupy(array) else np


def _as_host_array(value: Any) -> np.ndarray:
    if isinstance(value, range) and max(abs(value.start), abs(value.stop), abs(value.step)) < 2**53:
        # NumPy would make a Python integer of each.
        select("numpy").require(8 * len(value), repr(value), "pass fewer")
        return np.arange(value.start, value.stop, value.step)
    if not isinstance(value, list | tuple):
        only_dlpack = hasattr(value, "__dlpack__") and not hasattr(value, "__array__")
        return np.from_dlpack(value) if only_dlpack else np.asarray(value)
    # Left to itself, NumPy pads all text to the longest, and spells numbers and NaN among it out.
    if (value and isinstance(value[0], str)) or (array := np.asarray(value)).dtype.kind in "SU":
        return np.array(value, object)
    return array


def is_lazy(value: Any) -> bool:
    """Whether this is a PyTorch view whose memory holds the negated or conjugated values."""
    return (
        hasattr(value, "__dlpack__")
        and hasattr(value, "resolve_neg")
        and (value.is_neg() or value.is_conj())
    )


def _is_foreign(value: Any) -> bool:
    return not is_cupy(value) and on_gpu(value)


def borrow(value: Any, name: str) -> Array:
    """`as_array` with fewer copies. Keep it until all work on it is enqueued, and `give_back`."""
    if is_cupy(value) or (type(value) is np.ndarray and value.dtype.isnative):
        return value
    if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries; fill them first, with .filled()")
    if hasattr(value, "tocsr"):
        raise TypeError(f"{name} is a sparse {type(value).__name__}; make it dense with .toarray()")
    convert = select("cuda").xp.from_dlpack if on_gpu(value) else _as_host_array
    try:
        array = convert(value.resolve_conj().resolve_neg() if is_lazy(value) else value)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise TypeError(
            f"{name}, a {type(value).__name__}, cannot be read as an array ({error}); pass a "
            "dense NumPy, CuPy or DLPack array"
        ) from error
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def give_back(*values: Any) -> None:
    """Make the libraries that own these GPU tensors wait for the work on the current stream."""
    for tensor in filter(_is_foreign, values):
        from .._backends.cuda import streams

        streams.give_back(tensor)


def as_array(value: Any, name: str) -> Array:
    """`value` as a NumPy or CuPy array, wherever it lives, without a copy where possible.

    A tensor that is in use on another stream is copied, since its owner may change or free it
    before the work that we enqueue has read it.
    """
    array = borrow(value, name)
    if array is value or not is_cupy(array):
        return array
    from .._backends.cuda import streams

    with array.device:
        if streams.is_shared(value):
            return array
        copy = array.copy()
        streams.give_back(value)
    return copy


def to_host(array: Array) -> np.ndarray:
    return select("cuda").download(array) if is_cupy(array) else array


def to_backend(array: Array, backend: Backend) -> Array:
    return backend.upload(array if backend.on_gpu else to_host(array))


def snapshot(array: Array, backend: Backend) -> Array:
    """A contiguous copy on the backend, which later changes to `array` do not reach."""
    moved = to_backend(array, backend)
    if is_cupy(moved) != is_cupy(array):
        return backend.xp.ascontiguousarray(moved)
    return moved.copy(order="C")


def deliver(array: Array, backend: Backend, device: bool) -> Array:
    """A backend's array as a CuPy array if `device`, else as a NumPy array."""
    if device and backend.on_gpu:
        return array
    host = backend.download(array)
    return select("cuda").upload(host) if device else host


def result_home(backend: Backend, device: bool) -> Backend:
    """The backend whose arrays `deliver` returns."""
    if not device:
        return select("numpy")
    return backend if backend.on_gpu else select("cuda")


def require_host_memory(backend: Backend, needed: int, what: str, remedy: str) -> None:
    """For one array, which a GPU refuses by itself. Linux would grant it, and kill us later."""
    if not backend.on_gpu:
        backend.require(needed, what, remedy)


def overlap(first: Array, second: Array) -> bool:
    """Whether two arrays share memory, decided without touching the GPU."""
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return not is_cupy(first) and not is_cupy(second) and np.shares_memory(first, second)
    if first.flags.c_contiguous and second.flags.c_contiguous:
        start, other = first.data.ptr, second.data.ptr
        return max(start, other) < min(start + first.nbytes, other + second.nbytes)
    return np.shares_memory(_outline(first), _outline(second))


def _outline(array: Array) -> np.ndarray:
    """A host array at a GPU array's addresses. It serves address arithmetic and is never read."""
    interface = {
        "data": (array.data.ptr, True),
        "shape": array.shape,
        "strides": array.strides,
        "typestr": array.dtype.str,
        "version": 3,
    }
    return np.asarray(SimpleNamespace(__array_interface__=interface))
