"""Expanding a frontier of nodes in NumPy, at a cost that is linear in its edges."""

from itertools import pairwise

import numpy as np

from ..._base.records import Csr, Rules

_EDGES_AT_ONCE = 1 << 16  # Keeps the temporary arrays of a wide level small, and in the cache.


def entries(indptr: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lengths of some rows, and the positions of all their entries."""
    ends = indptr[1:].take(rows)
    lengths = ends - indptr.take(rows)
    places = (ends - lengths.cumsum()).repeat(lengths)
    places += np.arange(places.size)
    return lengths, places


def expand(graph: Csr, nodes: np.ndarray, rules: Rules) -> tuple[np.ndarray, np.ndarray]:
    """The passing edges out of `nodes`: each tail's position in `nodes`, and each head."""
    ends = graph.indptr[1:].take(nodes)
    lengths = ends - graph.indptr.take(nodes)
    if rules.barriers is not None:
        lengths[rules.barriers.take(nodes)] = 0
    tails = np.arange(nodes.size).repeat(lengths)
    edges = (ends - lengths.cumsum()).take(tails)
    edges += np.arange(edges.size)
    if rules.allow is not None and graph.kinds is not None:
        passing = np.flatnonzero(graph.kinds.take(edges) & np.uint32(rules.allow))
        tails, edges = tails.take(passing), edges.take(passing)
    return tails, graph.indices.take(edges).astype(np.intp)


def pieces(graph: Csr, nodes: np.ndarray, edges: int = _EDGES_AT_ONCE) -> list[slice]:
    """Cut `nodes` into runs of about so many edges. There is at least one."""
    if nodes.size * graph.longest_row <= edges:  # Spares a thin level the sums.
        return [slice(None)]
    through = (graph.indptr[1:].take(nodes) - graph.indptr.take(nodes)).cumsum()
    cuts = through.searchsorted(np.arange(edges, through[-1], edges), "right")
    return [slice(*ends) for ends in pairwise(sorted({0, *cuts.tolist(), nodes.size}))]


def representatives(items: np.ndarray, scratch: np.ndarray) -> np.ndarray:
    """For each item, the position of one chosen equal item. It overwrites `scratch[items]`."""
    scratch[items] = np.arange(items.size)
    return scratch.take(items)


def distinct(items: np.ndarray, scratch: np.ndarray) -> np.ndarray:
    """One of each, with no sort. It overwrites `scratch[items]`."""
    return items.compress(representatives(items, scratch) == np.arange(items.size))
