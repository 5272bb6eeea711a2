"""bfs and closure, and the arguments that all searches share."""

import numpy as np
import pytest
from hypothesis import given

import cugraphops as cgo
from tests import oracles
from tests.oracles import FAMILIES, RULES, assert_same, each, edges, path, refused

pytestmark = pytest.mark.usefixtures("backend")

#: Every search, as a function of a graph, its starting nodes and options.
SEARCHES = {
    "bfs": cgo.bfs,
    "closure": cgo.closure,
    "bfs_batch": cgo.bfs_batch,
    "depth_counts": cgo.depth_counts,
    "reachability": lambda g, sources, **rules: cgo.reachability(g, sources, [1], **rules),
}


def check(case, sources, rules):
    g, expected = case.graph(), oracles.depths(case, sources, **rules)
    assert_same(cgo.bfs(g, sources, **rules), expected)
    depth, pred = cgo.bfs(g, sources, return_predecessors=True, **rules)
    assert_same(depth, expected)
    assert_same(pred, oracles.predecessors(case, expected, **rules))
    assert_same(cgo.closure(g, sources, **rules), expected >= 0)
    mask, converged = cgo.closure(g, sources, return_converged=True, **rules)
    unlimited = oracles.depths(case, sources, **{**rules, "max_depth": None})
    assert_same(mask, expected >= 0)
    assert converged is np.array_equal(expected, unlimited)


@each("case", FAMILIES)
@each("rules", RULES)
@each("sources", {"one": [0], "many": list(range(1, 300, 4))})
def test_searches_agree_with_scipy(case, sources, rules):
    check(case, sources, rules)


@given(oracles.small_searches())
def test_small_searches_agree_with_scipy(search):
    case, sources, _, rules = search
    check(case, sources, rules)


KNOWN = {
    "repeated sources": (path(4), [2, 0, 2], [0, 1, 0, 1], [-1, 0, -1, 2]),
    "cycle and self loop": (edges(3, [(2, 1), (1, 2), (1, 1), (1, 0)]), 2, [2, 1, 0], [1, 2, -1]),
    "frontier with no edges out": (edges(3, [(2, 0), (2, 1)]), 2, [1, 1, 0], [2, 2, -1]),
    "wide last level": (
        edges(6, [(0, 1), (1, 2), (2, 3), (2, 4), (2, 5)]),
        0,
        [0, 1, 2, 3, 3, 3],
        [-1, 0, 1, 2, 2, 2],
    ),
    "tie": (edges(4, [(3, 2), (3, 1), (2, 0), (1, 0)]), 3, [2, 1, 1, 0], [1, 3, 3, -1]),
    "no edges": (edges(2, []), 1, [-1, 0], [-1, -1]),
    "no sources": (path(2), [], [-1, -1], [-1, -1]),
    "no nodes": (edges(0, []), [], [], []),
}


@each("known", KNOWN)
def test_known_answers(known):
    case, sources, depth, pred = known
    found = cgo.bfs(case.graph(), sources, return_predecessors=True)
    assert_same(np.stack(found), [depth, pred], np.int32)
    mask, converged = cgo.closure(case.graph(), sources, return_converged=True)
    assert_same(mask, np.array(depth) >= 0)
    assert converged


def test_sources_in_one_component():
    assert cgo.bfs(path(5).graph(directed=False), [0, 3]).tolist() == [0, 1, 1, 0, 1]


def test_a_deep_graph():
    assert_same(cgo.bfs(path(3000).graph(), 0), np.arange(3000), np.int32)


def test_barriers_are_reached_but_never_left():
    g = edges(4, [(0, 1), (0, 2), (1, 3), (2, 3)]).graph()
    depth, pred = cgo.bfs(g, 0, barriers=1, return_predecessors=True)
    assert (depth.tolist(), pred.tolist()) == ([0, 1, 1, 2], [-1, 0, 0, 2])
    assert cgo.bfs(g, 0, barriers=[1, 2]).tolist() == [0, 1, 1, -1]
    assert cgo.bfs(g, 0, barriers=0).tolist() == [0, -1, -1, -1]


@pytest.mark.parametrize("limit", [0, 1, np.int8(2), 3, 4, 2**32, 2**70])
def test_max_depth_is_inclusive(limit):
    g = edges(4, [(0, 1), (1, 2), (2, 3), (3, 0)]).graph()
    assert cgo.bfs(g, 0, max_depth=limit).tolist() == [d if d <= limit else -1 for d in range(4)]
    assert cgo.closure(g, 0, max_depth=limit, return_converged=True)[1] == (limit >= 3)


@pytest.mark.parametrize(
    ("allow", "reached"),
    [
        (None, [0, 1, 2, 3]),
        (2**32 - 1, [0, 1, 2, 3]),
        ("data", [0, 1]),
        (np.uint32(1), [0, 2]),
        (["call", "data"], [0, 1, 2]),
        ({"heap"}, [0, 3]),
        (0, [0]),
        ((), [0]),
    ],
)
def test_forms_of_allow(allow, reached):
    g = cgo.Graph.from_edges([0, 0, 0], [1, 2, 3], kinds=["data", "call", "heap"])
    assert np.flatnonzero(cgo.closure(g, 0, allow=allow)).tolist() == reached


MASK = np.array([False, True, False, False, True, False])
NODE_SETS = {
    "list": lambda: [4, 1, 4],
    "tuple": lambda: (1, 4),
    "set": lambda: {4, 1},
    "frozenset": lambda: frozenset({4, 1}),
    "range": lambda: range(1, 6, 3),
    "uint8": lambda: np.uint8([1, 4]),
    "reversed view": lambda: np.arange(5)[::-3],
    "whole floats": lambda: [1.0, 4.0],
    "mask": lambda: MASK,
    "list mask": MASK.tolist,
    "bit tensor": lambda: cgo.BitTensor.from_dense(MASK),
    "numpy bit tensor": lambda: cgo.BitTensor.from_dense(MASK, backend="numpy"),
}


@each("nodes", NODE_SETS)
def test_forms_of_a_node_set(nodes):
    g = path(6).graph()
    assert cgo.bfs(g, nodes()).tolist() == [-1, 0, 1, 2, 0, 1]
    assert cgo.closure(g, nodes(), max_depth=0).tolist() == MASK.tolist()
    assert cgo.bfs(g, [0, 3], barriers=nodes()).tolist() == [0, 1, -1, 0, 1, -1]
    assert list(cgo.reachability(g, 0, nodes())) == [(0, 1, 1), (0, 4, 4)]


@pytest.mark.parametrize("node", [2, np.int64(2), np.uint8(2), np.array(2), 2.0], ids=repr)
def test_forms_of_one_node(node):
    assert cgo.bfs(path(4).graph(), node).tolist() == [-1, -1, 0, 1]


@pytest.mark.parametrize("empty", [[], set(), np.empty(0, int), np.zeros(3, bool)], ids=repr)
def test_empty_node_sets(empty):
    assert cgo.bfs(path(3).graph(), empty).tolist() == [-1, -1, -1]
    assert cgo.bfs(path(3).graph(), 0, barriers=empty).tolist() == [0, 1, 2]


def test_calls_leave_earlier_results_and_later_calls_alone():
    g = path(4).graph()
    depth, pred = cgo.bfs(g, 0, return_predecessors=True)
    mask = cgo.closure(g, 1)
    cgo.bfs(g, 3, barriers=1, max_depth=0, allow=2, return_predecessors=True)[0][:] = 9
    assert cgo.closure(g, 0).all()
    assert (depth.tolist(), pred.tolist()) == ([0, 1, 2, 3], [-1, 0, 1, 2])
    assert mask.tolist() == [False, True, True, True]


BAD_NODES = [
    (4, "4"),
    (-1, "-1"),
    ([0, 17], "17"),
    ({0, -3}, "-3"),
    (2**32 + 1, str(2**32 + 1)),
    (np.uint64([2**64 - 1]), str(2**64 - 1)),
    (2**70, str(2**70)),
    (1.5, "1.5"),
    ([np.nan], "nan"),
    ([np.inf], "inf"),
    (True, "True"),
    ("main", "main"),
    (np.zeros(7, bool), "7"),
    ([[0, 1], [2, 3]], "(2, 2)"),
]


@pytest.mark.parametrize(("nodes", "shown"), BAD_NODES, ids=[shown for _, shown in BAD_NODES])
def test_bad_nodes_are_refused(nodes, shown):
    g = path(4).graph()
    for name, search in SEARCHES.items():
        with refused("seeds" if name == "closure" else "sources", shown):
            search(g, nodes)
        with refused("barriers", shown):
            search(g, 0, barriers=nodes)
    with refused("targets", shown):
        cgo.bfs_batch(g, 0, targets=nodes)
    with refused("sinks", shown):
        cgo.reachability(g, 0, nodes)


@pytest.mark.parametrize("shape", [(5,), (4, 2)])
def test_a_bit_tensor_of_another_shape_is_no_node_set(shape):
    with refused("sources", str(shape), error=ValueError):
        cgo.bfs(path(4).graph(), cgo.BitTensor.zeros(shape))


@each("search", SEARCHES)
def test_bad_options_are_refused(search):
    g = cgo.Graph.from_edges([0, 1], [1, 2], kinds=["call", "data"])
    for name, values in {"max_depth": [-1, 1.5, "two"], "allow": [-1, 2**32, 1.5]}.items():
        for value in values:
            with refused(name, str(value)):
                search(g, 0, **{name: value})
    with refused("allow", "heap", "call", "data", error=ValueError):
        search(g, 0, allow=["call", "heap"])
    with refused("allow", error=ValueError):
        search(cgo.Graph.from_edges([0], [1]), 0, allow=1)


def test_a_level_of_very_many_edges():
    case = oracles.random_edges(20_000, 400_000)
    assert_same(cgo.bfs(case.graph(), 0), oracles.depths(case, [0]))
