"""The examples in `--help` and in docs/cli.md do what they say."""

import re
import runpy
from pathlib import Path

import pytest

from cugraphops._cli import main

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("command", [[], ["reach"], ["bfs"], ["components"], ["info"]])
def test_the_examples_in_help_work(cli, capsys, command):
    with pytest.raises(SystemExit, match="0"):
        main([*command, "--help"])
    examples = capsys.readouterr().out.partition("examples:\n")[2]
    sample, *lines = examples.replace("\\\n", "").splitlines()
    _, _, *rows, _, file = sample.split()  # printf FORMAT ROW... > FILE
    Path(file).write_text("\n".join(rows) + "\n")
    assert lines
    for line in lines:
        printed = cli(line.removeprefix("  cugraphops")) or Path(line.split()[-1]).read_text()
        assert len(printed.splitlines()) > 1


def test_the_manual_shows_what_is_printed(cli, backend):
    page = (ROOT / "docs/cli.md").read_text().replace("\\\n", "")
    (_, flows), *runs = re.findall(r"^\$ \w+ (.*)\n([^$`]*)", page, re.MULTILINE)
    assert flows == runpy.run_path(str(ROOT / "examples/taint.py"))["FLOWS"]
    Path("flows.csv").write_text(flows)
    assert len(runs) == 2
    for line, printed in runs:
        assert cli(line) == printed
    labels = re.findall(r'label="(.*?)"', cli(f"{line} --format dot"))
    drawn = re.findall(r">([^<]*)</text>", (ROOT / "docs/taint.svg").read_text())
    assert sorted(drawn) == sorted(labels)
