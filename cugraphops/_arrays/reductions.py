"""Reductions of whole arrays, in forms that CuPy has ready.

Its `any`, `all`, `count_nonzero`, `bitwise_count` and widening `sum` each take seconds to compile.
"""

import numpy as np

from .._base.records import Array
from .interop import is_cupy

_WIDENED_AT_ONCE = 1 << 24


def _as_numbers(array: Array) -> Array:
    return array.view(np.uint8) if array.dtype == np.bool_ else array


def any_set(array: Array) -> bool:
    """Of booleans or unsigned words."""
    return bool(array.size and _as_numbers(array).max())


def all_set(mask: Array) -> bool:
    return bool(not mask.size or _as_numbers(mask).min())


def total(array: Array) -> int:
    """Of booleans or integers."""
    if not is_cupy(array):
        return int(array.sum(dtype=np.int64))
    flat = array.ravel()
    parts = (
        flat[first : first + _WIDENED_AT_ONCE] for first in range(0, flat.size, _WIDENED_AT_ONCE)
    )
    return sum(int(part.astype(np.int64, copy=False).sum()) for part in parts)


def bit_counts(words: Array) -> Array:
    """`bitwise_count` of words that are not negative."""
    if not is_cupy(words):
        return np.bitwise_count(words)
    from .._backends.cuda.elementwise import count_bits

    return count_bits(words)
