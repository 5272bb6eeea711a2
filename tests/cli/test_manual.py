"""The examples in `--help`, the README and docs/cli.md do what they say."""

import re
import runpy
from pathlib import Path

import pytest

from cugraphops._cli import main

ROOT = Path(__file__).parents[2]


def write_sample(line):
    _, _, *rows, _, file = line.split()  # printf FORMAT ROW... > FILE
    Path(file).write_text("\n".join(rows) + "\n")


@pytest.mark.parametrize(
    "command", ["", "reach", "closure", "bfs", "route", "rank", "components", "convert", "info"]
)
def test_the_examples_in_help_work(cli, capsys, command):
    with pytest.raises(SystemExit, match="0"):
        main([*command.split(), "--help"])
    examples = capsys.readouterr().out.partition("examples:\n")[2]
    sample, *lines = examples.replace("\\\n", "").splitlines()
    write_sample(sample)
    assert lines
    for line in lines:
        assert cli(line.removeprefix("  cugraphops")) or Path(line.split()[-1]).read_bytes()


def test_the_readme_shows_what_is_printed(cli, capsys):
    page = (ROOT / "README.md").read_text("utf-8").replace("\\\n", "")
    pattern = r"^(printf .*)\ncugraphops (.*)\n```\s*```\n([^`]*)"
    ((sample, line, printed),) = re.findall(pattern, page, re.MULTILINE)
    write_sample(sample)
    assert cli(line) == printed
    with pytest.raises(SystemExit):
        main(["--help"])
    assert sample in " ".join(capsys.readouterr().out.replace("\\\n", "").split())


def test_the_manual_converts_the_readmes_file(cli):
    page = (ROOT / "docs/cli.md").read_text("utf-8")
    ((sample, convert, reach),) = re.findall(r"(printf .*)\ncugraphops (.*)\ncugraphops (.*)", page)
    assert sample in (ROOT / "README.md").read_text("utf-8")
    write_sample(sample)
    assert cli(convert) == ""
    assert cli.rows(reach) == [("input", "page", 1)]


def test_the_manual_shows_what_is_printed(cli, backend):
    page = (ROOT / "docs/cli.md").read_text("utf-8").replace("\\\n", "")
    (_, flows), *runs = re.findall(r"^\$ \w+ (.*)\n([^$`]*)", page, re.MULTILINE)
    assert flows == runpy.run_path(str(ROOT / "examples/taint.py"))["FLOWS"]
    Path("taint.csv").write_text(flows)
    assert len(runs) == 2
    for line, printed in runs:
        assert cli(line) == printed
    labels = re.findall(r'label="(.*?)"', cli(f"{line} --format dot"))
    drawn = re.findall(r">([^<]*)</text>", (ROOT / "docs/taint.svg").read_text())
    assert sorted(drawn) == sorted(labels)
