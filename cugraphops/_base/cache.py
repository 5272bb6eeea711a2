"""What a graph or an operator builds on first use, and keeps."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from .forks import Lock

T = TypeVar("T")


class Cache:
    """Values built once, on first use, however many threads ask."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}
        self._lock = Lock()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._values

    def get(
        self, key: Hashable, build: Callable[[], T], settle: Callable[[], None] = lambda: None
    ) -> T:
        """`settle` waits for the device, so that no other stream sees a half-built value."""
        if key not in self._values:
            with self._lock.held:
                if key not in self._values:
                    value = build()
                    settle()
                    self._values[key] = value
        return self._values[key]
