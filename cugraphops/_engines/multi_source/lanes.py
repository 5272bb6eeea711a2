"""Launchers for rows of bits, whose lanes are sources or dataflow facts."""

from typing import Any, Protocol

import cupy
import numpy as np

from ..._backends.cuda import memory, signatures
from ..._backends.cuda.device import Device, address, blocks_for_table
from ..._base.records import INT32_MAX, Array, Edges, Rules, row_words
from ..csr.arguments import graph_view, offsets, tails_view

_PULLED_PER_LAUNCH = 1 << 35  # Columns; some tenths of a second on an H100.


def _vector(words: int) -> int:
    return 1 if words % 4 else 4


class Recorder(Protocol):
    def prepare(self, record: Any, level: int, stop: int) -> int:
        """Give `record` room for the levels of a launch, and return where that must stop."""


def _spread(
    device: Device, edges: Edges, words: int, rules: Rules, recorder: Recorder | None, **start: Any
) -> tuple[Array, int]:
    """Return the rows that the fields `start` grow into, and a bound on the deepest level."""
    tuning, graph, incoming = device.tuning, edges.outgoing, edges.incoming()
    n, columns = graph.n_rows, words // _vector(words)
    exact = recorder is not None or rules.max_depth is not None
    blocks, item_bytes = device.persistent_blocks, signatures.ITEM_OFFSETS * graph.indptr.itemsize
    list_capacity = min(max(n * words // (tuning.list_share * blocks), tuning.local_queue), 1 << 24)
    pull_cost = (n + graph.indices.size) * columns
    levels = min(tuning.lane_levels, _PULLED_PER_LAUNCH // pull_cost + 1)
    least_cost = min(tuning.push_cost, tuning.mark_cost) if exact else tuning.push_cost
    push_edges = min(pull_cost // least_cost, INT32_MAX)
    list_bytes = 2 * blocks * 8 * list_capacity
    piece_bytes = item_bytes * ((2 * push_edges >> tuning.piece_shift) + 1)
    needed = 3 * 4 * n * words + list_bytes + piece_bytes
    memory.require(needed, f"spreading {32 * words:,} lanes", "work on fewer lanes at a time")
    seen = cupy.empty((n, words), np.uint32)
    frontiers = cupy.cuda.alloc(2 * seen.nbytes)
    tallies = cupy.cuda.alloc(3 * signatures.TALLY_BYTES)
    lists = cupy.cuda.alloc(list_bytes)
    list_sizes = cupy.cuda.alloc(2 * blocks * 4)
    pieces = cupy.cuda.alloc(piece_bytes)
    job = signatures.Lanes(
        outgoing=graph_view(graph, rules.allow),
        incoming=graph_view(incoming, rules.allow),
        tails=tails_view(device, incoming),
        barriers=address(rules.barriers),
        seen=address(seen),
        frontiers=frontiers.ptr,
        tallies=tallies.ptr,
        lists=lists.ptr,
        list_sizes=list_sizes.ptr,
        pieces=pieces.ptr,
        push_edges=push_edges,
        words=words,
        list_capacity=list_capacity,
        piece_shift=tuning.piece_shift,
        push_cost=tuning.push_cost,
        mark_cost=tuning.mark_cost,
        local_capacity=device.local_capacity(item_bytes),
        narrow_steps=tuning.narrow_steps,
        sweep_run=tuning.sweep_run,
        **start,
    )
    variant = offsets(graph) + signatures.VECTORS[_vector(words)] + signatures.EXACT[exact]
    launch = device.kernel("spread", variant)

    def prepare(level: int, stop: int) -> int:
        if level:
            job.start = job.sources = None
        return recorder.prepare(job.record, level, stop) if recorder else stop

    return seen, device.run_levels(launch, job, levels, rules.depth_limit(), prepare)


def search(device: Device, edges: Edges, sources: Array, rules: Rules, recorder: Recorder) -> int:
    """Record a search from each source, and return a bound on the deepest level."""
    start = {"sources": address(sources), "n_sources": sources.size}
    return _spread(device, edges, row_words(sources.size), rules, recorder, **start)[1]


def flow_closure(
    device: Device, edges: Edges, rows: Array, kill: Array | None, rules: Rules
) -> Array:
    if not rows.size:
        return rows.copy()
    start = {"start": address(rows), "kill": address(kill)}
    return _spread(device, edges, rows.shape[1], rules, None, **start)[0]


def flow_step(
    device: Device, edges: Edges, rows: Array, kill: Array | None, rules: Rules, out: Array
) -> None:
    incoming, vector = edges.incoming(), _vector(rows.shape[1])
    columns = rows.shape[1] // vector
    job = signatures.FlowStep(
        incoming=graph_view(incoming, rules.allow),
        tails=tails_view(device, incoming),
        rows=address(rows),
        kill=address(kill),
        out=address(out),
        columns=columns,
    )
    for name, count in (("flow_rows", len(rows)), ("flow_tails", job.tails.count)):
        blocks = blocks_for_table(count * columns)
        device.kernel(name, offsets(incoming) + signatures.VECTORS[vector])(blocks, job)
