"""Copies between host and GPU. Large ones go through pinned chunks, on several threads.

The driver copies pageable memory on one thread, at a fraction of what the link can carry.
"""

import os
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import cache

import cupy
import numpy as np
from cupy.cuda import runtime

from ..._base import stats
from ..._base.records import Array

_CHUNK = 4 << 20
_STAGED_FROM = 2 * _CHUNK
_THREADS = min(16, os.cpu_count() or 1)
_HUGE = 128 << 20  # Only such a download gains from more than eight, for its page faults.
# Starting threads and streams takes longer than copying some megabytes, so they are kept.
_workers = ThreadPoolExecutor(_THREADS, "cugraphops-transfers")


def synchronize() -> None:
    cupy.cuda.get_current_stream().synchronize()


@cache
def _stream(thread: int, device: int) -> cupy.cuda.Stream:
    return cupy.cuda.Stream(non_blocking=True)


def _worth_staging(nbytes: int) -> bool:
    # Python's thread pools refuse work once the main thread has ended.
    return nbytes >= _STAGED_FROM and threading.main_thread().is_alive()


@contextmanager
def _staged_copy(host: np.ndarray, on_card: Array, to_device: bool) -> Iterator[None]:
    """The copy runs beside the block, and is whole at its end."""
    host_bytes = host.reshape(-1).view(np.uint8)
    synchronize()  # The workers' streams do not wait for it.
    threads = _THREADS if host.nbytes >= _HUGE and not to_device else min(_THREADS, 8)
    chunk = min(_CHUNK, -(-host.nbytes // (threads * 4096)) * 4096)  # A share for each, in pages.
    # Each takes the next chunk, so that one that the system holds up delays no others.
    starts, abandoned = iter(range(0, host.nbytes, chunk)), threading.Event()

    def copy_share() -> None:
        runtime.setDevice(on_card.device.id)
        stream = _stream(threading.get_ident(), on_card.device.id)
        pinned = cupy.cuda.alloc_pinned_memory(_CHUNK)
        for start in starts:
            if abandoned.is_set():
                return
            part = host_bytes[start : start + chunk]
            stage = np.frombuffer(pinned, np.uint8, part.size)
            place = on_card.data + start
            if to_device:
                stage[:] = part
                place.copy_from_host_async(pinned.ptr, part.size, stream)
                stream.synchronize()
            else:
                place.copy_to_host_async(pinned.ptr, part.size, stream)
                stream.synchronize()
                part[:] = stage

    shares = [_workers.submit(copy_share) for _ in range(threads)]
    try:
        yield
        for share in shares:
            share.result()
    finally:
        abandoned.set()
        wait(shares)  # After an error or Ctrl-C too, so that nothing writes to a result later.


def _from_other_card(array: Array) -> Array:
    """Neither card's stream waits for the other's."""
    with array.device:
        whole = cupy.asarray(array, order="C")
        synchronize()
    moved = whole.copy()
    synchronize()
    return moved


def upload(array: Array) -> Array:
    """The array on the current device: itself if it is there, else a copy."""
    if isinstance(array, cupy.ndarray):
        return array if array.data.device_id == runtime.getDevice() else _from_other_card(array)
    host = np.asarray(array, order="C")
    on_card = cupy.empty(host.shape, host.dtype)
    if _worth_staging(host.nbytes):
        with _staged_copy(host, on_card, to_device=True):
            pass
    else:
        on_card.data.copy_from_host_async(host.ctypes.data, host.nbytes)
        synchronize()  # The caller may change its array next.
    stats.count("bytes_to_device", host.nbytes)
    return on_card


def download(array: Array) -> np.ndarray:
    stats.count("bytes_to_host", array.nbytes)
    if not _worth_staging(array.nbytes):
        return array.get()
    host = np.empty(array.shape, array.dtype)
    with array.device, _staged_copy(host, cupy.ascontiguousarray(array), to_device=False):
        return host


def download_each(pairs: Iterable[tuple[Array, np.ndarray]]) -> None:
    with ExitStack() as under_way:
        for on_card, host in pairs:
            under_way.close()
            stats.count("bytes_to_host", on_card.nbytes)
            if _worth_staging(on_card.nbytes):
                under_way.enter_context(_staged_copy(host, cupy.ascontiguousarray(on_card), False))
            else:
                on_card.get(out=host)
