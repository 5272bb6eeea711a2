"""How well a partition fits a graph."""

from typing import Any

import numpy as np

from .._arrays import checks
from .._arrays.interop import to_host
from .._engines.csr.rows import entry_rows
from ._query import NetworkQuery, number

_REMEDY = "pass one label for each node"


def _numbered(q: NetworkQuery, labels: Any) -> np.ndarray:
    is_listed = isinstance(labels := checks.listed(labels), list | tuple)
    if is_listed and labels and isinstance(labels[0], set | frozenset):
        raise TypeError(f"labels is a list of sets; {_REMEDY}, in node order")
    given = to_host(q.for_nodes(labels, "labels"))
    try:
        if given.ndim == 1 and (given == given).all():
            return np.unique(given, return_inverse=True)[1]
    except TypeError:  # None and pandas' NA cannot be sorted, nor numbers among text.
        raise TypeError(
            f"labels has gaps or mixed types; {_REMEDY}, all numbers or all text"
        ) from None
    raise ValueError(f"labels has gaps or several columns; {_REMEDY}")


def modularity(
    g: Any,
    labels: Any,
    *,
    resolution: float = 1.0,
    weighted: bool = True,
    directed: bool | None = None,
) -> float:
    """Return Newman and Girvan's modularity: the weight inside communities, less chance's share.

    Parameters
    ----------
    g : Graph or matrix
        The graph.
    labels : array_like
        Each node's community, as a number or a name.
    resolution : float, default 1.0
        A higher one favours smaller communities.
    weighted : bool, default True
        Whether to read the weights as strengths. Parallel edges then add up, and else count once.
    directed : bool, optional
        If False, each edge goes both ways. By default this is `g.directed`.

    Returns
    -------
    float
        The modularity, as a share of all the weight.

    Raises
    ------
    ValueError
        If there is not one label for each node, if a weight is negative or not finite, or if the
        graph has no weight at all.
    TypeError
        If `labels` is a list of sets, or its labels are of mixed types.

    Examples
    --------
    >>> cgo.network.modularity(cgo.Graph.from_edges([0, 2], [1, 3], directed=False), [0, 0, 1, 1])
    0.5
    """
    resolution = number(resolution, "resolution")
    with NetworkQuery(g, directed=directed, weighted=weighted, device=False) as q:
        communities = _numbered(q, labels)
        backend, xp, rows = q.backend, q.backend.xp, q.strengths()
        if not rows.indices.size or not (leaving := backend.download(q.out_strengths())).any():
            raise ValueError("the graph has no edge of positive weight, and so no modularity")
        heads, on_backend = entry_rows(backend, rows), backend.upload(communities)
        inside = float((rows.weights * (on_backend[heads] == on_backend[rows.indices])).sum())
        if q.directed:
            q.inflow()(xp.ones(q.n), arriving := xp.empty(q.n))
            arriving = backend.download(arriving)
        else:  # A self loop has both its ends at its node.
            loops, weights = xp.flatnonzero(heads == rows.indices), xp.asarray(rows.weights)
            more = np.bincount(
                backend.download(heads[loops]), backend.download(weights[loops]), q.n
            )
            inside, leaving = inside + more.sum(), leaving + more
            arriving = leaving
        total = leaving.sum()
        out_of, into = (np.bincount(communities, each) / total for each in (leaving, arriving))
        return float(inside / total - resolution * (out_of @ into))
