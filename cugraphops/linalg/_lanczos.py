"""Some eigenpairs of a Hermitian operator, by Wu and Simon's thick-restart Lanczos.

A Krylov space holds one vector of each eigenspace. So the pairs that have converged are locked, and
another round looks for further copies of them from a fresh vector.

That round ends as soon as a copy would have shown. Each basis vector is a polynomial of the
operator times the fresh vector, and has unit length. So once those polynomials have grown huge at
an eigenvalue, the fresh vector had next to nothing of any eigenvector there. For a random vector,
that means that there is none.

A caller's first vector decides which vector of an eigenspace is found. It may lack whole
eigenspaces, so the later rounds then also look for anything beyond the last wanted value.
"""

from collections.abc import Callable
from itertools import count
from typing import NamedTuple

import numpy as np

from .._auto.choice import Declined
from .._backends.backend import Backend
from .._base.records import Array
from .._engines.vectors.basis import basis
from ._products import random_vector

_EPSILON = float(np.finfo(float).eps)
_SPARE = 30  # The basis has room for twice the wanted vectors, and this many more.
_KEPT = 0.3  # The share of the unwanted Ritz vectors that a restart keeps.
_ODDS = 1e7  # Against missing a copy.
_BLURRED = 1e-7  # Times the norm. A smaller value keeps fewer than nine digits.
_SAFE_SIZES = 1e-100, 1e100  # Whose squares neither overflow nor underflow.


class Wanted(NamedTuple):
    k: int
    ranking: Callable[[np.ndarray], np.ndarray]  # The indices of some values, from the best.
    tolerance: float  # Of a residual, relative to its value's distance from `origin`.
    precision: float  # The epsilon of the operator's entries.
    origin: float | None = None  # If it is given, it must lie beyond an end of the spectrum.
    most_restarts: float = np.inf
    most_steps: float = np.inf

    def best(self, values: np.ndarray) -> np.ndarray:
        return self.ranking(values)[: self.k]


def basis_size(n: int, k: int, at_least: int | None) -> int:
    return min(n, max(2 * k + _SPARE, at_least or 0))


class Lanczos:
    """The basis starts with the locked vectors. `_matrix` is the operator within the others."""

    def __init__(
        self,
        backend: Backend,
        apply: Callable[[Array], Array],
        shape: tuple[int, int],
        dtype: np.dtype,
        wanted: Wanted,
    ) -> None:
        self._backend, self._apply, self._wanted = backend, apply, wanted
        self._size, self._n = shape
        self.basis = basis(backend, self._size + 1, self._n, dtype)
        self._matrix = np.zeros((self._size + 1, self._size))  # Only its lower triangle counts.
        self.values = np.empty(0)  # Of the locked vectors.
        self._seeds, self._steps, self.scale = count(), 0, 0.0
        self._range = np.inf, -np.inf

    def _put_fresh(self, row: int) -> None:
        vector = random_vector(self._n, self.basis.rows.dtype, next(self._seeds))
        self.basis.put(row, self._backend.upload(vector))

    def _grown(self, first: int) -> np.ndarray:
        """Fill the basis after row `first`, and return each row's product as a column.

        A fresh vector follows an invariant subspace.
        """
        end, row = self._size + 1, first + 1
        found = np.zeros((end, end), self.basis.rows.dtype)
        while row < end:
            for rows in self.basis.grow(self._apply, row, end):
                found[row : rows.stop, : rows.stop] = self.basis.coefficients(row, rows.stop)
                if not (lengths := found.diagonal()[row : min(rows.stop, self._n)]).all():
                    self._put_fresh(row := row + int((lengths == 0).argmax()))
                    row += 1
                    break
                row = rows.stop
        return found[1:].T

    def _extend(self, first: int) -> None:
        matrix, locked, found = self._matrix, self.values.size, self._grown(first)
        places = np.arange(first, self._size)
        for rows in (places, places + 1):
            matrix[rows, places] = found[rows, places].real
        self._steps += self._size - first
        self.scale = max(abs(found).max(), self.scale)
        if self.scale and not _SAFE_SIZES[0] < self.scale < _SAFE_SIZES[1]:
            raise Declined("the entries are not finite, or are too large or small")
        gaps = np.triu(found[: self._size] - matrix[: self._size].T)[locked:, first:]
        if abs(gaps).max() > np.sqrt(self._wanted.precision) * self.scale:
            raise Declined("the matrix is not Hermitian")

    def _allowed(self, values: np.ndarray) -> np.ndarray:
        distances = abs(values - (self._wanted.origin or 0))
        return np.maximum(self._wanted.tolerance * distances, 4 * _EPSILON * self.scale)

    def _margins(self, values: np.ndarray) -> np.ndarray:
        """Within which another value counts as the same."""
        return 2 * self._allowed(values) + 64 * _EPSILON * self.scale

    def _improves(self, values: np.ndarray) -> bool:
        """Whether the best of these and the locked values are better than the locked ones."""
        if not self.values.size:
            return True
        pool, before = np.append(self.values, values), np.sort(self.values)
        change = abs(np.sort(pool[self._wanted.best(pool)]) - before)
        return bool((change > self._margins(before)).any())

    def _contenders(self, ritz: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        """A mask of the wanted Ritz values, and the next from either end if it may yet overtake."""

        def wanted(values: np.ndarray) -> np.ndarray:
            best = self._wanted.best(np.append(self.values, values)) - self.values.size
            return best[best >= 0]

        is_new, hopeful = np.zeros(ritz.size, np.bool_), ritz.copy()
        is_new[wanted(ritz)] = True
        if (others := np.flatnonzero(~is_new)).size:
            hopeful[others[[0, -1]]] += residuals[others[[0, -1]]] * [-1, 1]
        is_new[wanted(hopeful)] = True
        return is_new

    def _check_progress(self, ritz: np.ndarray, restarts: int) -> None:
        wanted, margin = self._wanted, 64 * _EPSILON * self.scale
        lowest, highest = self._range = min(self._range[0], ritz[0]), max(self._range[1], ritz[-1])
        if wanted.origin is not None and lowest + margin < wanted.origin < highest - margin:
            raise Declined("sigma is inside the spectrum")
        if restarts > wanted.most_restarts or self._steps > wanted.most_steps:
            raise Declined("it has not converged in the time allowed")

    def _lock(self, values: np.ndarray, vectors: np.ndarray) -> None:
        """Keep the best of the locked pairs and these, whose vectors are the columns."""
        locked, pool = self.values.size, np.append(self.values, values)
        weights = np.zeros((pool.size, self._size))
        weights[:locked, :locked], weights[locked:, locked:] = np.eye(locked), vectors.T
        best = self._wanted.best(pool)
        self.basis.rows[: best.size], self.values = self.basis.combined(weights[best]), pool[best]

    def _favour_start(self, ritz: np.ndarray, vectors: np.ndarray) -> None:
        """Of the values that tie for the last place, the best gets the first vector's share."""
        ranked = self._wanted.ranking(ritz)
        gaps = abs(ritz[ranked] - ritz[ranked[self._wanted.k - 1]])
        tied = ranked[gaps <= 16 * _EPSILON * self.scale]
        vectors[:, tied] = vectors[:, tied] @ np.linalg.qr(vectors[:1, tied].T, "complete")[0]

    def _round(self, doubtful: np.ndarray, start: Array | None) -> bool:
        """Whether it has locked new pairs. `doubtful` are the values that may have more copies."""
        matrix, size, locked, rows = self._matrix, self._size, self.values.size, self.basis.rows
        growth, first = np.zeros((doubtful.size, size + 1)), locked  # Each row's polynomial there.
        matrix[:], growth[:, first] = 0, 1
        if start is not None and not locked:
            self.basis.put(0, start)
        if start is None or locked or not self.basis.coefficients(0, 1).item():
            self._put_fresh(first)
        for restarts in count(1):
            self._extend(first)
            active = matrix[locked:size, locked:]
            for row in range(first, size if doubtful.size else 0):
                known = growth[:, locked : row + 1] @ active[row - locked, : row + 1 - locked]
                growth[:, row + 1] = (doubtful * growth[:, row] - known) / matrix[row + 1, row]

            ritz, vectors = np.linalg.eigh(active)
            self._check_progress(ritz, restarts)
            if start is not None and restarts == 1 and not locked:
                self._favour_start(ritz, vectors)
            residuals = matrix[size, size - 1] * vectors[-1] * (size < self._n)
            has_converged = abs(residuals) <= self._allowed(ritz)
            if doubtful.size:
                gaps = abs(doubtful[:, None] - ritz[has_converged]).min(axis=1, initial=np.inf)
                is_open = np.linalg.norm(growth, axis=1) < _ODDS * np.sqrt(self._n)
                is_open &= gaps > self._margins(doubtful)
                doubtful, growth = doubtful[is_open], growth[is_open]
            is_new = self._contenders(ritz, abs(residuals))
            if has_converged[is_new].all() or (locked and start is None and not doubtful.size):
                if self._improves(ritz[has_converged]):
                    self._lock(ritz[has_converged], vectors[:, has_converged])
                    return True
                if not doubtful.size:
                    break

            ranked = self._wanted.ranking(ritz)
            others = ranked[~is_new[ranked]]
            kept = np.append(np.flatnonzero(is_new), others[: int(_KEPT * others.size)])
            first = locked + kept.size
            rows[locked:first], rows[first] = (
                self.basis.combined(vectors.T[kept], locked),
                rows[size],
            )
            growth[:, locked:first] = growth[:, locked:size] @ vectors[:, kept]
            growth[:, first], growth[:, first + 1 :] = growth[:, size], 0
            matrix[:], places = 0, np.arange(locked, first)
            matrix[places, places], matrix[first, places] = ritz[kept], residuals[kept]
        return False

    def is_swamped(self) -> bool:
        """Whether the rounding error of a few huge entries has blurred a wanted value."""
        if (abs(self.values - (self._wanted.origin or 0)) >= _BLURRED * self.scale).all():
            return False
        vector = self._backend.upload(random_vector(self._n, self.basis.rows.dtype))
        sizes = 2 * abs(self._backend.download(self._apply(vector)))  # For entries up to 1.
        return bool(sizes.any() and np.quantile(sizes[sizes > 0], 0.01) < _BLURRED * self.scale)

    @np.errstate(all="ignore")
    def run(self, start: Array | None) -> None:
        """Leave the wanted pairs in `values` and the first rows of `basis`, from the best."""
        doubtful = self.values
        while self._round(doubtful, start) and self._size < self._n:
            if start is None:
                doubtful = self.values[[self._improves(each) for each in self.values[:, None]]]
            else:  # The other end of the spectrum too, if magnitudes count.
                has_rival = [self._improves(-1.001 * each) for each in self.values[:, None]]
                doubtful = np.append(self.values, -self.values[has_rival])
            if not doubtful.size:
                return
