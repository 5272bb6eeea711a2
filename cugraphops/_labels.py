"""What callers call their nodes and edges: node names and edge kinds."""

import reprlib
from collections.abc import Iterable, Set
from numbers import Integral
from typing import Any

import numpy as np

from . import _checks as checks
from ._arrays import as_array, to_host
from ._records import Array

MAX_KINDS = 32
_ALL_KINDS = 2**MAX_KINDS - 1


def as_text(array: Array, name: str) -> np.ndarray | None:
    """`array` as NumPy strings, or None if it holds no text."""
    if array.dtype.kind in "SU":
        return array.astype(str, copy=False)
    if array.dtype.kind not in "OT":
        return None
    items = array.tolist()
    others = [item for item in items if not isinstance(item, str)]
    if len(others) == len(items):
        return None
    if others:
        raise TypeError(f"{name} mixes text with {others[0]!r}; drop missing values, or use text")
    return np.array(items, dtype=str)


class NameIndex:
    """Distinct node names, sorted once for look-ups."""

    def __init__(self, names: Any, n_nodes: int | None) -> None:
        given = to_host(checks.vector(names, "names", n_nodes, "node"))
        text = as_text(given, "names")
        self.names = np.array(given if text is None else text)
        self.names.flags.writeable = False
        self._order = np.argsort(self.names, kind="stable")
        self._sorted = self.names[self._order]
        repeated = self._sorted[1:][self._sorted[1:] == self._sorted[:-1]]
        if repeated.size:
            raise ValueError(f"names repeats {repeated.tolist()[0]!r}; give each node its own")

    def lookup(self, names: Any) -> np.ndarray:
        wanted = to_host(as_array(sorted(names) if isinstance(names, Set) else names, "names"))
        wanted = wanted.ravel()
        text = as_text(wanted, "names")
        wanted = wanted if text is None else text
        known = np.zeros(wanted.size, np.bool_)
        places = np.zeros(wanted.size, np.intp)
        if self.names.size and (text is not None) == (self.names.dtype.kind == "U"):
            if {wanted.dtype.kind, self.names.dtype.kind} == {"i", "u"}:
                wanted = wanted.astype(object)  # NumPy would compare these as float64.
            places = np.searchsorted(self._sorted, wanted).clip(max=self.names.size - 1)
            known = self._sorted[places] == wanted
        if not known.all():
            unknown = wanted[~known].tolist()
            more = f" and {len(unknown) - 10} more" if len(unknown) > 10 else ""
            raise KeyError(f"names {unknown[:10]}{more} are unknown; g.names has the known ones")
        return self._order[places]


def edge_kinds(kinds: Any, n_edges: int) -> tuple[Array, tuple[str, ...]]:
    """One uint32 mask per edge, and the names of the bits if they have any."""
    array = checks.vector(kinds, "kinds", n_edges)
    text = as_text(array, "kinds")
    if text is None:
        return checks.integers(array, "kinds", 0, _ALL_KINDS).astype(np.uint32, copy=False), ()
    names, bits = np.unique(text, return_inverse=True)
    if names.size > MAX_KINDS:
        raise ValueError(f"kinds has {names.size} names; merge them into at most {MAX_KINDS}")
    return np.uint32(1) << bits.astype(np.uint32), tuple(names.tolist())


def allow_mask(allow: Any, kind_names: tuple[str, ...]) -> int:
    if isinstance(allow, Integral) and not isinstance(allow, bool):
        if not 0 <= int(allow) <= _ALL_KINDS:
            raise ValueError(f"allow is {allow}; pass a mask from 0 to 0xffffffff")
        return int(allow)
    names = list(allow) if isinstance(allow, Iterable) and not isinstance(allow, str) else [allow]
    mask = 0
    for name in names:
        if not isinstance(name, str):
            raise TypeError(f"allow is {reprlib.repr(allow)}; pass one mask, or kind names")
        if name not in kind_names:
            remedy = f"use {list(kind_names)}" if kind_names else "its kinds are masks, so pass one"
            raise ValueError(f"allow names {str(name)!r}, a kind that the graph lacks; {remedy}")
        mask |= 1 << kind_names.index(name)
    return mask
