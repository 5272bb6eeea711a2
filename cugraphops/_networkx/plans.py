"""What one of our functions makes of its arguments, before it reads the graph."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple

import networkx as nx

from .._auto.choice import Declined
from .costs import Cost

if TYPE_CHECKING:
    from .network import Network

VERSION = tuple(map(int, re.findall(r"\d+", nx.__version__)[:2]))


class Plan(NamedTuple):
    run: Callable[[Network], Any]
    cost: Cost | str  # Or why it never pays.
    weight: Any = None  # The edge attribute to read.
    adds_up: bool = False  # Whether parallel edges do. Otherwise the lightest counts.
    reverse: bool = False  # Whether to read each node's in-edges.
    starts: Any = None  # The nodes that NetworkX searches from, if its time follows their reach,
    searches: int | None = None  # and from how many of them, if not from all.
    cutoff: float = inf  # In hops.

    def reads_weights(self, G: Any) -> bool:
        return self.weight is not None or (self.adds_up and G.is_multigraph())

    def then(self, finish: Callable[[Any], Any]) -> Plan:
        return Plan(lambda net: finish(self.run(net)), *self[1:])


class StandIn(Exception):
    """The outcome is that of NetworkX's function on this tiny graph, and mostly an error.

    So each version of NetworkX raises its own exception, in its own words and at its own time.
    """

    def __init__(self, nodes: Iterable[Any], edges: Iterable[tuple[Any, Any]] = ()) -> None:
        self.nodes, self.edges = list(nodes), list(edges)


def require(holds: object, why_not: str) -> None:
    if not holds:
        raise Declined(why_not)


def require_version(*lowest: int) -> None:
    require(lowest <= VERSION, "this version of NetworkX defines it differently")


def is_number(value: Any, lowest: float = -inf, highest: float = inf) -> bool:
    try:
        return bool(lowest <= value <= highest) and float(value) == value
    except (TypeError, ValueError, OverflowError):
        return False
