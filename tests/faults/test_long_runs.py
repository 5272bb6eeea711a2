"""Ten thousand mixed calls leave the GPU's, the pinned and the host's memory flat."""

import gc
import sys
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


@pytest.fixture
def pinned_sizes(worker):
    """The sizes of the pinned blocks that are taken from the system during the test."""
    sizes = []
    if worker != "cuda":
        yield sizes
        return
    import cupy
    from cupy.cuda import PinnedMemory, PinnedMemoryPointer, PinnedMemoryPool

    def allocate(size):
        sizes.append(size)
        return PinnedMemoryPointer(PinnedMemory(size), 0)

    cupy.cuda.set_pinned_memory_allocator(PinnedMemoryPool(allocate).malloc)
    yield sizes
    cupy.cuda.set_pinned_memory_allocator(cupy.get_default_pinned_memory_pool().malloc)


def test_memory_stays_flat(worker, pinned_sizes):
    jobs = [calls.Job(seed, oracles.skewed(60, 200)) for seed in range(4)]
    kept = {job: job.graph(worker) for job in jobs}
    mixed_calls(worker, kept, jobs, 500)
    before = held(worker)
    mixed_calls(worker, kept, jobs, 10_000)
    after = held(worker)
    # One object lost by any one of the calls would make over 500.
    slack = {"objects": 400, "resident": 48 << 20, "in use": 0, "pooled": 1 << 20}
    assert {
        name: after[name] - was for name, was in before.items() if after[name] > was + slack[name]
    } == {}
    assert sum(pinned_sizes) < 33 << 20  # Eight staging chunks, and a few small blocks.
