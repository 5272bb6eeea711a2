"""`csgraph` beside SciPy: on a resident graph, end to end, and under `"auto"` at every size."""

from functools import partial

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import csgraph as theirs

import cugraphops as cgo
from cugraphops import csgraph as ours

from . import timing, workloads
from .workloads import to_host

CALLS = {
    "`dijkstra`": lambda lib, graph, source: lib.dijkstra(graph, indices=source),
    "`breadth_first_order`": lambda lib, graph, source: lib.breadth_first_order(graph, source),
    "Weak components": lambda lib, graph, source: lib.connected_components(graph),
    "Strong components": lambda lib, graph, source: lib.connected_components(graph, True, "strong"),
    "Spanning tree": lambda lib, graph, source: lib.minimum_spanning_tree(graph),
}
GRACE = 0.16  # Milliseconds added to SciPy's time, so that tiny calls do not decide.
each_call = pytest.mark.parametrize("name", CALLS)


def assert_agrees(name, found, expected):
    if sparse.issparse(expected):
        assert (to_host(found) != expected).nnz == 0
    elif name == "Strong components":
        pairs = to_host(found[1]).astype(np.int64) * expected[0] + expected[1]
        assert found[0] == expected[0] == np.unique(pairs).size
    elif isinstance(expected, tuple):
        assert all(np.array_equal(to_host(a), b) for a, b in zip(found, expected, strict=True))
    else:
        assert np.array_equal(to_host(found), expected)


def beside_scipy(row, name, call, rounds=3):
    """Check and time `call(library)`, which goes from a SciPy matrix to NumPy."""
    row["SciPy"], expected = timing.of_scipy(lambda: call(theirs))
    assert_agrees(name, call(ours), expected)
    row["End to end"] = row.headline(lambda: call(ours), rounds)
    row["Times as fast"] = row["SciPy"] / row["End to end"]
    return expected


@each_call
def test_one_call(name, graph_name, load, new_row, in_turn):
    work, row, call = load(graph_name), new_row("csgraph", f"{name}, {graph_name}"), CALLS[name]
    sources = work.sources(8)
    expected = beside_scipy(row, name, partial(call, graph=work.weighted_scipy, source=sources[0]))
    graph = cgo.Graph.from_csr(work.indptr, work.heads, weights=work.weights)
    row["First resident call"], found = timing.once(lambda: call(ours, graph, sources[0]))
    assert_agrees(name, found, expected)
    row["Resident"] = timing.median(in_turn(partial(call, ours, graph), sources), 8)
    row["Peak MB"] = timing.peak_bytes(lambda: call(ours, graph, sources[0])) / 1e6


@pytest.mark.parametrize("unweighted", [False, True])
def test_all_pairs(unweighted, scale, new_row):
    matrix = workloads.swiss_roll(20_000 if scale == 22 else 500)
    n, some = matrix.shape[0], np.arange(250)
    row = new_row("csgraph", f"All pairs{', unweighted' * unweighted}, Swiss roll")
    options = {"directed": False, "unweighted": unweighted}
    share, expected = timing.of_scipy(lambda: theirs.dijkstra(matrix, indices=some, **options))
    assert np.array_equal(ours.shortest_path(matrix, **options)[some], expected)
    row["SciPy"] = share * n / some.size
    row["End to end"] = row.headline(lambda: ours.shortest_path(matrix, **options), 3)
    row["Times as fast"] = row["SciPy"] / row["End to end"]


@each_call
def test_a_long_path(name, scale, new_row):
    path = sparse.eye_array(1_000_000 if scale == 22 else 10_000, k=1, format="csr")
    beside_scipy(
        new_row("csgraph", f"{name}, path"), name, partial(CALLS[name], graph=path, source=0)
    )


@pytest.mark.filterwarnings("ignore:Graph has negative weights")
@pytest.mark.parametrize("count", [1, 10_000])
def test_a_ring_with_negative_edges(count, new_row):
    nodes, weights = np.arange(100_000), np.ones(100_000)
    weights[:: nodes.size // count] = -0.5
    ring, name = sparse.csr_array((weights, (nodes, np.roll(nodes, -1)))), "`dijkstra`"
    row = new_row("csgraph", f"{name}, ring with {count:,} negative")
    beside_scipy(row, name, partial(CALLS[name], graph=ring, source=0))


@each_call
def test_auto_at_every_size(name, scale, new_row):
    """Each recipe's worst ratio to SciPy's time, at every fourfold size from 16 nodes."""
    row = new_row('"auto" at its worst', name)
    for smaller in range(4, scale, 2):
        for label, make in workloads.recipes(smaller).items():
            work = make()
            source = int(workloads.xp.diff(work.indptr).argmax())
            call = partial(CALLS[name], graph=work.weighted_scipy, source=source)
            scipys, expected = timing.once(partial(call, theirs))
            assert_agrees(name, call(ours), expected)
            if scipys < 100:
                mine, scipys = timing.in_turns(partial(call, ours), partial(call, theirs), 7)
            else:
                mine = timing.median(partial(call, ours), 3)
            recipe = label.rstrip("0123456789")
            row[recipe] = max(row.cells.get(recipe, 0.0), mine / (scipys + GRACE))
    row.headline(partial(call, ours), 1)
