"""Whether the edges of a graph come in both directions."""

from typing import Any

import numpy as np

from ..._arrays.interop import namespace
from ..._arrays.reductions import all_set
from ..._backends.backend import Backend
from ..._base.records import Array, Csr
from .building import entry_rows


def as_keys(values: Array) -> list[Array]:
    """Integer columns that agree where the values do. A GPU would flush small floats to compare."""
    if values.dtype.kind not in "fc":
        return [values]
    parts = [values.real, values.imag] if values.dtype.kind == "c" else [values]
    keys = [part.copy().view(f"i{part.itemsize}") for part in parts]
    for key in keys:
        key[key == np.iinfo(key.dtype).min] = 0  # The bits of -0.0.
    return keys


def _sorted_rows(columns: list[Array], xp: Any, repeats: bool) -> Array:
    table = xp.stack([column.astype(np.int64) for column in columns])
    table = xp.sort(table[0])[None] if len(columns) == 1 else table[:, xp.lexsort(table)]
    if repeats:
        return table
    is_first = xp.ones(table.shape[1], np.bool_)
    is_first[1:] = (table[:, 1:] != table[:, :-1]).any(axis=0)
    return table[:, is_first]


def is_symmetric(tails: Array, heads: Array, values: list[Array], *, as_often: bool) -> bool:
    """Whether each edge has a reverse with the same values, perhaps as often as it occurs."""
    if not tails.size:
        return True
    xp, keys = namespace(tails), [key for column in values for key in as_keys(column)]
    forwards, backwards = (
        _sorted_rows([*keys, first.astype(np.int64) << 32 | second], xp, as_often)
        for first, second in ((tails, heads), (heads, tails))
    )
    return forwards.shape == backwards.shape and all_set(forwards == backwards)


def is_directed(graph: Csr, backend: Backend) -> bool:
    """Whether some edge has no reverse of the same weight."""
    weights = [] if graph.weights is None else [graph.weights]
    n_columns = 1 + sum(2 if each.dtype.kind == "c" else 1 for each in weights)
    needed = (16 + 32 * n_columns) * graph.indices.size
    backend.require(needed, "comparing the edges with their reverses", "free some")
    return not is_symmetric(entry_rows(graph, backend), graph.indices, weights, as_often=False)
