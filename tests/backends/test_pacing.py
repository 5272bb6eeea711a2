"""A launch's levels follow the card's speed, and results do not."""

import itertools

import pytest

import cugraphops as cgo
from cugraphops._backends import budget, dispatch
from cugraphops._backends.cuda import pacing
from tests import calls, oracles

H100, T4 = pacing.card_speed(2_619_000, 5120), pacing.card_speed(5_001_000, 256)


@pytest.fixture
def launches(monkeypatch):
    """A function that gives the seconds of each launch, for levels that take so many each."""

    def run(costs, most, speed=1.0, limit=2**31 - 1):
        seconds = []

        def step(level, stop):
            assert level < stop <= level + most
            seconds.append(sum(costs[level:stop]))
            return min(stop, len(costs)), stop >= len(costs)

        monkeypatch.setattr(pacing, "perf_counter", lambda: sum(seconds))
        assert pacing.run(step, most, speed, limit) == min(len(costs), limit)
        return seconds

    return run


def test_a_fast_card_takes_the_whole_budget(launches):
    assert len(launches([4e-4] * 10, 10, H100)) == 1
    assert len(launches([2e-6] * (3 << 14), 1 << 14, H100)) == 3


def test_even_the_first_launch_is_short_with_a_tenth_of_the_bandwidth(launches):
    assert max(launches([10 * 0.25 / 512] * 2000, 512, T4)) < 0.3


def test_launches_shrink_on_a_card_that_is_slower_than_it_says(launches):
    seconds = launches([10 * 0.25 / 512] * 2000, 512, H100)
    assert 0.2 < max(seconds[1:]) <= 0.25


def test_launches_grow_again_after_a_stall(launches):
    assert len(launches([60] + [1e-6] * 2000, 512)) == 5


def test_a_level_too_slow_for_any_launch_is_still_taken(launches):
    assert launches([5] * 3, 4, pacing.card_speed(0, 0)) == [5] * 3


def test_a_depth_limit_ends_the_launches(launches):
    assert launches([1 / 64] * 100, 4, limit=10) == [4 / 64, 4 / 64, 2 / 64]


def test_a_search_that_may_give_up_ignores_the_clock(launches):
    with budget.at_most(99):
        assert launches([1] * 100, 40) == [40, 40, 20]
    with budget.at_most(98), pytest.raises(budget.TooDeep):
        launches([1] * 100, 40)


@pytest.mark.gpu
def test_the_card_reports_its_bandwidth():
    speed = dispatch.select("cuda").speed
    assert speed > pacing.card_speed(0, 0)
    assert speed == 1 or "H100 80GB HBM3" not in cgo.device_info().name


@pytest.mark.gpu
@calls.each_call
def test_results_are_the_same_when_every_launch_seems_slow(name, monkeypatch):
    from cugraphops._backends.cuda.runtime import CudaBackend
    from cugraphops._backends.cuda.tuning import Tuning

    tuning = Tuning(search_levels=4, lane_levels=4, block_nodes=0, block_share=1)
    cgo.register_backend("slow", lambda: CudaBackend(tuning))
    monkeypatch.setattr(pacing, "perf_counter", itertools.count(step=1000).__next__)
    job = calls.Job(0, oracles.grid(12))
    job.rules["max_depth"] = None
    calls.assert_equal(calls.answer(name, job.graph("slow"), job), calls.expected(name, job))
