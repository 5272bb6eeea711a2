"""Tables as their publishers and tools lay them out: each reads right, or its remedy does."""

import numpy as np
import pytest

import cugraphops as cgo
from tests.files.answers import lines, spelled
from tests.oracles import each, refused

pd = pytest.importorskip("pandas")

READ = {
    "a week first": ("week,from_user,to_user / 1,1,2 / 1,2,3 / 2,3,1", "weight", "1>2 2>3 3>1"),
    "a layer first": ("layer,node1,node2,weight / 1,1,2,5 / 2,2,1,7", "", "1>2:5 2>1:7"),
    "addresses": (
        "No.,Time,Source,Destination / 1,0.5,10.0.0.1,10.0.0.2",
        "weight",
        "10.0.0.1>10.0.0.2",
    ),
    "the target first": ("importer,exporter / b,a / c,b", "", "a>b b>c"),
    "names with a mark": ("~id,~from,~to,~label / e1,a,b,knows", "", "a>b/knows"),
    "a ring with times": ("1 2 5 10 / 2 3 7 16 / 3 1 2 17", "", "1>2:5 2>3:7 3>1:2"),
    "a weighted path": ("0 1 2 / 1 2 3 / 2 3 1 / 3 4 2", "", "0>1:2 1>2:3 2>3:1 3>4:2"),
    "an index of fractions": ("g1,g2,jaccard_index / a,b,0.3 / b,c,0.4", "", "a>b:0.3 b>c:0.4"),
    "a plural": ("a,b,days / 1,2,3 / 2,3,9", "", "1>2:3 2>3:9"),
    "a rate": ("source,target,cost_per_day / a,b,3", "", "a>b:3"),
    "a call site": ("source,target,kind,callsite / a,b,call,3", "", "a>b/call"),
    "a date": ("a,b,created / 1,2,2020-01-01 / 2,3,2020-01-01", "", "1>2 2>3"),
    "a time in a comment": ("# node1 node2 timestamp / 1 2 1700000000", "", "1>2"),
    "a sentence": ("# This is an undirected graph / 1 2", "", "1>2 2>1"),
    "a setting": ("# directed: false / 1 2", "", "1>2 2>1"),
    "streets listed one way": (
        "u,v,key,osmid,length,oneway / A,B,0,5,9,False / B,C,0,6,9,True / B,A,0,7,4,True",
        "",
        "A>B:9 B>A:4 B>A:9 B>C:9",
    ),
    "streets listed both ways": (
        'u,v,key,osmid,cost,oneway / A,B,0,5,9,False / B,A,0,5,7,False / B,C,0,6,1,"[True, False]"',
        "",
        "A>B:9 B>A:7 B>C:1",
    ),
    "descriptors": ("from\tto / f\tLa/B; / g\tLa/C;", "", "f>La/B; g>La/C;"),
    "names with spaces": ("New York,Rome,{'weight': 2}", "", "New York>Rome:2"),
    "rows of JSON": ('[["source","target"],["a","b"]]', "", "a>b"),
    "a JSON link both ways": (
        '{"nodes": [1, 2], "links": [{"source": 1, "target": 2, "directed": false}]}',
        "",
        "1>2 2>1",
    ),
}


@each("case", READ)
def test_it_reads_right(read, case):
    text, left_out, expected = case
    assert spelled(read(lines(text), "e.csv", **dict.fromkeys(left_out.split(), False))) == expected


def ends(source, target, **more):
    return {"source": source, "target": target, **more}


MATRIX = {"format": "matrix"}
REMEDIED = {
    "files and functions": (
        "caller_file,caller_fn,callee_file,callee_fn,line / a.c,f,b.c,g,3 / b.c,g,b.c,h,9",
        ends("caller_fn", "callee_fn"),
        "f>g g>h",
    ),
    "small codes first": (
        "Vendor,riders,PULocationID,DOLocationID / 1,1,14,23 / 2,1,23,42 / 2,2,16,14 / 1,2,42,16",
        ends(2, 3, weight=False),
        "14>23 16>14 23>42 42>16",
    ),
    "a period": (
        "node1,node2,from,to / a,b,1990,1995 / b,c,1991,1999",
        ends(0, 1, weight=False),
        "a>b b>c",
    ),
    "a word that is also a node": (
        "main malloc call / main free call / init call alias",
        ends(0, 1),
        "init>call/alias main>free/call main>malloc/call",
    ),
    "row numbers among small ids": (
        "0 0 1 2.5 / 1 1 2 1.5 / 2 0 2 9.5",
        ends(1, 2),
        "0>1:2.5 0>2:9.5 1>2:1.5",
    ),
    "edge ids among small ids": ("edge_id,a,b / 0,0,1 / 1,1,2 / 2,0,2", ends(1, 2), "0>1 0>2 1>2"),
    "an arrow between long names": (
        "New York -> Rome / Rome -> San Jose",
        {"delimiter": "->"} | ends(0, 1),
        "New York>Rome Rome>San Jose",
    ),
    "R's unnamed matrix": (
        '"","V1","V2","V3" / "1",0,1,0 / "2",0,0,1 / "3",1,0,0',
        MATRIX,
        "1>2:1 2>3:1 3>1:1",
    ),
    "R's respelled labels": (
        '"","a.b","c","X7" / "a b",0,1,0 / "c",0,0,2 / "7",0,0,0',
        MATRIX,
        "a b>c:1 c>7:2",
    ),
    "labels only down the side": ("a,0,1,0 / b,0,0,1 / c,0,0,0", MATRIX, "a>b:1 b>c:1"),
    "integer labels only on top": ("7,5,6 / 0,1,0 / 0,0,1 / 0,0,0", MATRIX, "5>6:1 7>5:1"),
    "a matrix in JSON": ("[[0,1,0],[0,0,1],[0,0,0]]", MATRIX, "0>1:1 1>2:1"),
    "reverse costs": ("source,target,cost,reverse_cost / 1,2,5,-1", {"directed": True}, "1>2:5"),
}


@each("case", REMEDIED)
def test_its_remedy_reads_right(read, case):
    text, remedy, expected = case
    with refused(f"{next(iter(remedy))}="):
        read(lines(text), "e.csv")
    assert spelled(read(lines(text), "e.csv", **remedy)) == expected


REFUSED = {
    "a column for each edge": ("0 1 2 3 4 5 6 / 1 2 3 4 5 6 0", "transpose"),
    "lists of targets": ('{"source":"a","target":["b","c"]} / {"source":"b","target":[]}', "list"),
    "a full stop": ("1 2. / 2 3.", "punctuation"),
    "a dash for a gap": ("source,target / 1,2 / -,3 / 4,-", "line 3 has no source"),
    "a gap among padded ids": ("source,target / 01,02 / NA,03", "line 3 has no source"),
    "R's gap among names": ('"from","to" / "a","b" / "b",NA', "line 3 has NA"),
    "an error in the first cell": ("#REF!,2 / 2,3 / 3,4", "line 1"),
    "a comment like a row": ("source,target / a,b / # of users,c", "line 3"),
    "a spare cell": ("source,target / 1,a,call / 2,b,call / 3,c,ret", "3 cells"),
    "margins": (",a,b,All / a,0,1,1 / b,2,0,2 / All,2,1,3", "margins"),
    "names that NetworkX split": ("New A New B {} / New B New C {}", "delimiter"),
}


@each("case", REFUSED)
def test_it_is_refused(read, case):
    with refused(case[1]):
        read(lines(case[0]), "e.csv")


@pytest.mark.parametrize("text", ["1: 2,3 / 2: 3", "1\t2,3 / 2\t3", "1: 2, 3 / 2: 3"])
def test_neighbours_may_have_commas(read, text):
    assert spelled(read(lines(text), "e.adjlist")) == "1>2 1>3 2>3"


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("tails", "heads"), [((0, 200), (0, 200)), ((1, 100), (100, 200))])
@pytest.mark.parametrize("size", [300, 2000])
def test_integer_weights_are_not_taken_for_ids(read, seed, tails, heads, size):
    random = np.random.default_rng(seed)
    rows = np.column_stack([random.integers(*ids, size) for ids in (tails, heads, (1, 100))])
    graph = read("".join(f"{u} {v} {w}\n" for u, v, w in rows), "e.txt")
    assert sorted(graph.edges()["weight"]) == sorted(rows[:, 2])


def test_a_partition_has_no_position(tmp_path):
    pytest.importorskip("pyarrow")
    pd.DataFrame({"a": [1, 2], "b": [2, 3]}).to_parquet(tmp_path, partition_cols=["a"])
    with refused("source="):
        cgo.read_graph(tmp_path)
    assert spelled(cgo.read_graph(tmp_path, source="a", target="b")) == "1>2 2>3"


def test_the_levels_of_a_groupby_are_the_ends(read):
    pytest.importorskip("pyarrow")
    frame = pd.DataFrame({"user": [10, 20, 10], "item": [2, 3, 3], "count": [1, 2, 3]})
    graph = read(frame.set_index(["user", "item"]).to_parquet(), "e.parquet")
    assert spelled(graph) == "10>2:1 10>3:3 20>3:2"


@pytest.mark.parametrize("ending", ["gml", "dot"])
def test_igraphs_names_are_kept(tmp_path, ending):
    igraph, _ = map(pytest.importorskip, ("igraph", "pydot"))
    graph = igraph.Graph.TupleList([("10", "2"), ("2", "0")], directed=True)
    graph.write(str(path := tmp_path / f"g.{ending}"))
    assert spelled(cgo.read_graph(path)) == "10>2 2>0"


def test_the_edges_of_dot_follow_their_arrows(read):
    pytest.importorskip("pydot")
    graph = read("digraph { a -> b [dir=both]; c -> b [dir=back] }", "e.dot")
    assert spelled(graph) == "a>b b>a b>c"


def test_an_open_file_is_no_path(tmp_path):
    (path := tmp_path / "e.csv").write_text("1,2\n")
    with path.open() as stream, refused("a local file's name", error=TypeError):
        cgo.read_graph(stream)
