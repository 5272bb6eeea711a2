"""Breadth-first search from one set of sources."""

import numpy as np
from scipy import sparse

from ..._records import Csr, Rules

_EDGES_AT_ONCE = 1 << 16  # Keeps the temporary arrays of a wide level in the cache.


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


def representatives(items: np.ndarray, scratch: np.ndarray) -> np.ndarray:
    """For each item, the position of one chosen equal item. It overwrites `scratch[items]`."""
    scratch[items] = np.arange(items.size)
    return scratch.take(items)


def search(graph: Csr, sources: np.ndarray, rules: Rules) -> np.ndarray:
    depth = np.full(graph.n_rows, -1, np.int32)
    unreached = np.ones(graph.n_rows, np.bool_)  # A quarter of `depth`'s size, for random reads.
    nodes_at_once = max(1, _EDGES_AT_ONCE * graph.n_rows // max(1, graph.indices.size))

    def claim(nodes: np.ndarray, level: int) -> np.ndarray:
        fresh = nodes.compress(unreached.take(nodes))
        fresh = fresh.compress(representatives(fresh, depth) == np.arange(fresh.size))
        depth[fresh], unreached[fresh] = level, False
        return fresh

    frontier = claim(sources, 0)
    for level in range(1, rules.depth_limit() + 1):
        if not frontier.size:
            break
        if frontier.size > nodes_at_once:
            frontier.sort()  # So that the rows are read in order.
        parts = (frontier[i : i + nodes_at_once] for i in range(0, frontier.size, nodes_at_once))
        frontier = np.concatenate([claim(expand(graph, part, rules)[1], level) for part in parts])
    return depth


def predecessors(graph: Csr, depth: np.ndarray, rules: Rules) -> np.ndarray:
    reached = np.flatnonzero(depth >= 0).astype(np.uint32)
    positions, heads = expand(graph, reached, rules)
    tails = reached[positions]
    onward = depth[heads] == depth[tails] + 1
    smallest = np.full(graph.n_rows, -1, np.int32)
    np.minimum.at(smallest.view(np.uint32), heads[onward], tails[onward])  # Unsigned, -1 is last.
    return smallest


def transpose(graph: Csr) -> Csr:
    values = np.zeros(graph.indices.size, np.bool_) if graph.kinds is None else graph.kinds
    shape = (graph.n_rows, graph.n_columns)
    flipped = sparse.csr_array((values, graph.indices, graph.indptr), shape=shape).tocsc()
    return Csr(
        flipped.indptr.astype(graph.indptr.dtype, copy=False),
        flipped.indices.astype(np.int32, copy=False),
        graph.n_rows,
        kinds=None if graph.kinds is None else flipped.data,
    )
