"""Dropping the edges that no shortest path takes, before a search from many sources.

That leaves about the metric backbone. An edge goes if the way round by one of a few hubs is
shorter, which in a small world of widely spread weights holds for most.
"""

from typing import NamedTuple

import numpy as np

from ..._backends.backend import Backend
from ..._base.records import Array, Csr, Edges
from ..csr.building import from_grouped
from ..csr.rows import entry_rows
from .searches import distance_rows

_HUBS, _FEWEST_SOURCES, _LEAST_DEGREE = 4, 128, 4
_BYTES_PER_EDGE = 64


class Backbone(NamedTuple):
    graph: Edges
    kept: Array | slice  # Those of the outgoing edges that are left.


def _pruned(backend: Backend, graph: Csr, to_hubs: Array, from_hubs: Array) -> tuple[Csr, Array]:
    xp, tails, weights = backend.xp, entry_rows(backend, graph), backend.xp.asarray(graph.weights)
    is_needed = xp.ones(weights.size, np.bool_)
    with np.errstate(over="ignore"):
        # Rounding changes no sum along a path by this much.
        margin = graph.n_rows * 2.0**-48 * float(xp.where(weights < np.inf, weights, 0).sum())
        for there, back in zip(to_hubs, from_hubs, strict=True):
            is_needed &= weights <= there[tails] + back[graph.indices] + margin
    kept, shape = xp.flatnonzero(is_needed), (graph.n_rows, graph.n_rows)
    return from_grouped(
        tails[kept], graph.indices[kept], shape, backend, weights=weights[kept]
    ), kept


def backbone(backend: Backend, graph: Edges, n_sources: int) -> Backbone:
    """All distances and ties stay the same, to the last bit. The whole graph, unless that pays.

    Both directions have their weights.
    """
    xp, outgoing, m = backend.xp, graph.outgoing, graph.outgoing.indices.size
    pays = n_sources >= _FEWEST_SOURCES and m >= _LEAST_DEGREE * outgoing.n_rows
    if outgoing.weights is None or not pays or backend.free_bytes() < _BYTES_PER_EDGE * m:
        return Backbone(graph, slice(None))
    hubs = xp.argsort(xp.diff(outgoing.indptr), kind="stable")[-_HUBS:].astype(np.int32)
    incoming, from_hubs = graph.incoming(), distance_rows(backend, outgoing, hubs)
    to_hubs = from_hubs if incoming is outgoing else distance_rows(backend, incoming, hubs)
    rows, kept = _pruned(backend, outgoing, to_hubs, from_hubs)

    def reverse() -> Csr:
        return rows if incoming is outgoing else _pruned(backend, incoming, from_hubs, to_hubs)[0]

    return Backbone(Edges(rows, reverse), kept)
