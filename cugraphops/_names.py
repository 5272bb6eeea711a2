"""What callers call their nodes."""

from collections import Counter
from collections.abc import Iterator, Set
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from . import _checks as checks
from ._arrays import as_array, to_host
from ._records import Array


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
