"""Names, kinds and nodes given as ordinary Python objects."""

from collections import UserList, deque, namedtuple
from datetime import UTC, date, datetime, timedelta
from enum import Enum

import numpy as np
import pytest

import cugraphops as cgo
from tests.oracles import each, path, refused

pytestmark = pytest.mark.usefixtures("backend")

Cell = namedtuple("Cell", ["row", "column"])
Word = Enum("Word", {"FIRST": "call", "SECOND": "data"}, type=str)

ORDERED = {
    "keys": lambda items: dict.fromkeys(items).keys(),
    "values": lambda items: dict(enumerate(items)).values(),
    "generator": lambda items: (item for item in items),
    "deque": deque,
    "tuple": tuple,
}


@each("form", ORDERED)
def test_what_has_an_order_keeps_it(form):
    values = {"weights": form([5, 4]), "kinds": form(["y", "x"]), "names": form("cba")}
    g = cgo.Graph.from_edges(form("bc"), form("ab"), **values)
    edges = {key: column.tolist() for key, column in g.edges().items()}
    assert edges == {"source": [0, 1], "target": [1, 2], "weight": [4, 5], "kind": ["x", "y"]}
    assert g.lookup(form("ac")).tolist() == [2, 0]
    assert cgo.bfs_batch(g, form([2, 0]), targets=form([2, 1])).tolist() == [[0, -1], [2, 1]]
    assert cgo.bfs(g, 0, allow=form("x")).tolist() == [0, 1, -1]
    assert cgo.Graph.from_csr(form([0, 1, 2]), form([1, 0])).edges()["target"].tolist() == [1, 0]


def test_only_true_sets_count_upwards():
    g = cgo.Graph(np.eye(9), names=[(i,) for i in range(9)])
    assert g.lookup({(8,), (1,), (0,)}).tolist() == [0, 1, 8]
    assert cgo.bfs_batch(g, frozenset([8, 1, 0])).argmax(axis=1).tolist() == [0, 1, 8]


CALLS = {
    "bfs": lambda g, f: cgo.bfs(g, f([0]), barriers=f([1]), return_predecessors=True),
    "closure": lambda g, f: cgo.closure(g, f([0]), barriers=f([1]), match_calls=True),
    "bfs_batch": lambda g, f: cgo.bfs_batch(g, f([0]), targets=f([1, 2]), barriers=f([1])),
    "depth_counts": lambda g, f: cgo.depth_counts(g, f([0]), barriers=f([1])),
    "reachability": lambda g, f: list(
        cgo.reachability(g, f([0]), f([1, 2]), barriers=f([1]), match_calls=True)
    ),
    "witness_paths": lambda g, f: cgo.witness_paths(g, f([0, 0]), f([1, 2]), barriers=f([1])),
    "from_dense": lambda g, f: cgo.BitTensor.from_dense(f([1, 0])).to_dense(),
    "rows": lambda g, f: cgo.BitTensor.from_dense([1, 0, 0])[f([2, 0])],
}


@each("call", CALLS)
def test_a_generator_of_nodes_is_read_once(call):
    g = cgo.Graph.from_edges([0, 1], [1, 2], call_sites=[0, 0])
    np.testing.assert_equal(call(g, iter), call(g, list))


@each("form", {"set": set, "dict": dict.fromkeys, "str": str})
def test_what_has_no_plain_order_is_refused(form):
    with refused("names is a", "pass a list"):
        cgo.Graph.from_edges([0], [1], names=form("ab"))
    with refused("src is a", "pass a list"):
        cgo.Graph.from_edges(form("ab"), ["b", "a"])


def test_a_dict_is_no_list_of_names():
    with refused("keys()"):
        cgo.Graph([[1]]).lookup({0: 1})


def test_one_entry_is_counted_as_one():
    with refused("weights has 1 entry;"):
        cgo.Graph.from_edges([0, 1], [1, 0], weights=[1])


def test_ends_may_be_tuples_among_the_names():
    g = cgo.Graph.from_edges([(0, 1)], iter([Cell(0, 0)]), names=[(0, 0), (0, 1)])
    assert cgo.bfs(g, g.lookup((0, 1))).tolist() == [1, 0]
    with refused("(5, 5)", "add those to names"):
        cgo.Graph.from_edges([(0, 1)], [(5, 5)], names=[(0, 0), (0, 1)])


WORDS = {
    "list": list,
    "deque": deque,
    "UserList": UserList,
    "class": lambda _: Word,
    "array": lambda items: np.array(items, object),
}


@each("form", WORDS)
def test_an_enum_of_text_stands_for_its_value(form):
    words = form([Word.FIRST, Word.SECOND])
    g = cgo.Graph.from_edges(words, ["data", "end"], kinds=words)
    assert (g.names.tolist(), g.kind_names) == (["call", "data", "end"], ("call", "data"))
    assert {type(name) for name in (*g.names, *g.kind_names)} == {str}
    assert g.lookup(Word.SECOND).tolist() == [1]
    assert g.lookup(words).tolist() == [0, 1]
    assert cgo.bfs(g, 0, allow=Word.FIRST).tolist() == [0, 1, -1]
    assert cgo.Graph(np.eye(2), names=words).names.tolist() == ["call", "data"]


DAYS = [date(2024, 3, 1), date(2024, 2, 29)]
NAMES = {
    "dates": DAYS,
    "times": [datetime(2024, 1, 1, 12, 30), datetime(2024, 1, 1, tzinfo=UTC)],
    "durations": [timedelta(1), timedelta(0, 1)],
    "days": np.array(DAYS, "M8[D]"),
    "nanoseconds": np.array([1, 0], "M8[ns]"),
    "tuples": [(0, 1), (0, (1, 2))],
    "named tuples": [Cell(0, 1), Cell(1, 0)],
    "frozen sets": [frozenset("ab"), frozenset("a")],
    "ranges": [range(2), (0, 1)],
    "mixed": [1, "1"],
    "large": [2**70, -1],
    "nul": ["a", "a\0"],
}


@each("names", NAMES)
def test_any_name_is_found(names):
    g = cgo.Graph([[0, 1], [0, 0]], names=names)
    assert list(g.names) == list(names)
    assert g.lookup(names[::-1]).tolist() == g.lookup(g.names[::-1]).tolist() == [1, 0]
    assert [g.lookup(name).tolist() for name in names] == [[0], [1]]


def test_a_day_is_found_however_it_is_spelled():
    pd = pytest.importorskip("pandas")
    spellings = [DAYS, np.array(DAYS, "M8[D]"), np.array(DAYS, "M8[ns]"), pd.to_datetime(DAYS)]
    for names in spellings:
        for days in spellings:
            g = cgo.Graph.from_edges(days[1:], days[:1], names=names)
            assert g.lookup(days).tolist() == [0, 1]
            assert g.lookup(days[1]).tolist() == g.edges()["source"].tolist() == [1]
        with pytest.raises(KeyError, match="unknown"):
            g.lookup(datetime(2024, 3, 1, 12))


def test_a_mask_is_no_list_of_names():
    with refused("booleans"):
        cgo.Graph(np.eye(2), names=[1, "a"]).lookup(np.array([True, True]))


@pytest.mark.parametrize("missing", [None, np.nan, np.datetime64("NaT", "s")], ids=str)
def test_a_missing_name_is_refused(missing):
    with refused("names", "missing"):
        cgo.Graph(np.eye(2), names=[date(2024, 1, 1), missing])


def test_containers_can_hold_graphs():
    pd = pytest.importorskip("pandas")
    g = path(2).graph()
    assert pd.DataFrame({"graph": [g, g]})["graph"][1] is pd.Series([g])[0] is g
