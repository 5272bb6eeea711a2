"""Validated copies of callers' matrices and compressed rows, as `Csr` records."""

import reprlib
import sys
from typing import Any

import numpy as np
from scipy import sparse

from .._arrays import checks, floats, interop
from .._arrays.interop import snapshot, to_backend
from .._arrays.reductions import any_set
from .._backends.backend import Backend
from .._base.records import Array, Csr, offset_type
from .._engines.csr.building import from_entries, transposed
from .._engines.csr.rows import survey
from .labels import aligned_matrix
from .networkx_graphs import is_networkx

_COUNTED_AT_ONCE = 1 << 26


def is_cupy_sparse(matrix: Any) -> bool:
    module = sys.modules.get("cupyx.scipy.sparse")
    return module is not None and module.issparse(matrix)


def matrix_on_gpu(matrix: Any) -> bool:
    return is_cupy_sparse(matrix) or interop.on_gpu(matrix)


def _check_rows(indptr: Array, indices: Array, n_columns: int) -> tuple[Array, Array]:
    """The arrays as numbers, with no copy, if they are sound compressed rows."""
    indptr = checks.integers(indptr, "indptr", 0, indices.size)
    first, last = int(indptr[0]), int(indptr[-1])
    if (first, last) != (0, indices.size):
        remedy = f"make it run from 0 to len(indices), {indices.size}"
        raise ValueError(f"indptr runs from {first} to {last}; {remedy}")
    if any_set(falls := indptr[1:] < indptr[:-1]):
        row = int(falls.argmax())
        cause = f"indptr falls from {int(indptr[row])} to {int(indptr[row + 1])} at row {row}"
        raise ValueError(f"{cause}; offsets must never decrease")
    return indptr, checks.integers(indices, "indices", 0, n_columns - 1)


def from_rows(
    indptr: Any,
    indices: Any,
    n_columns: int | None,
    backend: Backend,
    value_bytes: int,
    weights: Array | None = None,
) -> Csr:
    """Validate and copy compressed rows, which are square if `n_columns` is None.

    There must be room for `value_bytes` more, which the caller goes on to copy or gives as
    `weights`.
    """
    indptr, indices = checks.vector(indptr, "indptr"), checks.vector(indices, "indices")
    if not indptr.size:
        raise ValueError("indptr is empty; pass one offset per row and one more, starting with 0")
    n_rows = checks.dimension(indptr.size - 1, "the number of rows in indptr")
    n_columns = n_rows if n_columns is None else n_columns
    needed = 2 * indptr.nbytes + 4 * indices.size + value_bytes
    what = f"a copy of {n_rows:,} rows with {indices.size:,} entries"
    backend.require(needed, what, "free some, or use a backend with more memory")

    def moved(array: Array, dtype: type) -> Array:
        """Before they are checked, because a GPU checks faster than the host can read."""
        if array.dtype == dtype:
            return snapshot(array, backend)
        return to_backend(array, backend) if array.dtype.kind in "iu" else array

    offsets = offset_type(indices.size)
    arrays = [indptr, indices, *([] if weights is None else [weights])]
    are_plain = indptr.dtype == offsets and indices.dtype == np.int32
    if are_plain and backend.on_gpu and not any(map(interop.is_cupy, arrays)):
        indptr, indices, *values = backend.upload_all(arrays)
    else:
        indptr, indices = moved(indptr, offsets), moved(indices, np.int32)
        values = [snapshot(each, backend) for each in arrays[2:]]
    rows = Csr(indptr, indices, n_columns, *values)
    if are_plain and (longest := survey(backend, rows)) is not None:
        rows.rows_cache.get("longest", lambda: longest)
        return rows
    indptr, indices = _check_rows(indptr, indices, n_columns)
    indptr = to_backend(indptr.astype(offsets, copy=False), backend)
    return Csr(
        indptr, to_backend(indices.astype(np.int32, copy=False), backend), n_columns, *values
    )


def _compressed(matrix: Any) -> tuple[Array, Array, Array, int]:
    """A CSR or CSC matrix's arrays, without any spare room at their ends, and its row's length."""
    n_rows, n_columns = matrix.shape if matrix.format == "csr" else matrix.shape[::-1]
    indptr = checks.vector(matrix.indptr, "matrix.indptr", n_rows + 1, "row and one more")
    indices = matrix.indices[: int(indptr[-1])]
    values = checks.vector(matrix.data[: indices.size], "matrix.data", indices.size, "index")
    return indptr, indices, values, n_columns


def check_indices(matrix: Any) -> None:
    """Refuse a sparse matrix in which the libraries, who trust it, would read out of bounds."""
    if matrix.format == "coo":
        checks.integers(matrix.row, "matrix.row", 0, matrix.shape[0] - 1)
        checks.integers(matrix.col, "matrix.col", 0, matrix.shape[1] - 1)
    elif matrix.format == "bsr":
        matrix.copy().check_format(full_check=True)
    elif matrix.format in ("csr", "csc"):
        indptr, indices, _, n_columns = _compressed(matrix)
        _check_rows(indptr, indices, n_columns)


def _require_room_to_list(dense: Array, home: Backend) -> None:
    """Counts in blocks, so that a huge array is refused early and Ctrl-C is answered."""
    rows, count = _COUNTED_AT_ONCE // max(dense.shape[1], 1) + 1, 0
    for first in range(0, len(dense), rows):
        count += int(interop.namespace(dense).count_nonzero(dense[first : first + rows]))
        what = f"listing the matrix's first {count:,} non-zero entries"
        home.require((24 + dense.itemsize) * count, what, "pass a sparse matrix with fewer")


def from_matrix(matrix: Any, backend: Backend, *, square: bool, weighted: bool = True) -> Csr:
    """Validate and copy a SciPy or CuPy sparse matrix, or a dense array.

    A `square` matrix is a graph's, and is read as `scipy.sparse.csgraph` reads it.
    """
    is_sparse = sparse.issparse(matrix) or is_cupy_sparse(matrix)
    if not is_sparse:
        if is_networkx(matrix):
            raise TypeError("this is a NetworkX graph; convert it with Graph.from_networkx")
        dense = interop.as_array(aligned_matrix(matrix) if square else matrix, "matrix")
        if not dense.ndim or dense.dtype.kind in "OSTU":
            raise TypeError(
                f"the matrix or graph is {reprlib.repr(matrix)}; pass a sparse or dense matrix of "
                "numbers, or give an edge list to Graph.from_edges"
            )
        matrix = checks.numbers(dense, "matrix")
    shape = matrix.shape
    if len(shape) != 2 or (square and shape[0] != shape[1]):
        wanted = "square matrix, or use Graph.from_edges" if square else "two-dimensional matrix"
        raise ValueError(f"matrix has shape {shape}; pass a {wanted}")
    checks.dimension(max(shape), f"a side of matrix, of shape {shape},")
    if is_sparse:
        return _from_sparse(matrix, backend, weighted)
    _require_room_to_list(matrix, interop.result_home(backend, interop.is_cupy(matrix)))
    xp = interop.namespace(matrix)
    rows, columns = xp.nonzero(floats.is_nonzero(matrix))
    if square and matrix.dtype.kind in "fc":
        finite = xp.isfinite(matrix[rows, columns])
        rows, columns = rows[finite], columns[finite]
    weights = to_backend(matrix[rows, columns], backend) if weighted else None
    rows, columns = (to_backend(ends.astype(np.int32), backend) for ends in (rows, columns))
    return from_entries(rows, columns, shape, backend, weights=weights)


def summed(entries: Any) -> Any:
    """A COO matrix as CSR, in a wider type if the sum of repeated integers would wrap round."""

    def as_csr(dtype: Any) -> Any:
        values = entries.data.astype(dtype, copy=False)
        return type(entries)((values, (entries.row, entries.col)), shape=entries.shape).tocsr()

    matrix = floats.to_csr(entries)
    if matrix.dtype.kind not in "iu" or matrix.nnz == entries.nnz:
        return matrix
    rounded = as_csr(np.float64)
    lowest, highest = float(rounded.data.min()), float(rounded.data.max())
    for dtype in (matrix.dtype, np.int64):
        if np.iinfo(dtype).min <= lowest and highest < np.iinfo(dtype).max + 1:
            return matrix if dtype == matrix.dtype else as_csr(dtype)
    return rounded


def _from_sparse(matrix: Any, backend: Backend, weighted: bool) -> Csr:
    if matrix.format not in ("csr", "csc"):
        check_indices(matrix)
        what, needed = f"a matrix of shape {matrix.shape}", 16 * matrix.shape[0] + 24 * matrix.nnz
        home = interop.result_home(backend, is_cupy_sparse(matrix))
        home.require(needed, what, "number the rows from 0 without large gaps")
        matrix = summed(matrix) if matrix.format == "coo" else floats.to_csr(matrix)
    indptr, indices, weights, n_columns = _compressed(matrix)
    values = checks.numbers(weights, "matrix") if weighted else None
    csr = from_rows(indptr, indices, n_columns, backend, weighted * weights.nbytes, values)
    return csr if matrix.format == "csr" else transposed(csr, backend)
