"""A limit on the levels that each search in a block may take, for callers with another way."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class TooDeep(Exception):
    """A search has used up the levels that it was allowed."""


level_limit: ContextVar[int | None] = ContextVar("cugraphops_level_limit", default=None)


@contextmanager
def at_most(levels: int | None) -> Iterator[None]:
    token = level_limit.set(levels)
    try:
        yield
    finally:
        level_limit.reset(token)
