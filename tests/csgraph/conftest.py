"""The NumPy backend hands `csgraph` calls to SciPy, so a subclass stands in for other backends."""

import pytest

import cugraphops as cgo

cgo.register_backend("subclass", cgo.Backend)
WORKERS = ["subclass", pytest.param("cuda", marks=pytest.mark.gpu)]


@pytest.fixture(params=["numpy", *WORKERS])
def backend(request):
    with cgo.use_backend(request.param):
        yield request.param


@pytest.fixture(params=WORKERS)
def worker(request):
    """A backend that does the work itself."""
    with cgo.use_backend(request.param):
        yield request.param
