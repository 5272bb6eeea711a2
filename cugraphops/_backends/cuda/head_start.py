"""Compiling the slowest of the common kernels in the background, on a new machine.

Meanwhile the first call compiles the many small ones that it needs from CuPy. Those gain nothing
from more threads, since NVRTC reads their headers one at a time.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Thread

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


def begin(versions: str, compile_file: Callable[[str, frozenset[str]], object]) -> list[Thread]:
    """The threads, of which each spare core gets one."""

    def work(file: str) -> None:
        with suppress(Exception):  # A call that needs the file will meet the error itself.
            compile_file(file, frozenset({"OFFSET_BYTES=4", *_FILES[file]}))

    files = list(_FILES)[: (os.cpu_count() or 1) - 1] if _is_first(versions) else []
    threads = [Thread(target=work, args=[file]) for file in files]
    for thread in threads:
        thread.start()
    return threads
