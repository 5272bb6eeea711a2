"""The arguments that the measures share, and the graph as each kind of measure reads it."""

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from .._analyses.query import Query
from .._analyses.routing.network import require_lengths
from .._arrays import checks
from .._arrays.interop import as_array
from .._arrays.reductions import all_set, any_set
from .._base.messages import advice
from .._base.records import Array, Csr, Edges, Product
from .._engines.csr.building import both_ways, merged, transposed
from .._engines.products.csr import csr_product
from .._engines.products.prepared import GpuProduct
from .._model.labels import index_of, node_order

_ARRAYS = "indptr", "indices", "weights"
_OTHER_WEIGHTS = "pass weighted=False, or give the graph other weights"


def number(value: Any, name: str, highest: float = np.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} is {value!r}; pass a number")
    if not (0 <= float(value) <= highest and float(value) < np.inf):
        wanted = f"a number from 0 to {highest}" if highest < np.inf else "a finite number from 0"
        raise ValueError(f"{name} is {value}; pass {wanted}")
    return float(value)


class NetworkQuery(Query):
    def __init__(
        self, graph: Any, *inputs: Any, directed: bool | None, weighted: bool, device: bool | None
    ) -> None:
        self.weighted = checks.flag(weighted, "weighted")
        super().__init__(graph, *inputs, device=device, weighted=self.weighted)
        self.n = self.graph.n_nodes
        self._asked = None if directed is None else checks.flag(directed, "directed")

    @property
    def directed(self) -> bool:
        return self.graph.directed if self._asked is None else self._asked

    @property
    def adds_reverses(self) -> bool:
        return self._asked is False and self.graph.directed

    def for_nodes(self, values: Any, name: str) -> Array:
        """An array with a row for each node. A pandas object is aligned by its index."""
        if isinstance(values, dict | set):
            raise TypeError(f"{name} is a {type(values).__name__}; pass an array in node order")
        if (array := as_array(values, name)).shape[:1] != (self.n,):
            raise ValueError(
                f"{name} has shape {array.shape}; pass a row for each of {self.n} nodes"
            )
        order = node_order(index_of(values), self.graph, name, f"{name}.reindex(g.names)")
        return array if order is None else array[order]

    def edges(self, reverse: bool) -> Edges:
        if self.adds_reverses:
            rows = self.views.rows(symmetric=True)
            return Edges(rows, lambda: rows)
        return self.views.edges().backwards() if reverse else self.views.edges()

    def require_lengths(self) -> None:
        """A search takes NaN for no edge, but here it would change every score without a word."""
        require_lengths(self.views, _OTHER_WEIGHTS)

        def check() -> None:
            if any_set(self.backend.xp.isnan(weights)):
                remedy = advice(", or pass weighted=False")
                raise ValueError(f"an edge's weight is NaN; fill it in or remove the edge{remedy}")

        if (weights := self.views.stored.weights) is not None and weights.dtype.kind == "f":
            self.views.as_stored.cached("not NaN", check)

    def lengths(self, reverse: bool) -> Csr:
        self.require_lengths()
        return self.views.rows(weighted=True, reverse=reverse, symmetric=self.adds_reverses)

    def links(self, reverse: bool = False) -> Csr:
        """The lightest edge from each node to each other, in ascending rows."""
        views, weighted = self.views, self.weighted
        if weighted:
            self.require_lengths()
        if not self.adds_reverses:
            return views.rows(weighted=weighted, reverse=reverse, loops=False, merge="min")

        def build() -> Csr:
            rows = views.rows(weighted=weighted, loops=False, symmetric=True)
            return merged(rows, self.backend, summed=False)

        return views.cached(("links", weighted), build)

    def strengths(self) -> Csr:
        """Each node's in-edges. Parallel ones add up, or without `weighted` count once."""
        backend, weighted, adds_reverses = self.backend, self.weighted, self.adds_reverses

        def build() -> Csr:
            if weighted:
                self.require_lengths()
            rows = self.views.rows(weighted=weighted, reverse=True)
            rows = both_ways(rows, backend) if adds_reverses else rows
            rows = rows if weighted else merged(rows, backend, summed=False)
            if rows.weights is None:
                return replace(rows, weights=backend.xp.ones(rows.indices.size))
            with np.errstate(over="ignore"):
                if not rows.weights.sum() < np.inf:
                    fault = "a weight is infinite; mend it"
                    if all_set(rows.weights < np.inf):
                        fault = "the weights add up to more than float64 holds; scale them down"
                    raise ValueError(fault + advice(", or pass weighted=False"))
            return rows

        return self.views.cached(("strengths", weighted, adds_reverses), build)

    def inflow(self) -> Product:
        """What sums a vector over each node's in-edges, by their strengths."""
        rows = self.strengths()
        product = rows.cache.get(
            "product", lambda: csr_product(self.backend, rows, "native"), self.backend.synchronize
        )
        return product.twin() if isinstance(product, GpuProduct) else product  # For other threads.

    def _outflow(self) -> tuple[Array, bool]:
        """`out_strengths` and `is_mutual`, which both need the reversed rows."""
        rows, backend = self.strengths(), self.backend

        def find() -> tuple[Array, bool]:
            is_known = self.views.symmetric or self.adds_reverses
            back = rows if is_known else transposed(rows, backend)
            pairs = ((getattr(rows, each), getattr(back, each)) for each in _ARRAYS)
            is_mutual = is_known or all(all_set(first == second) for first, second in pairs)
            outflow = self.inflow() if is_mutual else csr_product(backend, back, "native")
            outflow(backend.xp.ones(self.n), sums := backend.xp.empty(self.n))
            return sums, is_mutual

        return rows.cache.get("out", find, backend.synchronize)

    def out_strengths(self) -> Array:
        return self._outflow()[0]

    def is_mutual(self) -> bool:
        """Whether each edge surely has a reverse of the same strength."""
        return self._outflow()[1]
