"""Which column plays which role, in delimited text and in Parquet."""

import io

import pytest

import cugraphops as cgo
from tests.files.answers import pairs, weighted_edges
from tests.oracles import each, refused

pd = pytest.importorskip("pandas")


@pytest.fixture(params=["csv", "parquet"])
def read_table(request, read):
    """Save columns as pandas does, and read them as a graph."""
    if request.param == "csv":
        return lambda table, **options: read(pd.DataFrame(table).to_csv(index=False), **options)
    pytest.importorskip("pyarrow")
    return lambda table, **options: read(pd.DataFrame(table).to_parquet(), "e.parquet", **options)


def reached(graph, start, **options):
    return graph.names[cgo.closure(graph, graph.lookup([start]), **options)].tolist()


def test_usual_names_pick_the_columns(read_table, backend):
    table = {
        "Type": ["x", "y"],
        "COST": [7, 8],
        "To": ["b", "c"],
        "note": [1, 2],
        "From": ["a", "b"],
    }
    graph = read_table(table)
    assert weighted_edges(graph) == [("a", "b", 7), ("b", "c", 8)]
    assert graph.kind_names == ("x", "y")
    assert reached(graph, "a", allow="x") == ["a", "b"]
    assert reached(graph, "a", allow="y") == ["a"]


def test_options_pick_by_name_or_position(read_table):
    table = {"source": [1], "target": [2], "km": [0.25], "lanes": [4]}
    graph = read_table(table, source="TARGET", target=0, weight="Km", kind=3)
    assert weighted_edges(graph) == [(2, 1, 0.25)]
    assert graph.kind_names == ("4",)


def test_a_third_column_is_the_weight_or_the_kind(read_table):
    assert weighted_edges(read_table({"u": [1], "v": [2], "w": [9]})) == [(1, 2, 9)]
    assert read_table({"u": [1], "v": [2], "w": ["call"]}).kind_names == ("call",)
    assert weighted_edges(read_table({"src": [1], "dst": [2], "year": [1999]})) == [(1, 2, 1)]


def test_a_column_that_cannot_be_read_can_be_left_out(read_table):
    table = {"u": range(33), "v": range(1, 34), "remark": [f"r{i}" for i in range(33)]}
    with refused("33 names", "kind=False"):
        read_table(table)
    with refused("33 names", "kind='remark'"):
        read_table(table, source=0, target=1)
    assert read_table(table, kind="remark").edges()["kind"].tolist() == table["remark"]
    assert read_table(table, kind=False).kind_names == ()
    table = {"from": [1, 2], "to": [2, 3], "cost": ["5", "€5"]}
    with refused("€5", "weight=False"):
        read_table(table)
    assert weighted_edges(read_table(table, weight=False)) == [(1, 2, 1), (2, 3, 1)]


def test_wide_ids_stay_exact(read_table):
    graph = read_table({"src": [2**64 - 1, 2**63 + 1], "dst": [-1, 2**53 + 1]})
    assert pairs(graph) == [(2**63 + 1, 2**53 + 1), (2**64 - 1, -1)]


@pytest.mark.parametrize("column", ["src", "dst", "weight", "kind"])
def test_a_missing_cell_is_refused(read_table, column):
    table = {"src": [1, 2], "dst": [2, 3], "weight": [1, 1], "kind": ["a", "b"]}
    table[column][1] = None
    with pytest.raises(ValueError, match=r"(line 3|row 2) has no"):
        read_table(table)


CALLS = {"call_kind": "call", "return_kind": "ret"}
BAD_OPTIONS = {
    "unknown name": ({"source": "sauce"}, "source= is 'sauce'", "'src'"),
    "past the end": ({"weight": 4}, "weight= is 4", "0 to 3"),
    "negative": ({"kind": -1}, "kind= is -1"),
    "no column": ({"target": 1.0}, "target= is 1.0"),
    "same column": ({"source": 0, "target": "SRC"}, "both pick column 0"),
    "no flag": ({"header": 0}, "header is 0"),
    "kinds without sites": (CALLS, "call_site="),
    "sites without kinds": ({"call_site": 3}, "call_kind="),
    "one kind for both": ({"call_site": 3, **CALLS, "call_kind": "ret"}, "both 'ret'"),
    "unknown kind": ({"call_site": 3, **CALLS, "call_kind": "cal"}, "'cal'", "['call', 'ret']"),
}


@each("case", BAD_OPTIONS)
def test_bad_options_are_refused(read_table, case):
    options, *mentions = case
    with refused(*mentions):
        read_table({"src": [1, 2], "dst": [2, 3], "kind": ["call", "ret"], "i": [0, 0]}, **options)


# Nodes 1 and 2 both call 3, which returns to 4 and to 5.
def two_calls(first, second):
    return [
        (1, 3, "call", first),
        (2, 3, "call", second),
        (3, 4, "ret", first),
        (3, 5, "ret", second),
    ]


@pytest.mark.parametrize("labels", [(0, 1), ("f.c:7", "f.c:9"), (2**40, -3)], ids=str)
def test_call_sites_are_any_labels(read_table, labels, backend):
    rows = [(0, 1, "flow", None), *two_calls(*labels)]
    table = pd.DataFrame(rows, columns=["src", "dst", "kind", "site"])
    graph = read_table(table, call_site="site", **CALLS)
    assert reached(graph, 0) == [0, 1, 3, 4, 5]
    assert reached(graph, 0, match_calls=True) == [0, 1, 3, 4]
    assert reached(graph, 2, match_calls=True) == [2, 3, 5]


def test_only_calls_and_returns_need_a_fourth_cell(read, backend):
    text = "0\t1\tflow\n" * 300 + "".join(
        "{}\t{}\t{}\t{}\n".format(*row) for row in two_calls(0, 1)
    )
    assert read(text).kind_names == ("call", "flow", "ret")
    assert reached(read(text, call_site=3, **CALLS), 0, match_calls=True) == [0, 1, 3, 4]
    with refused("there are 4 columns"):
        read(text, call_site=4, **CALLS)
    with refused("line 305", "no call site"):
        read(text + "3\t6\tret\n", call_site=3, **CALLS)


def test_signed_call_sites_need_no_kinds(read):
    graph = read("0,1,0\n1,3,1\n2,3,2\n3,4,-1\n3,5,-2\n", call_site=2)
    assert reached(graph, 0, match_calls=True) == [0, 1, 3, 4]


def test_a_name_needs_a_header_that_has_it_once(read):
    with refused("no header", "position"):
        read("1,2\n", source="from")
    with refused("columns 0 and 2", "source="):
        read("src,dst,SRC\n1,2,3\n")


def test_parquet_keeps_large_integers_exact_beside_a_gap(read):
    arrow, parquet = map(pytest.importorskip, ("pyarrow", "pyarrow.parquet"))
    table = {"source": [0, 1, 2], "target": [1, 2, 3], "kind": ["call", "plain", "return"]}
    content = io.BytesIO()
    parquet.write_table(arrow.table({**table, "site": [2**60, None, 2**60 + 1]}), content)
    options = {"call_site": "site", "call_kind": "call", "return_kind": "return"}
    graph = read(content.getvalue(), "e.parquet", **options)
    assert list(cgo.reachability(graph, 0, [2, 3], match_calls=True)) == [(0, 2, 2)]


def test_parquet_takes_nan_as_a_weight_but_not_as_an_id(read):
    arrow, parquet = map(pytest.importorskip, ("pyarrow", "pyarrow.parquet"))
    content = io.BytesIO()
    parquet.write_table(arrow.table({"a": [0], "b": [1], "weight": [float("nan")]}), content)
    assert str(read(content.getvalue(), "e.parquet").to_scipy().data) == "[nan]"
    with refused("row 1 has no target"):
        read(content.getvalue(), "e.parquet", source="a", target="weight", weight=False)


def test_parquet_as_pandas_saves_it(read):
    pytest.importorskip("pyarrow")
    frame = pd.read_csv(io.StringIO("source,target,kind\n1.0,2,a\n"), dtype={"kind": "category"})
    content = frame.set_index(["source", "target"]).to_parquet()
    graph = read(content, "e.parquet")
    assert (pairs(graph), graph.kind_names) == ([(1, 2)], ("a",))
    with refused("e.parquet", "cut off"):
        read(content[:-9], "e.parquet")
