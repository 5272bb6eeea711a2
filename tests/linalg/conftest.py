import pytest

import cugraphops as cgo


@pytest.fixture(params=["numpy", "subclass", pytest.param("cuda", marks=pytest.mark.gpu)])
def backend(request):
    """The NumPy backend hands these calls to SciPy, and a subclass runs our own methods."""
    with cgo.use_backend(request.param):
        yield request.param


@pytest.fixture
def by_us(worker):
    """Fails the test if any of its calls was left to SciPy."""
    before = cgo.stats()["calls"].get("scipy")
    yield
    assert cgo.stats()["calls"].get("scipy") == before, cgo.report()
