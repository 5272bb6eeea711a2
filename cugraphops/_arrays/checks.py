"""Checks of numbers and arrays of numbers, with messages that name the cause and the remedy."""

import operator
import reprlib
from collections import UserList, deque
from collections.abc import Iterator, MappingView, Set
from enum import EnumType
from numbers import Integral
from typing import Any

import numpy as np

from .._base.records import INT32_MAX, Array
from . import floats
from .interop import as_array, namespace


def is_integer(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def flag(value: Any, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} is {reprlib.repr(value)}; pass True or False")
    return bool(value)


def as_dtype(value: Any) -> np.dtype:
    try:
        return np.dtype(value)
    except TypeError:
        raise TypeError(f"dtype is {value!r}; pass one of NumPy's number types") from None


def whole_number(value: Any, name: str, lowest: int = 0) -> int:
    number = value[()] if isinstance(value, np.ndarray) else value
    if isinstance(number, bool | np.bool_ | np.ndarray) or not hasattr(number, "__index__"):
        raise TypeError(f"{name} is {reprlib.repr(value)}; pass an integer")
    number = operator.index(number)
    if number < lowest:
        raise ValueError(f"{name} is {number}; pass {lowest} or more")
    return number


def optional_count(value: Any, name: str) -> int | None:
    return None if value is None else whole_number(value, name)


def counted(count: int, one: str, many: str) -> str:
    return f"{count} {one if count == 1 else many}"


def dimension(size: int, name: str) -> int:
    if size > INT32_MAX:
        raise ValueError(
            f"{name} is {size}, beyond the limit of {INT32_MAX}; renumber to drop unused "
            "positions, or split the problem"
        )
    return size


def listed(value: Any) -> Any:
    """A list in place of what has an order that NumPy cannot read, such as a dict's keys."""
    is_ordered = isinstance(value, Iterator | MappingView | Set | deque | UserList | EnumType)
    return list(value) if is_ordered and not isinstance(value, set | frozenset) else value


def vector(value: Any, name: str, length: int | None = None, each: str = "edge") -> Array:
    if isinstance(value, set | frozenset | dict | str):
        raise ValueError(f"{name} is a {type(value).__name__}; pass a list or an array, in order")
    array = as_array(value if isinstance(value, np.ndarray) else listed(value), name)
    if array.ndim != 1:
        raise ValueError(f"{name} has shape {array.shape}; pass a one-dimensional array")
    if length is not None and array.size != length:
        entries = counted(array.size, "entry", "entries")
        raise ValueError(f"{name} has {entries}; pass {length}, one per {each}")
    return array


def integers(array: Array, name: str, lowest: int, highest: int, remedy: str = "") -> Array:
    """Return `array`, as numbers, if it holds only whole ones in lowest..highest."""
    if not array.size:
        return array if array.dtype.kind in "iuf" else np.zeros(array.shape, np.int32)
    # As unsigned, a negative index is too large, so one pass shows that all is well.
    are_indices = array.dtype == np.int32 and lowest == 0 and highest <= INT32_MAX
    if are_indices and array.flags.c_contiguous and int(array.view(np.uint32).max()) <= highest:
        return array
    if array.dtype == object and all(map(is_integer, array.flat)):
        extremes = array.min(), array.max()
    elif array.dtype.kind in "iuf":
        if array.dtype.kind == "f":
            array = floats.widened(array)
            xp = namespace(array)
            fractions = array[(array != xp.floor(array)) | xp.isinf(array)]
            if fractions.size:
                raise ValueError(f"{name} holds {fractions[0].item()}; use whole numbers")
        extremes = array.min(), array.max()
    else:
        sample = reprlib.repr(array.ravel()[:3].tolist())
        raise TypeError(f"{name} holds {array.dtype} values, {sample}; use integers{remedy}")
    for extreme in map(int, extremes):
        if not lowest <= extreme <= highest:
            raise ValueError(outside(name, extreme, lowest, highest, remedy))
    return array.astype(np.int64) if array.dtype == object else array


def outside(name: str, value: int, lowest: int, highest: int, remedy: str = "") -> str:
    if highest < lowest:
        return f"{name} holds {value}, but there is nothing to refer to; leave it empty{remedy}"
    return f"{name} holds {value}; use values from {lowest} to {highest}{remedy}"


def numbers(array: Array, name: str) -> Array:
    """Return `array` in a numeric dtype that SciPy's sparse arrays and CuPy both have."""
    if array.dtype.kind not in "biufc" or array.dtype.char in "gG":
        raise TypeError(f"{name} has dtype {array.dtype}; convert it to float64 or complex128")
    return array.astype(np.float32) if array.dtype == np.float16 else array


def format_version(found: Any, supported: int, stored: str) -> None:
    if found not in range(1, supported + 1):
        raise ValueError(
            f"this {stored} in format version {found}, and this release reads up to "
            f"version {supported}; upgrade cugraphops"
        )


def pickle_version(found: Any, supported: int, what: str) -> None:
    format_version(found, supported, f"{what} was pickled")
