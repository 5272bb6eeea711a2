"""Launchers for the search from one set of sources."""

import cupy
import numpy as np

from ..._records import Array, Csr, Edges, Rules
from . import signatures, transfers
from .device import Device, address, blocks_for
from .structure import graph_view, offsets, tails_view


def search(device: Device, edges: Edges, sources: Array, rules: Rules, as_mask: bool) -> Array:
    """The depths, or whether each node has one."""
    tuning, graph = device.tuning, edges.outgoing
    n, m = graph.n_rows, graph.indices.size
    mean_degree = m / max(n, 1)
    by_value = isinstance(sources, np.ndarray) and sources.size == 1
    if not by_value:
        sources = transfers.upload(sources)

    # A level queues each node at most once, and a hub once more for each piece.
    queue_length = n + (m >> tuning.piece_shift)
    range_bytes = signatures.RANGE_OFFSETS * graph.indptr.itemsize
    tally_bytes, queue_bytes = 3 * signatures.TALLY_BYTES, 2 * range_bytes * queue_length
    scratch_bytes = tally_bytes + queue_bytes + 4 * 4 * -(-n // 32)
    device.require(scratch_bytes + (4 + as_mask) * n, "a search of this graph")
    incoming = edges.incoming()
    scratch = cupy.cuda.alloc(scratch_bytes)
    depth = cupy.empty(n, np.int32)
    reached = cupy.empty(n, np.bool_) if as_mask else None
    job = signatures.Search(
        outgoing=graph_view(graph, rules.allow),
        incoming=graph_view(incoming, rules.allow),
        barriers=address(rules.barriers),
        sources=None if by_value else address(sources),
        n_sources=sources.size,
        source=int(sources[0]) if by_value else 0,
        depth=address(depth),
        reached=address(reached),
        tallies=scratch.ptr,
        queues=scratch.ptr + tally_bytes,
        bitmaps=scratch.ptr + tally_bytes + queue_bytes,
        queue_length=queue_length,
        edges=m,
        local_capacity=min(tuning.local_queue, signatures.LOCAL_BYTES // range_bytes),
        piece_shift=tuning.piece_shift,
        narrow_steps=tuning.narrow_steps,
        pull_ratio=min(tuning.pull_ratio, tuning.pull_per_degree * mean_degree),
        pull_edges=n // tuning.pull_share,
        push_nodes=n // tuning.push_share,
        mean_degree=mean_degree,
    )
    launch, limit = device.kernel("search", offsets(graph)), rules.depth_limit()
    while True:
        job.stop = min(job.level + tuning.search_levels, limit)
        job.level, finished = device.run_levels(launch, job)
        if finished or job.level == limit:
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
    launch, finished = device.kernel("search_order", offsets(graph)), False
    while not finished:
        job.stop = job.level + device.tuning.search_levels
        job.level, finished = device.run_levels(launch, job)
    return order[: int(progress[0])], parents
