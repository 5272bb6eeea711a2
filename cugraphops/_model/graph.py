"""`Graph`: a validated snapshot on one backend."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from .._arrays import checks
from .._arrays.interop import on_gpu, to_backend
from .._backends.backend import Backend
from .._backends.dispatch import select
from .._base.cache import bytes_of
from .._base.records import Csr
from .._engines.csr import building
from .._engines.csr.building import EDGE_VALUES
from .._engines.csr.symmetry import is_directed
from . import edge_table, matrices, networkx_graphs, saved
from .edge_list import edge_values, number_ends
from .labels import names_of_rows, require_aligned, require_unshuffled
from .names import NameIndex, look_up
from .nodes import node_mask
from .views import Views

_PICKLE_VERSION = 1


class Graph:
    """An immutable directed graph on nodes 0..n-1, validated and uploaded once.

    `matrix` is square: a SciPy or CuPy sparse matrix, in which every stored entry is an edge, or a
    dense array, in which every finite non-zero is. `names` says what each node is called,
    by default its number or a DataFrame's label. `directed=False` adds the reverse of each edge
    that is not a self loop. A graph pickles, and threads may share it.

    >>> g = cgo.Graph([[0, 2, 0], [0, 0, 3], [0, 0, 0]])
    >>> g.n_nodes, g.n_edges
    (3, 2)
    """

    __module__ = "cugraphops"  # Pickles name the class, and this path is the lasting one.

    _views: Views
    _kind_names: tuple[str, ...] = ()
    _index: NameIndex | None

    def __init__(
        self, matrix: Any, *, names: Any = None, directed: bool = True, backend: str | None = None
    ) -> None:
        self._views, self._index = _read_matrix(matrix, select(backend), names, directed)

    @classmethod
    def from_csr(
        cls,
        indptr: Any,
        indices: Any,
        *,
        weights: Any = None,
        kinds: Any = None,
        kind_indices: Any = None,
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
        given = dict(zip(EDGE_VALUES, (weights, kinds, kind_indices, call_sites), strict=True))
        on_device = any(map(on_gpu, (indptr, indices, *given.values())))
        require_aligned(indices=indices, **given)
        require_unshuffled(names, "names", "node")
        with chosen.activate():
            csr = matrices.from_rows(indptr, indices, None, chosen, bytes_of(*given.values()))
            values, kind_names = edge_values(given, csr.indices.size, chosen)
            index = None if names is None else NameIndex.checked(names, csr.n_rows)
            views = _views(replace(csr, **values), chosen, directed, on_device)
        return assemble(views, kind_names, index, cls)

    @classmethod
    def from_edges(
        cls,
        src: Any,
        dst: Any,
        *,
        n_nodes: int | None = None,
        weights: Any = None,
        kinds: Any = None,
        kind_indices: Any = None,
        call_sites: Any = None,
        names: Any = None,
        directed: bool = True,
        backend: str | None = None,
    ) -> Graph:
        """Build a graph with the edges `src[i]` to `dst[i]`, parallel ones and self loops included.

        Integer ends are node numbers, whatever `names` holds. Strings are numbered as in `names` if
        that is given, else in sorted order. `kinds` is a name or a uint32 mask, not a category
        code, per edge. `kind_indices` is a non-negative integer per edge, such as a load's field.
        `call_sites` is +k on a call edge of site k, -k on a return to it, else 0.

        >>> g = cgo.Graph.from_edges(["main", "parse"], ["parse", "eval"], kinds=["call", "data"])
        >>> g.names.tolist(), g.kind_names
        (['eval', 'main', 'parse'], ('call', 'data'))
        """
        chosen = select(backend)
        given = dict(zip(EDGE_VALUES, (weights, kinds, kind_indices, call_sites), strict=True))
        on_device = any(map(on_gpu, (src, dst, *given.values())))
        require_aligned(src=src, dst=dst, **given)
        with chosen.activate():
            tails, heads, n, index = number_ends(src, dst, n_nodes, names)
            copied = [e for e in (tails, heads) if e.dtype != np.int32 or not chosen.holds(e)]
            held = 4 * tails.size * len(copied) + 2 * bytes_of(*given.values())
            building.require_room_to_group(n, tails.size, held, chosen)
            tails = to_backend(tails, chosen).astype(np.int32, copy=False)
            heads = to_backend(heads, chosen).astype(np.int32, copy=False)
            values, kind_names = edge_values(given, tails.size, chosen)
            csr = building.from_entries(tails, heads, (n, n), chosen, **values)
            return assemble(_views(csr, chosen, directed, on_device), kind_names, index, cls)

    @classmethod
    def from_networkx(
        cls, G: Any, *, weight: Any = "weight", kind: Any = None, backend: str | None = None
    ) -> Graph:
        """Build a graph from any of NetworkX's, with its nodes as `names`, in its order.

        `weight` and `kind` name edge attributes. An edge without the weight weighs 1, and
        `weight=None` reads none. An undirected link becomes two edges.

        >>> import networkx as nx
        >>> g = cgo.Graph.from_networkx(nx.grid_2d_graph(2, 2))
        >>> g.names.tolist(), cgo.bfs(g, g.lookup((1, 1))).tolist()
        ([(0, 0), (0, 1), (1, 0), (1, 1)], [2, 1, 1, 0])
        """
        arguments, index = networkx_graphs.read(G, weight, kind)
        graph = cls.from_edges(**arguments, backend=backend)
        graph._index = index
        return graph

    @property
    def n_nodes(self) -> int:
        """The number of nodes, isolated ones included."""
        return self._views.stored.n_rows

    @property
    def n_edges(self) -> int:
        """The number of directed edges."""
        return self._views.stored.indices.size

    @property
    def directed(self) -> bool:
        """False if every edge has a reverse of the same weight, however the graph was built.

        >>> cgo.Graph([[0, 2], [2, 0]]).directed, cgo.Graph([[0, 2], [3, 0]]).directed
        (False, True)
        """
        views = self._views
        with views.activate() as backend:
            return not views.symmetric and views.kept.get(
                "directed", lambda: is_directed(views.stored, backend)
            )

    @property
    def backend(self) -> str:
        """The name of the backend that holds the graph."""
        return self._views.backend.name

    @property
    def kind_names(self) -> tuple[str, ...]:
        """The edge kinds' names in bit order; empty if they have none."""
        return self._kind_names

    @property
    def names(self) -> np.ndarray:
        """What each node is called, by default its number. The array is read-only."""
        if self._index is not None:
            return self._index.names
        numbers = self._views.kept.get("names", lambda: np.arange(self.n_nodes))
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
        return self._with(self._views.T)

    def _with(self, views: Views) -> Graph:
        return assemble(views, self._kind_names, self._index, type(self))

    def edges(self) -> dict[str, np.ndarray]:
        """Return every directed edge as NumPy columns, by source, in one order on all backends.

        `source` and `target` hold node numbers. `weight`, `kind`, `kind_index` and `call_site` are
        there if the graph has them. `kind` holds names if the kinds have any, and otherwise masks.

        >>> edges = cgo.Graph.from_edges([1, 0], [2, 1], kinds=["data", "call"]).edges()
        >>> {key: column.tolist() for key, column in edges.items()}
        {'source': [0, 1], 'target': [1, 2], 'kind': ['call', 'data']}
        """
        views = self._views
        with views.activate() as backend:
            return edge_table.columns(views.stored, backend, self._kind_names, views.reversed)

    def with_weights(self, weights: Any) -> Graph:
        """Return the same edges with new weights, given in the order of `edges()`, or with None.

        The two graphs share everything else.

        >>> g = cgo.Graph([[0, 2], [4, 0]])
        >>> g.with_weights(1 / g.edges()["weight"]).to_scipy().toarray().tolist()
        [[0.0, 0.5], [0.25, 0.0]]
        """
        views = self._views
        require_unshuffled(weights, "weights", "edge")
        with views.activate() as backend:
            new = edge_values({"weights": weights}, self.n_edges, backend)[0].get("weights")
            if new is not None and views.reversed:
                new = edge_table.unreversed(new, views.stored, backend)
            return self._with(views.with_weights(new, views.on_device or on_gpu(weights)))

    def subgraph(self, nodes: Any) -> Graph:
        """Return the graph of a node set and the edges within it, with their names and values.

        The nodes keep their order, and are numbered anew from 0.

        >>> g = cgo.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"])
        >>> part = g.subgraph(g.lookup(["d", "c", "a"]))
        >>> part.names.tolist(), part.n_edges
        (['a', 'c', 'd'], 1)
        """
        views = self._views
        with views.activate() as backend:
            inside = node_mask(nodes, self, "nodes", backend)
            rows = building.induced(views.stored, inside, backend)
            part = Views.of(rows, backend, views.symmetric, views.on_device or on_gpu(nodes))
            index = NameIndex(self.names[backend.download(inside)])
        return assemble(part.T if views.reversed else part, self._kind_names, index, type(self))

    def to_networkx(self) -> Any:
        """Return a NetworkX graph of the names, with the columns of `edges()` as attributes.

        It is undirected if that loses nothing, and a multigraph if there are parallel edges.

        >>> G = cgo.Graph.from_edges(["a"], ["b"], weights=[2], directed=False).to_networkx()
        >>> G.is_directed(), list(G.edges(data=True))
        (False, [('a', 'b', {'weight': 2})])
        """
        return networkx_graphs.write(self.names, self.edges())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the graph to one `.npz` file with no pickle in it, which `read_graph` opens.

        An older file is replaced only once the new one is whole.

        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     cgo.Graph.from_edges(["a"], ["b"]).save(path := pathlib.Path(folder, "g.npz"))
        ...     cgo.read_graph(path).names.tolist()
        ['a', 'b']
        """
        saved.write(self.__getstate__(), Path(os.path.expanduser(path)))

    def to_scipy(self) -> sparse.csr_array:
        """Return a `csr_array` with one entry per node pair: the lightest edge, 1 if unweighted.

        >>> cgo.Graph.from_edges([0, 0], [1, 1], weights=[5, 3]).to_scipy().toarray().tolist()
        [[0, 3], [0, 0]]
        """
        arrays, host = self._download(), select("numpy")
        csr = Csr(arrays["indptr"], arrays["indices"], self.n_nodes, arrays["weights"])
        csr = building.transposed(csr, host) if self._views.reversed else csr
        csr = building.merged(csr, host, summed=False)
        return csr.as_scipy(csr.weights).copy()

    def _download(self) -> dict[str, Any]:
        stored, backend = self._views.stored, self._views.backend
        arrays = {field: getattr(stored, field) for field in ("indptr", "indices", *EDGE_VALUES)}
        with backend.activate():
            return {key: None if a is None else backend.download(a) for key, a in arrays.items()}

    def __getstate__(self) -> dict[str, Any]:
        return {
            "version": _PICKLE_VERSION,
            **self._download(),
            "names": None if self._index is None else self._index.names,
            "kind_names": self._kind_names,
            "symmetric": self._views.symmetric,
            "reversed": self._views.reversed,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        checks.pickle_version(state.get("version"), _PICKLE_VERSION, "Graph")
        vars(self).update(vars(restored(state, None)))

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        """Tell whoever hands a graph to SciPy or NumPy what to pass, but let containers hold it."""
        if dtype != np.dtype(object):
            raise TypeError("this call takes no cugraphops.Graph; pass its to_scipy()")
        holder = np.empty((), object)
        holder[()] = self
        return holder

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Graph:
        return self

    __copy__ = __deepcopy__

    def __repr__(self) -> str:
        return f"<Graph of {self.n_nodes} nodes and {self.n_edges} edges on {self.backend!r}>"


def views_of(graph: Graph) -> Views:
    """How algorithms get at a graph's edges and backend."""
    return graph._views


def assemble(
    views: Views,
    kind_names: tuple[str, ...] = (),
    index: NameIndex | None = None,
    cls: type[Graph] = Graph,
) -> Graph:
    graph = cls.__new__(cls)
    graph._views, graph._kind_names, graph._index = views, kind_names, index
    return graph


def _views(rows: Csr, backend: Backend, directed: bool, on_device: bool) -> Views:
    rows = rows if checks.flag(directed, "directed") else building.both_ways(rows, backend)
    return Views.of(rows, backend, not directed, on_device)


def _read_matrix(
    matrix: Any, backend: Backend, names: Any = None, directed: bool = True, weighted: bool = True
) -> tuple[Views, NameIndex | None]:
    with backend.activate():
        rows = matrices.from_matrix(matrix, backend, square=True, weighted=weighted)
        index = names_of_rows(matrix, names, rows.n_rows)
        return _views(rows, backend, directed, matrices.matrix_on_gpu(matrix)), index


def as_graph(graph: Any, weighted: bool = False) -> Graph:
    """A `Graph` as it is, or a matrix as one."""
    if isinstance(graph, Graph):
        return graph
    views, index = _read_matrix(graph, select(None), weighted=weighted)
    return assemble(views, (), index)


def restored(state: dict[str, Any], backend: str | None, directed: bool = True) -> Graph:
    """The graph of a pickle's or a saved file's state."""
    values: dict[str, Any] = {field: state.get(field) for field in EDGE_VALUES}
    values |= {"directed": directed or state["symmetric"], "backend": backend}
    views = Graph.from_csr(state["indptr"], state["indices"], **values)._views
    symmetric = views.symmetric or state["symmetric"]
    views = replace(views, symmetric=symmetric, reversed=state["reversed"])
    if (names := state["names"]) is not None:
        names = NameIndex(checks.vector(names, "names", views.stored.n_rows, "node"))
    return assemble(views, tuple(state["kind_names"]), names)
