"""Edge kinds, which callers give as masks or by name."""

import reprlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays import checks
from .._base.records import Array
from .names import as_text, number_in_order

MAX_KINDS = 32
_ALL_KINDS = 2**MAX_KINDS - 1


@dataclass
class CodedKinds:
    """Distinct names in any order, and each edge's position among them."""

    names: list[str]
    codes: np.ndarray


def edge_kinds(kinds: Any, n_edges: int) -> tuple[Array, tuple[str, ...]]:
    """One uint32 mask per edge, and the names of the bits if they have any."""
    if not isinstance(kinds, CodedKinds):
        if (text := as_text(array := checks.vector(kinds, "kinds", n_edges), "kinds")) is None:
            return checks.integers(array, "kinds", 0, _ALL_KINDS).astype(np.uint32, copy=False), ()
        kinds = CodedKinds(*number_in_order(text))
    if len(names := sorted(kinds.names)) > MAX_KINDS:
        raise ValueError(f"kinds has {len(names)} names; merge them into at most {MAX_KINDS}")
    masks = np.array([1 << names.index(name) for name in kinds.names], np.uint32)
    return masks[kinds.codes], tuple(names)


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
