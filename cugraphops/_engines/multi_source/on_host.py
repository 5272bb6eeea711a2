"""The levels in NumPy: each node holds a row of bits, and an edge ORs whole words.

A level is a list of the nodes that have just gained bits, so it costs only what is active in it.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import count
from math import gcd

import numpy as np

from ..._base.records import Csr, Rules
from ..csr.frontiers import expand, pieces, representatives

WORDS_AT_ONCE = 1 << 15  # Keeps the temporary arrays of a wide level small, and in the cache.

Level = tuple[np.ndarray, np.ndarray]  # The nodes that gained bits, and their whole rows.


def whole_rows(rows: np.ndarray) -> np.ndarray:
    """Each row as one item, which NumPy scatters far faster than a row of items."""
    # NumPy swallows a Ctrl-C that arrives while it reads a dtype given as a tuple.
    return rows.view(f"V{rows.itemsize * rows.shape[1]}").ravel()


def _differing(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The positions of unequal rows. Reading booleans as integers is far faster than `any`."""
    unequal = (rows != others).view(f"u{gcd(rows.shape[1], 8)}")
    return np.flatnonzero(reduce(np.bitwise_or, unequal.T) != 0)


def spread(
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
        whole_rows(seen).put(nodes, whole_rows(rows))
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
        parts = pieces(graph, nodes, WORDS_AT_ONCE // seen.shape[1])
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
