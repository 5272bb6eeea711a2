"""Launchers for rows of bits: searches from many sources, and dataflow."""

from typing import Any

import cupy
import numpy as np

from ..._records import INT32_MAX, Array, Edges, Rules, row_words
from . import signatures
from .device import Device, address, blocks_for
from .structure import graph_view, offsets, tails_view

_MAX_STEP_BLOCKS = 1 << 22  # Keeps a grid's threads within 32 bits.
_PULLED_PER_LAUNCH = 1 << 35  # Columns; some tenths of a second, so that Ctrl-C is answered.


def _vector(words: int) -> int:
    return 1 if words % 4 else 4


class _DepthPlanes:
    """Depths as the bit planes of record.cuh, added as the search grows deeper."""

    _FIRST_PLANES_BYTES = 1 << 26  # Up to this, spare planes cost less than relaunches.

    def __init__(self, n_nodes: int, targets: Array | None, words: int) -> None:
        self.shape = (n_nodes if targets is None else targets.size, words)
        self.planes: list[Array] = []
        self.slots = None
        if targets is not None:
            self.slots = cupy.full(n_nodes, -1, np.int32)
            self.slots[targets] = cupy.arange(targets.size, dtype=np.int32)

    def prepare(self, record: Any, level: int, stop: int) -> int:
        """Give `record` room for the levels of a launch, and return where that must stop."""
        affordable = self._FIRST_PLANES_BYTES // (4 * self.shape[0] * self.shape[1])
        needed = max((level + 2).bit_length(), min(affordable, (stop + 1).bit_length()), 4)
        self.planes += [cupy.zeros(self.shape, np.uint32) for _ in range(len(self.planes), needed)]
        record.depths, record.slots = self.view(needed), address(self.slots)
        return min(stop, (1 << needed) - 2)

    def view(self, count: int) -> Any:
        return signatures.Planes(tuple(map(address, self.planes[:count])), count)


class _Counts:
    """The nodes found by level and lane. A launch's first level is the previous launch's last."""

    def __init__(self, words: int) -> None:
        self.lanes = 32 * words
        self.parts: list[Array] = []

    def prepare(self, record: Any, level: int, stop: int) -> int:
        counts = cupy.zeros((stop - level + 1, self.lanes), np.int64)
        self.parts.append(counts[1:] if level else counts)
        record.counts = address(counts)
        return stop


def _spread(
    device: Device,
    edges: Edges,
    start: Array,
    kill: Array | None,
    rules: Rules,
    recorder: _DepthPlanes | _Counts | None = None,
) -> tuple[Array, int]:
    """Return the rows that `start` grows into, and a bound on the deepest level."""
    tuning, graph, incoming = device.tuning, edges.outgoing, edges.incoming()
    n, words = start.shape
    columns = words // _vector(words)
    exact = recorder is not None or rules.max_depth is not None
    blocks, item_bytes = device.persistent_blocks, signatures.ITEM_OFFSETS * graph.indptr.itemsize
    list_capacity = min(
        max(start.size // (tuning.list_share * blocks), tuning.local_queue), 1 << 24
    )
    pull_cost = (n + graph.indices.size) * columns
    levels = min(tuning.lane_levels, _PULLED_PER_LAUNCH // pull_cost + 1)
    push_edges = min(pull_cost // tuning.push_cost, INT32_MAX)
    list_bytes, n_pieces = (
        2 * blocks * 8 * list_capacity,
        (2 * push_edges >> tuning.piece_shift) + 1,
    )
    piece_bytes = item_bytes * n_pieces
    needed = 3 * start.nbytes + list_bytes + piece_bytes
    device.require(needed, f"spreading {32 * words:,} lanes", "work on fewer lanes at a time")
    seen = cupy.empty_like(start)
    frontiers = cupy.cuda.alloc(2 * start.nbytes)
    tallies = cupy.cuda.alloc(3 * signatures.TALLY_BYTES)
    lists = cupy.cuda.alloc(list_bytes)
    list_sizes = cupy.cuda.alloc(2 * blocks * 4)
    pieces = cupy.cuda.alloc(piece_bytes)
    job = signatures.Lanes(
        outgoing=graph_view(graph, rules.allow),
        incoming=graph_view(incoming, rules.allow),
        tails=tails_view(device, incoming),
        barriers=address(rules.barriers),
        kill=address(kill),
        start=address(start),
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
        local_capacity=min(tuning.local_queue, signatures.LOCAL_BYTES // item_bytes),
        narrow_steps=tuning.narrow_steps,
        sweep_run=tuning.sweep_run,
    )
    variant = offsets(graph) + signatures.VECTORS[_vector(words)] + signatures.EXACT[exact]
    launch, limit = device.kernel("spread", variant), rules.depth_limit()
    while True:
        stop = min(job.level + levels, limit)
        job.stop = recorder.prepare(job.record, job.level, stop) if recorder else stop
        job.level, finished = device.run_levels(launch, job)
        job.start = None
        if finished or job.level == limit:
            return seen, job.level


def _source_rows(n_nodes: int, sources: Array) -> Array:
    rows = cupy.zeros((n_nodes, row_words(sources.size)), np.uint32)
    lanes = cupy.arange(sources.size, dtype=np.uint32)
    cells = sources.astype(np.int64) * rows.shape[1] + (lanes >> 5)
    cupy.bitwise_or.at(rows.ravel(), cells, np.uint32(1) << (lanes & 31))
    return rows


def search_many(
    device: Device, edges: Edges, sources: Array, targets: Array | None, rules: Rules, out: Array
) -> None:
    n, words = edges.outgoing.n_rows, row_words(sources.size)
    planes = _DepthPlanes(n, targets, words)
    _, deepest = _spread(device, edges, _source_rows(n, sources), None, rules, planes)
    job = signatures.Depths(
        depths=planes.view((deepest + 1).bit_length()),
        out=address(out),
        targets=out.shape[1],
        lanes=sources.size,
        words=words,
    )
    device.kernel("unpack_depths")(blocks_for(out.shape[1]) * words, job)


def count_many(device: Device, edges: Edges, sources: Array, rules: Rules) -> Array:
    recorder = _Counts(row_words(sources.size))
    start = _source_rows(edges.outgoing.n_rows, sources)
    _, deepest = _spread(device, edges, start, None, rules, recorder)
    counts = cupy.concatenate(recorder.parts)[: deepest + 1, : sources.size]
    return (counts if counts[-1].any() else counts[:-1]).T


def flow_closure(
    device: Device, edges: Edges, rows: Array, kill: Array | None, rules: Rules
) -> Array:
    return _spread(device, edges, rows, kill, rules)[0] if rows.size else rows.copy()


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
        blocks = min(blocks_for(count * columns), _MAX_STEP_BLOCKS)
        device.kernel(name, offsets(incoming) + signatures.VECTORS[vector])(blocks, job)
