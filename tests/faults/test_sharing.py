"""Threads that share a graph, processes that share a GPU, and forked children."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.oracles import run_python

ROOT = Path(__file__).parents[2]

# In a new process, so that loading the backend and compiling are among the first calls.
THREADS = """
    import contextlib, threading
    from concurrent.futures import ThreadPoolExecutor
    from tests import calls, conftest, oracles

    jobs = [calls.Job(seed, oracles.FAMILIES["skewed"]) for seed in range(3)]
    expected = [{{name: calls.expected(name, job) for name in calls.CALLS}} for job in jobs]
    together, graphs = threading.Barrier(8, timeout=120), {{}}

    def own_stream():
        if "{backend}" != "cuda":
            return contextlib.nullcontext()
        import cupy
        return cupy.cuda.Stream(non_blocking=True)

    def work(thread, job, wanted):
        with own_stream():
            try:
                graph = graphs.setdefault(job, job.graph("{backend}"))
            finally:
                together.wait()
            # Half of the threads ask for each cache at once, and half come to it later.
            for name in list(calls.CALLS)[:: -1 if thread % 2 else 1]:
                calls.assert_equal(calls.answer(name, graph, job), wanted[name])
        return "done"

    with ThreadPoolExecutor(8) as pool:
        for job, wanted in zip(jobs, expected):
            print(*pool.map(work, range(8), [job] * 8, [wanted] * 8))
"""


def test_eight_threads_share_a_graph(worker):
    assert run_python(THREADS.format(backend=worker), ROOT) == ["done"] * 24


@pytest.mark.gpu
def test_two_processes_share_the_gpu():
    with ThreadPoolExecutor(2) as pool:
        printed = pool.map(run_python, [THREADS.format(backend="cuda")] * 2, [ROOT] * 2)
        assert list(printed) == [["done"] * 24] * 2


FORKED = """
    import os, pickle, sys, warnings, numpy as np, cugraphops as cgo
    warnings.filterwarnings("ignore", category=DeprecationWarning)
    {parent}
    sys.stdout.flush()
    if os.fork() == 0:
        for call in {calls!r}:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                try:
                    print(eval(call))
                except cgo.BackendUnavailableError as error:
                    print("refused" if "spawn" in str(error) else error)
            print(*("warned" for warning in caught if "spawn" in str(warning.message)))
        sys.stdout.flush()
        os._exit(0)
    assert os.wait()[1] == 0
    print(*cgo.bfs(cgo.Graph.from_edges([0], [1]), 0))
"""
NEW_GRAPH = "cgo.Graph(np.eye(2)).backend"
NEW_GPU_GRAPH = "cgo.Graph(np.eye(2), backend='cuda').backend"


def in_child(parent, *calls):
    *printed, first, second = run_python(FORKED.format(parent=parent, calls=calls))
    assert (first, second) == ("0", "1")  # The parent is unharmed.
    return printed


def test_a_child_uses_its_parents_numpy_graph():
    parent = "g = cgo.Graph.from_edges([0, 1], [1, 2], backend='numpy'); cgo.bfs(g, 0)"
    assert in_child(parent, "cgo.bfs(g.T, 2).max()") == ["2"]


def test_a_child_does_not_wait_for_a_backend_that_its_parent_was_loading():
    parent = (
        "import threading, time; loading = threading.Event(); "
        "cgo.register_backend('slow', lambda: loading.set() or time.sleep(1) or cgo.Backend()); "
        "threading.Thread(target=cgo.Graph, args=[[[1]]], kwargs={'backend': 'slow'}).start(); "
        "loading.wait(); os.register_at_fork(after_in_child=lambda: __import__('signal').alarm(20))"
    )
    assert in_child(parent, "cgo.Graph([[1]], backend='numpy').n_edges") == ["1"]


def test_a_child_does_not_wait_for_edges_that_its_parent_was_reversing():
    parent = """
    import signal, threading, time
    class Slow(cgo.Backend):
        def transpose(self, graph):
            reversing.set(), time.sleep(0.5)
            return super().transpose(graph)
    cgo.register_backend("slow", Slow)
    g, reversing = cgo.Graph.from_edges([0], [1], backend="slow"), threading.Event()
    threading.Thread(target=cgo.bfs, args=[g.T, 1]).start()
    reversing.wait(), os.register_at_fork(after_in_child=lambda: signal.alarm(20))
    reversing.set = lambda: None
    """
    assert in_child(parent, "cgo.bfs(g.T, 1).max()") == ["1"]


@pytest.mark.gpu
def test_a_child_may_be_the_first_to_use_the_gpu():
    assert in_child("", NEW_GRAPH, "cgo.bfs(np.ones((2, 2)), 0).max()") == ["cuda", "1"]


@pytest.mark.gpu
def test_a_child_is_told_why_it_cannot_use_its_parents_gpu():
    parent = (
        "g = cgo.Graph.from_edges([0], [1]); t = cgo.BitTensor.zeros((2,)); "
        "op = cgo.CsrOperator(np.eye(2)); cgo.bfs(g, 0), op @ np.ones(2)"
    )
    refused = ["cgo.bfs(g, 0)", "pickle.dumps(g)", "t.count()", "op @ np.ones(2)", "op.to_scipy()"]
    refused += [NEW_GPU_GRAPH, "cgo.flow_step(cgo.Graph(np.eye(2), backend='numpy'), t)"]
    printed = in_child(parent, *refused, NEW_GRAPH, "cgo.device_info()")
    assert printed == ["refused"] * len(refused) + ["numpy", "warned", "None"]


@pytest.mark.gpu
def test_a_child_is_told_when_another_library_started_cuda():
    printed = in_child("import cupy; cupy.zeros(1).get()", NEW_GPU_GRAPH, NEW_GRAPH)
    assert printed == ["refused", "numpy", "warned"]
