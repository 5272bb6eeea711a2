"""Building validated `Csr` records from matrices, compressed rows and edge lists."""

import reprlib
import sys
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from . import _checks as checks
from ._arrays import (
    as_array,
    namespace,
    on_gpu,
    require_host_memory,
    require_memory,
    snapshot,
    to_backend,
)
from ._backends.base import Backend
from ._records import INT32_MAX, Array, Csr

EDGE_VALUES = ("weights", "kinds", "call_sites")


def is_cupy_sparse(matrix: Any) -> bool:
    module = sys.modules.get("cupyx.scipy.sparse")
    return module is not None and module.issparse(matrix)


def matrix_on_gpu(matrix: Any) -> bool:
    return is_cupy_sparse(matrix) or on_gpu(matrix)


def _offset_type(n_entries: int) -> type:
    return np.int32 if n_entries <= INT32_MAX else np.int64


def _checked_copy(array: Array, name: str, highest: int, dtype: type, backend: Backend) -> Array:
    """Upload before checking, because a GPU checks faster than the host can read."""
    if array.dtype.kind not in "iu":
        array = checks.integers(array, name, 0, highest)
    return checks.integers(snapshot(array, backend), name, 0, highest).astype(dtype, copy=False)


def from_rows(indptr: Any, indices: Any, n_columns: int | None, backend: Backend) -> Csr:
    """Validate and copy compressed rows, which are square if `n_columns` is None."""
    indptr, indices = checks.vector(indptr, "indptr"), checks.vector(indices, "indices")
    if not indptr.size:
        raise ValueError("indptr is empty; pass one offset per row and one more, starting with 0")
    n_rows = checks.dimension(indptr.size - 1, "the number of rows in indptr")
    n_columns = n_rows if n_columns is None else n_columns
    indptr = _checked_copy(indptr, "indptr", indices.size, _offset_type(indices.size), backend)
    first, last = int(indptr[0]), int(indptr[-1])
    if (first, last) != (0, indices.size):
        raise ValueError(
            f"indptr runs from {first} to {last}; make it run from 0 to len(indices), "
            f"{indices.size}"
        )
    lengths = indptr[1:] - indptr[:-1]
    if n_rows and int(lengths.min()) < 0:
        row = int(lengths.argmin())
        raise ValueError(
            f"indptr falls from {int(indptr[row])} to {int(indptr[row + 1])} at row {row}; "
            "offsets must never decrease"
        )
    indices = _checked_copy(indices, "indices", n_columns - 1, np.int32, backend)
    return Csr(indptr, indices, n_columns)


def from_grouped(
    rows: Array, columns: Array, shape: tuple[int, int], backend: Backend, **values: Array | None
) -> Csr:
    """Compress valid int32 entries whose rows are ascending."""
    indptr = backend.xp.searchsorted(rows, backend.xp.arange(shape[0] + 1, dtype=np.int32))
    return Csr(indptr.astype(_offset_type(rows.size)), columns, shape[1], **values)


def from_entries(
    rows: Array, columns: Array, shape: tuple[int, int], backend: Backend, **values: Array | None
) -> Csr:
    """Group valid int32 entries by row, keeping their order within a row."""
    require_memory(
        backend,
        16 * shape[0] + 24 * rows.size,
        f"grouping {rows.size:,} entries into {shape[0]:,} rows",
        "number the nodes from 0 without large gaps, or use a backend with more memory",
    )
    order = backend.xp.argsort(rows, kind="stable")
    ordered = {name: None if array is None else array[order] for name, array in values.items()}
    return from_grouped(rows[order], columns[order], shape, backend, **ordered)


def entry_rows(csr: Csr, backend: Backend) -> Array:
    """The row of each entry."""
    xp = backend.xp
    return xp.repeat(xp.arange(csr.n_rows, dtype=np.int32), xp.diff(csr.indptr))


def transposed(matrix: Csr, backend: Backend) -> Csr:
    """The transpose with its weights, in the same order on every run."""
    shape = (matrix.n_columns, matrix.n_rows)
    rows = entry_rows(matrix, backend)
    return from_entries(matrix.indices, rows, shape, backend, weights=matrix.weights)


def both_ways(graph: Csr, backend: Backend) -> Csr:
    """Add the reverse of each edge that is not a self loop."""
    xp = backend.xp
    tails, heads = entry_rows(graph, backend), graph.indices
    links = xp.flatnonzero(tails != heads)
    values = {}
    for name in EDGE_VALUES:
        if (array := getattr(graph, name)) is not None:
            mirrored = -array[links] if name == "call_sites" else array[links]
            values[name] = xp.concatenate([array, mirrored])
    rows, columns = xp.concatenate([tails, heads[links]]), xp.concatenate([heads, tails[links]])
    return from_entries(rows, columns, (graph.n_rows, graph.n_rows), backend, **values)


def _is_canonical(csr: Csr, backend: Backend) -> bool:
    """Whether every row is strictly ascending."""
    in_order = backend.xp.ones(csr.indices.size + 1, np.bool_)
    in_order[1:-1] = csr.indices[1:] > csr.indices[:-1]
    in_order[csr.indptr] = True
    return bool(in_order.all())


def merged(csr: Csr, backend: Backend, *, summed: bool) -> Csr:
    """Sorted rows with one entry per pair: the sum of its float64 weights, or the lightest."""
    if _is_canonical(csr, backend):
        return csr
    xp, weights = backend.xp, csr.weights
    pairs = entry_rows(csr, backend).astype(np.int64) * csr.n_columns + csr.indices
    if weights is None or summed:
        order = xp.argsort(pairs, kind="stable")
    else:
        order = xp.argsort(weights, kind="stable")  # NaN sorts last.
        order = order[xp.argsort(pairs[order], kind="stable")]
    is_first = xp.diff(pairs[order], prepend=-1) != 0
    firsts = xp.flatnonzero(is_first)
    if weights is not None and summed and firsts.size < order.size:
        # A product with 1 adds up each run in a fixed order, which a scatter would not.
        bounds = xp.append(firsts, order.size).astype(_offset_type(order.size))
        runs = Csr(bounds, xp.zeros(order.size, np.int32), 1, weights[order])
        weights = xp.empty(firsts.size)
        backend.csr_product(runs, "native")(xp.ones(1), weights)
    elif weights is not None:
        weights = weights[order[firsts]]
    indptr = xp.searchsorted(firsts, csr.indptr.astype(np.int64)).astype(_offset_type(firsts.size))
    return Csr(indptr, csr.indices[order[firsts]], csr.n_columns, weights)


def from_matrix(matrix: Any, backend: Backend, *, square: bool, weighted: bool = True) -> Csr:
    """Validate and copy a SciPy or CuPy sparse matrix, or a dense array."""
    is_sparse = sparse.issparse(matrix) or is_cupy_sparse(matrix)
    if not is_sparse:
        dense = as_array(matrix, "matrix")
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
    rows, columns = namespace(matrix).nonzero(matrix)
    weights = to_backend(matrix[rows, columns], backend) if weighted else None
    rows, columns = (to_backend(ends.astype(np.int32), backend) for ends in (rows, columns))
    return from_entries(rows, columns, shape, backend, weights=weights)


def _with_stored_zeros(diagonals: Any) -> Any:
    """A DIA matrix as CSR. Its conversion drops zeros, so positions go through in their place."""
    xp, values = namespace(diagonals.data), diagonals.data
    positions = xp.arange(1.0, values.size + 1).reshape(values.shape)
    matrix = type(diagonals)((positions, diagonals.offsets), shape=diagonals.shape).tocsr()
    matrix.data = values.ravel()[matrix.data.astype(np.int64) - 1]
    return matrix


def _from_sparse(matrix: Any, backend: Backend, weighted: bool) -> Csr:
    # The libraries' conversions trust a matrix's indices, so those are checked first.
    if matrix.format == "coo":
        checks.integers(matrix.row, "matrix.row", 0, matrix.shape[0] - 1)
        checks.integers(matrix.col, "matrix.col", 0, matrix.shape[1] - 1)
    elif matrix.format == "bsr":
        matrix = matrix.copy()
        matrix.check_format(full_check=True)
    elif matrix.format == "dia":
        matrix = _with_stored_zeros(matrix)
    if matrix.format not in ("csr", "csc"):
        what, needed = f"a matrix of shape {matrix.shape}", 16 * matrix.shape[0] + 24 * matrix.nnz
        require_host_memory(backend, needed, what, "number the rows from 0 without large gaps")
        matrix = matrix.tocsr()
    n_rows, n_columns = matrix.shape if matrix.format == "csr" else matrix.shape[::-1]
    indptr = checks.vector(matrix.indptr, "matrix.indptr", n_rows + 1, "row and one more")
    stored = slice(int(indptr[-1]))  # The arrays may have spare room at their ends.
    csr = from_rows(indptr, matrix.indices[stored], n_columns, backend)
    weights = checks.vector(matrix.data[stored], "matrix.data", csr.indices.size, "index")
    if weighted:
        csr = replace(csr, weights=snapshot(checks.numbers(weights, "matrix"), backend))
    return csr if matrix.format == "csr" else transposed(csr, backend)
