import pytest


@pytest.fixture(scope="session")
def cluster():
    """Two worker processes, each on the best backend that it has."""
    distributed = pytest.importorskip("distributed")
    config = pytest.importorskip("dask.config")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    # By default it closes for good any worker that is restarting 15 s after an earlier restart.
    patient = {"distributed.deploy.lost-worker-timeout": "1h"}
    with config.set(patient), distributed.LocalCluster(n_workers=2, **options) as cluster:
        yield cluster


@pytest.fixture
def client(cluster, monkeypatch):
    monkeypatch.setattr("cugraphops.distributed._broadcast._GRACE", 0.05)  # Tests wait for it.
    with cluster.get_client() as client:
        client.wait_for_workers(2, timeout=60)
        yield client
