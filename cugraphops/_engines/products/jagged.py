"""Lays a matrix out in the pieces and slices of products/jagged.cuh."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any

import numpy as np

from ..._arrays.reductions import total
from ..._backends.cuda import Buffer, Cuda, Kernel, Offsets, Scalars, Struct
from ..._backends.cuda.kernels import LARGE_BLOCK
from ..._base.cache import bytes_of
from ..._base.records import INT32_MAX, Array, Csr
from ..csr.arguments import GraphArgs, graph_args, offset_bytes
from ..scans import sum_prefixes
from .prepared import OperandArgs

DIAGONALS, NO_DIAGONAL = 256, -(2**31)
_SLICE = 32
_SAMPLED = 17  # One entry in this many is counted; a prime, so as not to keep step with the rows.
_PEEKED = 1024  # Values, which show whether halving them is worth a try.
_LARGE = 1 << 25  # Entries. Below this, a product waits on its longest piece.


class SlicesArgs(Struct):
    starts: Offsets | None = None  # Of the pieces, in the matrix's own arrays.
    lengths: Buffer[np.uint8] | None = None
    # A piece's row, or the complement of its partial sum's place.
    destinations: Buffer[np.int32] | None = None
    slices: Annotated[Buffer[np.int32], "Slice"] | None = None
    long_rows: Buffer[np.int32] | None = None
    long_starts: Buffer[np.int32] | None = None  # Of their partial sums, and the last one's end.
    n_pieces: int = 0


class SlicingArgs(SlicesArgs):
    graph: GraphArgs
    counts: Buffer[np.int64] | None = None  # The long rows and the cuts before each row, by half.
    middles: Buffer[np.int32] | None = None  # The column in the middle of each piece.
    order: Buffer[np.int64] | None = None  # Of the pieces, if not by row.
    lines: Buffer[np.int32]  # That the slices take in all.
    length: int  # The most of a piece.


class MatrixArgs(SlicesArgs):
    indices: Buffer[np.int32]
    values: Scalars
    jagged_indices: Buffer[np.int32] | None = None
    jagged_slots: Buffer[np.uint8] | None = None  # In their place, with `diagonals`.
    diagonals: Buffer[np.int32] | None = None  # A hash table.
    jagged_values: Scalars | None = None
    high_words: Buffer[np.int32] | None = None  # In their place.
    has_failed: Buffer[np.int32] | None = None  # Set if the slots or the words cannot hold it.
    ranks: Buffer[np.int32] | None = None  # Each column's, by use.
    ranking: Buffer[np.int32] | None = None  # The inverse.
    ranked_x: Scalars | None = None
    n_ranked: int = 0
    n_long_rows: int


class CsrProductArgs(OperandArgs):
    a: MatrixArgs
    team: int = 0  # The threads that add up one long row's partial sums for one column.


_count_pieces = Kernel("products/slices.cu", "count_pieces", SlicingArgs)
_locate_pieces = Kernel("products/slices.cu", "locate_pieces", SlicingArgs)
_slice_pieces = Kernel("products/slices.cu", "slice_pieces", SlicingArgs, LARGE_BLOCK)
_interleave = Kernel("products/csr.cu", "interleave", CsrProductArgs)


def _piece_length(gpu: Cuda, matrix: Csr) -> int:
    usual = gpu.tuning.row_piece
    if matrix.longest_row <= 2 * usual:
        return 2 * usual  # Whole rows spare the second kernel.
    return usual if matrix.indices.size >= _LARGE else usual // 2


def _has_narrow_pieces(gpu: Cuda, matrix: Csr) -> bool:
    """Whether the cache holds the stretch of x that a long row's piece spans, but not the whole.

    The pieces are then taken by column, so that neighbouring threads read the same stretch.
    """
    m, length, cached = matrix.indices.size, _piece_length(gpu, matrix), gpu.tuning.cached_columns
    if m < gpu.tuning.ranked_entries or matrix.longest_row <= length:
        return False
    return length * matrix.n_rows * matrix.n_columns / m < cached < matrix.n_columns


def _sliced(gpu: Cuda, matrix: Csr) -> tuple[MatrixArgs, int]:
    """The layout without its jagged arrays, and their size."""
    n, length, cuts, n_long_rows = matrix.n_rows, _piece_length(gpu, matrix), 0, 0
    job = SlicingArgs(graph=graph_args(matrix), lines=gpu.zeros(1, np.int32), length=length)
    if matrix.longest_row > length:
        job.counts = counts = gpu.zeros(n + 1, np.int64)
        _count_pieces(gpu, n, job)
        sum_prefixes(gpu, counts)
        n_long_rows, cuts = divmod(int(counts[-1]), 1 << 32)
    if (n_pieces := n + cuts) > INT32_MAX:
        raise ValueError(
            f"the matrix's {n:,} rows make more than {INT32_MAX:,} pieces; split it by rows"
        )
    arrays: dict[str, Any] = {
        "starts": gpu.empty(n_pieces, matrix.indptr.dtype),
        "lengths": gpu.empty(n_pieces, np.uint8),
        "destinations": gpu.empty(n_pieces, np.int32),
        "slices": gpu.empty((-(-n_pieces // _SLICE), 2), np.int32),
        "long_rows": gpu.empty(n_long_rows, np.int32),
        "long_starts": gpu.zeros(n_long_rows + 1, np.int32),
        "n_pieces": n_pieces,
    }
    for name, value in arrays.items():
        setattr(job, name, value)
    if _has_narrow_pieces(gpu, matrix):
        job.middles = gpu.empty(n_pieces, np.int32)
        _locate_pieces(gpu, n_pieces, job)
        job.order = gpu.xp.argsort(job.middles, kind="stable")
    _slice_pieces(gpu, n_pieces, job)
    values: Array = matrix.weights
    a = MatrixArgs(indices=matrix.indices, values=values, n_long_rows=n_long_rows, **arrays)
    return a, _SLICE * int(job.lines[0])


def _put_hot_columns_first(gpu: Cuda, a: MatrixArgs, n: int) -> None:
    """Renumber the n columns by use, if a few of them hold many of the entries."""
    xp, tuning, m = gpu.xp, gpu.tuning, a.indices.size
    if m < tuning.ranked_entries or m < tuning.long_row * n or n <= tuning.cached_columns:
        return
    uses = gpu.zeros(n, np.int32)
    xp.add.at(uses, a.indices[::_SAMPLED], np.int32(1))
    is_hot = uses > tuning.hub_degree * m // (_SAMPLED * n)
    if 4 * _SAMPLED * total(uses * is_hot) >= m:
        a.ranking, a.ranks = xp.argsort(-uses).astype(np.int32), gpu.empty(n, np.int32)
        a.ranks[a.ranking] = xp.arange(n, dtype=np.int32)
        a.ranked_x, a.n_ranked = gpu.empty(n, a.values.dtype.type), n


def _filled(gpu: Cuda, sliced: MatrixArgs, arrays: dict[str, Array]) -> MatrixArgs | None:
    """With these arrays, unless they are a compact form that the matrix does not suit."""
    a = sliced.copy()
    for name, array in arrays.items():
        setattr(a, name, array)
    _interleave(gpu, a.n_pieces, CsrProductArgs(a=a))
    return None if a.has_failed is not None and int(a.has_failed[0]) else a


def _forms(gpu: Cuda, matrix: Csr, a: MatrixArgs, size: int) -> Iterator[dict[str, Array]]:
    """The jagged arrays to try in turn. The last suit any matrix."""
    tuning, m, values = gpu.tuning, matrix.indices.size, a.values
    if m >= tuning.diagonal_entries and not a.n_long_rows:
        yield {
            "jagged_slots": gpu.empty(size, np.uint8),
            "diagonals": gpu.upload(np.full(DIAGONALS, NO_DIAGONAL, np.int32)),
            "jagged_values": gpu.empty(size, values.dtype.type),
            "has_failed": gpu.zeros(1, np.int32),
        }
    if not _has_narrow_pieces(gpu, matrix):
        _put_hot_columns_first(gpu, a, matrix.n_columns)
    indices = {"jagged_indices": gpu.empty(size, np.int32)}
    may_halve = m >= tuning.halved_entries and values.dtype == np.float64
    if may_halve and not gpu.download(values[:_PEEKED]).view(np.int32)[::2].any():
        yield indices | {
            "high_words": gpu.empty(size, np.int32),
            "has_failed": gpu.zeros(1, np.int32),
        }
    yield indices | {"jagged_values": gpu.empty(size, values.dtype.type)}


def lay_out(gpu: Cuda, matrix: Csr, macros: dict[str, str]) -> MatrixArgs:
    offsets = offset_bytes(matrix)
    gpu.require(bytes_of(matrix.indices, matrix.weights), "laying the matrix out for products")
    a, size = _sliced(gpu, matrix)
    forms = _forms(gpu, matrix, a.define(OFFSET_BYTES=offsets, **macros), size)
    # Unlike a loop's variable, `map` lets go of a failed form before the next is allocated.
    return next(each for each in map(partial(_filled, gpu, a), forms) if each is not None)
