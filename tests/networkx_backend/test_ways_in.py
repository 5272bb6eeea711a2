"""Choosing the backend, and which calls it then takes."""

import doctest
from pathlib import Path

import networkx as nx
import pytest

import cugraphops as cgo
from tests.networkx_backend.answers import assert_alike, reported
from tests.oracles import python, run_python

SCRIPT = """
import networkx as nx
print(len(nx.betweenness_centrality(nx.cycle_graph(200))), nx.diameter(nx.path_graph(3)))
"""


def answerers(calls):
    return {(function, where) for function, where, _ in calls}


def test_importing_networkx_loads_only_the_list_of_functions():
    code = """
        import sys, networkx
        print(*sorted(m for m in sys.modules if m.startswith(("cugraphops", "numpy", "scipy"))))
    """
    assert run_python(code) == ["cugraphops", "cugraphops._networkx", "cugraphops._networkx.info"]


def test_nothing_is_taken_unless_it_is_asked_for():
    with reported() as calls:
        nx.closeness_centrality(nx.cycle_graph(200))
    assert not calls


def test_a_named_backend_takes_even_a_tiny_call(backend):
    with reported() as calls:
        assert nx.diameter(nx.path_graph(3), backend="cugraphops") == 2
    assert calls == {("diameter", backend, "the backend was named"): 1}


def test_the_priority_from_the_environment():
    code = f"{SCRIPT}import cugraphops; print(cugraphops.report())"
    words = run_python(code, NETWORKX_BACKEND_PRIORITY="cugraphops")
    assert words[:2] == ["200", "2"]
    assert words[8:10] == ["betweenness_centrality", "numpy"]
    assert "diameter" not in words


def test_run_accelerates_a_script_that_imports_networkx_later(tmp_path):
    (script := tmp_path / "script.py").write_text(
        f"import sys; assert 'networkx' not in sys.modules\n{SCRIPT}"
    )
    done = python("-m", "cugraphops", "run", "--report", script)
    assert (done.returncode, done.stdout) == (0, "200 2\n")
    rows = [line.split()[:3] for line in done.stderr.partition(" why\n")[2].splitlines()]
    assert rows == [["betweenness_centrality", "numpy", "1"], ["diameter", "networkx", "1"]]
    assert "NumPy is quick enough without a GPU" in done.stderr


def test_accelerate_takes_what_pays_until_its_block_ends(backend):
    G = nx.barabasi_albert_graph(150, 2, seed=0)
    with cgo.accelerate(), reported() as calls:
        ours = nx.closeness_centrality(G)
        assert nx.diameter(nx.path_graph(3)) == 2
        assert nx.has_path(G, 0, 9)
    assert calls == {
        ("closeness_centrality", backend, "the backend was named"): 1,
        ("diameter", "networkx", "it is too small to pay"): 1,
        ("has_path", "networkx", "NetworkX's search ends at the target"): 1,
    }
    with reported() as calls:
        assert_alike(ours, nx.closeness_centrality(G))
    assert not calls
    assert nx.config.backend_priority.algos == nx.config.backend_priority.generators == []


def test_accelerate_respects_the_scripts_own_choices():
    G = nx.cycle_graph(200)
    with cgo.accelerate(), reported() as calls:
        nx.closeness_centrality(G, backend="networkx")
        nx.config.backend_priority.algos = []
        nx.closeness_centrality(G)
    assert "closeness_centrality" not in {function for function, *_ in calls}


def test_a_loop_of_wide_searches_comes_to_repay_the_conversion(backend):
    G = nx.DiGraph(nx.barabasi_albert_graph(5000, 2, seed=0))
    with cgo.accelerate():
        with reported() as first:
            nx.descendants(G, 0)
        with reported() as later:
            assert all(len(nx.descendants(G, node)) == 4999 for node in range(20))
    assert first == {("descendants", "networkx", "it does not repay converting the graph"): 1}
    assert ("descendants", backend) in answerers(later)


def test_the_first_of_all_pairs_takes_one_search(backend, monkeypatch):
    from cugraphops._networkx.algorithms import searches

    sizes, G = [], nx.path_graph(9)
    G[0][1]["weight"] = 2

    def counted(graph, sources, **options):
        sizes.append(sources.size)
        return cgo.distances(graph, sources, **options)

    monkeypatch.setattr(searches, "distances", counted)
    pairs = nx.all_pairs_dijkstra_path_length(G, backend="cugraphops")
    assert (next(pairs)[0], sizes) == (0, [1])
    assert (len(list(pairs)), sizes) == (8, [1, 2, 4, 2])


def test_searches_that_reach_little_stay_with_networkx():
    G = nx.gn_graph(2000, seed=0)  # Each node reaches only its path to the root.
    with cgo.accelerate(), reported() as calls:
        for node in range(300):
            nx.descendants(G, node)
            nx.single_target_shortest_path(G, node, cutoff=1)
    assert {where for _, where in answerers(calls)} == {"networkx"}


@pytest.mark.usefixtures("backend")
def test_the_manuals_examples_hold():
    page = Path(__file__).parents[2] / "docs" / "networkx.md"
    result = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert result.attempted
    assert not result.failed
