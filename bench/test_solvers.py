"""`linalg` and the products from a SciPy matrix to NumPy, beside SciPy and a port to `cupyx`."""

import warnings
from contextlib import nullcontext
from functools import partial
from importlib import import_module

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import linalg as theirs

import cugraphops as cgo
from cugraphops import linalg as ours

from . import systems, timing, workloads
from .systems import convection, uniform
from .workloads import ON_GPU, resident_sparse, to_host, xp

cupyx = import_module("cupyx.scipy.sparse.linalg") if ON_GPU else None
GRACE = 0.16  # Milliseconds added to SciPy's time, so that tiny calls do not decide.


@pytest.fixture
def sized(scale):
    """A length for the full size, cut for the small one."""
    return lambda full, dimensions=1: round(full * 2 ** ((scale - 22) / dimensions))


def ported(function, matrix, *arrays):
    """The script as a user would port it, with the upload and the download."""
    found = function(resident_sparse.csr_matrix(matrix), *map(xp.asarray, arrays))
    return tuple(map(to_host, found)) if isinstance(found, tuple) else to_host(found)


def compare(row, call, check, matrix, *arrays, has_port=True):
    """`call(library, matrix, *arrays)` is the job, and `check` tests its result."""
    row["SciPy"], expected = timing.of_scipy(partial(call, theirs, matrix, *arrays))
    check(call(ours, matrix, *arrays), expected)
    if ON_GPU and has_port:
        port = partial(ported, partial(call, cupyx), matrix, *arrays)
        port()
        row["`cupyx`"] = timing.median(port, 3)
    row["End to end"] = row.headline(partial(call, ours, matrix, *arrays), 5 if ON_GPU else 1)
    for peer in filter(row.cells.__contains__, ("SciPy", "`cupyx`")):
        row[f"Times {peer}"] = row[peer] / row["End to end"]


def same_values(index, within):
    return lambda found, expected: np.testing.assert_allclose(found[index], expected[index], within)


@pytest.mark.parametrize(
    ("method", "side", "dimensions", "strength"),
    [
        ("cg", 120, 3, 0),
        ("cg", 1000, 2, 0),
        ("cg", 300, 2, 0),
        ("bicgstab", 100, 3, 0.1),
        ("gmres", 80, 3, 0.3),
        ("minres", 120, 3, 0),
    ],
)
def test_square_system(method, side, dimensions, strength, sized, new_row):
    side = sized(side, dimensions)
    matrix, b = convection(side, dimensions, strength), uniform(side**dimensions)
    name = f"{'convection' if strength else 'Poisson'} {side:,}{'²³'[dimensions - 2]}"

    def call(library, A, b):
        keyword = "tol" if library is cupyx and method == "minres" else "rtol"
        return getattr(library, method)(A, b, **{keyword: 1e-8})

    def check(found, expected):
        own, scipys = (np.linalg.norm(matrix @ x - b) for x, _ in (found, expected))
        assert found[1] == 0
        assert own <= max(1.001e-8 * np.linalg.norm(b), 2 * scipys)

    compare(new_row("Solvers", f"`{method}`, {name}"), call, check, matrix, b)


def test_varying_coefficients(sized, new_row):
    """Its rows all differ, so it is not stored as a stencil."""
    side = sized(120, 3)
    matrix = sparse.csr_array(convection(side, 3) + sparse.diags_array(uniform(side**3) / 1000))
    row, b = new_row("Solvers", f"`cg`, varying {side}³"), uniform(side**3)

    def check(found, expected):
        assert np.linalg.norm(matrix @ found[0] - b) <= 1.001e-8 * np.linalg.norm(b)

    compare(row, lambda library, A, b: library.cg(A, b, rtol=1e-8), check, matrix, b)


@pytest.mark.parametrize("method", ["lsmr", "lsqr"])
def test_least_squares(method, sized, new_row):
    def call(library, A, b):
        # The `lsqr` of cupyx is a direct solver for square systems.
        solve = getattr(library, "lsmr" if library is cupyx else method)
        return solve(A, b, damp=30, atol=1e-9, btol=1e-9)[:1]

    def check(found, expected):
        assert np.linalg.norm(found[0] - expected[0]) < 1e-5 * np.linalg.norm(expected[0])

    matrix = systems.counts(sized(100_000))
    compare(
        new_row("Solvers", f"`{method}`, counts"), call, check, matrix, uniform(matrix.shape[0])
    )


def test_eigsh(sized, new_row):
    row, matrix = new_row("Solvers", "`eigsh`, neighbours"), systems.normalised(sized(200_000))
    compare(row, lambda library, A: library.eigsh(A, 15, which="LA"), same_values(0, 1e-10), matrix)


@pytest.mark.filterwarnings("ignore:Exited")
def test_lobpcg(sized, new_row):
    def call(library, A, X):
        return library.lobpcg(A, X.copy())

    row, matrix = new_row("Solvers", "`lobpcg`, neighbours"), systems.normalised(sized(200_000))
    compare(row, call, same_values(0, 1e-6), matrix, uniform(matrix.shape[0], 15) - 0.5)


def test_svds(sized, new_row):
    row, matrix = new_row("Solvers", "`svds`, counts"), systems.counts(sized(100_000))
    compare(row, lambda library, A: library.svds(A, 50), same_values(1, 1e-10), matrix)


def test_expm_multiply(sized, new_row):
    def call(library, A, B):
        return library.expm_multiply(A, B)

    def check(found, expected):
        assert np.linalg.norm(found - expected) < 1e-10 * np.linalg.norm(expected)

    graph = systems.neighbours(sized(200_000))
    matrix = sparse.csr_array(graph - sparse.diags_array(graph.sum(axis=1)))
    row = new_row("Solvers", "`expm_multiply`, neighbours")
    compare(row, call, check, matrix, uniform(matrix.shape[0], 8), has_port=False)


@pytest.mark.parametrize("name", ["`A @ A`, Poisson", "`A @ A`, musae-github", "`A @ X`, Poisson"])
def test_product(name, sized, request, new_row):
    if name.endswith("github"):
        path = workloads.find(request.getfixturevalue("data"), "musae-github.csv.gz")
        ends = np.loadtxt(path, np.int32, delimiter=",", skiprows=1).T
        matrix = sparse.csr_array((np.ones(ends.size), np.hstack([ends, ends[::-1]])))
    else:
        matrix = convection(sized(120, 3), 3)
    right = uniform(matrix.shape[0], 60) if "X" in name else matrix
    row, probe = new_row("Sparse products", name), uniform(right.shape[1])
    row["SciPy"], size = timing.of_scipy(lambda: (matrix @ right).size)
    with cgo.accelerate():
        found = matrix @ right
        row["End to end"] = row.headline(lambda: matrix @ right, 3)
    assert found.size == size
    np.testing.assert_allclose(found @ probe, matrix @ (right @ probe), atol=1e-9)
    row["Times SciPy"] = row["SciPy"] / row["End to end"]


def shifted(side):
    """Soon solved, with its largest eigenvalues well apart."""
    matrix = convection(side, 2) + sparse.diags_array(4 + 16 / np.arange(1.0, side**2 + 1))
    return sparse.csr_array(matrix / 8)


@pytest.mark.parametrize("name", [*(each.__name__ for each in ours._OURS), "A @ A", "A @ X"])
def test_auto_at_every_size(name, scale, new_row):
    """The worst ratio to SciPy's time, at every fourfold size from 16 rows."""

    def call(library, A, X):
        if "@" in name:
            with cgo.accelerate() if library is ours else nullcontext():
                return timing.once(lambda: A @ (A if name == "A @ A" else X))[0]
        second = {"eigsh": 2, "svds": 2, "lobpcg": X[:, :2].copy()}.get(name, X[:, 0].copy())
        with warnings.catch_warnings(action="ignore"):
            return timing.once(lambda: getattr(library, name)(A, second))[0]

    row, worst = new_row('"auto" at its worst', f"`{name}`"), 0.0
    for side in 2 ** np.arange(2, scale // 2 - 1):
        turn = partial(call, A=shifted(side), X=uniform(side**2, 8))
        turn(ours)
        times = [(turn(ours), turn(theirs)) for _ in range(5)]
        own, scipys = np.median(times, axis=0)
        worst = max(worst, own / (scipys + GRACE))
    row["stencil"] = worst
    row.headline(partial(turn, ours), 1)
