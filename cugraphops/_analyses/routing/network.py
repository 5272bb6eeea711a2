"""What the weighted searches share: the edges that they may take, and their other rules."""

from collections.abc import Callable
from dataclasses import replace
from numbers import Real
from sys import float_info
from typing import Any, LiteralString

import numpy as np

from ..._arrays import floats
from ..._arrays.reductions import any_set
from ..._base.messages import advice
from ..._base.records import Array, Csr
from ..._engines.csr.building import transposed
from ..._engines.routing.records import Searches
from ..._model.views import Views
from ..query import Query


def require_lengths(views: Views, remedy: LiteralString = "use csgraph.bellman_ford") -> None:
    def check(weights: Array) -> None:
        if weights.dtype.kind == "c":
            raise TypeError("the weights are complex; give the graph real ones with with_weights")
        if any_set(is_negative := floats.widened(weights) < 0):
            weight = weights[int(is_negative.argmax())].item()
            raise ValueError(f"an edge has the negative weight {weight}; " + advice(remedy))

    if views.stored.weights is not None:
        views.as_stored.cached("not negative", lambda: check(views.stored.weights))


def lengths_of(q: Query) -> Csr:
    """In the order of `Graph.edges`. An edge that is not allowed is infinitely long."""
    views, stored, backend = q.views, q.views.stored, q.backend
    require_lengths(views)
    if (allow := q.allow) is None:
        return views.rows(weighted=True)

    def build() -> Csr:
        kinds: Array = stored.kinds
        weights = 1.0 if stored.weights is None else floats.cast(stored.weights, np.float64)
        weights = backend.xp.where(kinds & np.uint32(allow) != 0, weights, np.inf)
        rows = replace(stored, weights=weights)
        return transposed(rows, backend) if views.reversed else rows

    name = "allowed lengths", views.reversed
    return views.weighted_cache.latest(name, allow, build, backend.synchronize)


def searches_of(
    q: Query,
    sources: Array,
    barriers: Any,
    zones: Any,
    advance: Callable[[int], object],
    limit: Any = np.inf,
) -> Searches:
    if isinstance(limit, bool) or not isinstance(limit, Real):
        raise TypeError(f"limit is {limit!r}; pass a distance")
    if limit < 0 or limit != limit:
        raise ValueError(f"limit is {limit}; pass a distance of 0 or more")
    barriers, zones = q.rules(barriers).barriers, None if zones is None else q.mask(zones, "zones")
    try:
        longest = min(float(limit), float_info.max)
    except OverflowError:  # An integer beyond any distance.
        longest = float_info.max
    return Searches(sources, longest, barriers, zones, advance)
