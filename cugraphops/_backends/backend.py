"""The contract between the public API and a backend, with NumPy as its default."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any, cast

import numpy as np

from .._base.errors import require_bytes
from .._base.records import Array, Csr, Edges, Product, Rules
from .._engines.bfs import search
from .._engines.multi_source import on_host
from . import host_memory
from .reference import csgraph, products


class Backend:
    """The operations behind the public API. Provisional: it may change between releases.

    This class is itself the `"numpy"` backend. Subclass it, override what you can speed up, and
    pass the subclass to `register_backend`. Arguments arrive validated and must not be modified.
    Arrays belong to `xp` unless a method says otherwise. "Rows" are C-ordered uint32 arrays with a
    row per node, in which lane `b` is bit `b % 32` of word `b // 32`.

    >>> class Chatty(cgo.Backend):
    ...     def search(self, edges, sources, rules):
    ...         print("searching", edges.outgoing.n_rows, "nodes")
    ...         return super().search(edges, sources, rules)
    >>> cgo.register_backend("chatty", Chatty)
    >>> cgo.bfs(cgo.Graph.from_edges([0], [1], backend="chatty"), 0).tolist()
    searching 2 nodes
    [0, 1]
    """

    __module__ = "cugraphops"

    name = "numpy"  # The dispatcher replaces it with the registered name.
    xp: Any = np
    on_gpu = False  # Whether `xp` is CuPy.
    batch_sources = 256  # The most sources that one search of many should carry.

    def bind(self) -> "Backend":
        """The instance that a new object keeps, such as one tied to the current device."""
        return self

    def activate(self) -> AbstractContextManager[Any]:
        """A context that surrounds all work on this backend's arrays."""
        return host_memory.explained()

    def synchronize(self) -> None:
        """Wait for the work enqueued so far."""

    def free_bytes(self) -> int:
        """The memory left for new arrays."""
        return host_memory.free_bytes()

    def require(self, needed: int, what: str, remedy: str) -> None:
        """Raise MemoryError, before `what` allocates anything, if so many bytes are not free."""
        require_bytes(needed, self.free_bytes, what, remedy)

    def holds(self, value: Any) -> bool:
        """Whether `value` is an array that this backend can work on where it lies."""
        return isinstance(value, self.xp.ndarray)

    def upload(self, array: Array) -> Array:
        """A host array as one of `xp`, which may share its memory."""
        return array

    def download(self, array: Array) -> np.ndarray:
        """An array of `xp` as a host array, which may share its memory."""
        return array

    def download_each(self, pairs: Iterable[tuple[Array, np.ndarray]]) -> None:
        """Copy arrays of `xp` into C-ordered host arrays, perhaps while the next pair is made."""
        for array, out in pairs:
            out[...] = self.download(array)

    def sparse_array(self, matrix: Csr) -> Any:
        """`matrix` as a `csr_array` of the sparse library that goes with `xp`."""
        return matrix.as_scipy(cast(Array, matrix.weights))

    def group(self, rows: Array, n_rows: int) -> tuple[Array, Array]:
        """An `indptr` for entries in these int32 rows, and the stable order that sorts them."""
        return search.group(rows, n_rows)

    def transpose(self, graph: Csr) -> Csr:
        """The reversed edges and their kinds, in any order within a row."""
        return search.transpose(graph)

    def search(self, edges: Edges, sources: Array, rules: Rules) -> Array:
        """The int32 hops from the nearest of `sources` (int32, maybe on the host), or -1."""
        return search.search(edges.outgoing, sources, rules)

    def closure(self, edges: Edges, sources: Array, rules: Rules) -> Array:
        """Whether `search` reaches each node."""
        return self.search(edges, sources, rules) >= 0

    def predecessors(self, edges: Edges, depth: Array, rules: Rules) -> Array:
        """For each node of `search`'s result, the smallest that reaches it in one hop, or -1."""
        return search.predecessors(edges.outgoing, depth, rules)

    def search_many(
        self, edges: Edges, sources: Array, targets: Array | None, rules: Rules, out: Array
    ) -> None:
        """Fill int32 `out[i, j]` with the hops from `sources[i]` to `targets[j]`, or -1.

        `targets` is ascending and without repeats; None stands for every node.
        """
        on_host.search_many(edges.outgoing, sources, targets, rules, out)

    def count_many(self, edges: Edges, sources: Array, rules: Rules) -> Array:
        """The int64 number of nodes by source and depth, up to the deepest level found."""
        return on_host.count_many(edges.outgoing, sources, rules)

    def flow_step(
        self, edges: Edges, rows: Array, kill: Array | None, rules: Rules, out: Array
    ) -> None:
        """Fill `out` with the OR of `rows & ~kill` over each node's passing in-edges."""
        on_host.flow_step(edges.outgoing, rows, kill, rules, out)

    def flow_closure(self, edges: Edges, rows: Array, kill: Array | None, rules: Rules) -> Array:
        """`rows` together with all that flows from them within `rules.max_depth` steps."""
        return on_host.flow_closure(edges.outgoing, rows, kill, rules)

    def search_order(self, graph: Csr, source: int) -> tuple[Array, Array]:
        """The int32 nodes in the order that one queue meets them, and each one's parent or -1."""
        return csgraph.search_order(graph, source)

    def distances(self, graph: Csr, starts: Array, limit: float) -> Array:
        """For each row of `starts`, a row of distances from the nearest; infinity beyond `limit`.

        `graph.weights` is float64 and never negative, or None for ones. NaN is no edge.
        """
        return csgraph.distances(graph, starts, limit)

    def path_trees(self, graph: Csr, starts: Array, distances: Array) -> Array:
        """The int32 predecessors that go with `distances`: by fewest hops, then smallest, or -1."""
        return csgraph.path_trees(graph, starts, distances)

    def weak_components(self, graph: Csr) -> Array:
        """The smallest member of each node's weak component, as int32."""
        return csgraph.components(graph, "weak")

    def strong_components(self, edges: Edges) -> Array:
        """The smallest member of each node's strong component, as int32."""
        return csgraph.components(edges.outgoing, "strong")

    def number_components(self, smallest: Array) -> tuple[int, Array]:
        """How many components there are, and int32 labels from 0 in the order of `smallest`."""
        is_leader = smallest == self.xp.arange(smallest.size)
        return int(is_leader.sum()), is_leader.cumsum(dtype=np.int32)[smallest] - 1

    def spanning_forest(self, graph: Csr, weights: Array) -> Array:
        """The ascending positions of the edges that Kruskal's method takes, ties by position."""
        return csgraph.spanning_forest(graph, weights)

    def csr_product(self, matrix: Csr, precision: str) -> Product:
        """Prepare `product(x, out)` for the matrix whose values are `matrix.weights`.

        `x` and `out` have the matrix's dtype. They are vectors of any stride or C-ordered blocks
        of columns, and neither is empty.
        """
        return products.csr_product(matrix, precision)

    def transport_sums(
        self, n_sources: int, n_targets: int, dtype: np.dtype, precision: str
    ) -> Product:
        """Prepare, as `csr_product` does, a transport plan's row sums and then column sums."""
        return products.transport_sums(n_sources, n_targets, precision)

    def transport_spread(self, n_sources: int, n_targets: int, dtype: np.dtype) -> Product:
        """Prepare the transpose of `transport_sums`."""
        return products.transport_spread(n_sources)
