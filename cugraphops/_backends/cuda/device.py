"""One GPU: kernels compiled for it on first use, and their launches."""

import threading
from collections.abc import Callable
from ctypes import Structure, addressof, c_void_p, sizeof
from typing import Any

import cupy
from cupy.cuda import driver, runtime

from ..._base import stats
from ..._base.cache import Cache
from ..._base.records import INT32_MAX, Array
from . import discovery, memory, pacing, signatures, sources
from .tuning import Mode, Tuning

Launch = Callable[[int, Structure], None]  # launch(blocks, argument), on the current stream.

_FILES = {name: file for file, module in signatures.MODULES.items() for name in module.kernels}


def address(array: Array | None) -> int | None:
    return None if array is None else array.data.ptr


def synchronize() -> None:
    cupy.cuda.get_current_stream().synchronize()


def blocks_for(threads: int) -> int:
    return -(-threads // signatures.BLOCK)


def blocks_for_table(cells: int) -> int:
    """For a kernel that loops with `for_my_column`, whose threads are counted in 32 bits."""
    return blocks_for(min(cells, 1 << 30))


class Device:
    def __init__(self, number: int, tuning: Tuning) -> None:
        self.number = number
        self.tuning = tuning
        card = cupy.cuda.Device(number).attributes
        self.multiprocessors = card["MultiProcessorCount"]
        self.speed = pacing.card_speed(
            card.get("MemoryClockRate", 0), card.get("GlobalMemoryBusWidth", 0)
        )
        # __launch_bounds__ guarantees that one such block fits on each multiprocessor.
        self.persistent_blocks = min(self.multiprocessors, tuning.max_blocks)
        self.modes_used = Mode(0).value
        self._compiled = Cache()
        self._per_thread = threading.local()

    def kernel(self, name: str, variant: tuple[str, ...] = ()) -> Launch:
        return self._compiled.get((name, variant), lambda: self._launcher(name, variant))

    def _compile(self, file: str, variant: tuple[str, ...]) -> Any:
        module = cupy.RawModule(
            code=sources.source_text(file),
            options=sources.options(variant, self.tuning.portable),
            enable_cooperative_groups=signatures.MODULES[file].cooperative,
        )
        module.compile()
        _stats.count("compiles")
        return module

    def _launcher(self, name: str, variant: tuple[str, ...]) -> Launch:
        file = _FILES[name]
        module = signatures.MODULES[file]
        compiled = self._compiled.get((file, variant), lambda: self._compile(file, variant))
        function, block = compiled.get_function(name).kernel, module.block

        def launch(blocks: int, argument: Any) -> None:
            # Straight to the driver, since CuPy's packing of arguments takes as long as a launch.
            if not blocks:
                return
            pointer, stream = c_void_p(addressof(argument)), cupy.cuda.get_current_stream().ptr
            call = (function.ptr, blocks, 1, 1, block, 1, 1, 0, stream, addressof(pointer))
            if module.cooperative:
                driver.launchCooperativeKernel(*call)
            else:
                driver.launchKernel(*call, 0)
            _stats.count("launches")

        return launch

    def local_capacity(self, item_bytes: int) -> int:
        """Of a block's queue in shared memory."""
        return min(self.tuning.local_queue, signatures.LOCAL_BYTES // item_bytes)

    def run_levels(
        self,
        launch: Launch,
        job: Any,
        most: int,
        limit: int = INT32_MAX,
        prepare: Callable[[int, int], int] | None = None,
    ) -> int:
        """Run a persistent kernel to its end or to level `limit`, and return the level reached.

        A launch takes at most `most` levels. Before each, `prepare(level, stop)` may change `job`,
        and returns where the launch must stop.
        """
        local = self._per_thread
        if not hasattr(local, "report"):
            # The kernel writes straight to this host memory, which saves a copy.
            local.pinned = cupy.cuda.alloc_pinned_memory(sizeof(signatures.Report))
            local.report = signatures.Report.from_address(local.pinned.ptr)
        job.report, report = local.pinned.ptr, local.report

        def step(level: int, stop: int) -> tuple[int, bool]:
            job.level, job.stop = level, prepare(level, stop) if prepare else stop
            try:
                launch(self.persistent_blocks, job)
            finally:
                synchronize()
            self.modes_used |= report.modes
            return report.level, report.finished

        return pacing.run(step, most, self.speed, limit)


class Activation:
    """Makes a device current, and words CuPy's MemoryError as ours."""

    __slots__ = ("_device", "_previous")

    def __init__(self, device: Device) -> None:
        self._device = device

    def __enter__(self) -> None:
        discovery.require_unforked()
        self._previous = runtime.getDevice()
        # Even if it is current, since a new thread has no context for the driver's launches.
        runtime.setDevice(self._device.number)

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        try:
            if error is not None:
                memory.explain(error)
        finally:
            if self._previous != self._device.number:
                runtime.setDevice(self._previous)
