"""Unpacking a path's summary edges into real ones, on the host.

A callee is a small part of a graph, so a search of it in Python costs less than a backend's pass
over all the nodes.
"""

from array import array
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice, pairwise

import numpy as np

from ..._backends.backend import Backend
from ..._base.records import Array
from ..._engines.csr.rows import row_starts
from ..._engines.csr.sorting import group
from .summaries import Hops

MAX_NODES = 1_000_000  # Nested calls can make a path exponentially long.


class _Rows:
    """Each node's hops. Single items come from a memoryview far faster than from an array."""

    def __init__(self, indptr: np.ndarray, ends: np.ndarray, rounds: np.ndarray) -> None:
        self.indptr, self.degrees = indptr.data, np.diff(indptr).data
        self.ends, self.rounds = ends.data, rounds.data


class _Search:
    """A breadth-first search along the hops of earlier rounds, a level at a time."""

    def __init__(self, rows: _Rows, root: int, before_round: int) -> None:
        self._rows, self._before_round = rows, before_round
        self.parents, self.frontier = {root: -1}, [root]
        self.work = rows.degrees[root]  # In hops, with those of the next level.

    def advance(self) -> list[int]:
        indptr, ends, rounds = self._rows.indptr, self._rows.ends, self._rows.rounds
        parents, before_round, frontier = self.parents, self._before_round, []
        for node in self.frontier:
            hop, stop = indptr[node], indptr[node + 1]
            while hop < stop:  # Most rows are too short to repay a `range`.
                if (end := ends[hop]) not in parents and rounds[hop] < before_round:
                    parents[end] = node
                    frontier.append(end)
                hop += 1
        self.work += sum(map(self._rows.degrees.__getitem__, frontier))
        self.frontier = frontier
        return frontier

    def to_root(self, node: int) -> list[int]:
        nodes = []
        while node >= 0:
            nodes.append(node)
            node = self.parents[node]
        return nodes


def _route(ahead: _Search, back: _Search) -> list[int]:
    """The path that `ahead` alone would find to the root of `back`: the first of the shortest.

    `ahead` may serve many exits. It is charged for the searches from those, so that together they
    never do more work than it does.
    """
    met = ahead.parents.keys() & back.frontier
    while not met:
        if back.work <= ahead.work:
            back.frontier.sort()  # So that each node's parent is its lowest way on.
            met = ahead.parents.keys() & back.advance()
        else:
            met = back.parents.keys() & ahead.advance()
    ahead.work -= back.work
    if len(met) > 1:  # All lie in its frontier, which is in the order of their paths.
        ahead.work -= len(ahead.frontier)
        met = {next(filter(met.__contains__, ahead.frontier))}
    (middle,) = met
    return ahead.to_root(middle)[:0:-1] + back.to_root(middle)


class _Insides:
    """The nodes that summaries stand for. They go in one array, which repeats are copied from."""

    def __init__(
        self, entries: memoryview, exits: memoryview, outgoing: _Rows, incoming: _Rows
    ) -> None:
        self._entries, self._exits, self._outgoing = entries, exits, outgoing
        self._ahead, self._back = cache(partial(_Search, outgoing)), partial(_Search, incoming)
        self._nodes = array("i")
        self._spans: dict[tuple[int, int, int], slice] = {}

    def _write(self, summary: int) -> Iterator[int]:
        """It pauses at each summary within, since recursion would limit the nesting."""
        nodes, rows = self._nodes, self._outgoing
        indptr, heads, rounds = rows.indptr, rows.ends, rows.rounds
        inside = self._entries[summary], self._exits[summary], rounds[summary]
        entry, last, before_round = inside
        if span := self._spans.get(inside):
            nodes += nodes[span]
            return
        start = len(nodes)
        nodes.append(entry)
        route = _route(self._ahead(entry, before_round), self._back(last, before_round))
        for tail, head in pairwise(route):
            if rounds[hop := bisect_left(heads, head, indptr[tail], indptr[tail + 1])]:
                yield hop
            nodes.append(head)
        self._spans[inside] = slice(start, len(nodes))

    def of(self, summary: int) -> "array[int]":
        """All its nodes, or else too many."""
        start, stack = len(self._nodes), [self._write(summary)]
        while stack and len(self._nodes) - start <= MAX_NODES:
            if (within := next(stack[-1], None)) is None:
                stack.pop()
            else:
                stack.append(self._write(within))
        return self._nodes[start:]


class Unpacker:
    def __init__(self, n: int, hops: Hops, backend: Backend) -> None:
        def on_host(*arrays: Array) -> list[np.ndarray]:
            return [np.ascontiguousarray(backend.download(each)) for each in arrays]

        starts, order = group(backend, hops.heads, n)
        incoming = on_host(starts, hops.tails.take(order), hops.rounds.take(order))
        outgoing = on_host(row_starts(backend, hops.tails, n), hops.heads, hops.rounds)
        self._n, self._outgoing, self._rows = n, outgoing, (_Rows(*outgoing), _Rows(*incoming))
        self._entries, self._exits = (each.data for each in on_host(hops.entries, hops.exits))

    def _summaries(self, walk: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The places in the joined paths that a summary leads to, and those summaries."""
        indptr, heads, rounds = self._outgoing
        copies, nodes = np.divmod(walk, self._n)
        # A hop between the copies is a call that stays open, and never a summary.
        follows = np.r_[False, copies[:-1] == copies[1:], False]
        follows[bounds] = False
        places = np.flatnonzero(follows)
        places = places[indptr.take(nodes[places - 1]) < indptr[1:].take(nodes[places - 1])]
        tails, wanted = nodes[places - 1], nodes[places]
        # A binary search in each row, for the last head that is not too high.
        hops, lasts = indptr.take(tails), indptr[1:].take(tails) - 1
        for bit in reversed(range(int((lasts - hops).max(initial=0)).bit_length())):
            further = hops + np.minimum(lasts - hops, 1 << bit)
            hops = np.where(heads.take(further) <= wanted, further, hops)
        is_summary = (heads[hops] == wanted) & (rounds[hops] > 0)
        return places[is_summary], hops[is_summary]

    def unpack(self, paths: list[np.ndarray]) -> list[np.ndarray]:
        """Paths through the two copies of the nodes, as paths along the graph's own edges."""
        walk, bounds = np.concatenate(paths), np.cumsum([0, *map(len, paths)])
        places, hops = self._summaries(walk, bounds)
        summaries = zip(places.tolist(), hops.tolist(), strict=True)
        counts = np.diff(places.searchsorted(bounds)).tolist()
        packed = array("i", (walk % self._n).astype(np.int32).tobytes())
        inside = cache(_Insides(self._entries, self._exits, *self._rows).of)

        def unpacked(first: int, end: int, count: int) -> np.ndarray:
            nodes, done = array("i"), first
            for place, summary in islice(summaries, count):
                nodes += packed[done:place] + inside(summary)
                if len(nodes) > MAX_NODES:
                    break
                done = place
            nodes += packed[done:end]
            if len(nodes) > MAX_NODES:
                raise ValueError(
                    f"the path from node {packed[first]} to node {packed[end - 1]} passes more "
                    f"than {MAX_NODES:,} nodes once its calls are unpacked; leave that pair out"
                )
            return np.array(nodes, np.int32)

        return list(map(unpacked, bounds.tolist(), bounds[1:].tolist(), counts))
