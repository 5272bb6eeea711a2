"""Entries put into other rows: by a sort, or a graph's edges by their heads."""

import cupy
import numpy as np

from ..._backends.cuda import memory, signatures
from ..._backends.cuda.device import Device, address, blocks_for
from ..._base.records import Array, Csr, bytes_of
from .arguments import graph_view, offsets


def group(rows: Array, n_rows: int) -> tuple[Array, Array]:
    order = cupy.argsort(rows, kind="stable")
    return cupy.searchsorted(rows[order], cupy.arange(n_rows + 1, dtype=np.int32)), order


def transpose(device: Device, graph: Csr) -> Csr:
    variant = offsets(graph)
    needed = bytes_of(graph.indptr, graph.indptr, graph.indices, graph.kinds)
    memory.require(needed, "reversing the graph's edges")
    # A row's cursor is stored one place on, where it finishes as the next row's start.
    indptr = cupy.zeros(graph.n_columns + 2, graph.indptr.dtype)
    indices = cupy.empty_like(graph.indices)
    kinds = None if graph.kinds is None else cupy.empty_like(graph.kinds)
    job = signatures.Transpose(
        graph=graph_view(graph, 0),
        edges=indices.size,
        cursors=address(indptr[2:]),
        indices=address(indices),
        kinds=address(kinds),
    )
    device.kernel("count_in_edges", variant)(blocks_for(indices.size), job)
    indptr = cupy.cumsum(indptr, dtype=indptr.dtype)
    job.cursors = address(indptr[1:])
    device.kernel("place_in_edges", variant)(blocks_for(indices.size), job)
    return Csr(indptr[:-1], indices, graph.n_rows, kinds=kinds)
