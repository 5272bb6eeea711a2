"""Sending a call to a backend or leaving it to SciPy, by an estimate of what the GPU saves."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from .._backends import budget, dispatch
from .._backends.backend import Backend
from .._base import stats
from .._base.forks import Lock

T = TypeVar("T")

START_UP = 1.5e9  # Nanoseconds, of importing CuPy, opening the card and loading kernels.

#: How many calls of each function went where, and why.
decisions: Counter[tuple[str, str, str]] = Counter()
_lock = Lock()
_forgone = 0.0  # What the GPU would have saved so far, had it been started.


class Declined(Exception):
    """The call turns out to be one that backends do not take. The message says why."""


class Estimate(NamedTuple):
    saving: float  # The nanoseconds that a GPU that is running would save.
    levels: int | None = None  # After so many, a search has proved too deep for it.


def decide(saving: float, forgone: float, is_running: bool) -> tuple[bool, str]:
    """Whether the GPU pays, and why. A script starts it only once it has lost what that costs."""
    if saving <= 0:
        return False, "it is too small to pay"
    if is_running or forgone + saving > START_UP:
        return True, "it pays"
    return False, "it does not repay starting the GPU"


def _choose(estimate: Estimate) -> tuple[Backend, str]:
    global _forgone
    pays, reason = decide(estimate.saving, _forgone, dispatch.is_loaded("cuda"))
    _forgone += max(estimate.saving, 0)
    backend = dispatch.select(None if pays else "numpy")
    return backend, "there is no GPU" if pays and not backend.on_gpu else reason


def _record(function: str, where: str, reason: str) -> None:
    stats.count_call(where)
    with _lock.held:
        decisions[function, where, reason] += 1


def answer(
    function: str,
    estimate: Estimate,
    holder: Backend | None,
    on_backend: Callable[[Backend], T],
    in_scipy: Callable[[], T],
) -> T:
    """`holder` is the backend that has the input already, which leaves nothing to choose."""
    if is_free := holder is None and dispatch.default_name() == "auto":
        backend, reason = _choose(estimate)
    else:
        backend = holder or dispatch.select(None)
        reason = "the input is there" if holder else "the backend was named"
    if backend.name != "numpy":
        try:
            with backend.activate(), budget.at_most(estimate.levels if is_free else None):
                result = on_backend(backend)
            _record(function, backend.name, reason)
            return result
        except Declined as declined:
            reason = str(declined)
        except budget.TooDeep:
            reason = "the graph is too deep"
        except MemoryError:
            if not is_free:
                raise
            reason = "it does not fit on the GPU"
    return leave_to_scipy(function, reason, in_scipy)


def leave_to_scipy(function: str, reason: str, in_scipy: Callable[[], T]) -> T:
    _record(function, "scipy", reason)
    with dispatch.select("numpy").activate():
        return in_scipy()
