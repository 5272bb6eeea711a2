"""The flags that read files, and how the reader's messages name them."""

import inspect
import warnings
from pathlib import Path

import pytest

import cugraphops as cgo
from cugraphops._cli import main
from cugraphops._cli.reading_flags import READING_FLAGS


def test_every_option_of_read_graph_is_a_flag():
    assert {"path", *READING_FLAGS} == set(inspect.signature(cgo.read_graph).parameters)


def test_several_files_are_one_graph(cli):
    Path("more.csv").write_text("source,target,kind\nd,x,data\n")
    assert cli.rows("reach g.csv more.csv --sources a --sinks y") == [("a", "y", 4)]
    assert "g.csv, more.csv" in cli("info g.csv more.csv")


def test_a_folder_of_parts_is_one_graph(cli, parts):
    assert cli.rows("reach parts --sources a --sinks c") == [("a", "c", 2)]


@pytest.mark.parametrize(
    ("word", "delimiter"), [("tab", "\t"), (r"\t", "\t"), ("\t", "\t"), (":", ":"), ("::", "::")]
)
def test_delimiter(cli, word, delimiter):
    Path("g.txt").write_text(f"a, b{delimiter}c, d\n")
    found = cli.rows("bfs g.txt --no-header", "--delimiter", word, "--sources", "a, b")
    assert found == [("a, b", 0), ("c, d", 1)]


def test_the_input_has_a_format_of_its_own(cli):
    Path("g.txt").write_text("a b c\n")
    found = cli.rows("bfs g.txt --input-format adjlist --sources a")
    assert found == [("a", 0), ("b", 1), ("c", 1)]
    assert "--input-format is 'csv5'" in cli.refusal("info g.txt --input-format csv5")


def test_kinds_of_calls_and_returns_add_up(cli, backend):
    Path("p.csv").write_text(
        "source,target,kind,site\na,f,call,1\nb,f,invoke,2\nf,x,return,1\nf,y,resume,2\n"
    )
    found = cli.rows(
        "reach --call-kind call --return-kind return p.csv --call-kind invoke --return-kind resume "
        "--call-site-column site --sources a b --sinks x y --match-calls"
    )
    assert found == [("a", "x", 1), ("b", "y", 1)]


def test_a_remedy_can_be_pasted(cli):
    Path("grid.csv").write_text("0,1,0\n0,0,1\n0,0,0\n")
    assert "--input-format matrix" in cli.refusal("bfs grid.csv --sources 0")
    assert cli.rows("bfs grid.csv --sources 0 --input-format matrix") == [(0, 0), (1, 1), (2, 2)]


@pytest.mark.parametrize(("action", "status"), [("default", 0), ("error", 2)])
def test_a_warning_is_one_line(cli, capsys, action, status):
    Path("snap.txt").write_text("# Nodes: 3 Edges: 2\n1 2\n2 3\n3 1\n")
    with warnings.catch_warnings(action=action):
        assert main(["components", "snap.txt"]) == status
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("cugraphops: " if status else "cugraphops: warning: ")
    assert "declares 2" in line


def test_a_command_that_reads_no_weights_goes_on_past_their_gaps(cli):
    Path("v.csv").write_text("src,dst,kind,value\na,b,const,42\nb,c,assign,\n")
    assert cli.rows("bfs v.csv --sources a") == [("a", 0), ("b", 1), ("c", 2)]
    assert "--no-weights" in cli.refusal("convert v.csv -o v.npz")
