"""The linear operators: a stored sparse matrix, and the matrix-free transport constraints."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from .._arrays import checks, floats
from .._arrays.interop import deliver, result_home
from .._backends.dispatch import select
from .._base import stats
from .._base.records import Array, Csr, Product
from .._engines.csr.building import from_entries, merged, transposed
from .._engines.csr.rows import entry_rows
from .._engines.products.csr import csr_product
from .._engines.products.sparse import sparse_product
from .._engines.products.transport import transport_spread, transport_sums
from . import matrices
from .graph import Graph, views_of
from .linear import Operator, checked_dtype
from .views import Views

_PICKLE_VERSION = 1


def _summable(matrix: Any) -> Any:
    """Repeated COO entries must add up as numbers, not wrap around in a small integer type."""
    if sparse.issparse(matrix) and matrix.format == "coo" and matrix.dtype.kind in "biu":
        return sparse.coo_array((matrix.data.astype(np.float64), matrix.coords), matrix.shape)
    return matrix


def _adjacency(views: Views) -> Csr:
    """Not one of the graph's views, whose weights are always float64."""
    stored, backend = views.stored, views.backend
    rows = Csr(stored.indptr, stored.indices, stored.n_columns, stored.weights)
    rows = merged(transposed(rows, backend) if views.reversed else rows, backend, summed=False)
    return (
        replace(rows, weights=backend.xp.ones(rows.indices.size)) if rows.weights is None else rows
    )


class CsrOperator(Operator):
    """A copy of a matrix, as a `LinearOperator` for SciPy's and CuPy's iterative solvers.

    An operand may be on the CPU or the GPU, and the result is left where the operand was. Products
    promote types as NumPy does. The first product with the transpose makes a transposed copy.

    Parameters
    ----------
    matrix : sparse matrix, array_like or Graph
        A two-dimensional matrix of any shape: a SciPy or CuPy sparse matrix, or a dense array. A
        `Graph` stands for its `to_scipy()`, and shares its memory where it can.
    dtype : dtype, optional
        One of float32, float64, complex64 and complex128. The default is the matrix's own, but
        integers and booleans become float64, and float16 becomes float32.
    precision : {"native", "df64"}, default "native"
        `"df64"` carries float32 products and sums in pairs of floats, and rounds once at the end.
        It needs a float32 operator, and a float64 operand promotes the product to plain float64.
    backend : str, optional
        The backend to use, such as `"cuda"` or `"numpy"`. The default is that of the innermost
        `use_backend`, else the variable `CUGRAPHOPS_BACKEND`, else `"auto"`. For a `Graph` it is
        the graph's.

    Raises
    ------
    ValueError
        If the matrix is not two-dimensional or has an index out of range, or if `precision` is
        unknown or does not suit the dtype.
    TypeError
        If the matrix does not hold numbers, or if `dtype` is not one of the four or would drop an
        imaginary part.
    MemoryError
        If the matrix does not fit in the backend's memory.
    BackendUnavailableError
        If the backend that was asked for cannot run here.

    Examples
    --------
    >>> row = np.array([[1e8, 1, -1e8]], np.float32)
    >>> (cgo.CsrOperator(row, precision="df64") @ np.ones(3, np.float32)).tolist()
    [1.0]
    """

    __module__ = "cugraphops"

    def __init__(
        self,
        matrix: Any,
        *,
        dtype: Any = None,
        precision: str = "native",
        backend: str | None = None,
    ) -> None:
        views = views_of(matrix) if isinstance(matrix, Graph) else None
        chosen = views.backend if views and backend is None else select(backend)
        with chosen.activate():
            if views and views.backend is chosen:
                stored = _adjacency(views)
            else:
                given = matrix.to_scipy() if views else _summable(matrix)
                stored = matrices.from_matrix(given, chosen, square=False)
            values: Array = stored.weights
            if dtype is None:
                dtype = values.dtype if values.dtype.kind in "fc" else np.float64
            dtype = checked_dtype(dtype, precision)
            if values.dtype.kind == "c" and dtype.kind != "c":
                raise TypeError(f"dtype {dtype} would drop the imaginary part; use {values.dtype}")
            super().__init__((stored.n_rows, stored.n_columns), dtype, precision, chosen)
            self._stored = stored.with_values(weights=floats.cast(values, dtype))
            self._on_device = views.on_device if views else matrices.matrix_on_gpu(matrix)
            chosen.synchronize()

    def _rows(self, transpose: bool, conj: bool, dtype: np.dtype) -> Csr:
        stored, backend = self._stored, self._backend
        build = partial(transposed, stored, backend)
        matrix = self._cache.get("transposed", build, backend.synchronize) if transpose else stored
        values: Array = matrix.weights
        values = floats.conjugate(values) if conj else values
        return matrix.with_values(weights=floats.cast(values, dtype))

    def _prepare(self, transpose: bool, conj: bool, dtype: np.dtype, precision: str) -> Product:
        return csr_product(self._backend, self._rows(transpose, conj, dtype), precision)

    def _times_sparse(self, other: Any) -> Any:
        backend, on_device = self._backend, matrices.is_cupy_sparse(other)
        if len(other.shape) != 2 or other.shape[0] != self.shape[1]:
            remedy = f"pass a two-dimensional matrix of {self.shape[1]} rows"
            raise ValueError(f"x has shape {other.shape}, and the operator {self.shape}; {remedy}")
        dtype = self._promoted(other.dtype, "x")
        stats.count_call(backend.name)
        with backend.activate():
            right = matrices.from_matrix(_summable(other), backend, square=False)
            right = replace(right, weights=floats.cast(right.weights, dtype))
            found = sparse_product(
                backend, self._rows(self._transposed, self._conjugated, dtype), right
            )
            fields = ("indptr", "indices", "weights")
            moved = {name: deliver(getattr(found, name), backend, on_device) for name in fields}
            return result_home(backend, on_device).sparse_array(replace(found, **moved))

    def _matrix(self) -> sparse.csr_array:
        stored, backend = self._stored, self._backend
        with backend.activate():
            arrays = tuple(map(backend.download, (stored.weights, stored.indices, stored.indptr)))
        return sparse.csr_array(arrays, shape=(stored.n_rows, stored.n_columns), copy=True)

    def __getstate__(self) -> dict[str, Any]:
        matrix = self.to_scipy()
        arrays = {name: getattr(matrix, name) for name in ("data", "indices", "indptr", "shape")}
        return {"version": _PICKLE_VERSION, "precision": self._precision, **arrays}

    def __setstate__(self, state: dict[str, Any]) -> None:
        checks.pickle_version(state.get("version"), _PICKLE_VERSION, "CsrOperator")
        matrix = sparse.csr_array(
            (state["data"], state["indices"], state["indptr"]), state["shape"]
        )
        CsrOperator.__init__(self, matrix, precision=state["precision"])

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> "CsrOperator":
        other = CsrOperator(self.to_scipy(), precision=self._precision, backend=self.backend)
        other._on_device = self._on_device
        return other

    __copy__ = __deepcopy__

    @property
    def nnz(self) -> int:
        """The number of stored entries, with any zeros and repeats."""
        return self._stored.indices.size

    def diagonal(self) -> Array:
        """Return the main diagonal.

        Returns
        -------
        array
            A vector of length `min(shape)` and of the operator's dtype. It is a CuPy array if the
            matrix was on the GPU, and otherwise a NumPy array.

        Examples
        --------
        >>> cgo.CsrOperator([[1, 2], [3, 4]]).diagonal().tolist()
        [1.0, 4.0]
        """
        stored, backend, xp = self._stored, self._backend, self._backend.xp
        size = min(self.shape)
        with backend.activate():
            # A product adds repeated entries in a fixed order, which a scatter would not.
            entries = xp.flatnonzero(entry_rows(backend, stored) == stored.indices)
            values: Array = stored.weights
            rows, columns = stored.indices[entries], xp.zeros(entries.size, np.int32)
            column = from_entries(rows, columns, (size, 1), backend, weights=values[entries])
            diagonal = xp.zeros(size, self.dtype)
            if size:
                csr_product(backend, column, self._precision)(xp.ones(1, self.dtype), diagonal)
            diagonal = floats.conjugate(diagonal) if self._conjugated else diagonal
            return deliver(diagonal, backend, self._on_device)


class TransportOperator(Operator):
    """The constraint matrix of optimal transport, as a `LinearOperator` that is never stored.

    With ns sources and nt targets, its shape is `(ns + nt, ns * nt)`. A plan x holds the amount
    from source i to target j at `i * nt + j`. `A @ x` is the plan's row sums and then its column
    sums, and `(A.T @ y)[i * nt + j]` is `y[i] + y[ns + j]`. An operand may be on the CPU or the
    GPU, and the result is left where the operand was.

    Parameters
    ----------
    n_sources : int
        The number of sources, which are the plan's rows.
    n_targets : int
        The number of targets, which are the plan's columns.
    dtype : dtype, default numpy.float64
        One of float32, float64, complex64 and complex128.
    precision : {"native", "df64"}, default "native"
        `"df64"` carries float32 products and sums in pairs of floats, and rounds once at the end.
        It needs a float32 operator, and a float64 operand promotes the product to plain float64.
    backend : str, optional
        The backend to use, such as `"cuda"` or `"numpy"`. The default is that of the innermost
        `use_backend`, else the variable `CUGRAPHOPS_BACKEND`, else `"auto"`.

    Raises
    ------
    ValueError
        If a count is negative, the two add up to more than 2**31 - 1, or `precision` is unknown or
        does not suit the dtype.
    TypeError
        If a count is not an integer, or `dtype` is not one of the four.
    BackendUnavailableError
        If the backend that was asked for cannot run here.

    Examples
    --------
    >>> (cgo.TransportOperator(2, 3) @ np.arange(6.0)).tolist()
    [3.0, 12.0, 3.0, 5.0, 7.0]
    """

    __module__ = "cugraphops"

    def __init__(
        self,
        n_sources: int,
        n_targets: int,
        *,
        dtype: Any = np.float64,
        precision: str = "native",
        backend: str | None = None,
    ) -> None:
        ns = checks.whole_number(n_sources, "n_sources")
        nt = checks.whole_number(n_targets, "n_targets")
        shape = (checks.dimension(ns + nt, "n_sources + n_targets"), ns * nt)
        super().__init__(shape, checked_dtype(dtype, precision), precision, select(backend))
        self._sides = (ns, nt)

    def _prepare(self, transpose: bool, conj: bool, dtype: np.dtype, precision: str) -> Product:
        if transpose:
            return transport_spread(self._backend, *self._sides, dtype)
        return transport_sums(self._backend, *self._sides, dtype, precision)

    def _matrix(self) -> sparse.csr_array:
        ns, nt = self._sides
        select("numpy").require(48 * ns * nt, "storing the matrix", "use the operator")
        cells = np.arange(ns * nt).reshape(ns, nt)
        indices = np.concatenate([cells.ravel(), cells.T.ravel()])
        indptr = np.concatenate([np.arange(ns) * nt, ns * nt + np.arange(nt + 1) * ns])
        values = np.ones(indices.size, self.dtype)
        return sparse.csr_array((values, indices, indptr), shape=(ns + nt, ns * nt))

    def __reduce__(self) -> Any:
        raise TypeError("a TransportOperator cannot be pickled or copied; make a new one instead")
