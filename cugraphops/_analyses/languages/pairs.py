"""The pairs of a language: the words of the sinks' rows that are not zero, by 64 sources."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..._backends.dispatch import select
from ..._base.records import Csr, Rules
from ..._engines.csr.frontiers import expand
from .alphabet import Alphabet
from .product import Product
from .solution import Solution
from .witnesses import Witnesses

_BYTES_PER_WORD = 40  # While they are sorted.


class _BySource(NamedTuple):
    starts: np.ndarray  # Of each 64 sources' words,
    rows: np.ndarray  # whose rows ascend.
    bits: np.ndarray
    sink_rows: np.ndarray
    members: Csr  # The sinks of each row.


class LanguagePairs:
    def __init__(
        self,
        n_nodes: int,
        sources: np.ndarray,
        sinks: np.ndarray,
        given: Product,
        solution: Solution,
        alphabet: Alphabet,
    ) -> None:
        self.n_nodes, self.sources, self.count = n_nodes, sources, solution.count
        self._sinks, self._given, self._solution = sinks, given, solution
        self._holder, self._labels = alphabet.backend, alphabet.labels

    @cached_property
    def _by_source(self) -> _BySource:
        """Made on first use, so that pairs too many for it can still be counted."""
        solution, what = self._solution, f"listing {self.count:,} pairs"
        with (host := select("numpy")).activate():
            needed = _BYTES_PER_WORD * solution.most_words
            host.require(needed, what, "use count(), or pass fewer sources or sinks")
            (columns, rows, bits), sink_rows = solution.words(), solution.sink_rows()
            starts = np.bincount(columns + 1, minlength=self.sources.size // 64 + 2).cumsum()
            order = np.argsort(columns, kind="stable")
            sinks = self._sinks[np.argsort(sink_rows, kind="stable")]
            members = Csr(np.bincount(sink_rows + 1, minlength=1).cumsum(), sinks, self.n_nodes)
            return _BySource(starts, rows[order], bits[order], sink_rows, members)

    def _lane(self, source: int) -> tuple[np.ndarray, np.ndarray, np.uint64]:
        """The words that hold a source's bits, after their rows, and the bit."""
        words, lane = self._by_source, self.sources.searchsorted(np.int32(source))
        is_source = lane < self.sources.size and self.sources[lane] == source
        column = slice(*words.starts[lane // 64 :][:2]) if is_source else slice(0)
        return words.rows[column], words.bits[column], np.uint64(1 << int(lane) % 64)

    def row(self, source: int) -> np.ndarray:
        rows, words, bit = self._lane(source)
        _, sinks = expand(self._by_source.members, rows[words & bit != 0], Rules())
        return np.sort(sinks.astype(np.int32))

    def has(self, source: int, sink: int) -> bool:
        place = self._sinks.searchsorted(np.int32(sink))
        if place == self._sinks.size or self._sinks[place] != sink:
            return False
        (rows, words, bit), row = self._lane(source), np.int32(self._by_source.sink_rows[place])
        at = rows.searchsorted(row)
        return bool(at < rows.size and rows[at] == row and words[at] & bit)

    @cached_property
    def _product(self) -> Product:
        with self._holder.activate():
            return self._given.mapped(self._holder.download)

    @cached_property
    def _witnesses(self) -> Witnesses:
        return Witnesses(self._product, self._solution.summaries())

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
