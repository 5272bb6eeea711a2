"""Reps, Horwitz and Sagiv's summary edges: one from a call's tail to each head that it returns to.

A lane of bits flows from each entry of a callee, along plain edges and the summaries so far. Where
it arrives at a return to a site that calls the entry, there is a new summary. So a round finds the
calls of one more level of nesting.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from .. import _csr
from .._backends.base import Backend
from .._records import INT32_MAX, Array, Csr, Edges, Rules, row_words

_TABLE_BYTES = 1 << 28  # Of a batch's bits. Wider ones are no faster.
_TABLES_HELD = 10  # By `flow_closure`, with as much again to spare.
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


def _connected(graph: Csr, entries: Array, exits: Array, lanes: Array, backend: Backend) -> Array:
    """Whether each entry reaches the exit beside it."""
    xp, n = backend.xp, graph.n_rows
    edges = Edges(graph, cache(lambda: backend.transpose(graph)))
    n_lanes, connected = int(lanes.max()) + 1, xp.empty(lanes.size, np.bool_)
    table_bytes = min(_TABLE_BYTES, backend.free_bytes() // _TABLES_HELD)
    width = 32 * max(1, table_bytes // (16 * n) * 4)
    for first in range(0, n_lanes, width):
        batch = xp.flatnonzero((first <= lanes) & (lanes < first + width))
        lane = (lanes[batch] - first).astype(np.uint32)
        words, bits = lane >> 5, np.uint32(1) << (lane & 31)
        rows = xp.zeros((n, row_words(min(width, n_lanes - first))), np.uint32)
        rows[entries[batch], words] = bits
        rows = backend.flow_closure(edges, rows, None, Rules())
        connected[batch] = rows[exits[batch], words] & bits != 0
    return connected


def _starts_run(values: Array, backend: Backend) -> Array:
    starts = backend.xp.ones(values.size, np.bool_)
    starts[1:] = values[1:] != values[:-1]
    return starts


def find_hops(n: int, plain: Links, calls: Links, returns: Links, backend: Backend) -> Hops:
    xp = backend.xp
    regions = _regions(n, plain, calls, returns, backend)
    calls, returns = _pairs(calls, returns, regions, backend)

    # Each plain edge and each pair is a way to make a hop. The stable sort puts plain ones first.
    tails = xp.concatenate([plain.tails, calls.tails])
    heads = xp.concatenate([plain.heads, returns.heads])
    keys = tails.astype(np.int64) << 32 | heads
    order = xp.argsort(keys, kind="stable")
    is_first = _starts_run(keys[order], backend)
    firsts, hops, pairs = order[is_first], xp.cumsum(is_first) - 1, order - plain.tails.size
    tails, heads = tails[firsts], heads[firsts]
    rounds = xp.where(firsts < plain.tails.size, np.int32(0), np.int32(INT32_MAX))
    found = Hops(tails, heads, rounds, xp.zeros_like(tails), xp.zeros_like(tails))

    waiting = xp.flatnonzero(rounds[hops] > 0)
    hops, entries, exits = hops[waiting], calls.heads[pairs[waiting]], returns.tails[pairs[waiting]]
    lanes, this_round = _lanes(entries, regions, backend), 1
    while hops.size:
        known = xp.flatnonzero(rounds < this_round)
        graph = _csr.from_grouped(tails[known], heads[known], (n, n), backend)
        done = xp.flatnonzero(_connected(graph, entries, exits, lanes, backend))
        if not done.size:
            break
        done = done[_starts_run(hops[done], backend)]  # One way a hop, the same on every backend.
        new = hops[done]
        rounds[new], found.entries[new], found.exits[new] = this_round, entries[done], exits[done]
        waiting = xp.flatnonzero(rounds[hops] > this_round)
        hops, entries, exits, lanes = (field[waiting] for field in (hops, entries, exits, lanes))
        this_round += 1
    known = xp.flatnonzero(rounds < INT32_MAX)
    return Hops(*(field[known] for field in found))
