"""How much of the current GPU's memory is free, and what to say when that is too little."""

from typing import Any

import cupy

from ..._base.errors import WORTH_CHECKING, out_of_memory
from ..._base.messages import advice
from .. import host_memory
from . import discovery

FREE_SOME = advice("free some, split the work, or use backend='numpy'")
_OUT_OF_MEMORY = 2  # As the runtime and the driver both number it.


def _current_pool() -> Any:
    owner = getattr(cupy.cuda.get_allocator(), "__self__", None)
    return owner if isinstance(owner, cupy.cuda.MemoryPool) else None


def free_bytes() -> int:
    free = discovery.free_memory()
    if (pool := _current_pool()) is None:
        return free
    free += pool.free_bytes()
    return min(free, pool.get_limit() - pool.used_bytes()) if pool.get_limit() else free


def may_lack(needed: int) -> bool:
    """Another allocator than a pool, such as RMM's, has a reserve that only it knows."""
    pool = _current_pool() if needed > WORTH_CHECKING else None
    return pool is not None and needed > pool.free_bytes()


def explain(error: BaseException) -> None:
    """Raise our MemoryError for any of the ways in which CuPy or NumPy reports one."""
    if isinstance(error, cupy.cuda.memory.OutOfMemoryError):
        needed = int(error.__reduce__()[1][0])  # CuPy offers the size in no other way.
        raise out_of_memory("an array on the GPU", needed, free_bytes(), FREE_SOME) from error
    if isinstance(error, MemoryError) and "bad_alloc" in str(error):
        what = "a sort on the GPU"
    elif getattr(error, "status", None) == _OUT_OF_MEMORY:
        what = "CUDA, for a kernel or for pinned memory,"
    else:
        return host_memory.explain(error)
    free = free_bytes()
    raise MemoryError(f"{what} ran out with {free:,} bytes free; " + FREE_SOME) from error
