"""The pairs of a language: the words of the sinks' rows that are not zero, by 64 sources."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..._backends.dispatch import select
from ..._base.records import Csr, Rules
from ..._engines.csr.frontiers import expand
from .product import Product
from .tabulation import Table
from .witnesses import Witnesses

_BYTES_AT_ONCE = 1 << 22
_BYTES_PER_WORD = 40  # While they are sorted.


class _Words(NamedTuple):
    starts: np.ndarray  # Of each 64 sources' words,
    owners: np.ndarray  # whose groups ascend.
    words: np.ndarray


def _rows(table: Table, groups: np.ndarray, n_lanes: int) -> Iterator[tuple[int, int, int]]:
    """The groups' chunks: the first lane, the group's position, and the bits of sources."""
    keys = np.sort(np.fromiter(table.chunks, np.int64, len(table.chunks)))
    keys = keys[np.isin(keys // table.n_chunks, groups)]
    owners, firsts = (
        groups.searchsorted(keys // table.n_chunks),
        keys % table.n_chunks * table.width,
    )
    for key, owner, first in np.column_stack([keys, owners, firsts])[firsts < n_lanes].tolist():
        bits, lanes = table.chunks[key], n_lanes - first
        yield first, owner, bits & (1 << lanes) - 1 if bits.bit_length() > lanes else bits


def _nonzero(rows: list[tuple[int, int, int]]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each such word's column, owner and bits."""
    sizes = [-(-bits.bit_length() // 64) for *_, bits in rows]
    packed = (row[2].to_bytes(8 * size, "little") for row, size in zip(rows, sizes, strict=True))
    places = np.flatnonzero(words := np.frombuffer(b"".join(packed), "<u8"))
    starts = np.cumsum([0, *sizes])
    of_row = np.searchsorted(starts, places, "right") - 1
    firsts, owners = np.array([row[:2] for row in rows], np.int32).reshape(-1, 2)[of_row].T
    return (firsts // 64 + places - starts[of_row]).astype(np.int32), owners, words[places]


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
        sizes = np.bincount(self._group_of).tolist()
        members = sinks[np.argsort(self._group_of, kind="stable")]
        self._members = Csr(np.cumsum([0, *sizes]), members, n_nodes)  # A row for each group.
        self._rows = list(_rows(table, groups, sources.size))
        self._rows_at_once = max(1, 8 * _BYTES_AT_ONCE // table.width)
        self.count = sum(sizes[owner] * bits.bit_count() for _, owner, bits in self._rows)

    @cached_property
    def _by_source(self) -> _Words:
        """Made on first use, so that pairs too many for it can still be counted."""
        rows, step, host = self._rows, self._rows_at_once, select("numpy")
        most = sum(min(bits.bit_count(), bits.bit_length() // 64 + 1) for *_, bits in rows)
        what, remedy = (
            f"listing {self.count:,} pairs",
            "use count(), or pass fewer sources or sinks",
        )
        with host.activate():
            host.require(_BYTES_PER_WORD * most, what, remedy)
            parts = [_nonzero(rows[i : i + step]) for i in range(0, len(rows) + 1, step)]
            columns, owners, words = map(np.concatenate, zip(*parts, strict=True))
            del parts
            starts = np.bincount(columns + 1, minlength=self.sources.size // 64 + 2).cumsum()
            order = np.argsort(columns, kind="stable")
            return _Words(starts, owners[order], words[order])

    def _lane(self, source: int) -> tuple[np.ndarray, np.ndarray, np.uint64]:
        """The words that hold a source's bits, after their owners, and the bit."""
        (starts, owners, words), lane = self._by_source, self.sources.searchsorted(np.int32(source))
        is_source = lane < self.sources.size and self.sources[lane] == source
        column = slice(*starts[lane // 64 :][:2]) if is_source else slice(0)
        return owners[column], words[column], np.uint64(1 << int(lane) % 64)

    def row(self, source: int) -> np.ndarray:
        owners, words, bit = self._lane(source)
        _, sinks = expand(self._members, owners[words & bit != 0], Rules())
        return np.sort(sinks.astype(np.int32))

    def has(self, source: int, sink: int) -> bool:
        place = self._sinks.searchsorted(np.int32(sink))
        if place == self._sinks.size or self._sinks[place] != sink:
            return False
        (owners, words, bit), group = self._lane(source), np.int32(self._group_of[place])
        at = owners.searchsorted(group)
        return bool(at < owners.size and owners[at] == group and words[at] & bit)

    @cached_property
    def _witnesses(self) -> Witnesses:
        return Witnesses(self._product, self._summaries)

    def lengths(self, source: int, sinks: np.ndarray) -> list[int]:
        """Of the walks to some of a source's sinks."""
        start = self._product.starts[self.sources.searchsorted(np.int32(source))]
        ends = self._product.ends[self._sinks.searchsorted(sinks)]
        return self._witnesses.lengths(int(start), ends.tolist())

    def walk(self, source: int, sink: int) -> tuple[list[int], list[str]]:
        start = self._product.starts[self.sources.searchsorted(np.int32(source))]
        end = self._product.ends[self._sinks.searchsorted(np.int32(sink))]
        arcs, taken = self._product.arcs, self._witnesses.arcs_between(int(start), int(end))
        labels = [self._labels[label] for label in arcs.labels[taken].tolist()]
        return [source, *arcs.nodes[taken].tolist()], labels
