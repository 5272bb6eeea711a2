"""A pytest plugin that has SciPy's own tests of its solvers call ours, on CUGRAPHOPS_BACKEND."""

import os
import sys

import pytest
from scipy._lib._array_api import xp_capabilities_table
from scipy.sparse import linalg

import cugraphops as cgo

BACKEND = os.environ["CUGRAPHOPS_BACKEND"]  # Before our own conftest.py can clear it.
cgo.register_backend("subclass", cgo.Backend)
OURS = {getattr(linalg, ours.__name__): ours for ours in cgo.linalg._OURS}
xp_capabilities_table |= {OURS[f]: row for f, row in xp_capabilities_table.items() if f in OURS}

# The tests import from private modules too, in which `accelerate` changes nothing.
for name, module in list(sys.modules.items()):
    if name.startswith("scipy.sparse.linalg") and not name.endswith("._svds"):
        for theirs, ours in OURS.items():
            if vars(module).get(ours.__name__) is theirs:
                setattr(module, ours.__name__, ours)


@pytest.fixture(autouse=True)
def _on_the_backend():
    with cgo.use_backend(BACKEND):
        yield
