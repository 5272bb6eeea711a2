"""Lays a matrix out in the pieces and slices of jagged.cuh."""

from typing import Any, cast

import cupy
import numpy as np

from ..._backends.cuda import memory, signatures
from ..._backends.cuda.device import Device, Launch, address, blocks_for
from ..._backends.cuda.tuning import Tuning
from ..._base.records import INT32_MAX, Array, Csr, bytes_of
from ..csr.arguments import cut_rows

_SLICE = 32
_SORTED_TOGETHER = 1024  # Pieces; few enough that their rows stay near one another.
_SAMPLED = 17  # One entry in this many is counted; a prime, so as not to keep step with the rows.
_LARGE = 1 << 25  # Entries. Below this, a product waits on its longest piece.


def _by_slice(values: Array) -> Array:
    """A row for each slice, padded with zeros."""
    padded = cupy.zeros(-(-values.size // _SLICE) * _SLICE, values.dtype)
    padded[: values.size] = values
    return padded.reshape(-1, _SLICE)


def _piece_length(matrix: Csr, usual: int) -> int:
    if int(cupy.diff(matrix.indptr).max()) <= 2 * usual:
        return 2 * usual  # Whole rows spare the second kernel.
    return usual if matrix.indices.size >= _LARGE else usual // 2


def _is_ragged(lengths: Array, n_entries: int) -> bool:
    """Whether threads would idle long enough to repay sorting, which costs a look-up a piece."""
    steps = _SLICE * int(_by_slice(lengths).max(axis=1).sum())
    return steps > 1.1 * n_entries + 4 * lengths.size


def _layout(matrix: Csr, tuning: Tuning) -> dict[str, Array]:
    """The arrays of a Matrix, with the jagged ones still to be filled."""
    longest = _piece_length(matrix, tuning.row_piece)
    starts, rows = matrix.indptr, cupy.arange(matrix.n_rows, dtype=np.int32)
    tail_rows, tail_starts = cut_rows(matrix.indptr, longest)
    if rows.size + tail_rows.size > INT32_MAX:
        raise ValueError(
            f"the matrix's {rows.size:,} rows make more than {INT32_MAX:,} pieces; split it by rows"
        )
    if tail_rows.size:
        starts = cupy.sort(cupy.concatenate([starts, tail_starts]))
        rows = cupy.sort(cupy.concatenate([rows, tail_rows]))
    starts, lengths = starts[:-1], cupy.diff(starts)

    is_long = cupy.diff(matrix.indptr) > longest
    is_part = is_long[rows]
    long_rows = cupy.flatnonzero(is_long).astype(np.int32)
    long_starts = cupy.searchsorted(rows[is_part], cupy.append(long_rows, np.int32(matrix.n_rows)))
    destinations = cupy.where(is_part, -cupy.cumsum(is_part, dtype=np.int32), rows)

    slices = cupy.full((-(-rows.size // _SLICE), 2), -1, np.int32)
    if _is_ragged(lengths, matrix.indices.size):
        order = cupy.argsort(cupy.arange(rows.size) // _SORTED_TOGETHER * 256 - lengths)
        starts, lengths, destinations = starts[order], lengths[order], destinations[order]
    else:
        slices[:, 1] = cupy.where(_by_slice(is_part).any(axis=1), -1, rows[::_SLICE])
    lines = (_by_slice(lengths).sum(axis=1) + _SLICE - 1) // _SLICE
    ends = cupy.cumsum(lines)
    slices[:, 0] = ends - lines
    values: Array = matrix.weights
    return {
        "indices": matrix.indices,
        "values": values,
        "jagged_values": cupy.empty(_SLICE * int(ends[-1]), values.dtype),
        "starts": starts,
        "lengths": lengths.astype(np.uint8),
        "destinations": destinations,
        "slices": slices,
        "long_rows": long_rows,
        "long_starts": long_starts.astype(np.int32),
    }


def _hot_columns_first(matrix: Csr, tuning: Tuning) -> dict[str, Array]:
    """The arrays that renumber the columns by use, if a few of them hold many of the entries."""
    n, m = matrix.n_columns, matrix.indices.size
    if m < tuning.ranked_entries or m < tuning.long_row * n:
        return {}
    uses = cupy.zeros(n, np.int32)
    cupy.add.at(uses, matrix.indices[::_SAMPLED], np.int32(1))
    is_hot = uses > tuning.hub_degree * m // (_SAMPLED * n)
    if 4 * _SAMPLED * int((uses * is_hot).sum()) < m:
        return {}
    ranking = cupy.argsort(-uses).astype(np.int32)
    ranks, values = cupy.empty_like(ranking), cast(Array, matrix.weights)
    ranks[ranking] = cupy.arange(n, dtype=np.int32)
    return {"ranks": ranks, "ranking": ranking, "ranked_x": cupy.empty(n, values.dtype)}


def _filled(arrays: dict[str, Array], interleave: Launch) -> Any:
    view = signatures.Matrix(
        **{name: address(array) for name, array in arrays.items()},
        n_ranked=len(arrays.get("ranks", ())),
        n_pieces=arrays["lengths"].size,
        n_long_rows=arrays["long_rows"].size,
    )
    interleave(blocks_for(view.n_pieces), signatures.CsrProduct(view))
    return view


def prepare(device: Device, matrix: Csr, interleave: Launch) -> tuple[Any, dict[str, Array]]:
    """A Matrix, and the arrays that it points to."""
    tuning = device.tuning
    memory.require(bytes_of(matrix.indices, matrix.weights), "laying the matrix out for products")
    arrays = _layout(matrix, tuning)
    size = arrays["jagged_values"].size
    if matrix.indices.size >= tuning.diagonal_entries and not arrays["long_rows"].size:
        table = cupy.full(signatures.DIAGONALS + 1, signatures.NO_DIAGONAL, np.int32)
        banded = arrays | {"jagged_slots": cupy.empty(size, np.uint8), "diagonals": table}
        view = _filled(banded, interleave)
        if int(table[-1]) == signatures.NO_DIAGONAL:
            return view, banded
        del banded
    arrays |= _hot_columns_first(matrix, tuning) | {"jagged_indices": cupy.empty(size, np.int32)}
    return _filled(arrays, interleave), arrays
