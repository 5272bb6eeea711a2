"""A graph's rows as the kernels take them: whole, or with the long ones in segments."""

from functools import partial
from typing import Self

import numpy as np

from ..._backends.cuda import Buffer, Cuda, Kernel, Offsets, Struct, Unsigned
from ..._base.messages import advice
from ..._base.records import Array, Csr
from ..scans import sum_prefixes

_MAX_ENTRIES = 1 << 35  # Their segments are still counted in 32 bits.
_MASKS_KEPT = 16


class GraphArgs(Struct):
    indptr: Offsets
    indices: Buffer[np.int32]
    kinds: Buffer[np.uint32] | None = None  # None if every edge passes.
    allow: Unsigned = 0
    nodes: int


class SegmentsArgs(Struct):
    """The segments after each row's first."""

    nodes: Buffer[np.int32]
    begins: Offsets
    count: int
    length: int


class SegmentedArgs(Struct):
    """For a kernel with a thread for each segment of each row."""

    graph: GraphArgs
    segments: SegmentsArgs

    def run(self, gpu: Cuda, *kernels: Kernel[Self]) -> None:
        for kernel in kernels:
            kernel(gpu, self.graph.nodes + self.segments.count, self)


def offset_bytes(csr: Csr) -> int:
    if csr.indices.size > _MAX_ENTRIES:
        raise ValueError(
            f"the graph or matrix has {csr.indices.size:,} entries, beyond the {_MAX_ENTRIES:,} "
            "that backend 'cuda' takes; " + advice("use backend='numpy'")
        )
    return csr.indptr.itemsize


def graph_args(csr: Csr, allow: int | None = None) -> GraphArgs:
    """`allow` is the mask of the kinds that pass."""
    latest: dict[int | None, GraphArgs] = csr.cache.get("packed", dict)
    if (found := latest.get(allow)) is None:
        if len(latest) >= _MASKS_KEPT:
            latest.clear()
        found = latest[allow] = GraphArgs(
            indptr=csr.indptr,
            indices=csr.indices,
            kinds=None if allow is None else csr.kinds,
            allow=allow or 0,
            nodes=csr.n_rows,
        ).define(OFFSET_BYTES=offset_bytes(csr))
    return found


class CutsArgs(Struct):
    indptr: Offsets
    through: Buffer[np.int32]  # The listed segments of each row, and then of all up to it.
    rows: Buffer[np.int32] | None = None
    begins: Offsets | None = None
    n_rows: int
    length: int


_count_cuts = Kernel("csr/segments.cu", "count_cuts", CutsArgs)
_list_cuts = Kernel("csr/segments.cu", "list_cuts", CutsArgs)


def _segments(gpu: Cuda, indptr: Array, length: int) -> SegmentsArgs:
    n = indptr.size - 1
    job = CutsArgs(indptr=indptr, through=gpu.empty(n, np.int32), n_rows=n, length=length)
    _count_cuts(gpu, n, job.define(OFFSET_BYTES=indptr.itemsize))
    sum_prefixes(gpu, job.through)
    count = int(job.through[-1]) if n else 0
    job.rows, job.begins = gpu.empty(count, np.int32), gpu.empty(count, indptr.dtype)
    _list_cuts(gpu, count, job)
    return SegmentsArgs(nodes=job.rows, begins=job.begins, count=count, length=length)


def segments_args(gpu: Cuda, graph: Csr) -> SegmentsArgs:
    cut = partial(_segments, gpu, graph.indptr, gpu.tuning.segment_length)
    return graph.rows_cache.get("segments", cut, gpu.synchronize)
