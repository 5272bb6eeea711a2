"""Weak and strong components."""

from typing import Any

import numpy as np
import scipy
from scipy import sparse

from .._backends.backend import Backend
from .._engines.components.strong import strong_components
from .._engines.components.weak import number_components, weak_components
from . import _costs
from ._answer import answer, original
from ._input import read

_HANGS_ON_REPEATS = np.lib.NumpyVersion(scipy.__version__) < "1.18.0"


def _without_repeats(matrix: Any) -> Any:
    """The matrix itself if it can be, since the order within its rows decides SciPy's labels."""
    if not sparse.issparse(matrix) or matrix.format not in ("csr", "csc", "bsr"):
        return matrix
    rows = matrix.tocsr()
    # A new object, because SciPy trusts what it once found out about an old one.
    rows = sparse.csr_array((rows.data, rows.indices, rows.indptr), shape=rows.shape)
    if rows.has_canonical_format:
        return matrix
    # A sum merges repeats without sorting the rows.
    rows.data = np.ones(rows.data.size, np.bool_)
    merged = rows + sparse.csr_array(rows.shape, dtype=np.bool_)
    return matrix if merged.nnz == rows.nnz else merged


def connected_components(
    csgraph: Any, directed: bool = True, connection: str = "weak", return_labels: bool = True
) -> Any:
    """Find a graph's weakly or strongly connected components.

    The labels are CuPy's if the input came from GPU data.

    Parameters
    ----------
    csgraph : sparse matrix, array_like or Graph
        The graph. A matrix is square, may be CuPy's, and has the weight of the edge from i to j at
        `[i, j]`. In a dense one, an entry that is infinite, NaN or within 1e-8 of zero is no edge.
        Of a `Graph`'s parallel edges, the lightest counts.
    directed : bool, default True
        If False, each edge may be followed in both directions, so `connection` makes no difference.
    connection : {"weak", "strong"}, default "weak"
        Two nodes are weakly connected if a path joins them when the edges' directions are ignored.
        They are strongly connected if each reaches the other.
    return_labels : bool, default True
        Whether to return the labels too.

    Returns
    -------
    n_components : int
        The number of components.
    labels : array of int32
        Returned only with `return_labels`. It holds the number of each node's component. Weak
        components have SciPy's numbers. On the GPU, strong components are numbered in the order of
        their smallest members, which is not SciPy's order.

    Raises
    ------
    ValueError
        If the matrix is not square, or `connection` is unknown.
    TypeError
        If `csgraph` holds text or is a NetworkX graph.

    Examples
    --------
    >>> count, labels = cgo.csgraph.connected_components(np.array([[0, 0, 1], [0] * 3, [0] * 3]))
    >>> count, labels.tolist()
    (2, [0, 1, 0])
    """
    if connection.lower() not in ("weak", "strong"):
        raise ValueError(f"connection must be 'weak' or 'strong', not {connection!r}")
    graph, strong = read(csgraph), directed and connection.lower() == "strong"

    def on_backend(backend: Backend) -> Any:
        # Neither the edges' order nor their reversal changes the components.
        edges = graph.views(backend, directed=False, weighted=False, merge=None).as_stored.edges()
        if strong:
            smallest = strong_components(backend, edges)
        else:
            smallest = weak_components(backend, edges.outgoing)
        count, labels = number_components(backend, smallest)
        return (count, graph.deliver(labels, backend)) if return_labels else count

    def in_scipy() -> Any:
        matrix = graph.for_scipy()
        matrix = _without_repeats(matrix) if strong and _HANGS_ON_REPEATS else matrix
        return original.connected_components(matrix, directed, connection, return_labels)

    work = _costs.Work(_costs.STRONG if strong else _costs.WEAK)
    return answer("connected_components", graph, work, on_backend, in_scipy)
