"""Breadth-first search from one set of sources."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from ..._backends.host_memory import free_bytes
from ..._base.errors import require_bytes
from ..._base.records import Csr, Rules, offset_type

_EDGES_AT_ONCE = 1 << 16  # Keeps the temporary arrays of a wide level small, and in the cache.
_SORTED_FROM = 4096
_BYTES_PER_NODE = 20  # A depth, a mark, and a place in a wide frontier.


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


def search(graph: Csr, sources: np.ndarray, rules: Rules) -> np.ndarray:
    require_bytes(_BYTES_PER_NODE * graph.n_rows, free_bytes, "a search of this graph", "free some")
    depth = np.full(graph.n_rows, -1, np.int32)
    unreached = np.ones(graph.n_rows, np.bool_)  # A quarter of `depth`'s size, for random reads.

    def claim(nodes: np.ndarray, level: int) -> np.ndarray:
        fresh = nodes.compress(unreached.take(nodes))
        fresh = fresh.compress(representatives(fresh, depth) == np.arange(fresh.size))
        depth[fresh], unreached[fresh] = level, False
        return fresh

    frontier = claim(sources, 0)
    for level in range(1, rules.depth_limit() + 1):
        if not frontier.size:
            break
        if frontier.size > _SORTED_FROM:
            frontier.sort()  # So that the rows are read in order.
        parts = (frontier[piece] for piece in pieces(graph, frontier))
        frontier = np.concatenate([claim(expand(graph, part, rules)[1], level) for part in parts])
    return depth


def predecessors(graph: Csr, depth: np.ndarray, rules: Rules) -> np.ndarray:
    reached = np.flatnonzero(depth >= 0).astype(np.uint32)
    smallest = np.full(graph.n_rows, -1, np.int32)
    unsigned = smallest.view(np.uint32)  # In which -1 is the largest.
    for piece in pieces(graph, reached):
        positions, heads = expand(graph, reached[piece], rules)
        tails = reached[piece].take(positions)
        onward = depth.take(heads) == depth.take(tails) + 1
        np.minimum.at(unsigned, heads[onward], tails[onward])
    return smallest


def transpose(graph: Csr) -> Csr:
    values = np.zeros(graph.indices.size, np.bool_) if graph.kinds is None else graph.kinds
    flipped = graph.as_scipy(values).tocsc()
    return Csr(
        flipped.indptr.astype(graph.indptr.dtype, copy=False),
        flipped.indices.astype(np.int32, copy=False),
        graph.n_rows,
        kinds=None if graph.kinds is None else flipped.data,
    )


def group(rows: np.ndarray, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """SciPy's counting sort, of a matrix in which each entry has a column to itself."""
    columns: np.ndarray = np.arange(rows.size + 1, dtype=offset_type(rows.size))
    marks = sparse.csc_array((np.ones(rows.size, np.bool_), rows, columns), (n_rows, rows.size))
    grouped = marks.tocsr()
    return grouped.indptr, grouped.indices
