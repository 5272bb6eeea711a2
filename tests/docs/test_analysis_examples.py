"""The taint and liveness examples, on their own inputs and on a user's."""

import gzip
import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def example(backend, capsys, tmp_path, monkeypatch):
    """A function that gives the lines that an example prints."""
    pytest.importorskip("pandas")
    monkeypatch.chdir(tmp_path)

    def run(name, arguments=""):
        runpy.run_path(str(EXAMPLES / f"{name}.py"))["main"](arguments.split())
        return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]

    return run


def test_taint(example):
    printed = example("taint")
    assert printed[:3] == [
        "Findings: 2",
        "'request.name' -> 'trim:text' -> 'trim:result' -> 'name' -> 'page.write'",
        "'request.host' -> 'command' -> 'shell.run'",
    ]
    assert printed[3].startswith("Removed")
    assert printed[4:] == [
        "'request.name' -> 'trim:text' -> 'trim:result' -> 'table' -> 'db.execute'"
    ]


def test_taint_in_a_file(example, capsys):
    Path("p.tsv").write_text("1\t5\tin\t0\n5\t6\tmove\n6\t2\tout\t0\n6\t3\tout\t1\n")
    arguments = "p.tsv --call-kind in --return-kind out --sources 1 --sinks 2 3"
    assert example("taint", arguments)[1::2] == ["1 -> 5 -> 6 -> 2", "1 -> 5 -> 6 -> 3"]
    assert example("taint", f"{arguments} --sanitisers 6")[0] == "Findings: 0"
    with pytest.raises(SystemExit):
        example("taint", f"{arguments} 99")
    assert "no nodes ['99']" in capsys.readouterr().err


def test_liveness(example):
    assert example("liveness")[2:] == [
        "'1': 2, ['n', 'total']",
        *(f"'{line}': 2, ['i', 'total']" for line in range(2, 7)),
        "'7': 0, []",
        "Definitions that are never used: 1",
        "'square' at '4'",
    ]


def test_liveness_in_a_folder(example):
    Path("cfg_edge.facts").write_text('"p"\t"q"\n"q"\t"r"\n"r"\t"s"\n')
    Path("var_defined_at.facts").write_text('"x"\t"p"\n"y"\t"p"\n"x"\t"q"\n')
    Path("var_used_at.facts.gz").write_bytes(gzip.compress(b'"x"\t"r"\n"y"\t"s"\n'))
    assert example("liveness", ".")[2:] == [
        "'q': 2, ['x', 'y']",
        "'p': 1, ['y']",
        "'r': 1, ['y']",
        "'s': 0, []",
        "Definitions that are never used: 1",
        "'x' at 'p'",
    ]
