"""Reps, Horwitz and Sagiv's summary edges: one from a call's tail to each head that it returns to.

A call and a return of one site are a call-return pair. The pair is connected, and gives a summary,
once the callee's entry reaches the return's tail, its exit, by plain edges and earlier summaries.
"""

from typing import NamedTuple

import numpy as np

from ..._backends.backend import Backend
from ..._base.records import Array
from ..._engines.csr.building import from_grouped
from .connections import starts_run
from .pairing import Links, find_pairs
from .rounds import find_rounds
from .tabulation import Candidates


class Hops(NamedTuple):
    """The distinct plain and summary edges, by tail and then head."""

    tails: Array
    heads: Array
    rounds: Array  # 0 for a plain edge. A summary's inside needs only hops of earlier rounds.
    entries: Array  # The first node of a summary's inside,
    exits: Array  # and the last.


def _lanes(entries: Array, regions: Array, backend: Backend) -> Array:
    """A lane for each of `entries`. Regions share lanes, as none reaches another's exits."""
    xp = backend.xp
    lanes = xp.zeros(regions.size, np.int32)
    lanes[entries] = 1
    nodes = xp.flatnonzero(lanes)
    nodes = nodes[xp.argsort(regions[nodes], kind="stable")]
    ranks = xp.arange(nodes.size) - xp.searchsorted(regions[nodes], regions[nodes])
    lanes[nodes] = ranks.astype(np.int32)
    return lanes[entries]


def find_hops(n: int, plain: Links, calls: Links, returns: Links, backend: Backend) -> Hops:
    xp = backend.xp
    calls, returns, regions = find_pairs(n, plain, calls, returns, backend)

    # Each plain edge and each pair stands for a hop. The stable sort puts plain ones first.
    tails = xp.concatenate([plain.tails, calls.tails])
    heads = xp.concatenate([plain.heads, returns.heads])
    keys = tails.astype(np.int64) << 32 | heads
    order = xp.argsort(keys, kind="stable")
    is_first = starts_run(keys[order], backend)
    firsts, hops, pairs = order[is_first], xp.cumsum(is_first) - 1, order - plain.tails.size
    tails, heads = tails[firsts], heads[firsts]
    known = (firsts < plain.tails.size).astype(np.uint32)
    found = Hops(tails, heads, *(xp.zeros_like(tails) for _ in range(3)))
    todo = xp.flatnonzero(known[hops] == 0)  # The pairs whose hop is not a plain edge too.
    if not todo.size:
        return found
    hops, entries, exits = hops[todo], calls.heads[pairs[todo]], returns.tails[pairs[todo]]

    graph = from_grouped(tails, heads, (n, n), backend)
    candidates = Candidates(graph, tails, known, hops, entries, exits)
    rounds, connected = find_rounds(candidates, _lanes(entries, regions, backend), backend)

    # Each summary keeps its earliest round's first pair, the same on every backend.
    done = xp.flatnonzero(connected)
    done = done[xp.argsort(hops[done] << 32 | rounds[done], kind="stable")]
    done = done[starts_run(hops[done], backend)]
    new = hops[done]
    found.rounds[new] = rounds[done]
    found.entries[new], found.exits[new] = entries[done], exits[done]
    kept = xp.flatnonzero(known)
    return Hops(*(field[kept] for field in found))
