"""Ways to measure a call. Times are in milliseconds."""

import statistics
import time
import tracemalloc
from collections.abc import Callable
from typing import Any

import cugraphops as cgo

from .workloads import ON_GPU, xp

BACK_TO_BACK = 20


def wait() -> None:
    if ON_GPU:
        xp.cuda.get_current_stream().synchronize()


def once(call: Callable[[], Any]) -> tuple[float, Any]:
    """The wall-clock time of one call, and its result."""
    wait()
    start = time.perf_counter()
    result = call()
    wait()
    return 1e3 * (time.perf_counter() - start), result


def of_scipy(call: Callable[[], Any]) -> tuple[float, Any]:
    """The same for a call that takes long, and must leave the GPU alone."""
    with cgo.use_backend("numpy"):
        return once(call)


def median(call: Callable[[], Any], rounds: int) -> float:
    return statistics.median(once(call)[0] for _ in range(rounds))


def in_turns(first: Callable[[], Any], second: Callable[[], Any], rounds: int) -> list[float]:
    """The medians of two calls that may differ by less than the machine drifts."""
    times = [(once(first)[0], once(second)[0]) for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def back_to_back(call: Callable[[], Any]) -> float:
    """The time per call in a run of them, by CUDA events where there is a GPU."""
    call()
    if not ON_GPU:
        return median(call, 3)
    start, end, times = xp.cuda.Event(), xp.cuda.Event(), []
    for _ in range(3):
        start.record()
        for _ in range(BACK_TO_BACK):
            call()
        end.record()
        end.synchronize()
        times.append(xp.cuda.get_elapsed_time(start, end) / BACK_TO_BACK)
    return statistics.median(times)


def peak_bytes(call: Callable[[], Any], on_gpu: bool = ON_GPU) -> int:
    """The most memory that the call holds at once, its result included."""
    if not on_gpu:
        tracemalloc.start()
        call()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak
    pool = xp.get_default_memory_pool()
    used = [pool.used_bytes()]

    class Watcher(xp.cuda.MemoryHook):
        def malloc_postprocess(self, **details: Any) -> None:
            used.append(pool.used_bytes())

    with Watcher():
        call()
    return max(used) - used[0]
