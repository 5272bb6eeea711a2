"""Launchers for components and spanning forests."""

from typing import Any

import cupy
import numpy as np

from ..._records import Array, Csr, Edges, Rules
from . import relax, search, signatures
from .device import Device, address, blocks_for
from .structure import graph_view, tails_view

# These take a thread for each piece of a row, and the others one for each node.
_READ_EVERY_EDGE = ("join_edges", "find_lightest", "pick_edges", "mark_spans")


def _launch(device: Device, job: Any, *kernels: str) -> None:
    for name in kernels:
        threads = job.graph.nodes + (job.tails.count if name in _READ_EVERY_EDGE else 0)
        device.kernel(name)(blocks_for(threads), job)


def weak_components(device: Device, graph: Csr) -> Array:
    parents = cupy.empty(graph.n_rows, np.int32)
    job = signatures.WeakComponents(
        graph_view(graph, None), tails_view(device, graph), signatures.Sets(address(parents))
    )
    _launch(device, job, "start_sets", "join_samples", "flatten_sets", "join_edges", "flatten_sets")
    return parents


def spanning_forest(device: Device, graph: Csr, weights: Array) -> Array:
    parents = cupy.arange(graph.n_rows, dtype=np.int32)
    lightest, picks = cupy.empty(graph.n_rows, np.uint64), cupy.empty(graph.n_rows, np.uint64)
    taken, joined = cupy.full(graph.n_rows, -1, np.int32), cupy.ones((), np.int32)
    job = signatures.SpanningForest(
        graph=graph_view(graph, None),
        tails=tails_view(device, graph),
        sets=signatures.Sets(address(parents)),
        weights=address(weights),
        lightest=address(lightest),
        picks=address(picks),
        taken=address(taken),
        joined=address(joined),
    )
    while int(joined):
        joined.fill(0)
        _launch(device, job, "start_round", "find_lightest", "pick_edges", "join_picks")
    return cupy.sort(taken[taken >= 0])


def _runs(device: Device, job: Any) -> Array:
    """Number the runs of consecutive nodes that no cycle leaves."""
    rising, falling = (cupy.zeros(job.graph.nodes, np.int32) for _ in range(2))
    job.rising, job.falling = address(rising), address(falling)
    _launch(device, job, "mark_spans")
    spans = cupy.minimum(cupy.cumsum(rising, dtype=np.int32), cupy.cumsum(falling, dtype=np.int32))
    is_last = spans == 0
    return cupy.cumsum(is_last, dtype=np.int32) - is_last


def strong_components(device: Device, edges: Edges) -> Array:
    graph, reverse, n = edges.outgoing, edges.incoming(), edges.outgoing.n_rows
    if not n:
        return cupy.empty(0, np.int32)
    job = signatures.StrongComponents(graph_view(graph, None), tails_view(device, graph))
    runs = _runs(device, job)
    job.pivot = int(cupy.minimum(cupy.diff(graph.indptr), cupy.diff(reverse.indptr)).argmax())
    pivot, rules = np.array([job.pivot], np.int32), Rules(barriers=runs != runs[job.pivot])
    after, before = (
        search.search(device, direction, pivot, rules, as_mask=True)
        for direction in (edges, Edges(reverse, lambda: graph))
    )
    groups, forward, backward = (cupy.empty(n, np.uint64) for _ in range(3))
    smallest, unfinished = cupy.arange(n, dtype=np.int32), cupy.zeros((), np.int32)
    job.runs, job.after_pivot, job.before_pivot = map(address, (runs, after, before))
    job.groups, job.forward, job.backward = map(address, (groups, forward, backward))
    job.smallest, job.unfinished = address(smallest), address(unfinished)
    _launch(device, job, "start_groups")
    while int(unfinished):
        unfinished.fill(0)
        relax.spread_labels(device, graph, forward, groups)
        relax.spread_labels(device, reverse, backward, groups)
        _launch(device, job, "split_groups")
    _launch(device, job, "find_smallest")
    return smallest[groups.view(np.int32)[::2]]
