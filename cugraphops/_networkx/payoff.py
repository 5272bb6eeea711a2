"""Whether a call on a NetworkX graph repays converting it, and on which backend.

Many calls in a loop may each touch only a corner of a large graph. So deciding must cost little
beside the call itself, and we take over only work that has been shown to exist.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from .._auto import choice
from .._backends import dispatch
from .._backends.backend import Backend
from . import costs
from .costs import Cost, Rate
from .memo import Memo, memo_of, size_of
from .plans import Plan

SMALL = "it is too small to pay"
_ONCE = "it does not repay converting the graph"

_FEWEST_NODES = 16  # On fewer, even weighing a call would slow it.
_SAMPLE = 8  # Of the searches, so many are tried.
_MARGIN = 1.2  # NetworkX must take so many times our time.
_ENOUGH = 3  # A trial stops once it has shown so many times our time.
_FIRST_CALLS = 2  # So many light calls go to NetworkX untried, since the graph may keep changing.
_LONGEST_TRUST = 64  # The most calls that one trial stands for.


@dataclass
class _Forecast:
    """The last trial's saving, which stands for more calls each time that a trial confirms it."""

    saving: float = 0
    calls_left: int = 0
    trust: int = 0

    def revise(self, saving: float) -> None:
        is_confirmed = (saving > 0) == (self.saving > 0)
        self.trust = min(2 * self.trust + 1, _LONGEST_TRUST) if is_confirmed else 0
        self.saving, self.calls_left = saving, self.trust


def _searches(plan: Plan) -> int:
    return plan.searches or (1 if plan.starts is None else len(plan.starts))


def _trial(G: Any, plan: Plan, theirs: Rate) -> Iterator[float]:
    """Ever higher bounds below NetworkX's time, from what a few of its searches would meet."""
    rows, searches = G._pred if plan.reverse and G.is_directed() else G._adj, _searches(plan)
    stride = len(plan.starts) // _SAMPLE + 1 if searches > 1 else 1
    sample = list(islice(plan.starts, 0, stride * min(searches, _SAMPLE), stride))
    nodes = edges = 0
    for start in filter(G.__contains__, sample):
        seen, level, depth = {start}, [start], 0
        nodes, edges = nodes + 1, edges + (len(rows[start]) if plan.cutoff > 0 else 0)
        while level and (depth := depth + 1) < plan.cutoff:
            level, before = [], level
            for node in before:
                if fresh := rows[node].keys() - seen:
                    seen |= fresh
                    level += fresh
                    nodes += len(fresh)
                    edges += sum(map(len, map(rows.__getitem__, fresh)))
                    yield (theirs.node * nodes + theirs.edge * edges) * searches / len(sample)


def _beyond(bounds: Iterator[float], goal: float, bound: float = 0) -> float:
    """The first bound that passes the goal, or else the last."""
    while bound <= goal and (higher := next(bounds, None)) is not None:
        bound = higher
    return bound


def _reading(G: Any, plan: Plan) -> Rate:
    if not plan.reads_weights(G):
        return costs.CHECK
    return costs.PARALLEL_WEIGHTS if G.is_multigraph() else costs.WEIGHTS


def _saving(G: Any, plan: Plan, cost: Cost, conversion: Rate | None) -> float:
    """Against NetworkX, once the graph is converted. A trial goes on to cover `conversion`."""
    searches, n = _searches(plan), len(G)
    has_gpu = dispatch.is_loaded("cuda") and dispatch.default_name() != "numpy"

    def ours(m: int) -> float:
        return cost.ours(searches, n, m, has_gpu and not cost.is_steady) + _reading(G, plan).of(
            n, m
        )

    bounds, bound = _trial(G, plan, cost.theirs), searches * n * cost.idle
    if plan.starts is not None and (bound := _beyond(bounds, ours(0), bound)) <= ours(0):
        return 0  # Without having counted the edges, which takes a pass over the nodes.
    m = size_of(G)[1]
    theirs = searches * cost.theirs.of(n, min(m, n * cost.most_edges))
    if plan.starts is not None:
        goal = _ENOUGH * ours(m) + (conversion.of(n, m) if conversion else 0)
        theirs = min(theirs, _beyond(bounds, goal, bound))
    return theirs - _MARGIN * ours(m)


def is_tiny(G: Any) -> bool:
    """A view is not counted, which could take a pass over the graph behind it."""
    return type(nodes := getattr(G, "_node", None)) is dict and len(nodes) < _FEWEST_NODES


def _is_light(G: Any, plan: Plan, cost: Cost, conversion: Rate) -> bool:
    """Whether it takes several such calls to repay a conversion."""
    if plan.starts is not None:
        return plan.starts is not G or plan.searches == 1
    return not plan.searches and cost.theirs.edge < 2 * conversion.edge


def why_not(G: Any, plan: Plan) -> str | None:
    if isinstance(cost := plan.cost, str):
        return cost
    memo = None if cost.is_steady else memo_of(G)
    conversion = costs.VIEW if "_graph" in vars(G) else costs.CONVERSION
    if (is_light := _is_light(G, plan, cost, conversion)) and memo is None:
        return _ONCE
    memo, key = memo or Memo(), (cost, plan.cutoff, plan.reverse, plan.searches)
    if (forecast := memo.forecasts.get(key)) is None:
        waits = _FIRST_CALLS if is_light and not memo.structures else 0
        forecast = memo.forecasts[key] = _Forecast(calls_left=waits)
    if forecast.calls_left > 0:
        forecast.calls_left -= 1
    else:
        unpaid = None if memo.structures or is_light else conversion
        forecast.revise(_saving(G, plan, cost, unpaid))
    if forecast.saving <= 0:
        return SMALL if forecast.trust or not is_light else _ONCE
    if memo.structures:
        return None
    memo.forgone += forecast.saving  # The graph is converted once that would have been repaid.
    return None if memo.forgone > conversion.of(*size_of(G)) else _ONCE


def backend_for(G: Any, plan: Plan) -> tuple[Backend, str]:
    if dispatch.default_name() != "auto":
        return dispatch.select(None), "the backend was named"
    if isinstance(cost := plan.cost, str) or cost.gpu is None:
        return dispatch.select("numpy"), "a GPU would not speed it up"
    work = _searches(plan), *size_of(G)
    saving = cost.ours(*work, on_gpu=False) - cost.on_gpu(*work)
    return choice.choose(saving, is_steady=cost.is_steady)
