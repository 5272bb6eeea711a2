"""Putting entries into other rows: by a sort, or a graph's edges by their heads."""

from typing import Annotated

import numpy as np
from scipy import sparse

from ..._backends.backend import Backend, Operation
from ..._backends.cuda import Buffer, Cuda, Int64, Kernel, Struct
from ..._base.cache import bytes_of
from ..._base.records import Array, Csr, Edges, offset_type
from ..scans import sum_prefixes
from .arguments import GraphArgs, graph_args
from .rows import row_starts


@Operation
def group(backend: Backend, rows: Array, n_rows: int) -> tuple[Array, Array]:
    """An `indptr` for entries in these int32 rows, and the stable order that sorts them."""
    # SciPy's counting sort, of a matrix in which each entry has a column to itself.
    columns: np.ndarray = np.arange(rows.size + 1, dtype=offset_type(rows.size))
    marks = sparse.csc_array((np.ones(rows.size, np.bool_), rows, columns), (n_rows, rows.size))
    grouped = marks.tocsr()
    return grouped.indptr, grouped.indices


@group.on(Cuda)
def _(gpu: Cuda, rows: Array, n_rows: int) -> tuple[Array, Array]:
    order = gpu.xp.argsort(rows, kind="stable")
    return row_starts(gpu, rows[order], n_rows), order


@Operation
def transpose(backend: Backend, graph: Csr) -> Csr:
    """The reversed edges and their kinds, in any order within a row."""
    values = np.zeros(graph.indices.size, np.bool_) if graph.kinds is None else graph.kinds
    flipped = graph.as_scipy(values).tocsc()
    return Csr(
        flipped.indptr.astype(graph.indptr.dtype, copy=False),
        flipped.indices.astype(np.int32, copy=False),
        graph.n_rows,
        kinds=None if graph.kinds is None else flipped.data,
    )


class TransposeArgs(Struct):
    graph: GraphArgs
    edges: Int64
    cursors: Annotated[Buffer[np.integer], "Count"]  # Each in-degree, then each next free slot.
    indices: Buffer[np.int32]
    kinds: Buffer[np.uint32] | None


_count_in_edges = Kernel("csr/transpose.cu", "count_in_edges", TransposeArgs)
_place_in_edges = Kernel("csr/transpose.cu", "place_in_edges", TransposeArgs)


@transpose.on(Cuda)
def _(gpu: Cuda, graph: Csr) -> Csr:
    rows, m = graph_args(graph, 0), graph.indices.size
    needed = bytes_of(graph.indptr, graph.indptr, graph.indices, graph.kinds)
    gpu.require(needed, "reversing the graph's edges")
    # A row's cursor is stored one place on, where it finishes as the next row's start.
    indptr = gpu.zeros(graph.n_columns + 2, graph.indptr.dtype)
    indices, kinds = (
        gpu.empty(m, np.int32),
        None if graph.kinds is None else gpu.empty(m, np.uint32),
    )
    job = TransposeArgs(graph=rows, edges=m, cursors=indptr[2:], indices=indices, kinds=kinds)
    _count_in_edges(gpu, m, job)
    sum_prefixes(gpu, indptr)
    job.cursors = indptr[1:]
    _place_in_edges(gpu, m, job)
    return Csr(indptr[:-1], indices, graph.n_rows, kinds=kinds)


def edges_of(rows: Csr, backend: Backend) -> Edges:
    """The rows as a graph to traverse. They keep their reverse, once that is built."""
    return Edges(
        rows,
        lambda: rows.cache.get("reverse", lambda: transpose(backend, rows), backend.synchronize),
    )
