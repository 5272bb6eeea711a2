"""What `"auto"` sends to the GPU, and what it leaves to SciPy."""

import numpy as np
import pytest
from scipy.sparse import csgraph as theirs

import cugraphops as cgo
from cugraphops import csgraph as ours
from tests.csgraph import answers
from tests.csgraph.answers import answered_by
from tests.oracles import assert_same, random_edges, run_python


@pytest.fixture(scope="module")
def large():
    return answers.weighted(random_edges(200_000, 1_500_000))


def test_a_short_script_never_starts_the_gpu():
    code = """
        import sys, scipy.sparse, cugraphops as cgo
        graph = scipy.sparse.random_array((200_000, 200_000), density=4e-5, rng=0)
        cgo.csgraph.dijkstra(graph, indices=0)
        print("cupy" in sys.modules, *cgo.stats()["calls"])
    """
    assert run_python(code) == ["False", "scipy"]


def test_a_small_graph_goes_to_scipy(has_gpu):
    with answered_by("scipy", calls=2):
        ours.connected_components(answers.path(100))
        ours.shortest_path(answers.path(100))


def test_a_large_graph_goes_to_a_gpu_that_is_running(has_gpu, large):
    with answered_by("cuda" if has_gpu else "scipy"):
        assert_same(ours.dijkstra(large, indices=7), theirs.dijkstra(large, indices=7))


@pytest.mark.gpu
def test_a_very_deep_graph_is_given_up():
    graph = answers.path(1_000_000)
    with answered_by("scipy", calls=2):
        assert_same(ours.dijkstra(graph, indices=0), np.arange(1e6))
        assert_same(ours.dijkstra(graph, indices=0, unweighted=True), np.arange(1e6))


@pytest.mark.gpu
def test_a_named_backend_never_gives_up():
    with cgo.use_backend("cuda"), answered_by("cuda", calls=2):
        assert_same(ours.dijkstra(answers.path(20_000), indices=0), np.arange(2e4))
        assert_same(ours.breadth_first_order(answers.path(20_000), 0)[0], range(20_000), np.int32)


@pytest.mark.gpu
def test_a_full_gpu_leaves_the_call_to_scipy(limit_pool, large):
    limit_pool(1 << 20)
    with answered_by("scipy"):
        assert_same(ours.dijkstra(large, indices=7), theirs.dijkstra(large, indices=7))
    with cgo.use_backend("cuda"), pytest.raises(MemoryError):
        ours.dijkstra(large, indices=7)
