"""The searches whose result is a matrix, which stays on the cluster as a lazy Dask array."""

from operator import itemgetter
from typing import Any

import numpy as np

from .. import csgraph
from .._analyses import many_sources as local
from .._analyses.routing import lengths
from .._backends.dispatch import use_backend
from .._model.graph import Graph
from ..csgraph._input import read, validate_graph
from ..csgraph._paths import start_nodes
from . import _job
from ._memory import Limits


def _rows(job: _job.Job, batch_size: Any, blank: np.ndarray, fewest: int) -> Any:
    """A row for each of the job's sources, as wide as `blank` and of its dtype."""
    import dask.array

    limits, row_bytes = Limits(job.client), blank.shape[1] * blank.itemsize
    size = job.sources_per_task(batch_size, fewest, limits.chunk_bytes // max(row_bytes, 1))
    limits.require(min(size, job.sources.size) * row_bytes)
    batches = dask.array.from_array(job.sources, chunks=size)
    lease, chunks = dask.delayed(job.submit()), (*batches.chunks, blank.shape[1:])
    return batches.map_blocks(_job.run, lease, new_axis=1, chunks=chunks, meta=blank)


def bfs_batch(
    client: Any, graph: Any, sources: Any, *, batch_size: int | None = None, **options: Any
) -> Any:
    """Return the hops from each source to each node, as a lazy array on a cluster.

    The searches run when the array is computed, which needs the client that made it. The answer is
    the one that `cgo.bfs_batch` gives on one machine.

    Parameters
    ----------
    client : dask.distributed.Client
        An open, synchronous client of the cluster.
    graph : Graph or matrix
        The graph, which must fit on each worker. A `Graph` is sent to the workers once, and a
        matrix on every call.
    sources : int or array_like
        The nodes to search from, one search for each: a node number, an array or iterator of them,
        a set, a boolean mask or a `BitTensor` of shape `(n,)`. Order and repeats are kept, and a
        set or a mask is taken in ascending order.
    batch_size : int, optional
        The number of rows in a chunk, which is one task. By default each thread of the cluster gets
        about four chunks, of at most 4,096 rows and 128 MiB each, or one row if that is larger.
        A low `memory_limit` on a worker makes them smaller.
    **options
        `targets` are the nodes whose depths are wanted, and `dtype` is the result's signed integer
        type. `allow` names the kinds of edge that pass, `barriers` are nodes that are never left,
        and `max_depth` is the most hops.

    Returns
    -------
    dask.array.Array
        A matrix with a row for each source and a column for each target, in NumPy chunks. An entry
        is the fewest hops between the two, or -1 if the target is not reached.

    Raises
    ------
    TypeError
        If `client` is not a synchronous client, an option is unknown, or an argument has the wrong
        type.
    ValueError
        If the client is closed, a node is out of range, `batch_size` is below 1, or an option has a
        bad value.
    MemoryError
        If a chunk would exceed a worker's `memory_limit`.
    OverflowError
        When the array is computed, if a depth does not fit in `dtype`.

    Examples
    --------
    >>> from dask.distributed import Client
    >>> g = cgo.Graph.from_edges([0, 1], [1, 2])
    >>> with Client(processes=False, dashboard_address=None) as client:
    ...     depths = cgo.distributed.bfs_batch(client, g, [0, 1])
    ...     depths.compute().tolist()
    [[0, 1, 2], [-1, 0, 1]]
    """
    _job.check_call(client, local.bfs_batch, options, "device", "progress")
    job = _job.traversal(client, local.bfs_batch, graph, sources, options)
    blank = local.bfs_batch(job.graph, [], device=False, **job.options)
    return _rows(job, batch_size, blank, _job.WORD_OF_SOURCES)


def distances(
    client: Any, graph: Any, sources: Any, *, batch_size: int | None = None, **options: Any
) -> Any:
    """Return the length of the shortest route from each source to each target, as a lazy array.

    The searches run when the array is computed, which needs the client that made it. The answer is
    the one that `cgo.distances` gives on one machine.

    Parameters
    ----------
    client : dask.distributed.Client
        An open, synchronous client of the cluster.
    graph : Graph or matrix
        The graph, which must fit on each worker. A `Graph` is sent to the workers once, and a
        matrix on every call.
    sources : int or array_like
        The nodes to search from, one search for each: a node number, an array or iterator of them,
        a set, a boolean mask or a `BitTensor` of shape `(n,)`. Order and repeats are kept, and a
        set or a mask is taken in ascending order.
    batch_size : int, optional
        The number of rows in a chunk, which is one task. By default each thread of the cluster gets
        about four chunks, of at most 4,096 rows and 128 MiB each, or one row if that is larger.
        A low `memory_limit` on a worker makes them smaller.
    **options
        `targets` are the nodes to end at, `limit` is the longest distance to look for, and `dtype`
        is the result's floating-point type. `allow` names the kinds of edge that pass, `barriers`
        are nodes that are never left, and `zones` are nodes that a route may not cross.

    Returns
    -------
    dask.array.Array
        A matrix with a row for each source and a column for each target, in NumPy chunks. An entry
        is infinite if there is no route within the limit.

    Raises
    ------
    TypeError
        If `client` is not a synchronous client, an option is unknown, or an argument has the wrong
        type.
    ValueError
        If the client is closed, a weight is negative, a node is out of range, `batch_size` is below
        1, or an option has a bad value.
    MemoryError
        If a chunk would exceed a worker's `memory_limit`.

    Examples
    --------
    >>> from dask.distributed import Client
    >>> g = cgo.Graph.from_edges([0, 1, 0], [1, 2, 2], weights=[1, 2, 5])
    >>> with Client(processes=False, dashboard_address=None) as client:
    ...     cgo.distributed.distances(client, g, [0, 2], targets=[1, 2]).compute().tolist()
    [[1.0, 3.0], [inf, 0.0]]
    """
    _job.check_call(client, lengths.distances, options, "device", "progress")
    graph = _job.graph_to_send(graph, weighted=True)
    job = _job.traversal(client, lengths.distances, graph, sources, options)
    blank = lengths.distances(graph, [], device=False, **job.options)
    return _rows(job, batch_size, blank, 1)


def _dijkstra(graph: Graph, starts: np.ndarray, **options: Any) -> Any:
    return csgraph.dijkstra(graph, indices=starts, **options)


def _weighted_graph(matrix: Any, directed: bool) -> Graph:
    """The edges that SciPy's `dijkstra` would read."""
    rows = validate_graph(read(matrix).for_scipy(), directed, dense_output=False)
    used = slice(rows.indptr[-1])
    return Graph.from_csr(rows.indptr, rows.indices[used], weights=rows.data[used], backend="numpy")


def dijkstra(
    client: Any, graph: Any, indices: Any = None, *, batch_size: int | None = None, **options: Any
) -> Any:
    """Return the shortest distances from `indices`, as a lazy array on a cluster.

    The searches run when the array is computed, which needs the client that made it. The distances
    are those that `cgo.csgraph.dijkstra` gives on one machine.

    Parameters
    ----------
    client : dask.distributed.Client
        An open, synchronous client of the cluster.
    graph : Graph or matrix
        The graph, which must fit on each worker. A `Graph` is sent to the workers once, and a
        matrix on every call.
    indices : int or array_like, optional
        The nodes to search from. A negative number counts from the end. The default is every node.
    batch_size : int, optional
        The number of rows in a chunk, which is one task. By default each thread of the cluster gets
        about four chunks, of at most 4,096 rows and 128 MiB each, or one row if that is larger.
        A low `memory_limit` on a worker makes them smaller.
    **options
        `directed=False` follows each edge in both directions, `unweighted` gives every edge length
        1, `limit` is the greatest distance to search to, and `return_predecessors` adds the
        predecessors. `min_only` is not taken.

    Returns
    -------
    distances : dask.array.Array of float64
        The length of a shortest path from each of `indices` to each node, or infinity if there is
        none. Its shape is that of `indices` followed by n.
    predecessors : dask.array.Array of int32
        Returned only with `return_predecessors`. It holds the node before each one on its path, or
        -9999 if there is none. Ties follow each worker's backend. The two arrays share their
        searches if they are computed together.

    Raises
    ------
    TypeError
        If `client` is not a synchronous client, an option is unknown, or an argument has the wrong
        type.
    ValueError
        If the client is closed, a node is out of range, `batch_size` is below 1, or an option has a
        bad value.
    MemoryError
        If a chunk would exceed a worker's `memory_limit`.
    NegativeCycleError
        When the array is computed, if a source reaches a negative cycle.

    Examples
    --------
    >>> from dask.distributed import Client
    >>> g = cgo.Graph.from_edges([0, 1], [1, 2], weights=[2, 3])
    >>> with Client(processes=False, dashboard_address=None) as client:
    ...     distances = cgo.distributed.dijkstra(client, g, indices=[0, 1])
    ...     distances.compute().tolist()
    [[0.0, 2.0, 5.0], [inf, 0.0, 3.0]]
    """
    _job.check_call(client, csgraph.dijkstra, options, "min_only")
    with use_backend("numpy"):
        csgraph.dijkstra([[0]], **options)  # Refuses a bad option now rather than on a worker.
    if not isinstance(graph, Graph):
        graph = _weighted_graph(graph, options.get("directed", True))
    starts, blank = start_nodes(indices, graph.n_nodes), np.empty((0, graph.n_nodes))
    fewest = _job.WORD_OF_SOURCES if options.get("unweighted") else 1
    job = _job.Job(client, _dijkstra, graph, starts.ravel(), options)
    rows, shape = _rows(job, batch_size, blank, fewest), (*starts.shape, graph.n_nodes)
    if not options.get("return_predecessors"):
        return rows.reshape(shape)
    # Each chunk is then a pair of arrays.
    return tuple(
        rows.map_blocks(itemgetter(i), meta=blank.astype(dtype)).reshape(shape)
        for i, dtype in enumerate((np.float64, np.int32))
    )
