"""A solution on the host, whose rows stay Python's integers until the pairs are asked for."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..._backends.dispatch import select
from .product import Product

_BITS_AT_ONCE = 1 << 25
_BYTES_PER_WORD = 40  # While they are sorted.


class Table(NamedTuple):
    groups: np.ndarray  # Of each vertex. Those on a cycle of plain arcs share a group, and its row.
    width: int  # Of a chunk, in lanes.
    n_chunks: int
    chunks: dict[int, int]  # The bits, by `group * n_chunks + chunk`.
    summaries: np.ndarray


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


class IntegerRows:
    def __init__(self, given: Product, table: Table) -> None:
        groups, self._sink_rows = np.unique(table.groups[given.ends], return_inverse=True)
        self._rows = list(_rows(table, groups, given.starts.size))
        self._summaries, self._rows_at_once = table.summaries, max(1, _BITS_AT_ONCE // table.width)
        sizes = np.bincount(self._sink_rows).tolist()
        self.count = sum(sizes[owner] * bits.bit_count() for _, owner, bits in self._rows)
        self._n_sources = given.starts.size

    def sink_rows(self) -> np.ndarray:
        return self._sink_rows

    @cached_property
    def _by_column(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Made on first use, so that pairs too many for it can still be counted."""
        rows, step, host = self._rows, self._rows_at_once, select("numpy")
        most = sum(min(bits.bit_count(), bits.bit_length() // 64 + 1) for *_, bits in rows)
        remedy = "use count(), or pass fewer sources or sinks"
        with host.activate():
            host.require(_BYTES_PER_WORD * most, f"listing {self.count:,} pairs", remedy)
            parts = [_nonzero(rows[i : i + step]) for i in range(0, len(rows) + 1, step)]
            columns, owners, words = map(np.concatenate, zip(*parts, strict=True))
            del parts
            starts = np.bincount(columns + 1, minlength=self._n_sources // 64 + 2).cumsum()
            order = np.argsort(columns, kind="stable")
            return starts, owners[order], words[order]

    def column(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        starts, owners, words = self._by_column
        share = slice(starts[number], starts[number + 1])
        return owners[share], words[share]

    def summaries(self) -> np.ndarray:
        return self._summaries
