"""Finding communities."""

from dataclasses import replace
from math import frexp
from typing import Any

import numpy as np

from .._arrays import checks
from .._base.records import Array
from .._engines.communities.levels import Level
from .._engines.communities.search import Search
from .._engines.csr.building import both_ways
from .._engines.csr.rows import entry_rows
from ._query import NetworkQuery, number

_BYTES_PER_EDGE, _BYTES_PER_NODE = 96, 160
_BITS = 50  # Of all the weight. Float64 holds its sums exactly, even with every edge both ways.


def _first_level(q: NetworkQuery, resolution: float) -> Level:
    backend, xp, rows = q.backend, q.backend.xp, q.strengths()
    needed = _BYTES_PER_EDGE * rows.indices.size * (1 + q.directed) + _BYTES_PER_NODE * q.n
    backend.require(needed, "finding communities")
    given = xp.asarray(rows.weights)
    weights = xp.ceil(xp.ldexp(given, _BITS - frexp(float(given.sum()))[1]))
    heads, strengths = entry_rows(backend, rows), xp.zeros((2, q.n))
    xp.add.at(strengths[1], heads, weights)
    if q.directed:
        xp.add.at(strengths[0], rows.indices, weights)
        rows = both_ways(replace(rows, weights=weights), backend)
        strengths *= 2  # As the links now have each weight twice.
    else:  # A self loop has both its ends at its node.
        loops, rows = xp.flatnonzero(heads == rows.indices), replace(rows, weights=weights)
        xp.add.at(strengths[1], heads[loops], weights[loops])
        strengths[0] = strengths[1]
    return Level(rows, strengths.T.copy(), resolution / (2 * float(strengths[0].sum()) or 1))


def leiden(
    g: Any,
    *,
    resolution: float = 1.0,
    weighted: bool = True,
    seed: int = 0,
    directed: bool | None = None,
    device: bool | None = None,
) -> Array:
    """Find communities of a high modularity, by Traag, Waltman and van Eck's Leiden method.

    Every community is connected, or in a directed graph weakly connected.

    Parameters
    ----------
    g : Graph or matrix
        The graph.
    resolution : float, default 1.0
        A higher one gives smaller communities.
    weighted : bool, default True
        Whether to read the weights as strengths. Parallel edges then add up, and else count once.
    seed : int, default 0
        It picks the order of the nodes. The same seed gives the same communities.
    directed : bool, optional
        If False, each edge goes both ways. By default this is `g.directed`.
    device : bool, optional
        Whether to return a CuPy array. By default that follows the inputs.

    Returns
    -------
    array of int32
        Each node's community. They are numbered from 0, in the order of their first nodes.

    Raises
    ------
    ValueError
        If a weight or `resolution` is negative or not finite.

    Examples
    --------
    >>> g = cgo.Graph.from_edges([0, 1, 2, 2, 3, 4, 5], [1, 2, 0, 3, 4, 5, 3], directed=False)
    >>> cgo.network.leiden(g).tolist()
    [0, 0, 0, 1, 1, 1]
    """
    resolution, seed = number(resolution, "resolution"), checks.whole_number(seed, "seed", lowest=0)
    with NetworkQuery(g, directed=directed, weighted=weighted, device=device) as q:
        xp = q.backend.xp
        labels = Search(q.backend, seed).communities(_first_level(q, resolution))
        nodes, firsts = xp.arange(q.n, dtype=np.int32), xp.full(q.n, q.n, np.int32)
        xp.minimum.at(firsts, labels, nodes)
        firsts = firsts[labels]
        return q.deliver((xp.cumsum(firsts == nodes, dtype=np.int32) - 1)[firsts])
