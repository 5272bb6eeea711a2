"""What stays with a NetworkX graph between calls: never its attributes, and never an answer."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

import networkx as nx

from .._model.graph import Graph
from .._model.names import NameIndex
from .._model.networkx_graphs import is_view
from .info import NAME

_CLASSES = (nx.MultiDiGraph, nx.MultiGraph, nx.DiGraph, nx.Graph)
_HARMLESS = {"__init__", "__new__", "__repr__", "__str__", "to_directed_class"}
_HARMLESS |= {"to_undirected_class", "__doc__", "__module__", "__dict__", "__weakref__"}
_HARMLESS |= {"__annotations__", "__firstlineno__", "__static_attributes__", "__init_subclass__"}


@dataclass
class Memo:
    """NetworkX discards it whenever a node or an edge comes or goes."""

    size: tuple[int, int] | None = None  # The nodes and entries of what has been converted.
    names: NameIndex | None = None
    structures: dict[Any, Graph] = field(default_factory=dict)  # By backend and direction.
    forgone: float = 0  # What a converted graph would have saved so far.
    forecasts: dict[Any, Any] = field(default_factory=dict)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickled or deep-copied graph holds nothing of ours, and opens without this package."""
        return tuple, ()


@cache
def is_plain(kind: type) -> bool:
    """Whether it is one of NetworkX's classes, or a subclass that reads and writes as they do."""
    base = next((each for each in _CLASSES if issubclass(kind, each)), None)
    added = {
        name for each in kind.__mro__ if base and each not in base.__mro__ for name in vars(each)
    }
    return bool(base) and all(
        name.endswith("_factory") for name in added & set(dir(base)) - _HARMLESS
    )


def memo_of(G: Any) -> Memo | None:
    """None if nothing may be kept. A view's cache is not cleared when its graph changes."""
    kept = getattr(G, "__networkx_cache__", None)
    if kept is None or is_view(G) or not nx.config.cache_converted_graphs:
        return None
    if not isinstance(memo := kept.get(NAME), Memo):
        memo = kept[NAME] = Memo()
    return memo


def size_of(G: Any) -> tuple[int, int]:
    """The nodes, and their neighbours in all."""
    return len(G), sum(map(len, G._adj.values()))
