"""Putting our functions where other code finds SciPy's, and before NetworkX's."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager
from types import ModuleType
from typing import Any

from scipy.sparse import csgraph as scipy_csgraph
from scipy.sparse import linalg as scipy_linalg

from . import csgraph, linalg
from ._base.forks import Lock
from ._networkx import switch as networkx_backend
from .linalg import _matmul

# By id, since a module may hold objects that cannot be hashed.
_MODULES = ((csgraph._OURS, scipy_csgraph), (linalg._OURS, scipy_linalg))
_SCIPYS = {id(f): getattr(theirs, f.__name__) for ours, theirs in _MODULES for f in ours}
_OURS = {id(_SCIPYS[id(f)]): f for ours, _ in _MODULES for f in ours}

# This package and the modules that define SciPy's functions must go on calling those.
_LEFT_ALONE = ("cugraphops.", "scipy.sparse.csgraph._", "scipy.sparse.linalg._")


def _places(wanted: dict[int, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    """The globals of each loaded module that holds a wanted object, and its name there."""
    for module_name, module in sys.modules.copy().items():
        if issubclass(type(module), ModuleType) and not module_name.startswith(_LEFT_ALONE):
            names = object.__getattribute__(module, "__dict__")  # vars() would load a lazy module.
            copy = names.copy()
            if not wanted.keys().isdisjoint(map(id, copy.values())):  # Few do, and this is quicker.
                yield from ((names, name) for name, held in copy.items() if id(held) in wanted)


class _Acceleration(AbstractContextManager[None]):
    """One call of `accelerate`. If a block switched it on, the last block to end undoes that."""

    _lock = Lock()
    _blocks = 0
    _to_undo: "_Acceleration | None" = None

    def __init__(self, with_networkx: bool = True) -> None:
        with self._lock.held:
            self._is_first = scipy_csgraph.dijkstra is not csgraph.dijkstra
            self._ours_before = {(id(names), name) for names, name in _places(_SCIPYS)}
            for names, name in _places(_OURS):
                names[name] = _OURS[id(names[name])]
            if self._is_first:
                _matmul.switch(True)
            if self._is_first and with_networkx:
                networkx_backend.switch(True)

    def __enter__(self) -> None:
        with self._lock.held:
            _Acceleration._blocks += 1
            if self._is_first:
                _Acceleration._to_undo = self

    def __exit__(self, *details: object) -> None:
        with self._lock.held:
            _Acceleration._blocks -= 1
            if self._blocks or not self._to_undo:
                return
            for names, name in _places(_SCIPYS):
                if (id(names), name) not in self._to_undo._ours_before:
                    names[name] = _SCIPYS[id(names[name])]
            _matmul.switch(False)
            networkx_backend.switch(False)
            _Acceleration._to_undo = None


def accelerate_scipy() -> None:
    """For good, and leaving NetworkX's priorities as the script may have set them meanwhile."""
    _Acceleration(with_networkx=False)


def accelerate() -> AbstractContextManager[None]:
    """Put this package's functions in place of those of SciPy's `csgraph` and `linalg`.

    Large products of SciPy's CSR and CSC matrices, `A @ B` and `A @ X`, go to the GPU too. NetworkX
    gets the backend `"cugraphops"` among its priorities, now or whenever it is imported.

    It takes effect at once, on every thread, and also in modules that have already imported SciPy's
    functions. Only the globals of modules are replaced, so a function that is kept in a list, a
    class or a default argument stays SciPy's. Calling it again changes nothing.

    Returns
    -------
    context manager
        If it is used in a `with` statement, the end of the block restores SciPy's functions, even
        in modules that were imported meanwhile, and NetworkX's priorities. Otherwise the change
        lasts until the process ends.

    Examples
    --------
    >>> import scipy.sparse.csgraph
    >>> with cgo.accelerate():
    ...     scipy.sparse.csgraph.dijkstra is cgo.csgraph.dijkstra
    True
    >>> scipy.sparse.csgraph.dijkstra is cgo.csgraph.dijkstra
    False
    """
    return _Acceleration()
