"""What a forked child must renew, since it has none of its parent's other threads."""

import os
import threading
from collections.abc import Callable
from weakref import WeakSet


def in_each_child(renew: Callable[[], None]) -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=renew)


class Lock:
    """`with lock.held:` is re-entrant, and never waits for a thread that a fork left behind."""

    def __init__(self) -> None:
        self.held = threading.RLock()
        _locks.add(self)


def _renew_locks() -> None:
    for lock in _locks:
        lock.held = threading.RLock()


_locks: WeakSet[Lock] = WeakSet()
in_each_child(_renew_locks)
