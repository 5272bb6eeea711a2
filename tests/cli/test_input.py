"""How nodes are named, and what bad input is told."""

from pathlib import Path

import pytest


def test_ids_are_the_files_own(cli):
    Path("text.csv").write_text("source,target\n007,7\n7,-x\n-x,@main\n@main,NA\n")
    assert cli.rows("reach text.csv --sources 007 --sinks 7 NA") == [
        ("007", "7", 1),
        ("007", "NA", 4),
    ]
    Path("main").write_text("007")
    assert cli.rows("reach text.csv --sources=-x --sinks @main") == [("-x", "@main", 1)]


@pytest.mark.parametrize(("low", "high"), [(-5, 2**63 - 1), (7, 2**64 - 1), (-1, 10**30)])
def test_integer_ids_are_exact(cli, low, high):
    Path("ids.csv").write_text(f"source,target\n{low},{high}\n")
    assert cli.rows(f"bfs ids.csv --sources {low}") == [(low, 0), (high, 1)]
    assert cli(f"bfs ids.csv --sources {high} --format csv") == f"node,depth\n{high},0\n"
    for unknown in (high - 1, high + 1, -9, "007", "seven"):
        message = cli.refusal(f"bfs ids.csv --sources {unknown}")
        assert f"no node '{unknown}' (its ids are integers from {low} to {high}" in message


def test_lists_of_nodes(cli):
    Path("list.txt").write_bytes(b"\xef\xbb\xbfx\r\n\r\n  e \r\n")
    Path("none.txt").write_text("\n")
    found = cli.rows("reach g.csv --sources @list.txt c --sinks d y --barriers @none.txt")
    assert found == [("x", "y", 1), ("e", "d", 1), ("c", "d", 1)]
    Path("wide.txt").write_text("x", encoding="utf-16")
    assert "'wide.txt' is not UTF-8" in cli.refusal("bfs g.csv --sources @wide.txt")


@pytest.mark.parametrize("text", ["", "\ufeff \r\n\n"])
@pytest.mark.parametrize(
    "line",
    [
        "bfs g.csv --sources @none.txt",
        "reach g.csv --sources a --sinks @none.txt",
        "reach g.csv --sources a @none.txt --sinks d",
    ],
)
def test_an_empty_list_is_no_clean_run(cli, line, text):
    Path("none.txt").write_text(text, "utf-8")
    assert "'none.txt' lists no node" in cli.refusal(line)


@pytest.mark.parametrize(
    "flags",
    [
        "--max-depth 0 --max-depth 2",
        "--format csv --format=table",
        "-o a.csv -o b.csv",
        "--source-column 0 --source-column 1",
        "--kind-index-column 2 --kind-index-column 2",
        "--input-format matrix --input-format edgelist",
        "--delimiter ; --delimiter ,",
        "--backend cuda --backend numpy",
        "--kind-column 2 --no-kinds",
        "--no-weights --weight-column 2",
    ],
)
def test_no_flag_overrules_another(cli, flags):
    message = cli.refusal(f"bfs g.csv --sources a {flags}")
    assert flags.split()[0] in message
    assert "only once" in message or "not allowed with" in message


@pytest.mark.parametrize(
    "typed", ["handler_1234x", "xandler_1234", "HANDLER_1234", "hadnler_1234", "handler1234"]
)
def test_near_matches_among_many_names(cli, typed):
    rows = "".join(f"handler_{i},worker_{i}\n" for i in range(3000))
    Path("many.csv").write_text(f"source,target\n{rows}")
    assert "did you mean 'handler_1234'" in cli.refusal(f"bfs many.csv --sources {typed}")


@pytest.mark.parametrize(
    ("line", "mentions"),
    [
        ("", ["COMMAND", "--help"]),
        ("search g.csv", ["'search'", "reach"]),
        ("reach g.csv --sources a", ["--sinks", "cugraphops reach --help"]),
        ("bfs g.csv --sources a --max 1", ["--max"]),
        ("bfs g.csv --sources a --max-depth -1", ["--max-depth", "'-1'"]),
        ("bfs g.csv --sources a --format dot", ["--format", "'dot'"]),
        ("bfs g.csv --sources a -o out.dot", ["reach", "--format"]),
        ("bfs g.csv --sources a --header --no-header", ["--header", "--no-header"]),
        ("bfs absent.csv --sources a", ["absent.csv"]),
        ("bfs g.csv --sources @absent.txt", ["--sources", "no file 'absent.txt'"]),
        ("reach g.csv --sources a --sinks d q", ["--sinks", "'q'"]),
        ("bfs g.csv --sources a --barriers 1 2 3 4 5 6 7", ["--barriers", "'5', nor 2 more"]),
        ("bfs g.csv --sources a --allow date", ["'date'", "did you mean 'data'", "'alias'"]),
        ("bfs bare.txt --no-header --sources a --allow data", ["--allow", "--kind-column"]),
        ("reach g.csv --sources a --sinks d --match-calls", ["--call-site-column"]),
        ("info g.csv --backend gpu", ["'gpu'", "--backend", "numpy"]),
        ("info g.csv --source-column origin", ["--source-column", "'origin'"]),
        ("info g.csv --weight-column 9", ["--weight-column", "9"]),
        ("info g.csv --call-kind data", ["--call-site-column", "--return-kind"]),
        ("info bare.txt", ["--header", "--no-header"]),
        ("run absent.py", ["absent.py"]),
    ],
)
def test_bad_input_gets_one_line(cli, line, mentions):
    Path("bare.txt").write_text("a b\nc d\n")
    message = cli.refusal(line)
    assert [mention for mention in mentions if mention not in message] == []
    assert "=" not in message


def test_the_users_text_in_a_message_is_escaped_but_not_respelled(cli):
    assert "'see kind= here'" in cli.refusal("bfs g.csv --sources", "see kind= here")
    assert r"\x1b[2J\n" in cli.refusal("info", "\x1b[2J\n")
    assert r"\x1b[2J" in cli.refusal("info g.csv", "--\x1b[2J")


def test_a_missing_gpu_is_explained(cli, has_gpu):
    if has_gpu:
        pytest.skip("needs a machine without a GPU")
    assert "GPU" in cli.refusal("components g.csv --backend cuda")


def test_a_weight_that_cannot_be_read_can_be_left_out(cli):
    Path("w.csv").write_text("from,to,cost\na,b,1\nb,c,\n")
    assert "--no-weights" in cli.refusal("bfs w.csv --sources a")
    assert cli.rows("bfs w.csv --sources a --no-weights") == [("a", 0), ("b", 1), ("c", 2)]


def test_slips_get_their_remedy(cli):
    Path("none.txt").write_text("\n")
    assert "write @none.txt" in cli.refusal("bfs g.csv --sources none.txt")
    assert "before any flag" in cli.refusal("bfs --sources a g.csv")
    assert "add --format" in cli.refusal("bfs g.csv --sources a -o found.json")
