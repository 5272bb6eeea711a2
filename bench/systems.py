"""The solvers' seeded matrices, on the host, where a script would have them."""

from functools import cache, reduce

import numpy as np
from scipy import sparse, spatial


@cache
def convection(side: int, dimensions: int, strength: float = 0.0) -> sparse.csr_array:
    """With no strength, Poisson's matrix."""
    bands = [-1 - strength, 2.0, -1 + strength]
    line = sparse.diags_array(bands, offsets=[-1, 0, 1], shape=(side, side))
    return sparse.csr_array(reduce(sparse.kronsum, [line] * dimensions))


def uniform(*shape: int) -> np.ndarray:
    return np.random.default_rng(0).random(shape)


def points(count: int) -> np.ndarray:
    """From 12 overlapping Gaussians in 6 dimensions."""
    rng = np.random.default_rng(1)
    return rng.normal(0, 1.5, (12, 6))[rng.integers(12, size=count)] + rng.normal(size=(count, 6))


@cache
def neighbours(count: int) -> sparse.csr_array:
    """The symmetric 15-neighbour graph of those points."""
    tree = spatial.KDTree(points(count))
    heads = tree.query(tree.data, 16, workers=-1)[1][:, 1:].astype(np.int32).ravel()
    indptr = np.arange(0, heads.size + 1, 15, dtype=np.int32)
    nearest = sparse.csr_array((np.ones(heads.size), heads, indptr), (count, count))
    return nearest.maximum(nearest.T).sorted_indices()


@cache
def normalised(count: int) -> sparse.csr_array:
    scales = sparse.diags_array(neighbours(count).sum(axis=1) ** -0.5)
    return sparse.csr_array(scales @ neighbours(count) @ scales).sorted_indices()


@cache
def counts(documents: int) -> sparse.csr_array:
    """A fifth as many terms. A document has 200 Zipf-like draws, shifted by one of 30 topics."""
    rng, terms = np.random.default_rng(2), documents // 5
    shifts = rng.integers(terms, size=30)[rng.integers(30, size=(documents, 1))]
    draws = ((terms ** rng.random((documents, 200))).astype(np.int32) + shifts) % terms
    indptr = np.arange(0, draws.size + 1, 200, dtype=np.int32)
    rows = (np.ones(draws.size), np.sort(draws.astype(np.int32)).ravel(), indptr)
    matrix = sparse.csr_array(rows, (documents, terms))
    matrix.sum_duplicates()
    return matrix
