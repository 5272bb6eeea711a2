"""The registry of backends, and the choice among them."""

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.metadata import entry_points

from .._base.errors import BackendUnavailableError
from .._base.forks import Lock, in_each_child
from .._base.messages import Option, PythonOnly, message_of
from .backend import Backend
from .cuda import discovery

_BUILT_IN = ("auto", "cuda", "numpy")
_ENTRY_POINTS = "cugraphops.backends"


def _load_cuda() -> Backend:
    discovery.require_cuda()
    from .cuda.runtime import CudaBackend

    return CudaBackend()


_factories: dict[str, Callable[[], Backend]] = {"cuda": _load_cuda, "numpy": Backend}
_loaded: dict[str, Backend] = {}
_lock = Lock()
_chosen: ContextVar[str | None] = ContextVar("cugraphops_backend", default=None)


def _after_fork() -> None:
    """A child must choose anew, since it cannot use its parent's GPU."""
    discovery.note_fork()
    for name in ("auto", "cuda"):
        _loaded.pop(name, None)


in_each_child(_after_fork)


def _known_names() -> list[str]:
    return list(dict.fromkeys([*_factories, *sorted(entry_points(group=_ENTRY_POINTS).names)]))


def _create(name: str) -> Backend:
    if name not in _factories and name not in _known_names():
        ways = Option("backend") + PythonOnly(", use_backend()") + " or CUGRAPHOPS_BACKEND"
        known = ["auto", *_known_names()]
        raise ValueError(f"backend {name!r} is unknown; set " + ways + f" to one of {known}")
    try:
        factory = _factories.get(name) or entry_points(group=_ENTRY_POINTS)[name].load()
        backend = factory()
    except BackendUnavailableError:
        raise
    except Exception as error:
        raise BackendUnavailableError(
            f"backend {name!r} cannot be loaded ({error}); reinstall the package that provides it"
        ) from error
    if not isinstance(backend, Backend):
        raise TypeError(f"backend {name!r} made {backend!r}; its factory must return a Backend")
    backend.name = name
    return backend


def _automatic() -> Backend:
    try:
        return _load("cuda")
    except BackendUnavailableError as error:
        if discovery.has_gpu():
            message = "cugraphops is using the CPU: " + message_of(error)
            warnings.warn(message, RuntimeWarning, stacklevel=6)
        return _load("numpy")


def _load(name: str) -> Backend:
    if name not in _loaded:
        with _lock.held:
            if name not in _loaded:
                _loaded[name] = _automatic() if name == "auto" else _create(name)
    return _loaded[name]


def default_name() -> str:
    return _chosen.get() or os.environ.get("CUGRAPHOPS_BACKEND") or "auto"


def is_loaded(name: str) -> bool:
    return name in _loaded


def select(name: str | None) -> Backend:
    """The backend for a new object that was given `backend=name`."""
    if name is None:
        name = default_name()
    if not isinstance(name, str):
        raise TypeError(f"backend is {name!r}; pass a name such as 'cuda' or 'numpy'")
    return _load(name).bind()


@contextmanager
def use_backend(name: str) -> Iterator[None]:
    """Set the default backend of this thread or task for the length of a `with` block.

    An object that is created in the block uses this backend, unless it is given `backend=`, and
    it keeps the backend after the block has ended. The innermost block decides, and it overrides
    the environment variable `CUGRAPHOPS_BACKEND`.

    Parameters
    ----------
    name : str
        `"cuda"`, `"numpy"`, `"auto"`, or the name of a registered backend.

    Yields
    ------
    None
        The block receives no value.

    Raises
    ------
    ValueError
        If no backend has this name.
    TypeError
        If `name` is not a string, or if its factory does not return a `Backend`.
    BackendUnavailableError
        If the backend cannot run on this machine.

    Examples
    --------
    >>> with cgo.use_backend("numpy"):
    ...     cgo.Graph.from_edges([0], [1]).backend
    'numpy'
    """
    select(name)
    token = _chosen.set(name)
    try:
        yield
    finally:
        _chosen.reset(token)


def register_backend(name: str, factory: Callable[[], Backend]) -> None:
    """Add a backend, or replace one that was added before.

    Parameters
    ----------
    name : str
        The name by which `backend=`, `use_backend` and `CUGRAPHOPS_BACKEND` choose it.
    factory : callable
        A function or class that takes no arguments and returns a `Backend`. It is called when
        `name` is first used, and its result is kept. It should raise `BackendUnavailableError`
        if the backend cannot run on this machine.

    Raises
    ------
    TypeError
        If `name` is not a string, or if `factory` cannot be called.
    ValueError
        If `name` is empty, or is one of the built-in `"auto"`, `"cuda"` and `"numpy"`.

    Examples
    --------
    >>> cgo.register_backend("mine", cgo.Backend)
    >>> cgo.Graph.from_edges([0], [1], backend="mine").backend
    'mine'
    """
    if not isinstance(name, str) or not callable(factory):
        raise TypeError(f"name is {name!r} and factory {factory!r}; pass a string and a callable")
    if not name or name in _BUILT_IN:
        raise ValueError(f"name {name!r} is reserved; choose one other than {list(_BUILT_IN)}")
    with _lock.held:
        _factories[name] = factory
        _loaded.pop(name, None)


def _works(name: str) -> bool:
    try:
        _load(name)
    except BackendUnavailableError:
        return False
    return True


def available_backends() -> list[str]:
    """List the backends that can run on this machine.

    Each backend is loaded to find that out, so this call starts CUDA if there is a GPU.

    Returns
    -------
    list of str
        The names of the built-in, registered and installed backends that work. The list always
        has `"numpy"`. It never has `"auto"`, which only chooses among the others.

    Raises
    ------
    TypeError
        If the factory of a registered backend does not return a `Backend`.

    Examples
    --------
    >>> "numpy" in cgo.available_backends()
    True
    """
    return [name for name in _known_names() if _works(name)]


def device_info() -> discovery.DeviceInfo | None:
    """Describe the current GPU.

    Returns
    -------
    DeviceInfo or None
        None if there is no usable GPU. Otherwise a record with the attributes `name`,
        `compute_capability` as (major, minor), `multiprocessors`, `warp_size`,
        `max_threads_per_block`, and `total_memory` and `free_memory` in bytes.

    Examples
    --------
    >>> info = cgo.device_info()
    >>> info is None or info.warp_size == 32
    True
    """
    return discovery.describe() if _works("cuda") else None
