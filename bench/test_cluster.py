"""What Dask adds to a batch, and what a second worker gains. The workers use the CPU."""

import os
from unittest import mock

import dask
import numpy as np
import pytest
from dask.distributed import Client

import cugraphops as cgo

from . import timing, workloads
from .workloads import to_host

BATCH = 256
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


@pytest.fixture(autouse=True)
def _cpu_workers():
    """As docs/distributed.md advises. Dask changes the environment, so that is restored."""
    untrimmed = {"distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None}
    with mock.patch.dict(os.environ, CUGRAPHOPS_BACKEND="numpy"), dask.config.set(untrimmed):
        yield


@pytest.mark.parametrize("name", CALLS)
def test_cluster(name, scale, new_row):
    work, (alone, spread) = workloads.kron(15), CALLS[name]
    graph = cgo.Graph.from_csr(to_host(work.indptr), to_host(work.heads))
    batches = np.random.default_rng(0).integers(work.n, size=(32 if scale > 14 else 2, BATCH))
    row = new_row("Dask cluster", f"{name}, kron15, {len(batches)} batches")

    def in_this_process():
        return np.concatenate([alone(graph, sources) for sources in batches])

    def on_cluster():
        return spread(client, graph, batches.ravel())

    expected = in_this_process()
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with Client(n_workers=1, **local) as client:
        assert np.array_equal(on_cluster(), expected)
        # In turns, since the difference is smaller than a machine's drift.
        turns = [[timing.once(call)[0] for call in (in_this_process, on_cluster)] for _ in range(7)]
        row["No Dask"], row["One worker"] = np.median(turns, axis=0).tolist()
        client.cluster.scale(2)
        client.wait_for_workers(2)
        assert np.array_equal(on_cluster(), expected)
        row["Two workers"] = row.headline(on_cluster, 3)
    row["A batch"] = row["No Dask"] / len(batches)
    row["Added to each"] = (row["One worker"] - row["No Dask"]) / len(batches)
    row["Speed-up"] = row["One worker"] / row["Two workers"]
