"""Declaring a kernel, and launching it once or until its level loop ends."""

from collections.abc import Callable
from enum import IntFlag
from typing import Annotated, Any, ClassVar, Generic, TypeVar

from ..._base.records import INT32_MAX
from . import pacing
from .backend import Cuda
from .structs import Scratch, Struct, Unsigned

# As in kernels_cu/common. The tests of compilation hold the two to each other.
BLOCK, LARGE_BLOCK = 256, 1024
TALLIES_BYTES = 3 * 256  # Room for any engine's three.
RANGE_OFFSETS = 2  # The size of a Range, in offsets,
ITEM_OFFSETS = 4  # and of a Range with what travels beside it: an Entry, a Piece or a RowPart.

MOST_THREADS = 1 << 30  # Of a kernel that loops with `for_my_column`, which counts them in 32 bits.


class Mode(IntFlag):
    """What a persistent kernel reports that it did, as in common/phases.cuh."""

    PUSH = 1
    PULL = 2
    NARROW = 4
    SPILL = 8
    HUBS = 16
    SHRINK = 32
    MARK = 64
    SWEEP = 128
    BLOCK_PER_SOURCE = 256


class ReportArgs(Struct):
    level: int
    finished: int
    modes: Unsigned


class LevelArgs(Struct):
    """The fields that `PersistentKernel.run` sets."""

    report: Annotated[Scratch, "Report"] | None = None
    level: int = 0  # 0 starts the work, and any other level resumes it.
    stop: int = 0
    piece_shift: int = 0
    narrow_steps: int = 0


A = TypeVar("A", bound=Struct)
L = TypeVar("L", bound=LevelArgs)


class Kernel(Generic[A]):
    """An `extern "C"` function, in a file under kernels_cu, that takes one struct."""

    declared: ClassVar[list["Kernel[Any]"]] = []
    cooperative = False

    def __init__(self, file: str, name: str, argument: type[A], block: int = BLOCK) -> None:
        self.file, self.name, self.argument = file, name, argument
        self.block = LARGE_BLOCK if self.cooperative else block
        Kernel.declared.append(self)

    def __call__(self, gpu: Cuda, threads: int, job: A) -> None:
        """Enqueue it with at least so many threads, compiling it on first use."""
        if threads:
            gpu.launch(self, -(-threads // self.block), job)


class CooperativeKernel(Kernel[A]):
    """Its blocks can wait for each other, so it gets at most one on each multiprocessor."""

    cooperative = True

    def __call__(self, gpu: Cuda, threads: int, job: A) -> None:
        super().__call__(gpu, min(threads, gpu.persistent_blocks * self.block), job)


class PersistentKernel(CooperativeKernel[L]):
    """It keeps its level loop in one launch."""

    def run(
        self,
        gpu: Cuda,
        job: L,
        most: int,
        limit: int = INT32_MAX,
        prepare: Callable[[int, int], int] = lambda level, stop: stop,
    ) -> int:
        """Run to the end or to level `limit`, and return the level reached.

        A launch takes at most `most` levels. Before each, `prepare(level, stop)` may change `job`,
        and returns where the launch must stop.
        """
        job.report = report = gpu.pinned()
        job.piece_shift, job.narrow_steps = gpu.tuning.piece_shift, gpu.tuning.narrow_steps

        def step(level: int, stop: int) -> tuple[int, bool]:
            job.level, job.stop = level, prepare(level, stop)
            try:
                gpu.launch(self, gpu.persistent_blocks, job)
            finally:
                gpu.synchronize()
            reached, finished, modes = ReportArgs.unpack(report)
            gpu.modes_used |= modes
            return reached, finished

        return pacing.run(step, most, gpu.speed, limit)
