"""Reps, Horwitz and Sagiv's summary edges: one from a call's tail to each head that it returns to.

A lane of bits flows from each entry of a callee, along plain edges and the summaries so far. Where
it arrives at a return to a site that calls the entry, there is a new summary. So a round finds the
calls of one more level of nesting.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from .. import _csr
from .._backends.base import Backend
from .._records import Array, Csr, Edges, Rules, row_words

_TABLE_BYTES = 1 << 28  # Of a batch's bits. Wider ones are no faster.
_TABLES_HELD = 10  # By `flow_closure`, with as much again to spare.
_BYTES_PER_PAIR = 96  # Of a call and a return, while they are sorted.
_KNOWN = Rules(allow=1)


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


def _switchable(n: int, tails: Array, heads: Array, backend: Backend) -> Callable[[Array], Edges]:
    """Sorted edges, as a function of their kinds, so that all rounds search the same rows."""
    graph = _csr.from_grouped(tails, heads, (n, n), backend)

    @cache
    def reverse() -> tuple[Csr, Array]:
        indptr, order = backend.group(heads, n)
        return Csr(indptr.astype(graph.indptr.dtype), tails[order], n), order

    def with_kinds(kinds: Array) -> Edges:
        return Edges(
            graph.with_kinds(kinds), lambda: reverse()[0].with_kinds(kinds.take(reverse()[1]))
        )

    return with_kinds


def _connections(
    n: int, edges: Callable[[], Edges], entries: Array, exits: Array, lanes: Array, backend: Backend
) -> Iterator[Array]:
    """Whether each entry reaches the exit beside it, over and over as more edges pass."""
    xp, n_lanes = backend.xp, int(lanes.max()) + 1
    table_bytes = min(_TABLE_BYTES, backend.free_bytes() // _TABLES_HELD)
    words = min(max(1, table_bytes // (16 * n) * 4), row_words(n_lanes))
    batches, within = divmod(lanes, 32 * words)
    bits = np.uint32(1) << (within & 31).astype(np.uint32)
    starts, ends = (nodes.astype(np.int64) * words + (within >> 5) for nodes in (entries, exits))

    def seeded(pairs: Array) -> Array:
        rows = xp.zeros((n, words), np.uint32)
        rows.ravel()[starts[pairs]] = bits[pairs]
        return rows

    if n_lanes <= 32 * words:  # Then each round goes on from the last one's rows.
        rows = seeded(slice(None))
        while True:
            rows = backend.flow_closure(edges(), rows, None, _KNOWN)
            yield rows.take(ends) & bits != 0
    connected = xp.zeros(lanes.size, np.bool_)
    while True:
        for batch in range(-(-n_lanes // (32 * words))):
            if (pairs := xp.flatnonzero((batches == batch) & ~connected)).size:
                rows = backend.flow_closure(edges(), seeded(pairs), None, _KNOWN)
                connected[pairs] = rows.take(ends[pairs]) & bits[pairs] != 0
        yield connected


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
    known = (firsts < plain.tails.size).astype(np.uint32)
    found = Hops(tails, heads, *(xp.zeros_like(tails) for _ in range(3)))
    ways = xp.flatnonzero(known[hops] == 0)
    if not ways.size:
        return found
    hops, entries, exits = hops[ways], calls.heads[pairs[ways]], returns.tails[pairs[ways]]

    edges, lanes = _switchable(n, tails, heads, backend), _lanes(entries, regions, backend)
    rounds, count = xp.ones(ways.size, np.int32), 0
    for connected in _connections(n, lambda: edges(known.copy()), entries, exits, lanes, backend):
        rounds += ~connected
        xp.maximum.at(known, hops, connected.astype(np.uint32))
        before, count = count, int(known.sum())
        if count in (before, known.size):
            break

    # Each summary keeps its earliest round's first way, the same on every backend.
    done = xp.flatnonzero(connected)
    done = done[xp.argsort(hops[done] << 32 | rounds[done], kind="stable")]
    done = done[_starts_run(hops[done], backend)]
    new = hops[done]
    found.rounds[new] = rounds[done]
    found.entries[new], found.exits[new] = entries[done], exits[done]
    kept = xp.flatnonzero(known)
    return Hops(*(field[kept] for field in found))
