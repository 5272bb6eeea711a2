"""The path of a call: whether we can answer it, whether we should, and answering it."""

from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from time import perf_counter
from types import GeneratorType
from typing import Any

import networkx as nx

from .._auto import ledger
from .._auto.choice import Declined
from .._backends import dispatch
from .._model.graph import Graph, views_of
from . import generators, leaving, payoff, reading, refusals
from .info import HOMES
from .memo import is_plain
from .network import Network
from .plans import VERSION, Plan, StandIn, require

Arguments = tuple[Any, ...]


@cache
def _planner(name: str) -> Callable[..., Plan]:
    return getattr(import_module(f".algorithms.{HOMES[name]}", __package__), name)


def _original(name: str) -> Callable[..., Any]:
    """NetworkX's own code."""
    return nx.utils.backends._registered_algorithms[name].orig_func


def _has_original(name: str) -> bool:
    return name != "leiden_communities" or VERSION >= (3, 7)


def _planned(name: str, args: Arguments, kwargs: dict[str, Any]) -> tuple[Any, Plan]:
    G = args[0] if args else kwargs["G"]
    require(is_plain(G.__class__) or isinstance(G, Graph), "the graph's class overrides NetworkX's")
    try:
        plan = _planner(name)(*args, **kwargs)
    except TypeError:
        raise Declined("it has an argument that we do not know") from None
    require(not callable(plan.weight), "the weight is a function")
    if isinstance(G, Graph) and plan.weight not in (None, "weight"):
        raise Declined(f"the weights of a Graph are called 'weight', not {plan.weight!r}")
    return G, plan


def _is_ours(args: Arguments, kwargs: dict[str, Any]) -> bool:
    return isinstance(args[0] if args else kwargs["G"], Graph)


def why_cannot(name: str, args: Arguments, kwargs: dict[str, Any]) -> str | None:
    try:
        _planned(name, args, kwargs)
    except Declined as declined:
        refusals.raise_if_final(name, str(declined), _is_ours(args, kwargs))
        return str(declined)
    return None


def why_should_not(name: str, args: Arguments, kwargs: dict[str, Any]) -> str | None:
    if not _has_original(name):
        return None
    if args and leaving.is_tiny(args[0]):
        return leaving.SMALL
    try:
        return payoff.why_not(*_planned(name, args, kwargs))
    except Declined as declined:
        return str(declined)


def _outcome(name: str, net: Network, plan: Plan, args: Arguments, kwargs: dict[str, Any]) -> Any:
    try:
        if net.n or not _has_original(name):
            return plan.run(net)
        tiny = net.copied()
    except StandIn as stand_in:
        tiny = net.blank()
        tiny.add_nodes_from(stand_in.nodes)
        tiny.add_edges_from(stand_in.edges)
    return _original(name)(tiny, *args[1:], **{k: v for k, v in kwargs.items() if k != "G"})


def answer(name: str, args: Arguments, kwargs: dict[str, Any]) -> Any:
    """NotImplementedError makes NetworkX try its other backends, and then its own code."""
    started = perf_counter()
    try:
        G, plan = _planned(name, args, kwargs)
        if is_ours := isinstance(G, Graph):
            backend, why = views_of(G).backend, "the input is held there"
        else:
            backend, why = payoff.backend_for(G, plan)
        with backend.activate():
            net = reading.of_ours(G, plan) if is_ours else reading.of_theirs(G, plan, backend)
            result = _outcome(name, net, plan, args, kwargs)
    except Declined as declined:
        refusals.raise_if_final(name, str(declined), _is_ours(args, kwargs))
        raise NotImplementedError(str(declined)) from None
    except MemoryError as error:
        if not isinstance(G, nx.Graph) or dispatch.default_name() != "auto":
            raise
        raise NotImplementedError("it does not fit in memory") from error
    ledger.record(decision := (name, backend.name, why), perf_counter() - started)
    if not isinstance(result, GeneratorType):
        return result
    if is_ours:
        return generators.timed(result, decision)
    theirs = partial(_original(name), *args, **kwargs)
    return generators.timed(generators.kept_fresh(result, G, plan, theirs), decision)


def answer_or_leave(
    name: str, theirs: Callable[..., Any], args: Arguments, kwargs: dict[str, Any]
) -> Any:
    """What NetworkX's dispatcher would do with only this backend, but quicker, and on record."""
    started = perf_counter()
    if (why := why_should_not(name, args, kwargs)) is None:
        try:
            return answer(name, args, kwargs)
        except NotImplementedError as declined:
            if not _has_original(name):
                raise
            why = str(declined)
    return leaving.leave(name, theirs, args, kwargs, why, started)
