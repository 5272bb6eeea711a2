"""The path of a call: whether we can answer it, whether we should, and answering it."""

from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from time import perf_counter
from types import GeneratorType
from typing import Any

import networkx as nx

from .._auto import ledger
from .._auto.choice import Declined
from .._backends import dispatch
from .._model.graph import Graph, views_of
from . import payoff, reading, switch
from .info import HOMES
from .memo import is_plain
from .network import Network
from .plans import VERSION, Plan, StandIn, require

Arguments = tuple[Any, ...]


@cache
def _planner(name: str) -> Callable[..., Plan]:
    return getattr(import_module(f".algorithms.{HOMES[name]}", __package__), name)


def _is_in_networkx(name: str) -> bool:
    return name != "leiden_communities" or VERSION >= (3, 7)


def _planned(name: str, args: Arguments, kwargs: dict[str, Any]) -> tuple[Any, Plan]:
    G = args[0] if args else kwargs["G"]
    require(isinstance(G, Graph) or is_plain(G.__class__), "the graph's class overrides NetworkX's")
    try:
        plan = _planner(name)(*args, **kwargs)
    except TypeError:
        raise Declined("it has an argument that we do not know") from None
    require(not callable(plan.weight), "the weight is a function")
    return G, plan


def can_run(name: str, args: Arguments, kwargs: dict[str, Any]) -> bool | str:
    try:
        _planned(name, args, kwargs)
    except Declined as declined:
        return switch.leave(name, str(declined))
    return True


def should_run(name: str, args: Arguments, kwargs: dict[str, Any]) -> bool | str:
    G = args[0] if args else kwargs["G"]
    why_not = _is_in_networkx(name) and payoff.why_not(G, _planner(name)(*args, **kwargs))
    return switch.leave(name, why_not) if why_not else True


def _outcome(name: str, net: Network, plan: Plan, args: Arguments, kwargs: dict[str, Any]) -> Any:
    try:
        if not net.n and _is_in_networkx(name):
            raise StandIn([])
        return plan.run(net)
    except StandIn as stand_in:
        tiny = net.blank()
        tiny.add_nodes_from(stand_in.nodes)
        tiny.add_edges_from(stand_in.edges)
    return switch.original(name)(tiny, *args[1:], **{k: v for k, v in kwargs.items() if k != "G"})


def _timed(items: Iterator[Any], decision: ledger.Decision) -> Iterator[Any]:
    """A generator works while it is read."""
    seconds, started = 0.0, perf_counter()
    try:
        for item in items:
            seconds += perf_counter() - started
            yield item
            started = perf_counter()
    finally:
        ledger.record(decision, seconds, calls=0)


def answer(name: str, args: Arguments, kwargs: dict[str, Any]) -> Any:
    """NotImplementedError makes NetworkX try its other backends, and then its own code."""
    started = perf_counter()
    try:
        G, plan = _planned(name, args, kwargs)
        if isinstance(G, Graph):
            backend, why = views_of(G).backend, "the input is held there"
        else:
            backend, why = payoff.backend_for(G, plan)
        with backend.activate():
            is_ours = isinstance(G, Graph)
            net = (
                reading.from_graph(G, plan) if is_ours else reading.from_networkx(G, plan, backend)
            )
            result = _outcome(name, net, plan, args, kwargs)
    except Declined as declined:
        raise NotImplementedError(switch.leave(name, str(declined))) from None
    except MemoryError as error:
        if not isinstance(G, nx.Graph) or dispatch.default_name() != "auto":
            raise
        raise NotImplementedError(switch.leave(name, "it does not fit in memory")) from error
    ledger.record(decision := (name, backend.name, why), perf_counter() - started)
    return _timed(result, decision) if isinstance(result, GeneratorType) else result
