"""CsrOperator and TransportOperator on host operands."""

import math
from itertools import product

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse.linalg import LinearOperator, aslinearoperator

import cugraphops as cgo
from tests.oracles import assert_same, each, random_matrix, random_values, refused, transport_matrix

pytestmark = pytest.mark.usefixtures("backend")

DTYPES = ["float32", "float64", "complex64", "complex128"]
MODES = [*[(dtype, "native") for dtype in DTYPES], ("float32", "df64")]
ROWS = np.array([[2.0, 0, 1], [0, 0, 0]])

#: Each makes a 5 x 6 operator.
OPERATORS = {
    "csr": lambda **options: cgo.CsrOperator(transport_matrix(2, 3), **options),
    "transport": lambda **options: cgo.TransportOperator(2, 3, **options),
}


def check_products(op, matrix, columns):
    """Whole-number data makes every product exact, so the comparison is too."""
    assert (op.shape, op.dtype) == (matrix.shape, matrix.dtype)
    x = random_values((op.shape[1], *columns), op.dtype)
    y = random_values((op.shape[0], *columns), op.dtype, seed=1)
    assert_same(op @ x, matrix @ x)
    assert_same(op.T @ y, matrix.T @ y)
    assert_same(op.H @ y, matrix.conj().T @ y)


@pytest.mark.parametrize(("dtype", "precision"), MODES)
@pytest.mark.parametrize(
    ("m", "n", "density"),
    [(1, 1, 1), (700, 500, 0.004), (257, 300, 0.1), (40, 900, 0.9), (3, 20000, 0.01)],
)
def test_csr_products(m, n, density, dtype, precision):
    matrix = random_matrix(m, n, dtype, density)
    op = cgo.CsrOperator(matrix, precision=precision)
    for columns in [(), (1,), (3,), (8,), (33,)]:
        check_products(op, matrix, columns)


@pytest.mark.parametrize(("dtype", "precision"), [*MODES[:2], MODES[-1]])
@pytest.mark.parametrize(
    ("ns", "nt"), [(1, 1), (3, 5), (33, 31), (64, 128), (130, 259), (1, 3000), (3000, 2)]
)
def test_transport_products(ns, nt, dtype, precision):
    op = cgo.TransportOperator(ns, nt, dtype=dtype, precision=precision)
    for columns in [(), (1,), (5,)]:
        check_products(op, transport_matrix(ns, nt).astype(dtype), columns)


@pytest.mark.parametrize("views", ["", "T", "H", "TT", "TH", "HT", "HH"])
def test_transposes_and_adjoints_have_every_method(views, backend):
    a = random_matrix(7, 5, complex, 0.6).toarray()
    op = cgo.CsrOperator(a)
    for view in views:
        op, a = getattr(op, view), a.T if view == "T" else a.conj().T
    assert isinstance(op, LinearOperator)
    assert (op.shape, op.backend) == (a.shape, backend)
    x, y = (random_values((size, 2), complex) for size in a.shape[::-1])
    assert_same(op.matmat(x), a @ x)
    assert_same(op.rmatmat(y), a.conj().T @ y)
    assert_same(op.matvec(x[:, 0]), a @ x[:, 0])
    assert_same(op.rmatvec(y[:, 0]), a.conj().T @ y[:, 0])
    assert_same(op.apply(x[:, 0]), a @ x[:, 0])
    assert_same(op.apply_t(y[:, 0]), a.T @ y[:, 0])
    assert_same(op.to_scipy().toarray(), a)


def test_only_the_adjoint_conjugates():
    op = cgo.CsrOperator([[1, 2j], [0, 3]])
    assert (op.T @ np.ones(2)).tolist() == op.apply_t(np.ones(2)).tolist() == [1, 3 + 2j]
    assert (op.H @ np.ones(2)).tolist() == op.rmatvec(np.ones(2)).tolist() == [1, 3 - 2j]


@each("make", OPERATORS)
@pytest.mark.parametrize("dtype", DTYPES[:2])
@pytest.mark.parametrize("operand", ["bool", "int8", "int64", "float16", *DTYPES])
def test_type_promotion_is_numpys(make, dtype, operand):
    op, dense = make(dtype=dtype), transport_matrix(2, 3).toarray().astype(dtype)
    x, y = random_values(6, operand), random_values((5, 2), operand)
    assert_same(op @ x, dense @ x)
    assert_same(op.H @ y, dense.T @ y)


@each("make", OPERATORS)
def test_a_wider_operand_keeps_its_precision(make):
    x = np.full(6, 1 + 2.0**-40)
    assert_same(make(dtype=np.float32) @ x, transport_matrix(2, 3) @ x)


@each("make", OPERATORS)
def test_operands_in_any_layout(make):
    op, matrix, block = make(), transport_matrix(2, 3), random_values((6, 4))
    block.flags.writeable = False
    vectors = [block[:, 1], block[::-1, 2], np.broadcast_to(2.0, 6), block[:, 0].tolist()]
    for x in (*vectors, block[:, ::2], np.asfortranarray(block)):
        assert_same(op @ x, matrix @ np.array(x))


@each("make", OPERATORS)
def test_scipys_operator_algebra(make):
    op, dense, y = make(), transport_matrix(2, 3).toarray(), random_values(5)
    assert_same((2 * op @ op.T - op @ op.H) @ y, dense @ dense.T @ y)
    assert_same(y @ op, y @ dense)
    assert_same(op.to_scipy().toarray(), dense)


COMBINATIONS = {
    "plain": lambda a: a,
    "adjoint": lambda a: a.H,
    "sum": lambda a: a + aslinearoperator(np.ones(a.shape)),
    "product": lambda a: a.T @ a,
    "scaled": lambda a: (2j * a).T,
    "power": lambda a: (a @ a.H) ** 2,
}
METHODS = {
    "matvec": lambda a, x: a.matvec(x),
    "rmatvec": lambda a, x: a.rmatvec(x),
    "matmat": lambda a, x: a.matmat(x),
    "rmatmat": lambda a, x: a.rmatmat(x),
    "dot": lambda a, x: a.dot(x),
    "rdot": lambda a, x: a.rdot(x),
    "a @ x": lambda a, x: a @ x,
    "x @ a": lambda a, x: x @ a,
    "x * a": lambda a, x: x * a,
}


@pytest.mark.filterwarnings("ignore:Calling .* on 'column vectors'")
@each("combine", COMBINATIONS)
@pytest.mark.parametrize("shape", [(3, 3), (2, 3), (1, 3), (3, 1), (1, 1)], ids=str)
def test_every_shape_that_scipy_takes_gives_its_answer(combine, shape):
    matrix = random_values(shape, complex)
    ours, theirs = combine(cgo.CsrOperator(matrix)), combine(aslinearoperator(matrix))
    shapes = [sizes for rank in (1, 2, 3) for sizes in product(range(4), repeat=rank)]
    compared = 0
    for sizes in [*shapes, (2, 1, 3, 3)]:
        x = random_values(sizes, seed=1)
        for name, method in METHODS.items():
            try:
                expected = method(theirs, x)
            except (ValueError, AttributeError):  # Older releases have no rdot.
                continue
            np.testing.assert_array_equal(method(ours, x), expected, name, strict=True)
            compared += 1
    assert compared > 25


@each("make", OPERATORS)
def test_stacks_of_blocks_are_multiplied_as_numpy_does(make):
    op, dense = make(), transport_matrix(2, 3).toarray()
    x, y = random_values((2, 6, 6), complex), random_values((4, 2, 5, 5))
    assert_same(op @ x, dense @ x)
    assert_same(op.rdot(y), y @ dense)
    assert_same(op.apply_t(y, out=np.empty((4, 2, 6, 5))), dense.T @ y)


def test_matvec_takes_columns_where_scipy_would_take_nothing():
    op, block = cgo.CsrOperator(ROWS), random_values((3, 5))
    assert_same(op.matvec(block), ROWS @ block)
    assert_same(op.rmatvec(block[:2]), ROWS.T @ block[:2])
    with refused("(5, 3)", "transpose"):
        op @ block.T


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil", "dok", "bsr", "dia"])
@pytest.mark.parametrize("dtype", [bool, np.int8, np.int64])
def test_any_format_and_integers_become_float64(form, dtype):
    matrix = sp.csr_matrix(ROWS.astype(dtype))
    check_products(cgo.CsrOperator(matrix.asformat(form)), matrix.astype(np.float64), ())


def test_repeated_unsorted_entries_add_up_in_a_snapshot():
    matrix = sp.csr_array(([1.0, 2, 4, 8], [2, 0, 0, 1], [0, 3, 4]), shape=(2, 3))
    op = cgo.CsrOperator(matrix)
    assert op.diagonal().tolist() == [6, 8]
    assert (matrix.data.tolist(), matrix.indices.tolist()) == ([1, 2, 4, 8], [2, 0, 0, 1])
    matrix.data[:] = matrix.indices[:] = op.to_scipy().data[:] = 0
    check_products(op, sp.csr_array([[6.0, 0, 1], [0, 8, 0]]), ())


def test_out_is_written_in_full_even_if_strided():
    op, x = cgo.CsrOperator(ROWS), np.array([[1.0, 10], [2, 20], [3, 30]])
    out = np.full(2, np.nan)
    assert op.apply(np.ones(3), out=out) is out
    assert out.tolist() == [3, 0]
    assert op.apply(x[:, 1]).tolist() == [50, 0]
    op.apply_t(out, out=x[:, 0])
    assert x.tolist() == [[6, 10], [0, 20], [3, 30]]


@pytest.mark.parametrize("shape", [(3, 0), (0, 3), (0, 0), (3, 4)], ids=str)
def test_matrices_with_no_entries(shape):
    for columns in [(), (2,), (0,)]:
        check_products(cgo.CsrOperator(sp.csr_array(shape)), sp.csr_array(shape), columns)


@pytest.mark.parametrize("precision", ["native", "df64"])
def test_the_same_bits_on_every_run(precision):
    rng = np.random.default_rng(0)
    matrix, x = rng.standard_normal((3, 100_000), "f"), rng.standard_normal(100_000, "f")
    for op in (
        cgo.CsrOperator(matrix, precision=precision),
        cgo.CsrOperator(matrix.T, precision=precision).T,
        cgo.TransportOperator(250, 400, dtype=np.float32, precision=precision),
    ):
        assert len({(op @ x).tobytes() for _ in range(50)}) == 1


def assert_within_df64_bound(result, terms):
    exact = np.array([math.fsum(row) for row in terms])
    slack = np.count_nonzero(terms, axis=1) * 2.0**-44 * abs(terms).sum(axis=1)
    assert result.dtype == np.float32
    assert (abs(result - exact) <= 2.0**-24 * (abs(exact) + slack) + slack).all()


@pytest.mark.parametrize("k", [2, 20, 300, 5000])
def test_df64_csr_error_bound(k):
    """The second half of each row nearly cancels the first, so float32 alone loses most digits."""
    rng = np.random.default_rng(k)
    half = rng.standard_normal((9, k)) * 10 ** rng.uniform(-3, 3, (9, k))
    dense = np.c_[half, -half * (1 + 1e-6)].astype(np.float32)
    x = np.tile(rng.standard_normal(k, "f"), 2)
    op, transposed = (cgo.CsrOperator(a, precision="df64") for a in (dense, dense.T))
    for result in (op @ x, (op @ np.c_[x, x])[:, 1], transposed.apply_t(x)):
        assert_within_df64_bound(result, dense.astype(np.float64) * x)


def test_df64_transport_error_bound():
    quarter = np.random.default_rng(0).standard_normal((70, 300)) * 1e4
    plan = np.kron([[1, -1.000001], [-1.000001, 1]], quarter).astype(np.float32)
    op = cgo.TransportOperator(140, 600, dtype=np.float32, precision="df64")
    sums = op @ plan.ravel()
    assert_within_df64_bound(sums[:140], plan.astype(np.float64))
    assert_within_df64_bound(sums[140:], plan.T.astype(np.float64))
    assert_same(op.T @ sums, (sums[:140, None] + sums[140:]).ravel())


@pytest.mark.parametrize(
    ("row", "total"),
    [
        ([1e8, 1, -1e8], 1),
        ([1, np.inf, 1], np.inf),
        ([-np.inf, 1, -np.inf], -np.inf),
        ([np.inf, 1, -np.inf], np.nan),
        ([1, np.nan, 1], np.nan),
        ([3e38, 3e38, 1], np.inf),
        ([3e38, -3e38, 0], 0),
    ],
    ids=str,
)
def test_df64_cancellation_infinities_and_nan(row, total):
    row, ones = np.float32(row), np.ones(3, np.float32)
    assert_same(cgo.CsrOperator(row[None], precision="df64") @ ones, [total], np.float32)
    assert_same(cgo.CsrOperator(ones[None], precision="df64") @ row, [total], np.float32)
    wide, tall = (
        cgo.TransportOperator(*sizes, dtype=np.float32, precision="df64")
        for sizes in [(1, 3), (3, 1)]
    )
    assert_same(wide @ row, [total, *row], np.float32)
    assert_same(tall @ row, [*row, total], np.float32)


@pytest.mark.parametrize(("dtype", "precision"), [*MODES[:2], MODES[-1]])
def test_nan_spreads_only_through_stored_entries(dtype, precision):
    op = cgo.CsrOperator(np.eye(3), dtype=dtype, precision=precision)
    x = np.array([np.nan, 1, np.inf], dtype)
    assert_same(op @ x, x)


def test_dimensions_beyond_32_bits_are_refused():
    matrix = sp.csr_array(([1.0], [2**31 + 5], [0, 1]), shape=(1, 2**31 + 6))
    with refused(str(2**31 + 6), error=ValueError):
        cgo.CsrOperator(matrix)
    with pytest.raises(ValueError, match="n_sources"):
        cgo.TransportOperator(2**30, 2**30)


@each("make", OPERATORS)
@pytest.mark.parametrize(
    ("options", "mentions"),
    [
        ({"precision": "double"}, ["precision", "double"]),
        ({"precision": "df64", "dtype": np.float64}, ["precision", "float64"]),
        ({"precision": "df64", "dtype": np.complex64}, ["complex64"]),
        ({"dtype": np.float16}, ["dtype", "float16"]),
        ({"dtype": np.int32}, ["dtype", "int32"]),
    ],
)
def test_bad_options_are_refused(make, options, mentions):
    with refused(*mentions):
        make(**options)


def test_bad_matrices_and_sizes_are_refused():
    with refused("matrix", "(2, 2, 2)"):
        cgo.CsrOperator(np.ones((2, 2, 2)))
    with refused("dtype", "float64"):
        cgo.CsrOperator([[1j]], dtype=np.float64)
    with refused("n_sources", "-2"):
        cgo.TransportOperator(-2, 3)
    with refused("n_targets", "2.5"):
        cgo.TransportOperator(2, 2.5)


@each("make", OPERATORS)
@pytest.mark.parametrize("shape", [(7,), (7, 2), (0,)], ids=str)
def test_operands_of_the_wrong_shape_are_refused(make, shape):
    op = make()
    for multiply in (op.dot, op.matvec, op.rmatvec, op.apply, op.apply_t, op.T.apply):
        with refused(str(shape), error=ValueError):
            multiply(np.ones(shape))


@each("make", OPERATORS)
def test_a_bad_out_is_refused_and_left_unwritten(make):
    op, buffer, frozen = make(), np.full(10, 7.0), np.full(5, 7.0)
    frozen.flags.writeable = False
    wrong = [np.full(6, 7.0), np.full((5, 1), 7.0), np.full(5, 7, np.float32), [7.0] * 5]
    for out in (*wrong, frozen, buffer[:5], buffer[5:]):
        with refused("out"):
            op.apply(buffer[:6], out=out)
        assert np.all(np.equal(out, 7))


@pytest.mark.parametrize("weights", [None, np.float32([5, 3, 2, 7]), [5, 3, 2, 7]])
@pytest.mark.parametrize("directed", [True, False])
def test_a_graph_stands_for_its_matrix(weights, directed):
    graph = cgo.Graph.from_edges([0, 0, 1, 2], [2, 2, 1, 0], weights=weights, directed=directed)
    for each_way in (graph, graph.T):
        expected = cgo.CsrOperator(each_way.to_scipy())
        for op in (cgo.CsrOperator(each_way), cgo.CsrOperator(each_way, backend="subclass")):
            assert (op.dtype, op.nnz) == (expected.dtype, each_way.to_scipy().nnz)
            assert_same(op @ np.eye(3), each_way.to_scipy() @ np.eye(3))


def test_an_operator_is_on_its_graphs_backend():
    assert cgo.CsrOperator(cgo.Graph([[1]], backend="subclass")).backend == "subclass"
