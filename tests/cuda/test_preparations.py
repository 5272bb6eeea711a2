"""The methods for a class of graphs, forced on small ones."""

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import csgraph as theirs

import cugraphops as cgo
from tests import oracles
from tests.cuda.tunings import register
from tests.oracles import assert_same

pytestmark = pytest.mark.gpu


@pytest.fixture(autouse=True, params=["32-bit", "64-bit"])
def kernels(request, as_if_huge):
    """The names of the kernels that the test has asked for so far."""
    device, names = register("prepared").device, set()
    kernel = device.kernel
    device.kernel = lambda name, *variant: (names.add(name), kernel(name, *variant))[1]
    as_if_huge(request.param == "64-bit")
    with cgo.use_backend("prepared"):
        yield names


@pytest.mark.parametrize(
    ("case", "kernel"),
    [
        (oracles.random_edges(3000, 20_000), "pick_four_leads"),
        (oracles.skewed(1000, 12_000), "pick_one_lead"),
    ],
    ids=["even", "skewed"],
)
def test_leads_go_with_the_rows_that_a_pull_reads(case, kernel, kernels):
    """Read as directed or not, this graph has the same rows, but another order in their reverse."""
    graph = case.graph(directed=False)
    cgo.csgraph.dijkstra(graph, indices=0)
    assert kernel not in kernels
    for source, directed in enumerate([True, True, False, False, False, True]):
        expected = theirs.dijkstra(case.matrix(), False, source, unweighted=True)
        assert_same(cgo.csgraph.dijkstra(graph, directed, source), expected)
    assert kernel in kernels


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
    assert kernels & {"search_solo", "spread"} == {"search_solo"}
