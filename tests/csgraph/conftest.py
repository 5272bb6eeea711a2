"""The NumPy backend hands `csgraph` calls to SciPy, so a subclass stands in for other backends."""

import pytest

import cugraphops as cgo


@pytest.fixture(params=["numpy", "subclass", pytest.param("cuda", marks=pytest.mark.gpu)])
def backend(request):
    with cgo.use_backend(request.param):
        yield request.param
