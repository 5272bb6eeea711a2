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
from .._model.networkx_graphs import is_view
from . import costs
from .costs import Cost, Rate
from .leaving import FEWEST_NODES, SMALL
from .memo import Memo, memo_of, size_of
from .plans import Plan

_ONCE = "it does not repay converting the graph"
_UNPAID_GPU = {choice.decide(saving, 0, is_running=False)[1] for saving in (0, 1)}

_SAMPLE = 8  # Of the searches, so many are tried.
_MARGIN = 1.2  # NetworkX must take so many times our time.
_ENOUGH = 2  # A trial stops once it has shown so many times our time.
_FIRST_CALLS = 8  # So many light calls go to NetworkX untried, since the graph may keep changing.
_LEAST_TRUST, _MOST_TRUST = 4, 256  # The further calls that one trial stands for.


@dataclass
class _Forecast:
    """The last trial's saving, which stands for more calls each time that a trial confirms it."""

    saving: float = 0
    calls_left: int = 0
    trust: int = 0

    def revise(self, saving: float) -> None:
        is_confirmed = self.trust and (saving > 0) == (self.saving > 0)
        self.trust = min(4 * self.trust, _MOST_TRUST) if is_confirmed else _LEAST_TRUST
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
        seen, level, depth = {start}, {start}, 0
        while level:
            near = list(map(rows.__getitem__, level)) if depth < plan.cutoff else []
            nodes, edges, depth = nodes + len(level), edges + sum(map(len, near)), depth + 1
            yield (theirs.node * nodes + theirs.edge * edges) * searches / len(sample)
            level = set().union(*near) - seen if depth < plan.cutoff else set()
            seen |= level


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
    if (n := len(G)) < FEWEST_NODES:
        return 0
    searches, counting = _searches(plan), 2 * costs.CHECK.of(n, 0)
    bounds, bound = _trial(G, plan, cost.theirs), searches * n * cost.idle
    if plan.starts is not None and (bound := _beyond(bounds, counting, bound)) <= counting:
        return 0  # The call may take less time than counting the edges would.
    m = size_of(G)[1]
    has_gpu = dispatch.is_loaded("cuda") and dispatch.default_name() != "numpy"
    ours = cost.ours(searches, n, m, has_gpu and not cost.is_steady) + _reading(G, plan).of(n, m)
    theirs = searches * cost.theirs.of(n, min(m, n * cost.most_edges))
    if plan.starts is not None and theirs > _MARGIN * ours:
        goal = _ENOUGH * ours + (conversion.of(n, m) if conversion else 0)
        theirs = min(theirs, _beyond(bounds, goal, bound))
    return theirs - _MARGIN * ours


def _is_light(G: Any, plan: Plan, cost: Cost, conversion: Rate) -> bool:
    """Whether it takes several such calls to repay a conversion."""
    if plan.starts is not None:
        return plan.starts is not G or plan.searches == 1
    return not plan.searches and cost.theirs.edge < 2 * conversion.edge


def why_not(G: Any, plan: Plan) -> str | None:
    if isinstance(cost := plan.cost, str):
        return cost
    memo = None if cost.is_steady else memo_of(G)
    conversion = costs.VIEW if is_view(G) else costs.CONVERSION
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
        return SMALL if forecast.trust else _ONCE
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
    backend, why = choice.choose(saving, is_steady=cost.is_steady)
    # We do answer the call, and do not know whether there is a GPU, so those would mislead.
    return backend, "NumPy is quick enough without a GPU" if why in _UNPAID_GPU else why
