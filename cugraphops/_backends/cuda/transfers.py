"""Copies between host and GPU. Large ones go through pinned chunks, on several threads.

The driver copies pageable memory on one thread, at a fraction of what the link can carry.
"""

import os
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import cache
from math import isqrt

import cupy
import numpy as np
from cupy.cuda import runtime

from ..._base import stats
from ..._base.cache import bytes_of
from ..._base.records import Array

_CHUNK = 4 << 20
_STAGED_UP, _STAGED_DOWN = 2 * _CHUNK, _CHUNK  # The least. Threads also share new pages' faults.
_THREADS = min(16, os.cpu_count() or 1)
# Starting threads and streams takes longer than copying some megabytes, so they are kept.
_workers = ThreadPoolExecutor(_THREADS, "cugraphops-transfers")


def synchronize() -> None:
    cupy.cuda.get_current_stream().synchronize()


@cache
def _stream(thread: int, device: int) -> cupy.cuda.Stream:
    return cupy.cuda.Stream(non_blocking=True)


def _worth_staging(nbytes: int, least: int = _STAGED_DOWN) -> bool:
    # Python's thread pools refuse work once the main thread has ended.
    return nbytes >= least and threading.main_thread().is_alive()


@contextmanager
def _staged_copies(pairs: list[tuple[Array, np.ndarray]], to_device: bool) -> Iterator[None]:
    """The copies run beside the block, and are whole at its end."""
    synchronize()  # The workers' streams do not wait for it.
    device, nbytes = pairs[0][0].data.device_id, sum(host.nbytes for _, host in pairs)
    threads = min(isqrt(3 * nbytes >> 20), _THREADS)  # Waking each takes a tenth of a millisecond.
    size = min(_CHUNK, -(-nbytes // (threads * 4096)) * 4096)  # A share for each, in pages.
    flat = [(on_card.data, host.reshape(-1).view(np.uint8)) for on_card, host in pairs]
    # Each takes the next chunk, so that one that the system holds up delays no others.
    chunks = iter([(data, host, at) for data, host in flat for at in range(0, host.size, size)])
    abandoned = threading.Event()

    def copy_share(stream: cupy.cuda.Stream) -> None:
        pinned = cupy.cuda.alloc_pinned_memory(_CHUNK)
        for data, host, start in chunks:
            if abandoned.is_set():
                return
            place, part = data + start, host[start : start + size]
            stage = np.frombuffer(pinned, np.uint8, part.size)
            if to_device:
                stage[:] = part
                place.copy_from_host_async(pinned.ptr, part.size, stream)
                stream.synchronize()
            else:
                place.copy_to_host_async(pinned.ptr, part.size, stream)
                stream.synchronize()
                part[:] = stage

    def help_out() -> None:
        runtime.setDevice(device)
        copy_share(_stream(threading.get_ident(), device))

    shares = [_workers.submit(help_out) for _ in range(threads - 1)]
    try:
        yield
        copy_share(cupy.cuda.get_current_stream())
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
    return _from_host([array])[0]


def upload_all(arrays: list[Array]) -> list[Array]:
    copies = iter(_from_host([each for each in arrays if not isinstance(each, cupy.ndarray)]))
    return [upload(each) if isinstance(each, cupy.ndarray) else next(copies) for each in arrays]


def _from_host(arrays: list[np.ndarray]) -> list[Array]:
    hosts = [np.asarray(array, order="C") for array in arrays]
    pairs = [(cupy.empty(host.shape, host.dtype), host) for host in hosts]
    if _worth_staging(nbytes := bytes_of(*hosts), _STAGED_UP):
        with _staged_copies(pairs, to_device=True):
            pass
    elif pairs:
        for on_card, host in pairs:
            on_card.data.copy_from_host_async(host.ctypes.data, host.nbytes)
        synchronize()  # The caller may change its arrays next.
    stats.count("bytes_to_device", nbytes)
    return [on_card for on_card, _ in pairs]


def download(array: Array) -> np.ndarray:
    stats.count("bytes_to_host", array.nbytes)
    if not _worth_staging(array.nbytes):
        return array.get()
    host = np.empty(array.shape, array.dtype)
    with array.device, _staged_copies([(cupy.ascontiguousarray(array), host)], to_device=False):
        return host


def download_each(pairs: Iterable[tuple[Array, np.ndarray]]) -> None:
    with ExitStack() as under_way:
        for on_card, host in pairs:
            under_way.close()
            stats.count("bytes_to_host", on_card.nbytes)
            if _worth_staging(on_card.nbytes):
                under_way.enter_context(
                    _staged_copies([(cupy.ascontiguousarray(on_card), host)], False)
                )
            else:
                on_card.get(out=host)
