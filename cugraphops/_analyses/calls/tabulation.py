"""Reps, Horwitz and Sagiv's tabulation: a worklist of path edges, on the host.

A path edge is an entry and a node that it reaches. Each is taken once, however deep the calls nest,
but no work is shared between entries.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..._base.records import Array, Csr


class Candidates(NamedTuple):
    """The plain edges and all that may prove summaries, and the call-return pairs of the latter."""

    graph: Csr
    tails: Array  # Of each hop of `graph`.
    known: Array  # uint32: 1 for each hop that is plain or has proved a summary, else 0.
    hops: Array  # The summary that each pair would give,
    entries: Array  # if this node
    exits: Array  # reaches this one.


def tabulate(
    given: Candidates, is_useful: np.ndarray, last_round: int, rounds: np.ndarray
) -> Iterator[None]:
    """Write the round after `last_round` that connects each pair, pausing after every step.

    All arrays are on the host. Only nodes that are useful lead to an exit.
    """
    # Python indexes these several times faster than arrays.
    indptr, heads, useful = given.graph.indptr.data, given.graph.indices.data, is_useful.data
    known, hops, n = given.known.data, given.hops.data, given.graph.n_rows
    pairs_between: dict[int, list[int]] = defaultdict(list)
    seen: set[int] = set()
    work: list[int] = []
    waiting: dict[int, list[int]] = defaultdict(list)  # The path edges that a hop would add.

    def add(path_edge: int) -> None:
        if path_edge not in seen:
            seen.add(path_edge)
            work.append(path_edge)

    for pair, (entry, last) in enumerate(zip(given.entries.data, given.exits.data, strict=True)):
        if not known[hops[pair]]:
            pairs_between[entry * n + last].append(pair)
            add(entry * n + entry)
        yield
    while work:
        last_round += 1
        connected: list[int] = []
        while work:
            path_edge = work.pop()
            node = path_edge % n
            connected += pairs_between.pop(path_edge, ())
            for hop in range(indptr[node], indptr[node + 1]):
                if useful[head := heads[hop]]:
                    if known[hop]:
                        add(path_edge - node + head)
                    else:
                        waiting[hop].append(path_edge - node + head)
                yield
        for pair in connected:
            rounds[pair], known[hops[pair]] = last_round, 1
            for path_edge in waiting.pop(hops[pair], ()):
                add(path_edge)
            yield
