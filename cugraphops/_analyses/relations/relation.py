"""`Relation`: a set of pairs of nodes, which is listed only on demand."""

import reprlib
from collections.abc import Iterator
from typing import Any, NoReturn, Protocol

import numpy as np
from scipy import sparse

from ..._arrays import checks
from ..._backends.dispatch import select
from ..._base.records import offset_type


class Pairs(Protocol):
    """A compressed form of a relation."""

    n_nodes: int
    count: int
    sources: np.ndarray  # Ascending. No other node has a pair.

    def row(self, source: int) -> np.ndarray: ...

    def has(self, source: int, sink: int) -> bool: ...

    def walk(self, source: int, sink: int) -> tuple[list[int], list[str]]: ...


class Relation:
    """The pairs that `language_reachability` or `transitive_closure` has found, kept compressed.

    `(u, v) in r` tests a pair, and `r[u]` gives the nodes that u reaches as a sorted int32 array.
    Iteration gives the pairs in sorted order. All arrays are NumPy's. Threads may share a relation.
    A node that was not among the sources reaches none, and one out of range is a `ValueError`.

    Examples
    --------
    >>> r = cgo.transitive_closure(cgo.Graph.from_edges([0, 1], [1, 2]))
    >>> (0, 2) in r, r[0].tolist(), list(r)
    (True, [1, 2], [(0, 1), (0, 2), (1, 2)])
    """

    __module__ = "cugraphops"

    _pairs: Pairs

    def __init__(self) -> None:
        raise TypeError("a Relation comes from language_reachability or transitive_closure")

    def _node(self, node: Any) -> int:
        if isinstance(node, str):
            raise TypeError(f"{node!r} is a name; turn it into a node's number with g.lookup")
        is_looked_up = getattr(node, "shape", None) == (1,)  # As `lookup` returns one name.
        number = checks.whole_number(node[0] if is_looked_up else node, "a node")
        if number >= (n := self._pairs.n_nodes):
            raise ValueError(f"a node is {number}, and the graph has {n}; pass a smaller number")
        return number

    def count(self) -> int:
        """Return the number of pairs, without listing them.

        Returns
        -------
        int
            The number of pairs.

        Examples
        --------
        >>> cgo.transitive_closure(cgo.Graph.from_edges([0, 1], [1, 0])).count()
        4
        """
        return self._pairs.count

    __len__ = count
    __reversed__ = None  # Python would take `r[u]` for the pair in that place.

    def __contains__(self, pair: Any) -> bool:
        if isinstance(pair, str) or not hasattr(pair, "__len__") or len(pair) != 2:
            raise TypeError(f"{reprlib.repr(pair)} is no pair; write (u, v) in relation")
        return self._pairs.has(*map(self._node, pair))

    def __getitem__(self, source: Any) -> np.ndarray:
        return self._pairs.row(self._node(source))

    def __iter__(self) -> Iterator[tuple[int, int]]:
        for source in self._pairs.sources.tolist():
            yield from ((source, sink) for sink in self._pairs.row(source).tolist())

    def to_scipy(self) -> sparse.csr_array:
        """Return the pairs as a matrix.

        Returns
        -------
        scipy.sparse.csr_array
            A boolean n by n matrix, with an entry for each pair.

        Raises
        ------
        MemoryError
            If the matrix would not fit. Nothing is allocated first.

        Examples
        --------
        >>> cgo.transitive_closure(cgo.Graph.from_edges([0], [1])).to_scipy().toarray().tolist()
        [[False, True], [False, False]]
        """
        pairs, n, index = self._pairs, self._pairs.n_nodes, offset_type(self.count())
        with (host := select("numpy")).activate():
            needed = pairs.count * (1 + np.dtype(index).itemsize)
            host.require(needed, f"a matrix of {pairs.count:,} pairs", "use batches() or count()")
            indptr: np.ndarray = np.zeros(n + 1, index)
            indices: np.ndarray = np.empty(pairs.count, index)
            end = 0
            for source in pairs.sources.tolist():
                row = pairs.row(source)
                indices[end : end + row.size] = row
                indptr[source + 1] = end = end + row.size
            rows = np.ones(pairs.count, np.bool_), indices, np.maximum.accumulate(indptr)
            return sparse.csr_array(rows, (n, n))

    def batches(self, size: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """List the pairs in sorted order, some at a time.

        Parameters
        ----------
        size : int
            The number of pairs in each batch but the last.

        Yields
        ------
        sources, targets : numpy.ndarray of int32
            The two nodes of each pair.

        Raises
        ------
        ValueError
            If `size` is less than 1.

        Examples
        --------
        >>> r = cgo.transitive_closure(cgo.Graph.from_edges([0, 1], [1, 2]))
        >>> [(sources.tolist(), targets.tolist()) for sources, targets in r.batches(2)]
        [([0, 0], [1, 2]), ([1], [2])]
        """
        return _batches(self._pairs, checks.whole_number(size, "size", lowest=1))

    def path(self, u: Any, v: Any) -> tuple[np.ndarray, list[str]]:
        """Return a walk that proves a pair.

        It is a shortest one for a closure or a regular expression, and need not be for a grammar.

        Parameters
        ----------
        u, v : int
            The nodes of a pair that the relation holds.

        Returns
        -------
        nodes : numpy.ndarray of int32
            The walk's nodes, from u to v.
        kinds : list of str
            The terminal of each step, as the grammar writes it. For `.`, and in a closure, it is
            the edge's kind, or `"."` if the graph's kinds have no names.

        Raises
        ------
        ValueError
            If the relation lacks the pair, or a grammar's walk has more than a million steps.

        Examples
        --------
        >>> g = cgo.Graph.from_edges([0, 1], [1, 2], kinds=["load", "store"])
        >>> cgo.transitive_closure(g).path(0, 2)
        (array([0, 1, 2], dtype=int32), ['load', 'store'])
        """
        if not self._pairs.has(source := self._node(u), sink := self._node(v)):
            raise ValueError(f"the relation lacks {(source, sink)}; test with (u, v) in relation")
        nodes, kinds = self._pairs.walk(source, sink)
        return np.array(nodes, np.int32), kinds

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Relation is not pickled; store its to_scipy() or its batches()")

    def __repr__(self) -> str:
        return f"<Relation of {self.count()} pairs among {self._pairs.n_nodes} nodes>"


def relation_of(pairs: Pairs) -> Relation:
    relation = Relation.__new__(Relation)
    relation._pairs = pairs
    return relation


def _batches(pairs: Pairs, size: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    rows: dict[int, np.ndarray] = {}
    room = size

    def taken() -> tuple[np.ndarray, np.ndarray]:
        sources, parts = np.array(list(rows), np.int32), list(rows.values())
        rows.clear()
        return sources.repeat([part.size for part in parts]), np.concatenate(parts)

    for source in pairs.sources.tolist():
        row = pairs.row(source)
        while row.size:
            rows[source], row = row[:room], row[room:]
            if not (room := room - rows[source].size):
                yield taken()
                room = size
    if rows:
        yield taken()
