"""A solver's arguments, and the choice of who solves it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from math import prod
from time import perf_counter
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from .._arrays import floats
from .._arrays.interop import as_array, deliver, is_cupy, on_gpu, snapshot, to_host
from .._auto import choice
from .._auto.choice import Declined
from .._backends import dispatch
from .._backends.backend import Backend
from .._base.records import Array
from .._model.linear import Operator, backend_of
from .._model.matrices import is_cupy_sparse, matrix_on_gpu
from ._costs import Method, estimate, trial_iterations
from ._operands import is_matrix, leaves, parsed
from ._products import Products
from ._trial import Outgrown, Relay, Watched

#: SciPy's own functions, which `accelerate` goes on to replace in SciPy's module.
original = SimpleNamespace(**vars(linalg))

UNUSUAL = "an argument is unusual"  # SciPy then answers, or raises its own exception.


def _on_host(value: Any) -> Any:
    if is_cupy_sparse(value):
        return value.get()
    return to_host(as_array(value, "an array")) if on_gpu(value) else value


def entries_of(matrix: Any) -> int:
    return matrix.nnz if hasattr(matrix, "nnz") else prod(matrix.shape)


class Problem(NamedTuple):
    """A, M and B are operators, and the others arrays."""

    A: Any
    b: Any = None
    x0: Any = None
    M: Any = None
    B: Any = None
    Y: Any = None
    callback: Any = None

    def matrices(self) -> list[Any]:
        operands = [self.A, *(each for each in (self.M, self.B) if each is not None)]
        return [leaf for each in operands for leaf in leaves(parsed(each))]

    @property
    def on_device(self) -> bool:
        """Whether the results belong on the GPU."""
        return any(map(matrix_on_gpu, (self.A, self.b, self.x0)))

    def array(self, name: str) -> Array:
        given = getattr(self, name)
        try:
            array = as_array(given, name) if on_gpu(given) else np.asarray(given)
        except ValueError:
            raise Declined(UNUSUAL) from None
        if array.dtype.kind not in "biufc" or array.dtype.char in "gG" or not array.dtype.isnative:
            raise Declined(UNUSUAL)
        return array

    def dtype(self, *more: Any) -> np.dtype:
        """The type that SciPy would work in, in which all but its four count as float64."""
        given = [self.A.dtype, *more, *([] if self.b is None else [self.array("b").dtype])]
        return np.result_type(*(t if np.dtype(t).char in "fdFD" else np.float64 for t in given))

    def copy(self, name: str, backend: Backend, dtype: np.dtype) -> Array:
        if (array := self.array(name)).dtype.kind == "c" and dtype.kind != "c":
            raise Declined(f"{name} is complex, and the system is not")
        return floats.cast(snapshot(array, backend), dtype)

    def vector(self, name: str, length: int, backend: Backend, dtype: np.dtype) -> Array:
        """A copy on the backend. `x0` is zero by default."""
        if name == "x0" and self.x0 is None:
            return backend.xp.zeros(length, dtype)
        if self.array(name).shape not in ((length,), (length, 1)):
            raise Declined(UNUSUAL)
        return self.copy(name, backend, dtype).reshape(length)

    def products(self, backend: Backend, dtype: np.dtype, vectors: int) -> Products:
        """There must be room for so many vectors too."""
        operands = [each for each in (self.A, self.M, self.B) if each is not None]
        if any(np.dtype(each.dtype).kind == "c" for each in operands) and dtype.kind != "c":
            raise Declined("an operator is complex, and the system is not")
        needed = vectors * max(self.A.shape) * dtype.itemsize
        backend.require(
            needed, f"a solver's {vectors:,} vectors", "free some, or use backend 'numpy'"
        )
        return Products(backend, dtype)

    def _delivered(self, backend: Backend, found: Any) -> Any:
        """The arrays in a result go where the input was."""
        if isinstance(found, tuple):
            return tuple(self._delivered(backend, each) for each in found)
        if is_cupy(found) or (isinstance(found, np.ndarray) and found.ndim):
            return deliver(
                found, backend if is_cupy(found) else dispatch.select("numpy"), self.on_device
            )
        return found

    def answer(
        self,
        method: Method,
        on_backend: Callable[["Problem", Backend], Any],
        in_scipy: Callable[["Problem"], Any],
        refusal: str = "",
    ) -> Any:
        """`refusal` is why no backend takes the call, if the caller knows a reason."""
        started, relay = perf_counter(), Relay(self.callback)

        def by_scipy(A: Any = self.A) -> Any:
            handed = partial(self._delivered, dispatch.select("numpy"))
            is_direct = A is self.A and not relay.calls and not self.on_device
            callback = self.callback if is_direct else relay.for_run(handed)
            host = Problem(*map(_on_host, self._replace(A=A, callback=callback)))
            return handed(in_scipy(host))

        def by_backend(backend: Backend) -> Any:
            handed = partial(self._delivered, backend)
            try:
                return handed(on_backend(self._replace(callback=relay.for_run(handed)), backend))
            except MemoryError:
                if dispatch.default_name() != "auto":
                    raise
            raise Declined("it does not fit on the GPU")

        matrices = self.matrices()
        holders = {backend_of(each) for each in matrices if isinstance(each, Operator)}
        if not all(map(is_matrix, matrices)):
            refusal = "an operator is a Python function"
        elif len(holders) > 1 or not all(all(each.shape) for each in (self.A, *matrices)):
            refusal = UNUSUAL
        if refusal:
            return choice.leave_to_scipy(method.name, refusal, by_scipy)
        is_there = self.on_device or any(map(matrix_on_gpu, matrices))
        holder = holders.pop() if holders else dispatch.select(None) if is_there else None
        if holder or dispatch.default_name() != "auto":
            return choice.answer(method.name, choice.Estimate(0), holder, by_backend, by_scipy)
        if any(not sparse.issparse(each) and min(each.shape) > 1 for each in matrices):
            return choice.leave_to_scipy(method.name, "a matrix is dense", by_scipy)

        entries = sum(map(entries_of, matrices))
        converted = sum(
            m.nnz for m in matrices if sparse.issparse(m) and m.format not in ("csr", "csc")
        )
        cost = estimate(method, max(self.A.shape), entries, converted, self.callback is not None)
        saving = cost.saving(method.presumed)
        if iterations := trial_iterations(method, cost, choice.start_up_left()):
            watched = Watched(self.A, iterations * method.products)
            with suppress(Outgrown):
                found = choice.leave_to_scipy(method.name, watched.why, partial(by_scipy, watched))
                choice.forgo(cost.saving(watched.products / method.products))
                return found
            saving = np.inf
        return choice.answer(
            method.name, choice.Estimate(saving), None, by_backend, by_scipy, started
        )
