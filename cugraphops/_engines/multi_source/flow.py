"""Moving rows of dataflow facts along the edges: one hop, or to their fixed point."""

from typing import Annotated

import numpy as np

from ..._backends.backend import Backend, Operation
from ..._backends.cuda import Buffer, Cuda, Kernel, Struct
from ..._backends.cuda.kernels import MOST_THREADS
from ..._base.records import Array, Edges, Rules
from ..csr.arguments import GraphArgs, SegmentsArgs, graph_args, segments_args
from ..csr.frontiers import expand, pieces
from . import lanes
from .on_host import WORDS_AT_ONCE, spread

_SPREAD_WORDS = 4  # NumPy gathers this many words of a row almost as fast as one.


def _widened(rows: np.ndarray) -> np.ndarray:
    return rows if rows.shape[1] % 2 else rows.view(np.uint64)


@Operation
def flow_step(
    backend: Backend, edges: Edges, rows: Array, kill: Array | None, rules: Rules, out: Array
) -> None:
    """Fill `out` with the OR of `rows & ~kill` over each node's passing in-edges."""
    graph = edges.outgoing
    rows, out = _widened(rows), _widened(out)
    active = np.flatnonzero(rows.any(axis=1))
    out.fill(0)
    for piece in pieces(graph, active, max(1, WORDS_AT_ONCE // rows.shape[1])):
        positions, heads = expand(graph, active[piece], rules)
        tails = active[piece].take(positions)
        leaving = rows.take(tails, 0)
        if kill is not None:
            leaving &= ~_widened(kill).take(tails, 0)
        np.bitwise_or.at(out, heads, leaving)


@Operation
def flow_closure(
    backend: Backend, edges: Edges, rows: Array, kill: Array | None, rules: Rules
) -> Array:
    """`rows` together with all that flows from them within `rules.max_depth` steps."""
    graph = edges.outgoing
    # The result, and the frontiers of the words that are spread at a time.
    needed = rows.nbytes + graph.n_rows * (40 + 5 * min(4 * rows.shape[1], 8 * _SPREAD_WORDS))
    what = f"spreading {32 * rows.shape[1]:,} lanes"
    backend.require(needed, what, "work on fewer lanes at a time")
    result = _widened(np.empty_like(rows))
    for first in range(0, result.shape[1], _SPREAD_WORDS):
        words = slice(first, first + _SPREAD_WORDS)
        start = _widened(rows)[:, words]
        killed = None if kill is None else _widened(kill)[:, words].copy()
        nodes = np.flatnonzero(start.any(axis=1))
        seen = np.zeros(start.shape, start.dtype)
        for _ in spread(graph, nodes, start[nodes], seen, killed, rules):
            pass
        result[:, words] = seen
    return result.view(np.uint32)


class FlowStepArgs(Struct):
    incoming: GraphArgs
    segments: SegmentsArgs
    rows: Annotated[Buffer[np.uint32], "Bits"]
    kill: Annotated[Buffer[np.uint32], "Bits"] | None
    out: Annotated[Buffer[np.uint32], "Bits"]
    columns: int


_flow_rows = Kernel("multi_source/flow_step.cu", "flow_rows", FlowStepArgs)
_flow_segments = Kernel("multi_source/flow_step.cu", "flow_segments", FlowStepArgs)


@flow_step.on(Cuda)
def _(gpu: Cuda, edges: Edges, rows: Array, kill: Array | None, rules: Rules, out: Array) -> None:
    vector = lanes.vector_words(rows.shape[1])
    job = FlowStepArgs(
        incoming=graph_args(edges.incoming(), rules.allow),
        segments=segments_args(gpu, edges.incoming()),
        rows=rows,
        kill=kill,
        out=out,
        columns=rows.shape[1] // vector,
    ).define(VECTOR=vector)
    _flow_rows(gpu, min(len(rows) * job.columns, MOST_THREADS), job)
    _flow_segments(gpu, min(job.segments.count * job.columns, MOST_THREADS), job)


@flow_closure.on(Cuda)
def _(gpu: Cuda, edges: Edges, rows: Array, kill: Array | None, rules: Rules) -> Array:
    return lanes.spread(gpu, edges, rules, start=rows, kill=kill)[0] if rows.size else rows.copy()
