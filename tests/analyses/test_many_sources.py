"""bfs_batch, depth_counts and reachability: one search per source."""

import numpy as np
import pytest
from hypothesis import given

import cugraphops as cgo
from cugraphops._analyses import batches, subgraphs
from cugraphops._model.graph import views_of
from tests import oracles
from tests.oracles import FAMILIES, LANE_COUNTS, RULES, assert_same, each, edges, path, refused

pytestmark = pytest.mark.usefixtures("backend")


def table(found):
    columns = (found.source_index, found.source, found.sink, found.depth)
    return list(zip(*(column.tolist() for column in columns), strict=True))


def check(case, sources, sinks, rules):
    g, rows = case.graph(), oracles.depth_rows(case, sources, **rules)
    assert_same(cgo.bfs_batch(g, sources, **rules), rows)
    assert_same(cgo.bfs_batch(g, sources, targets=sinks, **rules), rows[:, sinks])
    assert_same(cgo.depth_counts(g, sources, **rules), oracles.level_sizes(rows), np.int64)
    found = cgo.reachability(g, sources, sinks, **rules)
    assert table(found) == oracles.findings(rows, sources, sinks)
    assert found.truncated is False


def some_nodes(case, count, seed):
    return np.random.default_rng(seed).integers(case.n, size=count)


@each("case", FAMILIES)
@each("rules", RULES)
def test_searches_agree_with_scipy(case, rules):
    check(case, np.r_[0, 3, some_nodes(case, 38, 1)], np.r_[1, 3, some_nodes(case, 50, 2)], rules)


@given(oracles.small_searches())
def test_small_searches_agree_with_scipy(search):
    check(*search)


@pytest.mark.parametrize("count", [*LANE_COUNTS, 1024, 1025, 2100])
@each("rules", {name: RULES[name] for name in ("plain", "all")})
def test_any_number_of_sources(count, rules):
    case = oracles.random_edges(300, 900)
    check(case, some_nodes(case, count, 1), some_nodes(case, 20, 2), rules)


@pytest.fixture
def small_groups(monkeypatch):
    """Subgraphs for a few sources at a time, and subgraphs of those."""
    monkeypatch.setattr(subgraphs, "_FAN_OUT", 3)
    for name in ("_GROUP_ON_HOST", "_GROUP_ON_GPU"):
        monkeypatch.setattr(batches, name, 3)


#: Graphs in which most sources reach little, and some may reach much.
SCATTERED = {
    "islands": oracles.random_edges(400, 280),
    "one large part": oracles.random_edges(300, 480),
    "no edges": oracles.random_edges(300, 0),
}


@each("case", SCATTERED)
@each("rules", RULES)
@pytest.mark.parametrize("n_sinks", [0, 20, 300])
def test_groups_of_sources_in_their_own_subgraphs(small_groups, case, rules, n_sinks):
    check(case, some_nodes(case, 31, 1), some_nodes(case, n_sinks, 2), rules)


@pytest.mark.parametrize("limit", [0, 7, 39, 40])
def test_max_findings_across_subgraphs(small_groups, limit):
    tails = np.arange(0, 80, 2)
    graph = cgo.Graph.from_edges(tails, tails + 1)
    found = cgo.reachability(graph, tails[::-1], tails + 1, max_findings=limit)
    assert table(found) == [(i, 78 - 2 * i, 79 - 2 * i, 1) for i in range(limit)]
    assert found.truncated is (limit < 40)


def test_many_separate_edges():
    """Enough for subgraphs on every backend."""
    tails = np.random.default_rng(0).permutation(40_000) * 2
    graph = cgo.Graph.from_edges(tails, tails + 1)
    found = cgo.reachability(graph, tails, tails + 1)
    assert table(found) == [(i, tail, tail + 1, 1) for i, tail in enumerate(tails.tolist())]


def test_the_depths_recorded_grow_with_the_sources_and_not_their_square(monkeypatch):
    monkeypatch.setattr(batches, "_GROUP_ON_GPU", batches._GROUP_ON_HOST)
    tails, cells = np.arange(0, 16_000, 2), []
    graph = cgo.Graph.from_edges(tails, tails + 1)
    search_many = views_of(graph).backend.search_many

    def counted(self, edges, sources, targets, rules, out):
        cells.append(out.size)
        search_many(edges, sources, targets, rules, out)

    monkeypatch.setattr(type(views_of(graph).backend), "search_many", counted)
    assert len(cgo.reachability(graph, tails, tails + 1)) == tails.size
    assert sum(cells) <= tails.size * batches._GROUP_ON_HOST


def test_a_later_batch_may_go_deeper_than_the_first():
    check(path(40), [38] * 1100 + [0], [39, 5], {})


def test_a_deep_graph():
    check(path(700), [0, 699, 350], [699, 256], {})


def test_node_lists_keep_their_order_and_sets_ascend():
    g = path(40).graph()
    assert cgo.bfs_batch(g, [2, 0, 2], targets=[3, 1, 3]).tolist() == [
        [1, -1, 1],
        [3, 1, 3],
        [1, -1, 1],
    ]
    mask = np.isin(np.arange(40), [32, 1])
    for nodes in ({32, 1}, mask, cgo.BitTensor.from_dense(mask)):
        assert cgo.bfs_batch(g, nodes, targets=nodes).tolist() == [[0, 31], [-1, 0]]
    keys = {32: 0, 1: 0}.keys()
    assert cgo.bfs_batch(g, keys, targets=keys).tolist() == [[0, -1], [31, 0]]
    assert cgo.reachability(g, keys, 39).source.tolist() == [32, 1]
    assert [nodes.size for nodes in cgo.witness_paths(g, keys, [33, 5])] == [2, 5]
    assert cgo.bfs_batch(g, 1, targets=5).tolist() == [[4]]


@pytest.mark.parametrize("dtype", [np.int8, "int16", np.dtype(np.int32), np.int64])
def test_depths_come_in_the_dtype_asked_for(dtype):
    case = path(128)
    expected = oracles.depth_rows(case, [0, 100])
    assert_same(cgo.bfs_batch(case.graph(), [0, 100], dtype=dtype), expected, dtype)


def test_only_a_depth_that_does_not_fit_overflows():
    g = path(300).graph()
    for options in ({"max_depth": 128}, {"targets": [128]}, {"targets": [256]}, {}):
        with refused("dtype", "int8", error=OverflowError):
            cgo.bfs_batch(g, [299, 0], dtype=np.int8, **options)
    assert cgo.bfs_batch(g, [0], dtype=np.int8, max_depth=127).max() == 127
    assert cgo.bfs_batch(g, [0], dtype=np.int8, targets=[127]).tolist() == [[127]]


@pytest.mark.parametrize("dtype", ["uint8", "float32", "bool"])
def test_dtype_must_be_a_signed_integer(dtype):
    with refused("dtype", dtype):
        cgo.bfs_batch(path(3).graph(), [0], dtype=dtype)


def test_findings():
    """A source on a cycle is not its own finding, and the search goes on through sinks."""
    g = edges(4, [(0, 1), (1, 2), (2, 0), (0, 0)]).graph()
    found = cgo.reachability(g, [2, 3, 0, 2], [2, 1, 0, 1])
    assert isinstance(found, cgo.Findings)
    assert len(found) == 6
    assert list(found) == [(2, 0, 1), (2, 1, 2), (0, 1, 1), (0, 2, 2), (2, 0, 1), (2, 1, 2)]
    assert {type(value) for row in found for value in row} == {int}
    assert found.source_index.tolist() == [0, 0, 2, 2, 3, 3]
    for column in (found.source, found.sink, found.depth, found.source_index):
        assert (type(column), column.dtype.kind) == (np.ndarray, "i")


@pytest.mark.parametrize("limit", [0, 1, 3, 2047, 2048, 2049, 2199, 2200, 2201, 2**40])
def test_max_findings_keeps_the_first_rows(limit):
    """The nearer sink has the larger number, so the order of discovery is the wrong one."""
    case, sources = edges(3, [(2, 1), (1, 0)]), [2] * 1100 + [0] * 1000
    expected = oracles.findings(oracles.depth_rows(case, sources), sources, [0, 1])
    found = cgo.reachability(case.graph(), sources, [0, 1], max_findings=limit)
    assert table(found) == expected[:limit]
    assert found.truncated is (limit < 2200)


@pytest.mark.parametrize("limit", [-1, 2.5])
def test_a_bad_max_findings_is_refused(limit):
    with refused("max_findings", str(limit)):
        cgo.reachability(path(3).graph(), 0, 2, max_findings=limit)


@pytest.mark.parametrize("n", [0, 3])
def test_no_sources(n):
    g = path(n).graph()
    assert_same(cgo.bfs_batch(g, []), np.empty((0, n), np.int32))
    assert_same(cgo.depth_counts(g, []), np.empty((0, 0), np.int64))
    found = cgo.reachability(g, [], range(n), max_findings=0)
    assert (len(found), list(found), table(found), found.truncated) == (0, [], [], False)


def test_no_sinks_and_no_edges():
    check(path(3), [0, 1], [], {})
    check(edges(3, []), [2, 0], [0, 1], {})


def test_progress_goes_to_standard_error_only_when_asked(capsys):
    matrix = path(3).matrix()
    for progress in (False, True):
        assert cgo.bfs_batch(matrix, [0], progress=progress).tolist() == [[0, 1, 2]]
        assert cgo.depth_counts(matrix, [0], progress=progress).tolist() == [[1, 1, 1]]
        assert list(cgo.reachability(matrix, [0], [2], progress=progress)) == [(0, 2, 2)]
        out, err = capsys.readouterr()
        assert (out, bool(err)) == ("", progress)
