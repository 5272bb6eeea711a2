"""The shortest walks that prove the pairs of a closure."""

from functools import cached_property

import numpy as np
from scipy import sparse

from .edge_columns import EdgeColumns
from .host_graph import adjacency
from .order import shortest_walk


class Walks:
    """What the forms of a closure share. The edges come to the host only if they are needed."""

    def __init__(self, edges: EdgeColumns) -> None:
        self.n_nodes, self._given = edges.n_nodes, edges._replace(rows=None)

    @cached_property
    def _edges(self) -> EdgeColumns:
        return self._given.on_host()

    @cached_property
    def _matrix(self) -> sparse.csr_array:
        return adjacency(self._edges.tails, self._edges.heads, self.n_nodes)

    def walk(self, source: int, sink: int) -> tuple[list[int], list[str]]:
        nodes, edges = shortest_walk(self._matrix, source, sink), self._edges
        following = np.full(self.n_nodes, -1)
        following[nodes[:-1]] = nodes[1:]
        taken = np.flatnonzero(following[edges.tails] == edges.heads)[::-1]
        kinds = dict(zip(edges.tails[taken].tolist(), edges.kinds[taken].tolist(), strict=True))
        return nodes, [edges.kind_names[kinds[node]] for node in nodes[:-1]]
