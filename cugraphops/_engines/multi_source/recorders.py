"""What searches on the GPU keep of each level: depths as bit planes, or counts."""

from typing import Annotated

import numpy as np

from ..._backends.cuda import Buffer, Cuda, Kernel, Scratch, Struct
from ..._backends.cuda.kernels import BLOCK
from ..._base.records import row_words

MAX_PLANES, MAX_COUNTED_LANES = 32, 4096  # As in multi_source/record.cuh.
_FIRST_PLANES_BYTES = 1 << 26  # Up to this, spare planes cost less than relaunches.


class PlanesArgs(Struct):
    planes: Annotated[list[Scratch], "unsigned", MAX_PLANES]
    count: int


class RecordArgs(Struct):
    depths: PlanesArgs | None = None
    slots: Buffer[np.int32] | None = None  # Each node's row in the planes, or -1. None for its own.
    counts: Annotated[Buffer[np.int64], "u64"] | None = None  # By level of this launch and lane.


class DepthsArgs(Struct):
    depths: PlanesArgs
    out: Buffer[np.int32]
    targets: int
    lanes: int
    words: int


class SlotsArgs(Struct):
    targets: Buffer[np.int32]
    slots: Buffer[np.int32]
    count: int


_unpack_depths = Kernel("multi_source/depths.cu", "unpack_depths", DepthsArgs)
_number_targets = Kernel("multi_source/depths.cu", "number_targets", SlotsArgs)


def slots_of(gpu: Cuda, targets: Buffer[np.int32], n_nodes: int) -> Buffer[np.int32]:
    """Each node's place among the targets, or -1."""
    job = SlotsArgs(targets=targets, slots=gpu.minus_ones(n_nodes, np.int32), count=targets.size)
    _number_targets(gpu, targets.size, job)
    return job.slots


class DepthPlanes:
    """The depths for `out`, in planes that are added as the search grows deeper."""

    def __init__(self, gpu: Cuda, out: Buffer[np.int32], slots: Buffer[np.int32] | None) -> None:
        self._gpu, self._out, self._slots, self._words = gpu, out, slots, row_words(len(out))
        self._planes: list[Scratch] = []  # Not arrays, whose making a small search would feel.

    def _first(self, count: int) -> PlanesArgs:
        return PlanesArgs(planes=self._planes[:count], count=count)

    def prepare(self, level: int, stop: int) -> tuple[RecordArgs, int]:
        """Room for the levels of a launch, and where that must stop."""
        size = self._out.shape[1] * self._words
        affordable = _FIRST_PLANES_BYTES // (4 * size)
        needed = max((level + 2).bit_length(), min(affordable, (stop + 1).bit_length()), 4)
        if (more := needed - len(self._planes)) > 0:
            planes = self._gpu.zeroed_scratch(4 * size * more)
            self._planes += [planes + 4 * size * plane for plane in range(more)]
        return RecordArgs(depths=self._first(needed), slots=self._slots), min(stop, 2**needed - 2)

    def unpack(self, deepest: int) -> None:
        (lanes, width), words = self._out.shape, self._words
        planes = self._first((deepest + 1).bit_length())
        job = DepthsArgs(depths=planes, out=self._out, targets=width, lanes=lanes, words=words)
        _unpack_depths(self._gpu, (width + -width % BLOCK) * words, job)


class Counts:
    """The nodes found by level and lane. A launch's first level is the previous launch's last."""

    def __init__(self, gpu: Cuda, n_sources: int) -> None:
        self._gpu, self.lanes = gpu, 32 * row_words(n_sources)
        self.parts: list[Buffer[np.int64]] = []

    def prepare(self, level: int, stop: int) -> tuple[RecordArgs, int]:
        counts = self._gpu.zeros((stop - level + 1, self.lanes), np.int64)
        self.parts = [*self.parts, counts[1:]] if level else [counts]
        return RecordArgs(counts=counts), stop
