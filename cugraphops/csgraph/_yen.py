"""The k shortest paths, which are always found on the host."""

from typing import Any

import numpy as np
from scipy import sparse

from .._auto.choice import leave_to_scipy
from ._answer import from_scipy, original
from ._arcs import arcs_of
from ._input import has_negative, one_node, read, scipy_rows
from ._pitfalls import suits_scipy
from ._reweighting import k_shortest_paths


def _plain(matrix: Any, unweighted: bool) -> Any:
    """SciPy miscounts repeated entries, can crash on NaN, and refuses a graph with no edge."""
    if unweighted:
        ones = np.ones(matrix.data.size)
        matrix = sparse.csr_array((ones, matrix.indices, matrix.indptr), shape=matrix.shape)
    arcs = arcs_of(matrix, directed=True)
    if not arcs.weights.size:
        return sparse.eye_array(arcs.n, format="csr")
    return matrix if arcs.weights.size == matrix.nnz else arcs.matrix(arcs.weights)


def yen(
    csgraph: Any,
    source: int,
    sink: int,
    K: int,
    *,
    directed: bool = True,
    return_predecessors: bool = False,
    unweighted: bool = False,
) -> Any:
    """Return the lengths of the `K` shortest paths between two nodes that visit no node twice.

    The work is always done on the host. The results are CuPy's if the input came from GPU data.

    Parameters
    ----------
    csgraph : sparse matrix, array_like or Graph
        The graph. A matrix is square, may be CuPy's, and has the weight of the edge from i to j at
        `[i, j]`. In a dense one, an entry that is infinite, NaN or within 1e-8 of zero is no edge.
        Of a `Graph`'s parallel edges, the lightest counts.
    source : int
        The first node of the paths, from 0 to n - 1.
    sink : int
        The last node of the paths, from 0 to n - 1.
    K : int
        The most paths to find. It must be at least 1.
    directed : bool, default True
        If False, each edge may be followed in both directions.
    return_predecessors : bool, default False
        Whether to return the predecessors too.
    unweighted : bool, default False
        If True, every edge has length 1, whatever its weight.

    Returns
    -------
    lengths : array of float64
        The length of each path, shortest first. There are fewer than `K` if the graph has no more.
    predecessors : array of int32
        Returned only with `return_predecessors`. It has a row of n entries for each path, with the
        node before each one on that path, or -9999 for `source` and for a node that is not on it.

    Raises
    ------
    NegativeCycleError
        If the graph has a negative cycle anywhere. A negative self loop is one, and with
        `directed=False` so is every negative edge.
    ValueError
        If the matrix is not square, `source` or `sink` is out of range, or `K` is below 1.
    TypeError
        If `source` or `sink` is not one number, or if `csgraph` holds text or is a NetworkX graph.

    Examples
    --------
    >>> cgo.csgraph.yen(np.array([[0, 2, 9], [0, 0, 3], [0, 0, 0]]), 0, 2, K=3).tolist()
    [5.0, 9.0]
    """
    graph = read(csgraph)
    ends = one_node(source, "source", graph.n), one_node(sink, "sink", graph.n)
    if K < 1:  # SciPy would write out of bounds.
        raise ValueError(f"K is {K}; ask for at least one path")

    def on_host() -> Any:
        matrix = _plain(scipy_rows(graph.for_scipy(), directed), unweighted)
        if has_negative(matrix.data) and not suits_scipy(arcs := arcs_of(matrix, directed), "J", 1):
            lengths, paths = k_shortest_paths(arcs, *ends, K)
            return (lengths, paths) if return_predecessors else lengths
        options = {"directed": directed, "return_predecessors": return_predecessors}
        return original.yen(matrix, *ends, K, **options)

    return from_scipy(leave_to_scipy("yen", "it has no kernel", on_host), graph)
