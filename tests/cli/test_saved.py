"""`convert`, and the saved graphs that it and `Graph.save` write."""

import csv
import io
import os
from pathlib import Path

import numpy as np
import pytest

import cugraphops as cgo

COMPOSED, DECOMPOSED = "caf\u00e9", "cafe\u0301"


def save_chain(names, **values):
    n = len(names)
    cgo.Graph.from_edges(range(n - 1), range(1, n), names=names, **values).save("g.npz")


def test_a_converted_graph_gives_the_same_answers(cli, backend):
    assert cli("convert g.csv -o g.npz") == ""
    for line in ("reach {} --sources a --sinks d --allow data --paths", "components {} --strong"):
        assert cli(line.format("g.npz")) == cli(line.format("g.csv"))


def test_convert_keeps_every_column(cli, backend):
    Path("p.csv").write_text(
        "source,target,weight,kind,site,field\n"
        "a,f,0.1,call,1,4\nf,x,2,return,1,5\nf,y,3,return,2,6\n"
    )
    calls = "--call-site-column site --call-kind call --return-kind return"
    cli(f"convert p.csv --kind-index-column field {calls} -o p.npz")
    edges = cgo.read_graph("p.npz").edges()
    assert (edges["weight"].tolist(), edges["kind_index"].tolist()) == ([0.1, 2, 3], [4, 5, 6])
    assert cli.rows("reach p.npz --sources a --sinks x y --match-calls") == [("a", "x", 1)]


def test_only_convert_minds_an_uncertain_column_of_weights(cli):
    Path("tube.csv").write_text("station1,station2,line,time\n11,163,1,4\n11,212,1,2\n")
    assert cli.rows("bfs tube.csv --sources 11") == [(11, 0), (163, 1), (212, 1)]
    for line in ("reach tube.csv --sources 11 --sinks 163", "components tube.csv", "info tube.csv"):
        assert cli(line)
    assert "--weight-column" in cli.refusal("convert tube.csv -o g.npz")
    assert not Path("g.npz").exists()
    cli("convert tube.csv --weight-column time -o g.npz")
    assert cgo.read_graph("g.npz").edges()["weight"].tolist() == [4, 2]


@pytest.mark.parametrize("flags", ["", "-o out.csv", "-o absent/g.npz"])
def test_convert_needs_a_place_for_a_saved_graph(cli, flags):
    assert "-o" in cli.refusal(f"convert g.csv {flags}")
    assert os.listdir() == ["g.csv"]


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        (["z", "m", "a"], None),
        ([30, -1, 20], None),
        (np.array([9, 200, 3], np.uint8), [9, 200, 3]),
        ([10**30, 5, -1], None),
        (np.array([7, "=x", -3], object), [7, "=x", -3]),
        ([(1, 0), "a", 2], ["(1, 0)", "a", 2]),
        (np.array([0.1, 2, -1], np.float32), ["0.1", "2.0", "-1.0"]),
        (
            np.array(["2024-03", "2023", "2025"], "M8[ns]"),
            ["2024-03-01", "2023-01-01", "2025-01-01"],
        ),
    ],
)
def test_names_of_any_order_and_type_are_found_as_they_are_printed(cli, names, shown):
    save_chain(names)
    first, middle, last = shown = shown or names
    found = cli.rows("reach g.npz --paths", f"--sources={first}", f"--sinks={last}")
    assert found == [(first, last, 2, shown)]
    assert cli.rows("bfs g.npz", f"--sources={middle}") == [(middle, 0), (last, 1)]
    assert cli.rows("components g.npz") == [(name, 0) for name in shown]
    for unknown in ("q", "777"):
        assert f"no node '{unknown}'" in cli.refusal(f"bfs g.npz --sources {unknown}")


def test_text_among_integers_stays_text(cli):
    save_chain(np.array([-7, "=1,2", "\x1b[2J"], object))
    _, *rows = csv.reader(io.StringIO(cli("components g.npz --format csv")))
    assert [name for name, _ in rows] == ["-7", "'=1,2", "\x1b[2J"]
    assert "\x1b" not in cli("components g.npz")


def test_hints_among_unsorted_names(cli):
    save_chain([30, 10, 40, 20])
    assert "from 10 to 40; did you mean 20 or 30?" in cli.refusal("bfs g.npz --sources 25")


def test_a_word_that_fits_two_nodes_is_refused(cli):
    save_chain(np.array([1, "1", 2], object))
    assert "fits the nodes 1 and '1'" in cli.refusal("bfs g.npz --sources 1")
    assert cli.rows("bfs g.npz --sources 2") == [(2, 0)]


@pytest.mark.parametrize("stored", [COMPOSED, DECOMPOSED])
@pytest.mark.parametrize("typed", [COMPOSED, DECOMPOSED])
def test_an_accent_may_be_composed_either_way(cli, stored, typed):
    save_chain([stored, "b"], kinds=[stored])
    Path("g.csv").write_text(f"source,target,kind\n{stored},b,{stored}\n", "utf-8")
    Path("list.txt").write_text(typed, "utf-8")
    for file, name in ("g.npz", stored), ("g.csv", COMPOSED):
        for word in typed, "@list.txt":
            found = cli.rows(f"reach {file} --sources {word} --sinks b --allow {typed}")
            assert found == [(name, "b", 1)]


def test_the_name_that_is_written_just_so_wins(cli):
    save_chain([COMPOSED, DECOMPOSED, "b"])
    found = cli.rows(f"reach g.npz --sources {DECOMPOSED} {COMPOSED} --sinks b")
    assert found == [(DECOMPOSED, "b", 1), (COMPOSED, "b", 2)]
