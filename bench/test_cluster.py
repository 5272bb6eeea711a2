"""What Dask adds to a batch, and what a second CPU worker gains."""

import os
from functools import partial
from unittest import mock

import dask
import numpy as np
import pytest
from dask.distributed import Client

import cugraphops as cgo

from . import timing, workloads
from .workloads import to_host

BATCH = 256
LOCAL = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
CALLS = {
    "`reachability`": (
        lambda graph, sources: cgo.reachability(graph, sources, range(64)).depth,
        lambda *job: cgo.distributed.reachability(*job, range(64), batch_size=BATCH).depth,
    ),
    "`bfs_batch`, each row's maximum": (
        lambda graph, sources: cgo.bfs_batch(graph, sources).max(axis=1),
        lambda *job: cgo.distributed.bfs_batch(*job, batch_size=BATCH).max(axis=1).compute(),
    ),
}


@pytest.fixture
def cpu_workers():
    """As docs/distributed.md advises. Dask changes the environment, so that is restored."""
    untrimmed = {"distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None}
    with mock.patch.dict(os.environ, CUGRAPHOPS_BACKEND="numpy"), dask.config.set(untrimmed):
        yield


def measure_overhead(row, alone, on_cluster, n_batches, turns):
    expected = alone()
    assert np.array_equal(on_cluster(), expected)
    row["No Dask"], row["One worker"] = timing.in_turns(alone, on_cluster, turns)
    row["A batch"] = row["No Dask"] / n_batches
    row["Added to each"] = (row["One worker"] - row["No Dask"]) / n_batches
    return expected


@pytest.mark.usefixtures("cpu_workers")
@pytest.mark.parametrize("name", CALLS)
def test_cpu_workers(name, scale, new_row):
    work, (alone, spread) = workloads.kron(15), CALLS[name]
    graph = cgo.Graph.from_csr(to_host(work.indptr), to_host(work.heads))
    batches = np.random.default_rng(0).integers(work.n, size=(8 if scale > 14 else 2, BATCH))
    row = new_row("Dask cluster", f"{name}, kron15, {len(batches)} batches of {BATCH}, CPU")

    def in_this_process():
        return np.concatenate([alone(graph, sources) for sources in batches])

    with Client(n_workers=1, **LOCAL) as client:
        on_cluster = partial(spread, client, graph, batches.ravel())
        expected = measure_overhead(row, in_this_process, on_cluster, len(batches), 3)
        client.cluster.scale(2)
        client.wait_for_workers(2)
        assert np.array_equal(on_cluster(), expected)
        row["Two workers"] = row.headline(on_cluster, 3)
    row["Speed-up"] = row["One worker"] / row["Two workers"]


@pytest.mark.skipif(not workloads.ON_GPU, reason="needs a GPU")
def test_a_gpu_worker(scale, load, new_row):
    graph, size, n_batches = load(f"kron{scale}").graph, 4096, 16
    sources = np.random.default_rng(0).integers(graph.n_nodes, size=n_batches * size)
    name = f"`depth_counts`, kron{scale}, {n_batches} batches of {size:,}, GPU"
    row = new_row("Dask cluster", name)
    with mock.patch.dict(os.environ), Client(n_workers=1, **LOCAL) as client:
        on_cluster = partial(cgo.distributed.depth_counts, client, graph, sources, batch_size=size)
        row["First call"], _ = row.once(on_cluster)
        measure_overhead(
            row, lambda: cgo.depth_counts(graph, sources).get(), on_cluster, n_batches, 3
        )
