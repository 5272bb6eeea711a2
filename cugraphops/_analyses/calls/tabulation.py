"""Reps, Horwitz and Sagiv's tabulation: a worklist of pairs of an entry and a node, on the host.

It takes each pair once, however deep the calls nest, but shares no work between entries.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..._base.records import Array, Csr


class Candidates(NamedTuple):
    """The plain edges and all that may prove summaries, and the ways to make the latter."""

    graph: Csr
    tails: Array  # Of each hop of `graph`.
    known: Array  # uint32: 1 for each hop that is plain or has proved a summary, else 0.
    hops: Array  # What each way would make,
    entries: Array  # if this node
    exits: Array  # reaches this one.


def tabulate(
    given: Candidates, is_useful: np.ndarray, last_round: int, rounds: np.ndarray
) -> Iterator[None]:
    """Write the round after `last_round` in which each way opens, pausing after every step.

    All arrays are on the host. Only nodes that are useful lead to an exit.
    """
    # Python indexes these several times faster than arrays.
    indptr, heads, useful = given.graph.indptr.data, given.graph.indices.data, is_useful.data
    known, hops, n = given.known.data, given.hops.data, given.graph.n_rows
    ways_between: dict[int, list[int]] = defaultdict(list)
    seen: set[int] = set()
    work: list[int] = []
    waiting: dict[int, list[int]] = defaultdict(list)  # The pairs that a hop would add.

    def add(pair: int) -> None:
        if pair not in seen:
            seen.add(pair)
            work.append(pair)

    for way, (entry, last) in enumerate(zip(given.entries.data, given.exits.data, strict=True)):
        if not known[hops[way]]:
            ways_between[entry * n + last].append(way)
            add(entry * n + entry)
        yield
    while work:
        last_round += 1
        opened: list[int] = []
        while work:
            pair = work.pop()
            node = pair % n
            opened += ways_between.pop(pair, ())
            for hop in range(indptr[node], indptr[node + 1]):
                if useful[head := heads[hop]]:
                    if known[hop]:
                        add(pair - node + head)
                    else:
                        waiting[hop].append(pair - node + head)
                yield
        for way in opened:
            rounds[way], known[hops[way]] = last_round, 1
            for pair in waiting.pop(hops[way], ()):
                add(pair)
            yield
