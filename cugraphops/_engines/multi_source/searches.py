"""A search from each of many sources: by a block each where that suits the graph, else in lanes."""

from typing import Any

import cupy
import numpy as np

from ..._backends.cuda import signatures
from ..._backends.cuda.device import Device, address, blocks_for
from ..._base.records import Array, Edges, Rules, row_words
from . import block_per_source, lanes


class _DepthPlanes:
    """Depths as the bit planes of record.cuh, added as the search grows deeper."""

    _FIRST_PLANES_BYTES = 1 << 26  # Up to this, spare planes cost less than relaunches.

    def __init__(self, n_targets: int, words: int, slots: Array | None) -> None:
        self.plane_bytes, self.slots = 4 * n_targets * words, slots
        self.memory: list[Array] = []
        self.addresses: list[int] = []

    def prepare(self, record: Any, level: int, stop: int) -> int:
        affordable = self._FIRST_PLANES_BYTES // self.plane_bytes
        needed = max((level + 2).bit_length(), min(affordable, (stop + 1).bit_length()), 4)
        if (more := (needed - len(self.addresses)) * self.plane_bytes) > 0:
            self.memory.append(cupy.zeros(more, np.uint8))
            first = self.memory[-1].data.ptr
            self.addresses += range(first, first + more, self.plane_bytes)
        record.depths, record.slots = self.view(needed), address(self.slots)
        return min(stop, (1 << needed) - 2)

    def view(self, count: int) -> Any:
        return signatures.Planes(tuple(self.addresses[:count]), count)


class _Counts:
    """The nodes found by level and lane. A launch's first level is the previous launch's last."""

    def __init__(self, n_sources: int) -> None:
        self.lanes = 32 * row_words(n_sources)
        self.parts: list[Array] = []

    def prepare(self, record: Any, level: int, stop: int) -> int:
        counts = cupy.zeros((stop - level + 1, self.lanes), np.int64)
        self.parts = [*self.parts, counts[1:]] if level else [counts]
        record.counts = address(counts)
        return stop


def _slots(n_nodes: int, targets: Array) -> Array:
    slots = cupy.full(n_nodes, -1, np.int32)
    slots[targets] = cupy.arange(targets.size, dtype=np.int32)
    return slots


def search_many(
    device: Device, edges: Edges, sources: Array, targets: Array | None, rules: Rules, out: Array
) -> None:
    graph, width, words = edges.outgoing, out.shape[1], row_words(sources.size)
    slots = None if targets is None else _slots(graph.n_rows, targets)
    if solo.suits(device, graph, sources.size):
        out.fill(-1)
        depths = {"depths": address(out), "slots": address(slots), "targets": width}
        if solo.search(device, graph, sources, rules, **depths):
            return
    planes = _DepthPlanes(width, words, slots)
    deepest = lanes.search(device, edges, sources, rules, planes)
    job = signatures.Depths(
        depths=planes.view((deepest + 1).bit_length()),
        out=address(out),
        targets=width,
        lanes=sources.size,
        words=words,
    )
    device.kernel("unpack_depths")(blocks_for(width) * words, job)


def count_many(device: Device, edges: Edges, sources: Array, rules: Rules) -> Array:
    graph, recorder = edges.outgoing, _Counts(sources.size)
    alone = solo.suits(device, graph, sources.size)
    if not (alone and solo.search(device, graph, sources, rules, recorder)):
        lanes.search(device, edges, sources, rules, recorder)
    counts = cupy.concatenate(recorder.parts)[:, : sources.size]
    return counts[: int(counts.any(axis=1).sum())].T
