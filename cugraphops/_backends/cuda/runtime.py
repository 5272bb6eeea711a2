"""The `"cuda"` backend's runtime: one card, through CuPy."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import Any

import cupy
from cupy.cuda import runtime

from ... import __version__
from ..._base import stats
from ..._base.cache import Cache
from ..._base.records import Csr
from . import discovery, head_start, memory, pacing, sources, transfers
from .backend import Cuda, Shape
from .kernels import Kernel, ReportArgs
from .structs import Buffer, Struct, T
from .tuning import Tuning

_H100_FLOAT64 = 132 * 1.98e6 / 2  # Multiprocessors times kilohertz, over the ratio to float32.


class CudaBackend(Cuda):
    """Tied to the card that was current when it was made. `bind` makes one for each other."""

    xp = cupy
    scratch = staticmethod(cupy.cuda.alloc)
    synchronize = staticmethod(transfers.synchronize)
    synchronize_all = staticmethod(runtime.deviceSynchronize)
    free_bytes = staticmethod(memory.free_bytes)
    upload = staticmethod(transfers.upload)
    upload_all = staticmethod(transfers.upload_all)
    download = staticmethod(transfers.download)
    download_each = staticmethod(transfers.download_each)

    def __init__(self, tuning: Tuning | None = None) -> None:
        card = cupy.cuda.Device().attributes
        bandwidth = card.get("MemoryClockRate", 0), card.get("GlobalMemoryBusWidth", 0)
        speed = pacing.card_speed(*bandwidth)
        super().__init__(tuning or Tuning(), card["MultiProcessorCount"], speed)
        cycles = card["MultiProcessorCount"] * card.get("ClockRate", 0)
        self._float64_speed = cycles / card["SingleToDoublePrecisionPerfRatio"] / _H100_FLOAT64 or 1
        self._number = runtime.getDevice()
        self._by_card = {self._number: self}
        self._modules: dict[tuple[str, frozenset[str]], Cache] = {}
        self._compiler: threading.Thread | None = None
        self._once = Cache()
        self._functions: dict[tuple[Kernel[Any], frozenset[str]], Any] = {}
        self._per_thread = threading.local()

    def bind(self) -> Cuda:
        discovery.require_unforked()
        if (number := runtime.getDevice()) not in self._by_card:
            other = type(self)(self.tuning)
            other.name = self.name
            self._by_card.setdefault(number, other)
        return self._by_card[number]

    def activate(self) -> AbstractContextManager[Any]:
        return _Activation(self._number)

    def require(self, needed: int, what: str, remedy: str = memory.FREE_SOME) -> None:
        if memory.may_lack(needed):
            super().require(needed, what, remedy)

    def holds(self, value: Any) -> bool:
        return isinstance(value, cupy.ndarray) and value.data.device_id == self._number

    def sparse_array(self, matrix: Csr) -> Any:
        from cupyx.scipy import sparse

        shape = (matrix.n_rows, matrix.n_columns)
        return sparse.csr_array((matrix.weights, matrix.indices, matrix.indptr), shape=shape)

    def minus_ones(self, shape: Shape, dtype: type[T]) -> Buffer[T]:
        array = cupy.empty(shape, dtype)
        array.data.memset_async(0xFF, array.nbytes)
        return array

    def zeroed_scratch(self, n_bytes: int) -> Any:
        return cupy.zeros(n_bytes, cupy.uint8).data

    def pinned(self) -> Any:
        if not hasattr(self._per_thread, "pinned"):
            self._per_thread.pinned = cupy.cuda.alloc_pinned_memory(ReportArgs.size)
        return self._per_thread.pinned

    def record(self, enqueue: Callable[[], None], times: int) -> Callable[[], None]:
        with cupy.cuda.Stream(non_blocking=True) as stream:
            stream.begin_capture()
            try:
                for _ in range(times):
                    enqueue()
            finally:
                graph = stream.end_capture()
        return lambda: graph.launch(cupy.cuda.get_current_stream())

    def launch(self, kernel: Kernel[Any], blocks: int, job: Struct) -> None:
        if (function := self._functions.get((kernel, job.macros))) is None:
            module = self.module(kernel, job.macros)
            function = self._functions[kernel, job.macros] = module.get_function(kernel.name)
        function((blocks,), (kernel.block,), (job.argument,))
        stats.count("launches")

    def module(self, kernel: Kernel[Any], macros: frozenset[str]) -> Any:
        def compiled() -> Any:
            every_macro = {*macros, f"PORTABLE={self.tuning.portable:d}"}
            module = cupy.RawModule(
                code=sources.with_macros(sources.source_text(kernel.file), every_macro),
                options=sources.OPTIONS,
                enable_cooperative_groups=kernel.cooperative,
            )
            module.compile()
            stats.count("compiles")
            return module

        # A cache for each, so that different ones compile side by side.
        return self._modules.setdefault((kernel.file, macros), Cache()).get(None, compiled)

    def _compile(self, kernel: Kernel[Any], macros: frozenset[str]) -> None:
        with suppress(Exception), self.activate():  # A call that needs it meets the error itself.
            self.module(kernel, macros)

    def compile_ahead(self, kernel: Kernel[Any], macros: frozenset[str]) -> None:
        if (kernel.file, macros) not in self._modules and threading.main_thread().is_alive():
            threading.Thread(target=self._compile, args=(kernel, macros)).start()

    def get_head_start(self) -> None:
        def begin() -> threading.Thread | None:
            card = cupy.cuda.Device().compute_capability
            return head_start.begin(
                f"{__version__}-cupy-{cupy.__version__}-sm{card}", self._compile
            )

        self._compiler = self._once.get("head start", begin)

    def slowness(self, float64_share: float) -> float:
        return max(1 / self.speed, float64_share / self._float64_speed)

    def is_warming_up(self) -> bool:
        return self._compiler is not None and self._compiler.is_alive()


class _Activation:
    """Makes a card current, and words CuPy's MemoryError as ours."""

    def __init__(self, number: int) -> None:
        self._number = number

    def __enter__(self) -> None:
        discovery.require_unforked()
        self._previous = runtime.getDevice()
        runtime.setDevice(self._number)  # Even if it is current, as a new thread has no context.

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        try:
            if error is not None:
                memory.explain(error)
        finally:
            if self._previous != self._number:
                runtime.setDevice(self._previous)
