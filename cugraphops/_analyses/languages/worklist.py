"""Reps, Horwitz and Sagiv's tabulation on the host, with a worklist of rows of bits.

A vertex's row has a lane for each entry of its box that reaches it. An arc ORs whole rows, which
are Python's integers. A lane starts only once a call to its entry is reached. When it arrives at a
return of the same site, the two give a summary, which is an arc like the plain ones from then on.
"""

from collections import defaultdict
from collections.abc import Callable
from heapq import heapify, heappop, heappush

import numpy as np

from ..._backends.dispatch import select
from ..relations.host_graph import adjacency, components, quotient
from .integer_rows import IntegerRows, Table
from .product import Product

# Rows are cut into chunks, so that a large graph with few pairs takes little memory.
_BITS_IN_ALL, _FEWEST_LANES = 1 << 32, 1 << 10
_BYTES_PER_CHUNK, _BYTES_PER_SUMMARY = 130, 100  # Beside the bits.
_WORK_BETWEEN_CHECKS = 1 << 14


def _groups(given: Product) -> tuple[int, np.ndarray]:
    """Numbered so that most arcs, and most summaries to come, lead forwards."""
    (tails, heads, sites, *_), n = given.arcs, given.lanes.size
    count, labels = components(adjacency(tails[sites == 0], heads[sites == 0], n))
    hubs, size = count + abs(sites), count + abs(sites).max(initial=0) + 1
    ends = np.where(sites < 0, hubs, labels[tails]), np.where(sites > 0, hubs, labels[heads])
    coarse = components(adjacency(*ends, size))[1][:count]
    return count, np.argsort(coarse, kind="stable")[::-1].argsort()[labels]


class _Tabulation:
    def __init__(self, given: Product) -> None:
        count, self.groups = _groups(given)
        arcs, lanes = given.arcs, given.lanes
        tails, heads = self.groups[arcs.tails], self.groups[arcs.heads]
        plain = adjacency(tails[arcs.sites == 0], heads[arcs.sites == 0], count)
        plain = quotient(plain, np.arange(count), count)
        self._indptr, self._heads = plain.indptr.data, plain.indices.data
        self.width = max(_FEWEST_LANES, _BITS_IN_ALL // max(count, 1)) // 64 * 64
        self.n_chunks = int(lanes.max(initial=0)) // self.width + 1

        self._calls: dict[int, list[tuple[int, int]]] = defaultdict(list)  # Their entries, lanes.
        self._returns: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
        # By a site and a chunk: the lanes that its calls enter, and the callers of each.
        self._entered: dict[int, int] = defaultdict(int)
        self._callers: dict[int, dict[int, dict[int, int]]] = defaultdict(dict)
        matching = np.flatnonzero(arcs.sites)
        columns = (each[matching] for each in (tails, heads, arcs.sites, lanes[arcs.heads]))
        for arc, tail, head, site, lane in np.column_stack([matching, *columns]).tolist():
            if site < 0:
                self._returns[tail].append((-site * self.n_chunks, head, arc))
                continue
            self._calls[tail].append((head, lane))
            key, bit = site * self.n_chunks + lane // self.width, lane % self.width
            self._entered[key] |= 1 << bit
            self._callers[key].setdefault(bit, {}).setdefault(tail, arc)

        self.chunks: dict[int, int] = {}
        self.summaries: list[int] = []
        self._summary_heads: dict[int, set[int]] = {tail: set() for tail in self._calls}
        self._chunks_of: dict[int, set[int]] = {}  # Of each caller that has been reached.
        self._returned: dict[int, int] = {}  # The bits of a chunk that have met its returns.
        # Chunks that have changed wait for this sweep in ascending order, or else for the next.
        self._waiting: set[int] = set()
        self._this_sweep: list[int] = []
        self._next_sweep: list[int] = []
        self._current = -1

    def _add(self, key: int, bits: int) -> None:
        old = self.chunks.get(key, 0)
        if (new := old | bits if old else bits) != old:
            self.chunks[key] = new
            if key not in self._waiting:
                self._waiting.add(key)
                if key > self._current:
                    heappush(self._this_sweep, key)
                else:
                    self._next_sweep.append(key)

    def enter(self, group: int, lane: int) -> None:
        self._add(group * self.n_chunks + lane // self.width, 1 << lane % self.width)

    def _match(self, group: int, chunk: int, fresh: int) -> None:
        n_chunks, summary_heads = self.n_chunks, self._summary_heads
        for site, head, returning in self._returns[group]:
            hits = fresh & self._entered.get(site + chunk, 0)
            while hits:
                hits ^= 1 << (bit := hits.bit_length() - 1)
                for tail, calling in self._callers[site + chunk][bit].items():
                    if head not in summary_heads[tail]:
                        summary_heads[tail].add(head)
                        self.summaries += calling, returning
                        for each in self._chunks_of.get(tail, ()):
                            self._add(head * n_chunks + each, self.chunks[tail * n_chunks + each])

    def _visit(self, key: int) -> None:
        n_chunks, bits, add = self.n_chunks, self.chunks[key], self._add
        group, chunk = divmod(key, n_chunks)
        for head in self._heads[self._indptr[group] : self._indptr[group + 1]]:
            add(head * n_chunks + chunk, bits)
        if group in self._calls:
            if group not in self._chunks_of:
                for entry, lane in self._calls[group]:
                    self.enter(entry, lane)
            self._chunks_of.setdefault(group, set()).add(chunk)
            for head in self._summary_heads[group]:
                add(head * n_chunks + chunk, bits)
        if group in self._returns:
            fresh, self._returned[key] = bits ^ self._returned.get(key, 0), bits
            self._match(group, chunk, fresh)

    def _require_room(self, bits_each: int) -> None:
        """For half as much again, so that it stops before the system must stop it."""
        held = len(self.chunks) * (_BYTES_PER_CHUNK + bits_each // 8)
        held += len(self.summaries) // 2 * _BYTES_PER_SUMMARY
        what = f"going on from {len(self.chunks):,} rows and {len(self.summaries) // 2:,} summaries"
        select("numpy").require(held // 2, what, "pass fewer sources, or take a subgraph")

    def run(self, advance: Callable[[int], object]) -> None:
        visits = bits = checked = 0
        while self._this_sweep:
            key = self._current = heappop(self._this_sweep)
            self._waiting.remove(key)
            self._visit(key)
            visits, bits = visits + 1, bits + self.chunks[key].bit_length()
            if (work := visits + len(self.summaries)) > checked + _WORK_BETWEEN_CHECKS:
                self._require_room(bits // visits)
                advance(work - checked)
                checked = work
            if not self._this_sweep:
                self._this_sweep, self._next_sweep = self._next_sweep, []
                heapify(self._this_sweep)


def solve(given: Product, advance: Callable[[int], object]) -> IntegerRows:
    work = _Tabulation(given)
    for lane, group in enumerate(work.groups[given.starts].tolist()):
        work.enter(group, lane)
    work.run(advance)
    summaries = np.array(work.summaries, np.int64).reshape(-1, 2)
    return IntegerRows(given, Table(work.groups, work.width, work.n_chunks, work.chunks, summaries))
