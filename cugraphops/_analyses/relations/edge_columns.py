"""A graph's edges as columns, on its own backend or on the host."""

from typing import Any, NamedTuple

import numpy as np

from ..._backends.backend import Backend
from ..._backends.dispatch import select
from ..._base.records import Array, Csr
from ..._engines.csr.building import entry_rows
from ..._model.allowing import checked_allow
from ..._model.graph import Graph, views_of
from ..._model.kinds import allowed_positions, kind_positions

ANY_KIND = "."
_BYTES_PER_EDGE = 32


class EdgeColumns(NamedTuple):
    backend: Backend  # That has the arrays.
    n_nodes: int
    kind_names: tuple[str, ...]  # Just ANY_KIND if the graph names none.
    tails: Array
    heads: Array
    kinds: Array  # Positions in `kind_names`.
    indices: Array | None

    def on_host(self) -> "EdgeColumns":
        host, arrays = select("numpy"), self[3:]
        _require_room(host, self.tails.size)
        with self.backend.activate():
            copies = [None if each is None else self.backend.download(each) for each in arrays]
        return EdgeColumns(host, self.n_nodes, self.kind_names, *copies)


def _require_room(backend: Backend, n_edges: int) -> None:
    backend.require(_BYTES_PER_EDGE * n_edges, f"a list of {n_edges:,} edges", "take a subgraph")


def _is_allowed(rows: Csr, allow: int | tuple[str, ...], names: tuple[str, ...], xp: Any) -> Array:
    kinds: Array = rows.kinds
    if isinstance(allow, int):
        return kinds & np.uint32(allow) != 0
    passes = np.zeros(len(names), np.bool_)
    passes[list(allowed_positions(allow, names))] = True
    return xp.asarray(passes)[kinds]


def edge_columns(graph: Graph, allow: Any = None) -> EdgeColumns:
    views, names, allow = views_of(graph), graph.kind_names, checked_allow(graph, allow)
    backend, rows = views.backend, views.stored
    _require_room(backend, rows.indices.size)
    ends = [entry_rows(rows, backend), rows.indices][:: -1 if views.reversed else 1]
    if names and rows.kinds is not None:
        kinds = kind_positions(rows.kinds, names)
    else:
        kinds = backend.xp.zeros(rows.indices.size, np.uint8)
    arrays = [*ends, kinds, rows.kind_indices]
    if allow is not None:
        passing = backend.xp.flatnonzero(_is_allowed(rows, allow, names, backend.xp))
        arrays = [None if each is None else each[passing] for each in arrays]
    return EdgeColumns(backend, graph.n_nodes, names or (ANY_KIND,), *arrays)
