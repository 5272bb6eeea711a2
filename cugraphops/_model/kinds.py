"""Edge kinds, which callers give as masks or by name."""

import reprlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from .._arrays import checks
from .._base.records import Array
from .names import as_text, number_in_order

MAX_KINDS = 32
_ALL_KINDS = 2**MAX_KINDS - 1


def edge_kinds(array: Array) -> tuple[Array, tuple[str, ...]]:
    """One uint32 mask per edge, and the names of the bits if they have any."""
    text = as_text(array, "kinds")
    if text is None:
        return checks.integers(array, "kinds", 0, _ALL_KINDS).astype(np.uint32, copy=False), ()
    names, bits = number_in_order(text)
    if len(names) > MAX_KINDS:
        raise ValueError(f"kinds has {len(names)} names; merge them into at most {MAX_KINDS}")
    return np.uint32(1) << bits.astype(np.uint32), tuple(names)


def named_kinds(masks: np.ndarray, kind_names: tuple[str, ...]) -> np.ndarray:
    """The inverse of `edge_kinds`."""
    return np.array(kind_names, object)[np.bitwise_count(masks - 1)] if kind_names else masks


def allow_mask(allow: Any, kind_names: tuple[str, ...]) -> int:
    allow = allow.tolist() if isinstance(allow, np.ndarray) else allow
    if checks.is_integer(allow):
        if not 0 <= int(allow) <= _ALL_KINDS:
            raise ValueError(f"allow is {allow}; pass a mask from 0 to 0xffffffff")
        return int(allow)
    names = list(allow) if isinstance(allow, Iterable) and not isinstance(allow, str) else [allow]
    mask = 0
    for name in names:
        if not isinstance(name, str):
            raise TypeError(f"allow is {reprlib.repr(allow)}; pass one mask, or kind names")
        if name not in kind_names:
            shown = str.__str__(name)
            remedy = f"use {list(kind_names)}" if kind_names else "its kinds are masks, so pass one"
            raise ValueError(f"allow names {shown!r}, a kind that the graph lacks; {remedy}")
        mask |= 1 << kind_names.index(name)
    return mask
