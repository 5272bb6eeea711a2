"""Bit-parallel traversal: each node holds a row of bits, and an edge ORs whole words.

Rows are spread one 64-bit word at a time, from a list of the nodes that have just gained bits, so
a level costs only what is active in it.
"""

from collections.abc import Iterator

import numpy as np

from ..._records import Csr, Rules
from .search import expand, representatives

_STEP_WORDS = 1 << 22  # Bounds the temporary arrays of a step.

Level = tuple[np.ndarray, np.ndarray]  # The nodes that gained bits, and the bits that they gained.


def _levels(
    graph: Csr,
    nodes: np.ndarray,
    bits: np.ndarray,
    seen: np.ndarray,
    kill: np.ndarray | None,
    rules: Rules,
) -> Iterator[Level]:
    """Spread one word per node from `nodes`, adding to `seen`, and yield each level."""
    scratch = np.empty(graph.n_rows, np.intp)
    for _ in range(rules.depth_limit() + 1):
        bits = bits & ~seen.take(nodes)
        fresh = np.flatnonzero(bits != 0)
        if not fresh.size:
            return
        nodes, bits = _merge(nodes.take(fresh), bits.take(fresh), scratch)
        seen[nodes] |= bits
        yield nodes, bits
        if kill is not None:
            bits = bits & ~kill.take(nodes)
        tails, nodes = expand(graph, nodes, rules)
        bits = bits.take(tails)


def _merge(nodes: np.ndarray, bits: np.ndarray, scratch: np.ndarray) -> Level:
    """OR together, in place, the bits of repeated nodes."""
    chosen = representatives(nodes, scratch)
    kept = chosen == np.arange(nodes.size)
    repeats = np.flatnonzero(~kept)
    np.bitwise_or.at(bits, chosen.take(repeats), bits.take(repeats))
    firsts = np.flatnonzero(kept)
    return nodes.take(firsts), bits.take(firsts)


def _searches(
    graph: Csr, sources: np.ndarray, rules: Rules
) -> Iterator[tuple[slice, int, np.ndarray, np.ndarray]]:
    """Search 64 sources at a time; yield their slice, a depth, and that level's nodes and bits."""
    for first in range(0, sources.size, 64):
        nodes = sources[first : first + 64]
        bits = np.uint64(1) << np.arange(nodes.size, dtype=np.uint64)
        seen = np.zeros(graph.n_rows, np.uint64)
        for depth, level in enumerate(_levels(graph, nodes, bits, seen, None, rules)):
            yield slice(first, first + nodes.size), depth, *level


def _unpack(bits: np.ndarray) -> np.ndarray:
    return np.unpackbits(bits.view(np.uint8), bitorder="little").view(np.bool_).reshape(-1, 64)


def search_many(
    graph: Csr, sources: np.ndarray, targets: np.ndarray | None, rules: Rules, out: np.ndarray
) -> None:
    out.fill(-1)
    slot_of = np.full(graph.n_rows, -1, np.intp)
    slot_of[slice(None) if targets is None else targets] = np.arange(out.shape[1])
    for lanes, depth, nodes, bits in _searches(graph, sources, rules):
        slots = slot_of.take(nodes)
        wanted = np.flatnonzero(slots >= 0)
        pairs = np.flatnonzero(_unpack(bits.take(wanted)))
        out[lanes][pairs & 63, slots.take(wanted).take(pairs >> 6)] = depth


def count_many(graph: Csr, sources: np.ndarray, rules: Rules) -> np.ndarray:
    counts: list[np.ndarray] = []
    for lanes, depth, _, bits in _searches(graph, sources, rules):
        if depth == len(counts):
            counts.append(np.zeros(sources.size, np.int64))
        counts[depth][lanes] = _unpack(bits).sum(axis=0)[: lanes.stop - lanes.start]
    return np.stack(counts, axis=1)


def _widened(rows: np.ndarray) -> np.ndarray:
    return rows if rows.shape[1] % 2 else rows.view(np.uint64)


def flow_step(
    graph: Csr, rows: np.ndarray, kill: np.ndarray | None, rules: Rules, out: np.ndarray
) -> None:
    leaving = _widened(rows if kill is None else rows & ~kill)
    active = np.flatnonzero(leaving.any(axis=1))
    positions, heads = expand(graph, active, rules)
    out.fill(0)
    edges_at_once = max(1, _STEP_WORDS // leaving.shape[1])
    for first in range(0, heads.size, edges_at_once):
        part = slice(first, first + edges_at_once)
        np.bitwise_or.at(_widened(out), heads[part], leaving[active[positions[part]]])


def flow_closure(graph: Csr, rows: np.ndarray, kill: np.ndarray | None, rules: Rules) -> np.ndarray:
    result = _widened(np.zeros_like(rows))
    for word in np.flatnonzero(_widened(rows).any(axis=0)):
        start = _widened(rows)[:, word]
        killed = None if kill is None else _widened(kill)[:, word].copy()
        nodes = np.flatnonzero(start)
        seen = np.zeros(graph.n_rows, start.dtype)
        for _ in _levels(graph, nodes, start[nodes], seen, killed, rules):
            pass
        result[:, word] = seen
    return result.view(np.uint32)
