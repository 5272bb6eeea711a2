"""Whether this machine has a GPU that we can use, and what it is."""

import ctypes
import re
import sys
from dataclasses import dataclass
from importlib.metadata import distributions

import numpy as np

from ..._base.errors import BackendUnavailableError
from ..._base.messages import advice
from .. import host_memory
from .sources import source_text

_DRIVER = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
_NOT_INITIALIZED, _STUB_LIBRARY, _NO_DEVICE = 3, 34, 100  # Among cuInit's answers.
_OLD_DRIVER = 35  # Among the runtime's.
_OLDEST_CARD = (7, 5)
_OLDEST_CUPY = "14.2"  # Before 14.1, a sort that lacks memory is silently wrong.
_INSTALL = (
    "install cugraphops with the extra [cuda12] or [cuda13], whichever matches the CUDA version "
    "that nvidia-smi prints"
)
_NEEDED = "backend 'cuda' and results on the device need an NVIDIA GPU"
_FORKED = advice(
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


def _installed_cupys() -> list[str]:
    names = {(found.metadata["Name"] or "").lower().replace("_", "-") for found in distributions()}
    return sorted(name for name in names if re.fullmatch(r"cupy(-(cuda|rocm)-?\d.*)?", name))


def _remedy(extra: str = "", replace: bool = False) -> str:
    """How to get a CuPy that works. Never beside another, since they share their files."""
    match _installed_cupys():
        case []:
            return _INSTALL
        case ["cupy-cuda12x" | "cupy-cuda13x" as name] if not replace:
            return f'run pip install --upgrade "{name}{extra}>={_OLDEST_CUPY}"'
        case ["cupy"] if not replace:
            return f"install cupy>={_OLDEST_CUPY} as you installed this one, such as with conda"
        case names:
            return f"run pip uninstall {' '.join(names)}, and then {_INSTALL}"


def _obstacle() -> str | None:
    """What keeps the kernels from running. A compile would fail with less to say, so it is last."""
    import cupy

    card = describe()
    if card.compute_capability < _OLDEST_CARD:
        found, needed = ("{}.{}".format(*pair) for pair in (card.compute_capability, _OLDEST_CARD))
        return (
            f"the {card.name} is too old: its compute capability is {found}, and the kernels need "
            f"{needed}; " + advice("use a newer card, or backend='numpy'")
        )
    if np.lib.NumpyVersion(cupy.__version__) < f"{_OLDEST_CUPY}.0":
        return f"CuPy {cupy.__version__} is older than {_OLDEST_CUPY}; {_remedy()}"
    cupy.RawModule(code=source_text("common/probe.cuh")).compile()
    return None


def require_cuda() -> None:
    """Raise BackendUnavailableError, with the cause and the remedy, unless kernels can run."""
    require_unforked()
    if (status := _start_driver()) in _REFUSALS:
        raise BackendUnavailableError(_REFUSALS[status])
    try:
        obstacle = _obstacle()
    except Exception as error:  # CuPy's CompileException has no narrower base.
        remedy = _remedy("[ctk]", replace=getattr(error, "status", None) == _OLD_DRIVER)
        raise BackendUnavailableError(
            f"there is a GPU, but CuPy cannot use it ({error}); {remedy}"
        ) from error
    if obstacle:
        raise BackendUnavailableError(obstacle)


def free_memory() -> int:
    """Of the current card. If it shares the host's, CUDA counts cached files as in use."""
    import cupy

    if sys.platform == "linux" and cupy.cuda.Device().attributes["Integrated"]:
        return host_memory.free_bytes()
    return cupy.cuda.runtime.memGetInfo()[0]


def describe() -> DeviceInfo:
    from cupy.cuda import runtime

    card = runtime.getDeviceProperties(runtime.getDevice())
    return DeviceInfo(
        name=card["name"].decode(),
        compute_capability=(card["major"], card["minor"]),
        multiprocessors=card["multiProcessorCount"],
        warp_size=card["warpSize"],
        max_threads_per_block=card["maxThreadsPerBlock"],
        total_memory=runtime.memGetInfo()[1],
        free_memory=free_memory(),
    )
