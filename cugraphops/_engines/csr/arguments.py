"""A graph's rows as the kernels take them: whole, or with the long ones in pieces."""

from typing import Any

import cupy
import numpy as np

from ..._backends.cuda import signatures
from ..._backends.cuda.device import Device, address, blocks_for, synchronize
from ..._base.records import Array, Csr

_MAX_ENTRIES = 1 << 35  # Their pieces are still counted in 32 bits.


def offsets(csr: Csr) -> tuple[str, ...]:
    """The variant of a kernel that reads these rows."""
    if csr.indices.size > _MAX_ENTRIES:
        raise ValueError(
            f"the graph or matrix has {csr.indices.size:,} entries, beyond the {_MAX_ENTRIES:,} "
            "that backend 'cuda' takes; use backend='numpy'"
        )
    return signatures.OFFSETS[csr.indptr.itemsize]


def graph_view(csr: Csr, allow: int | None) -> Any:
    kinds = None if allow is None else address(csr.kinds)
    return signatures.Graph(
        csr.indptr.data.ptr, csr.indices.data.ptr, kinds, allow or 0, csr.n_rows
    )


def cut_rows(indptr: Array, length: int) -> tuple[Array, Array]:
    """Cut rows into pieces of `length`; return the row and start of all but each row's first."""
    extra = cupy.maximum(cupy.diff(indptr) - 1, 0) // length
    through = cupy.cumsum(extra, dtype=np.int32)
    tails = cupy.arange(int(through[-1]) if through.size else 0, dtype=np.int32)
    rows = cupy.searchsorted(through, tails, side="right").astype(np.int32)
    return rows, indptr[rows] + (tails - through[rows] + extra[rows] + 1) * length


def tails_view(device: Device, graph: Csr) -> Any:
    length = device.tuning.tail_length
    nodes, begins = graph.rows_cache.get(
        "tails", lambda: cut_rows(graph.indptr, length), synchronize
    )
    return signatures.Tails(address(nodes), address(begins), nodes.size, length)


def launch_each(device: Device, graph: Csr, job: Any, *kernels: str) -> None:
    """Run kernels in turn, with a thread for each of the job's nodes and tails."""
    for name in kernels:
        device.kernel(name, offsets(graph))(blocks_for(job.graph.nodes + job.tails.count), job)
