"""Compiling the slowest of the common kernels in the background, on a new machine.

Meanwhile the first call compiles the many small ones that it needs from CuPy. More threads would
hold that up, since NVRTC runs only a part of its work side by side.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Thread, main_thread

_FILES = {
    "bfs/search.cu": [],
    "multi_source/lanes.cu": ["VECTOR=4", "EXACT=1"],
    "sssp/relax.cu": ["RULE=Distances"],
    "products/csr.cu": ["SCALAR=double", "SUM=double"],
}


def _is_first(versions: str) -> bool:
    """Whether no other process with these versions has used CuPy's disk cache."""
    folder = Path(os.environ.get("CUPY_CACHE_DIR", "~/.cupy/kernel_cache")).expanduser()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"cugraphops-{versions}").touch(exist_ok=False)
        return True
    return False


def begin(versions: str, compile_file: Callable[[str, frozenset[str]], object]) -> Thread | None:
    def work() -> None:
        for file, macros in _FILES.items():
            if main_thread().is_alive():  # Or else the process waits only for this thread.
                with suppress(Exception):  # A call that needs the file meets the error itself.
                    compile_file(file, frozenset({"OFFSET_BYTES=4", *macros}))

    if not _is_first(versions):
        return None
    (thread := Thread(target=work)).start()
    return thread
