"""Formats that declare their nodes and their direction."""

import json
import sys

import pytest

from tests.files.answers import lines, spelled
from tests.oracles import each, refused

pytest.importorskip("pandas")

GRAPHML = """<?xml version="1.0"?><graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="d0" for="edge" attr.name="weight"><default>4</default></key>
<graph edgedefault="undirected"><node id="a"/><node id="b"/><node id="c"/><node id="d"/>
<edge source="a" target="b"><data key="d0">2.5</data></edge>
<edge source="b" target="c" directed="true"/></graph></graphml>"""
GEXF = """<gexf><graph defaultedgetype="directed"><nodes><node id="1"/><node id="2"/></nodes>
<edges><edge source="1" target="2" weight="3" kind="road"/></edges></graph></gexf>"""
TNTP = (
    "<NUMBER OF NODES> 3 / <NUMBER OF LINKS> 1 / <END OF METADATA> / ~ from to capacity / "
    "1 2 900 6 4.5 0.15 4 0 0 1 ;"
)
D3 = {"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 1, "target": 0, "value": 3}]}
BOEING = "title / 3 1 1 1 / RSA 2 2 2 0 / (3I2) (2I2) (2E8.1) /  1 3 3 /  1 2 /  5.0E+00 2.0E+00"
FILES = {
    "METIS": ("x.graph", "4 4 / 2 4 / 1 3 / 2 4 / 1 3", "1>2 1>4 2>1 2>3 3>2 3>4 4>1 4>3"),
    "METIS with weights": ("x.graph", "% note / 3 1 11 / 7 3 5 / 8 / 9 1 5", "1>3:5 2 3>1:5"),
    "SIF": ("x.sif", "A pp B / B pd C D / E", "A>B/pp B>C/pd B>D/pd E"),
    "SIF with tabs": ("x.sif", "a b\tpp\tc d", "a b>c d/pp"),
    "adjacency list": ("x.adjlist", "a b c / b c / c / d", "a>b a>c b>c d"),
    "Pajek": (
        "x.net",
        '*Vertices 3 / 1 "a x" / 2 b / 3 c / *Arcs / 1 2 2 / *Edges / 2 3',
        "a x>b:2 b>c:1 c>b:1",
    ),
    "Pajek's lists": ("x.txt", "*Vertices 4 / *Arcslist / 1 2 3", "1>2 1>3 4"),
    "GML": (
        "x.gml",
        "graph [ directed 1 node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 value 1e-05 ] "
        "edge [ source 1 target 2 value 2 ] ]",
        "1>2:1e-05 1>2:2",
    ),
    "GraphML": ("x.graphml", GRAPHML, "a>b:2.5 b>a:2.5 b>c:4 d"),
    "GEXF": ("x.gexf", GEXF, "1>2:3/road"),
    "DOT": (
        "x.gv",
        'digraph { a:n -> {b "c d"} [weight=2]; subgraph s { b -> a; e } }',
        "a>b:2 a>c d:2 b>a:1 e",
    ),
    "strict DOT": ("x.txt", "strict graph { a -- b; b -- a }", "a>b b>a"),
    "D3's JSON": ("x.json", json.dumps(D3), "b>a:3"),
    "TNTP": ("x.tntp", TNTP, "1>2:4.5 3"),
    "Harwell-Boeing": ("x.rsa", BOEING, "1>1:5 1>2:2 2>1:2"),
}
NEEDS = {"x.gml": "networkx", "x.gv": "pydot"}


@each("case", FILES)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["plain", "BOM"])
def test_a_file_gives_its_nodes_and_direction(read, case, line_end, mark):
    name, text, expected = case
    pytest.importorskip("pydot" if "strict" in text else NEEDS.get(name, "pandas"))
    assert spelled(read(mark + lines(text).replace("\n", line_end), name)) == expected


@each(
    "case",
    {name: case for name, case in FILES.items() if case[0] not in ("x.txt", "x.sif", "x.adjlist")},
)
def test_a_cut_off_file_is_refused(read, case):
    name, text, _ = case
    pytest.importorskip(NEEDS.get(name, "pandas"))
    with refused(name, error=ValueError):
        read(lines(text)[: len(text) // 3], name)


def test_format_overrides_the_ending(read):
    assert spelled(read("a b c\n", "x.txt", format="adjlist")) == "a>b a>c"
    assert spelled(read("1 2\n2 3\n", "x.graph", format="edgelist")) == "1>2 2>3"
    with refused("'graphviz'", "'dot'"):
        read("1 2\n", format="graphviz")


def test_options_pick_among_attributes(read):
    assert spelled(read(GRAPHML, "x.graphml", weight=False, directed=True)) == "a>b b>c d"
    assert spelled(read(lines(TNTP), "x.tntp", weight="length")) == "1>2:6 3"


@pytest.mark.parametrize("entity", ['SYSTEM "secret.txt"', '"aaaaaaaa"'])
def test_xml_defines_no_entities(read, tmp_path, entity):
    (tmp_path / "secret.txt").write_text("a")
    text = GRAPHML.replace("?>", f"?><!DOCTYPE graphml [<!ENTITY e {entity}>]>")
    with refused("DOCTYPE"):
        read(text.replace("2.5", "&e;"), "x.graphml")


def test_a_missing_library_is_named_with_its_install_command(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pydot", None)
    with refused("pip install pydot", "extra 'files'", error=ImportError):
        read("digraph { a -> b }", "x.dot")


@pytest.mark.parametrize(
    ("name", "text"),
    [("x.g6", "DQc"), ("x.txt", "<html><table><tr><td>1 2"), ("x.gdf", "nodedef>name,label / a,b")],
)
def test_other_formats_are_not_taken_for_edge_lists(read, name, text):
    with refused("not read here"):
        read(lines(text), name)
