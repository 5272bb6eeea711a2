"""Getting our reason to the user when a declined call has nowhere else to go.

NetworkX only logs the reason, and raises an error that does not give it. Nor does it tell a backend
how it was chosen, so that is read from its frame. If that fails, its own error stands.
"""

import inspect
from typing import Any

from .info import NAME

_DISPATCHER = "networkx.utils.backends"
_FARTHEST = 6  # Frames, from here to the one that chooses among the backends.


def _dispatchers_choices() -> dict[str, Any]:
    frame = inspect.currentframe()
    for _ in range(_FARTHEST):
        if (frame := frame and frame.f_back) is None:
            break
        if frame.f_globals.get("__name__") == _DISPATCHER and "backend_priority" in frame.f_locals:
            return dict(frame.f_locals)
    return {}


def raise_if_final(name: str, why: str, is_ours: bool) -> None:
    """`is_ours` tells a `Graph` from NetworkX's."""
    choices, said = _dispatchers_choices(), f"{NAME} declines this call of {name}, as {why}"
    remedy = "pass g.to_networkx()" if is_ours else "leave backend= out"
    message = f"{said}; change that, or {remedy} to let NetworkX answer"
    if choices.get("backend") == NAME:
        raise NotImplementedError(message) from None
    if is_ours and choices.get("try_order") == [NAME]:
        raise ValueError(message) from None  # NetworkX would swallow a NotImplementedError.
