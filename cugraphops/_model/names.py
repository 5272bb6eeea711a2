"""What callers call their nodes."""

from collections import Counter
from collections.abc import Hashable, Iterable
from datetime import date, timedelta
from functools import cached_property
from itertools import islice
from typing import Any
from unicodedata import normalize

import numpy as np

from .._arrays import checks
from .._arrays.interop import as_array, to_host
from .._base.records import Array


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
    return list(map(str.__str__, items))  # `str` would give an Enum's name, not its value.


def number_in_order(text: list[str]) -> tuple[list[str], np.ndarray]:
    """The distinct strings, sorted, and each string's position among them."""
    positions = {item: position for position, item in enumerate(sorted(set(text)))}
    return list(positions), np.fromiter(map(positions.__getitem__, text), np.int64, len(text))


def as_objects(items: Iterable[Any]) -> np.ndarray:
    """A vector of the very items. NumPy would unpack tuples."""
    return np.fromiter(items, object)


def as_integers(items: list[int]) -> np.ndarray:
    """A vector of the first type that holds them all exactly."""
    lowest, highest = min(items, default=0), max(items, default=0)
    ranges = np.iinfo(np.int64), np.iinfo(np.uint64)
    fitting = (each.dtype for each in ranges if each.min <= lowest <= highest <= each.max)
    return np.array(items, next(fitting, object))


def _exact(values: Any) -> np.ndarray:
    """`values` on the host. NumPy would round a list of integers that straddles 2**63."""
    array = to_host(as_array(values, "names"))
    rounded = array.dtype.kind == "f" and isinstance(values, list | tuple)
    return np.array(values, object) if rounded and any(map(checks.is_integer, values)) else array


def with_tuples(values: Any) -> Any:
    """`values`, but as a vector of objects if there are tuples among them."""
    values = checks.listed(values)
    types = set(map(type, values)) if isinstance(values, list | tuple) else ()
    return as_objects(values) if any(issubclass(each, tuple) for each in types) else values


def items_of(array: np.ndarray) -> list[Any]:
    """A vector's items. `tolist` would turn nanoseconds into plain integers."""
    return list(array) if array.dtype.kind in "mM" else array.tolist()


def _normal_form(name: Any) -> Hashable:
    """What is equal for all spellings of a name: of an accent, or of a time in any library."""
    name = getattr(name, "asm8", name)  # pandas' times have nanoseconds.
    if isinstance(name, date | np.datetime64) and getattr(name, "tzinfo", None) is None:
        return str(np.datetime_as_string(np.datetime64(name), unit="auto"))
    if isinstance(name, timedelta | np.timedelta64):
        return timedelta, int(np.timedelta64(name).astype("m8[ns]").astype(np.int64))
    return normalize("NFC", name) if isinstance(name, str) else name


class NameIndex:
    """Distinct node names. Text is kept as objects, so one long name does not pad the others."""

    def __init__(self, names: np.ndarray) -> None:
        self.names = names
        self.names.flags.writeable = False

    @classmethod
    def checked(cls, names: Any, n_nodes: int | None) -> "NameIndex":
        """A copy of a caller's names."""
        names = with_tuples(names)
        given = _exact(names) if isinstance(names, list | tuple) else names
        given = to_host(checks.vector(given, "names", n_nodes, "node"))
        types = set(map(type, given)) if given.dtype == object else {given.dtype.type}
        is_text = all(issubclass(each, str | bytes) for each in types)
        index = cls(as_objects(as_text(given, "names") or []) if is_text else np.array(given))
        # pandas' NA refuses to be compared.
        gaps = any(each.__name__ in ("NoneType", "NAType") for each in types)
        if gaps or (index.names != index.names).any():
            raise ValueError("names holds nan or another missing value; give each node a name")
        if index._repeats():
            repeated = Counter(items_of(index.names)).most_common(1)[0][0]
            raise ValueError(f"names repeats {repeated!r}; give each node its own")
        return index

    def _repeats(self) -> bool:
        if self.names.dtype == object:
            return len(self.numbers) < self.names.size
        if self.names.dtype.kind in "iu" and (self.names[:-1] < self.names[1:]).all():
            return False  # A file's ids come sorted, and sorting them again is no faster for that.
        ordered = np.sort(self.names)  # Far faster than `unique`, which hashes.
        return bool((ordered[1:] == ordered[:-1]).any())

    @cached_property
    def numbers(self) -> dict[Any, int]:
        return {name: node for node, name in enumerate(items_of(self.names))}

    @cached_property
    def _by_normal_form(self) -> dict[Hashable, int]:
        if self.names.dtype.kind not in "mMO":
            return {}
        return {_normal_form(name): node for name, node in self.numbers.items()}

    @cached_property
    def _is_plain(self) -> bool:
        """Whether NumPy takes each name for one value, and leaves it as it is."""
        if self.names.dtype != object:
            return True
        return set(map(type, self.names)) in ({str}, {int}, set())

    def _has(self, name: Any) -> bool:
        try:
            return name in self.numbers
        except TypeError:  # What cannot be hashed is no name.
            return False

    def find(self, wanted: list[Any]) -> list[int | None]:
        nodes = list(map(self.numbers.get, wanted))
        if None not in nodes:
            return nodes
        return [
            self._by_normal_form.get(_normal_form(name)) if node is None else node
            for name, node in zip(wanted, nodes, strict=True)
        ]


def _wanted(names: Any, index: NameIndex | None) -> list[Any]:
    if isinstance(names, str):
        return [str.__str__(names)]  # NumPy would cut an Enum's name to its value's length.
    if isinstance(names, dict):
        raise TypeError("names is a dict; pass its keys() or its values()")
    if index is not None and not index._is_plain and getattr(names, "dtype", None) != np.bool_:
        if not isinstance(names, Iterable) or index._has(names):
            return [names]
        if isinstance(names, set | frozenset):  # Such names have no order but that of their nodes.
            return sorted(names, key=lambda name: index.numbers.get(name, -1))
        return list(names.flat if isinstance(names, np.ndarray) else names)
    array = _exact(sorted(names) if isinstance(names, set | frozenset) else checks.listed(names))
    if array.dtype == np.bool_:
        raise TypeError("names holds booleans; pass names, or use the mask itself as a node set")
    return as_text(array.ravel(), "names") or items_of(array.ravel())


def look_up(names: Any, index: NameIndex | None, n_nodes: int) -> np.ndarray:
    """The named nodes' numbers. Without an index, a node's name is its number."""
    wanted = _wanted(names, index)
    if index is None:
        nodes = [i if checks.is_integer(i) and 0 <= i < n_nodes else None for i in wanted]
    else:
        nodes = index.find(wanted)
    if unknown := [name for name, node in zip(wanted, nodes, strict=True) if node is None]:
        more = f" and {len(unknown) - 10} more" if len(unknown) > 10 else ""
        known = list(islice(range(n_nodes) if index is None else index.numbers, 3))
        raise KeyError(
            f"names {unknown[:10]}{more} are unknown; g.names has the known ones, such as {known}"
        )
    return np.array(nodes, np.int64)
