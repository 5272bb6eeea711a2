"""Working within, and failing at, the limit of CuPy's memory pool."""

from types import SimpleNamespace

import numpy as np
import pytest
import scipy.sparse as sp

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


def test_a_search_does_without_a_reverse_that_does_not_fit(limit_pool):
    case = oracles.random_edges(10_000, 3_000_000)
    graph, expected = case.graph(backend="cuda"), cgo.bfs(case.graph(backend="numpy"), 0)
    limit_pool(4 << 20)
    oracles.assert_same(cgo.bfs(graph, 0), expected)


def test_batches_shrink_to_fit_a_pool_of_the_users():
    import cupy

    case, sources, pool = oracles.random_edges(100_000, 30_000), range(1000), cupy.cuda.MemoryPool()
    pool.set_limit(30 << 20)
    with cupy.cuda.using_allocator(pool.malloc):
        counts = cgo.depth_counts(case.graph(backend="cuda"), sources)
    oracles.assert_same(counts, cgo.depth_counts(case.graph(backend="numpy"), sources))


def test_another_allocators_reserve_is_not_taken_for_used(monkeypatch):
    import cupy

    reserve = cupy.cuda.MemoryPool()
    monkeypatch.setattr(cupy.cuda.runtime, "memGetInfo", lambda: (0, 1 << 34))
    with cupy.cuda.using_allocator(lambda size: reserve.malloc(size)):
        graph = cgo.Graph.from_edges([0], [30_000_000], backend="cuda")
        assert cgo.closure(graph, 0).sum() == 2


def test_a_result_too_large_for_the_host_is_explained(monkeypatch):
    from cugraphops._backends.cuda.runtime import CudaBackend

    monkeypatch.setattr(CudaBackend, "download", lambda self, array: np.empty(1 << 60, np.int8))
    with oracles.refused(f"needs {1 << 60:,} bytes", "are free", error=MemoryError):
        cgo.bfs(cgo.Graph([[1]], backend="cuda"), 0)


def test_too_many_edges_are_refused(monkeypatch):
    from cugraphops._engines.csr import arguments

    monkeypatch.setattr(arguments, "_MAX_ENTRIES", 8)
    with oracles.refused("9 entries", "beyond the 8", "numpy"):
        cgo.bfs(cgo.Graph(np.ones((3, 3)), backend="cuda"), 0)


N = 20_000_000
TOO_LARGE = {
    "Graph": lambda given: cgo.Graph(given.matrix),
    "from_csr": lambda given: cgo.Graph.from_csr(
        given.matrix.indptr, given.matrix.indices, weights=given.matrix.data
    ),
    "from_edges": lambda given: cgo.Graph.from_edges(given.matrix.indices, given.matrix.indices),
    "many nodes": lambda given: cgo.Graph.from_edges([0], [1], n_nodes=2**31 - 1),
    "bfs": lambda given: cgo.bfs(given.graph, 0),
    "bfs_batch": lambda given: cgo.bfs_batch(given.graph, range(100), device=True),
    "reachability": lambda given: cgo.reachability(given.graph, [0], [1]),
    "BitTensor": lambda given: cgo.BitTensor.zeros((N, 2**20)),
    "flow_step": lambda given: cgo.flow_step(given.graph, given.tensor),
    "flow_closure": lambda given: cgo.flow_closure(given.graph, given.tensor),
    "CsrOperator": lambda given: cgo.CsrOperator(given.matrix),
    "transport": lambda given: cgo.TransportOperator(10**5, 10**5).apply_t(np.ones(2 * 10**5)),
    "dijkstra": lambda given: cgo.csgraph.dijkstra(given.graph, indices=0),
    "order": lambda given: cgo.csgraph.breadth_first_order(given.graph, 0),
    "weak": lambda given: cgo.csgraph.connected_components(given.graph),
    "strong": lambda given: cgo.csgraph.connected_components(given.graph, True, "strong"),
    "spanning tree": lambda given: cgo.csgraph.minimum_spanning_tree(given.graph),
}


def test_refusals_come_before_any_large_allocation(limit_pool):
    import cupy

    given = SimpleNamespace(matrix=sp.eye_array(N, format="csr"))
    given.graph = cgo.Graph.from_edges([0], [1], n_nodes=N, weights=[2], backend="cuda")
    given.tensor = cgo.BitTensor.zeros((N, 128), backend="cuda")
    granted = []

    class Watcher(cupy.cuda.MemoryHook):
        def malloc_postprocess(self, mem_size, mem_ptr, **others):
            granted.append(mem_size if mem_ptr else 0)

    cgo.closure(given.graph, 0, max_depth=0), cgo.flow_step(given.graph, given.tensor)
    largest = {}
    for name, call in TOO_LARGE.items():
        limit_pool(200 << 20)
        granted[:] = [0]
        message = r"needs [\d,]+ bytes and [\d,]+ are free; \w+"
        with cgo.use_backend("cuda"), Watcher(), pytest.raises(MemoryError, match=message):
            call(given)
        largest[name] = max(granted)
    assert {name: size for name, size in largest.items() if size > 32 << 20} == {}
