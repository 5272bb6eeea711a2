"""Running a script or a module as Python would, but accelerated."""

import atexit
import builtins
import os
import runpy
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from .._auto.ledger import report
from .workers import accelerate_with_workers

_NO_GPU = "No GPU was found, so every call ran on the CPU."


def read(path: str) -> bytes:
    if not Path(path).is_file():
        raise ValueError(
            f"there is no file {path!r}; give a Python script's path, or a module's name after -m"
        )
    return Path(path).read_bytes()


def _report_at_exit() -> Path:
    """It comes after the script's own exit handlers. Returns the folder for the workers' calls."""
    folder, process = Path(tempfile.mkdtemp(prefix="cugraphops-")), os.getpid()

    @atexit.register
    def _() -> None:
        if os.getpid() == process:  # A fork inherits the handler.
            from .._backends.cuda.discovery import has_gpu  # It loads NumPy.

            table = report() if has_gpu() else f"{_NO_GPU}\n{report()}"
            shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):  # The script may have closed or replaced `sys.stderr`.
                os.write(2, f"{table}\n".encode())

    return folder


def run(source: bytes | None, argv: list[str], with_report: bool) -> None:
    """`argv` starts with the script's path, or for no `source` with a module's name.

    Unlike `runpy`'s public calls, this leaves it as `__main__` for its threads and exit handlers.
    """
    sys.argv, path = argv, Path(argv[0]).absolute()
    if not sys.flags.safe_path:
        sys.path[0] = os.getcwd() if source is None else str(path.resolve().parent)
    accelerate_with_workers(_report_at_exit() if with_report else None)
    module = sys.modules["__main__"] = ModuleType("__main__")
    vars(module).update(__builtins__=builtins)
    if source is None:
        vars(runpy)["_run_module_as_main"](argv[0])  # What `python -m` itself calls.
    else:
        module.__file__ = str(path)
        exec(compile(source, path, "exec"), vars(module))
