"""The launcher for searches that take a block each."""

from typing import Any

import cupy
import numpy as np

from ..._backends.cuda import pacing, signatures
from ..._backends.cuda.device import Device, address
from ..._backends.cuda.tuning import Mode
from ..._base.records import Array, Csr, Rules
from ..csr.arguments import graph_view, offsets

_EDGES_PER_LAUNCH = 1 << 33  # Some tenths of a second on an H100.


def suits(device: Device, graph: Csr, n_sources: int) -> bool:
    """A graph with hubs has wide frontiers, and so does one on which these searches gave up."""
    return (
        n_sources >= device.tuning.solo_sources
        and graph.n_rows >= device.tuning.solo_nodes
        and "wide" not in graph.cache
        and graph.longest_row <= device.tuning.solo_degree
    )


def search(
    device: Device, graph: Csr, sources: Array, rules: Rules, counts: Any = None, **depths: Any
) -> bool:
    """Record the levels in `counts`, or in the fields `depths`. False if a frontier grew wide."""
    tuning, n = device.tuning, graph.n_rows
    capacity = n // tuning.solo_share + 1
    seen = cupy.zeros((sources.size, -(-n // 32)), np.uint32)
    queues = cupy.cuda.alloc(sources.size * 2 * capacity * 4)
    sizes = cupy.empty(sources.size, np.int32)
    job = signatures.Solo(
        graph=graph_view(graph, rules.allow),
        barriers=address(rules.barriers),
        sources=address(sources),
        seen=address(seen),
        queues=queues.ptr,
        sizes=address(sizes),
        lanes=counts.lanes if counts else 0,
        capacity=capacity,
        growth=tuning.solo_growth,
        **depths,
    )
    most_edges = sources.size * capacity * (graph.longest_row + 1)
    levels = min(tuning.lane_levels, _EDGES_PER_LAUNCH // most_edges + 1)
    launch, widest = device.kernel("search_solo", offsets(graph)), 0
    device.modes_used |= Mode.SOLO.value

    def step(level: int, stop: int) -> tuple[int, bool]:
        nonlocal widest
        stop = min(stop, max(tuning.solo_levels, 4 * level))
        job.level, job.stop = level, counts.prepare(job, level, stop) if counts else stop
        launch(sources.size, job)
        widest = int(sizes.get().max())
        return job.stop, not 0 < widest <= capacity

    pacing.run(step, levels, device.speed, rules.depth_limit())
    if widest > capacity:
        graph.cache.get("wide", lambda: True)
    return widest <= capacity
