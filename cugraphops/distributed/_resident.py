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

from .._cache import Cache

_LEASE = "lease-"
_GRACE = 2  # Seconds. A cluster that closes with its client would log errors if evicted meanwhile.


class _Holder(WorkerPlugin):
    def __init__(self, value: Any) -> None:
        self._pickled = pickle.dumps(value, protocol=5)

    def setup(self, worker: Any) -> None:
        self._cache = Cache()

    def value(self) -> Any:
        """Loaded by the first task, since a long `setup` would stop the worker's heartbeat."""
        value = self._cache.get("value", lambda: pickle.loads(self._pickled))
        self._pickled = b""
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
        if name in self._scheduler.worker_plugins:
            with suppress(OSError):  # A worker that has gone holds nothing.
                await self._scheduler.unregister_worker_plugin(None, name)


def _identity(name: str, *needs: Any) -> str:
    return name


def place(client: Client, value: Any, *needs: Future) -> Future:
    """Send `value` to each worker. Its lease yields its name, and prolongs those that it needs."""
    name = f"cugraphops-{uuid4().hex}"
    client.register_plugin(_Evictor())
    lease = client.submit(_identity, name, *needs, key=_LEASE + name)
    client.register_plugin(_Holder(value), name=name)
    return lease


def name_of(lease: Future) -> str:
    return lease.key.removeprefix(_LEASE)


def fetch(name: str) -> Any:
    """The value that this task's worker holds."""
    return get_worker().plugins[name].value()
