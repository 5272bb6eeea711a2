"""Results that are worked out while they are read, when the graph may have changed."""

from collections.abc import Callable, Iterator
from itertools import count, islice
from time import perf_counter
from typing import Any

import networkx as nx

from .._auto import ledger
from .._model import networkx_graphs as dicts
from .info import NAME
from .plans import Plan

_STAMP, _END = f"{NAME} stamp", object()


def _stamp(G: Any) -> object:
    """The same object until a node or an edge comes or goes."""
    kept = getattr(G, "__networkx_cache__", None)
    return object() if kept is None else kept.setdefault(_STAMP, object())


def _has_live_filter(view: Any) -> bool:
    """NetworkX's own filters hold fixed sets. Any other function may change its mind unseen."""
    filters = (getattr(view, name, nx.filters.no_filter) for name in ("_NODE_OK", "_EDGE_OK"))
    return any(getattr(each, "__module__", None) != nx.filters.__name__ for each in filters)


def _watch(G: Any, key: Any) -> Callable[[], bool]:
    """A test of whether the graph's edges, and their attribute `key`, surely still are as now."""
    *views, root = dicts.underlying(G)
    if any(map(_has_live_filter, views)):
        return lambda: False
    edges = [] if key is None else list(dicts.entries(dicts.rows_of(G._adj, list(G))))
    if G.is_multigraph():
        edges = [data for parallel in edges for data in parallel.values()]

    def state() -> tuple[object, list[Any]]:
        return _stamp(root), [data.get(key, 1) for data in edges]

    before = state()
    return lambda: state() == before


def kept_fresh(
    items: Iterator[Any], G: Any, plan: Plan, theirs: Callable[[], Iterator[Any]]
) -> Iterator[Any]:
    """NetworkX reads the graph for the first item, or anew for each node's. So must we."""
    is_unchanged, is_by_node = _watch(G, plan.weight), plan.starts is G

    def fresh() -> Iterator[Any]:
        for given in count():
            if (is_by_node or not given) and not is_unchanged():
                yield from islice(theirs(), given, None)
                return
            if (item := next(items, _END)) is _END:
                return
            yield item

    return fresh()


def timed(items: Iterator[Any], decision: ledger.Decision) -> Iterator[Any]:
    """Adds the time of reading them to that of the call."""
    seconds, started = 0.0, perf_counter()
    try:
        for item in items:
            seconds += perf_counter() - started
            yield item
            started = perf_counter()
    finally:
        ledger.record(decision, seconds, calls=0)
