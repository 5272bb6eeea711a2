"""A limit on the levels that the searches in a block may take, for callers with another way."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


class TooDeep(Exception):
    """A search has used up the levels that it was allowed."""


@dataclass
class Budget:
    levels: int

    def spend(self, levels: int, finished: bool) -> None:
        self.levels -= levels
        if self.levels <= 0 and not finished:
            raise TooDeep


current: ContextVar[Budget | None] = ContextVar("cugraphops_budget", default=None)


@contextmanager
def at_most(levels: int | None) -> Iterator[None]:
    token = current.set(None if levels is None else Budget(levels))
    try:
        yield
    finally:
        current.reset(token)
