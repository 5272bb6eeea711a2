"""Sending a call to a backend or leaving it to SciPy, by an estimate of what the GPU saves."""

from collections.abc import Callable
from contextvars import ContextVar
from time import perf_counter
from typing import NamedTuple, TypeVar

from .._backends import budget, dispatch
from .._backends.backend import Backend
from .._base import stats
from . import ledger

T = TypeVar("T")

START_UP = 1.5e9  # Nanoseconds, of importing CuPy, opening the card and loading kernels.
_COMPILING = 1.5e9  # What a call would wait on a new machine.

_forgone = 0.0  # What the GPU would have saved so far, had it been started.
# While a call is being answered, SciPy's products are part of it, and stay SciPy's.
is_decided = ContextVar("is_decided", default=False)


class Declined(Exception):
    """The call turns out to be one that backends do not take. The message says why."""


class Estimate(NamedTuple):
    saving: float  # The nanoseconds that a GPU that is running would save.
    levels: int | None = None  # After so many, a search has proved too deep for it.


def decide(saving: float, forgone: float, is_running: bool) -> tuple[bool, str]:
    """Whether the GPU pays, and why. A script starts it only once it has lost what that costs."""
    if saving <= 0:
        return False, "it is too small for a GPU to pay"
    if is_running or forgone + saving > START_UP:
        return True, "it pays"
    return False, "it does not repay starting the GPU"


def slowness(float64_share: float = 1 / 64) -> float:
    """What scales an H100's kernel times to the card's. Until that is started, it is not known.

    The default is the share of the float64 rate that a kernel uses while it streams memory.
    """
    return dispatch.select("cuda").slowness(float64_share) if dispatch.is_loaded("cuda") else 1


def start_up_left() -> float:
    """What starting the GPU would cost, less what not having started it has cost so far."""
    return 0 if dispatch.is_loaded("cuda") else max(START_UP - _forgone, 0)


def forgo(saving: float) -> None:
    global _forgone
    _forgone += max(saving, 0)


def choose(saving: float, is_steady: bool = False) -> tuple[Backend, str]:
    """If `is_steady`, a call is weighed as if it were the first, whatever came before it."""
    history = (0.0, False) if is_steady else (_forgone, dispatch.is_loaded("cuda"))
    pays, reason = decide(saving, *history)
    forgo(min(saving, START_UP))
    backend = dispatch.select(None if pays else "numpy")
    if saving < _COMPILING and not is_steady:
        backend.get_head_start()
        if backend.is_warming_up():
            return dispatch.select("numpy"), "the kernels are still being compiled"
    return backend, "there is no GPU" if pays and not backend.on_gpu else reason


def answer(
    function: str,
    estimate: Estimate,
    holder: Backend | None,
    on_backend: Callable[[Backend], T],
    in_scipy: Callable[[], T],
    started: float | None = None,
) -> T:
    """`holder` is the backend that has the input already, and keeps it unless it is too deep."""
    started = started or perf_counter()
    is_auto = dispatch.default_name() == "auto"
    if is_free := holder is None and is_auto:
        backend, reason = choose(estimate.saving)
    else:
        backend = holder or dispatch.select(None)
        reason = "the input is held there" if holder else "the backend was named"
        if backend.name == "numpy":
            reason = (
                "the input was made without a GPU" if holder else "the backend 'numpy' was named"
            )
    if backend.name != "numpy":
        token = is_decided.set(True)
        try:
            with backend.activate(), budget.at_most(estimate.levels if is_auto else None):
                result = on_backend(backend)
            stats.count_call(backend.name)
            ledger.record((function, backend.name, reason), perf_counter() - started)
            return result
        except Declined as declined:
            reason = str(declined)
        except budget.TooDeep:
            reason = "the graph is too deep"
        except MemoryError:
            if not is_free:
                raise
            reason = "it does not fit on the GPU"
        finally:
            is_decided.reset(token)
    return leave_to_scipy(function, reason, in_scipy, started)


def leave_to_scipy(
    function: str,
    reason: str | Callable[[], str],
    in_scipy: Callable[[], T],
    started: float | None = None,
) -> T:
    """The call's time counts from `started`, so that it includes a vain try on the GPU."""
    started, token = started or perf_counter(), is_decided.set(True)
    try:
        with dispatch.select("numpy").activate():
            result = in_scipy()
    finally:
        is_decided.reset(token)
    stats.count_call("scipy")
    why = reason if isinstance(reason, str) else reason()
    ledger.record((function, "scipy", why), perf_counter() - started)
    return result
