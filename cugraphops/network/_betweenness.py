"""Freeman's betweenness, of nodes and of edges."""

from typing import Any

import numpy as np

from .._analyses.batches import progress_bar
from .._arrays import checks
from .._arrays.reductions import any_set
from .._base.messages import advice
from .._base.records import Array, Csr, Edges
from .._engines.betweenness.dependencies import dependencies
from .._engines.betweenness.records import Paths
from .._engines.betweenness.trees import from_every_node
from .._engines.csr.rows import entry_rows
from .._engines.routing.backbone import backbone
from ._query import NetworkQuery


def sample(q: NetworkQuery, sources: Any) -> Array:
    """The distinct sources."""
    if sources is None:
        return q.backend.xp.arange(q.n, dtype=np.int32)
    if checks.is_integer(sources) or getattr(sources, "ndim", None) == 0:
        drawn = f"numpy.random.default_rng(0).choice(g.n_nodes, {sources}, replace=False)"
        remedy = f"pass [{sources}] for that node, or {drawn} for a sample"
        raise TypeError(f"sources is {sources}, which may be a node or a count; {remedy}")
    if not (chosen := q.node_set(sources, "sources")).size:
        raise ValueError("sources is empty; pass some nodes, or None for all")
    return q.backend.upload(chosen)


def countable_links(q: NetworkQuery) -> Csr:
    links = q.links()
    if links.weights is not None and any_set(links.weights == 0):
        cause = "an edge has the weight 0, which leaves no one way to count shortest paths"
        raise ValueError(
            f"{cause}; " + advice("make every weight positive, or pass weighted=False")
        )
    return links


def path_shares(
    q: NetworkQuery, sources: Array, progress: bool, endpoints: bool, of_edges: bool = False
) -> Array:
    """The sums over these sources, for each node or for each edge of `q.links`."""
    outgoing = countable_links(q)
    incoming = q.links(reverse=True) if q.directed else outgoing
    if not outgoing.indices.size:
        return q.backend.xp.zeros(0 if of_edges else q.n)
    with progress_bar(sources.size, progress, "source") as advance:
        part, kept = backbone(q.backend, Edges(outgoing, lambda: incoming), sources.size)
        asked = Paths(part.outgoing, part.incoming(), sources, of_edges, endpoints, advance)
        can_fold = sources.size == q.n and not (q.directed or of_edges)
        found = (from_every_node if can_fold else dependencies)(q.backend, asked)
    if not of_edges:
        return found
    shares = q.backend.xp.zeros(outgoing.indices.size)
    shares[kept] = found
    return shares


def _unit(ends: int, normalized: bool, directed: bool) -> float:
    """What scales the mean over the sources, where so many nodes can be an end of a path."""
    return 1 / max(ends - 1, 1) if normalized else ends if directed else ends / 2


def scaled(
    shares: Array, sources: Array, normalized: bool, endpoints: bool, directed: bool
) -> Array:
    """Without `endpoints`, a source has one sample fewer than the other nodes."""
    shares *= _unit(shares.size - (not endpoints), normalized, directed)
    result = shares / max(sources.size, 1)
    if not endpoints and shares.size > 2:
        result[sources] = shares[sources] / (sources.size - 1 or np.nan)
    return result


def betweenness_centrality(
    g: Any,
    *,
    sources: Any = None,
    weighted: bool = False,
    normalized: bool = True,
    endpoints: bool = False,
    directed: bool | None = None,
    device: bool | None = None,
    progress: bool = False,
) -> Array:
    """Return each node's share of the shortest paths between other nodes, by Brandes' method.

    Parameters
    ----------
    g : Graph or matrix
        The graph. Parallel edges count as one, the lightest.
    sources : array_like, optional
        A set of nodes whose paths stand for those from all, as a sample. By default all nodes.
    weighted : bool, default False
        Whether to read the weights as lengths, and not to count hops. Two paths tie only if their
        float64 lengths are equal.
    normalized : bool, default True
        Whether to divide by the number of pairs.
    endpoints : bool, default False
        Whether a path also counts for its two ends.
    directed : bool, optional
        If False, each edge goes both ways. By default this is `g.directed`.
    device : bool, optional
        Whether to return a CuPy array. By default that follows the inputs.
    progress : bool, default False
        Whether to show a progress bar on standard error.

    Returns
    -------
    array of float64
        Each node's betweenness. Without `endpoints`, a lone source has no sample, and gets NaN.

    Raises
    ------
    ValueError
        If `sources` is empty, or if `weighted` is set and a weight is NaN, negative, zero, or too
        small to change a distance.
    TypeError
        If `sources` is one integer, which could be a node or the size of a sample.

    Examples
    --------
    >>> path = cgo.Graph.from_edges([0, 1, 2], [1, 2, 3], directed=False)
    >>> cgo.network.betweenness_centrality(path, normalized=False).tolist()
    [0.0, 2.0, 2.0, 0.0]
    """
    normalized, endpoints = (
        checks.flag(normalized, "normalized"),
        checks.flag(endpoints, "endpoints"),
    )
    with NetworkQuery(g, sources, directed=directed, weighted=weighted, device=device) as q:
        shares = path_shares(q, starts := sample(q, sources), progress, endpoints)
        return q.deliver(scaled(shares, starts, normalized, endpoints, q.directed))


def _for_each_edge(q: NetworkQuery, links: Csr, shares: Array) -> Array:
    """The lightest edges of a link split its share, which if undirected is that of both ways."""
    xp, edges = q.backend.xp, q.views.rows(weighted=q.weighted)
    q.backend.require(48 * edges.indices.size, "a score for each edge")
    keys = entry_rows(q.backend, links).astype(np.int64) * q.n + links.indices
    tails, heads = entry_rows(q.backend, edges).astype(np.int64), edges.indices.astype(np.int64)
    taken = xp.flatnonzero(tails != heads)
    places = xp.searchsorted(keys, (tails * q.n + heads)[taken])
    if links.weights is not None and edges.weights is not None:
        is_lightest = edges.weights[taken] == links.weights[places]
        taken, places = taken[is_lightest], places[is_lightest]
    parallel = xp.zeros(keys.size, np.int32)
    xp.add.at(parallel, places, np.int32(1))
    if not q.directed:
        reverses = xp.searchsorted(keys, keys % q.n * q.n + keys // q.n)
        shares = shares + shares[reverses]
        parallel = parallel + parallel[reverses] if q.adds_reverses else parallel
    scores = xp.zeros(tails.size)
    scores[taken] = shares[places] / parallel[places]
    return scores


def edge_betweenness_centrality(
    g: Any,
    *,
    sources: Any = None,
    weighted: bool = False,
    normalized: bool = True,
    directed: bool | None = None,
    device: bool | None = None,
    progress: bool = False,
) -> Array:
    """Return each edge's share of the shortest paths between all nodes, by Brandes' method.

    Parameters
    ----------
    g : Graph or matrix
        The graph. The lightest of parallel edges split their share equally.
    sources : array_like, optional
        A set of nodes whose paths stand for those from all, as a sample. By default all nodes.
    weighted : bool, default False
        Whether to read the weights as lengths, and not to count hops. Two paths tie only if their
        float64 lengths are equal.
    normalized : bool, default True
        Whether to divide by the number of pairs.
    directed : bool, optional
        If False, each edge goes both ways. By default this is `g.directed`.
    device : bool, optional
        Whether to return a CuPy array. By default that follows the inputs.
    progress : bool, default False
        Whether to show a progress bar on standard error.

    Returns
    -------
    array of float64
        Each edge's betweenness, in the order of `Graph.edges`. Both directions of an undirected
        edge have its whole value.

    Raises
    ------
    ValueError
        If `sources` is empty, or if `weighted` is set and a weight is NaN, negative, zero, or too
        small to change a distance.
    TypeError
        If `sources` is one integer, which could be a node or the size of a sample.

    Examples
    --------
    >>> path = cgo.Graph.from_edges([0, 1, 2], [1, 2, 3])
    >>> cgo.network.edge_betweenness_centrality(path, normalized=False).tolist()
    [3.0, 4.0, 3.0]
    """
    normalized = checks.flag(normalized, "normalized")
    with NetworkQuery(g, sources, directed=directed, weighted=weighted, device=device) as q:
        shares = path_shares(q, starts := sample(q, sources), progress, False, of_edges=True)
        shares *= _unit(q.n, normalized, q.directed) / max(starts.size, 1)
        return q.deliver(_for_each_edge(q, q.links(), shares))
