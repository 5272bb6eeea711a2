"""The `csgraph` argument: read as SciPy reads it, and answered in its own kind."""

import reprlib
import sys
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

# Private, but nothing else says how the installed SciPy reads each format.
from scipy.sparse.csgraph._validation import validate_graph

from .._arrays import floats
from .._arrays.interop import as_array, deliver, is_lazy, on_gpu, result_home, to_host
from .._backends.backend import Backend
from .._backends.dispatch import select
from .._base.records import Array, Csr, Edges
from .._engines.csr.building import both_ways, merged, transposed
from .._model import matrices
from .._model.graph import Graph
from .._model.networkx_graphs import is_networkx

_PLAIN_DTYPES = "?bBhHiIlLqQfd"  # Those that a backend turns into float64 itself.


def has_negative(weights: Array) -> bool:
    # The minimum needs no temporary array, and only a NaN leaves the question open.
    return bool(weights.size and not weights.min() >= 0 and (weights < 0).any())


def with_reverse(rows: Csr, backend: Backend) -> Edges:
    def reverse() -> Csr:
        return rows.cache.get("reverse", lambda: backend.transpose(rows), backend.synchronize)

    return Edges(rows, reverse)


class Input(ABC):
    n: int
    n_entries: int
    resident: bool  # On the GPU, as its results then are.
    backend: Backend | None = None  # The one that already holds it.
    given: Any

    @abstractmethod
    def for_scipy(self) -> Any:
        """A host matrix with sound indices."""

    @abstractmethod
    def rows(self, backend: Backend, directed: bool, weighted: bool, summed: bool = True) -> Csr:
        """The entries in SciPy's order, with float64 weights if asked for and present.

        SciPy adds up repeated entries when it casts a matrix, unless not `summed`.
        """

    @abstractmethod
    def links(self, backend: Backend) -> Edges:
        """The edges in any order, and perhaps all reversed."""

    @abstractmethod
    def is_negative(self, rows: Csr) -> bool:
        """Whether a weight is negative, even one that `rows` left out."""

    def both_ways(self, rows: Csr, backend: Backend) -> Csr:
        """Each row followed by its node's in-edges, in ascending order."""
        return rows.cache.get("both", lambda: both_ways(rows, backend), backend.synchronize)

    def deliver(self, array: Array, backend: Backend) -> Array:
        return deliver(array, backend, self.resident)

    def deliver_matrix(self, matrix: Csr, backend: Backend, also_legacy: Any = ()) -> Any:
        """A sparse matrix, array or pydata array, after the input."""
        fields = ("indptr", "indices", "weights")
        moved = replace(matrix, **{f: self.deliver(getattr(matrix, f), backend) for f in fields})
        library = (
            sys.modules["cupyx.scipy.sparse"] if matrices.is_cupy_sparse(self.given) else sparse
        )
        result = result_home(backend, self.resident).sparse_array(moved)
        # SciPy plans to remove the matrix classes.
        legacy = (getattr(library, "spmatrix", ()), also_legacy)
        if isinstance(self.given, legacy) and hasattr(library, "csr_matrix"):
            return library.csr_matrix(result)
        if _is_pydata(self.given):
            return type(self.given).from_scipy_sparse(result, fill_value=self.given.fill_value)
        return result


class GraphInput(Input):
    """A `Graph`, which keeps the forms that are built here."""

    def __init__(self, graph: Graph) -> None:
        self.given, self.backend, self.resident = graph, graph._backend, graph._resident
        self.n, self.n_entries = graph.n_nodes, graph.n_edges

    def _kept(self, name: Any, build: Any) -> Any:
        graph = self.given
        return graph._cache.get((name, graph._reversed), build, graph._backend.synchronize)

    def for_scipy(self) -> Any:
        return self._kept("scipy", self.given.to_scipy)

    def rows(self, backend: Backend, directed: bool, weighted: bool, summed: bool = True) -> Csr:
        stored = self.given._stored
        weighted = weighted and stored.weights is not None

        def build() -> Csr:
            weights = floats.cast(stored.weights, np.float64) if weighted else None
            rows = Csr(stored.indptr, stored.indices, self.n, weights)
            rows = transposed(rows, backend) if self.given._reversed else rows
            return merged(rows, backend, summed=False)

        return self._kept(("rows", weighted), build)

    def links(self, backend: Backend) -> Edges:
        return Edges(self.given._stored, self.given._transposed)

    def is_negative(self, rows: Csr) -> bool:
        weights = self.given._stored.weights
        return weights is not None and self._kept(
            "negative", lambda: has_negative(floats.cast(weights, np.float64))
        )

    def both_ways(self, rows: Csr, backend: Backend) -> Csr:
        if self.given._symmetric:
            return rows
        return super().both_ways(rows, backend)


class MatrixInput(Input):
    """A matrix, for one call."""

    def __init__(self, given: Any) -> None:
        self.given, self.resident = given, matrices.matrix_on_gpu(given)
        is_sparse = sparse.issparse(given) or matrices.is_cupy_sparse(given) or _is_pydata(given)
        matrix = self._matrix = given if is_sparse else _c_ordered(given)
        if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
            raise ValueError(
                f"csgraph has shape {matrix.shape}; pass a square matrix or a cgo.Graph"
            )
        if matrix.dtype.kind in "SU":
            raise TypeError(f"csgraph holds text, {reprlib.repr(given)}; pass a matrix of numbers")
        self.n = matrix.shape[0]
        if is_sparse:
            self.n_entries = matrix.nnz
        else:
            self.n_entries = matrix.count() if np.ma.isMA(matrix) else int(np.count_nonzero(matrix))

    def for_scipy(self) -> Any:
        matrix = self._matrix.get() if matrices.is_cupy_sparse(self._matrix) else self._matrix
        if sparse.issparse(matrix) and not _is_plainly_sound(matrix):
            # SciPy would read out of bounds. This names the fault, if there is one.
            matrices.from_matrix(matrix, select("numpy"), square=True, weighted=False)
        return matrix

    def _compressed(self, directed: bool, dtype: Any = np.float64) -> Any:
        """What a backend can take as it is, or else SciPy's conversion."""
        matrix = self._matrix
        if matrices.is_cupy_sparse(matrix):
            if matrix.format == "dia":
                matrix = floats.to_csr(matrix)  # Drops stored zeros.
        elif not (
            sparse.issparse(matrix)
            and matrix.format in ("csr", "csc")
            and matrix.dtype.char in _PLAIN_DTYPES
        ):
            return validate_graph(self.for_scipy(), directed, dtype, dense_output=False)
        return matrix.T if matrix.format == "csc" and not directed else matrix

    def rows(self, backend: Backend, directed: bool, weighted: bool, summed: bool = True) -> Csr:
        matrix = self._last_read = self._compressed(directed)
        rows = matrices.from_matrix(matrix, backend, square=True, weighted=weighted)
        if matrix.dtype == np.float64:
            return rows
        if rows.weights is not None:
            rows = replace(rows, weights=floats.cast(rows.weights, np.float64))
        return merged(rows, backend, summed=summed)

    def links(self, backend: Backend) -> Edges:
        matrix = self._compressed(False, self._matrix.dtype)
        return with_reverse(
            matrices.from_matrix(matrix, backend, square=True, weighted=False), backend
        )

    def is_negative(self, rows: Csr) -> bool:
        if rows.weights is None:
            return has_negative(floats.widened(self._last_read.data).real)
        return has_negative(rows.weights)


def refuse_networkx(csgraph: Any) -> None:
    if is_networkx(csgraph):
        raise TypeError("csgraph is a NetworkX graph; pass cgo.Graph.from_networkx(graph)")


def read(csgraph: Any) -> Input:
    refuse_networkx(csgraph)
    return GraphInput(csgraph) if isinstance(csgraph, Graph) else MatrixInput(csgraph)


def one_node(node: Any, name: str, n: int) -> int:
    if isinstance(node, str | bytes) or not hasattr(node, "__int__") or np.ndim(node):
        raise TypeError(f"{name} is {reprlib.repr(node)}; pass one node's number")
    if not 0 <= node < n:
        remedy = f"pass a node from 0 to {n - 1}" if n else "the graph has no nodes"
        raise ValueError(f"{name} is {node}, but must have 0 <= {name} < {n}; {remedy}")
    return int(node)


def scipy_rows(matrix: Any, directed: bool) -> Any:
    """The float64 CSR matrix that SciPy works on, with the int32 indices that some of it needs."""
    rows = validate_graph(matrix, directed, dense_output=False)
    if rows.indices.dtype == rows.indptr.dtype == np.int32:
        return rows
    indices = sparse.safely_cast_index_arrays(rows, np.int32, "csgraph")
    return type(rows)((rows.data, *indices), shape=rows.shape)


def for_numpy(value: Any, name: str) -> Any:
    """`value` itself, or its values on the host if NumPy cannot read them."""
    return to_host(as_array(value, name)) if on_gpu(value) or is_lazy(value) else value


def _is_pydata(value: Any) -> bool:
    return hasattr(value, "to_scipy_sparse")


def _c_ordered(dense: Any) -> Any:
    """SciPy's `floyd_warshall` answers wrongly in any other order."""
    if np.ma.isMA(dense):
        mask = np.ascontiguousarray(np.ma.getmaskarray(dense))
        return np.ma.masked_array(np.ascontiguousarray(dense.data), mask)
    return np.asanyarray(for_numpy(dense, "csgraph"), order="C")


def _is_plainly_sound(matrix: Any) -> bool:
    n = matrix.shape[0]

    def within(indices: np.ndarray) -> bool:
        is_signed = indices.dtype.kind == "i"  # Then, as unsigned, a negative one is too large.
        return is_signed and indices.view(f"u{indices.itemsize}").max(initial=0) < n

    if matrix.format == "coo":
        return all(map(within, matrix.coords))
    if matrix.format not in ("csr", "csc"):
        return matrix.format != "bsr"
    indptr = matrix.indptr
    return (
        indptr.shape == (n + 1,)
        and indptr[0] == 0
        and indptr[-1] <= min(matrix.indices.size, matrix.data.size)
        and not (indptr[1:] < indptr[:-1]).any()
        and within(matrix.indices)
    )
