"""Accelerating SciPy only once a script imports it, since loading it takes half a second.

That happens as soon as the bare package `scipy` has run, when none of its parts is half imported.
"""

import sys
import threading
from functools import wraps
from importlib import import_module

from .._base.imports import AfterImport
from .._networkx import switch as networkx_backend

_is_due = True


def _accelerate_scipy() -> None:
    global _is_due
    # If one of our modules is what imports SciPy, it must finish before the others can load.
    if _is_due and not _on_import.under_way:
        _is_due = False
        _on_import.switch(False)
        import_module("cugraphops._engines.operations")  # The one door, as in the package's file.
        from .._accelerate import accelerate_scipy

        accelerate_scipy()


_on_import = AfterImport(
    lambda name: name == "scipy" or name.startswith("cugraphops."),
    lambda _: _accelerate_scipy() if "scipy" in sys.modules else None,
)


def accelerate_when_needed() -> None:
    networkx_backend.switch(True)
    if "scipy" in sys.modules or threading.active_count() > 1:
        _accelerate_scipy()
        return
    _on_import.switch(True)
    start = threading.Thread.start

    @wraps(start)
    def start_after_loading(self: threading.Thread) -> None:
        # Loading inside one thread's import could deadlock with another thread's.
        _accelerate_scipy()
        start(self)

    setattr(threading.Thread, "start", start_after_loading)  # noqa: B010
