"""`rank` gives NetworkX's measures, in order."""

import json
import sys
from pathlib import Path

import pytest

from cugraphops._cli import main

nx = pytest.importorskip("networkx")

READ = "rank club.csv --undirected"


@pytest.fixture
def club(cli):
    graph = nx.karate_club_graph()
    rows = "".join(f"{u},{v},{weight}\n" for u, v, weight in graph.edges(data="weight"))
    Path("club.csv").write_text(f"source,target,weight\n{rows}")
    return graph


def assert_ranked(rows, *measures):
    expected = [(node, *(each[node] for each in measures)) for node in measures[0]]
    expected.sort(key=lambda row: ([-round(score, 8) for score in row[1:]], row[0]))
    assert rows == [pytest.approx(row, abs=1e-8) for row in expected]


def test_every_measure(cli, club, backend):
    for name, expected in {
        "pagerank": nx.pagerank(club, weight=None, tol=1e-13, max_iter=1000),
        "eigenvector": nx.eigenvector_centrality(club, tol=1e-13, max_iter=1000),
        "betweenness": nx.betweenness_centrality(club),
        "closeness_centrality": nx.closeness_centrality(club),
        "harmonic": nx.harmonic_centrality(club),
        "eccentricity": nx.eccentricity(club),
        "core": nx.core_number(club),
        "triangles": nx.triangles(club),
        "clustering": nx.clustering(club),
    }.items():
        assert_ranked(cli.rows(f"{READ} --no-weights --by {name}"), expected)


def test_later_measures_break_ties(cli, club, backend):
    rows = cli.rows(f"{READ} --no-weights --by core triangles --by core clustering")
    assert_ranked(rows, nx.core_number(club), nx.triangles(club), nx.clustering(club))


@pytest.mark.parametrize("flag", ["", "--weighted", "--weight-column 2"])
def test_it_says_what_the_weights_meant(club, backend, capsys, flag):
    assert main(f"{READ} --by pagerank betweenness core --format jsonl {flag}".split()) == 0
    out, err = capsys.readouterr()
    assert_ranked(
        [tuple(json.loads(row).values()) for row in out.splitlines()],
        nx.pagerank(club, tol=1e-13, max_iter=1000),
        nx.betweenness_centrality(club, weight="weight" if flag else None),
        nx.core_number(club),
    )
    assert err == "cugraphops: the weights (column 2, 'weight') are strengths for pagerank; " + (
        "lengths for betweenness; ignored for core\n"
        if flag
        else "ignored for betweenness, core (add --weighted for betweenness)\n"
    )


def test_top_and_ascending(cli, backend):
    assert cli("rank g.csv --by eccentricity --top 2") == "node  eccentricity\na     2\nb     2\n"
    assert cli.rows("rank g.csv --by eccentricity --ascending --top 2") == [("d", 0), ("y", 0)]
    assert len(cli.rows("rank g.csv --by core --top 100")) == 7


def test_a_sample_is_repeatable(cli, club, backend):
    line = f"{READ} --no-weights --by betweenness"
    exact, sampled = cli.rows(line), cli.rows(f"{line} --sample 20")
    assert sampled == cli.rows(f"{line} --sample 20 --seed 0") != exact
    assert sampled != cli.rows(f"{line} --sample 20 --seed 1")
    assert dict(sampled) == pytest.approx(dict(exact), abs=0.1)
    assert cli.rows(f"{line} --sample 1000") == exact


def test_names_stay_text(cli):
    Path("odd.csv").write_text("source,target\n=1+1,\x1b[2J\n")
    assert cli("rank odd.csv --by harmonic") == "node     harmonic\n\\x1b[2J  1.0\n=1+1     0.0\n"
    assert cli("rank odd.csv --by harmonic --ascending --top 1 -o out.csv") == ""
    assert Path("out.csv").read_text() == 'node,harmonic\n"\'=1+1",0.0\n'


def test_a_graph_without_nodes(cli, backend):
    Path("empty.csv").write_text("source,target\n")
    assert cli.rows("rank empty.csv --by pagerank betweenness closeness core --sample 5") == []


def test_a_terminal_gets_a_bar(cli, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert main(["rank", "g.csv", "--by", "closeness"]) == 0
    assert "7/7" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("g.csv", "required: --by"),
        ("g.csv --by fame", "eigenvector"),
        ("g.csv --by triangles", "pass --undirected"),
        ("g.csv --by closeness --weighted", "--weight-column"),
        ("g.csv --by closeness --sample 5", "only betweenness"),
        ("g.csv --by betweenness --sample 1", "2 or more"),
        ("g.csv --by betweenness --seed 1", "add --sample"),
        ("g.csv --by pagerank --max-iter 2", "raise --max-iter"),
        ("0.csv --by eigenvector", "pass --undirected"),
        ("0.csv --by betweenness --weighted", "pass --no-weights in place of --weighted"),
        ("0.csv --by betweenness --weight-column 2", "--no-weights in place of --weight-column"),
        ("minus.csv --by pagerank --weighted", "pass --no-weights in place of --weighted"),
        ("0.csv --by closeness --weight weight", "did you mean --weight-column or --weighted?"),
        ("minus.csv --by pagerank", "pass --no-weights"),
        ("g.csv --by core -o g.csv", "overwrite"),
    ],
)
def test_refusals(cli, line, words):
    Path("0.csv").write_text("source,target,weight\na,b,0\n")
    Path("minus.csv").write_text("source,target,weight\na,b,-1\n")
    assert words in cli.refusal(f"rank {line}")
