"""What a file declares beats a guess, and a guess that could change the graph is refused."""

import numpy as np
import pytest

import cugraphops as cgo
from tests.files.answers import lines, spelled
from tests.oracles import each, refused

pytest.importorskip("pandas")

READ = {
    # The ends.
    "an id first": ("id,u,v / 0,7,8 / 1,8,9", "7>8 8>9"),
    "a time first": ("timestamp,sender,receiver / 100,a,b / 101,b,c", "a>b b>c"),
    "a date first": ("when,who,whom,n / 2024-01-01,a,b,1 / 2024-01-02,b,c,2", "a>b:1 b>c:2"),
    "a name first": ("name,bus0,bus1,length / L1,A,B,5 / L2,B,C,7", "A>B:5 B>C:7"),
    "a name before lone links": ("name,bus0,bus1 / L1,1,2 / L2,3,4", "1>2 3>4"),
    "counted rows": ("0 10 11 2.5 / 1 11 12 1.5 / 2 10 12 9.0", "10>11:2.5 10>12:9 11>12:1.5"),
    "a path": ("0 1 5 / 1 2 7 / 2 3 1", "0>1:5 1>2:7 2>3:1"),
    "a ring": ("1 2 1 / 2 3 2 / 3 1 3", "1>2:1 2>3:2 3>1:3"),
    "a star": ("0 1 1 / 0 2 3 / 0 3 2", "0>1:1 0>2:3 0>3:2"),
    "a tree by ids": ("id,parent,weight / 1,0,5 / 2,0,6 / 3,1,7", "1>0:5 2>0:6 3>1:7"),
    "a provenance": ("from,to,source / a,b,wiki / b,c,wiki", "a>b b>c"),
    "a provenance alone": ("who,whom,source,year / a,b,wiki,1 / b,c,wiki,2", "a>b b>c"),
    "a period": ("a,b,from,to,cost / x,y,2020-01-01,2021-01-01,1", "x>y:1"),
    "affixes": ("trip_id,end_stop,start_stop / 70,2,1 / 80,3,2", "1>2 2>3"),
    "a triple": ("subject,predicate,object / a,knows,b / b,likes,c", "a>b/knows b>c/likes"),
    "two sets of nodes": ("ann milk 2 / bob milk 1", "ann>milk:2 bob>milk:1"),
    # The weight.
    "a weight and a time": ("1 2 5 1700000000 / 2 3 7 1700000060", "1>2:5 2>3:7"),
    **{
        f"a weight called {name}": (f"source,target,{name} / a,b,5 / b,c,7", "a>b:5 b>c:7")
        for name in ("value", "weights", "dist", "length_m", "edgeWeight", "w")
    },
    "details": ("source,target,year,edge_id,time / a,b,1999,7,1700000000", "a>b"),
    # The header.
    "an empty last column": (
        "u,v,key,length,bridge / 1,2,0,88.5, / 2,3,0,40.25,",
        "1>2:88.5 2>3:40.25",
    ),
    "a wide header": ("id,u,v,note / 7,1,2 / 8,2,3", "1>2 2>3"),
    "R's row names": ('"from" "to" / "1" "a" "b" / "2" "b" "c"', "a>b b>c"),
    "R's row names by numbers": ('"p" "q" / "1" 1 2 / "2" 2 3', "1>2 2>3"),
    "a marked header": (
        "#node1\tnode2\tcombined_score / a\tb\t0.5 / b\tc\t0.75",
        "a>b:0.5 b>c:0.75",
    ),
    # The direction.
    "Gephi": (
        "Source,Target,Type,Label / a,b,Undirected,calls / b,c,Directed,reads",
        "a>b/calls b>a/calls b>c/reads",
    ),
    "Gephi's captions": ("Source,Target,Type,Id,Label,Weight / a,b,Undirected,0,,2", "a>b:2 b>a:2"),
    "a flag": ("from_node_id,to_node_id,directed / 1,2,FALSE / 2,3,TRUE", "1>2 2>1 2>3"),
    "SNAP": ("# Undirected graph: x.txt / # FromNodeId ToNodeId / 1 2", "1>2 2>1"),
    "both ways listed": ("# Undirected graph / 1 2 / 2 1", "1>2 2>1"),
    "both ways in DIMACS": ("p edge 2 2 / e 1 2 / e 2 1", "1>2 2>1"),
    "removals": ("% asym dynamic / 1 2 +1 10 / 2 3 +1 15 / 1 2 -1 20", "1 2>3"),
    # Other shapes.
    "a matrix": (",a,b,c / a,0,1,0 / b,0,0,1 / c,0,0,0", "a>b:1 b>c:1"),
    "a matrix with a corner": ("node,a,b,c / a,0,2,0 / b,0,0,1 / c,0,0,0", "a>b:2 b>c:1"),
    "a matrix of numbers": ("node,1,2,3 / 1,0,2, / 2,0,, / 3,,,", "1>2:2 3"),
    "a matrix in another order": ("node,b,a / a,5,0 / b,0,0", "a>b:5"),
    "R's matrix": ('"a" "b" / "a" 0 3 / "b" 0 0', "a>b:3"),
    "JSON lines": ('{"source": 1, "target": 2} / {"source": 2, "target": 3}', "1>2 2>3"),
    "dictionaries": ("0 1 {'weight': 2.5} / 1 2 {}", "0>1:2.5 1>2:1"),
    "a flow problem": ("p max 3 2 / n 1 s / n 3 t / a 1 2 5 / a 2 3 4", "1>2:5 2>3:4"),
    "a signed entry": (
        "%%MatrixMarket matrix coordinate float general / 2 2 1 / 1 2 +1.5",
        "1>2:1.5",
    ),
    # The ids.
    "R's round numbers": ("from,to / 99999,1e+05 / 100000,100001", "100000>100001 99999>100000"),
    "one end as floats": ("1.0,2 / 2.0,3", "1>2 2>3"),
    "a later byte-order mark": ("a,b / \ufeffb,c", "a>b b>c"),
    "two spellings of an accent": ("from,to / a,caf\u00e9 / cafe\u0301,b", "a>café café>b"),
    "an edge switched off": ("from,to / a,b / # b,a / b,c", "a>b b>c"),
}


@each("case", READ)
def test_what_a_file_declares_or_shows_is_read(read, case):
    text, expected = case
    assert spelled(read(lines(text))) == expected


ENDS = {"source": 0, "target": 2}
MATRIX = {"format": "matrix"}
#: The file, a part of the message, the remedy as options or as a mended file, and the graph.
REFUSED = {
    "a label between numbers": ("0 a 1 / 1 b 2 / 2 a 0", "source=", ENDS, "0>1/a 1>2/b 2>0/a"),
    "a name first": ("L1 A B / L2 B C", "source=", {"source": 1, "target": 2}, "A>B B>C"),
    "a triple": ("a knows b / b likes c", "source=", ENDS, "a>b/knows b>c/likes"),
    "a label between lone links": ("a r b / c r d", "source=", ENDS, "a>b/r c>d/r"),
    "counted rows that may be ids": (
        "0 0 1 9 / 1 1 2 8 / 2 2 0 7 / 3 0 2 6",
        "1 and 2",
        {"source": 1, "target": 2},
        "0>1:9 0>2:6 1>2:8 2>0:7",
    ),
    "two pairs of names": (
        "from,to,source,target / a,b,c,d",
        "'from'",
        {"source": "from", "target": "to"},
        "a>b",
    ),
    "several numbers": (
        "station1,station2,line,time / 11,163,1,4 / 11,212,1,2",
        "weight=",
        {"weight": "time"},
        "11>163:4 11>212:2",
    ),
    "an unknown number": ("source,target,x / a,b,5", "weight=False", {"weight": False}, "a>b"),
    "two weights": ("source,target,value,score / a,b,5,6", "weight=", {"weight": "score"}, "a>b:6"),
    "a weight after a kind": ("1 2 call 2.5", "weight=", {"weight": 3}, "1>2:2.5/call"),
    "an unknown direction": ("u,v,oneway / 1,2,-1", "directed=True", {"directed": True}, "1>2"),
    "a small grid": ("0,1,0 / 0,0,1 / 0,0,0", "format='matrix'", MATRIX, "0>1:1 1>2:1"),
    "a grid under names": (
        "a,b,c / 0,2,0 / 0,0,1 / 0,0,0",
        "format='matrix'",
        MATRIX,
        "a>b:2 b>c:1",
    ),
    "a grid under numbers": (
        "0,1,2 / 0,5,0 / 0,0,1 / 0,0,0",
        "format='matrix'",
        MATRIX,
        "0>1:5 1>2:1",
    ),
    "a cross table": ("source,b,c / a,1,0 / b,0,1", "format='matrix'", MATRIX, "a>b:1 b>c:1"),
    "METIS": (
        "4 4 / 2 4 / 1 3 / 2 4 / 1 3",
        "format='metis'",
        {"format": "metis"},
        "1>2 1>4 2>1 2>3 3>2 3>4 4>1 4>3",
    ),
    "neighbours": ("a b c / b c / c", "format='adjlist'", {"format": "adjlist"}, "a>b a>c b>c"),
    "numbered neighbours": (
        "1 2 3 / 2 3 / 3 1 2",
        "format='adjlist'",
        {"format": "adjlist"},
        "1>2 1>3 2>3 3>1 3>2",
    ),
    "spaces in names": (
        "New York Rome / Rome Oslo / Rome Bern",
        "quote",
        '"New York" Rome / Rome Oslo',
        "New York>Rome Rome>Oslo",
    ),
    "arrows": ("a -> b / b -> c", "source=0 and target=2", ENDS, "a>b b>c"),
    "lines": ("0 -- 1 4", "directed=False", ENDS | {"directed": False}, "0>1:4 1>0:4"),
    "bare arrows": ("a->b / b->c", "delimiter=", {"delimiter": "->"}, "a>b b>c"),
    "two delimiters": (
        "La;f,Lb;g / Lb;g,Lc;h",
        "delimiter=','",
        {"delimiter": ","},
        "La;f>Lb;g Lb;g>Lc;h",
    ),
    **{
        f"punctuation, as in {text}": (text, "punctuation", "1,2", "1>2")
        for text in (
            "1,2; / 2,3;",
            "[1, 2], / [2, 3],",
            "edge(1,2).",
            "(0, 0) (0, 1)",
            "1: 2",
            "a -> b;",
        )
    },
    "Markdown": (
        "| from | to | / |---|---| / | a | b |",
        "line 2",
        "| from | to | / | a | b |",
        "a>b",
    ),
    "counts": ("9 2 / 0 1 / 1 2", "line 1 may count", "# 9 2 / 0 1 / 1 2", "0>1 1>2"),
    "counts that are an edge": (
        "9 2 / 0 1 / 1 2",
        "header=False",
        {"header": False},
        "0>1 1>2 9>2",
    ),
    "counts above weights": ("3 2 / 0 1 5 / 1 2 7", "line 1 may count", "# 3 2 / 0 1 5", "0>1:5"),
    "pandas' numbered header": (
        "0,1,2 / 5,6,0.5 / 6,7,1.5",
        "header=True",
        {"header": True},
        "5>6:0.5 6>7:1.5",
    ),
    "one number or two names": (
        "from,to / a,1.1 / 1.10,b",
        "format='edgelist'",
        {"format": "edgelist"},
        "1.10>b a>1.1",
    ),
    "rounded ids": ("1.23457E+11,5 / 5,6", "lost digits", "123456789012,5", "123456789012>5"),
    **{
        f"{mark} among integers": (
            f"source,target / 1,2 / {mark},3 / 4,{mark}",
            f"line 3 has no source, only {mark}",
            "1,2",
            "1>2",
        )
        for mark in ("NA", "NULL", "\\N", "nan", "None")
    },
    "an id like a comment": (
        "source,target / a,b / # of users,a / b,# of users",
        "in quotes",
        'source,target / "# of users",a / b,# of users',
        "# of users>a b># of users",
    ),
}


@each("case", REFUSED)
def test_a_refusal_has_a_remedy_that_works(read, case):
    text, mention, remedy, expected = case
    with refused("edges.csv: ", mention, error=ValueError):
        read(lines(text))
    mended = read(lines(remedy)) if isinstance(remedy, str) else read(lines(text), **remedy)
    assert spelled(mended) == expected


def random_table(columns, seed=0, n_nodes=60, n_edges=200):
    rng = np.random.default_rng(seed)
    tails, heads = rng.integers(n_nodes, size=(2, n_edges))
    cells = {
        "u": tails,
        "v": heads,
        "U": [f"n{i}" for i in tails],
        "V": [f"n{i}" for i in heads],
        "weight": rng.integers(1, 100, n_edges),
        "length": rng.random(n_edges).round(3),
        "kind": rng.choice(["calls", "reads"], n_edges),
        "name": [f"edge-{chr(97 + i % 26)}{i}" for i in range(n_edges)],
        "row": range(n_edges),
        "time": 1_700_000_000 + np.arange(n_edges) * 7,
    }
    rows = zip(*(cells[name] for name in columns), strict=True)
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


LAYOUTS = [
    "u v weight",
    "u v weight time",
    "u v kind row",
    "u kind v",
    "U kind V length",
    "u length v",
    "row u v",
    "row u v length",
    "time u v",
    "time U V",
    "name kind U time V",
    "row time u kind v",
]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("n_nodes", [20, 150])
def test_unnamed_columns_give_the_right_ends_or_a_refusal_that_names_them(read, layout, n_nodes):
    columns = layout.split()
    source, target = (layout.lower().split().index(end) for end in "uv")
    text = random_table(columns, n_nodes=n_nodes)
    options = {"header": False, "weight": False}
    expected = read(random_table([columns[source], columns[target]], n_nodes=n_nodes), **options)
    try:
        graph = read(text, **options)
    except ValueError as error:
        assert (source, target) != (0, 1)
        assert f"{source} and {target}; pick them with source=" in str(error)
        graph = read(text, source=source, target=target, **options)
    assert graph.names.tolist() == expected.names.tolist()
    assert (graph.to_scipy() != expected.to_scipy()).nnz == 0


def test_a_call_site_spelled_two_ways_is_one(read):
    text = lines("source,target,kind,site / a,f,call,1 / f,x,return,1.0 / f,y,return,2")
    graph = read(text, call_site="site", call_kind="call", return_kind="return")
    reached = cgo.closure(graph, graph.lookup(["a"]), match_calls=True)
    assert graph.names[reached].tolist() == ["a", "f", "x"]


def test_several_kinds_may_be_calls(read):
    text = lines("a f call 1 / b f invoke 2 / f x ret 1 / f y ret 2")
    graph = read(text, call_site=3, call_kind=["call", "invoke"], return_kind=["ret"])
    reached = cgo.closure(graph, graph.lookup(["b"]), match_calls=True)
    assert graph.names[reached].tolist() == ["b", "f", "y"]


def test_kind_indices_may_be_left_out_of_a_row(read):
    edges = read(lines("0 1 a / 1 2 f_i 7"), kind_index=3).edges()
    assert edges["kind_index"].tolist() == [0, 7]
    with refused("line 2", "kind index '-1'"):
        read(lines("0 1 a / 1 2 f_i -1"), kind_index=3)
    for text in "0 1 f 7 / 1 2 f", "0 1 g_i 7 / 1 2 f_i":
        with pytest.raises(ValueError, match=r"line 2 has no kind index.*'f"):
            read(lines(text), kind_index=3)


@pytest.mark.parametrize("counts", ["Nodes: 3 Edges: 2", "Nodes: 2 Edges: 3"])
def test_more_than_a_comment_counts_is_read_with_a_warning(read, counts):
    with pytest.warns(UserWarning, match="line 1 declares 2"):
        assert spelled(read(lines(f"# {counts} / 1 2 / 2 3 / 3 1"))) == "1>2 2>3 3>1"


def test_weights_come_back_bit_for_bit(read):
    pd = pytest.importorskip("pandas")
    weights = np.random.default_rng(0).random(500) * 10.0 ** np.arange(-250, 250)
    frame = pd.DataFrame({"source": range(500), "target": range(1, 501), "weight": weights})
    assert read(frame.to_csv(index=False)).edges()["weight"].tobytes() == weights.tobytes()
    assert read("0,1,0.00000000000000000123\n").edges()["weight"].tolist() == [1.23e-18]
