"""Orthonormal bases, which grow a vector at a time."""

from collections.abc import Callable, Iterator
from typing import Annotated

import numpy as np

from ..._backends.backend import Backend, Operation
from ..._backends.cuda import Buffer, CooperativeKernel, Cuda, Int64, Scratch, Struct
from ..._backends.cuda.kernels import LARGE_BLOCK
from ..._base.records import Array
from .workspace import STORED

_MOST_PASSES = 4  # As in vectors/basis.cu, which describes the method.
_LINE = 32  # A block takes a multiple of so many entries.
_UNWATCHED = 32  # Rows that are added before the host looks at any.


class Basis:
    """Its `rows` are the vectors. The coefficients have double precision."""

    def __init__(self, backend: Backend, capacity: int, length: int, dtype: np.dtype) -> None:
        self._backend, self.rows = backend, backend.xp.empty((capacity, length), dtype)
        self._coefficients = backend.xp.zeros((capacity, capacity), np.result_type(dtype, float))

    @np.errstate(all="ignore")
    def put(self, row: int, vector: Array, first: int = 0) -> None:
        """Set a row to the direction of what the earlier rows leave of `vector`, or to zero.

        `first` is a hint, that most of the vector lies along the rows from there on.
        """
        found, result = self._coefficients[row, : row + 1], self.rows[row]
        found[:], result[:] = 0, vector
        for _ in range(_MOST_PASSES):
            rows, wide = self.rows[first:row], result.astype(found.dtype)
            products, before = (rows @ wide.conj()).conj(), np.vdot(wide, wide).real
            found[first:row] += products
            wide -= products @ rows
            after = before - np.vdot(products, products).real
            if not first and after > before / 2:
                found[row], result[:] = np.sqrt(after), wide / np.sqrt(after)
                return
            first, result[:] = 0, wide
        result *= 0

    def coefficients(self, first: int, stop: int) -> np.ndarray:
        """For each of these rows, the vector that was put there, in terms of the rows up to it."""
        return np.array(self._backend.download(self._coefficients[first:stop])[:, :stop])

    def extend(self, apply: Callable[[Array], Array], rows: range) -> None:
        """Arnoldi's process: make each of these rows from the one before."""
        for row in rows:
            self.put(row, apply(self.rows[row - 1]), max(row - 2, 0))

    def grow(self, apply: Callable[[Array], Array], first: int, stop: int) -> Iterator[range]:
        """The same in runs, for a caller that may want to stop sooner."""
        for start in range(first, stop, _UNWATCHED):
            self.extend(apply, rows := range(start, min(start + _UNWATCHED, stop)))
            yield rows

    def combined(self, weights: np.ndarray, first: int = 0) -> Array:
        """`weights @ rows`, over as many rows from `first` on as that takes."""
        on_backend = self._backend.upload(np.ascontiguousarray(weights, self.rows.dtype))
        return on_backend.dot(self.rows[first : first + weights.shape[-1]])


@Operation
def basis(backend: Backend, capacity: int, length: int, dtype: np.dtype) -> Basis:
    """Room for so many orthonormal vectors of this length."""
    return Basis(backend, capacity, length, dtype)


class BasisArgs(Struct):
    rows: Annotated[Buffer[np.inexact], "Stored"]
    vector: Annotated[Buffer[np.inexact], "Stored"] | None = None
    coefficients: Annotated[Buffer[np.inexact], "Value"]  # A square, of side `capacity`.
    shares: Annotated[Scratch, "Value"]  # Of each product, by block.
    products: Annotated[Scratch, "Value"]  # With each row, and then with itself.
    length: Int64
    stretch: Int64  # The entries of a block.
    capacity: int
    row: int = 0
    first: int = 0


_orthonormalise = CooperativeKernel("vectors/basis.cu", "orthonormalise", BasisArgs)


class _GpuBasis(Basis):
    def __init__(self, gpu: Cuda, capacity: int, length: int, dtype: np.dtype) -> None:
        super().__init__(gpu, capacity, length, dtype)
        shares, products = (gpu.scratch(16 * capacity * n) for n in (gpu.persistent_blocks, 1))
        stretch = _LINE * -(-length // (_LINE * gpu.persistent_blocks))
        self._gpu, self._threads = gpu, LARGE_BLOCK * -(-length // stretch)
        self._job = BasisArgs(
            rows=self.rows,
            coefficients=self._coefficients,
            shares=shares,
            products=products,
            length=length,
            stretch=stretch,
            capacity=capacity,
        ).define(STORED=STORED[dtype.char])

    def put(self, row: int, vector: Array, first: int = 0) -> None:
        job = self._job
        job.vector, job.row, job.first = vector, row, first
        _orthonormalise(self._gpu, self._threads, job)


@basis.on(Cuda)
def _(gpu: Cuda, capacity: int, length: int, dtype: np.dtype) -> Basis:
    return _GpuBasis(gpu, capacity, length, dtype)
