"""Delimited text, as people and programs save it."""

import bz2
import gzip
import io
import lzma
import zipfile

import numpy as np
import pytest

import cugraphops as cgo
from tests.files.answers import pairs, weighted_edges
from tests.oracles import each, refused

pytest.importorskip("pandas")

EDGES = {
    "integers": [(1, 20, 0.5), (20, 3, 2), (3, 1, 1500), (3, 2**40, -1)],
    "text": [("main", "parse", 0.5), ("parse", "évalué", 2), ("évalué", "NA", 1500)],
}
HEADERS = {"none": [], "usual": [("Source", "TARGET", "weight")], "other": [("who", "whom", "km")]}


def table(rows, delimiter=",", cell="{}", end="\n"):
    return "".join(delimiter.join(map(cell.format, row)) + end for row in rows)


STYLES = {
    "commas": table,
    "semicolons": lambda rows: table(rows, ";"),
    "decimal commas": lambda rows: table(rows, ";").replace(".", ","),
    "tabs": lambda rows: table(rows, "\t"),
    "bars": lambda rows: table(rows, "|"),
    "runs of spaces": lambda rows: table(rows, " ", "{!s:>16}"),
    "padded": lambda rows: table(rows, cell=" {} "),
    "quoted": lambda rows: table(rows, cell='"{}"'),
    "BOM": lambda rows: "\ufeff" + table(rows),
    "CRLF": lambda rows: table(rows, end="\r\n"),
    "CR": lambda rows: table(rows, end="\r"),
    "no last newline": lambda rows: table(rows)[:-1],
    "trailing delimiters": lambda rows: table(rows[:1]) + table(rows[1:], end=",,\n"),
    "empty lines": lambda rows: "\n" + table(rows, end="\n \n\n"),
    "empty rows": lambda rows: ",,\n" + table(rows, end='\n,,\n"",""," "\n"\n"\n'),
    "comments": lambda rows: '# 1,2 "\n' + table(rows, end="\n% a,b\n  // c,d\n#note\n"),
    "titles": lambda rows: "Flows from here to there,,\nDraft\n\n" + table(rows),
    "title over spaces": lambda rows: "Flows from here to there in 2024\n" + table(rows, " "),
    "Excel's hint": lambda rows: "sep=;\n" + table(rows, ";"),
}


@each("style", STYLES)
@each("header", HEADERS)
@each("edges", EDGES)
def test_every_style_gives_the_same_graph(read, edges, header, style):
    assert weighted_edges(read(style(header + edges))) == sorted(edges)


def zipped(content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("edges.csv", content)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("suffix", "pack"),
    [("gz", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress), ("ZIP", zipped)],
)
def test_compressed_files_are_read_whole_or_refused(read, suffix, pack):
    packed = pack(b"1,2\n2,3\n")
    assert pairs(read(packed, f"edges.csv.{suffix}")) == [(1, 2), (2, 3)]
    with refused(f"edges.csv.{suffix}", "cut off"):
        read(packed[:-9], f"edges.csv.{suffix}")


@pytest.mark.parametrize(
    "ids",
    [
        [0, 1, 2],
        [2, 10, 5],
        [-5, 0, 7],
        [2**53 + 1, 2**53, 2**63 - 1],
        [1, 2**64 - 1, 2**63],
        [-1, 2**63, 2**70],
        *(["7", odd, "10"] for odd in ["007", "+7", "-0", "7.5", "1e3", "True"]),
        ["1.0", "2.0", "10.0"],
        ["NA", "null", "US"],
        ["a#b", "50%", "x y"],
        ["%1", "%.tmp", "%x"],
        ["#gpu", "#cuda", "plain"],
        ["//lib:core", "//app", "//lib:io"],
    ],
    ids=str,
)
def test_names_are_the_files_ids(read, ids, backend):
    edges = list(zip(ids, ids[1:] + ids[:1], strict=True))
    graph = read(table(edges))
    assert graph.backend == backend
    assert graph.names.tolist() == sorted(ids)
    assert pairs(graph) == sorted(edges)


@pytest.mark.parametrize("last", [5, "007", "x"])
def test_the_last_line_of_a_long_file_counts(read, last):
    ends = (10**17 + np.random.default_rng(0).integers(1000, size=(70_000, 2))).tolist()
    text = table([*ends, (last, 7)])
    graph = read(text)
    ids = {*np.ravel(ends).tolist(), last, 7}
    assert graph.names.tolist() == sorted(ids if last == 5 else map(str, ids))
    assert graph.n_edges == len(ends) + 1
    with refused(f"line {len(ends) + 2} has no target"):
        read(text + "8,\n")


_RANDOM = np.random.default_rng(0)
FAR_APART = {
    "one": [2**40],
    "extremes": [-(2**63), -1, 0, 2**63 - 1],
    "32 bits": _RANDOM.integers(2**31, size=20_000),
    "high bits alone": np.arange(-5000, 5000) << 48,
    "mostly distinct": _RANDOM.integers(-(2**63), 2**63, size=500_000),
}


@each("ids", FAR_APART)
@pytest.mark.parametrize("n_edges", [1, 140_000])
@pytest.mark.parametrize("small_sources", [False, True])
def test_ids_far_apart_keep_their_edges(read, ids, n_edges, small_sources):
    ends = np.random.default_rng(1).choice(ids, size=(2, n_edges))
    if small_sources:
        ends[0] %= 100
    names, numbers = np.unique(ends, return_inverse=True)
    graph = read(table(ends.T.tolist()), backend="numpy")
    expected = cgo.Graph.from_edges(*numbers.reshape(2, -1), backend="numpy")
    assert graph.names.dtype == np.int64
    assert np.array_equal(graph.names, names)
    assert (graph.to_scipy() != expected.to_scipy()).nnz == 0


FILES = {
    "quoted names": ('from,to\n"a, b","say ""hi"""\n', [("a, b", 'say "hi"')]),
    "commas among tabs": ("f(a,b)\tg(c,d)\ng(c,d)\th\n", [("f(a,b)", "g(c,d)"), ("g(c,d)", "h")]),
    "semicolons in names": ("src,dst\nLa;,Lb;\n", [("La;", "Lb;")]),
    "tabs and spaces": ("1\t2\n2 3\n3\t4\n", [(1, 2), (2, 3), (3, 4)]),
    "code in a spare cell": ('1,2,k,"x\n#if y"\n# note\n2,3,k,z\n', [(1, 2), (2, 3)]),
    "columns in another order": ("id,Dst,Src\n0,1,2\n", [(2, 1)]),
    "Neo4j": (":END_ID,:START_ID(Node),:TYPE\n1,2,CALL\n", [(2, 1)]),
    "row numbers": (",u,v\n0,7,8\n1,8,9\n", [(7, 8), (8, 9)]),
    "header in a comment": ("# ToNodeId\tFromNodeId\n1\t2\n", [(2, 1)]),
    "header in a close comment": ("#target,source\na,b\n", [("b", "a")]),
    "header below a comment": ("# src dst\nu v\n1 2\n", [(1, 2)]),
    "edge switched off": ("1,2\n#2,3\n3,4\n", [(1, 2), (3, 4)]),
    "title with a comma": ("Calls, as of today\nsource,target\na,b\n", [("a", "b")]),
    "title over numbers": ("Roads of Rome\n1 2\n2 3\n", [(1, 2), (2, 3)]),
    "node called source": ("source,target\nsource,sink\n", [("source", "sink")]),
    "first edge on its own": ("a,b,call\nc,d,call\n", [("a", "b"), ("c", "d")]),
    "numbered names": ("n2,n3\nn4,n5\n", [("n2", "n3"), ("n4", "n5")]),
    "source and sink": ("id,source,sink\n1,10,20\n", [(10, 20)]),
    "one known end": ("source,friend,year\n1,2,1999\n", [(1, 2)]),
    "operator in quotes": ('from\tto\n"%"\ta\n', [("%", "a")]),
    "names like a header's": ("node1,node2\nnode2,x\n", [("node1", "node2"), ("node2", "x")]),
    "registers like a header's": ("%src,%dst\n%dst,%x\n", [("%dst", "%x"), ("%src", "%dst")]),
    "note on the export": ("Exported,2024-01-01\nu,v,w\n1,2,3\n2,3,4\n", [(1, 2), (2, 3)]),
    "NetworkX": ("1 2 {}\n", [(1, 2)]),
    "header alone": ("source,target\n", []),
    "SNAP": ("# Nodes: 4 Edges: 2\n1\t2\n2\t3\n", [(1, 2), (2, 3)]),
    "KONECT sym": ("% sym unweighted\n% 1 2 2\n1 2\n", [(1, 2), (2, 1)]),
    "KONECT asym": ("% asym posweighted\n1 2 5 1262304000\n", [(1, 2)]),
}


@each("case", FILES)
def test_files_of_other_shapes(read, case):
    text, expected = case
    assert pairs(read(text)) == expected


REFUSALS = {
    "empty": ("\n# nothing\n", "no edges"),
    "blank in quotes": ('\x0c""\n', "no edges"),
    "empty target": ("# c\nsrc,dst\n1,2\n\n,\n3,\n", "line 6 has no target"),
    "empty source": ("1\t2\t5\n\t3\t5\n2\t3\t5\n", "line 2 has no source"),
    "empty end among tabs": ("1\t2\t5\t6\n2\t\t5\t6\n3\t4\t5\t6\n", "line 2 has no target"),
    "empty end at the top": ("1,\n2,3\n3,4\n", "line 1 has no target"),
    "lone name at the top": ("a,\nb,c\nc,d\n", "line 1 has no target"),
    "lone known name at the top": ("b\nb,c\nc,d\n", "line 1", "title or an edge"),
    "one column": ("a\nb\nc\n", "line 1 has no target"),
    "cut in a row": ("a,b,c,d\n1,2,3,4\n2,3,4,5\n3,4,5", "line 4", "cut off"),
    "cut in a quote": ('from,to\na,b\nb,"c', "line 3", "quote"),
    "stray quote": ('1,2,k,"x\n2,3,k,y\n3,4,k,"z"\n', "line 1", "quote"),
    "line break in an id": ('from,to\na,"b\nc"\n', "line 2", "line break"),
    "spare cell": ("from,to\nSmith, J,b\n", "line 2 has 3 cells"),
    "late spare cell": ("1 2\n" * 300 + "1 2 3\n", "line 301 has 3 cells"),
    "header again": ("src,dst\n1,2\nsrc,dst\n2,3\n", "line 3 repeats the header"),
    "header or edge": ("person,friend\nann,bob\n", "line 1", "header=True", "header=False"),
    "missing weight at the top": ("a,b,NA\nb,c,1\n", "line 1", "header=False"),
    "title or edge": ("Survey 2\n1 2\n2 3\n", "line 1", "header=True"),
    "edge above the header": ("1,2\nsource,target\n2,3\n", "line 1", "title or an edge"),
    "edges like a header": ("main,caller\ncaller,callee\na,b\n", "line 1", "header=False"),
    "title with a number": ("Call graph 2024\na b 1\nb c 2\n", "line 1", "header=True"),
    "edge like a header below another": ("x,y\nsrc,dst\ndst,z\n", "line 1", "header=False"),
    "numbered header": ("gene1,gene2\ngene17,TP53\nTP53,BRCA1\n", "line 1", "header=True"),
    "pandas' header": ("0,1\nann,bob\nbob,cy\n", "line 1", "header=True"),
    "one known end, out of place": (
        "id,source,friend\n1,2,3\n",
        "'source' and 'friend'",
        "target=",
    ),
    "operator or comment": ("from\tto\n%\ta\na\tb\n", "line 2", "comment or an edge"),
    "units": ("from,to\n-,-\n1,2\n2,3\n", "line 2", "no source"),
    "thousands among decimal commas": ("1;2;1,5\n2;3;1.200,5\n", "line 2", "'1.200,5'"),
    "footer": ("1 2\n2 3\n(2 rows)\n", "line 3", "note"),
    "code for a dictionary": ("1 2 {'weight': f(3)}\n", "write_weighted_edgelist"),
    "comment or edge": ("a,b\n#c,a\nb,a\n", "line 2", "comment or an edge"),
    "spreadsheet error": ("1,2\n#REF!,3\n3,4\n", "line 2", "#REF!"),
    "two delimiters": ("La;f,Lb;g\nLb;g,Lc;h\n", "commas and semicolons"),
    "word among weights": ("1,2,5\n2,3,n/a\n3,4,6\n", "line 2", "'n/a'", "kind="),
    "no weight": ("1 2 5\n2 3\n3 4 6\n", "line 2 has no weight"),
    "thousands or decimals": ("1;2;1,200\n2;3;7\n", "line 1", "'1,200'"),
    "no kind": ("src,dst,kind\n1,2,a\n2,3,\n", "line 3 has no kind"),
    "too few edges": ("# Nodes: 3 Edges: 3\n1 2\n2 3\n", "line 1 declares 3 edges", "cut off"),
    "no edges left": ("# Nodes: 3 Edges: 3\n", "line 1 declares 3 edges"),
    "bipartite": ("% bip unweighted\n1 1\n", "% bip"),
    "image": ("1,2,3,4,5\n" * 5, "grid of 5 by 5", "source="),
    "Latin-1": ("a,b\nb,é\n".encode("latin-1"), "line 2", "UTF-8"),
    "UTF-16": ("a,b\n".encode("utf-16"), "UTF-8"),
}


@each("case", REFUSALS)
def test_refusals_name_the_file_and_the_cause(read, case):
    content, *mentions = case
    with refused("edges.csv: ", *mentions, error=ValueError):
        read(content)


def test_header_says_what_the_first_row_is(read):
    text = "person,friend\nann,bob\n"
    assert pairs(read(text, header=True)) == [("ann", "bob")]
    assert pairs(read(text, source="Friend", target="person")) == [("bob", "ann")]
    assert pairs(read(text, header=False)) == [("ann", "bob"), ("person", "friend")]
    assert pairs(read("from,to\n", header=False)) == [("from", "to")]
    assert pairs(read("0,1\n5,6\n", header=True)) == [(5, 6)]
    assert pairs(read("# FromNodeId ToNodeId\n5 6\n", header=True)) == [(5, 6)]
    assert pairs(read("u,v,note\n5,6\n6,7\n", header=True)) == [(5, 6), (6, 7)]


def test_facts_have_no_header(read):
    assert pairs(read('"a"\t"b"\n"c"\t"d"\n', "edge.facts")) == [("a", "b"), ("c", "d")]
    assert read("x\ty\nsrc\tdst\ndst\tz\n", "edge.facts").n_edges == 3
    assert read("from\tto\nto\tz\n", "edge.facts").n_edges == 2
    with refused("line 1", "header=True"):
        read("from\tto\na\tb\n", "edge.facts")
    assert pairs(read("u\tv\na\tb\n", "edge.facts", source="v")) == [("b", "a")]


def test_directed_overrides_the_file(read):
    assert pairs(read("% sym\n1 2\n", directed=True)) == [(1, 2)]
    assert pairs(read("1 2\n", directed=False)) == [(1, 2), (2, 1)]


def test_parallel_edges_and_self_loops_stay(read):
    assert read("1,2\n1,2\n2,2\n").n_edges == 3


def test_a_path_is_only_a_local_path(tmp_path):
    (path := tmp_path / "edges.csv").write_text("1,2\n")
    assert cgo.read_graph(str(path)).n_edges == 1
    with pytest.raises(FileNotFoundError):
        cgo.read_graph(path.as_uri())
    with refused("path is 0", error=TypeError):
        cgo.read_graph(0)
