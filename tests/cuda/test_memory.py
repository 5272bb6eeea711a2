"""Working within, and failing at, the limit of CuPy's memory pool."""

import numpy as np
import pytest

import cugraphops as cgo
from tests import oracles

pytestmark = pytest.mark.gpu


def test_batches_shrink_to_fit(limit_pool):
    case, sources = oracles.random_edges(100_000, 30_000), np.arange(1000)
    graph = case.graph(backend="cuda")
    expected = cgo.depth_counts(case.graph(backend="numpy"), sources)
    limit_pool(30 << 20)  # One batch of all the sources would take over 50 MiB.
    oracles.assert_same(cgo.depth_counts(graph, sources), expected)


def test_running_out_is_reported_and_survived(limit_pool):
    graph = cgo.Graph.from_edges([0], [30_000_000], backend="cuda")
    limit_pool(1 << 20)
    with pytest.raises(MemoryError, match=r"needs [\d,]+ bytes and [\d,]+ are free"):
        cgo.bfs(graph, 0)
    limit_pool(1 << 32)
    assert np.flatnonzero(cgo.closure(graph, 0)).tolist() == [0, 30_000_000]
