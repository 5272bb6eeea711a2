"""Launchers for the operators. After preparation, a product of vectors only enqueues kernels."""

import threading
from typing import Any, cast

import cupy
import numpy as np

from ..._records import Array, Csr
from . import signatures
from .device import Device, address, blocks_for, blocks_for_table
from .jagged import hot_columns_first, layout
from .structure import offsets

_WARP = 32


class _Product:
    """What the products share: their operands, and the partial sums between two kernels."""

    def __init__(self, job: Any, dtype: np.dtype, precision: str, n_partials: int) -> None:
        self._job = job
        self._variant: tuple[str, ...] = signatures.ARITHMETIC[dtype.name, precision]
        self._partial_bytes = n_partials * dtype.itemsize * (2 if precision == "df64" else 1)
        self._vector_partials = cupy.cuda.alloc(self._partial_bytes)
        self._staging: dict[str, Array] = {}
        self._lock = threading.Lock()  # Threads on one stream must not interleave their launches.

    def __call__(self, x: Array, out: Array) -> None:
        columns = x.size // len(x)
        partials = self._vector_partials
        if columns > 1:
            partials = cupy.cuda.alloc(self._partial_bytes * columns)
        with self._lock:
            operand = x if x.flags.c_contiguous else self._stand_in("x", x)
            result = out if out.flags.c_contiguous else self._stand_in("out", out)
            if operand is not x:
                cupy.copyto(operand, x)
            self._job.io = (operand.data.ptr, result.data.ptr, partials.ptr, columns)
            self._launch(columns)
            if result is not out:
                cupy.copyto(out, result)

    def _stand_in(self, role: str, vector: Array) -> Array:
        """A contiguous vector, which is kept so that a recorded CUDA graph stays valid."""
        if role not in self._staging:
            self._staging[role] = cupy.empty(vector.shape, vector.dtype)
        return self._staging[role]

    def _launch(self, columns: int) -> None:
        raise NotImplementedError


class CsrProduct(_Product):
    def __init__(self, device: Device, matrix: Csr, precision: str) -> None:
        width, values = offsets(matrix), cast(Array, matrix.weights)
        device.require(matrix.indices.nbytes + values.nbytes, "laying the matrix out for products")
        self._arrays = arrays = layout(matrix, device.tuning)
        self._n_pieces, self._n_long_rows = arrays["lengths"].size, arrays["long_rows"].size
        pointers = {name: address(array) for name, array in arrays.items()}
        view = signatures.Matrix(**pointers, n_pieces=self._n_pieces, n_long_rows=self._n_long_rows)
        n_partials = int(arrays["long_starts"][-1])
        super().__init__(signatures.CsrProduct(view), values.dtype, precision, n_partials)
        self._variant += width
        self._rank = device.kernel("rank_operand", self._variant)
        self._block = device.kernel("multiply_block", self._variant)
        self._finish = device.kernel("finish_long_rows", self._variant)
        may_be_banded = values.size >= device.tuning.diagonal_entries and not self._n_long_rows
        if may_be_banded and self._interleave_diagonals(device):
            self._vector = device.kernel("multiply_diagonals", self._variant)
        else:
            ranked = hot_columns_first(matrix, device.tuning)
            self._job.a.n_columns = matrix.n_columns if ranked else 0
            indices = cupy.empty(arrays["jagged_values"].size, np.int32)
            self._interleave(
                device, jagged_indices=indices, jagged_slots=None, diagonals=None, **ranked
            )
            self._vector = device.kernel("multiply_vector", self._variant)

    def _interleave(self, device: Device, **arrays: Array) -> None:
        self._arrays.update(arrays)
        for name, array in arrays.items():
            setattr(self._job.a, name, address(array))
        device.kernel("interleave", self._variant)(blocks_for(self._n_pieces), self._job)

    def _interleave_diagonals(self, device: Device) -> bool:
        """Whether the entries lie on so few diagonals that a byte stands for a column."""
        table = cupy.full(signatures.DIAGONALS + 1, -(2**31), np.int32)
        table[-1:].fill(0)
        slots = cupy.empty(self._arrays["jagged_values"].size, np.uint8)
        self._interleave(device, jagged_slots=slots, diagonals=table)
        return not int(table[-1])

    def _launch(self, columns: int) -> None:
        if columns == 1:
            if self._job.a.n_columns:
                self._rank(blocks_for(self._job.a.n_columns), self._job)
            self._vector(blocks_for(self._n_pieces), self._job)
        else:
            threads = self._n_pieces * -(-columns // 2)
            self._block(blocks_for_table(threads), self._job)
        if self._n_long_rows:
            self._job.team = team = 16 if columns == 1 else 4
            self._finish(blocks_for(self._n_long_rows * columns * team), self._job)


def _transport_job(device: Device, n_sources: int, n_targets: int) -> Any:
    """Tall tiles leave few partial sums, but there must be enough of them to fill the card."""
    across = blocks_for(n_targets)
    rows = min(128, max(16, n_sources * across // (64 * device.multiprocessors) * 8))
    return signatures.Transport(
        sources=n_sources,
        targets=n_targets,
        tile_rows=rows,
        tiles_down=-(-n_sources // rows),
        tiles_across=across,
    )


class TransportSums(_Product):
    def __init__(
        self, device: Device, n_sources: int, n_targets: int, dtype: np.dtype, precision: str
    ) -> None:
        job = _transport_job(device, n_sources, n_targets)
        n_partials = n_sources * job.tiles_across + n_targets * job.tiles_down
        super().__init__(job, dtype, precision, n_partials)
        self._vector = device.kernel("sum_tiles", self._variant)
        self._block = device.kernel("sum_block_tiles", self._variant)
        self._finish = device.kernel("finish_sums", self._variant)

    def _launch(self, columns: int) -> None:
        job = self._job
        (self._vector if columns == 1 else self._block)(
            job.tiles_down * job.tiles_across * columns, job
        )
        self._finish(blocks_for((job.sources + job.targets) * columns * _WARP), job)


class TransportSpread(_Product):
    def __init__(self, device: Device, n_sources: int, n_targets: int, dtype: np.dtype) -> None:
        super().__init__(_transport_job(device, n_sources, n_targets), dtype, "native", 0)
        self._spread = device.kernel("spread_prices", self._variant)

    def _launch(self, columns: int) -> None:
        self._spread(self._job.tiles_down * self._job.tiles_across * columns, self._job)
