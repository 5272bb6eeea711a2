"""Unpacking a path's summary edges into real ones, on the host.

A callee is a small part of a graph, so a search of it in Python costs less than a backend's pass
over all the nodes.
"""

from bisect import bisect_left
from collections.abc import Callable
from functools import cache
from itertools import pairwise

import numpy as np

from .summaries import Hops

MAX_NODES = 1_000_000  # Nested calls can make a path exponentially long.

Step = tuple[int, int] | int  # A hop to unpack, or a node to write.


class Unpacker:
    def __init__(self, n: int, hops: Hops) -> None:
        # Single items come from a memoryview several times as fast as from an array.
        self._n, self._hops = n, Hops(*(np.ascontiguousarray(each).data for each in hops))
        self._indptr = np.append(0, np.bincount(hops.tails, minlength=n).cumsum()).data

    def _tree(self, entry: int, before_round: int) -> Callable[[int], dict[int, int]]:
        """The parents of a breadth-first search along the hops of earlier rounds, up to a node."""
        parents, queue = {entry: entry}, [entry]
        indptr, heads, rounds = self._indptr, self._hops.heads, self._hops.rounds
        waiting = iter(queue)

        def up_to(last: int) -> dict[int, int]:
            while last not in parents:
                node = next(waiting)
                for hop in range(indptr[node], indptr[node + 1]):
                    if rounds[hop] < before_round and (head := heads[hop]) not in parents:
                        parents[head] = node
                        queue.append(head)
            return parents

        return up_to

    def _steps(self) -> Callable[[int, int], list[Step]]:
        """What stands for a hop, last first."""
        hops, tree = self._hops, cache(self._tree)

        @cache
        def steps(tail: int, head: int) -> list[Step]:
            end = self._indptr[tail + 1]
            hop = bisect_left(hops.heads, head, self._indptr[tail], end)
            if hop == end or hops.heads[hop] != head or not hops.rounds[hop]:
                return [head]
            entry, inside = hops.entries[hop], [hops.exits[hop]]
            parents = tree(entry, hops.rounds[hop])(inside[0])
            while inside[-1] != entry:
                inside.append(parents[inside[-1]])
            return [head, *((before, after) for after, before in pairwise(inside)), entry]

        return steps

    def unpack(self, paths: list[np.ndarray]) -> list[np.ndarray]:
        """Paths through the two copies of the nodes, as paths along the graph's own edges."""
        n, steps = self._n, self._steps()

        @cache
        def nodes_after(tail: int, head: int) -> list[int]:
            """Those of a path's own hop, or else too many."""
            # A hop between the copies is a call that stays open, and never a summary.
            stack: list[Step] = [(tail % n, head % n) if tail // n == head // n else head - n]
            nodes: list[int] = []
            while stack and len(nodes) <= MAX_NODES:
                if isinstance(step := stack.pop(), tuple):
                    stack += steps(*step)
                else:
                    nodes.append(step)
            return nodes

        def unpacked(path: list[int]) -> np.ndarray:
            nodes = path[:1]
            for part in map(nodes_after, path, path[1:]):
                nodes += part
                if len(nodes) > MAX_NODES:
                    raise ValueError(
                        f"the path from node {path[0]} to node {path[-1] % n} passes more than "
                        f"{MAX_NODES:,} nodes once its calls are unpacked; leave that pair out"
                    )
            return np.array(nodes, np.int32)

        return [unpacked(path.tolist()) for path in paths]
