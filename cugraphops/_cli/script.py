"""Running a script under `accelerate`."""

import builtins
import sys
from pathlib import Path
from types import ModuleType

from .._accelerate import accelerate


def read(path: str) -> bytes:
    if not Path(path).is_file():
        raise ValueError(f"there is no file {path!r}; give a Python script's path")
    return Path(path).read_bytes()


def run(source: bytes, argv: list[str]) -> None:
    """Unlike `runpy`, leave the script as `__main__` for its threads and exit handlers."""
    sys.argv, path = argv, Path(argv[0]).absolute()
    if not sys.flags.safe_path:
        sys.path[0] = str(path.resolve().parent)
    accelerate()
    module = sys.modules["__main__"] = ModuleType("__main__")
    vars(module).update(__file__=str(path), __builtins__=builtins)
    exec(compile(source, path, "exec"), vars(module))
