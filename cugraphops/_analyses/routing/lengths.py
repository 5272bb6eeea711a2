"""How far nodes are from each of many sources."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..._arrays import floats
from ..._arrays.batching import batch_size
from ..._arrays.checks import as_dtype
from ..._arrays.reductions import any_set
from ..._backends.backend import Backend
from ..._base.records import Array, Csr
from ..._engines.routing.records import Searches
from ..._engines.routing.searches import weighted_searches
from ..batches import progress_bar
from ..query import Query
from .network import lengths_of, searches_of

_CELLS_ON_HOST, _CELLS_ON_GPU = 1 << 20, 1 << 28
_BYTES_PER_CELL = 64  # A length, and what the caller makes of it.


def length_batches(
    backend: Backend, rows: Csr, asked: Searches, targets: Array
) -> Iterator[tuple[slice, Array]]:
    """The table from the sources to `targets`, by as many of its rows as fit the memory."""
    most = _CELLS_ON_GPU if backend.on_gpu else _CELLS_ON_HOST
    room = min(backend.free_bytes() // _BYTES_PER_CELL, most)
    step = batch_size(room, targets.size, asked.sources.size)
    for first in range(0, asked.sources.size if targets.size else 0, step):
        some = slice(first, first + step)
        batch = asked._replace(sources=asked.sources[some], targets=targets)
        yield some, weighted_searches(backend, rows, batch).lengths.reshape(-1, targets.size)


def _narrowed(lengths: Array, dtype: np.dtype) -> Array:
    if dtype.itemsize < 8 and any_set((lengths > float(np.finfo(dtype).max)) & (lengths < np.inf)):
        raise OverflowError(f"a distance is too long for {dtype}; pass float64, or set limit")
    return floats.cast(lengths, dtype)


def distances(
    graph: Any,
    sources: Any,
    *,
    targets: Any = None,
    limit: float | None = None,
    allow: Any = None,
    barriers: Any = None,
    zones: Any = None,
    dtype: Any = np.float64,
    device: bool | None = None,
    progress: bool = False,
) -> Array:
    """Return the length of the shortest route from each source to each target.

    A search ends once its targets are settled, and only their distances are kept.

    Parameters
    ----------
    graph : Graph or matrix
        The graph, whose weights are lengths. An unweighted edge has length 1, and one whose weight
        is infinite or NaN is never taken.
    sources : int or array_like
        The nodes to start at, in the order of the rows.
    targets : int or array_like, optional
        The nodes to end at, in the order of the columns. By default all nodes.
    limit : float, optional
        The longest distance to look for.
    allow : str, iterable of str or int, optional
        The kinds of edge that pass, as for `bfs`. By default every edge passes.
    barriers : int or array_like, optional
        Nodes that are reached but never left, even if a search starts there.
    zones : int or array_like, optional
        Nodes where a route may start or end, but which it may not cross.
    dtype : dtype, default float64
        The result's floating-point type. The searches always add in float64.
    device : bool, optional
        Whether to return CuPy's arrays. By default that follows the inputs.
    progress : bool, default False
        Whether to show a progress bar on standard error.

    Returns
    -------
    array
        A row for each source, with infinity where there is no route within the limit.

    Raises
    ------
    ValueError
        If a weight or the limit is negative, or a node is out of range.
    TypeError
        If an argument has the wrong type, as when nodes are given by name.
    MemoryError
        If the result does not fit.

    Examples
    --------
    >>> g = cgo.Graph.from_edges([0, 1, 0], [1, 2, 2], weights=[1, 2, 5])
    >>> cgo.distances(g, [0, 2], targets=[1, 2]).tolist()
    [[1.0, 3.0], [inf, 0.0]]
    """
    if (dtype := as_dtype(dtype)) not in (np.float32, np.float64):
        raise TypeError(f"dtype is {dtype}; pass float32 or float64, which can hold infinity")
    inputs = sources, targets, barriers, zones
    with Query(graph, *inputs, allow=allow, device=device, weighted=True) as q:
        backend, rows, starts = q.backend, lengths_of(q), q.backend_nodes(sources, "sources")
        if targets is None:
            ends = backend.xp.arange(rows.n_rows, dtype=np.int32)
        else:
            ends = q.backend_nodes(targets, "targets")
        shape, remedy = (starts.size, ends.size), "pass fewer sources or targets, or use within"
        q.home.require(starts.size * ends.size * dtype.itemsize, f"a result of {shape}", remedy)
        result = q.home.xp.empty(shape, dtype)
        with progress_bar(starts.size, progress, "source") as advance:
            limit = np.inf if limit is None else limit
            asked = searches_of(q, starts, barriers, zones, advance, limit)
            for some, lengths in length_batches(backend, rows, asked, ends):
                result[some] = q.deliver(_narrowed(lengths, dtype))
        return result


def within(
    graph: Any,
    sources: Any,
    limit: float,
    *,
    allow: Any = None,
    barriers: Any = None,
    zones: Any = None,
    device: bool | None = None,
    progress: bool = False,
) -> tuple[Array, Array, Array]:
    """List all the nodes within a distance of each source, the source included.

    A search costs what it reaches, however large the graph is.

    Parameters
    ----------
    graph : Graph or matrix
        The graph, whose weights are lengths. An unweighted edge has length 1, and one whose weight
        is infinite or NaN is never taken.
    sources : int or array_like
        The nodes to start at.
    limit : float
        The longest distance that counts.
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
    source_index : array of int64
        Each entry's position in `sources`. The entries are sorted by this, and then by node.
    node : array of int32
        The node that is reached.
    distance : array of float64
        The length of the shortest route to it.

    Raises
    ------
    ValueError
        If a weight or the limit is negative, or a node is out of range.
    TypeError
        If an argument has the wrong type, as when nodes are given by name.
    MemoryError
        If the result does not fit.

    Examples
    --------
    >>> g = cgo.Graph.from_edges([0, 1, 0], [1, 2, 2], weights=[1, 2, 5])
    >>> [each.tolist() for each in cgo.within(g, [0, 1], 2)]
    [[0, 0, 1, 1], [0, 1, 1, 2], [0.0, 1.0, 0.0, 2.0]]
    """
    with Query(graph, sources, barriers, zones, allow=allow, device=device, weighted=True) as q:
        rows, starts = lengths_of(q), q.backend_nodes(sources, "sources")
        with progress_bar(starts.size, progress, "source") as advance:
            asked = searches_of(q, starts, barriers, zones, advance, limit)
            _, keys, values, _ = weighted_searches(q.backend, rows, asked)
        return q.deliver(keys >> 32), q.deliver(keys.astype(np.int32)), q.deliver(values)
