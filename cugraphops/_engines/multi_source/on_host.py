"""Bit-parallel traversal: each node holds a row of bits, and an edge ORs whole words.

A level is a list of the nodes that have just gained bits, so it costs only what is active in it.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import count
from math import gcd

import numpy as np

from ..._backends.host_memory import free_bytes
from ..._base.errors import require_bytes
from ..._base.records import Csr, Rules
from ..bfs.search import expand, pieces, representatives

_WORDS_AT_ONCE = 1 << 15  # Keeps the temporary arrays of a wide level small, and in the cache.
_WORDS_UNPACKED = 1 << 12  # The same for arrays with an item for each bit.
_SPREAD_WORDS = 4  # NumPy gathers this many words of a row almost as fast as one.

Level = tuple[np.ndarray, np.ndarray]  # The nodes that gained bits, and their whole rows.


def _whole_rows(rows: np.ndarray) -> np.ndarray:
    """Each row as one item, which NumPy scatters far faster than a row of items."""
    # NumPy swallows a Ctrl-C that arrives while it reads a dtype given as a tuple.
    return rows.view(f"V{rows.itemsize * rows.shape[1]}").ravel()


def _differing(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The positions of unequal rows. Reading booleans as integers is far faster than `any`."""
    unequal = (rows != others).view(f"u{gcd(rows.shape[1], 8)}")
    return np.flatnonzero(reduce(np.bitwise_or, unequal.T) != 0)


def _levels(
    graph: Csr,
    nodes: np.ndarray,
    bits: np.ndarray,
    seen: np.ndarray,
    kill: np.ndarray | None,
    rules: Rules,
) -> Iterator[Level]:
    """Spread a row of `bits` from each of `nodes`, adding to `seen`, and yield each level.

    Whole rows go on. Their older bits have gone before, so they change nothing.
    """
    scratch = np.empty(graph.n_rows, np.intp)

    def claim(nodes: np.ndarray, rows: np.ndarray) -> Level:
        before = seen.take(nodes, 0)
        rows |= before
        kept = _merge(nodes, rows, _differing(rows, before), scratch)
        nodes, rows = nodes.take(kept), rows.take(kept, 0)
        _whole_rows(seen).put(nodes, _whole_rows(rows))
        return nodes, rows

    def advance(nodes: np.ndarray, rows: np.ndarray) -> Level:
        tails, heads = expand(graph, nodes, rules)
        return claim(heads, rows.take(tails, 0))

    nodes, rows = claim(nodes, bits)
    for depth in count():
        if not nodes.size:
            return
        yield nodes, rows
        if depth == rules.max_depth:
            return
        if kill is not None:
            rows = rows & ~kill.take(nodes, 0)
        parts = pieces(graph, nodes, _WORDS_AT_ONCE // seen.shape[1])
        if len(parts) == 1:
            nodes, rows = advance(nodes, rows)
            continue
        touched = np.zeros(graph.n_rows, np.bool_)
        for part in parts:
            touched[advance(nodes[part], rows[part])[0]] = True
        nodes = np.flatnonzero(touched)
        rows = seen.take(nodes, 0)


def _merge(
    nodes: np.ndarray, bits: np.ndarray, among: np.ndarray, scratch: np.ndarray
) -> np.ndarray:
    """Of the positions `among`, keep one for each node, and OR the others' bits into its row."""
    chosen = among.take(representatives(nodes.take(among), scratch))
    kept = chosen == among
    repeats = np.flatnonzero(~kept)
    into = chosen.take(repeats)
    for target, word in zip(bits.T, bits.take(among.take(repeats), 0).T, strict=True):
        np.bitwise_or.at(target, into, word)
    return among.compress(kept)


def _no_bits(n_rows: int, sources: np.ndarray) -> np.ndarray:
    return np.zeros((n_rows, -(-sources.size // 64)), np.uint64)


def _searches(graph: Csr, sources: np.ndarray, rules: Rules) -> Iterator[Level]:
    lanes = np.eye(sources.size, -(-sources.size // 64) * 64, dtype=np.bool_)
    bits = np.packbits(lanes, axis=1, bitorder="little").view(np.uint64)
    return _levels(graph, sources, bits, _no_bits(graph.n_rows, sources), None, rules)


def _arrivals(
    recorded: np.ndarray, slots: np.ndarray, rows: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Runs of `slots`, with a boolean for each bit of `rows` that `recorded` lacked until now."""
    step = max(1, _WORDS_UNPACKED // rows.shape[1])
    for first in range(0, slots.size, step):
        run, bits = slots[first : first + step], rows[first : first + step]
        fresh = bits ^ recorded.take(run, 0)
        _whole_rows(recorded).put(run, _whole_rows(bits))
        yield run, np.unpackbits(fresh.view(np.uint8), axis=1, bitorder="little").view(np.bool_)


def _among(targets: np.ndarray, levels: Iterator[Level], n_nodes: int) -> Iterator[Level]:
    """Each level's targets alone, by their positions in `targets`."""
    slot_of = np.full(n_nodes, -1, np.int32)
    slot_of[targets] = np.arange(targets.size)
    for nodes, rows in levels:
        slots = slot_of.take(nodes)
        wanted = np.flatnonzero(slots >= 0)
        yield slots.take(wanted), rows.take(wanted, 0)


def search_many(
    graph: Csr, sources: np.ndarray, targets: np.ndarray | None, rules: Rules, out: np.ndarray
) -> None:
    out.fill(-1)
    recorded, levels = _no_bits(out.shape[1], sources), _searches(graph, sources, rules)
    if targets is not None:
        levels = _among(targets, levels, graph.n_rows)
    for depth, (slots, rows) in enumerate(levels):
        for run, arrived in _arrivals(recorded, slots, rows):
            which, lanes = np.divmod(np.flatnonzero(arrived), arrived.shape[1])
            out[lanes, run.take(which)] = depth


def count_many(graph: Csr, sources: np.ndarray, rules: Rules) -> np.ndarray:
    recorded = _no_bits(graph.n_rows, sources)
    counts = bytearray()  # An array for each level would be many times the size of its counts.
    for nodes, rows in _searches(graph, sources, rules):
        level = np.zeros(sources.size, np.int64)
        for run, arrived in _arrivals(recorded, nodes, rows):
            # A byte can count 255 nodes, so one addition of words serves eight lanes.
            sums = np.add.reduceat(arrived.view(np.uint64), np.arange(0, run.size, 255))
            level += sums.view(np.uint8).sum(axis=0, dtype=np.int32)[: sources.size]
        counts += level.data
    return np.frombuffer(counts, np.int64).reshape(-1, sources.size).T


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
