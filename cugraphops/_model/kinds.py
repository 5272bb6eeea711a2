"""Edge kinds, which callers give as masks or by name.

Up to 32 names are the bits of each edge's mask. With more, an edge holds its name's position, and
a search gets masks that are made for its `allow`.
"""

import reprlib
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays import checks
from .._arrays.reductions import bit_counts
from .._base.hints import suggestion
from .._base.records import Array
from .names import as_text, number_in_order

MASK_BITS, MAX_KINDS = 32, 65_535
_ALL_KINDS = 2**MASK_BITS - 1


@dataclass
class CodedKinds:
    """Distinct names in any order, and each edge's position among them."""

    names: list[str]
    codes: np.ndarray


def are_masks(kind_names: tuple[str, ...]) -> bool:
    return len(kind_names) <= MASK_BITS


def edge_kinds(kinds: Any, n_edges: int) -> tuple[Array, tuple[str, ...]]:
    """A uint32 for each edge, and the kinds' sorted names if they have any."""
    if not isinstance(kinds, CodedKinds):
        if (text := as_text(array := checks.vector(kinds, "kinds", n_edges), "kinds")) is None:
            return checks.integers(array, "kinds", 0, _ALL_KINDS).astype(np.uint32, copy=False), ()
        kinds = CodedKinds(*number_in_order(text))
    if len(names := tuple(sorted(kinds.names))) > MAX_KINDS:
        remedy = f"merge them into at most {MAX_KINDS:,}, or move a number in them to kind_indices"
        raise ValueError(f"kinds has {len(names):,} names; {remedy}")
    places = np.array([bisect_left(names, name) for name in kinds.names], np.uint32)
    return (1 << places if are_masks(names) else places)[kinds.codes], names


def kind_positions(kinds: np.ndarray, kind_names: tuple[str, ...]) -> np.ndarray:
    """Of each edge's name in `kind_names`."""
    return bit_counts(kinds - 1) if are_masks(kind_names) else kinds


def named_kinds(kinds: np.ndarray, kind_names: tuple[str, ...]) -> np.ndarray:
    """The inverse of `edge_kinds`."""
    return np.array(kind_names, object)[kind_positions(kinds, kind_names)] if kind_names else kinds


def alternatives(name: str, kind_names: tuple[str, ...]) -> str:
    """What to say after a kind that the graph lacks."""
    listed = list(kind_names) if are_masks(kind_names) else f"one of its {len(kind_names):,} kinds"
    return f"{suggestion(name, kind_names)}; use {listed}"


def allowed_positions(allow: Any, kind_names: tuple[str, ...]) -> frozenset[int]:
    """Of the names in `allow`."""
    allow = allow.tolist() if isinstance(allow, np.ndarray) else allow
    names = list(allow) if isinstance(allow, Iterable) and not isinstance(allow, str) else [allow]
    if not all(isinstance(name, str) for name in names):
        cause = "one mask, or" if are_masks(kind_names) else "no mask with so many kinds, but"
        raise TypeError(f"allow is {reprlib.repr(allow)}; pass {cause} kind names")
    places = {name: place for place, name in enumerate(kind_names)}
    for name in map(str.__str__, names):
        if name not in places:
            remedy = "; its kinds are masks, so pass one"
            remedy = alternatives(name, kind_names) if kind_names else remedy
            raise ValueError(f"allow names {name!r}, a kind that the graph lacks{remedy}")
    return frozenset(places[str.__str__(name)] for name in names)


def allow_mask(allow: Any, kind_names: tuple[str, ...]) -> int:
    allow = allow.tolist() if isinstance(allow, np.ndarray) else allow
    if not checks.is_integer(allow):
        return sum(1 << place for place in allowed_positions(allow, kind_names))
    if not 0 <= int(allow) <= _ALL_KINDS:
        raise ValueError(f"allow is {allow}; pass a mask from 0 to 0xffffffff")
    return int(allow)
