"""What a forked child must renew, since it has none of its parent's other threads."""

import os
import threading
from collections.abc import Callable

_forks = 0  # Between the first process and this one.


def in_each_child(renew: Callable[[], None]) -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=renew)


class Lock:
    """`with lock.held:` is re-entrant, and never waits for a thread that a fork left behind."""

    def __init__(self) -> None:
        self._by_process: dict[int, threading.RLock] = {}

    @property
    def held(self) -> "threading.RLock":
        locks = self._by_process
        return locks.get(_forks) or locks.setdefault(_forks, threading.RLock())


def _count_fork() -> None:
    global _forks
    _forks += 1


in_each_child(_count_fork)
