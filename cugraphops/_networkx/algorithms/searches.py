"""Trees of shortest paths, with NetworkX's order of nodes and its choice among ties."""

from collections.abc import Iterator
from math import inf
from typing import Any, NamedTuple

import numpy as np

from ..._analyses.routing.lengths import distances
from ..._engines.bfs.order import search_order
from ..network import Network

_LENGTHS_AHEAD = 1 << 20  # The most to work out before they are read.


class Tree(NamedTuple):
    order: np.ndarray  # The nodes that are reached, from the source on.
    parents: np.ndarray  # By node.
    lengths: list[Any]  # In that order.

    def paths(self, net: Network) -> dict[Any, list[Any]]:
        source, *nodes = net.named(self.order)
        paths = {source: [source]}
        for node, parent in zip(nodes, net.named(self.parents[self.order[1:]]), strict=True):
            paths[node] = paths[parent] + [node]
        return paths

    def path(self, target: int) -> list[int]:
        nodes, parents, source = [target], self.parents.data, int(self.order[0])
        while nodes[-1] != source:
            nodes.append(parents[nodes[-1]])
        return nodes[::-1]


def queue_order(net: Network, source: int) -> tuple[np.ndarray, np.ndarray]:
    """The nodes as a breadth-first search meets them, and each node's parent."""
    with net.views.activate() as backend:
        order, parents = search_order(backend, net.views.stored, source)
        return backend.download(order), backend.download(parents)


def by_hops(net: Network, source: int, cutoff: float = inf) -> Tree:
    """A level is searched if the one before it lies below the cutoff."""
    order, parents = queue_order(net, source)
    # Once a level has left the queue, all of the next one has entered it.
    entered = (np.bincount(parents[order[1:]], minlength=net.n)[order].cumsum() + 1).data
    ends = [1]
    while ends[-1] < order.size and len(ends) - 1 < cutoff:
        ends.append(entered[ends[-1] - 1])
    hops = np.arange(len(ends)).repeat(np.diff([0, *ends]))
    return Tree(order[: ends[-1]], parents, hops.tolist())


def _length_rows(net: Network, sources: np.ndarray, limit: float) -> Iterator[np.ndarray]:
    """The distances from each source. The batches start small, since the reader may stop early."""
    size, largest = 1, max(_LENGTHS_AHEAD // net.n, 1)
    while sources.size:
        yield from distances(net.graph, sources[:size], limit=limit, device=False)
        sources, size = sources[size:], min(2 * size, largest)


def _as_settled(net: Network, source: int, row: np.ndarray) -> Tree:
    """Equally distant nodes leave NetworkX's heap in the order in which they got that distance."""
    rows, before = net.rows, row[net.tails]
    tight = np.flatnonzero((before + rows.weights == row[rows.indices]) & (before < inf))
    distinct, places = np.unique(row, return_inverse=True)
    starts: Any = tight.searchsorted(rows.indptr).tolist()
    heads = rows.indices[tight].tolist()
    edges, ranks, weights = tight.tolist(), places.tolist(), net.weights
    ties: list[list[int]] = [[source], *([] for _ in distinct[1:])]
    parents, lengths, order = [-1] * net.n, [0] * net.n, []
    parents[source] = source
    for tied in ties:
        for node in tied:  # An edge of weight 0 makes it grow meanwhile.
            for place in range(starts[node], starts[node + 1]):
                if parents[head := heads[place]] < 0:
                    parents[head], lengths[head] = node, lengths[node] + weights[edges[place]]
                    ties[ranks[head]].append(head)
        order += tied
    return Tree(np.array(order), np.array(parents), [lengths[node] for node in order])


def by_length(net: Network, sources: np.ndarray, cutoff: float = inf) -> Iterator[Tree]:
    """A node is reached if it lies within the cutoff."""
    if not net.weighted:
        hops = cutoff if abs(cutoff) == inf else cutoff // 1
        return (by_hops(net, source, hops) for source in sources.tolist())
    net.require_no_negative()
    rows = _length_rows(net, sources, cutoff)
    return (_as_settled(net, *each) for each in zip(sources.tolist(), rows, strict=True))
