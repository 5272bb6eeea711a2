"""What all prepared products share, on the host and on the GPU."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from typing import Annotated, Generic, Self, TypeVar

import numpy as np
from scipy import sparse

from ..._backends.cuda import Cuda, Int64, Scalars, Scratch, Struct
from ..._base.records import Array, Product

_SCALARS = {"f": "Float32", "d": "double", "F": "Complex64", "D": "Complex128"}


class Unaccelerated(sparse.csr_array):
    """`accelerate` leaves the products of a subclass to SciPy."""


def on_host(multiply: Callable[[np.ndarray], np.ndarray], precision: str) -> Product:
    """Wrap `multiply`, which computes in its operand's dtype. df64 is carried in float64."""

    def product(x: np.ndarray, out: np.ndarray) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            out[...] = multiply(x)
            if precision == "df64":
                # Where float32 overflows, so does a pair of them.
                np.copyto(out, multiply(x.astype(np.float64)), where=np.isfinite(out))

    return product


def arithmetic(dtype: np.dtype, precision: str) -> dict[str, str]:
    """The macros of products/scalar.cuh."""
    scalar = _SCALARS[dtype.char]
    return {"SCALAR": scalar, "SUM": "Df64" if precision == "df64" else scalar}


class OperandArgs(Struct):
    """The contiguous vectors, or row-major blocks of columns, of one product."""

    x: Scalars | None = None
    y: Scalars | None = None
    partials: Annotated[Scratch, "Sum"] | None = None  # The sums between two kernels.
    columns: Int64 = 0


A = TypeVar("A", bound=OperandArgs)


class GpuProduct(ABC, Generic[A]):
    """After its first call, a product of vectors only enqueues kernels. `job` has its layout."""

    def __init__(self, gpu: Cuda, job: A, dtype: np.dtype, precision: str, n_partials: int) -> None:
        self.gpu, self.job = gpu, job.define(**arithmetic(dtype, precision))
        self._partial_bytes = n_partials * dtype.itemsize * (2 if precision == "df64" else 1)
        job.partials, job.columns = gpu.scratch(self._partial_bytes), 1
        self._staging: dict[str, Array] = {}
        self._lock = threading.Lock()  # Threads on one stream must not interleave their launches.

    def __call__(self, x: Array, out: Array) -> None:
        with self._lock:
            job = self.job
            if (columns := x.size // len(x)) > 1:
                job = job.copy()
                job.partials, job.columns = self.gpu.scratch(self._partial_bytes * columns), columns
            operand = x if x.flags.c_contiguous else self._stand_in("x", x)
            result = out if out.flags.c_contiguous else self._stand_in("out", out)
            if operand is not x:
                self.gpu.xp.copyto(operand, x)
            try:
                job.x, job.y = operand, result
                self._launch(job)
            finally:
                job.x = job.y = None  # An operator must not keep the caller's arrays alive.
            if result is not out:
                self.gpu.xp.copyto(out, result)

    def twin(self) -> Self:
        """The same layout with scratch memory of its own, for a CUDA graph, which takes no lock."""
        other = copy(self)
        other.job, other._staging, other._lock = self.job.copy(), {}, threading.Lock()
        other.job.partials = self.gpu.scratch(self._partial_bytes)
        return other

    def _stand_in(self, role: str, vector: Array) -> Array:
        """A contiguous vector, which is kept so that a recorded CUDA graph stays valid."""
        if role not in self._staging:
            self._staging[role] = self.gpu.empty(vector.shape, vector.dtype)
        return self._staging[role]

    @abstractmethod
    def _launch(self, job: A) -> None: ...
