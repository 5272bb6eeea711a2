"""A limit on the levels that each search in a block may take, for callers with another way."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class TooDeep(Exception):
    """A search has used up the levels that it was allowed."""


_level_limit: ContextVar[int | None] = ContextVar("cugraphops_level_limit", default=None)


@contextmanager
def at_most(levels: int | None) -> Iterator[None]:
    token = _level_limit.set(levels)
    try:
        yield
    finally:
        _level_limit.reset(token)


def is_limited() -> bool:
    return _level_limit.get() is not None


def capped(stop: int) -> int:
    """The level at which a launch must stop, to learn that it is over the limit."""
    limit = _level_limit.get()
    return stop if limit is None else min(stop, limit + 1)


def check(level: int) -> None:
    """Give up an unfinished search that has come this far, if that is over the limit."""
    if (limit := _level_limit.get()) is not None and level > limit:
        raise TooDeep
