"""Small systems, and what the tests ask of their answers."""

from functools import reduce

import numpy as np
import scipy.sparse as sp

DTYPES = [np.float32, np.float64, np.complex64, np.complex128]


def poisson(side, dimensions=2, convection=0.0):
    bands = [-1 - convection, 2.0, -1 + convection]
    line = sp.diags_array(bands, offsets=[-1, 0, 1], shape=(side, side))
    return sp.csr_array(reduce(sp.kronsum, [line] * dimensions))


def noise(shape, dtype=np.float64, seed=0):
    real, imaginary = np.random.default_rng(seed).standard_normal((2, *np.atleast_1d(shape)))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def scattered(m, n, dtype=np.float64, density=0.1, seed=1):
    return sp.csr_array(
        noise((m, n), dtype, seed) * (np.random.default_rng(seed).random((m, n)) < density)
    )


def hermitian(n, dtype=np.float64, shift=0):
    matrix = scattered(n, n, dtype)
    return sp.csr_array(matrix + matrix.conj().T + shift * sp.eye_array(n), dtype=dtype)


def definite(dtype=np.float64):
    return hermitian(90, dtype, shift=14)


def accuracy(dtype):
    """What a well-conditioned problem is solved to."""
    return 1e-4 if np.finfo(dtype).bits == 32 else 1e-10


def assert_near(actual, expected, within):
    assert np.shape(actual) == np.shape(expected)
    assert np.linalg.norm(actual - expected) <= within * np.linalg.norm(expected)


def assert_orthonormal(columns, within=1e-10):
    assert_near(columns.conj().T @ columns, np.eye(columns.shape[1]), within)
