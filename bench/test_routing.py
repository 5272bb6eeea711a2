"""Weighted searches on roads, beside SciPy's `dijkstra`."""

from functools import partial

import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra

import cugraphops as cgo

from . import timing
from .workloads import ON_GPU, to_host, xp

SAMPLE = 3  # The sources that SciPy searches from. Its time is scaled up.


@pytest.fixture
def roads(request, load, scale):
    """The matrix, its graph, and what draws random nodes: so many at the full size."""
    work = load("road-NE" if request.config.option.data else f"road{2 ** (scale // 2)}")
    random = np.random.default_rng(0)

    def draw(count):
        return random.choice(work.n, count if ON_GPU else SAMPLE, replace=False)

    graph = cgo.Graph.from_csr(work.indptr, work.heads, weights=work.weights)
    return work.weighted_scipy, graph, draw


def of_scipy(row, matrix, sources, **options):
    share, expected = timing.once(lambda: dijkstra(matrix, indices=sources[:SAMPLE], **options))
    row["SciPy"] = share * sources.size / SAMPLE
    return expected


def record(row, call):
    row["Time"], row["Peak MB"] = row.headline(call, 3), timing.peak_bytes(call) / 1e6


@pytest.mark.parametrize("count", [1000, 3000])
def test_distances(count, roads, new_row):
    (matrix, graph, draw), name = roads, f"`distances`, {count:,} by {count:,}"
    row, sources, targets = new_row("Weighted searches", name), draw(count), draw(count)
    call = partial(cgo.distances, graph, sources, targets=targets)
    assert np.array_equal(to_host(call()[:SAMPLE]), of_scipy(row, matrix, sources)[:, targets])
    record(row, call)


@pytest.mark.parametrize("count", [100, 10_000])
def test_within(count, roads, new_row):
    (matrix, graph, draw), name = roads, f"`within` 3,000, {count:,} sources"
    row, sources = new_row("Weighted searches", name), draw(count)
    call, expected = (
        partial(cgo.within, graph, sources, 3000),
        of_scipy(row, matrix, sources, limit=3000),
    )
    index, _, distances = map(to_host, call())
    assert np.array_equal(distances[index < SAMPLE], expected[expected < np.inf])
    record(row, call)


def test_edge_loads(roads, new_row):
    (_, graph, draw), row = roads, new_row("Weighted searches", "`edge_loads`, 1,000 by 1,000")
    sources, targets = draw(1000), draw(1000)
    lengths = cgo.distances(graph, sources, targets=targets)
    demand = xp.asarray(np.random.default_rng(1).random(lengths.shape)) * (lengths < np.inf)
    call = partial(cgo.edge_loads, graph, sources, targets, demand)
    travelled = float((demand * xp.where(demand > 0, lengths, 0)).sum())
    assert to_host(call()) @ graph.edges()["weight"] == pytest.approx(travelled, rel=1e-12)
    record(row, call)
