"""The part of a graph that a group of sources needs, so that their searches skip the rest.

A search costs at least a pass over its graph's nodes, which is quadratic for many sources that each
reach little. One search from a whole group finds all that its members can reach. That is copied
out, and the group is split again within the copy.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from .._arrays.interop import namespace
from .._backends.backend import Backend
from .._base.records import Array, Edges, Rules
from .._engines.bfs.search import closure, search
from .._engines.csr.building import from_grouped
from .._engines.csr.sorting import edges_of

_FAN_OUT = 16
_MOST_ITEMS = 1 << 24  # The nodes and edges to copy or reverse, so that Ctrl-C is answered.
_BYTES_PER_ITEM = 64  # Of a node or an edge: searches both ways, and copies of up to half of them.


class Subgraph(NamedTuple):
    """It keeps the order of the whole graph's nodes, so that ties are broken alike."""

    backend: Backend
    edges: Edges
    rules: Rules
    nodes: Array | None = None  # Their numbers in the whole graph. None if this is that graph.

    @property
    def n_nodes(self) -> int:
        return self.edges.outgoing.n_rows

    @property
    def size(self) -> int:
        return self.n_nodes + self.edges.outgoing.indices.size

    def local(self, nodes: Array) -> Array:
        """The numbers here of nodes that are here."""
        if self.nodes is None:
            return nodes
        return namespace(nodes).searchsorted(self.nodes, nodes).astype(np.int32)

    def original(self, nodes: Array) -> Array:
        return nodes if self.nodes is None else self.nodes.take(nodes)


class Searches(NamedTuple):
    """Searches numbered from 0, and a group's ends as int32 nodes of the whole graph."""

    total: int
    sources: Callable[[slice], Array]
    # Given also the nodes that the group reaches, if known. None if all of those matter.
    targets: Callable[[slice, Array | None], Array] | None


def _induced(graph: Subgraph, kept: Array, depth: Array) -> Subgraph | None:
    """The `kept` nodes and the edges that a search may take between them, if that is under half."""
    backend, xp, rules, rows = graph.backend, graph.backend.xp, graph.rules, graph.edges.outgoing
    nodes = xp.flatnonzero(kept).astype(np.int32)
    is_left = depth.view(np.uint32).take(nodes) < rules.depth_limit()  # -1 is the largest.
    if rules.barriers is not None:
        is_left &= ~rules.barriers.take(nodes)
    ends = rows.indptr[1:].take(nodes)
    through = xp.cumsum((ends - rows.indptr.take(nodes)) * is_left, dtype=np.int64)
    if nodes.size + (count := int(through[-1])) > min(graph.size // 2, _MOST_ITEMS):
        return None
    positions = xp.arange(count)
    tails = xp.searchsorted(through, positions, side="right")
    positions += (ends - through).take(tails)
    heads = rows.indices.take(positions)
    passes = kept.take(heads)
    if rules.allow is not None and rows.kinds is not None:
        passes &= rows.kinds.take(positions) & np.uint32(rules.allow) != 0
    passing, numbers = xp.flatnonzero(passes), xp.empty(graph.n_nodes, np.int32)
    numbers[nodes] = xp.arange(nodes.size, dtype=np.int32)
    tails, heads = tails.take(passing).astype(np.int32), numbers.take(heads.take(passing))
    copy = from_grouped(tails, heads, (nodes.size, nodes.size), backend)
    edges = edges_of(copy, backend)
    return Subgraph(backend, edges, Rules(max_depth=rules.max_depth), graph.original(nodes))


def leads_to(targets: Array, edges: Edges, rules: Rules, backend: Backend) -> Array:
    """Whether each node has a path to one of `targets`, barriers aside."""
    return closure(backend, edges.backwards(), targets, rules._replace(barriers=None))


def _needed(
    graph: Subgraph, dead_ends: Array | None, searches: Searches, group: slice
) -> Subgraph | None:
    """A much smaller graph with the group's ends and all paths between them, if there is one."""
    backend, sources = graph.backend, graph.local(searches.sources(group))
    rules = graph.rules
    if dead_ends is not None:
        barriers = dead_ends if rules.barriers is None else dead_ends | rules.barriers
        rules = rules._replace(barriers=barriers)
    depth = search(backend, graph.edges, sources, rules)
    kept = depth >= 0
    if dead_ends is not None:
        kept &= ~dead_ends
        kept[sources] = True
    if searches.targets is not None:
        reached = graph.original(backend.xp.flatnonzero(kept).astype(np.int32))
        kept[graph.local(searches.targets(group, reached))] = True
    return _induced(graph, kept, depth)


def _split(
    graph: Subgraph, dead_ends: Array | None, searches: Searches, group: slice, together: int
) -> Iterator[tuple[slice, Subgraph]]:
    if group.stop - group.start <= together:
        yield group, graph
        return
    step = together
    while step * _FAN_OUT < group.stop - group.start:
        step *= _FAN_OUT
    first, span = group.start, step
    while first < group.stop:
        part = slice(first, min(first + span, group.stop))
        if smaller := _needed(graph, dead_ends, searches, part):
            yield from _split(smaller, None, searches, part, together)
            span = step
        elif step > together:
            yield from _split(graph, dead_ends, searches, part, together)
        else:
            yield part, graph
            span *= 2  # Where every source reaches far, this keeps the vain tries few.
        first = part.stop


def in_groups(
    whole: Subgraph, searches: Searches, together: int
) -> Iterator[tuple[slice, Subgraph]]:
    """The searches in order, in groups that are never empty, each with a graph that serves it.

    So many searches go `together` as outweigh the making of a subgraph.
    """
    backend, everything = whole.backend, slice(0, searches.total)
    if searches.total > together and backend.free_bytes() > _BYTES_PER_ITEM * whole.size:
        dead_ends = None
        if searches.targets is not None and whole.size <= _MOST_ITEMS:
            targets = searches.targets(everything, None)
            dead_ends = ~leads_to(targets, whole.edges, whole.rules, backend)
        yield from _split(whole, dead_ends, searches, everything, together)
    elif searches.total:
        yield everything, whole
