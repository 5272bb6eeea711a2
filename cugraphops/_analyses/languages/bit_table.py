"""Tabulation on the GPU, in one table with a row of bits for each vertex of the product."""

from collections.abc import Callable
from typing import Annotated

import numpy as np

from ..._arrays.batching import batch_size
from ..._arrays.interop import namespace
from ..._backends.cuda import Buffer, Cuda, Int64, LevelArgs, PersistentKernel, Scratch, Struct
from ..._backends.cuda.kernels import TALLIES_BYTES
from ..._base.records import Array, Rules, row_words
from ..._engines.csr.building import from_entries
from ..._engines.csr.sorting import edges_of
from ..._engines.multi_source.flow import flow_closure
from .product import Product
from .sink_words import SinkWords, Unsuited

_COLUMN_LANES, _PAGES = 128, 32
_CALLS_AT_ONCE = 1024  # That a warp matches with a return, 32 to a thread.
_BYTES_PER_SUMMARY = 20
_COLUMNS_PER_LAUNCH = 1 << 36  # If all hops passed all of theirs on, which they never do.
_MOST_ROUNDS = 1 << 17  # In this many, the host would have dealt with a good share of the vertices.
_TABLES_TO_FLOW, _MOST_LANES_TO_FLOW = 5, 1 << 14


class BracketsArgs(Struct):
    """The arcs that are calls, by site, and those that are returns."""

    tails: Buffer[np.int32]
    heads: Buffer[np.int32]
    calls: Buffer[np.int32]
    call_lanes: Buffer[np.int32]
    returns: Buffer[np.int32]
    call_starts: Buffer[np.int32]  # Of each return's site, in `calls`.
    call_ends: Buffer[np.int32]
    matched: Buffer[np.uint32]  # A bit for each return and each call of its site.
    matched_starts: Buffer[np.int64]
    n_calls: int
    n_returns: int


class TabulationArgs(LevelArgs):
    brackets: BracketsArgs
    rows: Annotated[Buffer[np.uint64], "Column"]
    starts: Buffer[np.int32]
    changed: Buffer[np.uint32]  # Three masks of pages for each vertex,
    filled: Buffer[np.uint32]  # one of those that have ever changed,
    unmatched: Buffer[np.uint32]  # and one of those that have since the last matching.
    hops: Annotated[Buffer[np.int32], "Hop"]
    summaries: Annotated[Buffer[np.int32], "Summary"]
    hop_counts: Buffer[np.int64]  # Kept between launches.
    tallies: Annotated[Scratch, "Tally"]
    capacity: Int64  # Of `hops`.
    n_plain: int
    n_starts: int
    vertices: int
    columns: int
    page_shift: int


_tabulate = PersistentKernel("relations/tabulation.cu", "tabulate", TabulationArgs)


def _brackets(gpu: Cuda, given: Product, room: int) -> BracketsArgs:
    xp, (tails, heads, sites, *_) = namespace(given.lanes), given.arcs
    calls, returns = (xp.flatnonzero(each).astype(np.int32) for each in (sites > 0, sites < 0))
    calls = calls[xp.argsort(sites[calls], kind="stable")]
    by_site, wanted = sites[calls], -sites[returns]
    starts, ends = (xp.searchsorted(by_site, wanted, side) for side in ("left", "right"))
    words = xp.minimum(ends - starts, 32) * ((ends - starts - 1) // _CALLS_AT_ONCE + 1)
    if 4 * (n_words := int(words.sum())) > room:
        raise Unsuited
    tables = {
        "tails": tails,
        "heads": heads,
        "calls": calls,
        "call_lanes": given.lanes[heads[calls]],
        "returns": returns,
        "call_starts": starts.astype(np.int32),
        "call_ends": ends.astype(np.int32),
        "matched_starts": xp.cumsum(words) - words,
    }
    return BracketsArgs(
        **dict(zip(tables, gpu.upload_all(list(tables.values())), strict=True)),
        matched=gpu.zeros(n_words, np.uint32),
        n_calls=calls.size,
        n_returns=returns.size,
    )


def _job(gpu: Cuda, given: Product, n_summaries: int, room: int) -> TabulationArgs:
    """With space for so many summaries."""
    xp, n, arcs = namespace(given.lanes), given.lanes.size, given.arcs
    plain = xp.flatnonzero(arcs.sites == 0)
    last_column = max(int(given.lanes.max()), 0) // _COLUMN_LANES
    page_shift = (last_column // _PAGES).bit_length()
    columns = (last_column >> page_shift) + 1 << page_shift
    room -= n * (16 * columns + 20) + 8 * plain.size + _BYTES_PER_SUMMARY * n_summaries
    brackets, masks = _brackets(gpu, given, room), gpu.zeros((5, n), np.uint32)
    hops = gpu.empty((plain.size + n_summaries, 2), np.int32)
    pairs = xp.stack([arcs.tails[plain], arcs.heads[plain]], axis=1)
    hops[: plain.size], starts = gpu.upload_all([pairs, given.starts])
    return TabulationArgs(
        brackets=brackets,
        rows=gpu.zeros((n, 2 * columns), np.uint64),
        starts=starts,
        changed=masks[:3],
        filled=masks[3],
        unmatched=masks[4],
        hops=hops,
        summaries=gpu.empty((n_summaries, 3), np.int32),
        hop_counts=gpu.zeros(2, np.int64),
        tallies=gpu.scratch(TALLIES_BYTES),
        capacity=len(hops),
        n_plain=plain.size,
        n_starts=given.starts.size,
        vertices=n,
        columns=columns,
        page_shift=page_shift,
    )


def with_calls(gpu: Cuda, given: Product, room: int, advance: Callable[[int], object]) -> SinkWords:
    """Each round passes over all hops, so many thin ones are better left to the host."""
    tuning, n_summaries = gpu.tuning, gpu.tuning.first_summaries
    limit = tuning.table_rounds + min(given.lanes.size // 8, _MOST_ROUNDS)

    def prepare(level: int, stop: int) -> int:
        advance(stop - level)
        return stop

    while True:
        job = _job(gpu, given, n_summaries, room)
        most = min(_COLUMNS_PER_LAUNCH // (job.capacity * job.columns) + 1, tuning.lane_levels)
        if _tabulate.run(gpu, job, most, limit, prepare) == limit:
            raise Unsuited
        if (found := int(job.hop_counts[1]) - job.n_plain) <= n_summaries:
            solution = SinkWords(gpu, given, room // 2, job.summaries[:found].copy())
            solution.add(job.rows, given.starts.size)
            return solution
        n_summaries = min(8 * found, found + room // 4 // _BYTES_PER_SUMMARY)
        del job


def without_calls(
    gpu: Cuda, given: Product, room: int, advance: Callable[[int], object]
) -> SinkWords:
    """A plain search, with a lane for each source."""
    n, xp, starts, arcs = given.lanes.size, namespace(given.lanes), given.starts, given.arcs
    plain = xp.flatnonzero(arcs.sites == 0)
    graph = from_entries(gpu.upload(arcs.tails[plain]), gpu.upload(arcs.heads[plain]), (n, n), gpu)
    edges, solution = edges_of(graph, gpu), SinkWords(gpu, given, room // 2)
    step = max(batch_size(room // 2, _TABLES_TO_FLOW * n // 8, _MOST_LANES_TO_FLOW, lanes=True), 64)
    for first in range(0, starts.size, step):
        lanes = xp.arange(min(step, starts.size - first))
        rows: Array = gpu.zeros((n, row_words(max(lanes.size, 64))), np.uint32)
        cells = starts[first : first + step].astype(np.int64) * rows.shape[1] + (lanes >> 5)
        rows.ravel()[gpu.upload(cells)] = gpu.upload((1 << (lanes & 31)).astype(np.uint32))
        rows = flow_closure(gpu, edges, rows, None, Rules())
        solution.add(rows.view(np.uint64), lanes.size)
        advance(1)
    return solution
