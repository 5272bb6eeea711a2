"""A backend is a runtime, which holds arrays, and the operations that are registered on it."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, cast

import numpy as np

from .._base.cache import drop_idle
from .._base.errors import WORTH_CHECKING, out_of_memory
from .._base.records import Array, Csr
from . import host_memory

P = ParamSpec("P")
R = TypeVar("R")
B = TypeVar("B", bound="Backend")


class Backend:
    """The operations behind the public API. Provisional: it may change between releases.

    This class is itself the `"numpy"` backend. Subclass it, override what you can speed up, and
    pass the subclass to `register_backend`. Arguments arrive validated and must not be modified.
    Arrays belong to `xp` unless a method says otherwise. "Rows" are C-ordered uint32 arrays with a
    row per node, in which lane `b` is bit `b % 32` of word `b // 32`.

    An operation's first parameter is the backend, as `self` is. A `Csr` has the arrays `indptr`
    and `indices`, and `weights` and `kinds` or None. `Edges` has the `Csr` `outgoing`, and
    `incoming()` gives its reverse. `Rules` has `allow`, `barriers` and `max_depth`, or None.

    Examples
    --------
    >>> class Chatty(cgo.Backend):
    ...     def search(self, edges, sources, rules):
    ...         print("searching", edges.outgoing.n_rows, "nodes")
    ...         return super().search(edges, sources, rules)
    >>> cgo.register_backend("chatty", Chatty)
    >>> cgo.bfs(cgo.Graph.from_edges([0], [1], backend="chatty"), 0).tolist()
    searching 2 nodes
    [0, 1]
    """

    __module__ = "cugraphops"

    name = "numpy"  # The dispatcher replaces it with the registered name.
    xp: Any = np
    on_gpu = False  # Whether `xp` is CuPy.
    batch_sources = 256  # The most sources that one search of many should carry.

    def slowness(self, float64_share: float) -> float:
        """Its time over that of an H100 which uses this share of its float64 rate."""
        return 1

    def get_head_start(self) -> None:
        """Begin to prepare in the background, if that is needed. Others can answer meanwhile."""

    def is_warming_up(self) -> bool:
        """Whether it is still preparing in the background, so that a call would have to wait."""
        return False

    def bind(self) -> "Backend":
        """The instance that a new object keeps, such as one tied to the current device."""
        return self

    def activate(self) -> AbstractContextManager[Any]:
        """A context that surrounds all work on this backend's arrays."""
        return host_memory.explained()

    def synchronize(self) -> None:
        """Wait for the work that this thread has enqueued so far."""

    def synchronize_all(self) -> None:
        """Wait for the work that any thread has enqueued so far."""
        self.synchronize()

    def free_bytes(self) -> int:
        """The memory left for new arrays."""
        return host_memory.free_bytes()

    def has_room(self, needed: int) -> bool:
        """Whether so many bytes are free, for work that could be done elsewhere."""
        return needed <= WORTH_CHECKING or needed <= self.free_bytes()

    def require(self, needed: int, what: str, remedy: str = "free some, or split the work") -> None:
        """Raise MemoryError, before `what` allocates anything, if so many bytes cannot be had.

        The cached views of idle graphs count as free, and are dropped if that makes enough room.
        """
        if needed > WORTH_CHECKING and needed > (free := self.free_bytes()):
            drop_idle(self, needed - free)
            if needed > (free := self.free_bytes()):
                raise out_of_memory(what, needed, free, remedy)

    def holds(self, value: Any) -> bool:
        """Whether `value` is an array that this backend can work on where it lies."""
        return isinstance(value, self.xp.ndarray)

    def upload(self, array: Array) -> Array:
        """A host array as one of `xp`, which may share its memory."""
        return array

    def upload_all(self, arrays: list[Array]) -> list[Array]:
        """`upload` for several, which may be faster at once."""
        return list(map(self.upload, arrays))

    def download(self, array: Array) -> np.ndarray:
        """An array of `xp` as a host array, which may share its memory."""
        return array

    def download_each(self, pairs: Iterable[tuple[Array, np.ndarray]]) -> None:
        """Copy arrays of `xp` into C-ordered host arrays, perhaps while the next pair is made."""
        for array, out in pairs:
            out[...] = self.download(array)

    def sparse_array(self, matrix: Csr) -> Any:
        """`matrix` as a `csr_array` of the sparse library that goes with `xp`."""
        return matrix.as_scipy(cast(Array, matrix.weights))


class Operation(Generic[P, R]):
    """Declares an operation by its NumPy version, which becomes a method of `Backend`.

    Calling it runs the version of the backend that is its first argument.
    """

    def __init__(self, in_numpy: Callable[Concatenate[Backend, P], R]) -> None:
        self.name, self.in_numpy = in_numpy.__name__, in_numpy
        if getattr(Backend, self.name, in_numpy).__module__ != in_numpy.__module__:
            raise TypeError(f"Backend already has a {self.name}; give the operation another name")
        setattr(Backend, self.name, in_numpy)

    def on(self, backend: type[B]) -> Callable[[Callable[Concatenate[B, P], R]], None]:
        """A decorator that registers a backend's own version."""
        return lambda version: setattr(backend, self.name, version)

    def __call__(self, backend: Backend, /, *arguments: P.args, **options: P.kwargs) -> R:
        return getattr(backend, self.name)(*arguments, **options)
