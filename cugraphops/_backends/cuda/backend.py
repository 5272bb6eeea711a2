"""What a launcher sees of the GPU. It needs no CuPy, so launchers are checked on any machine."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ..backend import Backend
from .structs import Buffer, Scratch, Struct, T
from .tuning import Tuning

if TYPE_CHECKING:
    from .kernels import Kernel

LOCAL_BYTES = 16384  # As in common/phases.cuh.

Shape = int | tuple[int, ...]


class Cuda(Backend):
    """Launchers register on this class, and `runtime.py` supplies the card."""

    on_gpu = True
    batch_sources = 1024
    modes_used = 0  # The OR of each `Mode` so far, which shows the tests what they have covered.

    def __init__(self, tuning: Tuning, multiprocessors: int, speed: float) -> None:
        self.tuning, self.multiprocessors, self.speed = tuning, multiprocessors, speed
        # __launch_bounds__ guarantees that one such block fits on each multiprocessor.
        self.persistent_blocks = min(multiprocessors, tuning.max_blocks)

    def local_capacity(self, item_bytes: int) -> int:
        """Of a block's queue in shared memory."""
        return min(self.tuning.local_queue, LOCAL_BYTES // item_bytes)

    def empty(self, shape: Shape, dtype: type[T]) -> Buffer[T]:
        return self.xp.empty(shape, dtype)

    def zeros(self, shape: Shape, dtype: type[T]) -> Buffer[T]:
        return self.xp.zeros(shape, dtype)

    def full(self, shape: Shape, value: float, dtype: type[T]) -> Buffer[T]:
        return self.xp.full(shape, value, dtype)

    def minus_ones(self, shape: Shape, dtype: type[T]) -> Buffer[T]:
        """Integers with all bits set, which takes no kernel."""
        return self.full(shape, -1, dtype)

    def scratch(self, n_bytes: int) -> Scratch:
        raise NotImplementedError

    def zeroed_scratch(self, n_bytes: int) -> Scratch:
        raise NotImplementedError

    def pinned(self) -> Any:
        """This thread's few bytes of host memory, which a kernel can write without a copy."""
        raise NotImplementedError

    def record(self, enqueue: Callable[[], None], times: int) -> Callable[[], None]:
        """What enqueues the same so many times over, as one CUDA graph. It may allocate nothing."""
        raise NotImplementedError

    def module(self, kernel: "Kernel[Any]", macros: frozenset[str]) -> Any:
        """The kernel's file, compiled once."""
        raise NotImplementedError

    def compile_ahead(self, kernel: "Kernel[Any]", macros: frozenset[str]) -> None:
        """Begin on a slow one in the background, while a call compiles those that come first."""

    def launch(self, kernel: "Kernel[Any]", blocks: int, job: Struct) -> None:
        """Enqueue on the current stream."""
        raise NotImplementedError
