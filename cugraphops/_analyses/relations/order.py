"""Topological orders, of a graph's nodes or of its strong components."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order  # By name, so that it stays SciPy's.

from ..._base.records import Array, Csr, Rules
from ..._engines.csr.frontiers import distinct, expand
from ..._model.graph import Graph
from ..query import Query
from .edge_columns import edge_columns
from .host_graph import adjacency, components, quotient

_THIN = 32  # Nodes or edges of a level. Python takes fewer faster than NumPy does.
_CYCLE_SHOWN = 10


def levels(dag: sparse.csr_array | Csr) -> tuple[np.ndarray, np.ndarray]:
    """Kahn's order, which omits cycles, and an `indptr` for its levels.

    It goes by longest distance from a root, and then by number.
    """
    rows = Csr(dag.indptr, dag.indices, dag.indptr.size - 1)
    waiting = np.bincount(dag.indices, minlength=rows.n_rows)
    left, indptr, indices = waiting.data, dag.indptr.data, dag.indices.data
    scratch = np.empty(rows.n_rows, np.intp)
    order, starts, level = [], [0], np.flatnonzero(waiting == 0).tolist()
    while level:
        order += level
        starts.append(len(order))
        if len(level) > _THIN or sum(indptr[v + 1] - indptr[v] for v in level) > _THIN:
            _, heads = expand(rows, np.array(level), Rules())
            np.subtract.at(waiting, heads, 1)
            level = np.sort(distinct(heads[waiting[heads] == 0], scratch)).tolist()
            continue
        freed = []
        for node in level:
            for head in indices[indptr[node] : indptr[node + 1]]:
                left[head] -= 1
                if not left[head]:
                    freed.append(head)
        level = sorted(freed)
    return np.array(order, np.int32), np.array(starts)


def condensed(matrix: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray]:
    """The strong components, in the order of levels and then of their smallest members."""
    count, labels = components(matrix)
    labels = np.unique(labels, return_index=True)[1].argsort().argsort()[labels]
    labels = levels(quotient(matrix, labels, count))[0].argsort()[labels].astype(np.int32)
    return quotient(matrix, labels, count), labels


def on_cycles(matrix: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """Whether each node is on one, given the strong components."""
    return (np.bincount(labels)[labels] > 1) | (matrix.diagonal() != 0)


def shortest_walk(matrix: sparse.csr_array, source: int, sink: int) -> list[int]:
    """Of one edge or more, which there must be."""
    order, parents = breadth_first_order(matrix, source)
    if source == sink:
        parents[sink] = order[matrix[:, [sink]].toarray()[order, 0].nonzero()[0][0]]
    walk = [sink, int(parents[sink])]
    while walk[-1] != source:
        walk.append(int(parents[walk[-1]]))
    return walk[::-1]


def _matrix(graph: Graph) -> sparse.csr_array:
    edges = edge_columns(graph, on_host=True)
    return adjacency(edges.tails, edges.heads, edges.n_nodes)


def condensation(graph: Any) -> tuple[Graph, Array]:
    """Return the graph of the strong components, which has no cycle, and each node's component.

    Parameters
    ----------
    graph : Graph or matrix
        The graph. Its weights and kinds are ignored.

    Returns
    -------
    dag : Graph
        A node for each component, and one edge from i to j if an edge leads from i's nodes to j's.
        Then i < j: the components are numbered by their longest distance from a root, and then by
        their smallest members.
    labels : array of int32
        The component of each node.

    Raises
    ------
    ValueError
        If `graph` is a matrix that is not square.
    MemoryError
        If the edges do not fit in the host's memory.

    Examples
    --------
    >>> dag, labels = cgo.condensation(cgo.Graph.from_edges([0, 1, 2], [1, 0, 1]))
    >>> labels.tolist(), dag.n_edges
    ([1, 1, 0], 1)
    """
    with Query(graph) as q:
        dag, labels = condensed(_matrix(q.graph))
        found = Graph.from_csr(dag.indptr, dag.indices, backend=q.backend.name)
        return found, q.deliver(q.backend.upload(labels))


def topological_order(graph: Any) -> Array:
    """Return the nodes in an order in which every edge leads forwards.

    Parameters
    ----------
    graph : Graph or matrix
        A graph with no cycle and no self loop.

    Returns
    -------
    array of int32
        The nodes by their longest distance from a root, and then by number.

    Raises
    ------
    ValueError
        If there is a cycle. The message shows one.
    MemoryError
        If the edges do not fit in the host's memory.

    Examples
    --------
    >>> cgo.topological_order(cgo.Graph.from_edges([3, 1, 3], [1, 0, 2])).tolist()
    [3, 1, 2, 0]
    """
    with Query(graph) as q:
        if (order := levels(matrix := _matrix(q.graph))[0]).size == q.graph.n_nodes:
            return q.deliver(q.backend.upload(order))
        first = int(on_cycles(matrix, components(matrix)[1]).argmax())
        names = list(map(repr, q.graph.names[shortest_walk(matrix, first, first)].tolist()))
        if len(names) > _CYCLE_SHOWN + 2:
            names[_CYCLE_SHOWN:-1] = [f"({len(names) - _CYCLE_SHOWN - 1:,} more)"]
        remedy = "remove one of its edges, or order the components with condensation"
        raise ValueError(f"the graph has the cycle {' -> '.join(names)}; {remedy}")
