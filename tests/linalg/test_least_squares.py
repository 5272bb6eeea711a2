"""`lsqr` and `lsmr`, whose whole results are SciPy's."""

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse import linalg as theirs

from cugraphops import linalg as ours
from tests.linalg.matrices import DTYPES, accuracy, assert_near, noise, scattered
from tests.oracles import each

each_method = pytest.mark.parametrize("method", ["lsqr", "lsmr"])
OPTIONS = {
    "plain": {},
    "damped": {"damp": 0.7},
    "from a guess": {"damp": 0.7, "x0": noise(60, seed=4)},
    "ill-conditioned": {"conlim": 1.3},
}


@each_method
@each("options", OPTIONS)
@pytest.mark.parametrize("rows", [20, 300])
def test_the_whole_result_is_scipys(by_us, method, options, rows):
    matrix, b = scattered(rows, 60, density=0.5), noise(rows)
    options = options | {"atol": 1e-3, "btol": 1e-3}
    found, expected = (getattr(module, method)(matrix, b, **options) for module in (ours, theirs))
    assert found[1:3] == expected[1:3]
    for part, expected_part in zip(found, expected, strict=True):
        assert_near(part, expected_part, 1e-5)


@each_method
@pytest.mark.parametrize("dtype", DTYPES)
def test_each_dtype_gets_the_least_squares_solution(by_us, method, dtype):
    matrix, b = scattered(200, 40, dtype), noise(200, dtype)
    x, *_ = getattr(ours, method)(matrix, b, atol=1e-13, btol=1e-13)
    assert x.dtype == getattr(theirs, method)(matrix, b)[0].dtype
    assert_near(x, np.linalg.lstsq(matrix.toarray(), b)[0], 100 * accuracy(dtype))


def test_the_variances_and_the_limit_of_iterations_are_scipys(by_us):
    matrix, b = scattered(200, 40), noise(200)
    found, expected = (m.lsqr(matrix, b, iter_lim=9, calc_var=True) for m in (ours, theirs))
    assert found[1:3] == expected[1:3] == (7, 9)
    assert_near(found[-1], expected[-1], 1e-9)


@each_method
@pytest.mark.parametrize("start", [None, np.ones(2)])
def test_a_zero_right_hand_side(backend, method, start):
    x, *_ = getattr(ours, method)(sp.csr_array([[1.0, 0], [0, 2], [1, 1]]), np.zeros(3), x0=start)
    assert x.tolist() == [0, 0]
