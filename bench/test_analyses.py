"""Whole analyses: findings with calls matched, their paths, and optimal transport."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import cugraphops as cgo

from . import answers, timing
from .workloads import find, to_host, xp


def value_flow(folder):
    graph = cgo.read_graph(
        find(folder, "psql.vfg.gz"),
        call_site=3,
        call_kind="call_i",
        return_kind="ret_i",
        backend="numpy",
    )
    edges = graph.edges()
    return graph.n_nodes, np.c_[edges["source"], edges["target"], edges["call_site"]]


def generated(work):
    """A site is numbered after the statement that it returns to."""
    tails, heads, kinds = map(to_host, (work.tails, work.heads, work.kinds))
    return work.n, np.c_[tails, heads, np.select([kinds == 4, kinds == 8], [tails + 1, -heads])]


@pytest.mark.parametrize("name", ["psql", "program"])
def test_match_calls(name, scale, load, request, new_row):
    if name == "psql":
        n, edges = value_flow(request.getfixturevalue("data"))
        summaries, checked = np.array(list(answers.summary_edges(*edges.T))), 256
    else:
        name = f"program{scale}"
        n, edges = generated(load(name))
        # Every function falls through to its end, so every call with a return gets there.
        sites = np.intersect1d(edges[edges[:, 2] > 0, 2], -edges[edges[:, 2] < 0, 2])
        summaries, checked = np.c_[sites - 1, sites], 2
    row, rng = new_row("Matching calls", name), np.random.default_rng(1)
    sources, sinks = rng.choice(n, 256, replace=False), np.sort(rng.choice(n, 1024, replace=False))
    tails, heads, sites = map(xp.asarray, edges.T)
    # A graph keeps its summary edges, so each timed call gets a new one.
    graphs = [cgo.Graph.from_edges(tails, heads, n_nodes=n, call_sites=sites) for _ in range(6)]

    def search(graph):
        return cgo.reachability(graph, sources, sinks, match_calls=True)

    graph = graphs.pop()
    found = search(graph)
    depths = answers.matched_depths(n, edges, summaries, sources[:checked], sinks)
    reached = np.argwhere((depths > 0) & (depths < np.inf))
    expected = [(sources[i], sinks[j], depths[i, j]) for i, j in reached]
    assert list(found)[: int((found.source_index < checked).sum())] == expected

    row["Summary edges"], row["Findings"] = len(summaries), len(found)
    row["Findings, unmatched"] = len(cgo.reachability(graph, sources, sinks))
    row["`reachability`"] = row.headline(lambda: search(graphs.pop()), 3)
    row["Again"] = timing.median(lambda: search(graph), 3)
    some = found.source[:1000], found.sink[:1000]
    row["1,000 paths"], _ = timing.once(lambda: cgo.witness_paths(graph, *some, match_calls=True))
    row["Peak MB"] = timing.peak_bytes(lambda: search(graphs.pop())) / 1e6


def test_optimal_transport(data, new_row):
    example = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "transport.py"))
    images = (example["read_image"](find(data, f"data32_{i}.csv")) for i in (1001, 1002))
    costs, masses = example["problem"](*images)
    row, solutions = new_row("Optimal transport", "Two 32 by 32 images"), []
    row["Time"] = row.headline(
        lambda: solutions.append(example["solve"](costs, masses, 1e-4, 10**6)), 1
    )
    found = solutions[-1]
    plan = found.plan.reshape(costs.shape)
    residual = np.r_[plan.sum(axis=1), plan.sum(axis=0)] - masses
    assert found.error <= 1e-4
    assert np.linalg.norm(residual) <= 1e-4 * np.linalg.norm(masses)
    row["Iterations"] = found.iterations
    row["Microseconds each"] = 1e6 * found.seconds / found.iterations
