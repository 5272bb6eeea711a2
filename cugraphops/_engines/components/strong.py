"""The launcher for strong components."""

from math import isqrt
from typing import Any

import cupy
import numpy as np

from ..._backends import budget
from ..._backends.cuda import search, signatures
from ..._backends.cuda.device import Device, address
from ..._base.records import Array, Csr, Edges, Rules
from .. import sssp
from ..csr.arguments import graph_view, launch_each, tails_view
from .tree_cuts import tree_parts


def _runs(device: Device, graph: Csr, job: Any) -> Array:
    """Number the runs of consecutive nodes that no cycle leaves."""
    rising, falling = (cupy.zeros(job.graph.nodes, np.int32) for _ in range(2))
    job.rising, job.falling = address(rising), address(falling)
    launch_each(device, graph, job, "mark_spans")
    spans = cupy.minimum(cupy.cumsum(rising, dtype=np.int32), cupy.cumsum(falling, dtype=np.int32))
    is_last = spans == 0
    return cupy.cumsum(is_last, dtype=np.int32) - is_last


def _components_within(device: Device, edges: Edges, job: Any, parts: Array) -> Array:
    graph, reverse, n = edges.outgoing, edges.incoming(), edges.outgoing.n_rows
    job.pivot = int(cupy.minimum(cupy.diff(graph.indptr), cupy.diff(reverse.indptr)).argmax())
    pivot, rules = np.array([job.pivot], np.int32), Rules(barriers=parts != parts[job.pivot])
    after, before = (
        search.search(device, direction, pivot, rules, as_mask=True)
        for direction in (edges, Edges(reverse, lambda: graph))
    )
    groups, forward, backward = (cupy.empty(n, np.uint64) for _ in range(3))
    smallest, unfinished = cupy.arange(n, dtype=np.int32), cupy.zeros((), np.int32)
    job.parts, job.after_pivot, job.before_pivot = map(address, (parts, after, before))
    job.groups, job.forward, job.backward = map(address, (groups, forward, backward))
    job.smallest, job.unfinished = address(smallest), address(unfinished)
    launch_each(device, graph, job, "start_groups")
    while int(unfinished):
        unfinished.fill(0)
        relax.spread_labels(device, graph, forward, groups)
        relax.spread_labels(device, reverse, backward, groups)
        launch_each(device, graph, job, "split_groups")
    launch_each(device, graph, job, "find_smallest")
    return smallest[groups.view(np.int32)[::2]]


def strong_components(device: Device, edges: Edges) -> Array:
    graph = edges.outgoing
    if not graph.n_rows:
        return cupy.empty(0, np.int32)
    job = signatures.StrongComponents(graph_view(graph, None), tails_view(device, graph))
    try:
        with budget.at_most(device.tuning.chain_depth * isqrt(graph.n_rows)):
            return _components_within(device, edges, job, _runs(device, graph, job))
    except budget.TooDeep:
        pass
    return _components_within(device, edges, job, tree_parts(device, graph))
