"""The transitive closure."""

from typing import Any

from ..._backends.backend import Backend, Operation
from ..._backends.cuda import Cuda
from ..query import Query
from .bit_rows import BitRows, component_rows, row_words
from .edge_columns import EdgeColumns, edge_columns
from .relation import Pairs, Relation, relation_of
from .runs import Runs

_MEMORY_SHARE = 4  # The result may hold 1/this of the GPU's free memory.


@Operation
def all_reached(backend: Backend, edges: EdgeColumns, progress: bool) -> Pairs:
    """The pairs that a path of one or more edges joins."""
    return Runs(edges, progress)


@all_reached.on(Cuda)
def _(gpu: Cuda, edges: EdgeColumns, progress: bool) -> Pairs:
    if edges.tails.size:
        n_rows, row_of = component_rows(gpu, edges)
        if 8 * n_rows * row_words(edges.n_nodes) <= gpu.free_bytes() // _MEMORY_SHARE:
            return BitRows(gpu, edges, n_rows, row_of, progress)
    return Runs(edges.on_host(), progress)


def transitive_closure(graph: Any, *, allow: Any = None, progress: bool = False) -> Relation:
    """Find all the pairs (u, v) that a path of one or more edges joins.

    So (u, u) is a pair only if u is on a cycle. The result is kept compressed over the strong
    components.

    Parameters
    ----------
    graph : Graph or matrix
        The graph. Its weights are ignored.
    allow : str, iterable of str or int, optional
        The edge kinds that pass: a name, several names, or a 32-bit mask. By default all do.
    progress : bool, default False
        Whether to show a bar on standard error.

    Returns
    -------
    Relation
        The pairs.

    Raises
    ------
    ValueError
        If `allow` names a kind that the graph lacks.
    MemoryError
        If even counting the pairs does not fit in the host's memory.

    Examples
    --------
    >>> r = cgo.transitive_closure(cgo.Graph.from_edges([0, 1, 2], [1, 2, 1]))
    >>> r.count(), r[0].tolist(), (0, 0) in r, (1, 1) in r
    (6, [1, 2], False, True)
    """
    with Query(graph) as q:
        edges = edge_columns(q.graph, allow)
        return relation_of(all_reached(edges.backend, edges, progress))
