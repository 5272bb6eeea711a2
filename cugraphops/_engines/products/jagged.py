"""Lays a matrix out in the pieces and slices of products/jagged.cuh."""

from typing import Annotated, NamedTuple

import numpy as np

from ..._arrays.reductions import total
from ..._backends.cuda import Buffer, Cuda, Kernel, Offsets, Scalars, Struct
from ..._base.cache import bytes_of
from ..._base.records import INT32_MAX, Array, Csr
from ..csr.arguments import cut_rows, offset_bytes
from .prepared import OperandArgs

DIAGONALS, NO_DIAGONAL = 256, -(2**31)
_SLICE = 32
_SORTED_TOGETHER = 1024  # Pieces; few enough that their rows stay near one another.
_SAMPLED = 17  # One entry in this many is counted; a prime, so as not to keep step with the rows.
_LARGE = 1 << 25  # Entries. Below this, a product waits on its longest piece.


class MatrixArgs(Struct):
    indices: Buffer[np.int32]
    values: Scalars
    jagged_indices: Buffer[np.int32] | None = None
    jagged_slots: Buffer[np.uint8] | None = None  # In their place, with `diagonals`.
    diagonals: Buffer[np.int32] | None = None  # A hash table, and an entry that is set on overflow.
    jagged_values: Scalars
    ranks: Buffer[np.int32] | None = None  # Each column's, by use.
    ranking: Buffer[np.int32] | None = None  # The inverse.
    ranked_x: Scalars | None = None
    starts: Offsets  # Of the pieces, in `indices` and `values`.
    lengths: Buffer[np.uint8]
    destinations: Buffer[np.int32]  # A piece's row, or the complement of its partial sum's place.
    slices: Annotated[Buffer[np.int32], "Slice"]
    long_rows: Buffer[np.int32]
    long_starts: Buffer[np.int32]  # Of each long row's partial sums, and the last one's end.
    n_ranked: int = 0
    n_pieces: int
    n_long_rows: int


class CsrProductArgs(OperandArgs):
    a: MatrixArgs
    team: int = 0  # The threads that add up one long row's partial sums for one column.


_interleave = Kernel("products/csr.cu", "interleave", CsrProductArgs)


def _by_slice(gpu: Cuda, values: Array) -> Array:
    """A row for each slice, padded with zeros."""
    padded = gpu.zeros(-(-values.size // _SLICE) * _SLICE, values.dtype)
    padded[: values.size] = values
    return padded.reshape(-1, _SLICE)


def _piece_length(gpu: Cuda, matrix: Csr) -> int:
    usual = gpu.tuning.row_piece
    if matrix.longest_row <= 2 * usual:
        return 2 * usual  # Whole rows spare the second kernel.
    return usual if matrix.indices.size >= _LARGE else usual // 2


class _Pieces(NamedTuple):
    bounds: Array
    destinations: Array
    long_rows: Array
    long_starts: Array


def _pieces(gpu: Cuda, matrix: Csr) -> _Pieces:
    xp, longest = gpu.xp, _piece_length(gpu, matrix)
    bounds, rows = matrix.indptr, xp.arange(matrix.n_rows, dtype=np.int32)
    if matrix.longest_row <= longest:
        return _Pieces(bounds, rows, gpu.empty(0, np.int32), gpu.zeros(1, np.int32))
    more_rows, more_starts = cut_rows(gpu, matrix.indptr, longest)
    if rows.size + more_rows.size > INT32_MAX:
        raise ValueError(
            f"the matrix's {rows.size:,} rows make more than {INT32_MAX:,} pieces; split it by rows"
        )
    bounds = xp.sort(xp.concatenate([bounds, more_starts]))
    rows = xp.sort(xp.concatenate([rows, more_rows]))
    is_long = xp.diff(matrix.indptr) > longest
    is_part = is_long[rows]
    long_rows = xp.flatnonzero(is_long).astype(np.int32)
    long_starts = xp.searchsorted(rows[is_part], xp.append(long_rows, np.int32(matrix.n_rows)))
    destinations = xp.where(is_part, -xp.cumsum(is_part, dtype=np.int32), rows)
    return _Pieces(bounds, destinations, long_rows, long_starts.astype(np.int32))


def _sliced(gpu: Cuda, matrix: Csr) -> MatrixArgs:
    """With the jagged arrays still to be filled."""
    xp, (bounds, destinations, long_rows, long_starts) = gpu.xp, _pieces(gpu, matrix)
    starts, lengths = bounds[:-1], bounds[1:] - bounds[:-1]
    by_slice = _by_slice(gpu, lengths)
    slices = gpu.full((len(by_slice), 2), -1, np.int32)
    # Sorting costs a look-up a piece, which pays if threads would otherwise idle for longer.
    if _SLICE * total(by_slice.max(axis=1)) > 1.1 * matrix.indices.size + 4 * lengths.size:
        order = xp.argsort(xp.arange(lengths.size) // _SORTED_TOGETHER * 256 - lengths)
        starts, lengths, destinations = starts[order], lengths[order], destinations[order]
        by_slice = _by_slice(gpu, lengths)
    elif long_rows.size:
        has_parts = _by_slice(gpu, destinations).min(axis=1) < 0
        slices[:, 1] = xp.where(has_parts, -1, destinations[::_SLICE])
    else:
        slices[:, 1] = destinations[::_SLICE]
    lines = (by_slice.sum(axis=1) + (_SLICE - 1)) // _SLICE
    ends = xp.cumsum(lines)
    slices[:, 0] = ends - lines
    values: Array = matrix.weights
    return MatrixArgs(
        indices=matrix.indices,
        values=values,
        jagged_values=gpu.empty(_SLICE * int(ends[-1]), values.dtype),
        starts=starts,
        lengths=lengths.astype(np.uint8),
        destinations=destinations,
        slices=slices,
        long_rows=long_rows,
        long_starts=long_starts,
        n_pieces=lengths.size,
        n_long_rows=long_rows.size,
    )


def _put_hot_columns_first(gpu: Cuda, a: MatrixArgs, n: int) -> None:
    """Renumber the n columns by use, if a few of them hold many of the entries."""
    xp, tuning, m = gpu.xp, gpu.tuning, a.indices.size
    if m < tuning.ranked_entries or m < tuning.long_row * n:
        return
    uses = gpu.zeros(n, np.int32)
    xp.add.at(uses, a.indices[::_SAMPLED], np.int32(1))
    is_hot = uses > tuning.hub_degree * m // (_SAMPLED * n)
    if 4 * _SAMPLED * total(uses * is_hot) >= m:
        a.ranking, a.ranks = xp.argsort(-uses).astype(np.int32), gpu.empty(n, np.int32)
        a.ranks[a.ranking] = xp.arange(n, dtype=np.int32)
        a.ranked_x, a.n_ranked = gpu.empty(n, a.values.dtype.type), n


def lay_out(gpu: Cuda, matrix: Csr, macros: dict[str, str]) -> MatrixArgs:
    offsets = offset_bytes(matrix)
    gpu.require(bytes_of(matrix.indices, matrix.weights), "laying the matrix out for products")
    a = _sliced(gpu, matrix).define(OFFSET_BYTES=offsets, **macros)
    if matrix.indices.size >= gpu.tuning.diagonal_entries and not a.n_long_rows:
        banded = a.copy()
        banded.jagged_slots = gpu.empty(a.jagged_values.size, np.uint8)
        banded.diagonals = gpu.full(DIAGONALS + 1, NO_DIAGONAL, np.int32)
        _interleave(gpu, a.n_pieces, CsrProductArgs(a=banded))
        if int(banded.diagonals[-1]) == NO_DIAGONAL:
            return banded
        del banded
    _put_hot_columns_first(gpu, a, matrix.n_columns)
    a.jagged_indices = gpu.empty(a.jagged_values.size, np.int32)
    _interleave(gpu, a.n_pieces, CsrProductArgs(a=a))
    return a
