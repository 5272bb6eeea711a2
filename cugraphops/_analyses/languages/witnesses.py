"""A walk that proves a pair, found on demand by searching the finished product."""

from collections import deque
from collections.abc import Container

import numpy as np

from .product import NO_LABEL, Product

MOST_STEPS = 1_000_000


class _Hops:
    """The plain arcs and the summaries, by their tails. Summary k is hop `~k`."""

    def __init__(self, given: Product, summaries: np.ndarray) -> None:
        arcs, (calls, returns) = given.arcs, summaries.T
        plain = np.flatnonzero(arcs.sites == 0)
        tails = arcs.tails[np.concatenate([plain, calls])]
        order = np.argsort(tails, kind="stable")
        self.indptr = np.searchsorted(tails[order], np.arange(given.lanes.size + 1)).data
        self.heads = arcs.heads[np.concatenate([plain, returns])][order].data
        self.names = np.concatenate([plain, ~np.arange(calls.size)])[order].data
        self.labels = np.ascontiguousarray(arcs.labels).data


class _Search:
    """Breadth-first, over the summaries before `limit`. It goes only as far as it is asked to."""

    def __init__(self, hops: _Hops, start: int, limit: int) -> None:
        self._hops, self.start, self._limit = hops, start, limit
        self._queue = deque([(start, -1, 0)])
        self.parents: dict[int, tuple[int, int]] = {}

    def last_hops(self, end: int, known: Container[int]) -> list[tuple[int, int]]:
        """Each hop and its head, from the last of the `known` vertices on the way to `end`."""
        hops, queue, parents = self._hops, self._queue, self.parents
        while end not in parents:
            vertex, parent, hop = queue.popleft()
            if vertex in parents:
                continue
            parents[vertex] = parent, hop
            for place in range(hops.indptr[vertex], hops.indptr[vertex + 1]):
                if ~(hop := hops.names[place]) >= self._limit:
                    break
                if (head := hops.heads[place]) not in parents:
                    is_free = hop >= 0 and hops.labels[hop] == NO_LABEL
                    (queue.appendleft if is_free else queue.append)((head, vertex, hop))
        found = []
        while end not in known:
            found.append((parents[end][1], end))
            end = parents[end][0]
        return found[::-1]

    def hops_to(self, end: int) -> list[int]:
        return [hop for hop, _ in self.last_hops(end, [self.start])]


class Witnesses:
    def __init__(self, given: Product, summaries: np.ndarray) -> None:
        self._arcs, self._summaries, self._hops = given.arcs, summaries, _Hops(given, summaries)
        self._insides: dict[int, list[int]] = {}  # By hop: those that it stands for,
        self._lengths: dict[int, int] = {}  # and how many steps they take.
        self._latest: dict[int, _Search] = {}  # The next pair often has the same source.

    def _length(self, hop: int) -> int:
        return self._lengths[hop] if hop < 0 else self._hops.labels[hop] != NO_LABEL

    def _measure(self, hops: list[int]) -> None:
        """With a stack of its own, since summaries can nest as deep as the graph is long."""
        stack = [hop for hop in hops if hop < 0]
        while stack:
            if (hop := stack[-1]) not in self._insides:
                call, back = self._summaries[~hop].tolist()
                search = _Search(self._hops, int(self._arcs.heads[call]), ~hop)
                self._insides[hop] = [call, *search.hops_to(int(self._arcs.tails[back])), back]
            inside = [] if hop in self._lengths else self._insides[hop]
            if unknown := [each for each in inside if each < 0 and each not in self._lengths]:
                stack += unknown
            else:
                self._lengths.setdefault(stack.pop(), sum(map(self._length, inside)))

    def lengths(self, start: int, ends: list[int]) -> list[int]:
        """Of the walks that `arcs_between` gives, which this does not list."""
        search, known = _Search(self._hops, start, len(self._summaries)), {start: 0}
        for end in ends:
            for hop, head in search.last_hops(end, known):
                self._measure([hop])
                known[head] = known[search.parents[head][0]] + self._length(hop)
        return [known[end] for end in ends]

    def arcs_between(self, start: int, end: int) -> list[int]:
        """Those that take a step in the graph."""
        # Taking it out keeps it from other threads, and from later calls if this one is stopped.
        search = self._latest.pop(start, None) or _Search(self._hops, start, len(self._summaries))
        self._measure(hops := search.hops_to(end))
        self._latest = {start: search}
        if (length := sum(map(self._length, hops))) > MOST_STEPS and min(hops) < 0:
            cause = f"the walk that was found has {length:,} steps, and the limit is {MOST_STEPS:,}"
            raise ValueError(f"{cause}; leave this pair's path out")
        arcs, stack = [], hops[::-1]
        while stack:
            if not self._length(hop := stack.pop()):
                continue
            if hop < 0:
                stack += self._insides[hop][::-1]
            else:
                arcs.append(hop)
        return arcs
