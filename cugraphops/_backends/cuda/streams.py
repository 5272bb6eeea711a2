"""Ordering another library's work after ours. DLPack only orders ours after theirs."""

import sys
from typing import Any

import cupy
from cupy.cuda import runtime


def _owners_stream(tensor: Any) -> int | None:
    """Where the tensor's library enqueues its next work, if we know how to ask it."""
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(tensor, torch.Tensor):
        return None
    return torch.cuda.current_stream(tensor.device).cuda_stream


def is_shared(tensor: Any) -> bool:
    """Whether the tensor's library and CuPy enqueue on one stream, so that all is in order."""
    return _owners_stream(tensor) == cupy.cuda.get_current_stream().ptr and (
        tensor.__dlpack_device__()[1] == runtime.getDevice()  # Each card has its own stream 0.
    )


def give_back(tensor: Any) -> None:
    """Keep the tensor's library from going on before the work on the current stream is done."""
    ours, theirs = cupy.cuda.get_current_stream(), _owners_stream(tensor)
    if theirs is None:
        if not ours.is_capturing():
            ours.synchronize()
    elif not is_shared(tensor):
        done = ours.record(cupy.cuda.Event(disable_timing=True))
        with cupy.cuda.Device(tensor.__dlpack_device__()[1]):
            runtime.streamWaitEvent(theirs, done.ptr)
