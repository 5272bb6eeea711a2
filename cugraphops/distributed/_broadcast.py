"""Values that every worker holds, for as long as Dask knows of their lease.

Dask trims scattered data to one copy, which is lost with its worker. A worker plugin stays, and
also reaches workers that join or restart. The lease is a tiny task, so Dask's own reference
counts decide when the plugin goes, even if the client crashes.
"""

import pickle
from contextlib import suppress
from typing import Any
from uuid import uuid4

from dask.distributed import Client, Future, SchedulerPlugin, WorkerPlugin, get_worker

from .._base.cache import Cache

_LEASE = "lease-"
# A plugin must be under 4 GiB, and the scheduler copies it for all the workers at once.
_PIECE_BYTES = 1 << 25
_GRACE = 2  # Seconds. A cluster that closes with its client would log errors if evicted meanwhile.


class _Piece(WorkerPlugin):
    def __init__(self, pickled: bytes) -> None:
        self.pickled = pickled


class _Holder(_Piece):
    """A value's last piece, with the names of those before it."""

    def __init__(self, pickled: bytes, earlier: list[str]) -> None:
        super().__init__(pickled)
        self._earlier = earlier

    def setup(self, worker: Any) -> None:
        self._cache = Cache()

    def value(self) -> Any:
        """Loaded by the first task, since a long `setup` would stop the worker's heartbeat."""
        return self._cache.get("value", self._load)

    def _load(self) -> Any:
        pieces = [get_worker().plugins[name] for name in self._earlier]
        # Kept until it has loaded, so that a task can try again if the memory ran out.
        self.pickled = b"".join(piece.pickled for piece in [*pieces, self])
        for piece in pieces:
            piece.pickled = b""
        value, self.pickled = pickle.loads(self.pickled), b""
        return value


class _Evictor(SchedulerPlugin):
    name = "cugraphops"
    idempotent = True

    async def start(self, scheduler: Any) -> None:
        self._scheduler = scheduler

    def transition(self, key: Any, start: str, finish: str, *_: Any, **__: Any) -> None:
        if finish == "forgotten" and isinstance(key, str) and key.startswith(_LEASE):
            self._scheduler.loop.call_later(_GRACE, self._evict, key.removeprefix(_LEASE))

    async def _evict(self, name: str) -> None:
        for piece in [known for known in self._scheduler.worker_plugins if known.startswith(name)]:
            with suppress(OSError):  # A worker that has gone holds nothing.
                await self._scheduler.unregister_worker_plugin(None, piece)


def _identity(name: str, *needs: Any) -> str:
    return name


def place(client: Client, value: Any, *needs: Future) -> Future:
    """Send `value` to each worker. Its lease yields its name, and prolongs those that it needs."""
    name = f"cugraphops-{uuid4().hex}"
    client.register_plugin(_Evictor())
    lease = client.submit(_identity, name, *needs, key=_LEASE + name)
    pickled = pickle.dumps(value, protocol=5)
    *starts, last = range(0, len(pickled), _PIECE_BYTES)
    earlier = [f"{name}-{start}" for start in starts]
    for start, piece in zip(starts, earlier, strict=True):
        client.register_plugin(_Piece(pickled[start : start + _PIECE_BYTES]), name=piece)
    client.register_plugin(_Holder(pickled[last:], earlier), name=name)
    return lease


def name_of(lease: Future) -> str:
    return lease.key.removeprefix(_LEASE)


def fetch(name: str) -> Any:
    """The value that this task's worker holds."""
    return get_worker().plugins[name].value()
