"""A graph's edges as the columns of `Graph.edges`, whose order every per-edge result follows."""

import numpy as np

from .._backends.backend import Backend
from .._backends.dispatch import select
from .._base.cache import bytes_of
from .._base.records import Array, Csr
from .._engines.csr.building import EDGE_VALUES, values_of
from .._engines.csr.rows import entry_rows
from .._engines.csr.sorting import group
from .kinds import named_kinds

_COLUMNS = dict(zip(EDGE_VALUES, ("weight", "kind", "kind_index", "call_site"), strict=True))


def _order_by_head(heads: np.ndarray, n_nodes: int) -> np.ndarray:
    """The stored edges in the order that the reversed graph lists them."""
    return group(select("numpy"), heads, n_nodes)[1]


def columns(
    stored: Csr, backend: Backend, kind_names: tuple[str, ...], reverse: bool
) -> dict[str, np.ndarray]:
    """Host arrays that share no memory with the graph."""
    host, values = select("numpy"), values_of(stored)
    needed = 28 * stored.indices.size + 2 * bytes_of(*values.values())
    host.require(needed, f"a list of {stored.indices.size:,} edges", "take a subgraph")
    heads = backend.download(stored.indices)
    tails = entry_rows(host, Csr(backend.download(stored.indptr), heads, stored.n_rows))
    table = {"source": heads, "target": tails} if reverse else {"source": tails, "target": heads}
    table |= {_COLUMNS[field]: backend.download(array) for field, array in values.items()}
    if "kind" in table:
        table["kind"] = named_kinds(table["kind"], kind_names)
    if not reverse:
        return {key: column.copy() for key, column in table.items()}
    if "call_site" in table:
        table["call_site"] = -table["call_site"]
    order = _order_by_head(heads, stored.n_rows)
    return {key: column[order] for key, column in table.items()}


def unreversed(column: Array, stored: Csr, backend: Backend) -> Array:
    """A column of the reversed graph's table, in the order of the stored edges."""
    order = _order_by_head(backend.download(stored.indices), stored.n_rows)
    result = backend.xp.empty_like(column)
    result[backend.upload(order)] = column
    return result
