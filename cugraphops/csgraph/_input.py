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
from .._arrays.reductions import any_set
from .._backends.backend import Backend
from .._base.records import Array, Csr
from .._engines.csr.building import merged
from .._model import matrices
from .._model.graph import Graph, views_of
from .._model.networkx_graphs import is_networkx
from .._model.views import Merge, Views
from ._costs import FAR

_SAMPLED = 64
_PLAIN_DTYPES = "?bBhHiIlLqQfd"  # Those that a backend turns into float64 itself.


def has_negative(weights: Array) -> bool:
    # The minimum needs no temporary array, and only a NaN leaves the question open.
    return bool(weights.size and not weights.min() >= 0 and any_set(weights < 0))


def _far_share(rows: Any) -> float:
    """By the first edges of some rows."""
    step = rows.indptr.size // _SAMPLED + 1
    places = to_host(rows.indptr[::step])
    if not (taken := np.flatnonzero(np.diff(places) > 0)).size or not rows.indices.size:
        return 0
    heads = rows.indices[np.clip(places[taken], 0, rows.indices.size - 1)]
    return float((abs(to_host(heads) - taken * step) > FAR).mean())


class Input(ABC):
    given: Any
    n: int
    n_entries: int
    on_device: bool  # On the GPU, as its results then are.
    held: Views | None = None  # Those of a `Graph`.
    merge: Merge = None  # What to ask of its views, to get the rows that SciPy would read.

    @abstractmethod
    def for_scipy(self) -> Any:
        """A host matrix with sound indices."""

    @abstractmethod
    def views(
        self, backend: Backend, directed: bool, weighted: bool, merge: Merge = "sum"
    ) -> Views:
        """`merge` is what SciPy makes of repeats if it casts a matrix. None asks for no cast."""

    @abstractmethod
    def is_negative(self, rows: Csr) -> bool:
        """Whether a weight is negative, even one that `rows` left out."""

    def far_share(self) -> float:
        """Of the edges, those whose ends' numbers are far apart, if that is cheap to tell."""
        return 0

    def deliver(self, array: Array, backend: Backend) -> Array:
        return deliver(array, backend, self.on_device)

    def deliver_matrix(self, matrix: Csr, backend: Backend, also_legacy: Any = ()) -> Any:
        """A sparse matrix, array or pydata array, after the input."""
        fields = ("indptr", "indices", "weights")
        moved = replace(matrix, **{f: self.deliver(getattr(matrix, f), backend) for f in fields})
        is_cupys = matrices.is_cupy_sparse(self.given)
        library = sys.modules["cupyx.scipy.sparse"] if is_cupys else sparse
        result = result_home(backend, self.on_device).sparse_array(moved)
        # SciPy plans to remove the matrix classes.
        legacy = (getattr(library, "spmatrix", ()), also_legacy)
        if isinstance(self.given, legacy) and hasattr(library, "csr_matrix"):
            return library.csr_matrix(result)
        if is_pydata(self.given):
            return type(self.given).from_scipy_sparse(result, fill_value=self.given.fill_value)
        return result


class GraphInput(Input):
    merge = "min"

    def __init__(self, graph: Graph) -> None:
        self.held = self._views = views_of(graph)
        self.given, self.on_device = graph, self._views.on_device
        self.n, self.n_entries = graph.n_nodes, graph.n_edges

    def for_scipy(self) -> Any:
        return self._views.cached("scipy", self.given.to_scipy)

    def far_share(self) -> float:
        def sampled() -> float:
            with self._views.activate():
                return _far_share(self._views.stored)

        return self._views.kept.get("far share", sampled)

    def views(
        self, backend: Backend, directed: bool, weighted: bool, merge: Merge = "sum"
    ) -> Views:
        return self._views

    def is_negative(self, rows: Csr) -> bool:
        weights = self._views.stored.weights
        return weights is not None and self._views.kept.get(
            "negative", lambda: has_negative(floats.cast(weights, np.float64))
        )


class MatrixInput(Input):
    """A matrix, for one call."""

    def __init__(self, given: Any) -> None:
        self.given, self.on_device = given, matrices.matrix_on_gpu(given)
        is_sparse = sparse.issparse(given) or matrices.is_cupy_sparse(given) or is_pydata(given)
        matrix = self._matrix = given if is_sparse else _c_ordered(given)
        if len(shape := matrix.shape) != 2 or shape[0] != shape[1]:
            raise ValueError(f"csgraph has shape {shape}; pass a square matrix or a cgo.Graph")
        if matrix.dtype.kind in "SU":
            raise TypeError(f"csgraph holds text, {reprlib.repr(given)}; pass a matrix of numbers")
        self.n = shape[0]
        if is_sparse:
            self.n_entries = matrix.nnz
        else:
            self.n_entries = matrix.count() if np.ma.isMA(matrix) else int(np.count_nonzero(matrix))

    def for_scipy(self) -> Any:
        matrix = self._matrix.get() if matrices.is_cupy_sparse(self._matrix) else self._matrix
        if sparse.issparse(matrix):
            matrices.check_indices(matrix)
        return matrix

    def far_share(self) -> float:
        is_compressed = getattr(self._matrix, "format", None) in ("csr", "csc")
        return _far_share(self._matrix) if is_compressed else 0

    def _compressed(self, directed: bool, dtype: Any) -> Any:
        """What a backend can take as it is, or else SciPy's conversion."""
        matrix = self._matrix
        is_compressed = sparse.issparse(matrix) and matrix.format in ("csr", "csc")
        if matrices.is_cupy_sparse(matrix):
            if matrix.format == "dia":
                matrix = floats.to_csr(matrix)  # Drops stored zeros.
        elif not (is_compressed and matrix.dtype.char in _PLAIN_DTYPES):
            dtype = dtype or matrix.dtype
            return validate_graph(self.for_scipy(), directed, dtype, dense_output=False)
        return matrix.T if matrix.format == "csc" and not directed else matrix

    def views(
        self, backend: Backend, directed: bool, weighted: bool, merge: Merge = "sum"
    ) -> Views:
        matrix = self._last_read = self._compressed(directed, np.float64 if merge else None)
        rows = matrices.from_matrix(matrix, backend, square=True, weighted=weighted)
        if weighted:
            rows = rows.with_values(weights=floats.cast(rows.weights, np.float64))
        if merge and matrix.dtype != np.float64:  # Not as a view, which would keep both forms.
            rows = merged(rows, backend, summed=merge == "sum")
        return Views.of(rows, backend)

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


def is_pydata(value: Any) -> bool:
    return hasattr(value, "to_scipy_sparse")


def _c_ordered(dense: Any) -> Any:
    """SciPy's `floyd_warshall` answers wrongly in any other order."""
    if np.ma.isMA(dense):
        mask = np.ascontiguousarray(np.ma.getmaskarray(dense))
        return np.ma.masked_array(np.ascontiguousarray(dense.data), mask)
    return np.asanyarray(for_numpy(dense, "csgraph"), order="C")
