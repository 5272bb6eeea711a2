"""Keeping within each worker's `memory_limit`. Dask would kill one after another, in silence."""

from dataclasses import replace
from sys import maxsize
from typing import Any

from .._backends.backend import Backend
from .._base.errors import WORTH_CHECKING, out_of_memory
from .._model.graph import Graph, assemble, views_of

_CHUNK_BYTES = 1 << 27  # Dask's own default.
_CHUNKS_PER_THREAD = 8  # Room for the chunk in hand, its copies, and those that await their use.
_FATAL_SHARE = 0.95  # Of the limit, at which Dask by default kills a worker.


def _limit_and_threads(dask_worker: Any) -> tuple[int, int]:
    return dask_worker.memory_manager.memory_limit or maxsize, dask_worker.state.nthreads


class Limits:
    """What the workers of a cluster allow a lazy array's chunks."""

    def __init__(self, client: Any) -> None:
        self._workers = list(client.run(_limit_and_threads).values())

    @property
    def chunk_bytes(self) -> int:
        shares = (limit // (_CHUNKS_PER_THREAD * threads) for limit, threads in self._workers)
        return min([_CHUNK_BYTES, *shares])

    def require(self, chunk_bytes: int) -> None:
        if chunk_bytes > (least := min((limit for limit, _ in self._workers), default=maxsize)):
            raise MemoryError(
                f"a chunk needs {chunk_bytes:,} bytes and a worker's memory_limit is {least:,}; "
                "pass a smaller batch_size, or raise the limit"
            )


class _WithinLimit(Backend):
    """The NumPy backend, whose batches would else be cut to fit the whole machine."""

    def __init__(self, host: Backend, worker: Any) -> None:
        self._host, self._worker = host, worker

    def _room(self) -> int:
        limit, _ = _limit_and_threads(self._worker)
        return max(0, int(_FATAL_SHARE * limit) - self._worker.monitor.get_process_memory())

    def free_bytes(self) -> int:
        """One thread's share, since all may be sizing their batches now."""
        return min(self._host.free_bytes(), self._room()) // self._worker.state.nthreads

    def require(self, needed: int, what: str, remedy: str = "free some, or split the work") -> None:
        self._host.require(needed, what, remedy)
        if needed > WORTH_CHECKING and needed > (room := self._room()):
            raise out_of_memory(what, needed, room, "raise the workers' memory_limit")


def within_limit(graph: Graph, worker: Any) -> Graph:
    """The graph with the same views. The limit does not bear on a GPU's memory."""
    if type((views := views_of(graph)).backend) is not Backend:
        return graph
    return assemble(replace(views, backend=_WithinLimit(views.backend, worker)), graph.kind_names)
