"""Attributes, rules, SARIF and baselines, from the command line and from Python."""

import json
import re
import shlex
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

import cugraphops as cgo
from cugraphops._cli import main
from tests.oracles import each, refused

ROOT = Path(__file__).parents[2]
NODES = "id,name,file,line\na,input,web/app.py,3\nb,step,web/app.py,4\nd,eval,lib/run.py,9\ne,,,\n"
RULE = '[[rule]]\nid = "r"\nsources = "a"\nsinks = "d"\n'


def results(sarif):
    return json.loads(sarif)["runs"][0]["results"]


def place(location):
    found = location["physicalLocation"]
    return found["artifactLocation"]["uri"], found["region"]["startLine"]


def test_the_manual_shows_what_is_printed(cli, backend, capsys):
    page = (ROOT / "docs/analysis.md").read_text("utf-8").replace("\\\n", "")
    for program, line, shown in re.findall(r"(?m)^\$ (\w+) (.*)\n([^$`]*)", page):
        if program == "cat":
            Path(line).write_text(shown)
        else:
            status = main(shlex.split(line))
            assert (status, *capsys.readouterr()) == ("--fail-on-findings" in line, shown, "")
    assert [each["ruleId"] for each in results(Path("baseline.sarif").read_text())] == [
        "cross-site-scripting"
    ]


TABLES = {
    "plain": NODES,
    "Excel's": "\ufeff" + NODES.replace(",", ";").replace("\n", "\r\n") + ";;;\r\n",
    "a title and tabs": "Nodes of the app, exported\n\n" + NODES.replace(",", "\t"),
    "Joern's": NODES.replace("id,name,file,line", ":ID,NAME:string,FILENAME,LINE_NUMBER:int"),
    "pandas'": ",id,name,file,line\n0,a,input,web/app.py,3.0\n1,d,eval,lib/run.py,9.0\n2,e,,,\n",
    "Joern's gaps": NODES.replace("e,,,", "e,<empty>,<empty>,-1"),
    "more nodes, and one twice": NODES + "zz,eval,x.py,1\nd,eval,lib/run.py,9\n",
}


@each("table", TABLES)
def test_nodes_are_picked_and_described_by_their_attributes(cli, table):
    Path("n.csv").write_bytes(table.encode())
    rows = cli.rows("reach g.csv --nodes n.csv --sources-where name=in* --sinks-where file=lib/*")
    assert rows == [("a", "d", 2, "input", "web/app.py", 3, "eval", "lib/run.py", 9)]


def test_a_table_as_parquet_or_a_dataframe(cli):
    pandas, _ = pytest.importorskip("pandas"), pytest.importorskip("pyarrow")
    Path("n.csv").write_text(NODES)
    (frame := pandas.read_csv("n.csv")).to_parquet("n.parquet")
    line = "reach g.csv --sources a --sinks d e --format sarif --nodes"
    assert (expected := cli(line, "n.csv")) == cli(line, "n.parquet")
    graph, rule = cgo.read_graph("g.csv"), cgo.Rule("reach", "a", ["d", "e"])
    for nodes in "n.csv", frame, frame.set_index("id"), frame.convert_dtypes():
        assert cgo.scan(graph, rule, nodes=nodes).to_sarif() == expected


@pytest.mark.parametrize(
    ("flags", "rows"),
    [
        ("--sources-where id=[ae] --sources e --sinks d", [("e", "d", 1), ("a", "d", 2)]),
        ("--sources a --sinks d --barriers-where id=e", [("a", "d", 3)]),
        ("--sources d --sinks a x --reverse --paths", [("d", "a", 2, ["d", "e", "a"])]),
        ("--sources c --sinks b c --include-self", [("c", "b", 1), ("c", "c", 0)]),
        ("--sources a b e --sinks c d --one-per-sink", [("b", "c", 1), ("e", "d", 1)]),
        ("--sources a zz --sinks b e --allow alias zz --ignore-missing", [("a", "e", 1)]),
        ("--sources a --sinks-where id=z* --ignore-missing --fail-on-findings", []),
        ("--sources a --sinks b --allow zz --ignore-missing", []),
        ("--sources a --sinks a d --regex data* --paths", [("a", "d", 3, ["a", "b", "c", "d"])]),
        ("--sources a b --sinks a b --regex data+ --include-self", [("a", "b", 1), ("b", "b", 2)]),
        ("--sources d --sinks a --regex 'data alias' --reverse", [("d", "a", 2)]),
        ("--sources a --sinks d --regex .* --barriers e", [("a", "d", 3)]),
    ],
)
def test_the_flags_of_reach(cli, backend, flags, rows):
    assert cli.rows(f"reach g.csv {flags}") == rows


def test_a_cap_is_said_aloud_and_hides_no_failure(cli, capsys):
    line = "reach g.csv --sources a --sinks b c d --fail-on-findings --format sarif --max-findings"
    for cap in 0, 2, 3:
        assert main([*line.split(), str(cap)]) == 1
        out, err = capsys.readouterr()
        assert len(results(out)) == cap
        assert (f"first {cap} of 3" in err) == (f"first {cap} of 3" in out) == (cap < 3)


@pytest.mark.parametrize(
    ("flags", "table", "words"),
    [
        ("--sinks-where name=evl", NODES, ["--sinks-where", "'name=evl'", "--ignore-missing"]),
        ("--sinks d --barriers-where name=z", NODES, ["--barriers-where"]),
        ("--sinks-where nme=eval --ignore-missing", NODES, ["did you mean 'name'"]),
        ("--sinks-where eval", NODES, ["--sinks-where", "a column and a pattern"]),
        ("--sinks d --regex dta", NODES, ["did you mean 'data'", "--ignore-missing"]),
        ("--sinks d --regex data --match-calls", NODES, ["--match-calls", "does not go"]),
        ("--sinks d --rules n.csv", NODES, ["--sources", "--rules"]),
        ("--sinks d --baseline n.csv", NODES, ["n.csv", "SARIF"]),
        ("--sinks d -o n.csv", NODES, ["overwrite"]),
        ("--sinks d", "id,name\n1,x", ["n.csv", "no id of the graph's"]),
        ("--sinks d", "a,input,app.py\nb,step,app.py", ["header"]),
        ("--sinks d", ",node_id,name\n0,a,x", ["'node_id'", "call the right one id"]),
        ("--sinks d", NODES + "1.07E+11,eval,,", ["'1.07E+11'", "lost digits"]),
        ("--sinks d --grammar n.csv", "S -> data T\nT -> data T", ["line 2", "'T'", "no word"]),
        ("--sinks d --grammar n.csv", "S -> (data alias)*", ["no groups"]),
        ("--sinks d --regex data_i", NODES, ["only a grammar"]),
        ("--sinks d --regex data.alias", NODES, ["'data.alias'", "quote"]),
        ("--sinks @~nobody-at-all/x", NODES, ["no file"]),
        ("--sinks d", NODES + "a,other,,", ["'a'", "two different rows"]),
        ("--sinks d", NODES + "c,f(x, y),a.py,1", ["line 6", "quote"]),
        ("--sinks d", NODES + "c,f,a.py,L7", ["'c'", "'L7'"]),
    ],
)
def test_a_mistake_is_never_a_clean_run(cli, flags, table, words):
    Path("n.csv").write_text(table)
    nodes = "" if "--grammar" in flags else "--nodes n.csv"
    message = cli.refusal(f"reach g.csv {nodes} --sources a {flags}")
    assert [word for word in words if word not in message] == []


def test_rules_find_their_files_beside_them_and_take_flags_as_defaults(cli):
    Path("ci").mkdir()
    Path("ci/sinks.txt").write_text("c\nd\n")
    Path("ci/g.cfg").write_text("S -> data | S S")
    other = '[[rule]]\nid = "s"\nsources = ["a"]\nsinks = "@sinks.txt"\ngrammar = "g.cfg"\n'
    back = '[[rule]]\nid = "t"\nsources = "y"\nsinks = "x"\nreverse = true\nseverity = "note"\n'
    Path("ci/r.toml").write_text(RULE + 'message = "{sink} <- {source} {x}"\n' + other + back)
    assert cli.rows("reach g.csv --rules ci/r.toml") == [
        ("r", "warning", "a", "d", 2, "d <- a {x}"),
        ("s", "warning", "a", "c", 2, "a reaches c"),
        ("s", "warning", "a", "d", 3, "a reaches d"),
        ("t", "note", "y", "x", 1, "y is reached from x"),
    ]
    found = cgo.scan(cgo.read_graph("g.csv"), cgo.read_rules("ci/r.toml"))
    assert found.to_sarif() == cli("reach g.csv --rules ci/r.toml --format sarif")
    assert [row[0] for row in cli.rows("reach g.csv --rules ci/r.toml --reverse")] == ["t"]
    assert "--max-depth" in cli.refusal("reach g.csv --rules ci/r.toml --max-depth 3")
    for file in "r.toml", "g.cfg", "sinks.txt":
        assert "overwrite" in cli.refusal(
            f"reach g.csv --rules ci/r.toml --format csv -o ci/{file}"
        )


BAD_RULES = {
    "no TOML": (RULE + "x = ", "TOML"),
    "empty": ("", "[[rule]]"),
    "another table": (RULE.replace("[rule]", "[rules]"), "'rules'", "[[rule]]"),
    "a misspelt key": (RULE + 'barrier = "b"', "line 5", "did you mean 'barriers'"),
    "no id": (RULE.replace('id = "r"', ""), "line 1", "no id"),
    "an id twice": (RULE + RULE, "line 6", "earlier rule"),
    "no sinks": (RULE.replace('"d"', "[]"), "line 4", "sinks is missing", "sinks-where"),
    "a severity": (RULE + 'severity = "high"', "line 5", "'high'", "'error'"),
    "a switch": (RULE + 'match-calls = "no"', "line 5", "match-calls", "true or false"),
    "a depth": (RULE + "max_depth = -1", "line 5", "0 or more"),
    "a pattern": (RULE + 'regex = "(data"', "line 5", "not closed"),
    "two languages": (RULE + 'regex = "data"\ngrammar = "g"', "line 6", "keep one"),
    "no grammar": (RULE + 'grammar = "absent.cfg"', "line 5", "absent.cfg"),
    "a kind": (RULE + 'allow = "dta"', "line 5", "did you mean 'data'"),
    "a pattern's kind": (RULE + 'regex = "dta"', "line 5", "did you mean 'data'"),
    "a node": (RULE + 'barriers = ["zz"]', "line 5", "'zz'"),
    "no call sites": (RULE + "match-calls = true", "line 5", "--call-site-column"),
}


@each("case", BAD_RULES)
def test_a_bad_rule_is_refused_with_its_line(cli, case):
    Path("r.toml").write_text(case[0])
    message = cli.refusal("reach g.csv --rules r.toml")
    assert [word for word in ("r.toml", *case[1:]) if word not in message] == []


def test_a_result_lies_at_its_sink_and_shows_its_path(cli):
    Path("n.csv").write_text(NODES)
    cli("reach g.csv --nodes n.csv --sources a --sinks d -o out.sarif")
    (result,) = results(Path("out.sarif").read_text())
    assert (result["message"], result["level"]) == ({"text": "input reaches eval"}, "warning")
    assert place(result["locations"][0]) == ("lib/run.py", 9)
    steps = [each["location"] for each in result["codeFlows"][0]["threadFlows"][0]["locations"]]
    assert [step["message"]["text"] for step in steps] == ["input", "e", "eval"]
    assert place(steps[0]) == ("web/app.py", 3)


@pytest.mark.parametrize(
    "file",
    ["a b#c?.py", "https://host/x", "//host/x", "C:\\é\\x.py", "/abs/%41", "javascript:x", "x/./y"],
)
def test_names_stay_text(file):
    nodes = {"id": [1], "name": ["[a](1) {0} {sink}\\\x1b"], "file": [file], "line": [1]}
    (result,) = results(cgo.scan([[0, 1], [0, 0]], cgo.Rule("r", 0, 1), nodes=nodes).to_sarif())
    assert result["message"]["text"] == r"0 reaches \[a\](1) {{0}} {{sink}}\\\\x1b"
    scheme, host, path, query, fragment = urlsplit(place(result["locations"][0])[0])
    assert (scheme or "file", host, query, fragment) == ("file", "", "", "")
    assert unquote(path).lstrip("/") == file.replace("\\", "/").lstrip("/")


def program(first_id=0, first_line=1, evals=2, baseline=None, **options):
    """Two inputs reach some calls of eval in one file, after one that nothing reaches."""
    ids = [first_id + 9 - i for i in range(3 + evals)] if first_id else list(range(3 + evals))
    names = ["input", "argv"] + ["eval"] * (1 + evals)
    lines = range(first_line, first_line + len(ids))
    nodes = {"id": ids, "name": names, "file": ["a.py"] * len(ids), "line": lines}
    graph = cgo.Graph.from_edges(ids[:2] * evals, sorted(ids[3:] * 2))
    rule = cgo.Rule("r", sources_where="name=[ia]*", sinks_where="name=eval")
    return cgo.scan(graph, rule, nodes=nodes, baseline=baseline, **options)


@pytest.mark.parametrize("one_per_sink", [False, True])
def test_a_baseline_survives_new_ids_and_lines_and_hides_nothing_new(tmp_path, one_per_sink):
    (baseline := tmp_path / "b.sarif").write_text(program(one_per_sink=one_per_sink).to_sarif())
    assert not program(100, 50, baseline=baseline, one_per_sink=one_per_sink)
    grown = program(100, 50, evals=3, baseline=baseline, one_per_sink=one_per_sink)
    assert grown.columns()["sink_line"].tolist() == [55] * (2 - one_per_sink)


def test_a_baseline_of_version_1_still_holds(tmp_path):
    stored = ROOT / "tests/fixtures/baseline_v1.sarif"
    assert (len(program()), len(program(baseline=stored))) == (4, 0)
    for old, new, words in [
        ("cugraphops/v1", "cugraphops/v2", "upgrade"),
        ('"cugraphops"', '"other"', "of ours"),
        ("]}]}\n", "", "whole"),
    ]:
        (changed := tmp_path / "b.sarif").write_text(stored.read_text().replace(old, new))
        with refused("b.sarif", words):
            program(baseline=changed)


def test_a_dot_before_slashes_makes_no_host():
    nodes = {"id": [1.0], "file": [".///host/x"], "line": [1]}
    (result,) = results(cgo.scan([[0, 1], [0, 0]], cgo.Rule("r", 0, 1), nodes=nodes).to_sarif())
    assert place(result["locations"][0]) == ("host/x", 1)


def test_a_cell_that_is_like_a_header_and_ids_as_floats(cli):
    Path("n.csv").write_text("node,label\n0.0,param\n1.0,file\n2.0,METHOD\n")
    rule = cgo.Rule("r", sources_where="label=param", sinks_where="label=METHOD")
    found = cgo.scan(cgo.Graph.from_edges([0, 1], [1, 2]), rule, nodes="n.csv")
    assert list(found.paths()) == [[0, 1, 2]]


def test_a_walk_too_long_to_list_still_has_its_depth():
    doubling = "".join(f"S{i} -> S{i + 1} S{i + 1}\n" for i in range(30)) + "S30 -> a"
    graph = cgo.Graph.from_edges([0, 0], [0, 1], kinds=["a", "a"])
    found = cgo.scan(graph, cgo.Rule("r", 0, 1, grammar=cgo.Grammar(doubling)))
    assert found.columns()["depth"].tolist() == [2**30]


def test_a_file_for_each_kind_and_a_kind_of_calls_that_was_forgotten(cli, capsys):
    Path("a.csv").write_text("source,target,kind\nin,x,assign\n")
    rows = "x,f,call,1", "f,g,virtual,2", "g,f2,return,2", "f2,sql,return,1"
    Path("b.csv").write_text("\n".join(["source,target,kind,site", *rows]))
    line = "reach a.csv b.csv --sources in --sinks sql --match-calls --call-site-column site "
    line += "--return-kind return --call-kind call"
    assert cli.rows(line, "--call-kind", "virtual") == [("in", "sql", 2)]
    for text, words in (
        (Path("b.csv").read_text(), "'virtual'"),
        ("source,target,kind,site\nx,f,call,1\nf,sql,return,-1", "+k and -k"),
    ):
        Path("b.csv").write_text(text)
        assert main(line.split()) == 0
        assert words in capsys.readouterr().err


def test_closure_lists_or_counts_all_pairs(cli, backend, monkeypatch):
    monkeypatch.setattr("cugraphops._cli.reach._PAIRS_AT_A_TIME", 2)
    pairs = [
        tuple(pair)
        for pair in ["ab", "ac", "ad", "ae", "bb", "bc", "bd", "cb", "cc", "cd", "ed", "xy"]
    ]
    assert cli.rows("closure g.csv") == pairs
    assert cli("closure g.csv").splitlines() == ["source  target"] + [
        f"{u}       {v}" for u, v in pairs
    ]
    assert cli("closure g.csv --count") == "12\n"
    assert cli("closure g.csv --allow alias --format csv") == 'source,target\n"a","e"\n'
    assert cli.rows("closure g.csv --regex 'alias data'") == [("a", "d")]
    assert "--kind-index-column" in cli.refusal("closure g.csv --grammar", indexed_grammar())


def indexed_grammar():
    Path("g.cfg").write_text("S -> data_i data_i")
    return "g.cfg"


def test_a_rule_that_the_start_never_uses_is_pointed_out():
    graph = cgo.Graph.from_edges([0], [1], kinds=["a"])
    rule = cgo.Rule("r", 0, 1, grammar=cgo.Grammar("S -> a\nTop -> S S"))
    with pytest.warns(UserWarning, match="line 2.*'S' never uses 'Top'"):
        assert len(cgo.scan(graph, rule)) == 1
