"""What `"auto"` sends to the GPU, and what it leaves to SciPy."""

import numpy as np
import pytest
from scipy.sparse import csgraph as theirs

import cugraphops as cgo
from cugraphops import csgraph as ours
from cugraphops._auto import choice
from cugraphops.csgraph import _costs as costs
from tests.csgraph import answers
from tests.csgraph.answers import answered_by
from tests.oracles import assert_same, random_edges, run_python


@pytest.fixture(scope="module")
def large():
    return answers.weighted(random_edges(200_000, 1_500_000))


def saving(task, n, m, **work):
    return costs.estimate(costs.Work(task, **work), n, m).saving


@pytest.mark.parametrize("task", ["ORDER", "HOPS", "DISTANCES", "WEAK", "STRONG", "FOREST"])
def test_only_a_large_graph_is_thought_to_pay(task):
    task = getattr(costs, task)
    assert saving(task, 100, 400) < 0
    assert 0 < saving(task, 4_000_000, 64_000_000) < saving(task, 8_000_000, 128_000_000)


def test_many_sources_pay_sooner_and_a_limit_later():
    size = (costs.DISTANCES, 2000, 20_000)
    assert saving(*size) < 0 < saving(*size, searches=100, limited=False)
    assert saving(*size, searches=100, limited=True) < saving(*size, searches=100) / 10


def test_a_mesh_is_within_the_levels_allowed_and_a_path_is_not():
    levels = costs.estimate(costs.Work(costs.HOPS), 10**6, 4 * 10**6).levels
    assert 2000 < levels < 10**5
    assert costs.estimate(costs.Work(costs.WEAK), 10**6, 10**6).levels is None


def test_the_gpu_starts_only_once_its_start_would_have_been_repaid():
    tenth = choice.START_UP / 10
    assert not choice.decide(tenth, 8 * tenth, is_running=False)[0]
    assert choice.decide(tenth, 9.5 * tenth, is_running=False)[0]
    assert choice.decide(1, 0, is_running=True)[0]
    assert not choice.decide(-1, 100 * tenth, is_running=True)[0]


@pytest.mark.gpu
def test_a_short_script_never_starts_the_gpu():
    code = """
        import sys, scipy.sparse, cugraphops as cgo
        graph = scipy.sparse.random_array((200_000, 200_000), density=4e-5, rng=0)
        cgo.csgraph.dijkstra(graph, indices=0)
        print("cupy" in sys.modules, *cgo.stats()["calls"])
    """
    assert run_python(code) == ["False", "scipy"]


@pytest.mark.gpu
def test_a_small_graph_goes_to_scipy():
    with answered_by("scipy", calls=2):
        ours.connected_components(answers.path(100))
        ours.shortest_path(answers.path(100))


@pytest.mark.gpu
def test_a_large_graph_goes_to_a_gpu_that_is_running(large):
    with answered_by("cuda"):
        assert_same(ours.dijkstra(large, indices=7), theirs.dijkstra(large, indices=7))


@pytest.mark.gpu
def test_a_very_deep_graph_is_given_up():
    graph = answers.path(1_000_000)
    with answered_by("scipy", calls=2):
        assert_same(ours.dijkstra(graph, indices=0), np.arange(1e6))
        assert_same(ours.dijkstra(graph, indices=0, unweighted=True), np.arange(1e6))


@pytest.mark.gpu
def test_a_very_deep_graph_is_given_up_even_if_it_is_on_the_card():
    for named, answerer in (None, "scipy"), ("cuda", "cuda"):
        graph = cgo.Graph(answers.path(50_000), backend=named)
        with answered_by(answerer):
            assert_same(ours.breadth_first_order(graph, 0)[0], range(50_000), np.int32)


def test_a_slower_card_saves_less(monkeypatch):
    size = costs.DISTANCES, 10**6, 10**7
    on_an_h100 = saving(*size)
    monkeypatch.setattr(costs, "slowness", lambda: 10)
    assert 0 < saving(*size) < on_an_h100


@pytest.mark.gpu
def test_scipy_answers_while_a_new_machine_compiles(tmp_path, monkeypatch):
    monkeypatch.setenv("CUPY_CACHE_DIR", str(tmp_path))
    code = """
        import scipy.sparse, cugraphops as cgo
        graph = scipy.sparse.random_array((200_000, 200_000), density=4e-5, rng=0)
        cgo.device_info()
        cgo.csgraph.dijkstra(graph, indices=0)
        print(*cgo.stats()["calls"], "being compiled" in str(cgo.report()))
    """
    assert run_python(code) == ["scipy", "True"]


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
