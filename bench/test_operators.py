"""Products on resident operands, beside cuSPARSE, cupyx and SciPy."""

import numpy as np
import pytest

import cugraphops as cgo

from . import timing
from .answers import assert_close
from .timing import back_to_back
from .workloads import (
    ON_GPU,
    below,
    from_pairs,
    random_matrix,
    random_operand,
    real_matrix,
    resident_sparse,
    to_host,
    xp,
)

if ON_GPU:
    from . import cusparse


def best_cusparse(matrix, x, expected):
    out, times = xp.empty_like(expected), []
    for product in cusparse.products(matrix, x, out):
        out.fill(np.nan)
        times.append(back_to_back(product))
        assert_close(out, expected)
    return min(times)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_vector(matrix_name, dtype, load, new_row):
    work, row = load(matrix_name), new_row("Products", f"{matrix_name}, {dtype}")
    matrix, x = random_matrix(work, dtype), random_operand(work.n, dtype)
    op, out = cgo.CsrOperator(matrix), xp.empty_like(x)
    on_host, host_x = matrix.get() if ON_GPU else matrix, to_host(x)
    row["SciPy"], expected = timing.once(lambda: on_host @ host_x)
    assert_close(op.apply(x), expected)
    assert_close(op.apply_t(x), xp.bincount(work.heads, matrix.data * x[work.tails], work.n))
    if ON_GPU:
        row["`cupyx`"] = back_to_back(lambda: matrix @ x)
        row["cuSPARSE"] = best_cusparse(matrix, x, op.apply(x))
    row.headline(lambda: op.apply(x, out))
    row["`apply`"] = back_to_back(lambda: op.apply(x, out))
    row["`apply_t`"] = back_to_back(lambda: op.apply_t(x, out))
    if dtype == "float32":
        paired = cgo.CsrOperator(matrix, precision="df64")
        assert_close(paired.apply(x), expected)
        row["`apply`, df64"] = back_to_back(lambda: paired.apply(x, out))
    row["Build and first `apply`"], _ = timing.once(lambda: cgo.CsrOperator(matrix).apply(x, out))
    row["Peak MB"] = timing.peak_bytes(lambda: cgo.CsrOperator(matrix).apply(x, out)) / 1e6


def test_block(matrix_name, load, new_row):
    work, row = load(matrix_name), new_row("Products with 16 columns", f"{matrix_name}, float64")
    matrix, block = random_matrix(work, "float64"), random_operand((work.n, 16), "float64")
    op = cgo.CsrOperator(matrix)
    result = op.matmat(block)
    assert_close(result[:, 11], matrix @ block[:, 11].copy())
    if ON_GPU:
        row["cuSPARSE"] = best_cusparse(matrix, block, result)
    row.headline(lambda: op.matmat(block))
    row["`matmat`"] = back_to_back(lambda: op.matmat(block))


@pytest.mark.parametrize("precision", ["native", "df64"])
def test_transport(precision, scale, new_row):
    side = 1 << scale - 8
    row = new_row("Other products", f"Transport {side:,} by {side:,}, float32, {precision}")
    op = cgo.TransportOperator(side, side, dtype=np.float32, precision=precision)
    x, y = random_operand(side * side, np.float32), random_operand(2 * side, np.float32)
    plan, sums, spread = x.reshape(side, side), op.apply(x), op.apply_t(y)
    assert_close(sums, xp.concatenate([plan.sum(1, np.float64), plan.sum(0, np.float64)]))
    assert xp.array_equal(spread, (y[:side, None] + y[side:]).ravel())
    row.headline(lambda: op.apply(x, sums))
    row["Array library, `Ax`"] = back_to_back(lambda: (plan.sum(1), plan.sum(0)))
    row["`apply`"] = back_to_back(lambda: op.apply(x, sums))
    row["Array library, `Aᵀy`"] = back_to_back(lambda: y[:side, None] + y[side:])
    row["`apply_t`"] = back_to_back(lambda: op.apply_t(y, spread))


@pytest.mark.parametrize("name", ["100,000 random entries", "bcsstk13", "bayer10"])
def test_small_matrix(name, request, new_row):
    if name[0].isdigit():
        work = from_pairs(10_000, below(10_000, 100_000, 1), below(10_000, 100_000, 2))
        matrix = random_matrix(work, "float64")
    else:
        matrix = resident_sparse.csr_matrix(real_matrix(request.getfixturevalue("data"), name))
    row = new_row("Other products", f"{name}, float64")
    op, x = cgo.CsrOperator(matrix), random_operand(matrix.shape[1], "float64")
    on_host, out = matrix.get() if ON_GPU else matrix, xp.empty_like(x)
    assert_close(op.apply(x), on_host @ to_host(x))
    assert_close(op.apply_t(x), on_host.T @ to_host(x))
    row.headline(lambda: op.apply(x, out), 200)
    row["Array library, `Ax`"] = back_to_back(lambda: matrix @ x)
    row["`apply`"] = back_to_back(lambda: op.apply(x, out))
    row["Array library, `Aᵀy`"] = back_to_back(lambda: matrix.T @ x)
    row["`apply_t`"] = back_to_back(lambda: op.apply_t(x, out))
