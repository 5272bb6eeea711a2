"""What the workers hold, and what happens when one dies."""

import gc
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

import cugraphops as cgo
from tests import oracles
from tests.oracles import FAMILIES, assert_same

CASE, SOURCES = FAMILIES["grid"], np.arange(120)
ROWS = oracles.depth_rows(CASE, SOURCES)


def watch(client, folder, fatal_batch=None):
    """Have the workers log each graph that they load, and one of them die in a batch, once."""

    def patch():
        from cugraphops._analyses import many_sources

        load, search = cgo.Graph.__setstate__, many_sources._depths

        def logged_load(graph, state):
            load(graph, state)
            with Path(folder, "loads").open("a") as log:
                print(os.getpid(), graph.backend, file=log)

        def fatal_search(graph, sources, *rest):
            if int(sources[0]) == fatal_batch and not Path(folder, "died").exists():
                Path(folder, "died").touch()
                os._exit(1)
            time.sleep(0.01)  # So that no worker takes all the batches.
            return search(graph, sources, *rest)

        mock.patch.object(cgo.Graph, "__setstate__", logged_load).start()
        mock.patch.object(many_sources, "_depths", fatal_search).start()

    client.run(patch)


@pytest.fixture
def own_workers(client):
    """A client whose workers the test may change with `mock.patch`."""
    yield client
    client.run(lambda: mock.patch.stopall())


def use_numpy(client, workers=None):
    def patch():
        mock.patch.dict(os.environ, CUGRAPHOPS_BACKEND="numpy").start()

    client.run(patch, workers=workers)


def held(client):
    def names(dask_worker):
        return [name for name in dask_worker.plugins if name.startswith("cugraphops")]

    return sorted(map(len, client.run(names).values()))


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        gc.collect()
        time.sleep(0.05)


def test_each_worker_loads_a_graph_once_on_its_own_backend(own_workers, tmp_path, has_gpu):
    client, graph = own_workers, CASE.graph()
    watch(client, tmp_path)
    first, _ = client.nthreads()
    use_numpy(client, [first])
    assert_same(cgo.distributed.bfs_batch(client, graph, SOURCES, batch_size=4).compute(), ROWS)
    client.amm.run_once()  # Dask drops spare copies of its own data here.
    for each_way in (graph, graph.T):
        cgo.distributed.reachability(client, each_way, SOURCES, [0], batch_size=4)
    backends = sorted(line.split()[1] for line in (tmp_path / "loads").read_text().splitlines())
    assert backends == ["cuda" if has_gpu else "numpy", "numpy"]


def test_threads_that_share_a_graph_send_it_once(own_workers, tmp_path):
    client, graph = own_workers, CASE.graph()
    watch(client, tmp_path)

    def search(_):
        return cgo.distributed.bfs_batch(client, graph, SOURCES, batch_size=30).compute()

    with ThreadPoolExecutor(8) as threads:
        for rows in threads.map(search, range(8)):
            assert_same(rows, ROWS)
    assert len((tmp_path / "loads").read_text().splitlines()) == 2


@pytest.mark.parametrize("lazy", [False, True])
def test_a_worker_dies_in_mid_run(own_workers, tmp_path, lazy):
    client, graph = own_workers, CASE.graph()
    watch(client, tmp_path, fatal_batch=60)
    if lazy:
        assert_same(cgo.distributed.bfs_batch(client, graph, SOURCES, batch_size=4).compute(), ROWS)
    else:
        found = cgo.distributed.reachability(client, graph, SOURCES, [7, 300], batch_size=4)
        assert list(found) == [row[1:] for row in oracles.findings(ROWS, SOURCES, [7, 300])]
    assert (tmp_path / "died").exists()
    client.wait_for_workers(2, timeout=60)
    wait_until(lambda: held(client) == [1, 1])  # The new worker has the graph too.


def test_a_graph_outlives_a_restart(client):
    graph, expected = CASE.graph(), oracles.level_sizes(ROWS)
    assert_same(cgo.distributed.depth_counts(client, graph, SOURCES), expected)
    client.restart()
    assert_same(cgo.distributed.depth_counts(client, graph, SOURCES), expected)


def test_a_large_graph_goes_in_pieces(client, monkeypatch):
    monkeypatch.setattr("cugraphops.distributed._broadcast._PIECE_BYTES", 2000)
    wait_until(lambda: held(client) == [0, 0])
    graph = CASE.graph()
    for restarted in ([], list(client.nthreads())):
        client.restart_workers(restarted)
        assert_same(cgo.distributed.bfs_batch(client, graph, SOURCES).compute(), ROWS)
        assert min(held(client)) > 4 * graph.n_edges // 2000 > 1
    del graph
    wait_until(lambda: held(client) == [0, 0])


def test_workers_let_go_with_the_last_thing_that_needs_the_graph(client):
    wait_until(lambda: held(client) == [0, 0])
    deepest = cgo.distributed.bfs_batch(client, CASE.graph(), SOURCES, batch_size=9).max(axis=1)
    gc.collect()
    deepest = deepest.persist()
    gc.collect()
    assert_same(deepest.compute(), ROWS.max(axis=1))
    assert held(client) == [2, 2]  # The graph, and the call's options.
    del deepest
    wait_until(lambda: held(client) == [0, 0])


def test_a_failed_batch_leaves_nothing_behind(own_workers):
    client = own_workers

    def patch():
        from cugraphops._analyses import many_sources

        def run_out(*arguments):
            raise MemoryError("on a worker")

        mock.patch.object(many_sources, "_depths", run_out).start()

    client.run(patch)
    with pytest.raises(MemoryError, match="on a worker"):
        cgo.distributed.reachability(client, CASE.graph(), SOURCES, [0], batch_size=30)
    wait_until(lambda: held(client) == [0, 0])


def test_workers_let_go_when_the_client_does(client, cluster):
    from distributed import Client

    graph = CASE.graph()
    with Client(cluster, set_as_default=False) as other:
        cgo.distributed.depth_counts(other, graph, 0)
        assert 0 not in held(client)
    with oracles.refused("client is closed"):
        cgo.distributed.depth_counts(other, graph, 0)
    wait_until(lambda: held(client) == [0, 0])


def limit_memory(client, room):
    """Leave each worker so many bytes, without Dask's pausing or spilling for it."""
    use_numpy(client)

    def patch(dask_worker):
        limit = int((10**8 + room) / 0.95)
        calm = {"memory_pause_fraction": False, "memory_spill_fraction": False}
        mock.patch.multiple(dask_worker.memory_manager, memory_limit=limit, **calm).start()
        mock.patch.object(dask_worker.monitor, "get_process_memory", lambda: 10**8).start()

    client.run(patch)


def test_chunks_and_batches_keep_within_the_memory_limit(own_workers):
    client, wide = own_workers, cgo.Graph.from_edges([0], [10**6 - 1])
    limit_memory(client, room := 200_000)
    assert cgo.distributed.bfs_batch(client, wide, range(1000)).chunksize == (3, 10**6)
    with oracles.refused("needs 120,000,000 bytes", "memory_limit", error=MemoryError):
        cgo.distributed.bfs_batch(client, wide, range(1000), batch_size=30)

    def patch():
        from cugraphops._analyses import many_sources

        def small_search(*arguments, search=many_sources._depths):
            depths = search(*arguments)
            assert depths.nbytes < room < ROWS.nbytes
            return depths

        mock.patch.object(many_sources, "_depths", small_search).start()

    client.run(patch)
    depths = cgo.distributed.bfs_batch(client, CASE.graph(), SOURCES, batch_size=SOURCES.size)
    assert_same(depths.compute(), ROWS)


def test_work_that_cannot_fit_the_memory_limit_kills_no_worker(own_workers):
    limit_memory(own_workers, 10**6)
    own_workers.run(lambda: mock.patch("cugraphops.distributed._memory.WORTH_CHECKING", 0).start())
    wide = cgo.Graph.from_edges([0], [10**5])
    with oracles.refused("are free", "memory_limit", error=MemoryError):
        cgo.distributed.betweenness_centrality(own_workers, wide, sources=[0])
