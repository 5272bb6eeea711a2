"""The launcher that spreads rows of bits, whose lanes are sources or dataflow facts."""

from typing import Annotated

import numpy as np

from ..._backends.cuda import Buffer, Cuda, Int64, LevelArgs, PersistentKernel, Scratch
from ..._backends.cuda.kernels import ITEM_OFFSETS, TALLIES_BYTES
from ..._base.records import INT32_MAX, Array, Csr, Edges, Rules, row_words
from ..csr.arguments import GraphArgs, SegmentsArgs, graph_args, offset_bytes, segments_args
from .recorders import Counts, DepthPlanes, RecordArgs

_PULLED_PER_LAUNCH = 1 << 35  # Columns; some tenths of a second on an H100.


class LanesArgs(LevelArgs):
    outgoing: GraphArgs
    incoming: GraphArgs
    segments: SegmentsArgs
    record: RecordArgs | None = None
    barriers: Buffer[np.bool_] | None
    kill: Buffer[np.uint32] | None
    start: Buffer[np.uint32] | None  # The first rows,
    sources: Buffer[np.int32] | None  # or a node for each lane. Both are None when resuming.
    seen: Buffer[np.uint32]
    frontiers: Annotated[Scratch, "unsigned"]  # Two tables of rows; a level's parity picks its own.
    tallies: Annotated[Scratch, "Tally"]
    lists: Annotated[Scratch, "Cell"]  # Two for each block, so that listing takes no global atomic.
    list_sizes: Annotated[Scratch, "unsigned"]
    pieces: Annotated[Scratch, "Piece"]
    push_edges: Int64  # The most that a push or a mark may take on, which `pieces` has room for.
    is_whole: int  # Whether pulls may leave `seen` behind, which then is no result.
    n_sources: int
    words: int
    list_capacity: int
    push_cost: int
    mark_cost: int
    local_capacity: int  # This and the next serve only where levels need not be exact.
    sweep_run: int


_spread = PersistentKernel("multi_source/lanes.cu", "spread", LanesArgs)


def vector_words(words: int) -> int:
    return 1 if words % 4 else 4


def expect_searches(gpu: Cuda, graph: Csr, n_sources: int) -> None:
    """This is the slowest kernel to compile, and several others come before it."""
    vector = vector_words(row_words(n_sources))
    macros = {f"OFFSET_BYTES={offset_bytes(graph)}", f"VECTOR={vector}", "EXACT=1"}
    gpu.compile_ahead(_spread, frozenset(macros))


def spread(
    gpu: Cuda,
    edges: Edges,
    rules: Rules,
    *,
    start: Array = None,
    kill: Array = None,
    sources: Array = None,
    recorder: Counts | DepthPlanes | None = None,
) -> tuple[Array, int]:
    """The rows that `start` grows into, and a bound on the deepest level."""
    tuning, graph, incoming = gpu.tuning, edges.outgoing, edges.incoming()
    n, words = graph.n_rows, start.shape[1] if sources is None else row_words(sources.size)
    exact = recorder is not None or rules.max_depth is not None
    blocks, item_bytes = gpu.persistent_blocks, ITEM_OFFSETS * graph.indptr.itemsize
    list_capacity = min(max(n * words // (tuning.list_share * blocks), tuning.local_queue), 1 << 24)
    pull_cost = (n + graph.indices.size) * words // vector_words(words)
    levels = min(tuning.lane_levels, _PULLED_PER_LAUNCH // pull_cost + 1)
    least_cost = min(tuning.push_cost, tuning.mark_cost) if exact else tuning.push_cost
    push_edges = min(pull_cost // least_cost, INT32_MAX)
    list_bytes = 2 * blocks * 8 * list_capacity
    piece_bytes = item_bytes * ((2 * push_edges >> tuning.piece_shift) + 1)
    needed = 3 * 4 * n * words + list_bytes + piece_bytes
    gpu.require(needed, f"spreading {32 * words:,} lanes", "work on fewer lanes at a time")
    job = LanesArgs(
        outgoing=graph_args(graph, rules.allow),
        incoming=graph_args(incoming, rules.allow),
        barriers=rules.barriers,
        kill=kill,
        start=start,
        sources=sources,
        seen=gpu.empty((n, words), np.uint32),
        frontiers=gpu.scratch(2 * 4 * n * words),
        tallies=gpu.scratch(TALLIES_BYTES),
        lists=gpu.scratch(list_bytes),
        list_sizes=gpu.scratch(2 * blocks * 4),
        pieces=gpu.scratch(piece_bytes),
        segments=segments_args(gpu, incoming),
        push_edges=push_edges,
        is_whole=recorder is not None,
        n_sources=0 if sources is None else sources.size,
        words=words,
        list_capacity=list_capacity,
        push_cost=tuning.push_cost,
        mark_cost=tuning.mark_cost,
        local_capacity=gpu.local_capacity(item_bytes),
        sweep_run=tuning.sweep_run,
    ).define(VECTOR=vector_words(words), EXACT=int(exact))

    def prepare(level: int, stop: int) -> int:
        if level:
            job.start = job.sources = None
        if recorder:
            job.record, stop = recorder.prepare(level, stop)
        return stop

    return job.seen, _spread.run(gpu, job, levels, rules.depth_limit(), prepare)
