"""Bit-parallel traversal: each node holds a row of bits, and an edge ORs whole words.

A level is a list of the nodes that have just gained bits, so it costs only what is active in it.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import count

import numpy as np

from ..._errors import require_bytes
from ..._records import Csr, Rules
from ..host_memory import free_bytes
from .search import expand, pieces, representatives

_WORDS_AT_ONCE = 1 << 16  # Keeps the temporary arrays of a wide level small, and in the cache.
_SPREAD_WORDS = 4  # NumPy gathers this many words of a row almost as fast as one.

Level = tuple[np.ndarray, np.ndarray]  # The nodes that gained bits, and the bits that they gained.


def _whole_rows(rows: np.ndarray) -> np.ndarray:
    """Each row as one item, which NumPy scatters far faster than a row of items."""
    # NumPy swallows a Ctrl-C that arrives while it reads a dtype given as a tuple.
    return rows.view(f"V{rows.itemsize * rows.shape[1]}").ravel()


def _levels(
    graph: Csr,
    nodes: np.ndarray,
    bits: np.ndarray,
    seen: np.ndarray,
    kill: np.ndarray | None,
    rules: Rules,
) -> Iterator[Level]:
    """Spread a row of `bits` from each of `nodes`, adding to `seen`, and yield each level."""
    scratch, gained = np.empty(graph.n_rows, np.intp), np.zeros(seen.shape, seen.dtype)

    def claim(nodes: np.ndarray, bits: np.ndarray) -> Level:
        bits &= ~seen.take(nodes, 0)
        fresh = np.flatnonzero(reduce(np.bitwise_or, bits.T) != 0)
        nodes, bits = _merge(nodes.take(fresh), bits.take(fresh, 0), scratch)
        _add(seen, nodes, bits)
        return nodes, bits

    def advance(nodes: np.ndarray, bits: np.ndarray) -> Level:
        tails, heads = expand(graph, nodes, rules)
        return claim(heads, bits.take(tails, 0))

    nodes, bits = claim(nodes, bits)
    for depth in count():
        if not nodes.size:
            return
        yield nodes, bits
        if depth == rules.max_depth:
            return
        if kill is not None:
            bits = bits & ~kill.take(nodes, 0)
        parts = pieces(graph, nodes, _WORDS_AT_ONCE // seen.shape[1])
        if len(parts) == 1:
            nodes, bits = advance(nodes, bits)
            continue
        touched = np.zeros(graph.n_rows, np.bool_)
        for part in parts:
            heads, arrived = advance(nodes[part], bits[part])
            _add(gained, heads, arrived)
            touched[heads] = True
        nodes = np.flatnonzero(touched)
        bits = gained.take(nodes, 0)
        _whole_rows(gained).put(nodes, np.zeros((), _whole_rows(gained).dtype))


def _add(rows: np.ndarray, nodes: np.ndarray, bits: np.ndarray) -> None:
    """OR `bits` into the rows of distinct nodes."""
    _whole_rows(rows).put(nodes, _whole_rows(rows.take(nodes, 0) | bits))


def _merge(nodes: np.ndarray, bits: np.ndarray, scratch: np.ndarray) -> Level:
    """OR together, in place, the bits of repeated nodes."""
    chosen = representatives(nodes, scratch)
    kept = chosen == np.arange(nodes.size)
    firsts, repeats = np.flatnonzero(kept), np.flatnonzero(~kept)
    into = chosen.take(repeats)
    for target, word in zip(bits.T, bits.take(repeats, 0).T, strict=True):
        np.bitwise_or.at(target, into, word)
    return nodes.take(firsts), bits.take(firsts, 0)


def _searches(graph: Csr, sources: np.ndarray, rules: Rules) -> Iterator[Level]:
    lanes = np.eye(sources.size, -(-sources.size // 64) * 64, dtype=np.bool_)
    bits = np.packbits(lanes, axis=1, bitorder="little").view(np.uint64)
    seen = np.zeros((graph.n_rows, bits.shape[1]), np.uint64)
    return _levels(graph, sources, bits, seen, None, rules)


def _unpack(bits: np.ndarray) -> np.ndarray:
    return np.unpackbits(bits.view(np.uint8), axis=1, bitorder="little").view(np.bool_)


def search_many(
    graph: Csr, sources: np.ndarray, targets: np.ndarray | None, rules: Rules, out: np.ndarray
) -> None:
    out.fill(-1)
    slot_of = np.full(graph.n_rows, -1, np.int32)
    slot_of[slice(None) if targets is None else targets] = np.arange(out.shape[1])
    for depth, (nodes, bits) in enumerate(_searches(graph, sources, rules)):
        slots = slot_of.take(nodes)
        wanted = np.flatnonzero(slots >= 0)
        arrived = _unpack(bits.take(wanted, 0))
        which, lanes = np.divmod(np.flatnonzero(arrived), arrived.shape[1])
        out[lanes, slots.take(wanted).take(which)] = depth


def count_many(graph: Csr, sources: np.ndarray, rules: Rules) -> np.ndarray:
    levels = _searches(graph, sources, rules)
    counts = [_unpack(bits).sum(axis=0, dtype=np.int32) for _, bits in levels]
    return np.stack(counts, axis=1, dtype=np.int64)[: sources.size]


def _widened(rows: np.ndarray) -> np.ndarray:
    return rows if rows.shape[1] % 2 else rows.view(np.uint64)


def flow_step(
    graph: Csr, rows: np.ndarray, kill: np.ndarray | None, rules: Rules, out: np.ndarray
) -> None:
    rows, out = _widened(rows), _widened(out)
    active = np.flatnonzero(rows.any(axis=1))
    out.fill(0)
    for piece in pieces(graph, active, max(1, _WORDS_AT_ONCE // rows.shape[1])):
        positions, heads = expand(graph, active[piece], rules)
        tails = active[piece].take(positions)
        leaving = rows.take(tails, 0)
        if kill is not None:
            leaving &= ~_widened(kill).take(tails, 0)
        np.bitwise_or.at(out, heads, leaving)


def flow_closure(graph: Csr, rows: np.ndarray, kill: np.ndarray | None, rules: Rules) -> np.ndarray:
    # The result, and the frontiers of the words that are spread at a time.
    needed = rows.nbytes + graph.n_rows * (40 + 5 * min(4 * rows.shape[1], 8 * _SPREAD_WORDS))
    what = f"spreading {32 * rows.shape[1]:,} lanes"
    require_bytes(needed, free_bytes, what, "work on fewer lanes at a time")
    result = _widened(np.empty_like(rows))
    for first in range(0, result.shape[1], _SPREAD_WORDS):
        words = slice(first, first + _SPREAD_WORDS)
        start = _widened(rows)[:, words]
        killed = None if kill is None else _widened(kill)[:, words].copy()
        nodes = np.flatnonzero(start.any(axis=1))
        seen = np.zeros(start.shape, start.dtype)
        for _ in _levels(graph, nodes, start[nodes], seen, killed, rules):
            pass
        result[:, words] = seen
    return result.view(np.uint32)
