"""Many calls or sources that each need little, for which a pass each would be quadratic."""

from functools import partial

import numpy as np
import pytest

import cugraphops as cgo

from . import timing
from .workloads import ON_GPU

needs_gpu = pytest.mark.skipif(not ON_GPU, reason="needs a GPU")


def separate_calls(k, one_site=False):
    """Call i is 4i, 4i + 1, 4i + 2, 4i + 3, and each entry also leads to node 4k."""
    first = 4 * np.arange(k)
    sites = 1 if one_site else first + 1
    edges = [(first, first + 1, sites), (first + 1, first + 2, 0), (first + 2, first + 3, -sites)]
    return [*edges, (first + 1, 4 * k, 0)], lambda g: cgo.closure(g, first, match_calls=True).all()


def nested_calls(k):
    """Function i has the entry 2i and the exit 2i + 1, and calls the next."""
    first = 2 * np.arange(k)
    edges = [(first, first + 2, first + 1), (first + 3, first + 1, -first - 1)]
    return [*edges, (2 * k, 2 * k + 1, 0)], lambda g: cgo.closure(g, 0, match_calls=True).all()


def separate_edges(k, call):
    tails = 2 * np.arange(k)
    return [(tails, tails + 1, 0)], lambda g: len(call(g, tails, tails + 1)) == k


#: The usual size, and what makes for any size the edges and a call that checks its own answer.
CASES = {
    "calls that share a node": (5000, separate_calls),
    "calls of one site that share a node": (5000, partial(separate_calls, one_site=True)),
    "nested calls": (500, nested_calls),
    "separate edges, `reachability`": (2000, partial(separate_edges, call=cgo.reachability)),
    "separate edges, `witness_paths`": (200, partial(separate_edges, call=cgo.witness_paths)),
}


def measure(parts, check, backend):
    """The time, the peak memory, and one more call to time."""
    columns = zip(*(np.broadcast_arrays(*map(np.atleast_1d, part)) for part in parts), strict=True)
    tails, heads, sites = map(np.concatenate, columns)
    # A graph keeps its summary edges, so each call gets a new one.
    graphs = [
        cgo.Graph.from_edges(tails, heads, call_sites=sites, backend=backend) for _ in range(6)
    ]

    def call():
        assert check(graphs.pop())

    call()
    return timing.median(call, 3), timing.peak_bytes(call, on_gpu=backend == "cuda"), call


@pytest.mark.parametrize("backend", ["numpy", pytest.param("cuda", marks=needs_gpu)])
@pytest.mark.parametrize("name", CASES)
def test_growth(name, backend, new_row):
    k, make = CASES[name]
    row = new_row("Ten times the edges", f"{k:,} {name}, {backend}")
    row["Usual"], peak, _ = measure(*make(k), backend)
    row["Tenfold"], tenfold_peak, call = measure(*make(10 * k), backend)
    row.once(call)
    row["Time, as a multiple"] = row["Tenfold"] / row["Usual"]
    row["Memory, as a multiple"] = tenfold_peak / peak
