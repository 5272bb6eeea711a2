"""The product of two sparse matrices."""

from dataclasses import replace
from itertools import pairwise
from typing import Annotated

import numpy as np

from ..._arrays import floats
from ..._arrays.reductions import all_set
from ..._backends.backend import Backend, Operation
from ..._backends.cuda import Buffer, Cuda, Kernel, Scalars, Struct
from ..._backends.cuda.kernels import BLOCK
from ..._base.records import Array, Csr, offset_type
from ..csr.arguments import GraphArgs, graph_args
from .prepared import Unaccelerated, arithmetic

_WARP = 32
_GROUP_COLUMNS, _GROUP_BYTES = _WARP * _WARP, 8 * _WARP + 4  # Of one word of a bitmap's top level.
_BLOCKS_PER_MULTIPROCESSOR = 6
_BITMAP_BYTES = 4 << 30  # Of all the warps, and at most a quarter of what is free.
_LONGEST_ROW = 1 << 25  # Of the right matrix, so that a warp counts its terms in 32 bits.
_TERMS_AT_ONCE = 1 << 31  # So that Ctrl-C is answered.


@Operation
def sparse_product(backend: Backend, left: Csr, right: Csr) -> Csr:
    """`left @ right` with sorted rows and no zeros. Their `weights` have one dtype of the four."""
    found = Unaccelerated(left.as_scipy(left.weights)) @ right.as_scipy(right.weights)
    found.sort_indices()
    indptr = found.indptr.astype(offset_type(found.nnz), copy=False)
    return Csr(indptr, found.indices.astype(np.int32, copy=False), right.n_columns, found.data)


class SparseProductArgs(Struct):
    left: GraphArgs
    right: GraphArgs
    left_values: Scalars
    right_values: Scalars
    words: Annotated[Buffer[np.uint64], "Word"]
    in_use: Buffer[np.uint32]
    starts: Buffer[np.int64]  # Of the result's rows. At first each holds the previous row's length.
    columns: Buffer[np.int32] | None = None
    values: Scalars | None = None
    groups: int  # The length of each warp's `in_use`.
    first_row: int = 0
    stop_row: int = 0


_count_columns = Kernel("products/sparse.cu", "count_columns", SparseProductArgs)
_add_terms = Kernel("products/sparse.cu", "add_terms", SparseProductArgs)


def _batches(gpu: Cuda, left: Csr, right: Csr) -> list[int]:
    """The bounds of runs of rows that each have a limited number of terms."""
    if left.indices.size * right.longest_row <= _TERMS_AT_ONCE:
        return [0, left.n_rows]
    xp = gpu.xp
    through = xp.cumsum(xp.diff(right.indptr)[left.indices], dtype=np.int64)
    entries = xp.searchsorted(through, xp.arange(0, int(through[-1]), _TERMS_AT_ONCE)[1:])
    rows = xp.searchsorted(left.indptr.astype(np.int64), entries)
    return sorted({0, *rows.tolist(), left.n_rows})


def without_zeros(matrix: Csr, backend: Backend) -> Csr:
    values: Array = matrix.weights
    if all_set(is_kept := floats.is_nonzero(values)):
        return matrix
    kept = backend.xp.flatnonzero(is_kept)
    indptr = backend.xp.searchsorted(kept, matrix.indptr.astype(np.int64))
    indptr = indptr.astype(offset_type(kept.size))
    return Csr(indptr, matrix.indices[kept], matrix.n_columns, values[kept])


@sparse_product.on(Cuda)
def _(gpu: Cuda, left: Csr, right: Csr) -> Csr:
    left_values: Array = left.weights
    right_values: Array = right.weights
    dtype, n_rows = left_values.dtype, left.n_rows
    if not left.indices.size or not right.indices.size:
        return Csr(
            gpu.zeros(n_rows + 1, offset_type(0)),
            left.indices[:0],
            right.n_columns,
            left_values[:0],
        )
    if right.longest_row > _LONGEST_ROW:
        raise MemoryError(
            f"a row of the right matrix has {right.longest_row:,} entries, beyond the "
            f"{_LONGEST_ROW:,} that a sparse product on the GPU takes; split it by columns"
        )
    if left.indptr.dtype != right.indptr.dtype:
        left, right = (replace(each, indptr=each.indptr.astype(np.int64)) for each in (left, right))
    groups, per_block = -(-right.n_columns // _GROUP_COLUMNS), BLOCK // _WARP
    room = min(_BITMAP_BYTES, gpu.free_bytes() // 4) // (per_block * groups * _GROUP_BYTES)
    blocks = min(
        _BLOCKS_PER_MULTIPROCESSOR * gpu.multiprocessors, -(-n_rows // per_block), room or 1
    )
    job = SparseProductArgs(
        left=graph_args(left),
        right=graph_args(right),
        left_values=left_values,
        right_values=right_values,
        words=gpu.zeros(blocks * per_block * groups * _WARP, np.uint64),
        in_use=gpu.zeros(blocks * per_block * groups, np.uint32),
        starts=gpu.zeros(n_rows + 1, np.int64),
        groups=groups,
    ).define(**arithmetic(dtype, "native"))
    bounds = _batches(gpu, left, right)

    def run(kernel: Kernel[SparseProductArgs]) -> None:
        for job.first_row, job.stop_row in pairwise(bounds):
            kernel(gpu, blocks * BLOCK, job)
            gpu.synchronize()

    run(_count_columns)
    job.starts = gpu.xp.cumsum(job.starts)
    size = int(job.starts[-1])
    what = f"a sparse product of {size:,} entries"
    gpu.require((5 + dtype.itemsize) * size, what, "multiply a block of rows at a time")
    columns, values = gpu.empty(size, np.int32), gpu.zeros(size, dtype.type)
    job.columns, job.values = columns, values
    run(_add_terms)
    return without_zeros(
        Csr(job.starts.astype(offset_type(size)), columns, right.n_columns, values), gpu
    )
