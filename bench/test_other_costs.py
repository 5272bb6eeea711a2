"""Uploading, and running without a GPU."""

import numpy as np
import pytest
from scipy.sparse.csgraph import breadth_first_order

import cugraphops as cgo

from . import answers, timing, workloads
from .workloads import ON_GPU, to_host


def on_backend(work, backend):
    if backend == "cuda":
        return work.graph
    return cgo.Graph.from_csr(to_host(work.indptr), to_host(work.heads), backend=backend)


def test_upload(scale, load, new_row):
    work, row = load(f"kron{scale}"), new_row("Other costs", f"`Graph(kron{scale})` from SciPy")
    matrix, (source,) = work.scipy, work.sources(1)
    answers.assert_is_bfs(work, source, cgo.bfs(cgo.Graph(matrix), source, device=ON_GPU))
    row["Time"] = row.headline(lambda: cgo.Graph(matrix))


@pytest.mark.parametrize("recipe", range(3), ids=["kron", "urand", "road"])
def test_numpy_bfs(recipe, scale, new_row, in_turn):
    name, make = list(workloads.recipes(scale - 4).items())[recipe]
    work, row = make(), new_row("NumPy backend", f"`bfs`, {name}")
    graph, matrix, sources = on_backend(work, "numpy"), work.scipy, work.sources(8)
    answers.assert_matches_scipy(work, sources[0], cgo.bfs(graph, sources[0]))
    row["SciPy"] = timing.median(in_turn(lambda s: breadth_first_order(matrix, s), sources), 8)
    row["Time"] = row.headline(in_turn(lambda s: cgo.bfs(graph, s), sources), 8)


def test_numpy_reachability(data, load, new_row):
    work, row = load("psql"), new_row("NumPy backend", "`reachability`, psql, 256 sources")
    graph, matrix, sources = on_backend(work, "numpy"), work.scipy, work.sources(256)
    sinks = np.random.default_rng(1).choice(work.n, 1024, replace=False)
    row["SciPy"], orders = timing.once(
        lambda: [breadth_first_order(matrix, s, return_predecessors=False) for s in sources]
    )
    expected = np.concatenate([np.intersect1d(order[1:], sinks) for order in orders])
    assert np.array_equal(cgo.reachability(graph, sources, sinks).sink, expected)
    row["Time"] = row.headline(lambda: cgo.reachability(graph, sources, sinks), 3)
