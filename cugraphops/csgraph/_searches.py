"""Shortest paths on a backend, in batches of sources that go to the result as they finish."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._arrays.batching import batch_size
from .._arrays.interop import result_home, to_backend
from .._arrays.reductions import all_set, any_set
from .._auto.choice import Declined
from .._backends.backend import Backend
from .._base.records import INT32_MAX, Array, Csr, Edges, Rules
from .._engines import sssp
from .._engines.bfs.search import search
from .._engines.csr.sorting import edges_of
from .._engines.multi_source.searches import search_many
from .._engines.routing.searches import distance_rows
from .._model.views import Views
from ._input import Input

NO_NODE = -9999  # SciPy's.

_BYTES_PER_CELL = 80  # A node of one search: its keys, its places in the queues, its results.
_WEIGHTED_CELLS = 1 << 24  # Enough to fill a GPU.
_UNWEIGHTED_CELLS = 1 << 28  # Bit lanes gain from width for longer.
_MANY = 32


class Request(NamedTuple):
    """The arguments of `dijkstra`, checked."""

    directed: bool
    indices: np.ndarray  # int32, in range, in the caller's shape.
    return_predecessors: bool
    unweighted: bool
    limit: float = np.inf
    min_only: bool = False
    as_floyd_warshall: bool = False

    @property
    def starts(self) -> np.ndarray:
        """A row of start nodes for each search."""
        return self.indices.reshape((1, -1) if self.min_only else (-1, 1))

    @property
    def dtypes(self) -> list[type]:
        """Of the distances, then of any predecessors and sources."""
        node_arrays = (2 if self.min_only else 1) if self.return_predecessors else 0
        return [np.float64, *[np.int32] * node_arrays]

    @property
    def is_local(self) -> bool:
        """Whether it has many searches that stop early, and so suit a block each."""
        return self.limit < np.inf and not self.return_predecessors and len(self.starts) >= _MANY

    def shape(self, n: int) -> tuple[int, ...]:
        return (n,) if self.min_only else (*self.indices.shape, n)


def with_sentinel(nodes: Array, backend: Backend) -> Array:
    return backend.xp.where(nodes < 0, np.int32(NO_NODE), nodes)


def _read(graph: Input, request: Request, backend: Backend) -> Csr:
    as_dense, symmetric = request.as_floyd_warshall, not request.directed
    weighted, merge = as_dense or not request.unweighted, graph.merge
    views = graph.views(backend, request.directed, weighted, "min" if as_dense else "sum")
    rows = views.rows(weighted=weighted, merge=merge)
    if graph.is_negative(rows):
        raise Declined("a weight is negative")
    if as_dense and rows.weights is not None:
        # SciPy goes through a dense array there, in which these values mean no edge.
        xp, weights = backend.xp, rows.weights
        is_edge = xp.isfinite(weights) & ((weights != 0) | (not np.ma.isMA(graph.given)))
        if not all_set(is_edge):
            weights = xp.where(is_edge, 1.0 if request.unweighted else weights, np.inf)
            views = Views.of(replace(rows, weights=weights), backend, views.symmetric)
            return views.rows(weighted=True, symmetric=symmetric)
    return views.rows(weighted=not request.unweighted, merge=merge, symmetric=symmetric)


def _hops(edges: Edges, starts: Array, limit: float, backend: Backend) -> Array:
    rules = Rules(max_depth=int(min(limit, INT32_MAX)) if limit >= 0 else 0)  # NaN admits nothing.
    if len(starts) == 1:
        depths = search(backend, edges, starts[0], rules)[None]
    else:
        depths = backend.xp.empty((len(starts), edges.outgoing.n_rows), np.int32)
        search_many(backend, edges, starts.ravel(), None, rules, depths)
    return backend.xp.where(depths < 0, np.inf, depths)


def _roots(parents: Array, distances: Array, backend: Backend) -> Array:
    """The source of each node of one tree, by pointer jumping."""
    xp = backend.xp
    roots = xp.where(parents < 0, xp.arange(parents.size, dtype=np.int32), parents)
    while any_set((further := roots[roots]) != roots):
        roots = further
    return xp.where(distances < np.inf, roots, np.int32(NO_NODE))


def _search(edges: Edges, request: Request, batch: slice, backend: Backend) -> Iterator[Array]:
    """A batch's distances, and then any predecessors and sources."""
    rows, starts = edges.outgoing, to_backend(request.starts[batch], backend)
    if rows.weights is None:
        distances = _hops(edges, starts, request.limit, backend)
    elif request.is_local:
        distances = distance_rows(backend, rows, starts.ravel(), request.limit)
    else:
        distances = sssp.distances(backend, rows, starts, request.limit)
    yield distances
    if request.return_predecessors:
        parents = with_sentinel(sssp.path_trees(backend, rows, starts, distances), backend)
        yield parents
        if request.min_only:
            yield _roots(parents[0], distances[0], backend)[None]


def _searches_at_once(rows: Csr, request: Request, backend: Backend) -> int:
    cells = rows.n_rows + rows.indices.size // 128  # A hub takes a place for each of its pieces.
    room = min(backend.free_bytes() // 2 // _BYTES_PER_CELL, _UNWEIGHTED_CELLS)
    most = (
        backend.batch_sources
        if rows.weights is None or request.is_local
        else _WEIGHTED_CELLS // cells
    )
    return batch_size(room, cells, most)


def require_room(request: Request, n: int, home: Backend) -> None:
    needed = len(request.starts) * n * sum(np.dtype(dtype).itemsize for dtype in request.dtypes)
    home.require(needed, f"a result of {request.shape(n)}", "use dijkstra with fewer indices")


def _in_batches(
    graph: Input, edges: Edges, request: Request, step: int, backend: Backend
) -> list[Array]:
    n, searches, home = graph.n, len(request.starts), result_home(backend, graph.on_device)
    results = [home.xp.empty((searches, n), dtype) for dtype in request.dtypes]

    def finished_parts() -> Iterator[tuple[Array, Array]]:
        """Each part beside its place in a result."""
        for first in range(0, searches if n else 0, step):
            parts = _search(edges, request, slice(first, first + step), backend)
            yield from zip(parts, (result[first : first + step] for result in results), strict=True)

    if graph.on_device:
        for part, place in finished_parts():
            place[...] = graph.deliver(part, backend)
    else:
        backend.download_each(finished_parts())
    return results


def shortest_paths(graph: Input, request: Request, backend: Backend) -> Any:
    n, searches = graph.n, len(request.starts)
    require_room(request, n, result_home(backend, graph.on_device))
    rows = _read(graph, request, backend)
    edges = edges_of(rows, backend) if request.directed else Edges(rows, lambda: rows)
    step = _searches_at_once(rows, request, backend) if searches > 1 and n else 1
    if n and 0 < searches <= step:
        results = [
            graph.deliver(part, backend) for part in _search(edges, request, slice(None), backend)
        ]
    else:
        results = _in_batches(graph, edges, request, step, backend)
    shaped = tuple(result.reshape(request.shape(n)) for result in results)
    return shaped if request.return_predecessors else shaped[0]
