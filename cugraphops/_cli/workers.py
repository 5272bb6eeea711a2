"""Accelerating the processes that a script starts through `multiprocessing` or joblib.

A forked worker inherits the acceleration. Any other unpickles what its parent sends it.
"""

import multiprocessing
from multiprocessing import spawn
from pathlib import Path
from typing import Any

from .._auto import ledger
from .deferral import accelerate_when_needed

_KEY = "cugraphops"


class _Switch:
    """Unpickling it accelerates the process."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder

    def __reduce__(self) -> tuple[Any, ...]:
        return accelerate_with_workers, (self.folder, True)


_switch: _Switch | None = None


def accelerate_with_workers(folder: Path | None, is_worker: bool = False) -> _Switch:
    """`folder` is where all of them record their calls, if they do."""
    global _switch
    if _switch is None:
        switch = _switch = _Switch(folder)
        accelerate_when_needed()
        if folder:
            ledger.share(folder, is_worker)
        # Every kind of process, joblib's too, is sent a copy of its parent's settings.
        vars(multiprocessing.current_process())["_config"][_KEY] = switch
        # Those arrive too late for the script's own imports, which a spawned worker runs again.
        prepare = spawn.get_preparation_data
        spawn.get_preparation_data = lambda name: prepare(name) | {_KEY: switch}
    return _switch
