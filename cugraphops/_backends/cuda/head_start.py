"""Compiling the common kernels in the background, on a new machine, while SciPy answers.

A call that must wait for its own kernels does not begin this, since NVRTC runs only a part of its
work side by side.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Thread, main_thread
from typing import Any

from .kernels import Kernel

_FLOAT64 = ["SCALAR=double", "SUM=double"]
_FILES = {
    "csr/survey.cu": [],
    "sssp/relax.cu": ["RULE=Distances"],
    "bfs/order.cu": [],
    "products/stencil.cu": _FLOAT64,
    "products/slices.cu": [],
    "products/csr.cu": _FLOAT64,
}


def _is_first(versions: str) -> bool:
    """Whether no other process with these versions has used CuPy's disk cache."""
    folder = Path(os.environ.get("CUPY_CACHE_DIR", "~/.cupy/kernel_cache")).expanduser()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"cugraphops-{versions}").touch(exist_ok=False)
        return True
    return False


def begin(versions: str, build: Callable[[Kernel[Any], frozenset[str]], None]) -> Thread | None:
    def work() -> None:
        declared = {kernel.file: kernel for kernel in Kernel.declared}
        for file, macros in _FILES.items():
            # Once the main thread has ended, the process waits only for this one.
            if file in declared and main_thread().is_alive():
                build(declared[file], frozenset({"OFFSET_BYTES=4", *macros}))

    if not _is_first(versions):
        return None
    (thread := Thread(target=work)).start()
    return thread
