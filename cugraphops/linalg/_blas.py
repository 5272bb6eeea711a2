"""Keeping the host's BLAS to one thread, while it has only small dense problems to solve.

Its threads spin while they wait for each other. On a busy host that took seven times a whole solve.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

from .._base.forks import Lock

_lock, _limit = Lock(), ExitStack()
_users: list[None] = []


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_thread() -> Iterator[None]:
    """The limit is the whole process's, so the last of several solves lifts it."""
    with _lock.held:
        if not _users:
            _limit.enter_context(_controller().limit(limits=1))
        _users.append(None)
    try:
        yield
    finally:
        with _lock.held:
            _users.pop()
            if not _users:
                _limit.close()
