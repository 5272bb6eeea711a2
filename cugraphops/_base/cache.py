"""What a graph or an operator builds on first use, and keeps."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from .forks import Lock

T = TypeVar("T")


def bytes_of(*values: object) -> int:
    return sum(getattr(value, "nbytes", 0) for value in values)


class Cache:
    """Values built once, on first use, however many threads ask.

    With an `owner`, the backend whose memory they take, `drop_idle` may give that memory back.
    """

    def __init__(self, owner: object = None) -> None:
        self._values: dict[Hashable, Any] = {}
        self._lock = Lock()
        self.users: list[None] = []  # One for each call under way. Appending is atomic.
        if owner is not None:
            _owners[self] = owner

    def __contains__(self, key: Hashable) -> bool:
        return key in self._values

    @property
    def nbytes(self) -> int:
        return bytes_of(*self._values.copy().values())

    def get(
        self, key: Hashable, build: Callable[[], T], settle: Callable[[], None] = lambda: None
    ) -> T:
        """`settle` waits for the device, so that no other stream sees a half-built value."""
        if key not in (values := self._values):
            with self._lock.held:
                if key not in (values := self._values):
                    value = build()
                    settle()
                    values[key] = value
        return values[key]

    def drop(self, settle: Callable[[], None]) -> None:
        """Forget the values, unless a call uses them. `settle` waits for the work of ended ones."""
        values, self._values = self._values, {}
        if self.users:  # Asked only now, so that no call can slip in between.
            self._values = values
        elif values:
            settle()


_owners: WeakKeyDictionary[Cache, object] = WeakKeyDictionary()


def drop_idle(owner: object, lacking: int, settle: Callable[[], None]) -> None:
    """Drop an owner's idle caches, if they hold as many bytes as are lacking."""
    caches = filter(None, (reference() for reference in _owners.keyrefs()))
    idle = [cache for cache in caches if _owners[cache] is owner and not cache.users]
    if bytes_of(*idle) >= lacking:
        for cache in idle:
            cache.drop(settle)
