"""The transitive closure on the host, by Purdom's method: a row for each strong component.

The nodes are placed in the order that a depth-first search finishes them, as in Agrawal, Borgida
and Jagadish's labelling. What a component reaches is then a first run of places, some scattered
ones, and a last run that ends with its own. Only the scattered ones take bits, so paths and trees
take none, and deep graphs few.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse.csgraph import breadth_first_order  # By name, so that it stays SciPy's.

from ..._backends.dispatch import select
from ..._base.errors import WORTH_CHECKING
from ..batches import progress_bar
from .edge_columns import EdgeColumns
from .host_graph import components, quotient
from .order import condensed, on_cycles
from .walks import Walks

Row = tuple[int, int, int, int]  # The first run's ends, the bits after it, and the last's start.

_BITS_IN_A_BYTE = 7  # Of Python's integers, rounded down.


def _joined(runs: list[tuple[int, int]], scattered: list[tuple[int, int]], last: int) -> Row:
    """The union of runs, of bits from given places, and of the last run, which starts at `last`."""
    if not runs or (base := min(runs)[0]) >= last:
        return 0, 0, 0, last
    floor, bits = base, 0
    for start, end in sorted(runs):
        if start <= floor:
            floor = max(floor, end)
        else:
            bits |= (1 << end - start) - 1 << start - floor
    for start, more in scattered:
        bits |= more << start - floor if start >= floor else more >> floor - start
    if bits & 1:
        ones = (bits ^ bits + 1).bit_length() - 1
        floor, bits = floor + ones, bits >> ones
    if floor >= last:
        return 0, 0, 0, base
    if bits.bit_length() >= last - floor:
        gap = (~bits & (1 << last - floor) - 1).bit_length()
        bits, last = bits & (1 << gap) - 1, floor + gap
    return base, floor, bits, last


class Runs(Walks):
    def __init__(self, edges: EdgeColumns, progress: bool) -> None:
        super().__init__(edges)
        self.sources = np.flatnonzero(np.diff(self._matrix.indptr))
        dag, labels = condensed(self._matrix)
        count, finished = components(dag)  # In topological order, the search starts at the roots.
        self._labels = finished[labels]
        self._nodes = np.argsort(self._labels, kind="stable").astype(np.int32)
        self._places = self._nodes.argsort()
        self._starts = np.searchsorted(self._labels[self._nodes], np.arange(count + 1)).data
        self._is_cyclic = on_cycles(self._matrix, self._labels)
        self._rows: list[Row | None] = []
        with progress_bar(count, progress, "component") as advance:
            reached = self._fill(quotient(dag, finished, count), advance)
        self.count = reached - int(np.count_nonzero(~self._is_cyclic))

    def _fill(self, dag: Any, advance: Any) -> int:
        """Returns the number of pairs, with each node and itself among them."""
        host, starts, heads = select("numpy"), self._starts, dag.indices.data
        rows: list[Any] = self._rows
        readers = np.bincount(dag.indices, minlength=dag.shape[0]).data
        total, held, room = 0, 0, host.free_bytes() // 4 * _BITS_IN_A_BYTE
        checked = room + WORTH_CHECKING * _BITS_IN_A_BYTE
        for own, (first, last) in enumerate(pairwise(dag.indptr.data)):
            run, runs, scattered = starts[own], [], []
            for head in heads[first:last][::-1]:
                if (end := starts[head + 1]) <= run:  # Else an earlier head reaches it.
                    base, floor, bits, start = rows[head]
                    if end == run:
                        run = start
                    else:
                        runs.append((start, end))
                    if floor:
                        runs.append((base, floor))
                        scattered.append((floor, bits))
            rows.append(_joined(runs, scattered, run))
            (base, floor, bits, run), end = rows[own], starts[own + 1]
            total += (end - starts[own]) * (floor - base + bits.bit_count() + end - run)
            held += bits.bit_length()
            for head in heads[first:last]:
                readers[head] -= 1
            if held > room:  # From here on, a row is kept only until it has been counted.
                for done in (own, *heads[first:last]):
                    if not readers[done]:
                        held, rows[done] = held - rows[done][2].bit_length(), None
                if held > checked:
                    what = f"a closure of more than {total:,} pairs"
                    host.require(held // _BITS_IN_A_BYTE // 2, what, "take a subgraph")
                    checked = held * 5 // 4
            advance(1)
        return total

    def row(self, source: int) -> np.ndarray:
        if (row := self._rows[label := self._labels[source]]) is None:
            nodes = breadth_first_order(self._matrix, source, return_predecessors=False)
        else:
            base, floor, bits, run = row
            packed = np.frombuffer(bits.to_bytes(bits.bit_length() // 8 + 1, "little"), np.uint8)
            places = floor + np.flatnonzero(np.unpackbits(packed, bitorder="little").view(np.bool_))
            parts = slice(base, floor), places, slice(run, self._starts[label + 1])
            nodes = np.concatenate([self._nodes[part] for part in parts])
        return np.sort(nodes if self._is_cyclic[source] else nodes[nodes != source])

    def has(self, source: int, sink: int) -> bool:
        if (label := self._labels[source]) <= self._labels[sink]:
            return bool(label == self._labels[sink] and self._is_cyclic[source])
        if (row := self._rows[label]) is None:
            return sink in self.row(source)
        (base, floor, bits, run), place = row, int(self._places[sink])
        return base <= place if place < floor else place >= run or bool(bits >> place - floor & 1)
