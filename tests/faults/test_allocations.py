"""Memory runs out at each allocation of a call in turn."""

import gc
import re
import sys
import traceback
import weakref
from contextlib import contextmanager
from itertools import count

import numpy as np
import pytest

import cugraphops as cgo
from cugraphops._engines.bfs import search
from cugraphops._model.graph import views_of
from tests import calls, oracles
from tests.engines.tunings import register


class Countdown:
    """Says when the allocation with this number has come."""

    def __init__(self, number):
        self.left, self.callers = number, []

    def __call__(self):
        self.left -= 1
        if self.left == -1:
            self.callers = [frame.f_code for frame, _ in traceback.walk_stack(None)]
        return self.left == -1


@contextmanager
def failing_on_the_gpu(is_due):
    import cupy

    working = cupy.cuda.get_allocator()

    def allocate(size):
        if size and is_due():
            raise cupy.cuda.memory.OutOfMemoryError(size, 0)
        return working(size)

    with cupy.cuda.using_allocator(allocate):
        yield


@contextmanager
def failing_on_the_host(is_due):
    """NumPy's allocator cannot be replaced from Python, so its functions and methods fail."""

    def watch(frame, event, function):
        if event == "c_call" and frame.f_globals["__name__"].startswith("cugraphops"):
            of_numpy = function.__module__ == "numpy" or isinstance(function.__self__, np.ndarray)
            if of_numpy and is_due():
                raise MemoryError

    sys.setprofile(watch)
    try:
        yield
    finally:
        sys.setprofile(None)


def failures(name, backend, failing):
    """Yield the message of each failure, once its graph has answered rightly and been dropped."""
    job = calls.usual_job()
    expected = calls.expected(name, job)
    for number in count():
        graph, countdown, message = job.graph(backend), Countdown(number), None
        try:
            with failing(countdown):
                found = calls.answer(name, graph, job)
        except MemoryError as error:
            message, found = str(error), calls.answer(name, graph, job)
        calls.assert_equal(found, expected)
        if countdown.left >= 0:
            assert number > 0
            return
        if message is None:  # A search on the GPU does without its reversed edges.
            assert failing is failing_on_the_gpu
            assert search._let_pull.__code__ in countdown.callers
            continue
        edges = weakref.ref(views_of(graph).stored)
        del graph
        assert edges() is None  # At once, with no cycle through the error's frames.
        yield message


@pytest.mark.gpu
@pytest.mark.parametrize("backend", ["cuda", "prepared"])
@calls.each_call
def test_on_the_gpu(name, backend):
    import cupy

    register("prepared")
    pool = cupy.get_default_memory_pool()
    gc.collect()
    before = pool.used_bytes()
    for message in failures(name, backend, failing_on_the_gpu):
        assert re.search(r"[\d,]+ (are|bytes) free; free some", message)
        assert pool.used_bytes() <= before


@calls.each_call
def test_on_the_host(name):
    messages = list(failures(name, "subclass", failing_on_the_host))
    assert any(re.search(r"[\d,]+ bytes free; free some", message) for message in messages)


@pytest.mark.gpu
def test_pinned_memory(monkeypatch):
    import cupy

    def refuse(size):
        raise cupy.cuda.runtime.CUDARuntimeError(2)

    graph = cgo.Graph.from_edges([0], [4_000_000], backend="cuda")
    with monkeypatch.context() as patch, oracles.refused("pinned", error=MemoryError):
        patch.setattr(cupy.cuda, "alloc_pinned_memory", refuse)
        cgo.bfs(graph, 0)
    assert np.flatnonzero(cgo.bfs(graph, 0) >= 0).tolist() == [0, 4_000_000]
