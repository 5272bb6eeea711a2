"""What callers call their nodes and edges: node names and edge kinds."""

import reprlib
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from . import _checks as checks
from ._arrays import as_array, to_host
from ._records import Array

MAX_KINDS = 32
_ALL_KINDS = 2**MAX_KINDS - 1


def as_text(array: Array, name: str) -> list[str] | None:
    """A vector's strings, or None if it holds no text."""
    if array.dtype.kind not in "OSTU":
        return None
    items = [item.decode() if isinstance(item, bytes) else item for item in array.tolist()]
    others = [item for item in items if not isinstance(item, str)]
    if len(others) == len(items):
        return None
    if others:
        raise TypeError(f"{name} mixes text with {others[0]!r}; drop missing values, or use text")
    return list(map(str, items))


def number_in_order(text: list[str]) -> tuple[list[str], np.ndarray]:
    """The distinct strings, sorted, and each string's position among them."""
    positions = {item: position for position, item in enumerate(sorted(set(text)))}
    return list(positions), np.fromiter(map(positions.__getitem__, text), np.int64, len(text))


def _exact(values: Any) -> np.ndarray:
    """`values` on the host. NumPy would round a list of integers that straddles 2**63."""
    array = to_host(as_array(values, "names"))
    rounded = array.dtype.kind == "f" and isinstance(values, list | tuple)
    return np.array(values, object) if rounded and any(map(checks.is_integer, values)) else array


class NameIndex:
    """Distinct node names. Text is kept as objects, so one long name does not pad the others."""

    def __init__(self, names: Any, n_nodes: int | None) -> None:
        given = checks.vector(_exact(names), "names", n_nodes, "node")
        text = as_text(given, "names")
        self.names = np.array(given) if text is None else np.array(text, object)
        self.names.flags.writeable = False
        if (self.names != self.names).any():
            raise ValueError("names holds nan; give each node a name")
        if self._repeats():
            repeated = Counter(self.names.tolist()).most_common(1)[0][0]
            raise ValueError(f"names repeats {repeated!r}; give each node its own")

    def _repeats(self) -> bool:
        if self.names.dtype == object:
            return len(self.numbers) < self.names.size
        if self.names.dtype.kind in "iu" and (self.names[:-1] < self.names[1:]).all():
            return False  # A file's ids come sorted, and sorting them again is no faster for that.
        ordered = np.sort(self.names)  # Far faster than `unique`, which hashes.
        return bool((ordered[1:] == ordered[:-1]).any())

    @cached_property
    def numbers(self) -> dict[Any, int]:
        return {name: node for node, name in enumerate(self.names.tolist())}


def _listed(names: Any) -> Any:
    if isinstance(names, Set):
        return sorted(names)
    return list(names) if isinstance(names, Iterator) else names


def look_up(names: Any, index: NameIndex | None, n_nodes: int) -> np.ndarray:
    """The named nodes' numbers. Without an index, a node's name is its number."""
    array = _exact(_listed(names)).ravel()
    if array.dtype == np.bool_:
        raise TypeError("names holds booleans; pass names, or use the mask itself as a node set")
    wanted: list[Any] = as_text(array, "names") or array.tolist()
    if index is None:
        nodes = [
            name if checks.is_integer(name) and 0 <= name < n_nodes else None for name in wanted
        ]
    else:
        nodes = list(map(index.numbers.get, wanted))
    if unknown := [name for name, node in zip(wanted, nodes, strict=True) if node is None]:
        more = f" and {len(unknown) - 10} more" if len(unknown) > 10 else ""
        known = list(islice(range(n_nodes) if index is None else index.numbers, 3))
        raise KeyError(
            f"names {unknown[:10]}{more} are unknown; g.names has the known ones, such as {known}"
        )
    return np.array(nodes, np.int64)


def edge_kinds(kinds: Any, n_edges: int) -> tuple[Array, tuple[str, ...]]:
    """One uint32 mask per edge, and the names of the bits if they have any."""
    array = checks.vector(kinds, "kinds", n_edges)
    text = as_text(array, "kinds")
    if text is None:
        return checks.integers(array, "kinds", 0, _ALL_KINDS).astype(np.uint32, copy=False), ()
    names, bits = number_in_order(text)
    if len(names) > MAX_KINDS:
        raise ValueError(f"kinds has {len(names)} names; merge them into at most {MAX_KINDS}")
    return np.uint32(1) << bits.astype(np.uint32), tuple(names)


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
            remedy = f"use {list(kind_names)}" if kind_names else "its kinds are masks, so pass one"
            raise ValueError(f"allow names {str(name)!r}, a kind that the graph lacks; {remedy}")
        mask |= 1 << kind_names.index(name)
    return mask
