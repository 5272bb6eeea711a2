"""The commands' answers, and the flags that change them."""

from pathlib import Path

import numpy as np
import pytest
import scipy

import cugraphops as cgo
from cugraphops._cli import main

CALLS = "1\t10\tcall\t0\n2\t10\tcall\t7\n10\t11\ta\n11\t3\tret\t0\n11\t4\tret\t7\n"


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", [("c", "d", 1), ("a", "c", 2), ("a", "d", 2)]),
        ("--allow data", [("c", "d", 1), ("a", "c", 2), ("a", "d", 3)]),
        ("--allow alias", []),
        ("--barriers b c", [("a", "d", 2)]),
        ("--max-depth 1 --paths", [("c", "d", 1, ["c", "d"])]),
        ("--barriers c --barriers e --paths", [("a", "c", 2, ["a", "b", "c"])]),
        ("--allow alias --paths", []),
    ],
)
def test_reach(cli, backend, flags, expected):
    assert cli.rows(f"reach g.csv --sources c a --sinks y d c {flags}") == expected


def test_paths_keep_to_the_rules(cli, backend):
    for rule in ("--allow data", "--barriers e"):
        found = cli.rows(f"reach g.csv --sources a --sinks d --paths {rule}")
        assert found == [("a", "d", 3, ["a", "b", "c", "d"])]


def test_matching_calls(cli, backend):
    Path("p.vfg").write_text(CALLS)
    line = "reach p.vfg --sources 1 2 --sinks 3 4 --call-site-column 3 --call-kind call"
    assert len(cli.rows(f"{line} --return-kind ret")) == 4
    assert cli.rows(f"{line} --return-kind ret --match-calls --paths") == [
        (1, 3, 1, [1, 10, 11, 3]),
        (2, 4, 1, [2, 10, 11, 4]),
    ]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--sources b x", {"b": 0, "c": 1, "d": 2, "x": 0, "y": 1}),
        ("--sources a --max-depth 0", {"a": 0}),
        ("--sources a --barriers c --allow data", {"a": 0, "b": 1, "c": 2}),
        ("--sources y --undirected", {"x": 1, "y": 0}),
        ("--sources e --source-column target --target-column 0", {"a": 1, "e": 0}),
        ("--sources source --no-header", {"source": 0, "target": 1}),
    ],
)
def test_bfs(cli, backend, flags, expected):
    assert cli.rows(f"bfs g.csv {flags}") == list(expected.items())


@pytest.mark.parametrize(
    ("flag", "labels"), [("", [0, 0, 0, 0, 0, 1, 1]), ("--strong", [0, 1, 1, 2, 3, 4, 5])]
)
def test_components_are_numbered_by_their_smallest_members(cli, backend, flag, labels):
    assert cli.rows(f"components g.csv {flag}") == list(zip("abcdexy", labels, strict=True))


def test_a_flag_overrides_the_files_direction(cli, backend):
    Path("g.gr").write_text("p tw 3 1\n1 2\n")
    assert cli.rows("bfs g.gr --sources 2") == [(1, 1), (2, 0)]
    assert cli.rows("bfs g.gr --sources 2 --directed") == [(2, 0)]


def test_a_graph_without_nodes(cli, backend):
    Path("empty.csv").write_text("source,target\n")
    assert cli("components empty.csv --strong") == "node  component\n"
    assert "no nodes" in cli.refusal("bfs empty.csv --sources a")


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"cugraphops {cgo.__version__}\n"


def test_info(cli, has_gpu):
    def facts(line):
        pairs = (row.split("  ", 1) for row in cli(line).splitlines())
        return {name: fact.strip() for name, fact in pairs}

    machine = facts("info")
    assert (machine["numpy"], machine["scipy"]) == (np.__version__, scipy.__version__)
    assert machine["cugraphops"] == cgo.__version__
    assert machine["backends"] == ", ".join(cgo.available_backends())
    assert (cgo.device_info().name if has_gpu else "GPU") in machine["gpu"]
    assert machine["gpu"].startswith("none: ") != has_gpu
    expected = {"nodes": "7", "edges": "14", "kinds": "alias, data", "backend": "numpy"}
    described = facts("info g.csv --undirected --backend numpy")
    assert expected.items() <= described.items()
    assert "undirected" in described["direction"]


def test_each_of_many_findings_gets_its_own_path(cli, backend):
    sinks = range(1, 20_000)
    Path("star.csv").write_text("".join(f"0,{sink}\n" for sink in sinks))
    Path("sinks.txt").write_text("\n".join(map(str, sinks)))
    rows = cli.rows("reach star.csv --sources 0 --sinks @sinks.txt --paths")
    assert rows == [(0, sink, 1, [0, sink]) for sink in sinks]


def test_route_goes_by_weight_and_round_zones(cli, backend):
    Path("roads.csv").write_text("source,target,weight\na,b,1\nb,c,2.5\na,c,5\n")
    assert cli("route roads.csv --from a --to c --format csv").splitlines() == [
        "source,target,distance,path",
        '"a","c",3.5,"a -> b -> c"',
    ]
    found = [row[2:] for row in cli.rows("route roads.csv --from a c --to c a --zones b")]
    assert found == [(5, ["a", "c"]), (0, ["a"]), (0, ["c"]), (None, [])]


@pytest.mark.parametrize("header", ["minutes,flow", "time,count", "SHAPE_Leng,capacity"])
def test_a_flow_is_not_guessed_to_be_the_length(cli, header):
    Path("t.csv").write_text(f"from,to,{header}\nA,B,9,50\nB,C,9,50\nA,C,200,30\n")
    route, (length, flow) = "route t.csv --from A --to C", header.split(",")
    for line in route, "rank t.csv --by closeness --weighted", "convert t.csv -o t.npz":
        assert f"{length!r} or {flow!r} may be the length; pick it" in cli.refusal(line)
    assert cli.rows(f"{route} --weight-column {length}")[0][2] == 18
    assert cli.note == f"cugraphops: the weights (column 2, {length!r}) are the lengths\n"
    assert cli.rows(f"{route} --no-weights")[0][2] == 1
    assert "counts hops" in cli.note


def test_route_takes_a_sure_length_and_asks_about_a_likely_attribute(cli):
    Path("t.csv").write_text("from,to,lanes,length_m\nA,B,2,50\n")
    assert cli.rows("route t.csv --from A --to B")[0][2] == 50
    Path("t.json").write_text(
        '{"nodes": [1, 2], "links": [{"source": 1, "target": 2, "minutes": 9}]}'
    )
    assert "'minutes' may be the length" in cli.refusal("route t.json --from 1 --to 2")
