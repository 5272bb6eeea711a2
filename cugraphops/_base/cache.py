"""What a graph or an operator builds on first use, and keeps."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from .forks import Lock

T = TypeVar("T")


def bytes_of(*values: object) -> int:
    return sum(getattr(value, "nbytes", 0) for value in values)


class Cache:
    """Values built once, on first use, however many threads ask.

    With an `owner`, the backend whose memory they take, `drop_idle` may give that memory back.
    They may also hold the arrays of `shared`, which dropping them would not free.
    """

    def __init__(self, owner: Any = None, shared: object = None) -> None:
        self._values: dict[Hashable, Any] = {}
        self._lock = Lock()
        self.users: list[None] = []  # One for each call under way. Appending is atomic.
        if owner is not None:
            _owners[self] = owner, shared

    def __contains__(self, key: Hashable) -> bool:
        return key in self._values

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

    def latest(
        self, name: Hashable, key: Hashable, build: Callable[[], T], settle: Callable[[], None]
    ) -> T:
        """As `get`, but of the values of one name only that of the latest key is kept."""
        held: dict[Hashable, T] = self.get(name, dict)
        if (value := held.get(key)) is None:
            held.clear()
            value = build()
            settle()
            held[key] = value
        return value

    def drop(self, settle: Callable[[], None]) -> None:
        """Forget the values, unless a call uses them. `settle` waits for the work of ended ones."""
        values, self._values = self._values, {}
        if self.users:  # Asked only now, so that no call can slip in between.
            self._values = values
        elif values:
            settle()


_owners: WeakKeyDictionary[Cache, tuple[Any, object]] = WeakKeyDictionary()


def _arrays_in(values: Iterable[Any], owner: Any) -> dict[int, Any]:
    """The owner's arrays by id, however deep in records, matrices and caches they lie."""
    found, seen, left = {}, {id(owner)}, list(values)
    while left:
        if id(value := left.pop()) not in seen:
            seen.add(id(value))
            if owner.holds(value):
                found[id(value)] = value
            elif not callable(value):
                fields = value if isinstance(value, dict) else getattr(value, "__dict__", {})
                left += value if isinstance(value, tuple) else fields.copy().values()
    return found


def freeable_bytes(caches: list[Cache], owner: Any) -> int:
    kept = _arrays_in((_owners[cache][1] for cache in caches), owner)
    return bytes_of(*(array for key, array in _arrays_in(caches, owner).items() if key not in kept))


def drop_idle(owner: Any, lacking: int) -> None:
    """Drop a backend's idle caches, if they hold as many bytes as are lacking."""
    caches = filter(None, (reference() for reference in _owners.keyrefs()))
    idle = [cache for cache in caches if _owners[cache][0] is owner and not cache.users]
    if freeable_bytes(idle, owner) >= lacking:
        for cache in idle:
            cache.drop(owner.synchronize_all)
