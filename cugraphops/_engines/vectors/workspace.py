"""A solver's vectors and scalars, and the steps that change them.

A step is a function of one argument, `s`, whose attributes are the variables. It is NumPy code with
no branches, which may also call `s.total`, `s.dot`, `s.norm`, `s.multiply`, `s.assign` and
`s.stop`. NumPy just runs it. The GPU traces it once, and then keeps the scalars and the tests on
the card.
"""

from collections.abc import Callable
from functools import partial
from time import perf_counter
from types import CodeType
from typing import Annotated, Any, cast

import numpy as np

from ..._backends.backend import Backend, Operation
from ..._backends.cuda import Buffer, CooperativeKernel, Cuda, Int64, Struct
from ..._base.records import Array, Product
from ..products.stencil import StencilArgs, StencilProduct
from .fusing import MOST_VECTORS, Fusion, fusions
from .tracing import MOST_SUMS, Multiplication, Variables, trace

Step = Callable[[Any], None]

STORED = {"f": "Float32", "d": "double", "F": "Complex64", "D": "Complex"}  # In numbers.cuh.
MOST_SCALARS, MOST_POSTED = 256, 4 * MOST_SUMS  # As in fused.cu.
_STEPS = 4  # In one CUDA graph, whose launch costs about as much as one kernel's.
_SECONDS_UNWATCHED = 1.2e-3, 0.1  # At least, to repay a look, and at most, to answer Ctrl-C.


class _Stopped(Exception):
    pass


class _InNumpy:
    """What a step is given on the host."""

    _dtype: np.dtype

    def __init__(self, dtype: np.dtype) -> None:
        vars(self)["_dtype"] = dtype

    def __setattr__(self, name: str, value: Any) -> None:
        dtype = self._dtype if np.ndim(value) else np.result_type(value, np.float64)
        vars(self)[name] = np.array(value, dtype)[()]

    def assign(self, **vectors: np.ndarray) -> None:
        """Change several vectors at once, each from the old values of all."""
        for name, value in vectors.items():
            setattr(self, name, value)

    def dot(self, first: np.ndarray, second: np.ndarray) -> Any:
        return np.vdot(first.astype(np.result_type(first, np.float64), copy=False), second)

    def total(self, vector: np.ndarray) -> Any:
        return vector.sum(dtype=np.result_type(vector, np.float64))

    def norm(self, vector: np.ndarray) -> Any:
        return np.sqrt(self.dot(vector, vector).real)

    def multiply(self, product: Product, vector: np.ndarray, size: int) -> np.ndarray:
        product(vector.astype(self._dtype, copy=False), out := np.empty(size, self._dtype))
        return out

    def stop(self, condition: Any, code: int) -> None:
        if condition:
            raise _Stopped(code)


class Workspace:
    """Vectors have its dtype, and scalars double precision. It owns the vectors that it gets."""

    def __init__(self, dtype: np.dtype) -> None:
        self._values = _InNumpy(dtype)

    def update(self, **values: Any) -> None:
        """A scalar that may become complex must begin as a complex number."""
        for name, value in values.items():
            setattr(self._values, name, value)

    def __getitem__(self, name: str) -> Any:
        return getattr(self._values, name)

    def run(self, step: Step, times: int = 1) -> int:
        """Run it so many times, and return the code with which it stopped sooner, or 0."""
        try:
            with np.errstate(all="ignore"):
                for _ in range(times):
                    step(self._values)
        except _Stopped as stopped:
            return stopped.args[0]
        return 0

    def repeat(self, step: Step) -> int:
        """Run it until it stops, and return the code."""
        while not (code := self.run(step)):
            pass
        return code


@Operation
def workspace(backend: Backend, dtype: np.dtype) -> Workspace:
    """Room for an iterative method's variables, in which its steps run."""
    return Workspace(dtype)


class FusedArgs(Struct):
    vectors: Annotated[list[Buffer[np.inexact]], "Stored", MOST_VECTORS]
    stencil: StencilArgs | None = None
    scalars: Annotated[Buffer[np.complex128], "Complex"]
    boxes: Buffer[np.uint64]  # For each block's sums.
    meetings: Buffer[np.uint32]  # How many there have been, and a barrier's word.
    length: Int64
    times: int


_fused = CooperativeKernel("vectors/fused.cu", "fused", FusedArgs)


class _FusedLaunch:
    def __init__(self, gpu: Cuda, job: FusedArgs) -> None:
        self._gpu, self._job = gpu, job

    def __call__(self, times: int = 1) -> None:
        self._job.times = times
        _fused(self._gpu, self._job.length or 1, self._job)


class _GpuWorkspace(Workspace):
    def __init__(self, gpu: Cuda, dtype: np.dtype) -> None:
        self._gpu, self._dtype, self._variables = gpu, dtype, Variables(dtype.kind == "c")
        self._vectors: dict[str, Array] = {}
        self._scalars = np.zeros(MOST_SCALARS, np.complex128)  # The host's copy, between runs.
        self._on_card = gpu.empty(MOST_SCALARS, np.complex128)
        self._downloaded = b""  # What the card has. An upload would wait for its work.
        self._boxes = gpu.zeros(2 * MOST_POSTED * gpu.persistent_blocks, np.uint64)
        self._meetings = gpu.zeros(2, np.uint32)
        # By the step's code. The step itself holds its solver, which would make a cycle.
        self._launches: dict[CodeType, list[Callable[[], None]]] = {}

    def update(self, **values: Any) -> None:
        for name, value in values.items():
            if getattr(value, "ndim", 0):
                self._vectors[name], self._variables.sizes[name] = value, value.size
                self._launches.clear()
            else:
                self._scalars[self._variables.slot(name, np.iscomplexobj(value))[0]] = value

    def __getitem__(self, name: str) -> Any:
        if name in self._vectors:
            return self._vectors[name]
        slot, is_complex = self._variables.slots[name]
        return self._scalars[slot] if is_complex else self._scalars[slot].real

    def _stencil(self, product: Product) -> StencilArgs | None:
        """A stage sums in double precision, which other types would find slow on most cards."""
        is_one = isinstance(product, StencilProduct) and self._dtype == np.float64
        return cast(StencilProduct, product).job.stencil if is_one else None

    def _launch_of(self, part: Fusion | Multiplication, is_alone: bool) -> Callable[[], None]:
        if isinstance(part, Multiplication):
            return partial(part.product, self._vectors[part.operand], self._vectors[part.result])
        job = FusedArgs(
            vectors=[self._vectors[name] for name in part.vectors],
            stencil=next(map(self._stencil, part.products), None),
            scalars=self._on_card,
            boxes=self._boxes,
            meetings=self._meetings,
            length=part.size,
            times=1,
        ).define(STORED=STORED[self._dtype.char], STAGES=part.text(loops=is_alone))
        return _FusedLaunch(self._gpu, job)

    def _begin(self, step: Step) -> list[Callable[[], None]]:
        """What enqueues each part of the step."""
        if step.__code__ not in self._launches:
            parts = list(fusions(trace(step, self._variables), self._stencil))
            for name, size in self._variables.sizes.items():
                if name not in self._vectors:
                    self._vectors[name] = self._gpu.empty(size, self._dtype.type)
            self.update(**self._variables.constants)
            self._launches[step.__code__] = [self._launch_of(p, len(parts) == 1) for p in parts]
        self._scalars[0] = 0
        if self._scalars.tobytes() != self._downloaded:
            self._gpu.xp.copyto(self._on_card, self._gpu.upload(self._scalars))
        return self._launches[step.__code__]

    def _code(self) -> int:
        self._scalars = self._gpu.download(self._on_card)
        self._downloaded = self._scalars.tobytes()
        return int(self._scalars[0].real)

    def run(self, step: Step, times: int = 1) -> int:
        _enqueue(self._begin(step), times)
        return self._code()

    def repeat(self, step: Step) -> int:
        """A stage does nothing once the step has stopped, so only products are ever wasted."""
        if code := self.run(step):  # It compiles the kernels, which no recording may.
            return code
        launches, done, batch = self._launches[step.__code__], 0, 1
        is_alone = len(launches) == 1  # Then the loop stays in the kernel, and wastes nothing.
        replay = None if is_alone else self._gpu.record(partial(_enqueue, launches, 1), _STEPS)
        while not code:
            started = perf_counter()
            _enqueue([replay] if replay else launches, batch if replay else batch * _STEPS)
            code, done = self._code(), done + batch
            fewest, most = (
                batch * each / (perf_counter() - started) for each in _SECONDS_UNWATCHED
            )
            # An eighth of the work so far, so that few products are wasted at the end.
            batch = max(1, int(most if is_alone else min(max(done // 8, fewest), most)))
        return code


def _enqueue(launches: list[Callable[[], None]], times: int) -> None:
    if len(launches) == 1 and isinstance(launches[0], _FusedLaunch):
        return launches[0](times)
    for _ in range(times):
        for launch in launches:
            launch()


@workspace.on(Cuda)
def _(gpu: Cuda, dtype: np.dtype) -> Workspace:
    return _GpuWorkspace(gpu, dtype)
