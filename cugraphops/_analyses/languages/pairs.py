"""The pairs of a language: the words of the sinks' rows that are not zero, by 64 sources."""

from functools import cached_property

import numpy as np

from ..._backends.dispatch import select
from ..relations.host_graph import ranges
from .product import Product
from .tabulation import Table
from .witnesses import Witnesses

_BYTES_AT_ONCE = 1 << 22
_BYTES_PER_WORD = 56  # While they are sorted.


def _words(table: Table, groups: np.ndarray, n_lanes: int) -> tuple[np.ndarray, ...]:
    """Each one's column, its group's position in `groups`, and its bits."""
    keys = np.sort(np.fromiter(table.chunks, np.int64, len(table.chunks)))
    keys = keys[np.isin(keys // table.n_chunks, groups)]
    keys = keys[keys % table.n_chunks * table.width < n_lanes]
    found, total = [(keys[:0], keys[:0], np.empty(0, np.uint64))], 0
    step = max(1, 8 * _BYTES_AT_ONCE // table.width)
    for some in np.split(keys, range(step, keys.size, step)):
        rows = [table.chunks[key] for key in some.tolist()]
        sizes = [-(-row.bit_length() // 64) for row in rows]
        packed = (row.to_bytes(8 * size, "little") for row, size in zip(rows, sizes, strict=True))
        places = np.flatnonzero(words := np.frombuffer(b"".join(packed), "<u8"))
        starts = np.cumsum([0, *sizes])
        owners = np.searchsorted(starts, places, "right") - 1
        group, chunk = np.divmod(some[owners], table.n_chunks)
        columns = chunk * (table.width // 64) + places - starts[owners]
        # The later lanes are those of entries that are no sources.
        words = words[places] & ~(
            ~np.uint64(0) << (n_lanes - 64 * columns).clip(0, 64).astype("u8")
        )
        found.append(tuple(a[words != 0] for a in (columns, np.searchsorted(groups, group), words)))
        total += found[-1][0].size
        what = f"a relation of more than {total:,} pairs"
        select("numpy").require(_BYTES_PER_WORD * total, what, "pass fewer sources or sinks")
    return tuple(map(np.concatenate, zip(*found, strict=True)))


class LanguagePairs:
    def __init__(
        self,
        n_nodes: int,
        sources: np.ndarray,
        sinks: np.ndarray,
        given: Product,
        table: Table,
        labels: list[str],
    ) -> None:
        self.n_nodes, self.sources, self._sinks = n_nodes, sources, sinks
        self._product, self._summaries, self._labels = given, table.summaries, labels
        groups, self._group_of = np.unique(table.groups[given.ends], return_inverse=True)
        sizes = np.bincount(self._group_of)
        self._members = sinks[np.argsort(self._group_of, kind="stable")]
        self._firsts = np.cumsum([0, *sizes])
        columns, owners, words = _words(table, groups, sources.size)
        order = np.argsort(columns, kind="stable")
        self._owners, self._words = owners[order].astype(np.int32), words[order]
        self._columns = np.searchsorted(columns[order], np.arange(sources.size // 64 + 2))
        self.count = int(np.bitwise_count(words) @ sizes[owners])

    def _lane(self, source: int) -> tuple[slice, np.uint64]:
        """The words that hold a source's bits, and the bit."""
        lane = int(self.sources.searchsorted(np.int32(source)))
        if lane == self.sources.size or self.sources[lane] != source:
            return slice(0), np.uint64(0)
        return slice(*self._columns[lane // 64 :][:2]), np.uint64(1 << lane % 64)

    def row(self, source: int) -> np.ndarray:
        column, bit = self._lane(source)
        groups = self._owners[column][self._words[column] & bit != 0]
        return np.sort(self._members[ranges(self._firsts[groups], self._firsts[groups + 1])])

    def has(self, source: int, sink: int) -> bool:
        place = self._sinks.searchsorted(np.int32(sink))
        if place == self._sinks.size or self._sinks[place] != sink:
            return False
        (column, bit), group = self._lane(source), np.int32(self._group_of[place])
        at = (owners := self._owners[column]).searchsorted(group)
        return bool(at < owners.size and owners[at] == group and self._words[column][at] & bit)

    @cached_property
    def _witnesses(self) -> Witnesses:
        return Witnesses(self._product, self._summaries)

    def walk(self, source: int, sink: int) -> tuple[list[int], list[str]]:
        start = self._product.starts[self.sources.searchsorted(np.int32(source))]
        end = self._product.ends[self._sinks.searchsorted(np.int32(sink))]
        arcs, taken = self._product.arcs, self._witnesses.arcs_between(int(start), int(end))
        labels = [self._labels[label] for label in arcs.labels[taken].tolist()]
        return [source, *arcs.nodes[taken].tolist()], labels
