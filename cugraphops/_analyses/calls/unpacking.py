"""Unpacking a path's summary edges into real ones, on the host.

A callee is a small part of a graph, so a search of it in Python costs less than a backend's pass
over all the nodes.
"""

from collections import deque
from collections.abc import Callable
from functools import cache
from itertools import pairwise

import numpy as np

from .summaries import Hops

MAX_NODES = 1_000_000  # Nested calls can make a path exponentially long.


class Unpacker:
    def __init__(self, n: int, hops: Hops) -> None:
        self._n, self._hops = n, hops
        self._indptr = np.searchsorted(hops.tails, np.arange(n + 1, dtype=np.int32))

    def _tree(self, entry: int, before_round: int) -> Callable[[int], dict[int, int]]:
        """The parents of a breadth-first search along the hops of earlier rounds, up to a node."""
        parents, queue = {entry: entry}, deque([entry])

        def up_to(last: int) -> dict[int, int]:
            while last not in parents:
                node = queue.popleft()
                row = slice(self._indptr[node], self._indptr[node + 1])
                rounds = self._hops.rounds[row].tolist()
                for head, found_in in zip(self._hops.heads[row].tolist(), rounds, strict=True):
                    if found_in < before_round and head not in parents:
                        parents[head] = node
                        queue.append(head)
            return parents

        return up_to

    def _steps(self) -> Callable[[int, int], list[tuple[int, int] | int]]:
        """What stands for a hop, last first: nodes to write, and hops to unpack in their turn."""
        hops, tree = self._hops, cache(self._tree)

        @cache
        def steps(tail: int, head: int) -> list[tuple[int, int] | int]:
            begin, end = self._indptr[tail : tail + 2]
            hop = begin + hops.heads[begin:end].searchsorted(head)
            if hop == end or hops.heads[hop] != head or not hops.rounds[hop]:
                return [head]
            entry, inside = int(hops.entries[hop]), [int(hops.exits[hop])]
            parents = tree(entry, int(hops.rounds[hop]))(inside[0])
            while inside[-1] != entry:
                inside.append(parents[inside[-1]])
            return [head, *((before, after) for after, before in pairwise(inside)), entry]

        return steps

    def unpack(self, paths: list[np.ndarray]) -> list[np.ndarray]:
        """Paths through the two copies of the nodes, as paths along the graph's own edges."""
        n, steps = self._n, self._steps()

        def unpacked(path: list[int]) -> np.ndarray:
            nodes = path[:1]
            # A hop between the copies is a call that stays open, and never a summary.
            stack = [(a % n, b % n) if a // n == b // n else b - n for a, b in pairwise(path)][::-1]
            while stack:
                if isinstance(step := stack.pop(), tuple):
                    stack += steps(*step)
                elif len(nodes) < MAX_NODES:
                    nodes.append(step)
                else:
                    raise ValueError(
                        f"the path from node {path[0]} to node {path[-1] % n} passes more than "
                        f"{MAX_NODES:,} nodes once its calls are unpacked; leave that pair out"
                    )
            return np.array(nodes, np.int32)

        return [unpacked(path.tolist()) for path in paths]
