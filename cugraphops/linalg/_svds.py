"""The largest singular values, from the eigenvectors of the smaller Gram matrix."""

from collections.abc import Callable
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np

from .._arrays import floats
from .._auto.choice import Declined
from .._backends.backend import Backend
from .._base.records import Array
from .._engines.vectors.basis import Basis, basis
from . import _costs
from ._blas import one_thread
from ._eigsh import are_counts, ranking
from ._lanczos import Lanczos, Wanted, basis_size
from ._problem import UNUSUAL, Problem, original
from ._products import random_vector

_BLURRED = 1e-14, 1e-5  # Singular values so far below the largest lose digits in a Gram matrix.
_SEEDS = type(None), Integral, np.random.Generator, np.random.RandomState


def _factorised(
    backend: Backend, apply: Callable[[Array], Array], rows: Array, length: int
) -> tuple[Basis, np.ndarray]:
    """The products with the rows, as `weights @ found.rows`. Fresh vectors fill a low rank."""
    found = basis(backend, count := len(rows), length, rows.dtype)
    for row, vector in enumerate(rows):
        found.put(row, apply(vector))
    weights = found.coefficients(0, count)
    if (kept := np.flatnonzero(weights.diagonal())).size < count:
        found.rows[: kept.size] = found.rows[backend.upload(kept)]
        weights = np.pad(weights[:, kept], [(0, 0), (0, count - kept.size)])
    for row in range(kept.size, count):
        found.put(row, backend.upload(random_vector(length, rows.dtype, 1 + row)))
    return found, weights


def svds(
    A: Any,
    k: int = 6,
    ncv: int | None = None,
    tol: float = 0,
    which: str = "LM",
    v0: Any = None,
    maxiter: int | None = None,
    return_singular_vectors: bool | str = True,
    solver: str = "arpack",
    rng: Any = None,
    options: Any = None,
    *,
    random_state: Any = None,
) -> Any:
    """Find `k` singular values and their vectors, as SciPy's function does.

    On the GPU a repeated value comes as often as it occurs, and each run gives the same bits.

    Parameters
    ----------
    A : sparse matrix, array or LinearOperator
        A matrix of shape `(m, n)`. The GPU takes SciPy's and CuPy's matrices, our operators, and
        SciPy's sums, products, scalings and transposes of those. It works in double precision.
    k : int
        How many to find. It must be less than `min(m, n)`.
    ncv : int, optional
        The size of the basis. The GPU takes at least `2 * k + 30`.
    tol : float
        The relative error that is allowed in a singular value. 0 stands for rounding error.
    which : {"LM", "SM"}
        The largest, or the smallest, which leaves the work to SciPy.
    v0 : array, optional
        The first vector. The GPU also finds the wanted values that it has no share of.
    maxiter : int, optional
        The most restarts. If the GPU needs more, SciPy tries.
    return_singular_vectors : {True, False, "u", "vh"}
        Whether to return both sets of vectors, neither, or one and None for the other.
    solver : {"arpack", "lobpcg", "propack"}
        SciPy's method. The GPU has one for all three.
    rng : int or numpy.random.Generator, optional
        The source of SciPy's first vector.
    options : dict, optional
        It is passed on to SciPy, which has no use for it yet.
    random_state : int or numpy.random.RandomState, optional
        SciPy's older name for `rng`.

    Returns
    -------
    u : array
        The left vectors, as orthonormal columns.
    s : array
        The singular values, ascending.
    vh : array
        The right vectors, as orthonormal rows. All are CuPy's if `A` or `v0` was on the GPU.

    Raises
    ------
    ValueError
        If `A` is empty, or an argument is out of range.
    MemoryError
        If the work does not fit on a backend that was named.

    Examples
    --------
    >>> u, s, vh = cgo.linalg.svds(np.diag([4.0, 1, -7, 2]), k=2)
    >>> s.round(9).tolist(), ((u * s) @ vh).diagonal().round(9).tolist()[::2]
    ([4.0, 7.0], [4.0, -7.0])
    """
    shape: Any = getattr(A, "shape", ())
    short, long = sorted(shape) if len(shape) == 2 else (0, 0)
    is_propack = solver == "propack"
    is_usual = (
        are_counts(k or 0, ncv, maxiter)
        and k < short + is_propack
        and (solver != "lobpcg" or 5 * k <= short)  # Else SciPy warns, and takes a dense method.
        and (ncv is None or k < ncv < short)
        and isinstance(tol, Real)
        and 0 <= tol < np.inf
        and which == "LM"
        and solver in ("arpack", "lobpcg", "propack")
        and return_singular_vectors in (True, False, "u", "vh")
        and (v0 is None or getattr(v0, "shape", None) == (shape[0] if is_propack else short,))
        and (v0 is None or np.iscomplexobj(v0) or "float" in str(v0.dtype))
        and all(isinstance(each, _SEEDS) for each in (rng, random_state))
        and (rng is None or random_state is None)
        and getattr(A, "dtype", bool) != np.dtype(bool)
    )
    refusal = "it wants the smallest values" if which == "SM" else UNUSUAL * (not is_usual)
    method = _costs.SVDS
    if not refusal:
        size = basis_size(short, k, ncv)
        vectors = 2 * k + 2 * size * short // long + method.vectors
        method = method._replace(presumed=size, vectors=vectors, can_try=solver == "arpack")

    @one_thread()
    def on_backend(problem: Problem, backend: Backend) -> Any:
        dtype, working, is_wide = problem.dtype(), problem.dtype(np.float64), shape[0] < shape[1]
        dtype = working if solver == "lobpcg" else dtype  # As SciPy's random guesses make it.
        products = problem.products(backend, working, method.vectors)
        there, back = products.at_once(A, is_wide), products.at_once(A, not is_wide)
        precision = float(np.finfo(dtype).eps)
        restarts = maxiter if maxiter and solver == "arpack" else 10 * short
        largest = partial(ranking, which="LA")
        wanted = Wanted(k, largest, max(tol**2, precision), precision, most_restarts=restarts)
        found = Lanczos(backend, lambda v: back(there(v)), (size, short), working, wanted)
        has_start = v0 is not None and not is_propack
        found.run(problem.vector("x0", short, backend, working) if has_start else None)
        images, weights = _factorised(backend, there, found.basis.rows[:k], long)
        before, values, after = np.linalg.svd(weights)
        if np.any(np.digitize(values, values[0] * np.array(_BLURRED)) == 1):
            raise Declined("its singular values differ too much in size")
        values = values[::-1].astype(np.finfo(dtype).dtype)
        if not return_singular_vectors:
            return values
        sides = [(images, after[::-1]), (found.basis, before.conj().T[::-1])]
        (left, of_left), (right, of_right) = sides[:: -1 if is_wide else 1]
        u = vh = None
        if return_singular_vectors != "vh":
            u = floats.cast(left.combined(of_left), dtype).T
        if return_singular_vectors != "u":
            vh = floats.cast(right.combined(of_right).conj(), dtype)
        return u, values, vh

    def in_scipy(host: Problem) -> Any:
        seeds = {"rng": rng, "random_state": random_state}
        given = {name: seed for name, seed in seeds.items() if seed is not None}
        arguments = k, ncv, tol, which, host.x0, maxiter, return_singular_vectors, solver
        return original.svds(host.A, *arguments, options=options, **given)

    return Problem(A, x0=v0).answer(method, on_backend, in_scipy, refusal)
