"""The methods for a class of graphs, forced on small ones."""

import numpy as np
import pytest
from scipy import sparse

import cugraphops as cgo
from tests import oracles
from tests.engines.tunings import register
from tests.linalg.matrices import poisson
from tests.oracles import assert_same

pytestmark = pytest.mark.gpu


@pytest.fixture(autouse=True, params=["32-bit", "64-bit"])
def kernels(request, as_if_huge):
    """The names of the kernels that the test has launched so far."""
    gpu, names = register("prepared"), set()
    launch = gpu.launch
    gpu.launch = lambda kernel, *rest: (names.add(kernel.name), launch(kernel, *rest))[1]
    as_if_huge(request.param == "64-bit")
    with cgo.use_backend("prepared"):
        yield names


def assert_multiplies(matrix):
    """Both ways, and in a recorded CUDA graph."""
    import cupy

    op = cgo.CsrOperator(matrix)
    for columns in ((3,), ()):
        x, y = (oracles.random_values((size, *columns)) for size in matrix.shape[::-1])
        assert_same(op.apply(x), matrix @ x)
        assert_same(op.apply_t(y), matrix.T @ y)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        operand, out = cupy.asarray(2 * x), cupy.zeros(matrix.shape[0])
        stream.begin_capture()
        op.apply(operand, out)
        stream.end_capture().launch(stream)
        assert_same(out.get(), matrix @ (2 * x))


@pytest.mark.parametrize("row_skew", [1, 9], ids=["short rows", "long rows"])
def test_hot_columns(row_skew, kernels):
    draws = np.random.default_rng(0).random((2, 60_000)) ** [[row_skew], [9]]
    rows, columns = (4000 * draws).astype(int)
    indptr = np.searchsorted(np.sort(rows), np.arange(4001))
    columns = columns[np.argsort(rows)] * 7 % 4001
    assert_multiplies(
        sparse.csr_array((oracles.random_values(rows.size), columns, indptr), (4000, 4001))
    )
    assert "rank_operand" in kernels


def test_the_pieces_of_long_rows_are_taken_by_column(kernels):
    densities = np.r_[0, 1e-4, np.linspace(0, 0.3, 28), 0][:, None]
    is_entry = np.random.default_rng(0).random((31, 40_000)) < densities
    assert_multiplies(sparse.csr_array(is_entry * oracles.random_values(is_entry.shape)))
    assert "locate_pieces" in kernels


@pytest.mark.parametrize("last", [-0.75, 2.0**21 + 1, 5e-324])
def test_values_that_fit_in_half_of_a_double(last, kernels):
    """Only the last value tells whether all do."""
    matrix = sparse.csr_array(np.random.default_rng(0).integers(-1, 9, (300, 400)).astype(float))
    matrix.data[-1] = last
    assert_multiplies(matrix)
    assert (cgo.CsrOperator(matrix) @ np.eye(400)[-1])[-1] == matrix[-1, -1] == last
    assert ("multiply_halved" in kernels) == (last == -0.75)


@pytest.mark.parametrize("count", [1, 7, 100, 256, 257])
def test_few_diagonals(count, kernels):
    """A byte tells 256 apart. Gaps in them make the rows ragged."""
    random, shape = np.random.default_rng(count), (1500, 1100)
    offsets = random.choice(np.arange(-700, 700), count, replace=False)
    values = oracles.random_values((count, shape[1])) * (random.random((count, shape[1])) < 0.3)
    assert_multiplies(sparse.dia_array((values, offsets), shape).tocsr())
    assert ("multiply_diagonals" in kernels) == (count <= 256)


def test_a_mesh_takes_a_block_for_each_source(kernels):
    case, sources = oracles.grid(30), np.arange(0, 900, 50)
    assert_same(cgo.bfs_batch(case.graph(), sources), oracles.depth_rows(case, sources))
    assert kernels & {"search_by_block", "spread"} == {"search_by_block"}


def test_a_stencil_is_multiplied_by_its_models(kernels):
    assert_multiplies(poisson(70, convection=0.5))
    assert kernels & {"multiply_stencil", "interleave"} == {"multiply_stencil"}
