"""Over 2**31 edges, over 2**32 bits, a small memory pool, and ten times the usual size."""

from contextlib import contextmanager
from functools import partial

import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra

import cugraphops as cgo

from . import answers, huge, timing, workloads
from .workloads import ON_GPU, release_memory, to_host, xp

pytestmark = pytest.mark.usefixtures("unloaded")
needs_gpu = pytest.mark.skipif(not ON_GPU, reason="needs a GPU")

TABLE = "The largest sizes"


@pytest.fixture(autouse=True)
def _released():
    release_memory()


@pytest.fixture(scope="class")
def work(scale):
    """Scale 26 at the full size, with edge factor 17 so that it needs 64-bit offsets."""
    work = huge.kron(26 if scale == 22 else scale, 17)
    assert scale < 22 or work.heads.size > 2**31
    return work


class TestKronecker:
    """A class, so that its graph is dropped before the other tests."""

    @pytest.fixture
    def row(self, work, new_row):
        def named(call):
            row = new_row(TABLE, f"{call}, kron{work.n.bit_length() - 1}")
            row["Entries"] = work.heads.size
            return row

        return named

    @staticmethod
    def sources(work, count):
        candidates = np.random.default_rng(0).integers(work.n, size=8 * count)
        return candidates[to_host(xp.diff(work.indptr)[candidates]) > 1][:count].tolist()

    def test_bfs(self, work, row, in_turn):
        row, sources = row("`bfs`"), self.sources(work, 8)
        row["Build"], graph = timing.once(lambda: cgo.Graph.from_csr(work.indptr, work.heads))
        row["First call"], _ = timing.once(lambda: cgo.bfs(graph, sources[0]))
        for source in sources:
            depth = cgo.bfs(graph, source)
            assert 4 * int((depth >= 0).sum()) > work.n
            answers.assert_is_bfs(work, source, depth)
        row["Time"] = row.headline(in_turn(partial(cgo.bfs, graph), sources), 24)
        row["Peak MB"] = timing.peak_bytes(lambda: cgo.bfs(graph, sources[0])) / 1e6

    def test_reachability(self, work, row):
        row, sources = row("`reachability`, 256 sources"), self.sources(work, 256)
        graph = cgo.Graph.from_csr(work.indptr, work.heads)
        sinks = np.unique(np.random.default_rng(1).integers(work.n, size=1024))
        depths = np.array([to_host(cgo.bfs(graph, source)[sinks]) for source in sources])
        search = partial(cgo.reachability, graph, sources, sinks)
        row["First call"], found = timing.once(search)
        assert list(found) == [
            (sources[i], sinks[j], depths[i, j]) for i, j in np.argwhere(depths > 0)
        ]
        row["Time"] = row.headline(search, 3)
        row["Peak MB"] = timing.peak_bytes(search) / 1e6

    def test_weak_components(self, work, row):
        row, graph = row("Weak components"), cgo.Graph.from_csr(work.indptr, work.heads)
        components = partial(cgo.csgraph.connected_components, graph)
        row["First call"], (count, labels) = timing.once(components)
        # No edge leaves a component, and its first node reaches all of it.
        assert all(xp.array_equal(labels[tails], labels[heads]) for _, tails, heads in work.bands())
        firsts = xp.full(count, work.n, np.int32)
        xp.minimum.at(firsts, labels, xp.arange(work.n, dtype=np.int32))
        assert (xp.diff(firsts) > 0).all()
        assert cgo.closure(graph, firsts).all()
        row["Time"] = row.headline(components, 3)
        row["Peak MB"] = timing.peak_bytes(components) / 1e6

    @pytest.mark.parametrize("method", ["apply", "apply_t"])
    def test_product(self, method, work, row):
        """Small whole numbers keep every sum exact, and unequal ones tell A from its transpose."""
        row, x = row(f"`{method}`, float32"), workloads.below(2, work.n, 3).astype(np.float32)
        values, expected = xp.empty(work.heads.size, np.float32), xp.zeros(work.n)
        for edges, tails, heads in work.bands():
            values[edges] = 1 + tails % 2 + 2 * (heads % 2)
            into, read = (tails, heads) if method == "apply" else (heads, tails)
            expected += xp.bincount(into, values[edges] * x[read], work.n)
        del tails, heads, into, read
        release_memory()
        matrix = workloads.resident_sparse.csr_array(
            (values, work.heads, work.indptr), (work.n, work.n)
        )
        row["Build"], op = timing.once(partial(cgo.CsrOperator, matrix))
        del matrix, values
        release_memory()
        product = partial(getattr(op, method), x, xp.empty_like(x))
        row["First call"], found = timing.once(product)
        assert xp.array_equal(found, expected)
        row["Time"] = row.headline(product, 3)


def test_flow_closure(scale, new_row):
    work, side = workloads.program(scale), 48
    seeds = np.random.default_rng(0).integers(work.n, size=side * side)
    shape, lanes = (work.n, side, side), np.divmod(np.arange(seeds.size), side)
    row = new_row(TABLE, f"`flow_closure`, program{scale}, {side} by {side} lanes")
    row["Entries"] = work.n * seeds.size
    assert scale < 22 or row["Entries"] > 2**33
    tensor = cgo.BitTensor.from_indices(shape, (seeds, *lanes))
    row["First call"], closed = timing.once(lambda: cgo.flow_closure(work.graph, tensor))
    # It holds the seeds and is closed, so it is the closure if each lane has just as many bits.
    assert closed | tensor | cgo.flow_step(work.graph, closed) == closed
    sizes = [int(cgo.closure(work.graph, seed).sum()) for seed in seeds.tolist()]
    assert closed.count(axis=0).ravel().tolist() == sizes
    row["Time"] = row.headline(lambda: cgo.flow_closure(work.graph, tensor), 1)
    row["Peak MB"] = timing.peak_bytes(lambda: cgo.flow_closure(work.graph, tensor)) / 1e6


@contextmanager
def pool_of(size):
    release_memory()
    pool = xp.get_default_memory_pool()
    assert pool.total_bytes() < size
    pool.set_limit(size)
    try:
        yield
    finally:
        pool.set_limit(0)


def with_and_without_limit(row, call):
    """The results of `call` with the whole card and within 4 GiB, which counts the graph."""
    start = cgo.stats()["launches"]
    row["Whole card"], whole = timing.once(call)
    row["Its launches"] = cgo.stats()["launches"] - start
    with pool_of(4 << 30):
        row["4 GiB"], limited = row.once(call)
    row["Launches in 4 GiB"] = cgo.stats()["launches"] - start - row["Its launches"]
    return whole, limited


@needs_gpu
def test_many_sources_in_a_small_pool(scale, new_row):
    matrix = workloads.kron(scale).scipy
    release_memory()
    graph, random = cgo.Graph(matrix), np.random.default_rng(0)
    sources, sinks = (random.choice(graph.n_nodes, size) for size in (100_000, 256))
    row = new_row("Within 4 GiB", f"`reachability`, 100,000 sources, 256 sinks, kron{scale}")
    whole, limited = with_and_without_limit(row, lambda: cgo.reachability(graph, sources, sinks))
    assert scale < 22 or row["Launches in 4 GiB"] > row["Its launches"]
    for field in ("source", "sink", "depth", "source_index"):
        assert np.array_equal(getattr(whole, field), getattr(limited, field))
    for index in range(0, sources.size, 5003):
        depths = cgo.bfs(graph, sources[index])[np.unique(sinks)]
        assert np.array_equal(limited.depth[limited.source_index == index], depths[depths > 0])


@needs_gpu
@pytest.mark.parametrize("unweighted", [False, True])
def test_all_pairs_in_a_small_pool(unweighted, scale, new_row):
    matrix = workloads.swiss_roll(25_000 if scale == 22 else 500)
    n, options = matrix.shape[0], {"directed": False, "unweighted": unweighted}
    name = f"All pairs{', unweighted' * unweighted}, a result of {8 * n * n / 2**30:.1f} GiB"
    with cgo.use_backend("cuda"):
        whole, limited = with_and_without_limit(
            new_row("Within 4 GiB", name), lambda: cgo.csgraph.dijkstra(matrix, **options)
        )
    assert np.array_equal(whole, limited)
    assert np.array_equal(limited[::997], dijkstra(matrix, indices=range(0, n, 997), **options))


@pytest.mark.parametrize("backend", ["numpy", pytest.param("cuda", marks=needs_gpu)])
def test_tenfold(backend, scale, new_row):
    n = 1 << scale - (0 if backend == "cuda" else 4)
    row = new_row("Ten times the edges", f"`bfs`, {backend}, urand from {n:,} nodes")
    times, peaks = [], []
    for size in (n, 10 * n):
        work = huge.urand(size)
        arrays = (a if backend == "cuda" else to_host(a) for a in (work.indptr, work.heads))
        graph = cgo.Graph.from_csr(*arrays, backend=backend)
        answers.assert_is_bfs(work, 0, xp.asarray(cgo.bfs(graph, 0)))
        searches = [
            partial(cgo.bfs, graph, source) for source in range(8 if backend == "cuda" else 3)
        ]
        times.append(np.median([timing.once(search)[0] for search in searches]))
        peaks.append(timing.peak_bytes(searches[0], on_gpu=backend == "cuda"))
    row.once(searches[0])
    row["Usual"], row["Tenfold"] = times
    row["Time, as a multiple"] = times[1] / times[0]
    row["Memory, as a multiple"] = peaks[1] / peaks[0]
