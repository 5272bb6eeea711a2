"""The pairs of a language: a solution's rows and lanes, as the graph's nodes."""

from functools import cached_property

import numpy as np

from ..._base.records import Csr, Rules
from ..._engines.csr.frontiers import expand
from .alphabet import Alphabet
from .product import Product
from .solution import Solution
from .witnesses import Witnesses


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
    def _sink_rows(self) -> np.ndarray:
        return self._solution.sink_rows()

    @cached_property
    def _members(self) -> Csr:
        """The sinks of each row."""
        sinks = self._sinks[np.argsort(self._sink_rows, kind="stable")]
        return Csr(np.bincount(self._sink_rows + 1, minlength=1).cumsum(), sinks, self.n_nodes)

    def _lane(self, source: int) -> tuple[np.ndarray, np.ndarray, np.uint64]:
        """The words that hold a source's bits, after their rows, and the bit."""
        lane = int(self.sources.searchsorted(np.int32(source)))
        if lane == self.sources.size or self.sources[lane] != source:
            return np.empty(0, np.int32), np.empty(0, np.uint64), np.uint64(0)
        return *self._solution.column(lane // 64), np.uint64(1 << lane % 64)

    def row(self, source: int) -> np.ndarray:
        rows, words, bit = self._lane(source)
        _, sinks = expand(self._members, rows[words & bit != 0], Rules())
        return np.sort(sinks.astype(np.int32))

    def has(self, source: int, sink: int) -> bool:
        place = self._sinks.searchsorted(np.int32(sink))
        if place == self._sinks.size or self._sinks[place] != sink:
            return False
        (rows, words, bit), row = self._lane(source), np.int32(self._sink_rows[place])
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
