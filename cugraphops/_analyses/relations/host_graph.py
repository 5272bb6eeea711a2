"""A graph's edges on the host, where relations are computed on every backend."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components  # By name, so that it stays SciPy's.

from ..._model import edge_table
from ..._model.allowing import checked_allow
from ..._model.graph import Graph, views_of
from ..._model.kinds import allowed_positions, kind_positions

ANY_KIND = "."


class HostEdges(NamedTuple):
    n_nodes: int
    tails: np.ndarray
    heads: np.ndarray
    kinds: np.ndarray  # Positions in `kind_names`.
    kind_names: tuple[str, ...]  # Just ANY_KIND if the graph names none.
    indices: np.ndarray | None


def host_edges(graph: Graph, allow: Any = None) -> HostEdges:
    views, names, allow = views_of(graph), graph.kind_names, checked_allow(graph, allow)
    table = edge_table.columns(views.stored, views.backend, (), views.reversed)
    if allow is not None:
        if isinstance(allow, tuple):
            passing = np.isin(table["kind"], list(allowed_positions(allow, names)))
        else:
            passing = table["kind"] & np.uint32(allow) != 0
        table = {key: column[passing] for key, column in table.items()}
    tails, heads, indices = table["source"], table["target"], table.get("kind_index")
    kinds = kind_positions(table["kind"], names) if names else np.zeros(tails.size, np.uint8)
    return HostEdges(graph.n_nodes, tails, heads, kinds, names or (ANY_KIND,), indices)


def adjacency(tails: np.ndarray, heads: np.ndarray, n: int) -> sparse.csr_array:
    """With ascending rows, and an entry for each pair that an edge joins."""
    ends = tails.astype(np.int32, copy=False), heads.astype(np.int32, copy=False)
    return sparse.csr_array((np.ones(tails.size), ends), (n, n))


def components(matrix: sparse.csr_array) -> tuple[int, np.ndarray]:
    """The strong ones, in the order that a depth-first search finishes them: sinks come first."""
    return connected_components(matrix, connection="strong")


def quotient(matrix: sparse.csr_array, labels: np.ndarray, count: int) -> sparse.csr_array:
    """The edges between different labels."""
    tails, heads = labels.repeat(np.diff(matrix.indptr)), labels[matrix.indices]
    return adjacency(tails[tails != heads], heads[tails != heads], count)
