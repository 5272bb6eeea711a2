"""A graph's edges as columns, on its own backend or on the host."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..._backends.backend import Backend
from ..._backends.dispatch import select
from ..._base.records import Array, Csr, Edges
from ..._engines.csr.rows import entry_rows
from ..._model.allowing import checked_allow
from ..._model.graph import Graph, views_of
from ..._model.kinds import allowed_positions, kind_positions

ANY_KIND = "."
_BYTES_PER_EDGE = 32
_BYTES_TO_WORK = 100  # For each node and edge.


class EdgeColumns(NamedTuple):
    backend: Backend  # That has the arrays.
    n_nodes: int
    kind_names: tuple[str, ...]  # Just ANY_KIND if the graph names none.
    tails: Array
    heads: Array
    kinds: Array  # Positions in `kind_names`.
    indices: Array | None
    rows: Callable[[], Edges] | None = None  # The same edges, if the graph has just these.

    def on_host(self) -> "EdgeColumns":
        return EdgeColumns(
            select("numpy"),
            self.n_nodes,
            self.kind_names,
            *_downloaded(self.backend, list(self[3:7])),
        )


def _downloaded(backend: Backend, arrays: list[Array]) -> list[Array]:
    """The second has an entry for each edge."""
    what = f"a list of {arrays[1].size:,} edges"
    select("numpy").require(_BYTES_PER_EDGE * arrays[1].size, what, "take a subgraph")
    with backend.activate():
        return [None if each is None else backend.download(each) for each in arrays]


def _is_allowed(
    kinds: Array, allow: int | tuple[str, ...], names: tuple[str, ...], xp: Any
) -> Array:
    if isinstance(allow, int):
        return kinds & np.uint32(allow) != 0
    passes = np.zeros(len(names), np.bool_)
    passes[list(allowed_positions(allow, names))] = True
    return xp.asarray(passes)[kinds]


def edge_columns(graph: Graph, allow: Any = None, *, on_host: bool = False) -> EdgeColumns:
    """They are also on the host if the graph's backend has no room to work on them."""
    views, names, allow = views_of(graph), graph.kind_names, checked_allow(graph, allow)
    backend, rows = views.backend, views.stored
    arrays: list[Array] = [rows.indptr, rows.indices, rows.kinds, rows.kind_indices]
    if on_host or not backend.has_room(_BYTES_TO_WORK * (rows.indices.size + rows.n_rows)):
        backend, arrays = select("numpy"), _downloaded(backend, arrays)
    xp, (indptr, heads, stored_kinds, indices) = backend.xp, arrays
    ends = [entry_rows(backend, Csr(indptr, heads, rows.n_rows)), heads]
    kinds = kind_positions(stored_kinds, names) if names else xp.zeros(heads.size, np.uint8)
    arrays = [*(ends[::-1] if views.reversed else ends), kinds, indices]
    if allow is not None:
        passing = xp.flatnonzero(_is_allowed(stored_kinds, allow, names, xp))
        arrays = [None if each is None else each[passing] for each in arrays]
    columns = EdgeColumns(backend, graph.n_nodes, names or (ANY_KIND,), *arrays)
    is_whole = allow is None and backend is views.backend
    return columns._replace(rows=views.edges) if is_whole else columns
