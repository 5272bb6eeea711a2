"""Runs each test on every backend, and decides what a missing GPU means."""

import gc
import time

import pytest
from hypothesis import HealthCheck, settings

import cugraphops as cgo
from cugraphops._backends import dispatch
from cugraphops._base import records
from cugraphops._engines.csr import building

settings.register_profile(
    "cugraphops",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    # The backend fixture holds no state, so examples may share it; a first call compiles kernels.
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("cugraphops")
cgo.register_backend("subclass", cgo.Backend)


def pytest_addoption(parser):
    parser.addoption(
        "--require-gpu", action="store_true", help="fail, not skip, GPU tests without a GPU"
    )
    parser.addoption(
        "--no-pool", action="store_true", help="allocate each GPU array alone, for memcheck"
    )
    parser.addoption(
        "--stand-in", action="store_true", help="also run the launchers, without their kernels"
    )


def pytest_configure(config):
    if config.getoption("--no-pool"):
        import cupy

        cupy.cuda.set_allocator(None)


@pytest.fixture
def has_gpu():
    return "cuda" in cgo.available_backends()


@pytest.fixture(autouse=True)
def _environment(monkeypatch, pytestconfig):
    monkeypatch.delenv("CUGRAPHOPS_BACKEND", raising=False)
    if pytestconfig.getoption("--stand-in"):
        from tests.engines.stand_in import rehearse_launchers

        rehearse_launchers(monkeypatch)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """Stop a GPU test before any of its fixtures, whatever their scope, touches the card."""
    if item.get_closest_marker("gpu") and "cuda" not in cgo.available_backends():
        if item.config.getoption("--require-gpu"):
            pytest.fail("--require-gpu was given, but there is no usable GPU", pytrace=False)
        pytest.skip("needs a GPU")
    while item.get_closest_marker("gpu") and dispatch.select("cuda").is_warming_up():
        time.sleep(0.1)  # Meanwhile "auto" would leave calls to SciPy.


@pytest.fixture(params=["numpy", pytest.param("cuda", marks=pytest.mark.gpu)])
def backend(request):
    """The name of a backend, which is the default one during the test."""
    with cgo.use_backend(request.param):
        yield request.param


@pytest.fixture(params=["subclass", pytest.param("cuda", marks=pytest.mark.gpu)])
def worker(request):
    """The same, for a backend that does the work of `csgraph` itself."""
    with cgo.use_backend(request.param):
        yield request.param


@pytest.fixture
def pooled(request):
    """Without the pool, CuPy does not say what size it lacked, and memcheck counts the failure."""
    if request.config.getoption("--no-pool"):
        pytest.skip("needs the pool")


@pytest.fixture
def limit_pool(pooled):
    """A function that leaves the pool so many more bytes."""
    import cupy

    pool = cupy.get_default_memory_pool()
    gc.collect()
    pool.free_all_blocks()  # A cached block that the test splits could no longer be freed.

    def limit(spare):
        pool.free_all_blocks()
        pool.set_limit(pool.total_bytes() + spare)

    yield limit
    pool.set_limit(0)


@pytest.fixture
def as_if_huge():
    """A switch that gives new graphs the 64-bit offsets and the sort in pieces of huge ones."""
    monkeypatch = pytest.MonkeyPatch()

    def switch(on=True):
        monkeypatch.undo()
        if on:
            monkeypatch.setattr(records, "_MOST_32_BIT_ENTRIES", -1)
            monkeypatch.setattr(building, "_SORTED_AT_ONCE", 1000)

    yield switch
    monkeypatch.undo()
