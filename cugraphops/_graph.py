"""`Graph`: a validated snapshot on one backend."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from . import _checks as checks
from . import _csr, _matrices
from ._arrays import on_gpu, to_backend
from ._backends.base import Backend
from ._backends.dispatch import select
from ._cache import Cache
from ._edge_list import edge_values, number_ends
from ._names import NameIndex, look_up
from ._records import Csr, Edges, bytes_of

_PICKLE_VERSION = 1


class Graph:
    """An immutable directed graph on nodes 0..n-1, validated and uploaded once.

    `matrix` is square: a SciPy or CuPy sparse matrix, in which every stored entry is an edge, or a
    dense array, in which every non-zero is. `directed=False` adds the reverse of each edge that is
    not a self loop. A graph pickles, and threads may share it.

    >>> g = cgo.Graph([[0, 2, 0], [0, 0, 3], [0, 0, 0]])
    >>> g.n_nodes, g.n_edges
    (3, 2)
    """

    __module__ = "cugraphops"  # Pickles name the class, and this path is the lasting one.

    def __init__(self, matrix: Any, *, directed: bool = True, backend: str | None = None) -> None:
        self._read(matrix, directed, select(backend), weighted=True)

    @classmethod
    def from_csr(
        cls,
        indptr: Any,
        indices: Any,
        *,
        weights: Any = None,
        kinds: Any = None,
        call_sites: Any = None,
        names: Any = None,
        directed: bool = True,
        backend: str | None = None,
    ) -> Graph:
        """Build a graph whose node u has edges to `indices[indptr[u]:indptr[u + 1]]`.

        The other arguments are those of `from_edges`.

        >>> cgo.bfs(cgo.Graph.from_csr([0, 1, 2, 2], [1, 2]), 0).tolist()
        [0, 1, 2]
        """
        chosen = select(backend)
        resident = any(map(on_gpu, (indptr, indices, weights, kinds, call_sites)))
        with chosen.activate():
            value_bytes = bytes_of(weights, kinds, call_sites)
            csr = _matrices.from_rows(indptr, indices, None, chosen, value_bytes)
            values, kind_names = edge_values(weights, kinds, call_sites, csr.indices.size, chosen)
            index = None if names is None else NameIndex(names, csr.n_rows)
            graph = cls.__new__(cls)
            graph._keep(replace(csr, **values), directed, chosen, resident, kind_names, index)
        return graph

    @classmethod
    def from_edges(
        cls,
        src: Any,
        dst: Any,
        *,
        n_nodes: int | None = None,
        weights: Any = None,
        kinds: Any = None,
        call_sites: Any = None,
        names: Any = None,
        directed: bool = True,
        backend: str | None = None,
    ) -> Graph:
        """Build a graph with the edges `src[i]` to `dst[i]`, parallel ones and self loops included.

        Integer ends are node numbers, whatever `names` holds. Strings are numbered as in `names` if
        that is given, else in sorted order. `kinds` is a name or a uint32 mask, not a category
        code, per edge. `call_sites` is +k on a call edge of site k, -k on a return to it, else 0.

        >>> g = cgo.Graph.from_edges(["main", "parse"], ["parse", "eval"], kinds=["call", "data"])
        >>> g.names.tolist(), g.kind_names
        (['eval', 'main', 'parse'], ('call', 'data'))
        """
        chosen = select(backend)
        resident = any(map(on_gpu, (src, dst, weights, kinds, call_sites)))
        with chosen.activate():
            tails, heads, n, index = number_ends(src, dst, n_nodes, names)
            copied = [e for e in (tails, heads) if e.dtype != np.int32 or not chosen.holds(e)]
            held = 4 * tails.size * len(copied) + 2 * bytes_of(weights, kinds, call_sites)
            _csr.require_room_to_group(n, tails.size, held, chosen)
            tails, heads = (
                to_backend(ends, chosen).astype(np.int32, copy=False) for ends in (tails, heads)
            )
            values, kind_names = edge_values(weights, kinds, call_sites, tails.size, chosen)
            csr = _csr.from_entries(tails, heads, (n, n), chosen, **values)
            graph = cls.__new__(cls)
            graph._keep(csr, directed, chosen, resident, kind_names, index)
        return graph

    def _read(self, matrix: Any, directed: bool, backend: Backend, weighted: bool) -> None:
        with backend.activate():
            csr = _matrices.from_matrix(matrix, backend, square=True, weighted=weighted)
            self._keep(csr, directed, backend, _matrices.matrix_on_gpu(matrix), (), None)

    def _keep(
        self,
        csr: Csr,
        directed: bool,
        backend: Backend,
        resident: bool,
        kind_names: tuple[str, ...],
        index: NameIndex | None,
    ) -> None:
        self._stored = csr if checks.flag(directed, "directed") else _csr.both_ways(csr, backend)
        self._symmetric = not directed
        self._reversed = False  # `g.T` shares `_stored` and `_cache`, and reads them backwards.
        self._cache = Cache()
        self._backend = backend
        self._resident = resident  # Built from GPU data, so results stay on the GPU.
        self._kind_names = kind_names
        self._index = index
        backend.synchronize()

    def _transposed(self) -> Csr:
        backend, stored = self._backend, self._stored
        if self._symmetric:
            return stored
        return self._cache.get("transposed", lambda: backend.transpose(stored), backend.synchronize)

    def _edges(self) -> Edges:
        if self._reversed:
            return Edges(self._transposed(), lambda: self._stored)
        return Edges(self._stored, self._transposed)

    @property
    def n_nodes(self) -> int:
        """The number of nodes, isolated ones included."""
        return self._stored.n_rows

    @property
    def n_edges(self) -> int:
        """The number of directed edges."""
        return self._stored.indices.size

    @property
    def backend(self) -> str:
        """The name of the backend that holds the graph."""
        return self._backend.name

    @property
    def kind_names(self) -> tuple[str, ...]:
        """The edge kinds' names in bit order; empty if they have none."""
        return self._kind_names

    @property
    def names(self) -> np.ndarray:
        """What each node is called, by default its number. The array is read-only."""
        if self._index is not None:
            return self._index.names
        numbers = self._cache.get("names", lambda: np.arange(self.n_nodes))
        numbers.flags.writeable = False
        return numbers

    def lookup(self, names: Any) -> np.ndarray:
        """Return the numbers of the named nodes, or raise KeyError naming the unknown ones.

        >>> cgo.Graph.from_edges(["a", "b"], ["b", "c"]).lookup(["c", "a"]).tolist()
        [2, 0]
        """
        return look_up(names, self._index, self.n_nodes)

    @property
    def T(self) -> Graph:
        """The graph with every edge reversed. It shares this graph's memory.

        >>> cgo.bfs(cgo.Graph.from_edges([0, 1], [1, 2]).T, 2).tolist()
        [2, 1, 0]
        """
        flipped = type(self).__new__(type(self))
        vars(flipped).update(vars(self), _reversed=not self._reversed)
        return flipped

    def to_scipy(self) -> sparse.csr_array:
        """Return a `csr_array` with one entry per node pair: the lightest edge, 1 if unweighted.

        >>> cgo.Graph.from_edges([0, 0], [1, 1], weights=[5, 3]).to_scipy().toarray().tolist()
        [[0, 3], [0, 0]]
        """
        arrays, host = self._download(), select("numpy")
        csr = Csr(arrays["indptr"], arrays["indices"], self.n_nodes, arrays["weights"])
        csr = _csr.merged(_csr.transposed(csr, host) if self._reversed else csr, host, summed=False)
        weights = np.ones(csr.indices.size) if csr.weights is None else csr.weights
        return csr.as_scipy(weights).copy()

    def _download(self) -> dict[str, Any]:
        fields = ("indptr", "indices", *_csr.EDGE_VALUES)
        arrays = {field: getattr(self._stored, field) for field in fields}
        with self._backend.activate():
            return {k: None if a is None else self._backend.download(a) for k, a in arrays.items()}

    def __getstate__(self) -> dict[str, Any]:
        return {
            "version": _PICKLE_VERSION,
            **self._download(),
            "names": None if self._index is None else self._index.names,
            "kind_names": self._kind_names,
            "symmetric": self._symmetric,
            "reversed": self._reversed,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        checks.pickle_version(state.get("version"), _PICKLE_VERSION, "Graph")
        arrays = {field: state[field] for field in ("names", *_csr.EDGE_VALUES)}
        vars(self).update(
            vars(Graph.from_csr(state["indptr"], state["indices"], **arrays)),
            _kind_names=state["kind_names"],
            _symmetric=state["symmetric"],
            _reversed=state["reversed"],
        )

    def __copy__(self) -> Graph:
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Graph:
        return self

    def __repr__(self) -> str:
        return f"<Graph of {self.n_nodes} nodes and {self.n_edges} edges on {self.backend!r}>"


def as_graph(graph: Any) -> Graph:
    """A `Graph` as it is, or a matrix as one without the weights, which traversal ignores."""
    if isinstance(graph, Graph):
        return graph
    built = Graph.__new__(Graph)
    built._read(graph, True, select(None), weighted=False)
    return built
