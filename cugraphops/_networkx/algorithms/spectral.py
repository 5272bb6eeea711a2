"""PageRank and eigenvector centrality, with NetworkX's own iterates and stopping rule."""

from collections.abc import Callable
from typing import Any

import networkx as nx
import numpy as np

from ..._base.records import Array
from ...network._query import NetworkQuery
from ...network._spectral import iterate_centrality, iterate_ranks
from .. import costs
from ..network import Network
from ..plans import Plan, is_number, require

_HEAVIEST = 1e150  # Of all the weights. Beyond it, the squares in a vector's norm may overflow.


def _shares(net: Network, given: Any) -> Array:
    """A dict of nodes, or None for all alike, as a column that adds up to 1."""
    if given is None:
        return net.backend.xp.full((net.n, 1), 1 / net.n)
    require(hasattr(given, "get"), "a vector is not a dict")
    column = np.array([given.get(node, 0) for node in net.named()], float)
    require((column >= 0).all() and 0 < column.sum() < np.inf, "a vector is negative or all zero")
    return net.backend.upload((column / column.sum())[:, None])


def _converged(net: Network, iterate: Callable[[NetworkQuery], Array], max_iter: int) -> np.ndarray:
    net.require_no_negative()
    with NetworkQuery(net.graph, directed=net.directed, weighted=True, device=False) as q:
        try:
            return q.deliver(iterate(q).ravel())
        except RuntimeError as error:
            if type(error) is not RuntimeError:  # CUDA's errors derive from it.
                raise
            raise nx.PowerIterationFailedConvergence(max_iter) from None


def _require_limits(max_iter: Any, tol: Any) -> None:
    require(hasattr(max_iter, "__index__") and is_number(tol), "max_iter or tol is not a number")
    require(max_iter > 0, "max_iter is not positive")


def pagerank(
    G: Any,
    alpha: Any = 0.85,
    personalization: Any = None,
    max_iter: Any = 100,
    tol: Any = 1e-6,
    nstart: Any = None,
    weight: Any = "weight",
    dangling: Any = None,
) -> Plan:
    require(is_number(alpha, 0, 1), "alpha is not from 0 to 1")
    _require_limits(max_iter, tol)

    def run(net: Network) -> dict[Any, float]:
        restarts, start = _shares(net, personalization), _shares(net, nstart)
        dead_ends = None if dangling is None else _shares(net, dangling)
        options = float(alpha), restarts, start, dead_ends, net.n * tol, max_iter
        return net.by_node(_converged(net, lambda q: iterate_ranks(q, *options), max_iter).tolist())

    return Plan(run, costs.RANKS, weight, adds_up=True)


def eigenvector_centrality(
    G: Any, max_iter: Any = 100, tol: Any = 1e-6, nstart: Any = None, weight: Any = None
) -> Plan:
    _require_limits(max_iter, tol)

    def run(net: Network) -> dict[Any, float]:
        is_complete = nstart is None or set(nstart) == net.names.numbers.keys()
        require(is_complete, "nstart has other nodes than the graph")
        weights = net.views.stored.weights
        require(weights is None or weights.sum() < _HEAVIEST, "the weights are huge")
        options = _shares(net, nstart), 1.0, net.n * tol, max_iter
        found = _converged(net, lambda q: iterate_centrality(q, *options), max_iter)
        order = np.arange(net.n) if nstart is None else np.array(net.numbers(*nstart))
        return net.by_node(found[order].tolist(), order)

    return Plan(run, costs.EIGENVECTOR, weight or None)
