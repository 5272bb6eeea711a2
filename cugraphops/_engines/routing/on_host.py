"""Weighted searches on the host: by a heap of our own while they stay small, else by SciPy's."""

from functools import cached_property
from heapq import heappop, heappush
from itertools import pairwise
from sys import float_info

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra  # By name, so that `accelerate` leaves it SciPy's.

from ..._backends.backend import Backend
from ..._base.records import Csr, offset_type
from ..csr.building import from_grouped
from ..csr.frontiers import entries
from .records import Found, Searches

_SHARE_BY_HEAP = 256  # For 1/this of the graph, Python takes as long as SciPy does to begin.
_SHARE_BY_RADIUS = 32  # Once a search has passed 1/this of the graph, its next try has no radius.
_BYTES_TO_JOIN = 32

Settled = tuple[np.ndarray, np.ndarray]  # Ascending nodes, and their distances.


class _Searcher:
    def __init__(self, backend: Backend, graph: Csr, asked: Searches) -> None:
        self._backend, self._graph, self._asked = backend, graph, asked
        self._were_near = True  # The last search's targets, and so most likely the next one's.

    def _are_left(self, nodes: np.ndarray, source: int) -> np.ndarray:
        barriers, zones = self._asked.barriers, self._asked.zones
        are_left = np.ones(nodes.size, np.bool_) if zones is None else ~zones[nodes]
        are_left[nodes == source] = True
        return are_left if barriers is None else are_left & ~barriers[nodes]

    def _by_heap(self, source: int, targets: np.ndarray | None) -> Settled | float:
        """If it gives up, the distance that it came to."""
        graph, (_, limit, barriers, zones, *_) = self._graph, self._asked
        indptr, heads = graph.indptr.data, graph.indices.data
        weights = None if graph.weights is None else graph.weights.data
        work = (graph.n_rows + len(heads)) // _SHARE_BY_HEAP
        if targets is not None and targets.size > work:
            return np.inf
        wanted = {-1} if targets is None else set(targets.tolist())
        heap: list[tuple[float, int]] = [(0.0, source)]
        settled: dict[int, float] = {}
        while heap and heap[0][0] <= limit:
            distance, node = heappop(heap)
            if node in settled:
                continue
            settled[node] = distance
            wanted.discard(node)
            limit = limit if wanted else distance  # Ties may still decide a route.
            is_zone = zones is not None and zones[node] and node != source
            if is_zone or (barriers is not None and barriers[node]):
                continue
            if (work := work - 1 - indptr[node + 1] + indptr[node]) < 0:
                return distance
            for edge in range(indptr[node], indptr[node + 1]):
                offer = distance + (1.0 if weights is None else weights[edge])
                if offer <= limit and heads[edge] not in settled:
                    heappush(heap, (offer, heads[edge]))
        nodes = sorted(settled)
        return np.array(nodes), np.array([settled[node] for node in nodes])

    @cached_property
    def _passable(self) -> sparse.csr_array:
        """With zones, node n + v has the edges of v, for a search that starts there."""
        graph, barriers, zones = self._graph, self._asked.barriers, self._asked.zones
        n, m, degrees = graph.n_rows, graph.indices.size, np.diff(graph.indptr)
        weights = np.ones(m) if graph.weights is None else graph.weights
        if barriers is not None:
            weights = np.where(barriers.repeat(degrees), np.inf, weights)
        if zones is None:
            return graph.as_scipy(weights)
        of_zone = zones.repeat(degrees)
        indptr: np.ndarray = np.append(graph.indptr, m + (degrees * zones).cumsum()).astype(
            offset_type(2 * m)
        )
        doubled = Csr(indptr, np.append(graph.indices, graph.indices[of_zone]), 2 * n)
        return doubled.as_scipy(np.append(np.where(of_zone, np.inf, weights), weights[of_zone]))

    def settled(self, source: int, targets: np.ndarray | None) -> Settled:
        """At least the nodes that are as near as the targets."""
        if isinstance(found := self._by_heap(source, targets), tuple):
            return found
        n, zones, limit = self._graph.n_rows, self._asked.zones, self._asked.limit
        start = source + n * (zones is not None and bool(zones[source]))
        # SciPy cannot stop at a target, but it can at a radius. That doubles until it has them all.
        radius, reached = 2 * found if targets is not None and self._were_near else np.inf, 0
        while True:
            row = dijkstra(self._passable, indices=start, limit=min(radius, limit))[:n]
            row[source] = 0
            farthest = np.inf if targets is None else row[targets].max(initial=0)
            nodes = np.flatnonzero(row <= min(farthest, float_info.max))
            if farthest < np.inf or radius >= limit:
                self._were_near = farthest < np.inf and nodes.size < 2 * n / _SHARE_BY_RADIUS
                return nodes, row[nodes]
            goes_on = 1.5 * reached < nodes.size < n / _SHARE_BY_RADIUS
            radius, reached = 2 * radius if goes_on else np.inf, nodes.size

    def tree(self, source: int, nodes: np.ndarray, distances: np.ndarray) -> np.ndarray:
        """For each of the nodes: its hops, its edge, and that edge's tail among the nodes."""
        graph, left = self._graph, np.flatnonzero(self._are_left(nodes, source))
        degrees, edges = entries(graph.indptr, nodes[left])
        tails, (heads, is_settled) = left.repeat(degrees), _places(nodes, graph.indices[edges])
        with np.errstate(over="ignore"):
            offers = distances[tails] + (1.0 if graph.weights is None else graph.weights[edges])
        tight = np.flatnonzero(is_settled & (offers == distances[heads]))
        tails, heads, edges = tails[tight], heads[tight], edges[tight]
        is_usable, root = distances[tails] < distances[heads], nodes.searchsorted(source)

        def hops(taken: np.ndarray, roots: np.ndarray | np.integer) -> np.ndarray:
            ends = tails[taken], heads[taken].astype(np.int32)
            matrix = from_grouped(*ends, (nodes.size,) * 2, self._backend).as_scipy()
            return dijkstra(matrix, indices=roots, min_only=True)

        if not is_usable.all():
            steps = hops(~is_usable, np.unique(np.append(heads[is_usable], root)))
            is_usable |= steps[tails] + 1 == steps[heads]
        usable, tree = np.flatnonzero(is_usable), np.zeros((3, nodes.size), np.int64)
        taken = np.sort(usable[np.unique(heads[usable], return_index=True)[1]])
        tree[0], tree[1:, heads[taken]] = hops(taken, root), (edges[taken], tails[taken])
        return tree


def _places(nodes: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each is among the ascending nodes, and whether it is."""
    places = np.minimum(nodes.searchsorted(wanted), nodes.size - 1)
    return places, nodes[places] == wanted


def _route(tree: np.ndarray, place: int) -> list[int]:
    places, tails = [place], tree[2].data
    for _ in range(tree[0, place]):
        places.append(tails[places[-1]])
    return places[::-1]


def _add_loads(
    loads: np.ndarray, tree: np.ndarray, places: np.ndarray, amounts: np.ndarray
) -> None:
    """The deepest nodes first pass their flows on."""
    hops, edges, tails = tree
    flows, order = np.bincount(places, amounts, hops.size), np.argsort(hops)
    starts = hops[order].searchsorted(np.arange(1, hops[places].max(initial=0) + 2)).tolist()
    for end, start in pairwise(starts[::-1]):
        np.add.at(flows, tails[level := order[start:end]], flows[level])
    loads[edges[order[1:]]] += flows[order[1:]]


def search_each(backend: Backend, graph: Csr, asked: Searches) -> Found:
    searcher, starts, demand = _Searcher(backend, graph, asked), asked.cell_starts, asked.demand
    width = 0 if asked.targets is None else asked.targets.size
    lengths = np.full(width * (asked.sources.size if starts is None else 1), np.inf)
    loads = None if demand is None else np.zeros(graph.indices.size)
    keys, values, listed = [np.empty(0, np.int64)], [np.empty(0)], 0
    for search, source in enumerate(asked.sources.tolist()):
        first, end = (
            (search * width, search * width + width) if starts is None else starts[search:][:2]
        )
        targets = (
            asked.targets if starts is None or asked.targets is None else asked.targets[first:end]
        )
        (nodes, distances), before = searcher.settled(source, targets), len(keys)
        if targets is None:
            keys.append(search << 32 | nodes)
            values.append(distances)
        else:
            places, is_reached = _places(nodes, targets)
            cells, places = first + np.flatnonzero(is_reached), places[is_reached]
            lengths[cells] = distances[places]
        if loads is not None and demand is not None:
            _add_loads(loads, searcher.tree(source, nodes, distances), places, demand[cells])
        if starts is not None:
            tree = searcher.tree(source, nodes, distances)
            for cell, place in zip(cells.tolist(), places.tolist(), strict=True):
                values.append(nodes[_route(tree, place)])
                keys.append(cell << 32 | np.arange(values[-1].size))
        listed += sum(each.size for each in keys[before:])
        require_room_to_join(backend, listed)
        asked.advance(1)
    return Found(lengths, np.concatenate(keys), np.concatenate(values), loads)


def require_room_to_join(backend: Backend, listed: int) -> None:
    what, remedy = f"a result of at least {listed:,} nodes", "pass fewer sources, or a lower limit"
    backend.require(_BYTES_TO_JOIN * listed, what, remedy)
