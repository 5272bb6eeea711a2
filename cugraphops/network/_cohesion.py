"""How tightly each node's neighbours are knit."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._base.messages import advice
from .._base.records import Array, Csr
from .._engines.cores import core_numbers
from .._engines.csr.building import both_ways, merged
from .._engines.triangles import oriented, triangle_counts
from ._query import NetworkQuery


def _neighbours(q: NetworkQuery) -> Csr:
    """In a directed graph, a node that is linked both ways is listed twice."""
    if not q.directed:
        return q.links()
    return q.views.cached("neighbours", lambda: both_ways(q.links(), q.backend))


def _triangles(q: NetworkQuery) -> tuple[Array, Array]:
    """Each node's triangles, and how many its edges could close. Both count every direction."""
    backend, rows = q.backend, _neighbours(q)

    def build() -> tuple[Csr, Array, Array]:
        degrees = backend.xp.diff(rows.indptr).astype(np.int64)
        if not q.directed:
            return *oriented(rows, backend), degrees * (degrees - 1) // 2
        ones = backend.xp.ones(rows.indices.size)
        distinct = merged(replace(rows, weights=ones), backend, summed=True)
        mutual = degrees - backend.xp.diff(distinct.indptr)
        return *oriented(distinct, backend), degrees * (degrees - 1) - 2 * mutual

    edges, numbers, possible = rows.cache.get("oriented", build, backend.synchronize)
    return triangle_counts(backend, edges)[numbers], possible


def core_number(g: Any, *, directed: bool | None = None, device: bool | None = None) -> Array:
    """Return for each node the largest k such that it lies in a subgraph of degrees k or more.

    Parameters
    ----------
    g : Graph or matrix
        The graph. Self loops are ignored, and parallel edges count once.
    directed : bool, optional
        If True, a degree counts the edges in and out. If False, each edge goes both ways and counts
        once. By default this is `g.directed`.
    device : bool, optional
        Whether to return a CuPy array. By default that follows the inputs.

    Returns
    -------
    array of int32
        Each node's core number.

    Raises
    ------
    MemoryError
        If the graph's sorted rows do not fit.

    Examples
    --------
    >>> g = cgo.Graph.from_edges([0, 1, 2, 2], [1, 2, 0, 3], directed=False)
    >>> cgo.network.core_number(g).tolist()
    [2, 2, 2, 1]
    """
    with NetworkQuery(g, directed=directed, weighted=False, device=device) as q:
        return q.deliver(core_numbers(q.backend, _neighbours(q)))


def triangles(g: Any, *, directed: bool | None = None, device: bool | None = None) -> Array:
    """Return the number of triangles that each node of an undirected graph is a corner of.

    Parameters
    ----------
    g : Graph or matrix
        The graph. Self loops are ignored, and parallel edges count once.
    directed : bool, optional
        If False, each edge goes both ways. By default this is `g.directed`.
    device : bool, optional
        Whether to return a CuPy array. By default that follows the inputs.

    Returns
    -------
    array of int64
        Each node's triangles.

    Raises
    ------
    ValueError
        If the graph is taken as directed.

    Examples
    --------
    >>> g = cgo.Graph.from_edges([0, 1, 2, 2], [1, 2, 0, 3], directed=False)
    >>> cgo.network.triangles(g).tolist()
    [1, 1, 1, 0]
    """
    with NetworkQuery(g, directed=directed, weighted=False, device=device) as q:
        if q.directed:
            cause = "triangles are defined for undirected graphs, and this one is directed"
            raise ValueError(f"{cause}; " + advice("pass directed=False"))
        return q.deliver(_triangles(q)[0])


def clustering(g: Any, *, directed: bool | None = None, device: bool | None = None) -> Array:
    """Return the share of the possible triangles at each node that exist.

    Parameters
    ----------
    g : Graph or matrix
        The graph. Weights and self loops are ignored, and parallel edges count once.
    directed : bool, optional
        If True, each way to direct a triangle counts, as Fagiolo defines it. If False, each edge
        goes both ways. By default this is `g.directed`.
    device : bool, optional
        Whether to return a CuPy array. By default that follows the inputs.

    Returns
    -------
    array of float64
        Each node's coefficient, which is 0 if it has fewer than two neighbours.

    Raises
    ------
    MemoryError
        If the graph's sorted rows do not fit.

    Examples
    --------
    >>> g = cgo.Graph.from_edges([0, 1, 2, 2], [1, 2, 0, 3], directed=False)
    >>> cgo.network.clustering(g).round(3).tolist()
    [1.0, 1.0, 0.333, 0.0]
    """
    with NetworkQuery(g, directed=directed, weighted=False, device=device) as q:
        found, possible = _triangles(q)
        return q.deliver(found / q.backend.xp.maximum(possible, 1))
