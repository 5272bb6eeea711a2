"""The steps in a graph that each of a grammar's terminals stands for."""

from typing import Literal, NamedTuple
from unicodedata import normalize

import numpy as np

from ..._base.hints import suggestion
from ..._base.messages import Option, PythonOnly, advice
from ..._base.records import Array
from ..._model.graph import Graph, views_of
from ..._model.kinds import alternatives
from ..relations.edge_columns import EdgeColumns
from .symbols import Parsed, Terminal

_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")


class Steps(NamedTuple):
    tails: Array
    heads: Array
    indices: Array
    labels: Array  # Positions in the alphabet's `labels`.


def _positions(kind_names: tuple[str, ...]) -> dict[str, int]:
    return {normalize("NFC", name): kind for kind, name in enumerate(kind_names)}


def _meaning(terminal: Terminal, kinds: dict[str, int]) -> tuple[int, bool] | None:
    """Its kind, and whether that is crossed backwards. An indexed `f_i` may be of the kind `f`."""
    name, backwards = str(terminal.kind), terminal.backwards
    stem = name.removesuffix("_i")
    endings = [name[len(stem) :], ""] if terminal.indexed else [name[len(stem) :]]
    ways = (stem, backwards), (stem.removesuffix("bar"), not backwards)
    readings = ((start + ending, way) for start, way in ways for ending in endings)
    return next(((kinds[n], way) for n, way in readings if n in kinds), None)


def _remedy(name: str, parsed: Parsed, kind_names: tuple[str, ...]) -> str:
    if not kind_names:
        remedy = "; its edges have no named kinds, so read it with " + Option("kind")
        return remedy + PythonOnly(" or build it with kinds=")
    if name.removesuffix("_i") in kind_names:
        return "; only a grammar's unquoted symbols match indices, so write one, or drop the _i"
    if name.rpartition("_")[0] in kind_names:
        return "; if that is meant as an index, write _i"
    if name.strip("()*+?") not in (name, ""):
        return "; a grammar has no groups or repeats, so give them a rule of their own"
    near = alternatives(name, kind_names)
    head = "" if near[0] == " " else suggestion(name, (h for h in parsed.rules if " " not in h))
    return head + near + advice(", or pass ignore_missing=True")


def require_terminals(parsed: Parsed, graph: Graph, ignore_missing: bool) -> None:
    kinds = _positions(graph.kind_names)
    for terminal, place in parsed.places.items():
        if terminal.kind is not None and not ignore_missing and not _meaning(terminal, kinds):
            cause = f"{place}the graph has no kind {terminal.kind!r}"
            raise ValueError(cause + _remedy(terminal.kind, parsed, graph.kind_names))
        if terminal.indexed and views_of(graph).stored.kind_indices is None:
            cause = f"{place}{terminal.kind!r} needs an index, and the graph's edges have none"
            remedy = "; read or convert the edge table with " + Option("kind_index")
            raise ValueError(cause + remedy + PythonOnly(", or build it with kind_indices="))


def indices_of(edges: EdgeColumns) -> list[int]:
    """Those that occur, and at least one."""
    if edges.indices is None or not edges.indices.size:
        return [0]
    return edges.backend.xp.unique(edges.indices).tolist()


class Alphabet:
    def __init__(self, edges: EdgeColumns, barriers: Array | None) -> None:
        self._edges, self._barriers, names = edges, barriers, edges.kind_names
        self.backend, self._kinds, xp = edges.backend, _positions(names), edges.backend.xp
        has_indices = edges.indices is not None and edges.indices.size
        self.n_indices = int(xp.max(edges.indices)) + 1 if has_indices else 1
        keys = edges.kinds.astype(np.int64) * self.n_indices + (edges.indices if has_indices else 0)
        if xp is np and len(names) * self.n_indices < 1 << 16:
            keys = keys.astype(np.uint16)  # NumPy sorts these by radix.
        self._by_kind = xp.argsort(keys, kind="stable")
        firsts = xp.arange(len(names) + 1, dtype=np.int64) * self.n_indices
        self._starts = xp.searchsorted(keys[self._by_kind], firsts).tolist()
        self._steps: dict[Terminal, Steps] = {}
        self.labels = [*names, *(f"^{name}" for name in names)]

    def steps(self, terminal: Terminal) -> Steps:
        if terminal not in self._steps:
            self._steps[terminal] = self._find(terminal)
        return self._steps[terminal]

    def _find(self, terminal: Terminal) -> Steps:
        xp = self.backend.xp
        if terminal.only is not None:
            every = self.steps(terminal._replace(only=None))
            only = xp.array(terminal.only, np.int32)
            first, last = (int(xp.searchsorted(every.indices, only, side)) for side in _SIDES)
            return Steps(*(column[first:last] for column in every))
        edges, chosen, backwards = self._edges, self._by_kind, terminal.backwards
        if terminal.kind is None:
            labels = edges.kinds[chosen].astype(np.int32) + backwards * len(edges.kind_names)
        else:
            kind, backwards = (meaning := _meaning(terminal, self._kinds)) or (0, False)
            chosen = chosen[self._starts[kind] : self._starts[kind + 1] if meaning else 0]
            labels = xp.full(chosen.size, len(self.labels), np.int32)
            self.labels.append("^" * terminal.backwards + terminal.kind)
        tails, heads = (edges.heads, edges.tails) if backwards else (edges.tails, edges.heads)
        indices = xp.zeros_like(labels) if edges.indices is None else edges.indices[chosen]
        steps = Steps(tails[chosen], heads[chosen], indices, labels)
        if self._barriers is None:
            return steps
        passing = xp.flatnonzero(~self._barriers[steps.tails])
        return Steps(*(column[passing] for column in steps))
