"""The views that algorithms ask a graph for, and giving their memory back."""

import numpy as np
import pytest

import cugraphops as cgo
from cugraphops._base.cache import freeable_bytes
from cugraphops._model.graph import views_of
from tests import calls, oracles

EDGES = [(0, 2, 5.0), (0, 1, 3.0), (0, 2, 4.0), (1, 1, 7.0), (2, 0, 1.0)]
REVERSE = [(0, 2, 1.0), (1, 0, 3.0), (1, 1, 7.0), (2, 0, 5.0), (2, 0, 4.0)]
FORMS = {
    "as stored": ({}, EDGES),
    "reversed": ({"reverse": True}, REVERSE),
    "without loops": ({"loops": False}, [edge for edge in EDGES if edge[0] != edge[1]]),
    "lightest": ({"merge": "min"}, [(0, 1, 3.0), (0, 2, 4.0), (1, 1, 7.0), (2, 0, 1.0)]),
    "summed": ({"merge": "sum"}, [(0, 1, 3.0), (0, 2, 9.0), (1, 1, 7.0), (2, 0, 1.0)]),
    "symmetric": (
        {"symmetric": True, "loops": False, "merge": "min"},
        [(0, 1, 3.0), (0, 2, 4.0), (0, 2, 1.0), (1, 0, 3.0), (2, 0, 1.0), (2, 0, 4.0)],
    ),
}


def graph():
    tails, heads, weights = zip(*EDGES, strict=True)
    return cgo.Graph.from_edges(tails, heads, weights=np.float32(weights))


def listed(rows):
    tails = np.arange(rows.n_rows).repeat(np.diff(rows.indptr.tolist()))
    return list(zip(tails.tolist(), rows.indices.tolist(), rows.weights.tolist(), strict=True))


@oracles.each("form", FORMS)
def test_a_view_has_its_form_and_is_built_once(backend, form):
    options, expected = form
    views = views_of(graph())
    with views.activate():
        assert listed(views.rows(weighted=True, **options)) == expected
        assert views.rows(**options) is views.rows(**options)
        assert views.rows(**options).weights is None


def test_the_transpose_shares_the_views_and_keeps_the_weights(backend):
    views = views_of(graph())
    with views.activate():
        assert views.T.rows(weighted=True) is views.rows(weighted=True, reverse=True)
        assert views.degrees().tolist() == views.T.degrees(reverse=True).tolist() == [3, 1, 1]
        assert views.T.degrees().tolist() == [1, 2, 2]


@pytest.fixture
def short_of_memory(monkeypatch):
    """A function that asks a graph's backend for so many bytes more than are free."""

    def ask(graph, lacking):
        backend, free = views_of(graph).backend, 1 << 40
        with monkeypatch.context() as patch, pytest.raises(MemoryError):
            patch.setattr(type(backend), "free_bytes", lambda self: free)
            backend.require(free + lacking, "the test")

    return ask


def cached_bytes(graph):
    views = views_of(graph)
    return freeable_bytes([views.weighted_cache, views.structure_cache], views.backend)


@calls.each_call
def test_answers_are_the_same_after_the_views_are_dropped(worker, name, short_of_memory):
    job = calls.usual_job()
    graph = job.graph()
    before = calls.answer(name, graph, job)
    cgo.bfs(graph.T, 0)
    assert cached_bytes(graph)
    short_of_memory(graph, 1)
    assert not cached_bytes(graph)
    calls.assert_equal(calls.answer(name, graph, job), before)


def test_only_what_a_view_adds_counts_as_its_memory(backend):
    g = cgo.Graph(np.ones((3, 3)))
    with (views := views_of(g)).activate():
        views.rows(weighted=True, merge="min")
        assert cached_bytes(g) == 0
        views.rows(reverse=True)
    assert cached_bytes(g) == 4 * (4 + 9)


def test_views_stay_if_they_are_in_use_or_too_small_to_help(backend, short_of_memory):
    cgo.bfs((g := graph()).T, 0)
    with views_of(g).activate():
        short_of_memory(g, 1)
    short_of_memory(g, 1 << 40)
    assert cached_bytes(g)


def test_the_memory_of_idle_views_lets_a_call_through(monkeypatch):
    g = cgo.Graph.from_edges([0], [1], n_nodes=20_000_000, backend="numpy")
    views_of(g).edges().incoming()
    monkeypatch.setattr(cgo.Backend, "free_bytes", lambda self: 350_000_000 - cached_bytes(g))
    assert cgo.BitTensor.zeros((10_000_000, 256), backend="numpy").shape == (10_000_000, 256)
    assert not cached_bytes(g)
