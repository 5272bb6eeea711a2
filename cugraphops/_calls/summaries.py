"""Reps, Horwitz and Sagiv's summary edges: one from a call's tail to each head that it returns to.

A call and a return of one site are a way to make one. That way is open once the callee's entry
reaches the return's tail, its exit, along plain edges and the summaries so far.
"""

from typing import NamedTuple

import numpy as np

from .. import _csr
from .._backends.base import Backend
from .._records import Array
from .connections import starts_run
from .rounds import find_rounds
from .tabulation import Candidates

_BYTES_PER_PAIR = 96  # Of a call and a return, while they are sorted.


class Links(NamedTuple):
    """Edges in no order, with the unsigned numbers of their call sites."""

    tails: Array
    heads: Array
    sites: Array

    def take(self, which: Array) -> "Links":
        return Links(*(field[which] for field in self))


class Hops(NamedTuple):
    """The distinct plain and summary edges, by tail and then head."""

    tails: Array
    heads: Array
    rounds: Array  # 0 for a plain edge. A summary's inside needs only hops of earlier rounds.
    entries: Array  # The first node of a summary's inside,
    exits: Array  # and the last.


def _regions(n: int, plain: Links, calls: Links, returns: Links, backend: Backend) -> Array:
    """A label for each node that no plain or summary edge can change: roughly, its function."""
    xp = backend.xp
    sites = xp.concatenate([calls.sites, returns.sites])
    order = xp.argsort(sites, kind="stable")
    callers, sites = xp.concatenate([calls.tails, returns.heads])[order], sites[order]
    tails = xp.concatenate([plain.tails, callers])
    heads = xp.concatenate([plain.heads, callers[xp.searchsorted(sites, sites)]])
    return backend.weak_components(_csr.from_entries(tails, heads, (n, n), backend))


def _pairs(calls: Links, returns: Links, regions: Array, backend: Backend) -> tuple[Links, Links]:
    """Each call beside each return to its site from the region that it enters."""
    xp = backend.xp
    entered = calls.sites.astype(np.int64) << 32 | regions[calls.heads]
    left = returns.sites.astype(np.int64) << 32 | regions[returns.tails]
    order = xp.argsort(left, kind="stable")
    begins, ends = (xp.searchsorted(left[order], entered, side=side) for side in ("left", "right"))
    through = xp.cumsum(ends - begins)
    count = int(through[-1]) if through.size else 0
    what = f"matching {count:,} pairs of a call and a return"
    backend.require(_BYTES_PER_PAIR * count, what, "give each call site its own number")
    pairs = xp.arange(count)
    call = xp.searchsorted(through, pairs, side="right")
    return calls.take(call), returns.take(order[(ends - through)[call] + pairs])


def _lanes(entries: Array, regions: Array, backend: Backend) -> Array:
    """A lane for each of `entries`. Those of different regions never meet, so they share lanes."""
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
    regions = _regions(n, plain, calls, returns, backend)
    calls, returns = _pairs(calls, returns, regions, backend)

    # Each plain edge and each pair is a way to make a hop. The stable sort puts plain ones first.
    tails = xp.concatenate([plain.tails, calls.tails])
    heads = xp.concatenate([plain.heads, returns.heads])
    keys = tails.astype(np.int64) << 32 | heads
    order = xp.argsort(keys, kind="stable")
    is_first = starts_run(keys[order], backend)
    firsts, hops, pairs = order[is_first], xp.cumsum(is_first) - 1, order - plain.tails.size
    tails, heads = tails[firsts], heads[firsts]
    known = (firsts < plain.tails.size).astype(np.uint32)
    found = Hops(tails, heads, *(xp.zeros_like(tails) for _ in range(3)))
    ways = xp.flatnonzero(known[hops] == 0)
    if not ways.size:
        return found
    hops, entries, exits = hops[ways], calls.heads[pairs[ways]], returns.tails[pairs[ways]]

    graph = _csr.from_grouped(tails, heads, (n, n), backend)
    candidates = Candidates(graph, tails, known, hops, entries, exits)
    rounds, connected = find_rounds(candidates, _lanes(entries, regions, backend), backend)

    # Each summary keeps its earliest round's first way, the same on every backend.
    done = xp.flatnonzero(connected)
    done = done[xp.argsort(hops[done] << 32 | rounds[done], kind="stable")]
    done = done[starts_run(hops[done], backend)]
    new = hops[done]
    found.rounds[new] = rounds[done]
    found.entries[new], found.exits[new] = entries[done], exits[done]
    kept = xp.flatnonzero(known)
    return Hops(*(field[kept] for field in found))
