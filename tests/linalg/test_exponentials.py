"""`expm_multiply`, against the dense exponential."""

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.linalg import expm
from scipy.sparse import linalg as theirs

from cugraphops import linalg as ours
from tests.linalg.matrices import (
    DTYPES,
    accuracy,
    assert_near,
    hermitian,
    noise,
    poisson,
    scattered,
)
from tests.oracles import each

MATRICES = {
    "diffusion": -15 * poisson(8),
    "convection": -5 * poisson(64, 1, convection=1),
    "growth": 3 * scattered(64, 64),
    "waves": 4j * hermitian(64),
    "a far shift": hermitian(64, shift=-300),
    "nilpotent": 1e3 * sp.eye_array(64, k=20),
    "one huge entry": sp.eye_array(64) + 1e10 * sp.eye_array(64, k=63),
    "zero": sp.csr_array((64, 64)),
}


@each("matrix", MATRICES)
@pytest.mark.parametrize("shape", [(64,), (64, 1), (64, 3)], ids=str)
def test_the_action_is_exact_to_ten_digits(by_us, matrix, shape):
    block = noise(shape)
    assert_near(ours.expm_multiply(matrix, block), expm(matrix.toarray()) @ block, 1e-10)


@pytest.mark.parametrize("dtype", [*DTYPES, np.int64])
def test_the_dtype_is_scipys(by_us, dtype):
    matrix, block = (-poisson(8)).astype(dtype), (9 * noise((64, 2))).astype(dtype)
    for grid in [(), (0, 1, 3)]:
        found, expected = (m.expm_multiply(matrix, block, *grid) for m in (ours, theirs))
        assert found.dtype == expected.dtype
        assert_near(found, expected, accuracy(np.result_type(dtype, np.float32)))


@pytest.mark.parametrize("scale", [0, 1e-200, 1e200])
def test_the_size_of_the_vector_does_not_matter(by_us, scale):
    matrix = MATRICES["growth"]
    found = ours.expm_multiply(matrix, scale * noise(64))
    assert_near(found / (scale or 1), bool(scale) * expm(matrix.toarray()) @ noise(64), 1e-10)


@pytest.mark.parametrize(
    "grid", [(30, 31, 3), (0, 9, 4, False), (5, -20, 2), (-40, -39, 2), (1, 3)], ids=str
)
def test_a_grid_of_times(backend, grid):
    times = np.linspace(*grid)
    found = ours.expm_multiply(sp.csr_array([[0.0, 1], [-1, 0]]), np.array([1.0, 0]), *grid)
    assert_near(found, np.stack([np.cos(times), -np.sin(times)], axis=1), 1e-10)


@pytest.mark.parametrize("grid", [(20, 0, 3), (-10, 10, 4)], ids=str)
def test_diffusion_is_never_run_backwards(backend, grid):
    matrix = -poisson(50, 1)
    found = ours.expm_multiply(matrix, noise(50), *grid)
    for time, row in zip(np.linspace(*grid), found, strict=True):
        assert_near(row, expm(time * matrix.toarray()) @ noise(50), 1e-10)


def test_an_operator_without_its_trace_gets_scipys_warning(backend):
    matrix = MATRICES["growth"]
    with pytest.warns(UserWarning, match="Trace of LinearOperator not available"):
        found = ours.expm_multiply(theirs.aslinearoperator(matrix), noise(64))
    assert_near(found, expm(matrix.toarray()) @ noise(64), 1e-10)
