"""Launchers for the operators. After preparation, a product of vectors only enqueues kernels."""

import threading
from typing import Any, cast

import cupy
import numpy as np

from ..._backends.cuda import signatures
from ..._backends.cuda.device import Device, blocks_for, blocks_for_table
from ..._base.records import Array, Csr
from ..csr.arguments import offsets
from . import jagged

_WARP = 32


class _Product:
    """What the products share: their operands, and the partial sums between two kernels."""

    def __init__(self, job: Any, dtype: np.dtype, precision: str, n_partials: int) -> None:
        self._job = job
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
        dtype = cast(Array, matrix.weights).dtype
        variant = signatures.ARITHMETIC[dtype.name, precision] + offsets(matrix)
        view, self._arrays = jagged.prepare(device, matrix, device.kernel("interleave", variant))
        n_partials = int(self._arrays["long_starts"][-1])
        super().__init__(signatures.CsrProduct(view), dtype, precision, n_partials)
        self._n_pieces, self._n_long_rows = view.n_pieces, view.n_long_rows
        self._rank = device.kernel("rank_operand", variant) if view.n_ranked else None
        vector = "multiply_diagonals" if view.diagonals else "multiply_vector"
        self._vector, self._block, self._finish = (
            device.kernel(name, variant) for name in (vector, "multiply_block", "finish_long_rows")
        )

    def _launch(self, columns: int) -> None:
        if columns == 1:
            if self._rank:
                self._rank(blocks_for(self._job.a.n_ranked), self._job)
            self._vector(blocks_for(self._n_pieces), self._job)
        else:
            self._block(blocks_for_table(self._n_pieces * -(-columns // 2)), self._job)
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
        self._vector, self._block, self._finish = (
            device.kernel(name, signatures.ARITHMETIC[dtype.name, precision])
            for name in ("sum_tiles", "sum_block_tiles", "finish_sums")
        )

    def _launch(self, columns: int) -> None:
        job, sum_tiles = self._job, self._vector if columns == 1 else self._block
        sum_tiles(job.tiles_down * job.tiles_across * columns, job)
        self._finish(blocks_for((job.sources + job.targets) * columns * _WARP), job)


class TransportSpread(_Product):
    def __init__(self, device: Device, n_sources: int, n_targets: int, dtype: np.dtype) -> None:
        super().__init__(_transport_job(device, n_sources, n_targets), dtype, "native", 0)
        self._spread = device.kernel("spread_prices", signatures.ARITHMETIC[dtype.name, "native"])

    def _launch(self, columns: int) -> None:
        self._spread(self._job.tiles_down * self._job.tiles_across * columns, self._job)
