"""The measures that sum up a search from every node."""

from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Any

import numpy as np

from .._analyses.batches import Output, batches, progress_bar
from .._analyses.routing.lengths import length_batches
from .._analyses.routing.network import searches_of
from .._analyses.subgraphs import Subgraph
from .._base.records import Array, Edges, Rules
from .._engines.multi_source.searches import count_many
from .._engines.routing.backbone import backbone
from ._query import NetworkQuery

_LEVELS_JOINED = 256

#: Some searches' rows: how many nodes each finds, at which distances. Either may be broadcast.
Histogram = tuple[Array, Array]


def _every_node(q: NetworkQuery) -> Array:
    return q.backend.xp.arange(q.n, dtype=np.int32)


def _stacked(xp: Any, parts: list[Array]) -> Histogram:
    counts = xp.zeros((max(part.shape[1] for part in parts), sum(map(len, parts))), np.int64).T
    for part, end in zip(parts, accumulate(map(len, parts)), strict=True):
        counts[end - len(part) : end, : part.shape[1]] = part
    return counts, xp.arange(counts.shape[1], dtype=np.float64)


def _by_hops(q: NetworkQuery, nodes: Array, reverse: bool, progress: bool) -> Iterator[Histogram]:
    """Shallow batches are joined, since measuring one takes as long as its searches."""
    whole = Subgraph(q.backend, q.edges(reverse), Rules())
    parts: list[Array] = []
    for _, part, sources, _ in batches(whole, nodes, Output(), progress):
        counts = count_many(q.backend, part.edges, sources, part.rules)
        if parts and len(parts) * max(parts[0].shape[1], counts.shape[1]) > _LEVELS_JOINED:
            yield _stacked(q.backend.xp, parts)
            parts = []
        parts.append(counts)
    if parts:
        yield _stacked(q.backend.xp, parts)


def _by_length(q: NetworkQuery, nodes: Array, reverse: bool, progress: bool) -> Iterator[Histogram]:
    rows = q.lengths(reverse)
    edges = Edges(rows, lambda: q.lengths(not reverse) if q.directed else rows)
    part = backbone(q.backend, edges, nodes.size).graph.outgoing
    with progress_bar(nodes.size, progress, "source") as advance:
        asked = searches_of(q, nodes, None, None, advance)
        for _, lengths in length_batches(q.backend, part, asked, _every_node(q)):
            is_reached = lengths < np.inf
            yield is_reached.astype(np.float64), q.backend.xp.where(is_reached, lengths, 0)


def measured(
    q: NetworkQuery,
    nodes: Array,
    measure: Callable[[Array, Array], Array],
    inwards: bool,
    progress: bool,
) -> Array:
    has_weights = q.weighted and q.views.stored.weights is not None
    histograms = (_by_length if has_weights else _by_hops)(q, nodes, inwards, progress)
    return q.backend.xp.concatenate([q.backend.xp.empty(0), *(measure(*h) for h in histograms)])


def closeness_of(q: NetworkQuery, nodes: Array, progress: bool) -> Array:
    """The closeness of these nodes, at the cost of one search each."""

    def measure(counts: Array, distances: Array) -> Array:
        others, total = counts.sum(axis=1) - 1, (counts * distances).sum(axis=1)
        return others / q.backend.xp.where(total > 0, total, np.inf) * (others / max(q.n - 1, 1))

    return measured(q, nodes, measure, inwards=True, progress=progress)


def closeness_centrality(
    g: Any,
    *,
    weighted: bool = False,
    directed: bool | None = None,
    device: bool | None = None,
    progress: bool = False,
) -> Array:
    """Return the inverse of the mean distance to each node, from the nodes that reach it.

    As Wasserman and Faust propose, it is scaled by the share of the other nodes that do.

    Parameters
    ----------
    g : Graph or matrix
        The graph.
    weighted : bool, default False
        Whether to read the weights as lengths, and not to count hops.
    directed : bool, optional
        If False, each edge goes both ways. By default this is `g.directed`.
    device : bool, optional
        Whether to return a CuPy array. By default that follows the inputs.
    progress : bool, default False
        Whether to show a progress bar on standard error.

    Returns
    -------
    array of float64
        Each node's closeness, which is 0 if no other reaches it.

    Raises
    ------
    ValueError
        If `weighted` is set and a weight is negative or NaN.

    Examples
    --------
    >>> cgo.network.closeness_centrality(cgo.Graph.from_edges([0, 1], [1, 2])).round(3).tolist()
    [0.0, 0.5, 0.667]
    """
    with NetworkQuery(g, directed=directed, weighted=weighted, device=device) as q:
        return q.deliver(closeness_of(q, _every_node(q), progress))


def harmonic_centrality(
    g: Any,
    *,
    weighted: bool = False,
    directed: bool | None = None,
    device: bool | None = None,
    progress: bool = False,
) -> Array:
    """Return the sum of the inverse distances to each node, from the nodes that reach it.

    Parameters
    ----------
    g : Graph or matrix
        The graph.
    weighted : bool, default False
        Whether to read the weights as lengths, and not to count hops.
    directed : bool, optional
        If False, each edge goes both ways. By default this is `g.directed`.
    device : bool, optional
        Whether to return a CuPy array. By default that follows the inputs.
    progress : bool, default False
        Whether to show a progress bar on standard error.

    Returns
    -------
    array of float64
        Each node's sum, which leaves out the distances of 0.

    Raises
    ------
    ValueError
        If `weighted` is set and a weight is negative or NaN.

    Examples
    --------
    >>> cgo.network.harmonic_centrality(cgo.Graph.from_edges([0, 1], [1, 2])).round(3).tolist()
    [0.0, 1.0, 1.5]
    """
    with NetworkQuery(g, directed=directed, weighted=weighted, device=device) as q:

        def measure(counts: Array, distances: Array) -> Array:
            return (counts / q.backend.xp.where(distances > 0, distances, np.inf)).sum(axis=1)

        return q.deliver(measured(q, _every_node(q), measure, inwards=True, progress=progress))


def eccentricity(
    g: Any,
    *,
    weighted: bool = False,
    directed: bool | None = None,
    device: bool | None = None,
    progress: bool = False,
) -> Array:
    """Return the distance from each node to the furthest node that it reaches.

    Parameters
    ----------
    g : Graph or matrix
        The graph.
    weighted : bool, default False
        Whether to read the weights as lengths, and not to count hops.
    directed : bool, optional
        If False, each edge goes both ways. By default this is `g.directed`.
    device : bool, optional
        Whether to return a CuPy array. By default that follows the inputs.
    progress : bool, default False
        Whether to show a progress bar on standard error.

    Returns
    -------
    array
        The distances, as int32 hops, or as float64 if `weighted`.

    Raises
    ------
    ValueError
        If `weighted` is set and a weight is negative or NaN.

    Examples
    --------
    >>> cgo.network.eccentricity(cgo.Graph.from_edges([0, 1], [1, 2])).round(3).tolist()
    [2, 1, 0]
    """
    with NetworkQuery(g, directed=directed, weighted=weighted, device=device) as q:

        def measure(counts: Array, distances: Array) -> Array:
            return ((counts > 0) * distances).max(axis=1)

        furthest = measured(q, _every_node(q), measure, inwards=False, progress=progress)
        return q.deliver(furthest if q.weighted else furthest.astype(np.int32))
