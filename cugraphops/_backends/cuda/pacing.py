"""How many levels a launch may take, so that Ctrl-C and display watchdogs are answered.

Where one launch ends and the next begins changes no result.
"""

from collections.abc import Callable
from time import perf_counter

from .. import budget

# step(level, stop) runs one launch, and returns the level reached and whether that was the last.
Step = Callable[[int, int], tuple[int, bool]]

_REFERENCE_BANDWIDTH = 3e12  # Bytes a second, as on the H100 that the launchers' budgets suit.
_SECONDS = 0.25  # That a launch should last at most.
_MOST_CUT = 64  # Waiting on other work looks like slowness, and a relaunch costs a pass.


def card_speed(clock_kilohertz: int, bus_bits: int) -> float:
    """The share of a budget that suits a card's memory, before any launch has been timed."""
    bandwidth = 2 * 1000 * clock_kilohertz * bus_bits / 8
    return min(max(bandwidth / _REFERENCE_BANDWIDTH, 1 / _MOST_CUT), 1.0)


def next_levels(most: int, taken: int, seconds: float) -> int:
    """The next launch's levels, up to `most`, after one in which `taken` lasted so long."""
    if most * seconds <= taken * _SECONDS:
        return most
    return max(int(taken * _SECONDS / seconds), most // _MOST_CUT, 1)


def run(step: Step, most: int, speed: float, limit: int) -> int:
    """Launch until the work is finished or has reached `limit`, and return its level.

    `most` is the levels that an H100 may take in one launch, and `speed` is from `card_speed`.
    """
    level, levels = 0, int(most * speed) or 1
    most = levels
    while True:
        started = perf_counter()
        reached, finished = step(level, budget.capped(min(level + levels, limit)))
        if finished or reached == limit:
            return reached
        budget.check(reached)
        # A relaunch may count a level twice, and whether a search gives up must not hang on that.
        if not budget.is_limited():
            levels = next_levels(most, reached - level, perf_counter() - started)
        level = reached
