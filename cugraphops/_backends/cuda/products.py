"""Launchers for the operators. After preparation, a product of vectors only enqueues kernels."""

import threading
from typing import Any

import cupy
import numpy as np

from ..._records import Array, Csr
from . import signatures
from .device import Device, address, blocks_for
from .structure import cut_rows, require_32_bit_offsets

_WARP = 32
_BLOCKS_PER_MULTIPROCESSOR = 32  # Enough waves of multiply_block to even out their lengths.


class _Product:
    """What the products share: their operands, and the partial sums between two kernels."""

    def __init__(self, job: Any, dtype: np.dtype, precision: str, n_partials: int) -> None:
        self._job = job
        self._variant = signatures.ARITHMETIC[dtype.name, precision]
        self._partial_bytes = n_partials * dtype.itemsize * (2 if precision == "df64" else 1)
        self._vector_partials = cupy.cuda.alloc(self._partial_bytes)
        self._lock = threading.Lock()  # Threads on one stream must not interleave their launches.

    def __call__(self, x: Array, out: Array) -> None:
        columns = x.size // len(x)
        partials = (
            self._vector_partials
            if columns == 1
            else cupy.cuda.alloc(self._partial_bytes * columns)
        )
        strides = (x.strides[0] // x.itemsize, out.strides[0] // x.itemsize)
        with self._lock:
            self._job.io = (x.data.ptr, out.data.ptr, partials.ptr, *strides, columns)
            self._launch(columns)

    def _launch(self, columns: int) -> None:
        raise NotImplementedError


def _tiles(starts: Array, rows: Array, is_part: Array) -> Array:
    """Group the pieces into the tiles of csr_product.cu, with one more to mark the end."""
    # A piece counts as two more entries, which also bounds the pieces in a tile. A tile takes the
    # pieces that start in its window, so the window leaves room for the longest to run over.
    work = starts + 2 * cupy.arange(starts.size, dtype=np.int64)
    window = signatures.TILE_ENTRIES - int(cupy.diff(starts).max())
    bounds = window * cupy.arange(int(work[-2]) // window + 2, dtype=np.int64)
    firsts = cupy.searchsorted(work[:-1], bounds)
    parts_before = cupy.concatenate([cupy.zeros(1, np.int64), cupy.cumsum(is_part)])[firsts]
    tiles = cupy.zeros((firsts.size, 4), np.int32)
    tiles[:, 0], tiles[:, 1] = firsts, starts[firsts]
    tiles[:-1, 2] = cupy.where(cupy.diff(parts_before) > 0, -1, rows[firsts[:-1]])
    return tiles


class CsrProduct(_Product):
    def __init__(self, device: Device, matrix: Csr, precision: str) -> None:
        require_32_bit_offsets(matrix)
        length, indptr = device.tuning.row_piece, matrix.indptr
        values: Array = matrix.weights
        tail_rows, tail_starts = cut_rows(indptr, length)
        starts, rows = indptr, cupy.arange(matrix.n_rows, dtype=np.int32)
        if tail_rows.size:
            starts = cupy.sort(cupy.concatenate([starts, tail_starts]))
            rows = cupy.sort(cupy.concatenate([rows, tail_rows]))
        is_long = cupy.diff(indptr) > length
        is_part = is_long[rows]
        long_rows = cupy.flatnonzero(is_long).astype(np.int32)
        part_rows = rows[is_part]
        long_starts = cupy.searchsorted(part_rows, cupy.append(long_rows, np.int32(matrix.n_rows)))
        self._arrays = {
            "indices": matrix.indices,
            "values": values,
            "starts": starts,
            "destinations": cupy.where(is_part, -cupy.cumsum(is_part, dtype=np.int32), rows),
            "tiles": _tiles(starts, rows, is_part),
            "long_rows": long_rows,
            "long_starts": long_starts.astype(np.int32),
        }
        pointers = {name: address(array) for name, array in self._arrays.items()}
        view = signatures.Matrix(**pointers, n_pieces=rows.size, n_long_rows=long_rows.size)
        super().__init__(signatures.CsrProduct(view), values.dtype, precision, part_rows.size)
        self._n_tiles, self._n_pieces = len(self._arrays["tiles"]) - 1, rows.size
        self._n_long_rows = long_rows.size
        self._max_blocks = _BLOCKS_PER_MULTIPROCESSOR * device.multiprocessors
        self._vector = device.kernel("multiply_vector", self._variant)
        self._block = device.kernel("multiply_block", self._variant)
        self._finish = device.kernel("finish_long_rows", self._variant)

    def _launch(self, columns: int) -> None:
        if columns == 1:
            self._vector(self._n_tiles, self._job)
        else:
            threads = self._n_pieces * -(-columns // 2)
            self._block(min(blocks_for(threads), self._max_blocks), self._job)
        if self._n_long_rows:
            self._finish(blocks_for(self._n_long_rows * columns * _WARP), self._job)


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
        self._sum = device.kernel("sum_tiles", self._variant)
        self._finish = device.kernel("finish_sums", self._variant)

    def _launch(self, columns: int) -> None:
        job = self._job
        self._sum(job.tiles_down * job.tiles_across * columns, job)
        self._finish(blocks_for((job.sources + job.targets) * columns * _WARP), job)


class TransportSpread(_Product):
    def __init__(self, device: Device, n_sources: int, n_targets: int, dtype: np.dtype) -> None:
        super().__init__(_transport_job(device, n_sources, n_targets), dtype, "native", 0)
        self._spread = device.kernel("spread_prices", self._variant)

    def _launch(self, columns: int) -> None:
        self._spread(self._job.tiles_down * self._job.tiles_across * columns, self._job)
