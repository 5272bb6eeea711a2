"""Ctrl-C during a search of a path that would take many seconds."""

import signal
import threading
import time
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import cugraphops as cgo
from tests import oracles

N = 10_000_000
SEARCHES = {
    "bfs": lambda g, start: cgo.bfs(g, start)[-1],
    "reachability": lambda g, start: cgo.reachability(g, [start], [N - 1]).depth[0],
    "depth_counts": lambda g, start: cgo.depth_counts(g, [start]).sum() - 1,
    "bfs_batch": lambda g, start: cgo.bfs_batch(g, [start] * 4, targets=[N - 1]).max(),
    "witness_paths": lambda g, start: cgo.witness_paths(g, [start], [N - 1])[0].size - 1,
    "flow_closure": lambda g, start: (
        cgo.flow_closure(g, cgo.BitTensor.from_indices((N,), ([start],))).count() - 1
    ),
}
CSGRAPH = {
    "dijkstra": lambda g, start: cgo.csgraph.dijkstra(g, indices=start)[-1],
    "order": lambda g, start: cgo.csgraph.breadth_first_order(g, start)[0].size - 1,
}


@pytest.fixture(scope="module")
def path():
    indptr, heads = np.minimum(np.arange(N + 1), N - 1), np.arange(1, N)
    return cache(
        lambda name: cgo.Graph.from_csr(indptr, heads, weights=0 * heads + 1, backend=name)
    )


def assert_interruptible(search, graph):
    """`search` gives the hops from its start to the path's end."""
    assert search(graph, N - 6) == 5
    pressed = []

    def press():
        pressed.append(time.monotonic())
        signal.raise_signal(signal.SIGINT)

    timer = threading.Timer(0.3, press)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # A runner may ignore it.
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            search(graph, 0)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, before)
    assert time.monotonic() - pressed[0] < 1
    assert search(graph, N - 8) == 7


@oracles.each("search", SEARCHES)
def test_traversal(search, backend, path):
    assert_interruptible(search, path(backend))


@pytest.mark.gpu
@oracles.each("search", CSGRAPH)
def test_csgraph(search, path):
    assert_interruptible(search, path("cuda"))


MANY_PRESSES = """
    import signal, numpy as np, cugraphops as cgo
    from tests.faults import test_interrupts as searches
    searches.N = n = 2000
    graph, pressed, lost = cgo.Graph.from_edges(range(n - 1), range(1, n), backend="numpy"), [], []

    def press(number, frame):
        pressed.append(frame.f_code.co_name)
        raise KeyboardInterrupt

    signal.signal(signal.SIGALRM, press)
    for search in searches.SEARCHES.values():
        for delay in np.linspace(1e-3, 3e-3, 1000 // len(searches.SEARCHES)):
            try:
                pressed.clear(), signal.setitimer(signal.ITIMER_REAL, delay)
                search(graph, 0), signal.setitimer(signal.ITIMER_REAL, 0)
                lost += pressed
            except KeyboardInterrupt:
                pass
    print(len(lost), *lost)
"""


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer's signal")
def test_a_thousand_presses():
    """Python drops the odd one, in a finaliser. A call in each level that did would drop dozens."""
    count, *places = oracles.run_python(MANY_PRESSES, Path(__file__).parents[2])
    assert int(count) <= 3, places
