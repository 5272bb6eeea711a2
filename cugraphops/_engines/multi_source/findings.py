"""Listing the cells of a matrix of depths that are findings."""

import numpy as np

from ..._backends.backend import Backend, Operation
from ..._backends.cuda import Buffer, Cuda, Int64, Kernel
from ..._base.records import Array
from ..scans import SieveArgs


@Operation
def list_findings(
    backend: Backend, depths: Array, sources: Array, sinks: Array, first: int, room: int | None
) -> tuple[int, list[Array]]:
    """How many depths are positive, and the first `room` of them as the columns of `Findings`.

    `sources` and `sinks` are the nodes of the rows and columns. Rows are numbered from `first`.
    """
    cells = np.flatnonzero(depths > 0)
    row, column = np.divmod(cells[:room], max(sinks.size, 1))
    return cells.size, [sources[row], sinks[column], depths.take(cells[:room]), row + first]


class FindingsArgs(SieveArgs):
    depths: Buffer[np.int32]
    sources: Buffer[np.int32]
    sinks: Buffer[np.int32]
    source: Buffer[np.int32] | None = None
    sink: Buffer[np.int32] | None = None
    depth: Buffer[np.int32] | None = None
    source_index: Buffer[np.int64] | None = None
    first: Int64
    room: Int64 = 0
    width: int


_list_findings = Kernel("multi_source/findings.cu", "list_findings", FindingsArgs)


@list_findings.on(Cuda)
def _(
    gpu: Cuda, depths: Array, sources: Array, sinks: Array, first: int, room: int | None
) -> tuple[int, list[Array]]:
    job = FindingsArgs(
        items=depths.size,
        depths=gpu.xp.ascontiguousarray(depths),
        sources=sources,
        sinks=sinks,
        first=first,
        width=sinks.size,
    )
    count = job.count(gpu, _list_findings)
    job.room = count if room is None else min(count, room)
    job.source, job.sink, job.depth = (gpu.empty(job.room, np.int32) for _ in range(3))
    job.source_index = gpu.empty(job.room, np.int64)
    job.place(gpu, _list_findings)
    return count, [job.source, job.sink, job.depth, job.source_index]
