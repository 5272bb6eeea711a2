"""Putting the backend among NetworkX's priorities, and timing the calls that it leaves there."""

import sys
import threading
from collections.abc import Callable
from functools import wraps
from importlib.machinery import ModuleSpec
from time import perf_counter
from types import ModuleType
from typing import Any

from .._auto import ledger
from .info import HOMES, NAME

_GROUPS = ("algos", "generators")  # The second has the algorithms that return a graph.

_originals: dict[str, Callable[..., Any]] = {}  # Of the functions that are being timed.
_added_to: list[str] = []


class _Thread(threading.local):
    left: tuple[str, str] | None = None  # The function that we last left to NetworkX, and why.
    is_timing = False


_thread = _Thread()


def leave(name: str, why: str) -> str:
    _thread.left = name, why
    return why


def _dispatchers() -> dict[str, Any]:
    return sys.modules["networkx"].utils.backends._registered_algorithms


def original(name: str) -> Callable[..., Any]:
    """NetworkX's own code."""
    return _originals.get(name) or _dispatchers()[name].__wrapped__.orig_func


def _timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """A backend is not told when a call that it has declined ends."""

    @wraps(function)
    def timed(*args: Any, **kwargs: Any) -> Any:
        if _thread.is_timing:  # What NetworkX calls for itself is part of the outer call.
            return function(*args, **kwargs)
        left, _thread.left, _thread.is_timing = _thread.left, None, True
        started = perf_counter()
        try:
            result = function(*args, **kwargs)
        finally:
            _thread.left, _thread.is_timing = None, False
        why = left[1] if left and left[0] == name else "the backend 'networkx' was named"
        ledger.record((name, "networkx", why), perf_counter() - started)
        return result

    return timed


def _switch_on(nx: ModuleType) -> None:
    priorities = getattr(getattr(nx, "config", None), "backend_priority", None)
    if not hasattr(priorities, "algos") or NAME not in nx.utils.backends.backends:
        return  # NetworkX is too old, or this package is on the path without being installed.
    for group in _GROUPS:
        if NAME not in (listed := nx.config.backend_priority[group]):
            nx.config.backend_priority[group] = [*listed, NAME]
            _added_to.append(group)
    for name in HOMES.keys() & _dispatchers().keys() - _originals.keys():
        _originals[name] = original(name)
        _dispatchers()[name].__wrapped__.orig_func = _timed(name, _originals[name])


def _switch_off(nx: ModuleType) -> None:
    while _added_to:
        listed = nx.config.backend_priority[group := _added_to.pop()]
        nx.config.backend_priority[group] = [name for name in listed if name != NAME]
    while _originals:
        name, function = _originals.popitem()
        _dispatchers()[name].__wrapped__.orig_func = function


class _OnImport:
    """Waits among the finders, so that a script with no use for NetworkX never imports it."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != "networkx":
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (each.find_spec(name, path, target) for each in later if hasattr(each, "find_spec"))
        spec: Any = next(filter(None, specs), None)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def exec_module(module: ModuleType) -> None:
                execute(module)
                if module.__name__ == name and self in sys.meta_path:
                    _switch_on(module)

            spec.loader.exec_module = exec_module
        return spec


_on_import = _OnImport()


def switch(on: bool) -> None:
    sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not _on_import]
    if nx := sys.modules.get("networkx"):
        (_switch_on if on else _switch_off)(nx)
    elif on:
        sys.meta_path.insert(0, _on_import)
