"""A graph as one call sees it: with no parallel edges, and with the weights of this moment."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np

from .._arrays.reductions import any_set
from .._backends.backend import Backend
from .._base.records import Csr
from .._model.graph import Graph, views_of
from .._model.names import NameIndex
from .plans import StandIn, require


@dataclass
class Network:
    source: Any  # The caller's graph, which is NetworkX's or ours.
    graph: Graph
    names: NameIndex  # Of objects.
    is_whole: bool = True  # Whether all the weights are integers.
    given: list[Any] | None = None  # The weights as NetworkX holds them.

    def __post_init__(self) -> None:
        self.views, self.n = views_of(self.graph), self.graph.n_nodes
        self.backend: Backend = self.views.backend
        self.directed: bool = self.source.is_directed()
        self.weighted = self.views.stored.weights is not None
        self.is_ours = isinstance(self.source, Graph)

    @cached_property
    def rows(self) -> Csr:
        """On the host."""
        stored, download = self.views.stored, self.backend.download
        with self.views.activate():
            rows = self.views.structure_cache.get(
                "on the host",
                lambda: Csr(download(stored.indptr), download(stored.indices), self.n),
            )
            return replace(rows, weights=download(stored.weights)) if self.weighted else rows

    @cached_property
    def tails(self) -> np.ndarray:
        return np.arange(self.n, dtype=np.int32).repeat(np.diff(self.rows.indptr))

    @cached_property
    def weights(self) -> list[Any]:
        """Of each entry, in the types from which NetworkX would compute."""
        return self.typed(self.rows.weights) if self.given is None else self.given

    def listed_edges(self) -> np.ndarray:
        """The entries that NetworkX's `edges` lists: of a link, the one at its earlier node."""
        return np.flatnonzero(self.directed | (self.tails <= self.rows.indices))

    def pairs(self, entries: np.ndarray) -> Iterator[tuple[Any, Any]]:
        tails, heads = self.tails[entries], self.rows.indices[entries]
        return zip(self.named(tails), self.named(heads), strict=True)

    def require_no_negative(self) -> None:
        weights = self.views.stored.weights
        require(weights is None or not any_set(weights < 0), "a weight is negative")

    def typed(self, lengths: Any) -> Any:
        """Sums of weights as Python's numbers."""
        return (lengths.astype(np.int64) if self.is_whole else lengths).tolist()

    def named(self, numbers: Any = slice(None)) -> list[Any]:
        return self.names.names[numbers].tolist()

    def by_node(self, values: list[Any], numbers: Any = slice(None)) -> dict[Any, Any]:
        return dict(zip(self.named(numbers), values, strict=True))

    def groups(self, labels: np.ndarray) -> list[set[Any]]:
        """The nodes of each label, from 0 on."""
        nodes = self.named(np.argsort(labels, kind="stable"))
        ends = np.bincount(labels).cumsum().tolist()
        return [set(nodes[start:end]) for start, end in zip([0, *ends], ends, strict=False)]

    def __contains__(self, node: Any) -> bool:
        try:
            return node in self.names.numbers
        except TypeError:
            return False

    def numbers(self, *nodes: Any) -> list[int]:
        if not all(node in self for node in nodes):
            raise StandIn([object(), *(node for node in nodes if node in self)])
        return [self.names.numbers[node] for node in nodes]

    def number(self, node: Any) -> int:
        return self.numbers(node)[0]

    def bunch(self, nodes: Any) -> np.ndarray:
        """The numbers of what NetworkX calls an nbunch: one node, several, or for None all."""
        if nodes is None:
            return np.arange(self.n)
        G = nx.empty_graph(self.named()) if self.is_ours and nodes not in self else self.source
        listed = [nodes] if nodes in self else G.nbunch_iter(nodes)
        return np.fromiter(map(self.names.numbers.__getitem__, listed), np.intp)

    def blank(self) -> Any:
        """An empty NetworkX graph of the caller's kind."""
        if not self.is_ours:
            return type(self.source)()
        return getattr(nx, f"{'Multi' * self.source.is_multigraph()}{'Di' * self.directed}Graph")()

    def copied(self, inside: np.ndarray | None = None) -> Any:
        """A NetworkX graph of a mask's nodes, or of all, with their attributes."""
        if not self.is_ours:
            G = self.source
            return (G if inside is None else G.subgraph(iter(self.named(inside)))).copy()
        part = (self.source if inside is None else self.source.subgraph(inside)).to_networkx()
        return part if type(part) is type(blank := self.blank()) else type(blank)(part)
