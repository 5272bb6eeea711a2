"""What both operators share: SciPy's `LinearOperator` interface, for CPU and GPU operands."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import scipy
from scipy import sparse
from scipy.sparse.linalg import LinearOperator

from .._arrays import floats, interop
from .._arrays.checks import as_dtype, counted
from .._backends.backend import Backend
from .._base import stats
from .._base.cache import Cache
from .._base.records import Array, Product
from .matrices import is_cupy_sparse

_DTYPES = tuple(map(np.dtype, (np.float32, np.float64, np.complex64, np.complex128)))
_SCIPY_TAKES_ROWS = np.lib.NumpyVersion(scipy.__version__) >= "1.18.0.dev0"

# Given an operand's shape and the length of the vectors in it, the axis along which those lie.
_Axis = Callable[[tuple[int, ...], int], int]


def checked_dtype(dtype: Any, precision: str) -> np.dtype:
    if (dtype := as_dtype(dtype)) not in _DTYPES:
        raise TypeError(f"dtype is {dtype}; use float32, float64, complex64 or complex128")
    if precision not in ("native", "df64"):
        raise ValueError(f"precision is {precision!r}; use 'native' or 'df64'")
    if precision == "df64" and dtype != np.float32:
        remedy = "leave it out" if dtype.kind == "c" else "leave it out or pass dtype=numpy.float32"
        raise ValueError(f"precision 'df64' is for float32, not {dtype}; {remedy}")
    return dtype


def _is_operand(value: Any) -> bool:
    """SciPy's base class combines us with operators and scalars; arrays are ours to handle."""
    return not isinstance(value, LinearOperator) and not np.isscalar(value)


def _columns_axis(shape: tuple[int, ...], length: int) -> int:
    return len(shape) - 2 if len(shape) > 2 else 0


def _rows_axis(shape: tuple[int, ...], length: int) -> int:
    return len(shape) - 1 if shape else 0


def _matvec_axis(shape: tuple[int, ...], length: int) -> int:
    """Rows wherever the installed SciPy reads rows, and otherwise the columns of a block."""
    ends_right = shape[-1:] == (length,) and shape != (length, 1)
    return len(shape) - 1 if len(shape) > 2 or (_SCIPY_TAKES_ROWS and ends_right) else 0


def _check_operand(shape: tuple[int, ...], name: str, axis: int, length: int) -> None:
    if shape[axis : axis + 1] == (length,):
        return
    if len(shape) > 1 and math.prod(shape) == length:
        remedy = f"pass its .ravel(), of shape ({length},)"
    elif len(shape) == 2 and length in shape:
        remedy = "pass its transpose"
    else:
        remedy = f"pass one of shape {(*shape[:axis], length, *shape[axis + 1 :])}"
    entries = counted(length, "entry", "entries")
    raise ValueError(f"{name} has shape {shape}, but its vectors need {entries}; {remedy}")


def _as_columns(array: Array) -> Array:
    """A contiguous complex array as twice as many real columns."""
    return array.reshape(len(array), -1).view(array.real.dtype)


class Operator(LinearOperator):
    """A matrix, or its transpose or adjoint. Subclasses supply `_prepare` and `_matrix`."""

    shape: tuple[int, int]

    def __init__(
        self, shape: tuple[int, int], dtype: np.dtype, precision: str, backend: Backend
    ) -> None:
        super().__init__(dtype, shape)
        self._precision = precision
        self._backend = backend
        self._cache = Cache()  # Shared with `.T` and `.H`.
        self._transposed = False
        self._conjugated = False

    def _prepare(self, transpose: bool, conj: bool, dtype: np.dtype, precision: str) -> Product:
        """The backend's product with the original matrix, changed as the arguments say."""
        raise NotImplementedError

    def _matrix(self) -> sparse.csr_array:
        """The original matrix, in arrays of its own."""
        raise NotImplementedError

    def _times_sparse(self, other: Any) -> Any:
        raise TypeError(f"x is a sparse {type(other).__name__}; make it dense with .toarray()")

    @property
    def backend(self) -> str:
        """The name of the backend that computes the products."""
        return self._backend.name

    def apply(self, x: Any, out: Any = None) -> Array:
        """Return `A @ x` for this operator A of shape `(M, N)`.

        Given GPU vectors of the operator's dtype and `out`, every call after the first only
        enqueues work on the current stream, so a CUDA graph can record it.

        Parameters
        ----------
        x : array_like
            A dense vector of shape `(N,)`, a block of columns `(N, K)`, or a stack of blocks
            `(..., N, K)`.
        out : array, optional
            Where to write the product. It must have exactly the result's shape and dtype, and must
            not overlap `x`.

        Returns
        -------
        array
            The product, on the CPU or the GPU as `x` was, or `out` itself if that is given.

        Raises
        ------
        ValueError
            If a shape is wrong, or if `out` is read-only or overlaps the operand.
        TypeError
            If the operand is sparse or does not hold numbers, or if `out` has the wrong dtype.

        Examples
        --------
        >>> cgo.CsrOperator([[2, 0, 1], [0, 0, 0]]).apply([1, 1, 1]).tolist()
        [3.0, 0.0]
        """
        return self._multiply(x, "x", out, transposed=False)

    def apply_t(self, y: Any, out: Any = None) -> Array:
        """Return `A.T @ y`, without conjugating, for this operator A of shape `(M, N)`.

        Given GPU vectors of the operator's dtype and `out`, every call after the first only
        enqueues work on the current stream, so a CUDA graph can record it.

        Parameters
        ----------
        y : array_like
            A dense vector of shape `(M,)`, a block of columns `(M, K)`, or a stack of blocks
            `(..., M, K)`.
        out : array, optional
            Where to write the product. It must have exactly the result's shape and dtype, and must
            not overlap `y`.

        Returns
        -------
        array
            The product, on the CPU or the GPU as `y` was, or `out` itself if that is given.

        Raises
        ------
        ValueError
            If a shape is wrong, or if `out` is read-only or overlaps the operand.
        TypeError
            If the operand is sparse or does not hold numbers, or if `out` has the wrong dtype.

        Examples
        --------
        >>> cgo.CsrOperator([[2, 0, 1], [0, 0, 0]]).apply_t([1, 1]).tolist()
        [2.0, 0.0, 1.0]
        """
        return self._multiply(y, "y", out, transposed=True)

    def to_scipy(self) -> sparse.csr_array:
        """Return the operator's matrix, as direct solvers such as `spsolve` need it.

        Returns
        -------
        scipy.sparse.csr_array
            A matrix on the host that shares no memory with the operator.

        Raises
        ------
        MemoryError
            If the matrix does not fit in the host's memory.

        Examples
        --------
        >>> cgo.TransportOperator(1, 2).to_scipy().toarray().tolist()
        [[1.0, 1.0], [1.0, 0.0], [0.0, 1.0]]
        """
        matrix = self._matrix().T.tocsr() if self._transposed else self._matrix()
        return matrix.conj() if self._conjugated else matrix

    def _multiply(
        self,
        given: Any,
        name: str,
        out: Any,
        transposed: bool,
        conjugated: bool = False,
        axis_of: _Axis = _columns_axis,
    ) -> Array:
        n_rows, n_columns = self.shape[::-1] if transposed else self.shape
        backend = self._backend
        if (
            self._is_ready(given, n_columns)
            and self._is_ready(out, n_rows)
            and not -out.nbytes < out.data.ptr - given.data.ptr < given.nbytes  # No overlap.
        ):
            # A solver's call. On a small matrix the checks below would outlast the kernel.
            stats.count_call(backend.name)
            with backend.activate():
                self._prepared(transposed, conjugated, self.dtype)(given, out)
            return out
        x = interop.borrow(given, name)
        axis = axis_of(x.shape, n_columns)
        _check_operand(x.shape, name, axis, n_columns)
        dtype = self.dtype if x.dtype == self.dtype else self._promoted(x.dtype, name)
        shape = (*x.shape[:axis], n_rows, *x.shape[axis + 1 :]) if x.ndim > 1 else (n_rows,)
        target: Array = None if out is None else _checked_out(out, x, shape, dtype)
        stats.count_call(backend.name)
        with backend.activate():
            operand = floats.cast(interop.to_backend(x, backend), dtype)
            if axis:
                operand = backend.xp.moveaxis(operand, axis, 0)
            # Products take vectors of any stride, but blocks only in C order.
            strided = x.ndim == 1 and dtype.kind == self.dtype.kind
            if not strided:
                operand = backend.xp.ascontiguousarray(operand)
            in_place = not axis and backend.holds(target) and (strided or target.flags.c_contiguous)
            result: Array = target
            if not in_place:
                needed = math.prod(shape) * dtype.itemsize
                backend.require(needed, f"a product of shape {shape}", "split the problem")
                result = backend.xp.empty((n_rows, *operand.shape[1:]), dtype)
            self._compute(operand, result, transposed, conjugated)
            if not in_place:
                on_device = interop.is_cupy(x if target is None else target)
                result = interop.deliver(result, backend, on_device)
                if axis:
                    result = interop.namespace(result).moveaxis(result, 0, axis)
                if target is not None:
                    target[...] = result
            if x is not given or target is not out:
                interop.give_back(given, out)
        return result if out is None else out

    def _is_ready(self, vector: Any, size: int) -> bool:
        """Whether this is a plain GPU vector that a product can use as it is."""
        return (
            self._backend.on_gpu
            and self._backend.holds(vector)
            and vector.shape == (size,)
            and vector.dtype == self.dtype
            and vector.strides == (self.dtype.itemsize,)
            and size > 0
        )

    def _promoted(self, operand: np.dtype, name: str) -> np.dtype:
        if operand.kind not in "biufc" or np.result_type(self.dtype, operand) not in _DTYPES:
            raise TypeError(f"{name} has dtype {operand}; convert it to {self.dtype}")
        return np.result_type(self.dtype, operand)

    def _compute(self, x: Array, out: Array, transposed: bool, conjugated: bool) -> None:
        if not x.size or not out.size:
            out.fill(0)
            return
        if x.ndim > 2:
            x, out = x.reshape(len(x), -1), out.reshape(len(out), -1)
        if x.dtype.kind != self.dtype.kind:
            x, out = _as_columns(x), _as_columns(out)
        self._prepared(transposed, conjugated, x.dtype)(x, out)

    def _prepared(self, transposed: bool, conjugated: bool, dtype: np.dtype) -> Product:
        transposed ^= self._transposed
        conjugated = conjugated != self._conjugated and dtype.kind == "c"
        key = (transposed, conjugated, dtype, self._precision if dtype == self.dtype else "native")
        return self._cache.get(key, lambda: self._prepare(*key), self._backend.synchronize)

    def _flipped(self, conjugated: bool) -> Self:
        view = object.__new__(type(self))
        view.__dict__.update(vars(self), shape=self.shape[::-1], _transposed=not self._transposed)
        view._conjugated ^= conjugated
        return view

    # SciPy's own versions of the methods below would turn a CuPy operand away.

    def _transpose(self) -> Self:
        return self._flipped(conjugated=False)

    def _adjoint(self) -> Self:
        return self._flipped(conjugated=True)

    def matvec(self, x: Any) -> Array:
        """Return `A @ x` for this operator A of shape `(M, N)`, as SciPy's solvers ask for it.

        Parameters
        ----------
        x : array_like
            A dense vector of shape `(N,)` or `(N, 1)`. With three or more axes, it is a batch of
            rows `(..., N)`. Any other matrix is read as rows `(K, N)` if it has that shape and
            SciPy is 1.18 or later, and otherwise as columns `(N, K)`.

        Returns
        -------
        array
            The product, on the CPU or the GPU as `x` was. It has the shape of `x`, with M in place
            of N.

        Raises
        ------
        ValueError
            If the operand's vectors have the wrong length.
        TypeError
            If the operand is sparse, or does not hold numbers.

        Examples
        --------
        >>> cgo.CsrOperator([[1, 2], [3, 4]]).matvec([1, 1]).tolist()
        [3.0, 7.0]
        """
        return self._multiply(x, "x", None, transposed=False, axis_of=_matvec_axis)

    def rmatvec(self, x: Any) -> Array:
        """Return `A.H @ x`, the product with the adjoint of this operator A of shape `(M, N)`.

        Parameters
        ----------
        x : array_like
            A dense vector of shape `(M,)` or `(M, 1)`. With three or more axes, it is a batch of
            rows `(..., M)`. Any other matrix is read as rows `(K, M)` if it has that shape and
            SciPy is 1.18 or later, and otherwise as columns `(M, K)`.

        Returns
        -------
        array
            The product, on the CPU or the GPU as `x` was. It has the shape of `x`, with N in place
            of M.

        Raises
        ------
        ValueError
            If the operand's vectors have the wrong length.
        TypeError
            If the operand is sparse, or does not hold numbers.

        Examples
        --------
        >>> cgo.CsrOperator([[1 + 1j, 2 + 3j]]).rmatvec([1]).tolist()
        [(1-1j), (2-3j)]
        """
        return self._multiply(x, "x", None, transposed=True, conjugated=True, axis_of=_matvec_axis)

    def matmat(self, X: Any) -> Array:
        """Return `A @ X` for this operator A of shape `(M, N)`.

        Parameters
        ----------
        X : array_like
            A dense vector of shape `(N,)`, a block of columns `(N, K)`, or a stack of blocks
            `(..., N, K)`.

        Returns
        -------
        array
            The product, on the CPU or the GPU as `X` was. It has the shape of `X`, with M in place
            of N.

        Raises
        ------
        ValueError
            If the operand's vectors have the wrong length.
        TypeError
            If the operand is sparse, or does not hold numbers.

        Examples
        --------
        >>> cgo.CsrOperator([[1, 2], [3, 4]]).matmat([[1, 0], [1, 2]]).tolist()
        [[3.0, 4.0], [7.0, 8.0]]
        """
        return self._multiply(X, "x", None, transposed=False)

    def rmatmat(self, X: Any) -> Array:
        """Return `A.H @ X`, the product with the adjoint of this operator A of shape `(M, N)`.

        Parameters
        ----------
        X : array_like
            A dense vector of shape `(M,)`, a block of columns `(M, K)`, or a stack of blocks
            `(..., M, K)`.

        Returns
        -------
        array
            The product, on the CPU or the GPU as `X` was. It has the shape of `X`, with N in place
            of M.

        Raises
        ------
        ValueError
            If the operand's vectors have the wrong length.
        TypeError
            If the operand is sparse, or does not hold numbers.

        Examples
        --------
        >>> cgo.CsrOperator([[1, 2], [3, 4]]).rmatmat(np.eye(2)).tolist()
        [[1.0, 3.0], [2.0, 4.0]]
        """
        return self._multiply(X, "x", None, transposed=True, conjugated=True)

    _matvec, _rmatvec, _matmat, _rmatmat = matvec, rmatvec, matmat, rmatmat

    def dot(self, x: Any) -> Any:
        """Multiply this operator A of shape `(M, N)` by `x`, which stands on its right.

        Parameters
        ----------
        x : array_like, LinearOperator or scalar
            A dense vector of shape `(N,)`, a block of columns `(N, K)`, or a stack of blocks
            `(..., N, K)`. It may also be another operator or a number, and for a `CsrOperator` a
            SciPy or CuPy sparse matrix.

        Returns
        -------
        array, csr_array or LinearOperator
            For an array or a matrix, the product, on the CPU or the GPU as `x` was. A sparse one
            has sorted rows and no zeros. Otherwise SciPy's product or scaling of operators, which
            takes only NumPy operands.

        Raises
        ------
        ValueError
            If the shapes do not fit together.
        TypeError
            If an array does not hold numbers.

        Examples
        --------
        >>> A = cgo.CsrOperator([[1, 2], [3, 4]])
        >>> A.dot([1, 1]).tolist(), (A.dot(2) @ np.ones(2)).tolist()
        ([3.0, 7.0], [6.0, 14.0])
        """
        if sparse.issparse(x) or is_cupy_sparse(x):
            return self._times_sparse(x)
        return self.matmat(x) if _is_operand(x) else super().dot(x)

    def rdot(self, x: Any) -> Any:
        """Multiply this operator A of shape `(M, N)` by `x`, which stands on its left.

        Parameters
        ----------
        x : array_like, LinearOperator or scalar
            A dense vector of shape `(M,)`, or rows of shape `(..., M)`. It may also be another
            operator, or a number.

        Returns
        -------
        array or LinearOperator
            For an array, the product, on the CPU or the GPU as `x` was. Otherwise SciPy's product
            or scaling of operators, which takes only NumPy operands.

        Raises
        ------
        ValueError
            If the shapes do not fit together.
        TypeError
            If an array is sparse, or does not hold numbers.

        Examples
        --------
        >>> cgo.CsrOperator([[1, 2], [3, 4]]).rdot([1, 1]).tolist()
        [4.0, 6.0]
        """
        if not _is_operand(x):
            return x * self if isinstance(x, LinearOperator) else self * x
        return self._multiply(x, "x", None, transposed=True, axis_of=_rows_axis)

    __rmul__ = rdot

    def __matmul__(self, x: Any) -> Any:
        return self.dot(x) if _is_operand(x) else super().__matmul__(x)

    def __rmatmul__(self, x: Any) -> Any:
        return self.rdot(x) if _is_operand(x) else super().__rmatmul__(x)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        # NumPy would wrap the operator as one object, on which callers fail in unrelated ways.
        raise TypeError("an operator is not an array; pass its to_scipy(), which is sparse")

    def __repr__(self) -> str:
        # `spsolve`, `splu` and their like replace the error above with one that quotes this.
        return f"{super().__repr__()[:-1]}; its matrix is .to_scipy()>"


def backend_of(operator: Operator) -> Backend:
    return operator._backend


def prepared(operator: Operator, transposed: bool, conjugated: bool, dtype: np.dtype) -> Product:
    """The backend's own product with vectors of `dtype`, for a solver that stays there."""
    return operator._prepared(transposed, conjugated, dtype)


def _checked_out(out: Any, x: Array, shape: tuple[int, ...], dtype: np.dtype) -> Array:
    target = out if isinstance(out, np.ndarray) else interop.borrow(out, "out")
    if not hasattr(out, "__dlpack__"):
        raise TypeError(f"out is a {type(out).__name__}; pass an array that can be written")
    if interop.is_lazy(out):
        raise ValueError("out is a negated or conjugated view; pass a plain tensor")
    if target.shape != shape:
        raise ValueError(f"out has shape {target.shape}; pass one of shape {shape}")
    if target.dtype != dtype:
        raise TypeError(f"out has dtype {target.dtype}; pass one of the result's dtype, {dtype}")
    if isinstance(target, np.ndarray) and not target.flags.writeable:
        raise ValueError("out is read-only; pass an array that can be written")
    strides = target.strides
    if 0 in strides and target.size and any(shape[i] > 1 for i, s in enumerate(strides) if not s):
        raise ValueError(f"out has strides {strides}, so it repeats entries; pass a copy")
    if interop.overlap(x, target):
        raise ValueError("out overlaps the input; pass a separate array")
    return target
