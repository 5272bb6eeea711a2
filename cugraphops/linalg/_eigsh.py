"""Some eigenpairs of a Hermitian matrix, with SciPy's arguments."""

from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

from .._arrays import floats
from .._arrays.checks import is_integer
from .._auto.choice import Declined
from .._backends.backend import Backend
from .._model.matrices import check_indices
from .._model.operators import CsrOperator
from . import _costs
from ._blas import one_thread
from ._lanczos import Lanczos, Wanted, basis_size
from ._problem import UNUSUAL, Problem, entries_of, original

_SCORES: dict[str, Any] = {"LM": lambda w: -abs(w), "SM": abs, "LA": np.negative, "SA": np.positive}
_SEARCHED_FROM = 2000  # Rows. A smaller matrix is soon factorised, whatever its shape.
_LEAST_STEPS = 1000  # That a backend gets with a sigma,
_PATIENCE = 0.25  # or this share of the time of SciPy's factorisation.


def ranking(values: np.ndarray, which: str, sigma: float | None = None) -> np.ndarray:
    """The indices from the best. Of equal values the earlier wins."""
    values = values if sigma is None else 1 / (values - sigma)
    if which != "BE":
        return np.argsort(_SCORES[which](values), kind="stable")
    ends = np.stack([ranking(values, "LA"), ranking(values, "SA")], axis=1).ravel()
    return ends[np.sort(np.unique(ends, return_index=True)[1])]


def _factorisation(A: Any) -> float:
    """The widest level of a breadth-first search stands for the separator."""
    if not sparse.issparse(A) or A.shape[0] < _SEARCHED_FROM:
        return _costs.factorisation(entries_of(A), 0)
    rows = A if A.format in ("csr", "csc") else A.tocsr()
    check_indices(rows)
    pattern = sparse.csr_array((np.ones(rows.indices.size), rows.indices, rows.indptr), A.shape)
    order, parents = breadth_first_order(pattern, np.diff(rows.indptr).argmax())
    children = np.bincount(parents[order[1:]], minlength=A.shape[0])[order].cumsum()
    begin, end, widest = 0, 1, 1
    for _ in range(_LEAST_STEPS):
        begin, end = end, 1 + children[end - 1]
        if (widest := max(widest, end - begin)) > order.size - end:
            break
    return _costs.factorisation(rows.nnz, int(widest))


def are_counts(*values: Any) -> bool:
    return all(each is None or (is_integer(each) and each > 0) for each in values)


def eigsh(
    A: Any,
    k: int = 6,
    M: Any = None,
    sigma: float | None = None,
    which: str = "LM",
    v0: Any = None,
    ncv: int | None = None,
    maxiter: int | None = None,
    tol: float = 0,
    return_eigenvectors: bool = True,
    Minv: Any = None,
    OPinv: Any = None,
    mode: str = "normal",
    rng: Any = None,
) -> Any:
    """Find `k` eigenvalues and eigenvectors of a Hermitian matrix, as SciPy's function does.

    On the GPU a repeated eigenvalue comes as often as it occurs, and each run gives the same bits.

    Parameters
    ----------
    A : sparse matrix, array or LinearOperator
        A Hermitian matrix. The GPU takes SciPy's and CuPy's matrices, our operators, and SciPy's
        sums, products, scalings and transposes of those. It works in double precision.
    k : int
        How many to find. It must be less than n.
    M : sparse matrix, array or LinearOperator, optional
        The matrix on the right of `A @ x = w * M @ x`, which leaves the work to SciPy.
    sigma : float, optional
        A shift, after which `which` refers to `1 / (w - sigma)`. The GPU takes one that lies
        beyond an end of the spectrum, and needs no factorisation.
    which : {"LM", "SM", "LA", "SA", "BE"}
        The largest or smallest in magnitude, the largest or smallest, or half from each end.
    v0 : array, optional
        The first vector. The GPU also finds the wanted eigenvalues that it has no share of.
    ncv : int, optional
        The size of the basis. The GPU takes at least `2 * k + 30`.
    maxiter : int, optional
        The most restarts, by default `10 * n`. If the GPU needs more, SciPy tries.
    tol : float
        The residual that is allowed, relative to the eigenvalue. 0 stands for rounding error.
    return_eigenvectors : bool
        Whether to return them too.
    Minv, OPinv : LinearOperator, optional
        The inverses of `M` and of `A - sigma * M`, which leave the work to SciPy.
    mode : {"normal", "buckling", "cayley"}
        How `sigma` transforms the eigenvalues. The last two leave the work to SciPy.
    rng : int or numpy.random.Generator, optional
        The source of SciPy's first vector, from SciPy 1.17 on.

    Returns
    -------
    w : array
        The eigenvalues, in SciPy's order, which is ascending for a real matrix with its vectors.
    v : array
        The orthonormal eigenvectors, as columns. Both are CuPy's if `A` or `v0` was on the GPU.

    Raises
    ------
    ArpackNoConvergence
        If `maxiter` does not suffice.
    ValueError
        If `A` is not square, or an argument is out of range.
    MemoryError
        If the work does not fit on a backend that was named.

    Examples
    --------
    >>> w, v = cgo.linalg.eigsh(np.diag([4.0, 1, 7, 2, 5]), k=2)
    >>> w.round(9).tolist(), abs(v).argmax(axis=0).tolist()
    ([5.0, 7.0], [4, 2])
    """
    shape = getattr(A, "shape", ())
    n, is_complex = shape[0] if shape else 0, "complex" in str(getattr(A, "dtype", ""))
    is_usual = (
        tuple(shape) == (n, n)
        and are_counts(k or 0, ncv, maxiter)
        and k < n - is_complex
        and (ncv is None or ncv > k + is_complex)
        and (which in _SCORES or (which == "BE" and k > 1 and not is_complex))
        and isinstance(tol, Real)
        and (sigma is None or (isinstance(sigma, Real) and np.isfinite(sigma)))
        and (v0 is None or (np.shape(v0) == (n,) and bool(getattr(v0, "any", lambda: any(v0))())))
    )
    needs_solves = any(each is not None for each in (M, Minv, OPinv)) or mode != "normal"
    refusal = "it needs a direct solver" if needs_solves else UNUSUAL * (not is_usual)
    method, steps = _costs.EIGSH, np.inf
    if not refusal:
        size = basis_size(n, k, ncv)
        method = method._replace(presumed=size, passes=max(20, 2 * k), vectors=size + size * 3 // 4)
        if sigma is not None:
            # How many steps it takes is not known, so the GPU is tried only if a vain try is cheap.
            each = _costs.lanczos_step(n, entries_of(A))
            affordable = _PATIENCE * _factorisation(A) / each
            gain = (affordable - _LEAST_STEPS) * each / _PATIENCE
            method = method._replace(can_try=False, presumed=0, factorisation=gain)
            steps = max(affordable, _LEAST_STEPS)

    @one_thread()
    def on_backend(problem: Problem, backend: Backend) -> Any:
        dtype, working = problem.dtype(), problem.dtype(np.float64)
        precision = float(np.finfo(dtype).eps)
        order = partial(ranking, which=which, sigma=sigma)
        wanted = Wanted(k, order, max(tol, precision), precision, sigma, maxiter or 10 * n, steps)
        apply = problem.products(backend, working, method.vectors).at_once(A)
        found = Lanczos(backend, apply, (size, n), working, wanted)
        found.run(None if v0 is None else problem.vector("x0", n, backend, working))
        if found.is_swamped():
            raise Declined("its entries differ too much in size")
        # ARPACK's orders.
        places = np.arange(k)[:: 1 if return_eigenvectors else -1]
        if not is_complex and (return_eigenvectors or sigma is not None or which == "BE"):
            places = np.argsort(found.values, kind="stable")
        values = found.values[places].astype(np.finfo(dtype).dtype)
        if not return_eigenvectors:
            return values
        return values, floats.cast(found.basis.rows[backend.upload(places)], dtype).T

    def in_scipy(host: Problem) -> Any:
        options = sigma, which, host.x0, ncv, maxiter, tol, return_eigenvectors, Minv, OPinv, mode
        # SciPy can factorise only a matrix.
        matrix = A.to_scipy() if sigma is not None and isinstance(A, CsrOperator) else host.A
        return original.eigsh(matrix, k, host.M, *options, **({} if rng is None else {"rng": rng}))

    return Problem(A, x0=v0, M=M).answer(method, on_backend, in_scipy, refusal)
