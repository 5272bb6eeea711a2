"""The formats, and where they are written."""

import csv
import io
import json
import os
import signal
import stat
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import cugraphops as cgo
from cugraphops._cli import main

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and signals")

FORMULAS = ["=1+1", "+1", "-1+2", "@SUM(A1)"]
AWKWARD = ['say "hi", bye', "back\\N\\", "&lt;b>", "\x1b[2Jx\x9b\u202e", "naïve 100%s"]
REACH = "reach names.csv --sinks end --sources @names.txt --paths"
ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(cgo.__file__).parents[1])}


@pytest.fixture
def names(cli):
    """Each has an edge to `end`."""
    names = FORMULAS + AWKWARD
    with open("names.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("source", "target"), *((name, "end") for name in names)])
    Path("names.txt").write_text("\n".join(names), encoding="utf-8")
    return names


@pytest.fixture
def long_listing(cli):
    """A process that has begun to print more than a pipe holds."""
    Path("g.gr").write_text("p tw 100000 1\n1 2\n")
    command = [sys.executable, "-m", "cugraphops", "components", "g.gr", "--backend", "numpy"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # A shell's background jobs inherit an ignored SIGINT, but never a handled one.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, env=ENVIRONMENT, **pipes) as process:
        signal.signal(signal.SIGINT, before)
        assert process.stdout.readline().split() == [b"node", b"component"]
        yield process


def test_json_lines_is_verbatim(cli, names):
    rows = map(json.loads, cli(f"{REACH} --format jsonl").splitlines())
    assert list(rows) == [
        {"source": n, "sink": "end", "depth": 1, "path": [n, "end"]} for n in names
    ]


def test_csv_keeps_formulas_as_text(cli, names):
    cells = [f"'{name}" for name in FORMULAS] + AWKWARD
    assert list(csv.reader(io.StringIO(cli(f"{REACH} --format csv")))) == [
        ["source", "sink", "depth", "path"],
        *([cell, "end", "1", f"{cell} -> end"] for cell in cells),
    ]


def test_a_negative_id_is_a_number_in_csv_but_its_path_is_text(cli):
    Path("ids.csv").write_text("source,target\n-1,-2\n")
    printed = cli("reach ids.csv --sources -1 --sinks -2 --paths --format csv")
    assert printed.splitlines()[1] == '-1,-2,1,"\'-1 -> -2"'


def test_dot_escapes_its_labels(cli, names):
    printed = cli(f"{REACH} --format dot")
    for label in (r"say \"hi\", bye", r"back\\N\\", "&amp;lt;b>", r"\\x1b[2Jx\\x9b\\u202e"):
        assert f'[label="{label}", ' in printed
    assert printed.count(" -> ") == len(names)


def test_dot_draws_a_shared_edge_once(cli):
    assert cli("reach g.csv --sources a --sinks b c --format dot").count(" -> ") == 2


@pytest.mark.parametrize("format", ["table", "csv", "jsonl", "dot"])
def test_a_terminal_gets_no_control_characters(cli, names, monkeypatch, format):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    printed = cli(f"{REACH} --format {format}")
    assert printed.replace("\n", "").isprintable()
    assert "1b[2Jx" in printed


@pytest.mark.parametrize("format", ["table", "csv", "jsonl", "dot"])
def test_a_file_gets_what_would_be_printed(cli, names, format):
    assert cli(f"{REACH} -o out.{format}") == cli(f"{REACH} -o out.csv --format {format}") == ""
    printed = cli(f"{REACH} --format {format}").encode()
    assert Path(f"out.{format}").read_bytes() == Path("out.csv").read_bytes() == printed


@pytest.mark.parametrize(("error", "status"), [(MemoryError, 2), (KeyboardInterrupt, 130)])
def test_a_failure_while_writing_leaves_the_old_file(cli, monkeypatch, error, status):
    class FailingPaths(list):
        def __iter__(self):
            yield from [[0, 1]]
            raise error

    monkeypatch.setattr("cugraphops._scan.search.witness_paths", lambda *_, **__: FailingPaths())
    monkeypatch.setattr("cugraphops._cli.reach.PATHS_AT_A_TIME", 1)
    monkeypatch.setattr("cugraphops._cli.destination._LINES_A_WRITE", 1)
    Path("out.csv").write_text("old")
    line = "reach g.csv --sources a --sinks b c --paths -o out.csv"
    assert main(line.split()) == status
    assert (Path("out.csv").read_text(), sorted(os.listdir())) == ("old", ["g.csv", "out.csv"])


@pytest.mark.parametrize("target", ["g.csv", "./g.csv", ".", "absent/out.csv"])
def test_a_bad_destination_is_refused(cli, target):
    before = Path("g.csv").read_text()
    assert "-o " in cli.refusal(f"components g.csv -o {target}")
    assert (Path("g.csv").read_text(), os.listdir()) == (before, ["g.csv"])


@posix
@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize(
    ("line", "target"),
    [
        ("components g.csv more.csv", "more.csv"),
        ("components ~/g.csv", "g.csv"),
        ("components parts", "parts/1.parquet"),
        ("bfs g.csv --sources @list.txt", "list.txt"),
        ("bfs g.csv --sources a --barriers b @list.txt", "list.txt"),
        ("reach g.csv --sources a --sinks @list.txt", "list.txt"),
        ("convert g.npz", "g.npz"),
    ],
)
def test_no_input_is_overwritten(cli, parts, monkeypatch, line, target, link):
    monkeypatch.setenv("HOME", os.getcwd())
    Path("more.csv").write_text("source,target,kind\nd,x,data\n")
    Path("list.txt").write_text("a\n")
    cgo.Graph([[0]]).save("g.npz")
    before = Path(target).read_bytes()
    if link:
        link(target, "link.npz")
    flags = f"-o {'link.npz' if link else target}" + ("" if "convert" in line else " --format csv")
    assert "would overwrite the input" in cli.refusal(f"{line} {flags}")
    assert Path(target).read_bytes() == before


@posix
@pytest.mark.parametrize("command", ["components --format csv", "convert"])
def test_links_that_lead_nowhere_are_refused(cli, command):
    Path("loop.npz").symlink_to("back")
    Path("back").symlink_to("loop.npz")
    Path("astray.npz").symlink_to("absent/out")
    assert "loop of links" in cli.refusal(f"{command} g.csv -o loop.npz")
    for target in ("loop.npz/out.npz", "astray.npz"):
        assert "cannot be written" in cli.refusal(f"{command} g.csv -o {target}")


@posix
def test_links_modes_and_pipes_survive(cli):
    printed = cli("components g.csv")
    assert cli("components g.csv -o /dev/stdout") == printed
    Path("private").touch(0o600)
    Path("link").symlink_to("private")
    cli("components g.csv -o link")
    assert Path("private").read_text() == printed
    assert stat.S_IMODE(Path("private").stat().st_mode) == 0o600
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        cli("components g.csv -o pipe")
        assert pipe.read() == printed


def test_long_work_shows_progress_on_a_terminal(cli, capsys, monkeypatch):
    shown, bfs, write = threading.Event(), cgo.bfs, sys.stderr.write

    def watch(text):
        if "Searching" in text:
            shown.set()
        return write(text)

    def slow_bfs(*arguments, **options):
        assert shown.wait(60)
        return bfs(*arguments, **options)

    Path("many.csv").write_text("source,target\n" + "".join(f"s{i},y\n" for i in range(2000)))
    many = "reach many.csv --sinks s0 --sources-where id=s*"
    assert cli(many) == "source  sink  depth\n"
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(sys.stderr, "write", watch)
    monkeypatch.setattr(cgo, "bfs", slow_bfs)
    assert main(["bfs", "g.csv", "--sources", "y"]) == 0
    assert capsys.readouterr().out == "node  depth\ny     0\n"
    assert main(many.split()) == 0
    assert "2000/2000" in capsys.readouterr().err


@posix
def test_a_closed_pipe_ends_it_quietly(long_listing):
    long_listing.stdout.close()
    assert (long_listing.stderr.read(), long_listing.wait()) == (b"", 141)


@posix
def test_ctrl_c_ends_it_quietly(long_listing):
    long_listing.send_signal(signal.SIGINT)
    assert (long_listing.communicate()[1], long_listing.returncode) == (b"", 130)


@posix
@pytest.mark.parametrize(
    ("line", "status", "out", "err"),
    [
        ("reach g.gr --sources 1 --sinks 2 >&-", 2, 0, 1),
        ("--version >&-", 2, 0, 1),
        ("reach g.gr --sources 1 --sinks 2 2>&-", 0, 2, 0),
        ("components g.gr -o out.txt >&- 2>&- && cat out.txt", 0, 3, 0),
        ("components absent.gr 2>&-", 2, 0, 0),
        ("components absent.gr 2< g.gr", 2, 0, 0),
    ],
)
def test_closed_streams_give_no_traceback(cli, line, status, out, err):
    """`out` and `err` count lines. A stream that is open for reading fails on each write."""
    Path("g.gr").write_text("p tw 2 1\n1 2\n")
    command = ["sh", "-c", f'"$0" -m cugraphops {line}', sys.executable]
    environment = ENVIRONMENT | {"CUGRAPHOPS_BACKEND": "numpy"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == status
    assert (done.stdout.count("\n"), done.stderr.count("\n")) == (out, err)
