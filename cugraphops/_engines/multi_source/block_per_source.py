"""The launcher for searches that take a block each, which suits roads and meshes."""

from typing import Annotated

import numpy as np

from ..._backends.cuda import Buffer, Cuda, Kernel, Scratch, Struct, pacing
from ..._backends.cuda.kernels import LARGE_BLOCK, Mode
from ..._base.records import Array, Csr, Rules
from ..csr.arguments import GraphArgs, graph_args
from .recorders import Counts

_EDGES_PER_LAUNCH = 1 << 33  # Some tenths of a second on an H100.


class BlockSearchArgs(Struct):
    graph: GraphArgs
    barriers: Buffer[np.bool_] | None
    sources: Buffer[np.int32]
    slots: Buffer[np.int32] | None  # Each node's column in `depths`, or -1. None for its own.
    depths: Buffer[np.int32] | None  # A row of `targets` for each source, at first -1.
    counts: Annotated[Buffer[np.int64], "u64"] | None = None  # By level of this launch and lane.
    seen: Buffer[np.uint32]  # For each source: a bitmap,
    queues: Annotated[Scratch, "int"]  # two queues of `capacity` nodes,
    sizes: Buffer[np.int32]  # and its frontier's size, which is above `capacity` if it gave up.
    targets: int
    lanes: int
    capacity: int
    growth: int  # A frontier in the plane grows by fewer nodes than this with each level.
    level: int = 0  # 0 starts the searches, and any other level resumes them.
    stop: int = 0


_search = Kernel(
    "multi_source/block_per_source.cu", "search_by_block", BlockSearchArgs, LARGE_BLOCK
)


def suits(gpu: Cuda, graph: Csr, n_sources: int) -> bool:
    """A graph with hubs has wide frontiers, and so does one on which these searches gave up."""
    return (
        n_sources >= gpu.tuning.block_sources
        and graph.n_rows >= gpu.tuning.block_nodes
        and "wide" not in graph.cache
        and graph.longest_row <= gpu.tuning.block_degree
    )


def search(
    gpu: Cuda,
    graph: Csr,
    sources: Array,
    rules: Rules,
    *,
    counts: Counts | None = None,
    depths: Buffer[np.int32] | None = None,
    slots: Buffer[np.int32] | None = None,
) -> bool:
    """Record the levels in `counts` or in `depths`. Return False if a frontier grew wide."""
    tuning, n = gpu.tuning, graph.n_rows
    capacity, widest = n // tuning.block_share + 1, 0
    job = BlockSearchArgs(
        graph=graph_args(graph, rules.allow),
        barriers=rules.barriers,
        sources=sources,
        slots=slots,
        depths=depths,
        seen=gpu.zeros((sources.size, -(-n // 32)), np.uint32),
        queues=gpu.scratch(sources.size * 2 * capacity * 4),
        sizes=gpu.empty(sources.size, np.int32),
        targets=0 if depths is None else depths.shape[1],
        lanes=counts.lanes if counts else 0,
        capacity=capacity,
        growth=tuning.block_growth,
    )
    most_edges = sources.size * capacity * (graph.longest_row + 1)
    levels = min(tuning.lane_levels, _EDGES_PER_LAUNCH // most_edges + 1)
    gpu.modes_used |= Mode.BLOCK_PER_SOURCE.value

    def step(level: int, stop: int) -> tuple[int, bool]:
        nonlocal widest
        job.level, job.stop = level, min(stop, max(tuning.block_levels, 4 * level))
        if counts:
            job.counts = counts.prepare(level, job.stop)[0].counts
        _search(gpu, sources.size * LARGE_BLOCK, job)
        widest = int(gpu.download(job.sizes).max())
        return job.stop, not 0 < widest <= capacity

    pacing.run(step, levels, gpu.speed, rules.depth_limit())
    if widest > capacity:
        graph.cache.get("wide", lambda: True)
    return widest <= capacity
