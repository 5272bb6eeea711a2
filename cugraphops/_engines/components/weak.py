"""Launchers for weak components and spanning forests."""

import cupy
import numpy as np

from ..._backends.cuda import signatures
from ..._backends.cuda.device import Device, address, blocks_for
from ..._base.records import Array, Csr
from ..csr.arguments import graph_view, launch_each, tails_view


def weak_components(device: Device, graph: Csr) -> Array:
    parents = cupy.empty(graph.n_rows, np.int32)
    job = signatures.WeakComponents(
        graph_view(graph, None), tails_view(device, graph), signatures.Sets(address(parents))
    )
    launch_each(device, graph, job, "start_sets", "join_samples", "flatten_sets")
    if graph.indices.size > device.tuning.long_row * graph.n_rows:
        words = cupy.zeros(1 + -(-graph.n_rows // 32), np.uint32)
        job.giant = signatures.Giant(members=words.data.ptr + 4, is_partial=words.data.ptr)
        launch_each(device, graph, job, "mark_giant")
    launch_each(device, graph, job, "join_edges", "flatten_sets")
    return parents


def number_components(device: Device, smallest: Array) -> tuple[int, Array]:
    n, labels = smallest.size, cupy.empty_like(smallest)
    leaders, counts = (cupy.empty(-(-n // 32), np.int32) for _ in range(2))
    job = signatures.Labels(*map(address, (smallest, leaders, counts, labels)), n)
    device.kernel("mark_leaders")(blocks_for(n), job)
    counts = counts.cumsum(dtype=np.int32)
    job.counts = address(counts)
    device.kernel("number_nodes")(blocks_for(n), job)
    return int(counts[-1]) if n else 0, labels


def spanning_forest(device: Device, graph: Csr, weights: Array) -> Array:
    parents = cupy.arange(graph.n_rows, dtype=np.int32)
    lightest = cupy.empty(graph.n_rows, np.uint64)
    taken, joined = cupy.full(graph.n_rows, -1, graph.indptr.dtype), cupy.ones((), np.int32)
    crowded = cupy.zeros((), np.int32)
    job = signatures.SpanningForest(
        graph=graph_view(graph, None),
        tails=tails_view(device, graph),
        sets=signatures.Sets(address(parents)),
        weights=address(weights),
        lightest=address(lightest),
        picks=address(lightest),
        taken=address(taken),
        joined=address(joined),
        crowded=address(crowded),
        position_mask=(1 << weights.size.bit_length()) - 1,
    )
    launch_each(device, graph, job, "check_room")
    passes = ["find_lightest"]
    if int(crowded):
        picks = cupy.empty_like(lightest)
        job.picks, job.position_mask, passes = address(picks), 0, [*passes, "pick_edges"]
    while int(joined):
        joined.fill(0)
        launch_each(device, graph, job, "start_round", *passes, "join_picks")
    return cupy.sort(taken[taken >= 0])
