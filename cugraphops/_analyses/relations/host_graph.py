"""Graphs on the host, as SciPy's matrices."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components  # By name, so that it stays SciPy's.


def adjacency(tails: np.ndarray, heads: np.ndarray, n: int) -> sparse.csr_array:
    """With ascending rows, and an entry for each pair that an edge joins."""
    ends = tails.astype(np.int32, copy=False), heads.astype(np.int32, copy=False)
    return sparse.csr_array((np.ones(tails.size), ends), (n, n))


def components(matrix: sparse.csr_array) -> tuple[int, np.ndarray]:
    """The strong ones, in the order that a depth-first search finishes them: sinks come first."""
    return connected_components(matrix, connection="strong")


def quotient(matrix: sparse.csr_array, labels: np.ndarray, count: int) -> sparse.csr_array:
    """The edges between different labels."""
    tails, heads = labels.repeat(np.diff(matrix.indptr)), labels[matrix.indices]
    return adjacency(tails[tails != heads], heads[tails != heads], count)
