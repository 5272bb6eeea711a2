"""Whether this machine has a GPU that we can use, and what it is."""

import ctypes
import sys
from dataclasses import dataclass

import numpy as np

from ..._errors import BackendUnavailableError
from .sources import source_text

_DRIVER = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
_NOT_INITIALIZED, _STUB_LIBRARY, _NO_DEVICE = 3, 34, 100  # Among cuInit's answers.
_OLDEST_CARD = (7, 5)
_INSTALL = (
    "install cugraphops with the extra [cuda12] or [cuda13], whichever matches the CUDA version "
    "that nvidia-smi prints"
)
_NEEDED = "backend 'cuda' and results on the device need an NVIDIA GPU"
_FORKED = (
    "CUDA does not work in a process that was forked after CUDA had started; start it with "
    "multiprocessing.get_context('spawn'), or use backend='numpy' in it"
)
_REFUSALS = {
    None: f"{_NEEDED}, and no driver was found; stay on the CPU, or install NVIDIA's driver "
    f"and then {_INSTALL}",
    _NO_DEVICE: f"{_NEEDED}, and none is visible; check CUDA_VISIBLE_DEVICES, or stay on the CPU",
    _NOT_INITIALIZED: _FORKED,  # Another library started it.
}

_started = _forked = False


@dataclass(frozen=True)
class DeviceInfo:
    name: str
    compute_capability: tuple[int, int]
    multiprocessors: int
    warp_size: int
    max_threads_per_block: int
    total_memory: int
    free_memory: int


def _start_driver() -> int | None:
    """cuInit's answer, or None without a driver. It answers whether or not CuPy is installed."""
    global _started
    try:
        status = ctypes.CDLL(_DRIVER).cuInit(0)
    except OSError:
        return None
    _started |= status == 0
    return None if status == _STUB_LIBRARY else status


def has_gpu() -> bool:
    return _forked or _start_driver() not in (None, _NO_DEVICE)


def note_fork() -> None:
    """Called in a forked child, in which a driver that the parent started does not work."""
    global _forked
    _forked = _started


def require_unforked() -> None:
    if _forked:
        raise BackendUnavailableError(_FORKED)


def require_cuda() -> None:
    """Raise BackendUnavailableError, with the cause and the remedy, unless kernels can run."""
    require_unforked()
    if (status := _start_driver()) in _REFUSALS:
        raise BackendUnavailableError(_REFUSALS[status])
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
