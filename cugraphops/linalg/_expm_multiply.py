"""The action of a matrix's exponential, by Taylor series in short steps.

As in Al-Mohy and Higham's method, the matrix is shifted, and the steps follow the growth of its
powers. Here a few of Arnoldi's steps estimate both, so that no trace or norm is needed.
"""

import warnings
from collections.abc import Callable
from math import ceil
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator

from .._arrays import floats
from .._arrays.interop import on_gpu
from .._auto.choice import Declined
from .._backends.backend import Backend
from .._base.records import Array
from .._engines.vectors.basis import basis
from .._engines.vectors.workspace import workspace
from . import _costs
from ._blas import one_thread
from ._problem import UNUSUAL, Problem, original
from ._products import Apply, random_vector

_PROBES, _POWER = 16, 8
_REACH = 4  # A step times the radius. Cancellation then costs at most e**8 times epsilon.
_TERMS_AT_ONCE, _MOST_TERMS, _MOST_CANCELLATION = 5, 120, 1e5
_SAMPLED = 1000  # Entries.


def _disc(backend: Backend, apply: Callable[[Array], Array], n: int, dtype: np.dtype) -> Any:
    """The centre of the spectrum, and the rate at which powers grow about it."""
    size = min(n, _PROBES)
    krylov = basis(backend, size + 1, n, dtype)
    krylov.put(0, backend.upload(random_vector(n, dtype)))
    krylov.extend(apply, range(1, size + 1))
    matrix = krylov.coefficients(1, size + 1).T.astype(dtype)
    size = min(size, 1 + int(np.count_nonzero(matrix.diagonal(-1))))  # Zeros may follow.
    if not (scale := abs(matrix).max()) < 1e100:
        raise Declined("the entries are not finite, or are too large")
    values = np.linalg.eigvals(matrix := matrix[:size, :size])
    centre = complex(*((part.min() + part.max()) / 2 for part in (values.real, values.imag)))
    shift = centre if dtype.kind == "c" else centre.real
    power = np.linalg.matrix_power((matrix - shift * np.eye(size)) / (scale or 1), _POWER)
    return shift, scale * np.linalg.norm(power, 2) ** (1 / _POWER)


class _Flow:
    """The solution is `f` times the exponential of `_growth`, so that no norm overflows."""

    def __init__(self, backend: Backend, A: Apply, start: Array, shift: Any, radius: float) -> None:
        self._A, self._shift, self._radius = A, shift, radius
        if not np.isfinite(largest := float(abs(start).max()) or 1.0):
            raise Declined("the entries are not finite, or are too large")
        self._state, self._growth = workspace(backend, start.dtype), np.log(largest)
        self._state.update(f=start / largest, shift=shift, size=1)

    def _begin(self, s: Any) -> None:
        s.f = 1 / s.size * s.f
        s.term = s.f

    def _add_term(self, s: Any) -> None:
        s.term = s.factor * (self._A(s, s.term) - s.shift * s.term)
        s.f += s.term
        before, s.last, s.size = s.last, s.norm(s.term), s.norm(s.f)
        s.peak, s.terms = np.maximum(s.peak, s.last), s.terms + 1
        s.factor = s.step / (s.terms + 1)
        s.stop(before + s.last <= 1e-16 * s.size, 1)

    def advance(self, time: float) -> Array:
        state, steps = self._state, ceil(abs(time) * self._radius / _REACH) or int(time != 0)
        for _ in range(steps):
            state.update(size=state["size"] or 1, step=time / steps, factor=time / steps)
            state.update(last=np.inf, peak=0, terms=0)
            self._growth += np.log(state["size"]) + self._shift * time / steps
            state.run(self._begin)
            while not state.run(self._add_term, _TERMS_AT_ONCE):
                if state["terms"] >= _MOST_TERMS:
                    raise Declined("the series does not settle")
            if not state["peak"] <= _MOST_CANCELLATION * state["size"] < np.inf:
                raise Declined("the series does not settle")
        half = np.exp(self._growth / 2)  # The whole could overflow where the result does not.
        return state["f"] * half * half


def _outwards(times: np.ndarray) -> list[np.ndarray]:
    """The places of the times on each side of zero. A step back would amplify rounding errors."""
    order = np.argsort(abs(times), kind="stable")
    sides = order[times[order] >= 0], order[times[order] < 0]
    return [side for side in sides if side.size]


def _terms(A: Any, span: float) -> float:
    """About the fewest products that SciPy would take, from a sample of the entries."""
    if not sparse.issparse(A) or A.format not in ("csr", "csc", "coo", "dia") or not A.data.size:
        return _costs.EXPM_MULTIPLY.presumed
    sample = A.data.ravel()[:: A.data.size // _SAMPLED + 1]
    return _costs.EXPM_MULTIPLY.presumed + np.nan_to_num(2 * span * float(abs(sample).max()))


def expm_multiply(
    A: Any,
    B: Any,
    start: Any = None,
    stop: Any = None,
    num: int | None = None,
    endpoint: bool | None = None,
    traceA: Any = None,
) -> Any:
    """Return `expm(A) @ B`, or `expm(t * A) @ B` on a grid of times, as SciPy's function does.

    Unlike SciPy's, it is also right on a grid that starts late or runs backwards.

    Parameters
    ----------
    A : sparse matrix, array or LinearOperator
        A square matrix. The GPU takes SciPy's and CuPy's matrices, our operators, and SciPy's
        sums, products, scalings and transposes of those. It works in double precision.
    B : array or sparse matrix
        A vector, or vectors as columns. A sparse matrix leaves the work to SciPy.
    start, stop : float, optional
        The ends of the grid of times.
    num : int, optional
        The number of times, by default 50.
    endpoint : bool, optional
        Whether `stop` is the last of them, as it is by default.
    traceA : number, optional
        The trace of `A`, which SciPy needs for a `LinearOperator`, and warns without.

    Returns
    -------
    array
        It has the shape of `B`, after an axis for the times if there is a grid. It is a CuPy array
        if `A` or `B` was on the GPU.

    Raises
    ------
    ValueError
        If the shapes do not fit, or the grid has fewer than two times.
    MemoryError
        If the work does not fit on a backend that was named.

    Examples
    --------
    >>> turn = np.array([[0, np.pi / 3], [-np.pi / 3, 0]])
    >>> cgo.linalg.expm_multiply(turn, np.array([1.0, 0])).round(4).tolist()
    [0.5, -0.866]
    """
    given: dict[str, Any] = {"num": num, "endpoint": endpoint}
    options = {name: value for name, value in given.items() if value is not None}
    has_grid = bool(options) or start is not None or stop is not None
    times = np.linspace(start, stop, **options) if has_grid else np.ones(1)
    shape = tuple(B.shape) if type(B) is np.ndarray or on_gpu(B) else ()
    is_usual = (
        len(shape) in (1, 2)
        and all(shape)
        and tuple(getattr(A, "shape", ())) == shape[:1] * 2
        and times.shape == (times.size,)
        and times.size > has_grid
        and np.isrealobj(times)
        and np.isfinite(times).all()
        and not isinstance(A, np.matrix)
    )
    n, columns = (*shape, 1)[:2] if is_usual else (0, 0)

    @one_thread()
    def on_backend(problem: Problem, backend: Backend) -> Any:
        working = problem.dtype(np.float64)
        vectors = max(columns * (method.vectors + times.size), _PROBES + 2)
        products = problem.products(backend, working, vectors)
        disc = _disc(backend, products.at_once(A), n, working)
        first = problem.copy("b", backend, working).reshape(-1)
        found = backend.xp.empty((times.size, first.size), working)
        for side in _outwards(times):
            flow = _Flow(backend, products.in_steps(A, columns=columns), first, *disc)
            for row, time in zip(side.tolist(), np.diff(times[side], prepend=0), strict=True):
                found[row] = flow.advance(float(time))
        if traceA is None and isinstance(A, LinearOperator):
            message = "Trace of LinearOperator not available; SciPy is faster with `traceA`"
            warnings.warn(message, stacklevel=2)
        if has_grid:
            return found.reshape(-1, *shape)
        return floats.cast(found.reshape(shape), problem.dtype())

    def in_scipy(host: Problem) -> Any:
        is_sound = not has_grid or times.ndim != 1 or times.size < 2 or np.iscomplexobj(times)
        if is_sound or 0 <= 2 * times[0] <= times[-1]:
            return original.expm_multiply(host.A, host.b, start, stop, num, endpoint, traceA)

        def scaled(factor: float, block: Any, *grid: Any) -> Any:
            trace = None if traceA is None else traceA * factor
            return original.expm_multiply(host.A * factor, block, *grid, traceA=trace)

        # SciPy takes the grid to run forwards, and to be longer than the way to its start.
        found = np.empty(
            (times.size, *host.b.shape), np.result_type(host.A.dtype, host.b.dtype, float)
        )
        for side in _outwards(times):
            near, far = times[side[[0, -1]]]
            found[side] = scaled(far - near, scaled(near, host.b), 0, 1, max(side.size, 2))[
                : side.size
            ]
        return found

    terms = _terms(A, abs(times).max()) if is_usual else 0
    method = _costs.EXPM_MULTIPLY._replace(columns=columns, presumed=terms)
    return Problem(A, B).answer(method, on_backend, in_scipy, UNUSUAL * (not is_usual))
