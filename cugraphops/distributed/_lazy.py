"""The searches whose result is a matrix, which stays on the cluster as a lazy Dask array."""

from operator import itemgetter
from typing import Any

import numpy as np

from .. import csgraph
from .._analyses import many_sources as local
from .._backends.dispatch import use_backend
from .._model.graph import Graph
from ..csgraph._input import read, validate_graph
from ..csgraph._paths import start_nodes
from . import _job


def _require_room(client: Any, chunk_bytes: int) -> None:
    """Dask would kill one worker after another, without saying why."""
    if chunk_bytes <= _job.CHUNK_BYTES:
        return
    limits = client.run(lambda dask_worker: dask_worker.memory_manager.memory_limit).values()
    if chunk_bytes > (least := min(filter(None, limits), default=chunk_bytes)):
        raise MemoryError(
            f"a chunk needs {chunk_bytes:,} bytes and a worker's memory_limit is {least:,}; "
            "pass a smaller batch_size, or raise the limit"
        )


def _rows(job: _job.Job, batch_size: Any, blank: np.ndarray, fewest: int) -> Any:
    """A row for each of the job's sources, as wide as `blank` and of its dtype."""
    import dask.array

    row_bytes = blank.shape[1] * blank.itemsize
    size = job.sources_per_task(batch_size, fewest, row_bytes)
    _require_room(job.client, min(size, job.sources.size) * row_bytes)
    batches = dask.array.from_array(job.sources, chunks=size)
    lease, chunks = dask.delayed(job.submit()), (*batches.chunks, blank.shape[1:])
    return batches.map_blocks(_job.run, lease, new_axis=1, chunks=chunks, meta=blank)


def bfs_batch(
    client: Any, graph: Any, sources: Any, *, batch_size: int | None = None, **options: Any
) -> Any:
    """Return what `cgo.bfs_batch` does, as a lazy Dask array with `batch_size` rows to a chunk.

    `options` are its own, but for `device` and `progress`. The chunks are NumPy arrays.
    """
    _job.check_call(client, local.bfs_batch, options, "device", "progress")
    job = _job.traversal(client, local.bfs_batch, graph, sources, options)
    blank = local.bfs_batch(job.graph, [], device=False, **job.options)
    return _rows(job, batch_size, blank, _job.WORD_OF_SOURCES)


def _distances(graph: Graph, starts: np.ndarray, **options: Any) -> Any:
    return csgraph.dijkstra(graph, indices=starts, **options)


def _weighted_graph(matrix: Any, directed: bool) -> Graph:
    """The edges that SciPy's `dijkstra` would read."""
    rows = validate_graph(read(matrix).for_scipy(), directed, dense_output=False)
    used = slice(rows.indptr[-1])
    return Graph.from_csr(rows.indptr, rows.indices[used], weights=rows.data[used], backend="numpy")


def dijkstra(
    client: Any, graph: Any, indices: Any = None, *, batch_size: int | None = None, **options: Any
) -> Any:
    """Return what `csgraph.dijkstra` does, as a lazy Dask array with `batch_size` rows to a chunk.

    `options` are its own, but for `min_only`. With `return_predecessors` there are two arrays,
    which share their searches if they are computed together.
    """
    _job.check_call(client, csgraph.dijkstra, options, "min_only")
    with use_backend("numpy"):
        csgraph.dijkstra([[0]], **options)  # Refuses a bad option now rather than on a worker.
    if not isinstance(graph, Graph):
        graph = _weighted_graph(graph, options.get("directed", True))
    starts, blank = start_nodes(indices, graph.n_nodes), np.empty((0, graph.n_nodes))
    fewest = _job.WORD_OF_SOURCES if options.get("unweighted") else 1
    job = _job.Job(client, _distances, graph, starts.ravel(), options)
    rows, shape = _rows(job, batch_size, blank, fewest), (*starts.shape, graph.n_nodes)
    if not options.get("return_predecessors"):
        return rows.reshape(shape)
    # Each chunk is then a pair of arrays.
    return tuple(
        rows.map_blocks(itemgetter(i), meta=blank.astype(dtype)).reshape(shape)
        for i, dtype in enumerate((np.float64, np.int32))
    )
