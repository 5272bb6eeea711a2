"""The transitive closure, by Purdom's method: one row for each strong component, sinks first.

The nodes are placed in the order that a depth-first search finishes them, as in Agrawal, Borgida
and Jagadish's labelling. What a component reaches is then a run of places that ends with its own,
and some scattered ones before it. Only those take bits, so paths and trees take none.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse.csgraph import breadth_first_order  # By name, so that it stays SciPy's.

from ..._backends.dispatch import select
from ..._base.errors import WORTH_CHECKING
from ..batches import progress_bar
from ..query import Query
from .host_graph import HostEdges, adjacency, components, host_edges, quotient
from .order import condensed, on_cycles, shortest_walk
from .relation import Relation, relation_of

Row = tuple[int, int, int]  # The place of the first bit, the bits, and where the run starts.

_BITS_IN_A_BYTE = 7  # Of Python's integers, rounded down.


def _joined(scattered: list[tuple[int, int]], run: int) -> Row:
    """The union of rows of bits, less what the run holds or can be lengthened by."""
    base, bits = scattered[0]
    for other_base, other in scattered[1:]:
        if other_base < base:
            base, bits = other_base, bits << base - other_base | other
        else:
            bits |= other << other_base - base
    if run <= base:
        return 0, 0, run
    if bits.bit_length() < run - base:
        return base, bits, run
    gap = (~bits & (1 << run - base) - 1).bit_length()
    return base, bits & (1 << gap) - 1, base + gap


class Closure:
    def __init__(self, edges: HostEdges, progress: bool) -> None:
        self.n_nodes, self._edges = edges.n_nodes, edges
        self._matrix = adjacency(edges.tails, edges.heads, self.n_nodes)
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
            run, scattered = starts[own], []
            for head in heads[first:last][::-1]:
                if (end := starts[head + 1]) <= run:  # Else an earlier head reaches it.
                    base, bits, start = rows[head]
                    if end == run:
                        run = start
                    else:
                        scattered.append((start, (1 << end - start) - 1))
                    if bits:
                        scattered.append((base, bits))
            rows.append(row := _joined(scattered, run) if scattered else (0, 0, run))
            end = starts[own + 1]
            total += (end - starts[own]) * (row[1].bit_count() + end - row[2])
            held += row[1].bit_length()
            for head in heads[first:last]:
                readers[head] -= 1
            if held > room:  # From here on, a row is kept only until it has been counted.
                for done in (own, *heads[first:last]):
                    if not readers[done]:
                        held, rows[done] = held - rows[done][1].bit_length(), None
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
            base, bits, run = row
            packed = np.frombuffer(bits.to_bytes(bits.bit_length() // 8 + 1, "little"), np.uint8)
            places = base + np.flatnonzero(np.unpackbits(packed, bitorder="little").view(np.bool_))
            nodes = np.concatenate(
                [self._nodes[places], self._nodes[run : self._starts[label + 1]]]
            )
        return np.sort(nodes if self._is_cyclic[source] else nodes[nodes != source])

    def has(self, source: int, sink: int) -> bool:
        if (label := self._labels[source]) <= self._labels[sink]:
            return bool(label == self._labels[sink] and self._is_cyclic[source])
        if (row := self._rows[label]) is None:
            return sink in self.row(source)
        (base, bits, run), place = row, int(self._places[sink])
        return place >= run or (place >= base and bool(bits >> place - base & 1))

    def walk(self, source: int, sink: int) -> tuple[list[int], list[str]]:
        nodes, edges = shortest_walk(self._matrix, source, sink), self._edges
        following = np.full(self.n_nodes, -1)
        following[nodes[:-1]] = nodes[1:]
        taken = np.flatnonzero(following[edges.tails] == edges.heads)[::-1]
        kinds = dict(zip(edges.tails[taken].tolist(), edges.kinds[taken].tolist(), strict=True))
        return nodes, [edges.kind_names[kinds[node]] for node in nodes[:-1]]


def transitive_closure(graph: Any, *, allow: Any = None, progress: bool = False) -> Relation:
    """Find all the pairs (u, v) that a path of one or more edges joins.

    So (u, u) is a pair only if u is on a cycle. The result is kept compressed over the strong
    components. It is computed on the CPU, on every backend.

    Parameters
    ----------
    graph : Graph or matrix
        The graph. Its weights are ignored.
    allow : str, iterable of str or int, optional
        The edge kinds that pass: a name, several names, or a 32-bit mask. By default all do.
    progress : bool, default False
        Whether to show a bar on standard error.

    Returns
    -------
    Relation
        The pairs.

    Raises
    ------
    ValueError
        If `allow` names a kind that the graph lacks.
    MemoryError
        If even counting the pairs does not fit in the host's memory.

    Examples
    --------
    >>> r = cgo.transitive_closure(cgo.Graph.from_edges([0, 1, 2], [1, 2, 1]))
    >>> r.count(), r[0].tolist(), (0, 0) in r, (1, 1) in r
    (6, [1, 2], False, True)
    """
    with Query(graph) as q, select("numpy").activate():
        return relation_of(Closure(host_edges(q.graph, allow), progress))
