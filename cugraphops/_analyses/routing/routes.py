"""Shortest routes, and the traffic that they put on each edge."""

from typing import Any

import numpy as np

from ..._arrays import checks, floats
from ..._arrays.interop import as_array, to_backend, to_host
from ..._arrays.reductions import all_set, any_set
from ..._base.records import Array
from ..._engines.routing.searches import weighted_searches
from ..._model.labels import index_of, require_axes
from ..batches import progress_bar
from ..query import Query
from .network import lengths_of, searches_of


def routes(
    graph: Any,
    sources: Any,
    targets: Any,
    *,
    allow: Any = None,
    barriers: Any = None,
    zones: Any = None,
    progress: bool = False,
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Return a shortest route from each `sources[i]` to `targets[i]`.

    Where several routes are the shortest, every backend takes the same one of them. One
    search serves all the pairs that have the same source.

    Parameters
    ----------
    graph : Graph or matrix
        The graph, whose weights are lengths. An unweighted edge has length 1, and one whose weight
        is infinite or NaN is never taken.
    sources : int or array_like
        The first node of each route, or one node for all.
    targets : int or array_like
        The last node of each route, or one node for all.
    allow : str, iterable of str or int, optional
        The kinds of edge that pass, as for `bfs`. By default every edge passes.
    barriers : int or array_like, optional
        Nodes that are reached but never left, even if a search starts there.
    zones : int or array_like, optional
        Nodes where a route may start or end, but which it may not cross.
    progress : bool, default False
        Whether to show a progress bar on standard error.

    Returns
    -------
    lengths : numpy.ndarray
        Each route's length, or infinity if there is none.
    paths : list of numpy.ndarray
        Each route's int32 nodes, with both ends. The array is empty if there is no route.

    Raises
    ------
    ValueError
        If `sources` and `targets` differ in length and neither is one node, a weight is negative,
        or a node is out of range.
    TypeError
        If an argument has the wrong type, as when nodes are given by name.
    MemoryError
        If the result does not fit.

    Examples
    --------
    >>> g = cgo.Graph.from_edges([0, 1, 0], [1, 2, 2], weights=[1, 2, 5])
    >>> lengths, paths = cgo.routes(g, [0, 2], [2, 0])
    >>> lengths.tolist(), [path.tolist() for path in paths]
    ([3.0, inf], [[0, 1, 2], []])
    """
    with Query(graph, allow=allow, device=False, weighted=True) as q:
        rows, upload = lengths_of(q), q.backend.upload
        starts, ends = to_host(q.nodes(sources, "sources")), to_host(q.nodes(targets, "targets"))
        if 1 in (starts.size, ends.size):
            starts, ends = np.broadcast_arrays(starts, ends)
        if starts.size != ends.size:
            cause = f"sources has {starts.size} nodes and targets {ends.size}"
            raise ValueError(f"{cause}; pass one of each for every route, or use distances")
        order = np.argsort(starts, kind="stable")
        distinct, firsts = np.unique(starts[order], return_index=True)
        with progress_bar(distinct.size, progress, "source") as advance:
            asked = searches_of(q, upload(distinct), barriers, zones, advance)._replace(
                targets=upload(ends[order]), cell_starts=upload(np.append(firsts, starts.size))
            )
            lengths, keys, nodes, _ = weighted_searches(q.backend, rows, asked)
        xp, cells = q.backend.xp, order.argsort()
        bounds = q.deliver(xp.searchsorted(keys, xp.arange(starts.size + 1) << 32)).tolist()
        nodes = q.deliver(nodes.astype(np.int32))
        paths = [nodes[bounds[cell] : bounds[cell + 1]] for cell in cells.tolist()]
        return q.deliver(lengths)[cells], paths


def _demand(q: Query, demand: Any, starts: Array, ends: Array) -> Array:
    table, shape = checks.numbers(as_array(demand, "demand"), "demand"), (starts.size, ends.size)
    if table.shape != shape:
        remedy = f"pass one of {shape}, with a row for each source and a column for each target"
        raise ValueError(f"demand has shape {table.shape}; {remedy}")
    if table.dtype.kind == "c":
        raise TypeError("demand is complex; pass real amounts")
    if index_of(demand) is not None:
        require_axes(demand, [q.graph.names[to_host(each)] for each in (starts, ends)], "demand")
    cells = q.backend.xp.ascontiguousarray(floats.cast(to_backend(table, q.backend), np.float64))
    cells = cells.ravel()
    with np.errstate(over="ignore"):
        if not (all_set(cells >= 0) and cells.sum() < np.inf):
            raise ValueError("demand is negative, NaN or infinite; pass finite amounts from 0")
    return cells


def edge_loads(
    graph: Any,
    sources: Any,
    targets: Any,
    demand: Any,
    *,
    allow: Any = None,
    barriers: Any = None,
    zones: Any = None,
    device: bool | None = None,
    progress: bool = False,
) -> Array:
    """Send each demand along its shortest route, and return what each edge then carries.

    This is an all-or-nothing traffic assignment. The routes are those that `routes` gives.

    Parameters
    ----------
    graph : Graph or matrix
        The graph, whose weights are lengths. An unweighted edge has length 1, and one whose weight
        is infinite or NaN is never taken.
    sources : int or array_like
        The node that each row of `demand` starts at.
    targets : int or array_like
        The node that each column of `demand` ends at.
    demand : array_like
        The amount to send from each source to each target. A DataFrame with labels must have
        their names, in the same order.
    allow : str, iterable of str or int, optional
        The kinds of edge that pass, as for `bfs`. By default every edge passes.
    barriers : int or array_like, optional
        Nodes that are reached but never left, even if a search starts there.
    zones : int or array_like, optional
        Nodes where a route may start or end, but which it may not cross.
    device : bool, optional
        Whether to return CuPy's arrays. By default that follows the inputs.
    progress : bool, default False
        Whether to show a progress bar on standard error.

    Returns
    -------
    array of float64
        Each edge's load, in the order of `Graph.edges`.

    Raises
    ------
    ValueError
        If some demand has no route, is negative or has another shape, if a weight is negative, or
        if a node is out of range.
    TypeError
        If an argument has the wrong type, as when nodes are given by name.
    MemoryError
        If the result does not fit.

    Examples
    --------
    >>> g = cgo.Graph.from_edges([0, 1, 0], [1, 2, 2], weights=[1, 2, 5])
    >>> g.edges()["target"].tolist(), cgo.edge_loads(g, [0], [1, 2], [[10, 5]]).tolist()
    ([1, 2, 2], [15.0, 0.0, 5.0])
    """
    inputs = sources, targets, demand, barriers, zones
    with Query(graph, *inputs, allow=allow, device=device, weighted=True) as q:
        starts, ends = q.backend_nodes(sources, "sources"), q.backend_nodes(targets, "targets")
        rows, cells = lengths_of(q), _demand(q, demand, starts, ends)
        with progress_bar(starts.size, progress, "source") as advance:
            asked = searches_of(q, starts, barriers, zones, advance)
            found = weighted_searches(q.backend, rows, asked._replace(targets=ends, demand=cells))
        if any_set(is_stranded := (cells > 0) & (found.lengths == np.inf)):
            i, j = divmod(int(is_stranded.argmax()), ends.size)
            source, target = q.graph.names[[int(starts[i]), int(ends[j])]].tolist()
            cause = f"demand[{i}, {j}] has no route, from {source!r} to {target!r}"
            raise ValueError(f"{cause}; set the demand to 0 wherever distances gives infinity")
        return q.deliver(found.loads)
