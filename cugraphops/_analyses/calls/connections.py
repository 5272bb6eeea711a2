"""Whether each of many entries reaches the exit beside it.

A lane of bits flows from each entry. Many lanes over many nodes would be quadratic, so a few passes
settle the pairs that they can, and the other lanes go in groups, each over the subgraph it needs.
"""

import numpy as np

from ..._arrays.batching import batch_size
from ..._backends.backend import Backend
from ..._base.records import Array, Edges, Rules, row_words
from ..._engines.bfs.predecessors import predecessors
from ..._engines.bfs.search import search
from ..._engines.multi_source.flow import flow_closure
from ..subgraphs import Searches, Subgraph, in_groups

_TABLE_BYTES = 1 << 28  # Of a batch's bits. Wider ones are no faster.
_TABLES_HELD = 10  # By `flow_closure`, with as much again to spare.
_GROUP_ON_HOST, _GROUP_ON_GPU = 1 << 8, 1 << 14  # The lanes that share a subgraph.
_HUB_DEGREE = 256
_MOST_HUBS = 128


def starts_run(values: Array, backend: Backend) -> Array:
    starts = backend.xp.ones(values.size, np.bool_)
    starts[1:] = values[1:] != values[:-1]
    return starts


def _group_lanes(backend: Backend) -> int:
    return _GROUP_ON_GPU if backend.on_gpu else _GROUP_ON_HOST


def table_lanes(n: int, backend: Backend) -> int:
    """The most lanes that a table of n rows should have."""
    table_bytes = min(_TABLE_BYTES, backend.free_bytes() // _TABLES_HELD)
    return batch_size(8 * max(table_bytes, 4 * n), n, _group_lanes(backend), lanes=True)


class Table:
    """A row of lanes for each node, in which each of `starts` begins the lane beside it."""

    def __init__(self, n: int, starts: Array, lanes: Array, backend: Backend) -> None:
        self._backend, self._words = backend, lanes >> 5
        self._bits = np.uint32(1) << (lanes & 31).astype(np.uint32)
        self.rows = backend.xp.zeros((n, row_words(int(lanes.max()) + 1)), np.uint32)
        self.rows.ravel()[self.places(starts)] = self._bits

    def places(self, nodes: Array) -> Array:
        return nodes.astype(np.int64) * self.rows.shape[1] + self._words

    def spread(self, edges: Edges, rules: Rules) -> "Table":
        """It goes on from the rows as they are."""
        self.rows = flow_closure(self._backend, edges, self.rows, None, rules)
        return self

    def has(self, places: Array) -> Array:
        """Whether each start's lane is at the `places` of the node beside it."""
        return self.rows.take(places) & self._bits != 0


def _nearest(graph: Subgraph, entries: Array) -> Array:
    """For each node, the nearest entry that reaches it, or else the node itself."""
    backend, edges, rules, _ = graph
    depth = search(backend, edges, entries, rules)
    parents = predecessors(backend, edges, depth, rules)
    roots = backend.xp.where(parents < 0, backend.xp.arange(depth.size, dtype=np.int32), parents)
    for _ in range(int(depth.max()).bit_length()):
        roots = roots.take(roots)
    return roots


def _hubs(graph: Subgraph) -> Array:
    backend, xp = graph.backend, graph.backend.xp
    degrees = xp.diff(graph.edges.outgoing.indptr).astype(np.int64)
    degrees += xp.diff(graph.edges.incoming().indptr)
    hubs = xp.flatnonzero(degrees >= _HUB_DEGREE)
    most = min(_MOST_HUBS, table_lanes(graph.n_nodes, backend))
    return hubs[xp.argsort(degrees[hubs])[-most:]]


def _through(hubs: Array, graph: Subgraph, entries: Array, exits: Array) -> Array:
    """Whether each entry reaches a hub that reaches the exit."""
    backend, lanes = graph.backend, graph.backend.xp.arange(hubs.size)
    before, after = (
        Table(graph.n_nodes, hubs, lanes, backend).spread(edges, graph.rules).rows.take(ends, 0)
        for edges, ends in ((graph.edges.backwards(), entries), (graph.edges, exits))
    )
    before &= after
    return before.any(axis=1)


def _in_lanes(whole: Subgraph, entries: Array, exits: Array, lanes: Array) -> Array:
    backend, xp = whole.backend, whole.backend.xp
    order = xp.argsort(lanes, kind="stable")
    entries, exits, is_first = entries[order], exits[order], starts_run(lanes[order], backend)
    lanes, found = xp.cumsum(is_first) - 1, xp.empty(order.size, np.bool_)
    bounds = np.append(backend.download(xp.flatnonzero(is_first)), order.size)

    def pairs(group: slice) -> slice:
        return slice(int(bounds[group.start]), int(bounds[group.stop]))

    searches = Searches(bounds.size - 1, lambda g: entries[pairs(g)], lambda g, _: exits[pairs(g)])
    for group, part in in_groups(whole, searches, _group_lanes(backend)):
        width = table_lanes(part.n_nodes, backend)
        for first in range(group.start, group.stop, width):
            batch = pairs(slice(first, min(first + width, group.stop)))
            table = Table(part.n_nodes, part.local(entries[batch]), lanes[batch] - first, backend)
            table.spread(part.edges, part.rules)
            found[order[batch]] = table.has(table.places(part.local(exits[batch])))
            del table
    return found


def connected(graph: Subgraph, entries: Array, exits: Array, lanes: Array) -> Array:
    """Entries may share a lane if neither reaches the other's exits. `graph` has no barriers."""
    xp, found = graph.backend.xp, graph.backend.xp.zeros(lanes.size, np.bool_)

    def are_many_left() -> bool:
        return xp.unique(lanes[~found]).size > _group_lanes(graph.backend)

    if are_many_left():
        found = _nearest(graph, entries).take(exits) == entries
    if are_many_left() and (hubs := _hubs(graph)).size:
        found |= _through(hubs, graph, entries, exits)
        barriers = xp.zeros(graph.n_nodes, np.bool_)
        barriers[hubs] = True  # Every path through them is accounted for.
        graph = graph._replace(rules=graph.rules._replace(barriers=barriers))
    if (left := xp.flatnonzero(~found)).size:
        found[left] = _in_lanes(graph, entries[left], exits[left], lanes[left])
    return found
