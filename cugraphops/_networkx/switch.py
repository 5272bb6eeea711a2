"""Putting the backend among NetworkX's priorities, with a short cut past its dispatcher."""

import sys
from time import perf_counter
from types import ModuleType
from typing import Any

from .._base.imports import AfterImport
from . import leaving
from .info import HOMES, NAME
from .interface import calls

_GROUPS = ("algos", "generators")  # The second has the algorithms that return a graph.

_added_to: list[str] = []


def _with_short_cut(nx: ModuleType) -> type:
    """NetworkX's class of dispatchers, for when it has only us and itself to choose from.

    Its own way takes longer than a tiny call, and never tells us how long a declined call took.
    """
    plain = nx.utils.backends._dispatchable

    def call(self: Any, /, *args: Any, backend: Any = None, **kwargs: Any) -> Any:
        if backend is None and args and getattr(args[0], "__networkx_backend__", "") == "networkx":
            priorities = nx.config.backend_priority
            usual = priorities.generators if self._returns_graph else priorities.algos
            if priorities.get(self.name, usual) == [NAME]:
                asked = self.name, self.orig_func, args, kwargs
                if leaving.thread.is_in_networkx:
                    return self.orig_func(*args, **kwargs)
                # Before 3.7, NetworkX has no code of its own for Leiden's method.
                if leaving.is_tiny(args[0]) and self.name != "leiden_communities":
                    return leaving.leave(*asked, leaving.SMALL, perf_counter())
                return calls().answer_or_leave(*asked)
        return plain.__call__(self, *args, backend=backend, **kwargs)

    return type(plain.__name__, (plain,), {"__call__": call, "__doc__": vars(plain)["__doc__"]})


def _dispatch_by(nx: ModuleType, kind: type) -> None:
    for name, function in nx.utils.backends._registered_algorithms.items():
        if name in HOMES:
            function.__wrapped__.__class__ = kind


def _knows_us(nx: ModuleType) -> bool:
    """Not if it is too old, or if this package is on the path without being installed."""
    priorities = getattr(getattr(nx, "config", None), "backend_priority", None)
    return hasattr(priorities, "algos") and NAME in nx.utils.backends.backends


def _switch_on(nx: ModuleType) -> None:
    for group in _GROUPS:
        if NAME not in (listed := nx.config.backend_priority[group]):
            nx.config.backend_priority[group] = [*listed, NAME]
            _added_to.append(group)
    _dispatch_by(nx, _with_short_cut(nx))


def _switch_off(nx: ModuleType) -> None:
    while _added_to:
        listed = nx.config.backend_priority[group := _added_to.pop()]
        nx.config.backend_priority[group] = [name for name in listed if name != NAME]
    _dispatch_by(nx, nx.utils.backends._dispatchable)


def _switch_on_if_known(nx: ModuleType) -> None:
    if _knows_us(nx):
        _switch_on(nx)


# So that a script with no use for NetworkX never imports it.
_on_import = AfterImport(lambda name: name == "networkx", _switch_on_if_known)


def switch(on: bool) -> None:
    nx = sys.modules.get("networkx")
    _on_import.switch(on and not nx)
    if nx and _knows_us(nx):
        (_switch_on if on else _switch_off)(nx)
