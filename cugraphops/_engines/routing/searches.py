"""The operation, and its launcher."""

from collections.abc import Iterator
from sys import float_info
from typing import Annotated

import numpy as np

from ..._arrays.batching import batch_size
from ..._backends import budget
from ..._backends.backend import Backend, Operation
from ..._backends.cuda import Buffer, Cuda, Int64, Kernel, Scratch, Struct, Unsigned
from ..._backends.cuda.kernels import LARGE_BLOCK
from ..._base.records import Array, Csr
from ..csr.arguments import GraphArgs, graph_args
from ..csr.rows import tails_of
from ..fixed_point import FixedSumsArgs, as_floats, zero_sums
from ..sssp import distances, window_widths
from .on_host import require_room_to_join, search_each
from .records import Found, Searches

ERRAND_BYTES, FLOW_BYTES = 96, 24
_CELLS_BY_GRID, _CYCLES_PER_LEVEL = 1 << 24, 1 << 13
_SEARCHES_TO_HASH = 4  # For each multiprocessor, at most.
_FINISHED, _IS_BUSY, _N_STATUSES = 1, 2, 7  # As in sssp/routes.cuh.


@Operation
def weighted_searches(backend: Backend, graph: Csr, asked: Searches) -> Found:
    """A search from each source, which ends once its targets are settled.

    `graph.weights` is float64 and never negative, or None for ones. NaN is no edge. A route enters
    each node by the first edge that it can from a nearer one. A node that has none is entered by
    the fewest edges that add no length, and again by the first.
    """
    return search_each(backend, graph, asked)


def distance_rows(
    backend: Backend, graph: Csr, sources: Array, limit: float = float_info.max
) -> Array:
    """From each source to every node, by whichever method suits the graph."""
    nodes = backend.xp.arange(graph.n_rows, dtype=np.int32)
    asked = Searches(sources, limit, None, None, lambda done: None, nodes)
    return weighted_searches(backend, graph, asked).lengths.reshape(-1, graph.n_rows)


class RoutesArgs(Struct):
    graph: GraphArgs
    weights: Buffer[np.float64] | None
    tails: Buffer[np.int32] | None = None
    barriers: Buffer[np.bool_] | None
    zones: Buffer[np.bool_] | None
    sources: Buffer[np.int32]
    targets: Buffer[np.int32] | None
    cell_starts: Buffer[np.int64] | None = None
    demand: Buffer[np.float64] | None
    lengths: Buffer[np.float64] | None = None
    loads: FixedSumsArgs | None = None
    keys: Buffer[np.int64] | None = None  # The listing, of `capacity` entries.
    values: Buffer[np.float64] | None = None
    status: Buffer[np.uint64]
    errands: Annotated[Scratch, "Errand"]  # For each block, as are the next seven.
    distances: Buffer[np.uint64]
    parents: Buffer[np.uint64] | None = None
    flows: Annotated[Scratch, "Flow"] | None = None
    tenants: Buffer[np.int32] | None = None  # The nodes of a hash table.
    touched: Annotated[Scratch, "int"]
    marks: Annotated[Scratch, "unsigned"]
    queues: Annotated[Scratch, "int"]  # Two near and two far ones.
    limit: float
    first_width: float  # Of a window,
    narrowest: float  # and its least.
    cycles: Int64  # Of the card's clock, after which a launch ends.
    capacity: Annotated[int, "u64"] = 0
    places: int  # In a block's row: one for each node, or those of its hash table.
    queue_length: Unsigned
    n_searches: Unsigned
    shares_targets: int = 0


_find_routes = Kernel("sssp/routes.cu", "find_routes", RoutesArgs, LARGE_BLOCK)


def _untouched(gpu: Cuda, blocks: int, n: int) -> Buffer[np.uint64]:
    return gpu.minus_ones((blocks, n), np.int64).view(np.uint64)


def _job(gpu: Cuda, graph: Csr, asked: Searches, places: int, queue_length: int) -> RoutesArgs:
    searches, is_hashed = asked.sources.size, places < graph.n_rows
    has_tree = asked.cell_starts is not None or asked.demand is not None
    per_place = 12 + 4 * is_hashed + 8 * has_tree + FLOW_BYTES * (asked.demand is not None)
    each = per_place * places + places // 4 + 16 * queue_length
    gpu.require(each, "a weighted search of this graph")
    if not gpu.has_room(2 * each * (blocks := min(searches, gpu.persistent_blocks))):
        blocks = batch_size(gpu.free_bytes() // 2, each, blocks)
    first_width, narrowest = window_widths(gpu, graph)
    job = RoutesArgs(
        graph=graph_args(graph),
        weights=graph.weights,
        barriers=asked.barriers,
        zones=asked.zones,
        sources=asked.sources,
        targets=asked.targets,
        demand=asked.demand,
        status=gpu.zeros(_N_STATUSES, np.uint64),
        errands=gpu.zeroed_scratch(blocks * ERRAND_BYTES),
        distances=_untouched(gpu, blocks, places),
        touched=gpu.scratch(blocks * 4 * places),
        marks=gpu.zeroed_scratch(blocks * 8 * (places // 32 + 1)),
        queues=gpu.scratch(blocks * 16 * queue_length),
        limit=asked.limit,
        first_width=first_width,
        narrowest=narrowest,
        cycles=gpu.tuning.route_cycles,
        places=places,
        queue_length=queue_length,
        n_searches=searches,
    )
    if is_hashed:
        job.tenants = gpu.minus_ones((blocks, places), np.int32)
    if has_tree:
        job.tails = tails_of(graph, gpu)
        job.parents = _untouched(gpu, blocks, places)
    if asked.targets is not None:
        job.cell_starts, cells = asked.cell_starts, asked.targets.size
        if asked.cell_starts is None:
            job.cell_starts, job.shares_targets = cells * gpu.xp.arange(searches + 1), 1
        job.lengths = gpu.full(cells * (searches if job.shares_targets else 1), np.inf, np.float64)
    if asked.demand is not None:
        job.flows = gpu.zeroed_scratch(blocks * FLOW_BYTES * places)
        total = float(asked.demand.sum())
        job.loads = zero_sums(gpu, graph.indices.size, total, asked.demand.size)
    return job


def _run(gpu: Cuda, job: RoutesArgs, asked: Searches) -> Found | None:
    """None if a queue or a hash table overflows."""
    xp, has_listing = gpu.xp, asked.targets is None or asked.cell_starts is not None
    listings: list[tuple[Array, Array]] = []
    capacity, listed, done, is_busy = gpu.tuning.route_listing * has_listing, 0, 0, True
    levels = 0
    while is_busy:
        budget.check(levels)
        levels += job.cycles // _CYCLES_PER_LEVEL
        if capacity > job.capacity:
            job.keys, job.values = gpu.empty(capacity, np.int64), gpu.empty(capacity, np.float64)
            job.capacity = capacity
        _find_routes(gpu, len(job.distances) * LARGE_BLOCK, job)
        status = gpu.download(job.status).tolist()[_FINISHED:]
        finished, is_busy, has_overflowed, taken, refused, largest = status
        if has_overflowed:
            asked.advance(-done)
            return None
        if job.keys is not None and job.values is not None:
            count, capacity = min(taken, ~refused % 2**64), max(capacity, largest)
            require_room_to_join(gpu, listed := listed + count)
            parts = job.keys[:count], job.values[:count]
            listings.append((parts[0].copy(), parts[1].copy()) if is_busy else parts)
        if is_busy:
            job.status[_IS_BUSY:].fill(0)
        asked.advance(finished - done)
        done = finished
    loads = None if job.loads is None else as_floats(gpu, job.loads)
    if not listings:
        return Found(job.lengths, None, None, loads)
    keys, values = (
        listings[0] if len(listings) == 1 else map(xp.concatenate, zip(*listings, strict=True))
    )
    order = xp.argsort(keys)
    return Found(job.lengths, keys.take(order), values.take(order), loads)


def _suits_the_grid(gpu: Cuda, graph: Csr, asked: Searches) -> bool:
    """A few searches would leave most blocks idle, and one block is slow to cross large hubs."""
    is_plain = all(
        each is None for each in (asked.barriers, asked.zones, asked.cell_starts, asked.demand)
    )
    if not is_plain or asked.targets is None or graph.n_rows < gpu.tuning.block_nodes:
        return False
    return 8 * asked.sources.size < gpu.multiprocessors or graph.longest_row > LARGE_BLOCK


def _by_grid(gpu: Cuda, graph: Csr, asked: Searches) -> Array:
    step, parts = batch_size(_CELLS_BY_GRID, graph.n_rows, asked.sources.size), []
    for first in range(0, asked.sources.size, step):
        rows = distances(gpu, graph, asked.sources[first : first + step, None], asked.limit)
        parts.append(rows.take(asked.targets, 1).ravel())
        asked.advance(len(rows))
    return gpu.xp.concatenate(parts)


def _sizes(gpu: Cuda, graph: Csr, asked: Searches) -> Iterator[tuple[int, int]]:
    """The places in a block's row and the lengths of its queues, to try in turn."""
    n, places = graph.n_rows, gpu.tuning.route_places
    # Clearing a row for all nodes takes longer than a few short searches in it.
    are_few = asked.sources.size <= _SEARCHES_TO_HASH * gpu.multiprocessors
    if asked.targets is None and asked.limit < float_info.max and are_few and 8 * places < n:
        yield places, places
    yield n, min(n // 16 + gpu.tuning.route_queue, n)  # This serves roads and meshes.
    yield n, n  # A node is in each queue at most once.


@weighted_searches.on(Cuda)
def _(gpu: Cuda, graph: Csr, asked: Searches) -> Found:
    if not asked.sources.size:
        nothing = gpu.empty(0, np.float64)
        return Found(
            nothing, gpu.empty(0, np.int64), nothing, gpu.zeros(graph.indices.size, np.float64)
        )
    if _suits_the_grid(gpu, graph, asked):
        return Found(_by_grid(gpu, graph, asked), None, None)
    runs = (_run(gpu, _job(gpu, graph, asked, *size), asked) for size in _sizes(gpu, graph, asked))
    return next(filter(None, runs))
