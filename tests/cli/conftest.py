"""Runs the command line in this process, in an empty folder."""

import json
import shlex
from pathlib import Path

import pytest

from cugraphops._cli import main


class CommandLine:
    def __init__(self, capsys):
        self.capsys = capsys

    def __call__(self, line, *words):
        """What a command that succeeds prints. Only `route` has a note, which is kept."""
        status = main([*shlex.split(line), *words])
        out, err = self.capsys.readouterr()
        assert (status, len(err.splitlines())) == (0, line.split()[:1] == ["route"]), err
        self.note = err
        return out

    def rows(self, line, *words):
        printed = self(f"{line} --format jsonl", *words)
        return [tuple(json.loads(row).values()) for row in printed.splitlines()]

    def refusal(self, line, *words):
        status = main([*shlex.split(line), *words])
        out, err = self.capsys.readouterr()
        assert (status, out) == (2, "")
        assert err.startswith("cugraphops: ") and err.endswith("\n") and err[:-1].isprintable()
        return err


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Its folder has g.csv: a > b > c > d with a way back from c to b, a > e > d, and x > y."""
    pytest.importorskip("pandas")
    monkeypatch.chdir(tmp_path)
    Path("g.csv").write_text(
        "source,target,kind\na,b,data\nb,c,data\nc,d,data\nc,b,data\na,e,alias\ne,d,data\nx,y,data\n"
    )
    return CommandLine(capsys)


@pytest.fixture
def parts(cli):
    """The folder parts has a > b in 0.parquet, and b > c in 1.parquet."""
    pytest.importorskip("pyarrow")
    import pandas

    Path("parts").mkdir()
    for part, edge in enumerate([("a", "b"), ("b", "c")]):
        pandas.DataFrame([edge], columns=["source", "target"]).to_parquet(f"parts/{part}.parquet")
