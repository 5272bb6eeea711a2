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
from .._backends.dispatch import default_name, select
from .._base.cache import bytes_of
from .._base.records import Csr
from .._engines.csr import building
from .._engines.csr.building import EDGE_VALUES
from .._engines.csr.rows import entry_rows
from .._engines.csr.symmetry import is_directed, is_symmetric
from . import edge_table, matrices, networkx_graphs, saved
from .edge_list import edge_values, number_ends
from .kinds import are_masks
from .labels import names_of_rows, require_aligned, require_unshuffled
from .names import NameIndex, look_up
from .nodes import node_mask
from .views import Views

_PICKLE_VERSION = 2  # Only for kinds that are no masks, which version 0.1 would misread.


class Graph:
    """An immutable directed graph on the nodes 0 to n - 1, validated and uploaded once.

    A graph is a copy of its input. It can be saved and pickled, and threads may share it. Besides
    this constructor, `from_edges`, `from_csr`, `from_networkx` and `read_graph` build one.

    Parameters
    ----------
    matrix : sparse matrix or array_like
        A square matrix with the weight of the edge from i to j at `[i, j]`. In a SciPy or CuPy
        sparse matrix every stored entry is an edge, even a zero, except for the zeros of the DIA
        format. Repeated COO entries are summed, and repeated CSR or CSC entries are parallel edges.
        In a dense array every finite non-zero is an edge.
    names : array_like, optional
        What each node is called. Names are distinct hashable values, such as text, numbers, tuples
        or dates. By default they are a DataFrame's distinct row labels, or else the nodes' numbers.
    directed : bool, default True
        If False, the reverse of each edge is added, except for self loops. A symmetric matrix
        already has both directions, and does not need this.
    backend : str, optional
        The backend to use, such as `"cuda"` or `"numpy"`. The default is that of the innermost
        `use_backend`, else the variable `CUGRAPHOPS_BACKEND`, else `"auto"`.

    Raises
    ------
    ValueError
        If the matrix is not square or has an index out of range, if `names` does not give each node
        a name of its own, or if the backend is unknown.
    TypeError
        If `matrix` is not a matrix of numbers, or `directed` is not a bool.
    MemoryError
        If the graph does not fit in the backend's memory.
    BackendUnavailableError
        If the backend that was asked for cannot run here.

    Examples
    --------
    >>> g = cgo.Graph([[0, 2, 0], [0, 0, 3], [0, 0, 0]])
    >>> g.n_nodes, g.n_edges
    (3, 2)
    """

    __module__ = "cugraphops"  # Pickles name the class, and this path is the lasting one.
    __networkx_backend__ = "cugraphops"  # NetworkX's functions hand such a graph to our backend.

    _views: Views
    _kind_names: tuple[str, ...] = ()
    _index: NameIndex | None

    def __init__(
        self, matrix: Any, *, names: Any = None, directed: bool = True, backend: str | None = None
    ) -> None:
        self._views, self._index = _read_matrix(matrix, backend, names, directed)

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
        """Build a graph from compressed sparse rows.

        Node u has edges to `indices[indptr[u]:indptr[u + 1]]`. The rows need not be sorted, and
        parallel edges and self loops are kept.

        Parameters
        ----------
        indptr : array_like
            The n + 1 offsets of the rows. They run from 0 to `len(indices)`, and never decrease.
        indices : array_like
            The node that each edge leads to. The edges' other values come in the same order.
        weights : array_like, optional
            A number for each edge. Traversal ignores the weights, and `csgraph` reads them.
        kinds : array_like, optional
            A name or a uint32 mask for each edge, which `allow` tests. There may be 65,535 names,
            and up to 32 get bits in sorted order. For category codes, pass `1 << codes`.
        kind_indices : array_like, optional
            An integer from 0 to 2**31 - 1 for each edge, such as the field that a load reads.
        call_sites : array_like, optional
            For each edge, +k if it is a call from site k, -k if it is a return to that site, and
            otherwise 0. Only `match_calls` reads it.
        names : array_like, optional
            What each node is called. Names are distinct hashable values, such as text, numbers,
            tuples or dates. By default a node is called by its number.
        directed : bool, default True
            If False, the reverse of each edge is added, except for self loops.
        backend : str, optional
            The backend to use, such as `"cuda"` or `"numpy"`. The default is that of the innermost
            `use_backend`, else the variable `CUGRAPHOPS_BACKEND`, else `"auto"`.

        Returns
        -------
        Graph
            A graph that holds its own copy of the arrays.

        Raises
        ------
        ValueError
            If the offsets are unsound, a value is out of range, an array has the wrong length, a
            name is repeated, or there are more than 65,535 kinds.
        TypeError
            If an array holds values of the wrong type.
        MemoryError
            If the graph does not fit in the backend's memory.
        BackendUnavailableError
            If the backend that was asked for cannot run here.

        Examples
        --------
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
            views = _views(replace(csr, **values), backend, directed, on_device)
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
        """Build a graph with an edge from each `src[i]` to `dst[i]`.

        The edges need not be sorted, and parallel edges and self loops are kept.

        Parameters
        ----------
        src, dst : array_like
            The two ends of each edge. Integers are always node numbers, even if `names` holds
            integers. Strings are numbered as in `names` if that is given, and otherwise in sorted
            order. With `names`, the ends may also be dates or tuples.
        n_nodes : int, optional
            The number of nodes. By default it is the number of names, or else one more than the
            largest node number.
        weights : array_like, optional
            A number for each edge. Traversal ignores the weights, and `csgraph` reads them.
        kinds : array_like, optional
            A name or a uint32 mask for each edge, which `allow` tests. There may be 65,535 names,
            and up to 32 get bits in sorted order. For category codes, pass `1 << codes`.
        kind_indices : array_like, optional
            An integer from 0 to 2**31 - 1 for each edge, such as the field that a load reads.
        call_sites : array_like, optional
            For each edge, +k if it is a call from site k, -k if it is a return to that site, and
            otherwise 0. Only `match_calls` reads it.
        names : array_like, optional
            What each node is called, isolated ones included. Names are distinct hashable values. By
            default they are the strings in `src` and `dst`, or else the nodes' numbers.
        directed : bool, default True
            If False, the reverse of each edge is added, except for self loops.
        backend : str, optional
            The backend to use, such as `"cuda"` or `"numpy"`. The default is that of the innermost
            `use_backend`, else the variable `CUGRAPHOPS_BACKEND`, else `"auto"`.

        Returns
        -------
        Graph
            A graph that holds its own copy of the edges.

        Raises
        ------
        ValueError
            If the arrays differ in length, a value is out of range, an end is missing from `names`,
            a name is repeated, or there are more than 65,535 kinds.
        TypeError
            If only one of `src` and `dst` holds text, or an array holds values of the wrong type.
        MemoryError
            If the graph does not fit in the backend's memory.
        BackendUnavailableError
            If the backend that was asked for cannot run here.

        Examples
        --------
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
            return assemble(_views(csr, backend, directed, on_device), kind_names, index, cls)

    @classmethod
    def from_networkx(
        cls, G: Any, *, weight: Any = "weight", kind: Any = None, backend: str | None = None
    ) -> Graph:
        """Build a graph from a NetworkX graph.

        Parameters
        ----------
        G : networkx.Graph
            A graph of any of NetworkX's four classes. An undirected link becomes two edges.
        weight : hashable or None, default "weight"
            The edge attribute that holds the weights. An edge without it weighs 1. The graph is
            unweighted if this is None, or if it is the default and no edge has that attribute.
        kind : hashable, optional
            The edge attribute that holds each edge's kind, as a name or a mask.
        backend : str, optional
            The backend to use, such as `"cuda"` or `"numpy"`. The default is that of the innermost
            `use_backend`, else the variable `CUGRAPHOPS_BACKEND`, else `"auto"`.

        Returns
        -------
        Graph
            A graph whose `names` are the nodes of `G`, in their order. An integer node of `G` is a
            name too, so find its number with `lookup`.

        Raises
        ------
        ValueError
            If no edge has the attribute that `kind`, or a `weight` other than the default, names.
        TypeError
            If `G` is not a NetworkX graph, a weight is not a number, or an edge lacks a valid kind.
        BackendUnavailableError
            If the backend that was asked for cannot run here.

        Examples
        --------
        >>> import networkx as nx
        >>> g = cgo.Graph.from_networkx(nx.grid_2d_graph(2, 2))
        >>> g.names.tolist(), cgo.bfs(g, g.lookup((1, 1))).tolist()
        ([(0, 0), (0, 1), (1, 0), (1, 1)], [2, 1, 1, 0])
        """
        arguments, index = networkx_graphs.read(G, weight, kind)
        graph = cls.from_csr(**arguments, backend=backend)
        graph._views = replace(graph._views, symmetric=networkx_graphs.is_mirrored(G))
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

        Examples
        --------
        >>> cgo.Graph([[0, 2], [2, 0]]).directed, cgo.Graph([[0, 2], [3, 0]]).directed
        (False, True)
        """
        views = self._views
        with views.activate() as backend:
            return not views.symmetric and views.kept.get(
                "directed", lambda: is_directed(backend, views.stored)
            )

    def is_directed(self) -> bool:
        """Return whether NetworkX's functions take this for a directed graph.

        Returns
        -------
        bool
            This is `directed`, but it is also True if an edge occurs more often than its reverse.

        Examples
        --------
        >>> cgo.Graph.from_edges([0, 1], [1, 0]).is_directed()
        False
        """
        views = self._views
        if views.symmetric or self.directed or not self.is_multigraph():
            return self.directed

        def is_even() -> bool:
            rows = views.rows(weighted=True)
            tails = entry_rows(views.backend, rows)
            values = [] if rows.weights is None else [rows.weights]
            return is_symmetric(tails, rows.indices, values, as_often=True)

        with views.activate():
            return not views.kept.get("even", is_even)

    def is_multigraph(self) -> bool:
        """Return whether the graph has parallel edges, which NetworkX's functions ask.

        Returns
        -------
        bool
            True if two edges have the same source and the same target.

        Examples
        --------
        >>> cgo.Graph.from_edges([0, 0], [1, 1]).is_multigraph()
        True
        """
        views = self._views.as_stored
        with views.activate():
            pairs = views.kept.get("pairs", lambda: views.rows(merge="min").indices.size)
        return pairs < self.n_edges

    @property
    def backend(self) -> str:
        """The name of the backend that holds the graph."""
        return self._views.backend.name

    @property
    def kind_names(self) -> tuple[str, ...]:
        """The edge kinds' names, sorted; empty if they have none. Up to 32 are a mask's bits."""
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
        """Return the numbers of the nodes that have these names.

        Parameters
        ----------
        names : hashable or iterable
            One name, or several. A date may be given as Python's, NumPy's or pandas' type.

        Returns
        -------
        numpy.ndarray of int64
            The number of each named node. It is a vector even for one name.

        Raises
        ------
        KeyError
            If a name is unknown. The message lists up to ten of the unknown names.
        TypeError
            If `names` is a dict or a boolean mask.

        Examples
        --------
        >>> cgo.Graph.from_edges(["a", "b"], ["b", "c"]).lookup(["c", "a"]).tolist()
        [2, 0]
        """
        return look_up(names, self._index, self.n_nodes)

    @property
    def T(self) -> Graph:
        """The graph with every edge reversed. It shares this graph's memory.

        Examples
        --------
        >>> cgo.bfs(cgo.Graph.from_edges([0, 1], [1, 2]).T, 2).tolist()
        [2, 1, 0]
        """
        return self._with(self._views.T)

    def _with(self, views: Views) -> Graph:
        return assemble(views, self._kind_names, self._index, type(self))

    def edges(self) -> dict[str, np.ndarray]:
        """Return every directed edge, as columns.

        The edges are listed by source, in an order that is the same on every backend.

        Returns
        -------
        dict of str to numpy.ndarray
            The columns `source` and `target` hold int32 node numbers. The columns `weight`, `kind`,
            `kind_index` and `call_site` are there if the graph has those values. `kind` holds the
            kinds' names if they have any, and otherwise uint32 masks.

        Raises
        ------
        MemoryError
            If the columns do not fit in the host's memory.

        Examples
        --------
        >>> edges = cgo.Graph.from_edges([1, 0], [2, 1], kinds=["data", "call"]).edges()
        >>> {key: column.tolist() for key, column in edges.items()}
        {'source': [0, 1], 'target': [1, 2], 'kind': ['call', 'data']}
        """
        views = self._views
        with views.activate() as backend:
            return edge_table.columns(views.stored, backend, self._kind_names, views.reversed)

    def with_weights(self, weights: Any) -> Graph:
        """Return a graph with the same edges and new weights.

        Parameters
        ----------
        weights : array_like or None
            A number for each edge, in the order of `edges()`. None gives an unweighted graph.

        Returns
        -------
        Graph
            A graph that shares all but its weights with this one.

        Raises
        ------
        ValueError
            If there is not exactly one weight for each edge.
        TypeError
            If the weights are not numbers.

        Examples
        --------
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
        """Return the graph of some nodes and the edges between them.

        Parameters
        ----------
        nodes : int or array_like
            The nodes to keep: a node number, an array, set or iterator of them, a boolean mask, or
            a `BitTensor` of shape `(n,)`.

        Returns
        -------
        Graph
            A graph whose nodes are numbered anew from 0, in their old order. The nodes keep their
            names, and the edges keep their values.

        Raises
        ------
        ValueError
            If a node is out of range, or a mask has the wrong length.
        TypeError
            If the nodes are given by name. `lookup` turns names into numbers.
        MemoryError
            If the result does not fit in memory.

        Examples
        --------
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
        """Return the graph as a NetworkX graph.

        Returns
        -------
        networkx.Graph
            A graph whose nodes are this one's names, and whose edges have the values in `edges()`
            as attributes. It is undirected if that loses nothing, and a multigraph if there are
            parallel edges.

        Raises
        ------
        ImportError
            If NetworkX is not installed.

        Examples
        --------
        >>> G = cgo.Graph.from_edges(["a"], ["b"], weights=[2], directed=False).to_networkx()
        >>> G.is_directed(), list(G.edges(data=True))
        (False, [('a', 'b', {'weight': 2})])
        """
        return networkx_graphs.write(self.names, self.edges())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the graph to one `.npz` file, which `read_graph` opens.

        The file holds no pickle and no backend. An older file is replaced only once the new one is
        whole.

        Parameters
        ----------
        path : str or os.PathLike
            Where to write. No ending is added, and a leading `~` is expanded.

        Raises
        ------
        TypeError
            If the names are not text, numbers, tuples of those, or an array of NumPy's times.
        OSError
            If the file cannot be written.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     cgo.Graph.from_edges(["a"], ["b"]).save(path := pathlib.Path(folder, "g.npz"))
        ...     cgo.read_graph(path).names.tolist()
        ['a', 'b']
        """
        saved.write(self.__getstate__(), Path(os.path.expanduser(path)))

    def to_scipy(self) -> sparse.csr_array:
        """Return the graph as a SciPy sparse matrix.

        Returns
        -------
        scipy.sparse.csr_array
            An n by n matrix with an entry for each pair of nodes that an edge joins. The entry is
            the weight of the lightest such edge, or 1 if the graph is unweighted.

        Raises
        ------
        MemoryError
            If the host's memory is too small to sort the edges.

        Examples
        --------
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
            "version": 1 if are_masks(self._kind_names) else _PICKLE_VERSION,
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


def _views(rows: Csr, named: str | None, directed: bool, on_device: bool) -> Views:
    backend, is_automatic = select(named), (named or default_name()) == "auto"
    rows = rows if checks.flag(directed, "directed") else building.both_ways(rows, backend)
    return replace(Views.of(rows, backend, not directed, on_device), is_automatic=is_automatic)


def _read_matrix(
    matrix: Any, named: str | None, names: Any = None, directed: bool = True, weighted: bool = True
) -> tuple[Views, NameIndex | None]:
    with (backend := select(named)).activate():
        rows = matrices.from_matrix(matrix, backend, square=True, weighted=weighted)
        index = names_of_rows(matrix, names, rows.n_rows)
        return _views(rows, named, directed, matrices.matrix_on_gpu(matrix)), index


def as_graph(graph: Any, weighted: bool = False) -> Graph:
    """A `Graph` as it is, or a matrix as one."""
    if isinstance(graph, Graph):
        return graph
    views, index = _read_matrix(graph, None, weighted=weighted)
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
