"""Putting our `csgraph` functions where other code finds SciPy's."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack
from types import ModuleType
from typing import Any

from scipy.sparse import csgraph as scipy_csgraph

from . import csgraph

# By id, since a module may hold objects that cannot be hashed.
_SCIPYS = {id(ours): getattr(scipy_csgraph, ours.__name__) for ours in csgraph._OURS}
_OURS = {id(_SCIPYS[id(ours)]): ours for ours in csgraph._OURS}

# This package and the modules that define SciPy's functions must go on calling those.
_LEFT_ALONE = ("cugraphops.", "scipy.sparse.csgraph._")


def _places(wanted: dict[int, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    """The globals of each loaded module that holds a wanted object, and its name there."""
    for module_name, module in sys.modules.copy().items():
        if issubclass(type(module), ModuleType) and not module_name.startswith(_LEFT_ALONE):
            names = object.__getattribute__(module, "__dict__")  # vars() would load a lazy module.
            yield from ((names, name) for name, held in names.copy().items() if id(held) in wanted)


def accelerate() -> AbstractContextManager[Any]:
    """Make `scipy.sparse.csgraph`, and every module that has imported from it, use our functions.

    Calling it again changes nothing. As a context manager it undoes its work on exit, in modules
    imported meanwhile too.

    >>> import scipy.sparse.csgraph
    >>> with cgo.accelerate():
    ...     scipy.sparse.csgraph.dijkstra is cgo.csgraph.dijkstra
    True
    >>> scipy.sparse.csgraph.dijkstra is cgo.csgraph.dijkstra
    False
    """
    ours_before = {(id(names), name) for names, name in _places(_SCIPYS)}
    is_outermost = scipy_csgraph.dijkstra is not csgraph.dijkstra
    for names, name in _places(_OURS):
        names[name] = _OURS[id(names[name])]

    def undo() -> None:
        for names, name in _places(_SCIPYS):
            if (id(names), name) not in ours_before:
                names[name] = _SCIPYS[id(names[name])]

    on_exit = ExitStack()
    if is_outermost:
        on_exit.callback(undo)
    return on_exit
