"""Ten thousand mixed calls leave the GPU's, the pinned and the host's memory flat."""

import gc
import sys
import threading
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import cugraphops as cgo
from tests import calls, oracles

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's /proc")


def mixed_calls(backend, kept, jobs, count):
    """On graphs that last, on new ones, with bad input, and large enough for staged transfers."""
    for turn in range(count // len(calls.CALLS) + 1):
        job = jobs[turn % len(jobs)]
        graph = kept[job] if turn % 3 else job.graph(backend)
        for call in calls.CALLS.values():
            call(graph, job)
        with suppress(ValueError):
            cgo.bfs(graph, 0, barriers=[-1])
        if turn % 10 == 0:
            cgo.BitTensor.from_words(np.ones(3 << 20, np.uint32), (3 << 20, 32), backend=backend)


def held(backend):
    sys._clear_type_cache()  # It holds on to some thousands of names.
    gc.collect()
    resident_pages = int(Path("/proc/self/statm").read_text().split()[1])
    amounts = {"objects": sys.getallocatedblocks(), "resident": 4096 * resident_pages}
    if backend == "cuda":
        import cupy

        pool = cupy.get_default_memory_pool()
        amounts |= {"in use": pool.used_bytes(), "pooled": pool.total_bytes()}
    return amounts


def watch_pinned_memory():
    """A list of the sizes of the pinned blocks that are taken from the system from now on."""
    from cupy import cuda

    def allocate(size):
        sizes.append(size)
        return cuda.PinnedMemoryPointer(cuda.PinnedMemory(size), 0)

    sizes = []
    cuda.set_pinned_memory_allocator(cuda.PinnedMemoryPool(allocate).malloc)
    return sizes


def start_transfer_threads():
    """Their pool would otherwise grow at any time, whenever more of them happen to overlap."""
    from cugraphops._backends.cuda import transfers

    everyone = threading.Barrier(transfers._THREADS, timeout=60)

    def start(_):
        transfers.runtime.setDevice(0)
        transfers._stream(threading.get_ident(), 0)
        everyone.wait()

    list(transfers._workers.map(start, range(transfers._THREADS)))


def assert_flat(backend):
    pinned = watch_pinned_memory() if backend == "cuda" else []
    if backend == "cuda":
        start_transfer_threads()
    jobs = [calls.Job(seed, oracles.skewed(60, 200)) for seed in range(4)]
    kept = {job: job.graph(backend) for job in jobs}
    mixed_calls(backend, kept, jobs, 500)
    before = held(backend)
    mixed_calls(backend, kept, jobs, 10_000)
    growth = {name: amount - before[name] for name, amount in held(backend).items()}
    # One object lost by any one of the calls would make nearly 400.
    slack = {"objects": 300, "resident": 40 << 20, "in use": 0, "pooled": 1 << 20}
    assert all(amount <= slack[name] for name, amount in growth.items()), growth
    assert sum(pinned) < 33 << 20, pinned  # Eight staging chunks, and a few small blocks.


def test_memory_stays_flat(worker):
    """In a process of its own, in which nothing else allocates."""
    code = f"""
        from tests import conftest
        from tests.faults.test_long_runs import assert_flat
        assert_flat({worker!r})
        print("flat")
    """
    assert "flat" in oracles.run_python(code, Path(__file__).parents[2])
