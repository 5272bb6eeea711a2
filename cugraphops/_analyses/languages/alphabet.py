"""The steps in a graph that each of a grammar's terminals stands for."""

from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from ..._base.hints import suggestion
from ..._base.messages import Option, PythonOnly, advice
from ..._model.kinds import alternatives
from ..relations.host_graph import ANY_KIND, HostEdges
from .symbols import Parsed, Terminal


class Steps(NamedTuple):
    tails: np.ndarray
    heads: np.ndarray
    indices: np.ndarray
    labels: np.ndarray  # Positions in the alphabet's `labels`.


class Alphabet:
    def __init__(self, edges: HostEdges, barriers: np.ndarray | None) -> None:
        self._edges, self._barriers, names = edges, barriers, edges.kind_names
        self._kinds = {normalize("NFC", name): kind for kind, name in enumerate(names)}
        self._by_kind = np.argsort(edges.kinds, kind="stable")
        self._starts = np.searchsorted(edges.kinds[self._by_kind], np.arange(len(names) + 1))
        self._steps: dict[Terminal, Steps] = {}
        self.labels = [*names, *(f"^{name}" for name in names)]

    def _meaning(self, terminal: Terminal) -> tuple[int, bool] | None:
        """Its kind, and whether that is crossed backwards. `f_i` may also be of the kind `f`."""
        name, backwards = str(terminal.kind), terminal.backwards
        stem = name.removesuffix("_i")
        plain = stem.removesuffix("bar")
        readings = [(name, backwards), (stem, backwards)]
        readings += [(plain + name[len(stem) :], not backwards), (plain, not backwards)]
        return next(((self._kinds[n], way) for n, way in readings if n in self._kinds), None)

    def check(self, parsed: Parsed, ignore_missing: bool) -> None:
        names = self._edges.kind_names
        for terminal, place in parsed.places.items():
            if terminal.kind is not None and not ignore_missing and not self._meaning(terminal):
                cause = f"{place}the graph has no kind {terminal.kind!r}"
                if names == (ANY_KIND,):
                    remedy = "; its edges have no named kinds, so read it with " + Option("kind")
                    raise ValueError(cause + remedy + PythonOnly(" or build it with kinds="))
                head = suggestion(terminal.kind, (h for h in parsed.rules if " " not in h))
                near = alternatives(terminal.kind, names)
                near = near if near.startswith(" ") else head + near
                raise ValueError(cause + near + advice(", or pass ignore_missing=True"))
            if terminal.indexed and self._edges.indices is None:
                cause = f"{place}{terminal.kind!r} needs an index, and the graph's edges have none"
                remedy = "; read their column with " + Option("kind_index")
                raise ValueError(cause + remedy + PythonOnly(", or build it with kind_indices="))

    def indices(self) -> list[int]:
        """Those that occur, and at least one."""
        indices = self._edges.indices
        return [0] if indices is None or not indices.size else np.unique(indices).tolist()

    def steps(self, terminal: Terminal) -> Steps:
        if terminal not in self._steps:
            self._steps[terminal] = self._find(terminal)
        return self._steps[terminal]

    def _find(self, terminal: Terminal) -> Steps:
        if terminal.only is not None:
            every = self.steps(terminal._replace(only=None))
            return Steps(*(column[every.indices == terminal.only] for column in every))
        edges, chosen, backwards = self._edges, self._by_kind, terminal.backwards
        if terminal.kind is None:
            labels = edges.kinds[chosen].astype(np.int32) + backwards * len(edges.kind_names)
        else:
            kind, backwards = (meaning := self._meaning(terminal)) or (0, False)
            chosen = chosen[self._starts[kind] : self._starts[kind + 1] if meaning else 0]
            labels = np.full(chosen.size, len(self.labels), np.int32)
            self.labels.append("^" * terminal.backwards + terminal.kind)
        tails, heads = (edges.heads, edges.tails) if backwards else (edges.tails, edges.heads)
        indices = np.zeros_like(labels) if edges.indices is None else edges.indices[chosen]
        steps = Steps(tails[chosen], heads[chosen], indices, labels)
        if self._barriers is None:
            return steps
        return Steps(*(column[~self._barriers[steps.tails]] for column in steps))
