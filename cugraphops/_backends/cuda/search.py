"""Launchers for the search from one set of sources."""

from typing import Any, NamedTuple

import cupy
import numpy as np

from ..._base.records import Array, Csr, Edges, Rules
from ..._engines.csr.arguments import graph_view, offsets, tails_view
from . import memory, signatures, transfers
from .device import Device, Launch, address, blocks_for, synchronize

_ROOM_FOR_LEADS = 128  # Free bytes a node: enough for them and for a few searches at once.
_QUEUES_AT = 3 * signatures.TALLY_BYTES  # In the scratch memory.


class _Plan(NamedTuple):
    """What all searches of a graph share. Working it out takes as long as a small one."""

    job: Any
    launch: Launch
    wants_leads: bool
    bitmaps_at: int
    scratch_bytes: int


def _plan(device: Device, graph: Csr) -> _Plan:
    tuning = device.tuning
    n, m = graph.n_rows, graph.indices.size
    mean_degree = m / max(n, 1)
    # A level queues each node at most once, and a hub once more for each piece.
    queue_length = n + (m >> tuning.piece_shift)
    range_bytes = signatures.RANGE_OFFSETS * graph.indptr.itemsize
    bitmaps_at = _QUEUES_AT + 2 * range_bytes * queue_length
    scratch_bytes = bitmaps_at + 4 * 4 * -(-n // 32)
    wants_leads = m > tuning.lead_edges and mean_degree >= tuning.long_row
    job = signatures.Search(
        outgoing=graph_view(graph, None),
        queue_length=queue_length,
        edges=m,
        local_capacity=device.local_capacity(range_bytes),
        piece_shift=tuning.piece_shift,
        narrow_steps=tuning.narrow_steps,
        pull_ratio=min(tuning.pull_ratio, tuning.pull_per_degree * mean_degree),
        pull_edges=n // tuning.pull_share,
        push_nodes=n // tuning.push_share,
        mean_degree=mean_degree,
    )
    return _Plan(
        job, device.kernel("search", offsets(graph)), wants_leads, bitmaps_at, scratch_bytes
    )


def _leads(device: Device, graph: Csr, incoming: Csr) -> Array | None:
    """They take several searches to repay, so the first goes without. So does a full card."""

    def pick() -> Array | None:
        n, m = graph.n_rows, graph.indices.size
        has_hubs = graph.longest_row * n > device.tuning.hub_degree * m
        if memory.free_bytes() < _ROOM_FOR_LEADS * n:
            return None
        leads = cupy.empty((n, 1 if has_hubs else 4), np.int32)
        job = signatures.Leads(graph_view(graph, None), graph_view(incoming, None), address(leads))
        name = "pick_one_lead" if has_hubs else "pick_four_leads"
        device.kernel(name, offsets(graph))(blocks_for(n), job)
        return leads

    if "searched" in incoming.cache:
        return incoming.cache.get("leads", pick, synchronize)
    return incoming.cache.get("searched", lambda: None)


def search(device: Device, edges: Edges, sources: Array, rules: Rules, as_mask: bool) -> Array:
    """The depths, or whether each node has one."""
    graph = edges.outgoing
    plan = graph.cache.get("search", lambda: _plan(device, graph))
    job = signatures.Search.from_buffer_copy(plan.job)
    n = job.outgoing.nodes
    memory.require(plan.scratch_bytes + (4 + as_mask) * n, "a search of this graph")
    incoming = edges.incoming()
    job.incoming = graph_view(incoming, rules.allow)
    if rules.allow is not None:
        job.outgoing = graph_view(graph, rules.allow)
    elif plan.wants_leads and (leads := _leads(device, graph, incoming)) is not None:
        job.leads, job.n_leads = address(leads), leads.shape[1]
    job.barriers, job.n_sources = address(rules.barriers), sources.size
    if isinstance(sources, np.ndarray) and sources.size == 1:
        job.source = sources.item()
    else:
        sources = transfers.upload(sources)
        job.sources = address(sources)
    scratch, depth = cupy.cuda.alloc(plan.scratch_bytes), cupy.empty(n, np.int32)
    reached = cupy.empty(n, np.bool_) if as_mask else None
    job.tallies = start = scratch.ptr
    job.queues, job.bitmaps = start + _QUEUES_AT, start + plan.bitmaps_at
    job.depth, job.reached = address(depth), address(reached)
    device.run_levels(plan.launch, job, device.tuning.search_levels, rules.depth_limit())
    return reached if as_mask else depth


def predecessors(device: Device, edges: Edges, depth: Array, rules: Rules) -> Array:
    incoming = edges.incoming()
    smallest = cupy.full(depth.size, -1, np.int32)
    job = signatures.Predecessors(
        incoming=graph_view(incoming, rules.allow),
        tails=tails_view(device, incoming),
        barriers=address(rules.barriers),
        depth=address(depth),
        smallest=address(smallest),
    )
    device.kernel("predecessors", offsets(incoming))(blocks_for(depth.size + job.tails.count), job)
    return smallest


def search_order(device: Device, graph: Csr, source: int) -> tuple[Array, Array]:
    n, shift = graph.n_rows, device.tuning.piece_shift
    n_pieces = n + (graph.indices.size >> shift)
    piece_bytes = signatures.ITEM_OFFSETS * graph.indptr.itemsize * n_pieces
    claims, progress = cupy.full(n, -1, np.int64), cupy.empty(3, np.uint32)
    order, parents = cupy.empty(n, np.int32), cupy.full(n, -1, np.int32)
    pieces = cupy.cuda.alloc(piece_bytes)
    block_totals = cupy.cuda.alloc(12 * device.persistent_blocks)
    job = signatures.SearchOrder(
        graph=graph_view(graph, None),
        claims=address(claims),
        pieces=pieces.ptr,
        block_totals=block_totals.ptr,
        progress=address(progress),
        order=address(order),
        parents=address(parents),
        source=source,
        piece_shift=shift,
    )
    launch = device.kernel("search_order", offsets(graph))
    device.run_levels(launch, job, device.tuning.search_levels)
    return order[: int(progress[0])], parents
