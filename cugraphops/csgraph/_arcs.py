"""Weighted edges on the host, as the work on negative weights reads them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components, dijkstra

from .._backends.dispatch import select
from .._base.records import Csr, offset_type
from .._engines.csr.building import both_ways, merged


@dataclass(frozen=True)
class Arcs:
    """One edge for each pair of nodes at most, in the order of their tails."""

    n: int
    tails: np.ndarray
    heads: np.ndarray
    weights: np.ndarray

    def only(self, kept: np.ndarray) -> "Arcs":
        if kept.all():
            return self
        return Arcs(self.n, self.tails[kept], self.heads[kept], self.weights[kept])

    @cached_property
    def error_bound(self) -> float:
        """A power of two that exceeds the rounding error of any addition along a path."""
        return math.ulp(8 * np.abs(self.weights).sum(where=self.weights > -np.inf))

    @property
    def can_overflow(self) -> bool:
        """Whether a sum along a path could be -inf."""
        return bool(np.minimum(self.weights, 0).sum() == -np.inf)

    @cached_property
    def adds_exactly(self) -> bool:
        """Whether no sum along a path is rounded, as with small whole numbers."""
        unit = self.error_bound
        return np.array_equal(np.floor(self.weights / unit) * unit, self.weights)

    @cached_property
    def _indptr(self) -> np.ndarray:
        return np.append(0, np.bincount(self.tails, minlength=self.n).cumsum())

    def matrix(self, values: np.ndarray) -> sparse.csr_array:
        return _rows(values, self.heads, self._indptr)

    def _rooted(self, values: np.ndarray, starts: np.ndarray, keys: np.ndarray) -> sparse.csr_array:
        """With one more node, n, that has an edge to each start."""
        indptr = np.append(self._indptr, values.size + starts.size)
        return _rows(np.append(values, keys), np.append(self.heads, starts), indptr)

    def reached_from(self, starts: np.ndarray) -> "Arcs":
        matrix = self._rooted(self.weights, starts, np.ones(starts.size))
        is_reached = np.zeros(self.n + 1, np.bool_)
        is_reached[breadth_first_order(matrix, self.n, return_predecessors=False)] = True
        return self.only(is_reached[self.tails])

    @cached_property
    def on_cycles(self) -> "Arcs":
        _, labels = connected_components(self.matrix(self.weights), connection="strong")
        return self.only(labels[self.tails] == labels[self.heads])

    def search(
        self, costs: np.ndarray, starts: np.ndarray, keys: np.ndarray, limit: float = np.inf
    ) -> tuple[np.ndarray, np.ndarray]:
        """Dijkstra's distances from starts that begin at `keys`, and the edges of its forest."""
        matrix = self._rooted(costs, starts, keys)
        distances, parents = dijkstra(matrix, indices=self.n, return_predecessors=True, limit=limit)
        return distances, np.flatnonzero(parents[self.heads] == self.tails)


def _rows(values: np.ndarray, heads: np.ndarray, indptr: np.ndarray) -> sparse.csr_array:
    heads, indptr = heads.astype(np.int32), indptr.astype(offset_type(values.size))
    return sparse.csr_array((values, heads, indptr), shape=(indptr.size - 1,) * 2)


def arcs_of(matrix: Any, directed: bool) -> Arcs:
    """The lightest edges of a CSR matrix, without those of NaN or infinite weight."""
    host, n, stored = select("numpy"), matrix.shape[0], slice(matrix.nnz)
    rows = Csr(
        matrix.indptr, matrix.indices[stored].astype(np.int32, copy=False), n, matrix.data[stored]
    )
    rows = merged(rows if directed else both_ways(rows, host), host, summed=False)
    tails, weights = np.arange(n).repeat(np.diff(rows.indptr)), np.asarray(rows.weights)
    return Arcs(n, tails, rows.indices.astype(np.intp), weights).only(weights < np.inf)
