"""Searches from 256 sources, and dataflow, on a resident graph."""

import numpy as np
import pytest

import cugraphops as cgo

from . import answers, timing
from .workloads import below, loans, to_host, xp


def test_many_sources(graph_name, load, new_row):
    work, row = load(graph_name), new_row("Many sources", graph_name)
    graph, sources = work.graph, work.sources(256)
    sinks = np.sort(np.random.default_rng(1).choice(work.n, 1024, replace=False))

    # The single-source search shares no kernel with these, and is itself held against SciPy.
    depths, counts = cgo.bfs_batch(graph, sources), cgo.depth_counts(graph, sources)
    for i, source in enumerate(sources):
        assert xp.array_equal(depths[i], cgo.bfs(graph, source))
        assert xp.array_equal(
            counts[i], xp.bincount(depths[i] + 1, minlength=counts.shape[1] + 1)[1:]
        )
        if i < 8 and graph.n_edges < 5 * 10**6:
            answers.assert_matches_scipy(work, source, depths[i])
    at_sinks = to_host(depths[:, sinks])
    expected = [(sources[i], sinks[j], at_sinks[i, j]) for i, j in np.argwhere(at_sinks > 0)]
    assert list(cgo.reachability(graph, sources, sinks)) == expected
    del depths

    row["`reachability`"] = row.headline(lambda: cgo.reachability(graph, sources, sinks))
    row["`depth_counts`"] = timing.median(lambda: cgo.depth_counts(graph, sources), 3)
    row["`bfs_batch`, all nodes"] = timing.median(lambda: cgo.bfs_batch(graph, sources), 3)
    row["Peak MB"] = timing.peak_bytes(lambda: cgo.reachability(graph, sources, sinks)) / 1e6


@pytest.mark.parametrize("side", [16, 32])
def test_flow_step(side, scale, load, new_row):
    work = load(f"program{scale}")
    row = new_row("Dataflow", f"`flow_step`, program{scale}, {side} by {side} lanes, half set")
    words = below(2**32, work.n * side * side // 32, 1).astype(np.uint32).reshape(work.n, -1)
    tensor = cgo.BitTensor.from_words(words.ravel(), (work.n, side, side))
    expected = xp.zeros_like(words)
    xp.bitwise_or.at(expected, work.heads, words[work.tails])
    assert cgo.flow_step(work.graph, tensor) == cgo.BitTensor.from_words(
        expected.ravel(), tensor.shape
    )
    row["Time"] = row.headline(lambda: cgo.flow_step(work.graph, tensor), 40)
    row["Peak MB"] = timing.peak_bytes(lambda: cgo.flow_step(work.graph, tensor)) / 1e6


def test_flow_closure(scale, load, new_row):
    work = load(f"program{scale}")
    row = new_row("Dataflow", f"`flow_closure`, program{scale}, 16 by 16 lanes, one seed each")
    seeds = work.sources(256)
    tensor = cgo.BitTensor.from_indices((work.n, 16, 16), (seeds, *np.divmod(np.arange(256), 16)))
    closed = cgo.flow_closure(work.graph, tensor).to_dense(device=xp is not np).reshape(work.n, -1)
    for lane, seed in enumerate(seeds):
        assert xp.array_equal(closed[:, lane], cgo.closure(work.graph, seed))
    row["Time"] = row.headline(lambda: cgo.flow_closure(work.graph, tensor))
    row["Peak MB"] = timing.peak_bytes(lambda: cgo.flow_closure(work.graph, tensor)) / 1e6


def test_gen_kill(data, new_row):
    graph, gen, kill = loans(data)
    row = new_row("Dataflow", f"gen/kill `flow_closure`, polonius-clap, {gen.shape[1]:,} loans")

    def solve():
        return cgo.flow_closure(graph, cgo.flow_step(graph, gen), kill=kill)

    expected = answers.solve_gen_kill(graph.to_scipy(), gen.to_dense(), kill.to_dense())
    assert np.array_equal(solve().to_dense(), expected)
    row["Time"] = row.headline(solve)
    row["Peak MB"] = timing.peak_bytes(solve) / 1e6
