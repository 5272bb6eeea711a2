"""Whether this machine has a GPU that we can use, and what it is."""

import ctypes
import sys
from dataclasses import dataclass

import numpy as np

from ..._errors import BackendUnavailableError
from .sources import source_text

_DRIVER = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
_STUB_LIBRARY, _NO_DEVICE = 34, 100  # cuInit's answers on a machine without a GPU.
_OLDEST_CARD = (7, 5)
_INSTALL = (
    "install cugraphops with the extra [cuda12] or [cuda13], whichever matches the CUDA version "
    "that nvidia-smi prints"
)


@dataclass(frozen=True)
class DeviceInfo:
    name: str
    compute_capability: tuple[int, int]
    multiprocessors: int
    warp_size: int
    max_threads_per_block: int
    total_memory: int
    free_memory: int


def has_gpu() -> bool:
    """Ask the driver, which answers whether or not CuPy is installed."""
    try:
        return ctypes.CDLL(_DRIVER).cuInit(0) not in (_STUB_LIBRARY, _NO_DEVICE)
    except OSError:
        return False


def require_cuda() -> None:
    """Raise BackendUnavailableError, with the cause and the remedy, unless kernels can run."""
    if not has_gpu():
        raise BackendUnavailableError(
            "backend 'cuda' and results on the device need an NVIDIA GPU, and none was found; "
            "check the driver and CUDA_VISIBLE_DEVICES, or stay on the CPU"
        )
    try:
        import cupy

        cupy.RawModule(code=source_text("probe.cuh")).compile()
        card = describe()
    except Exception as error:  # CuPy's CompileException has no narrower base.
        raise BackendUnavailableError(
            f"there is a GPU, but CuPy cannot use it ({error}); {_INSTALL}"
        ) from error
    if np.lib.NumpyVersion(cupy.__version__) < "14.2.0":
        raise BackendUnavailableError(f"CuPy {cupy.__version__} is older than 14.2; {_INSTALL}")
    if card.compute_capability < _OLDEST_CARD:
        raise BackendUnavailableError(
            f"{card.name} has compute capability {card.compute_capability}, below the "
            f"{_OLDEST_CARD} that the kernels need; use backend='numpy'"
        )


def describe() -> DeviceInfo:
    from cupy.cuda import runtime

    card = runtime.getDeviceProperties(runtime.getDevice())
    free, total = runtime.memGetInfo()
    return DeviceInfo(
        name=card["name"].decode(),
        compute_capability=(card["major"], card["minor"]),
        multiprocessors=card["multiProcessorCount"],
        warp_size=card["warpSize"],
        max_threads_per_block=card["maxThreadsPerBlock"],
        total_memory=total,
        free_memory=free,
    )
