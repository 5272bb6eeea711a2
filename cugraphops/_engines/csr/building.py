"""Making `Csr` records from valid entries and from one another, on any backend."""

import numpy as np

from ..._arrays import floats
from ..._arrays.reductions import total
from ..._backends.backend import Backend
from ..._base.cache import bytes_of
from ..._base.records import Array, Csr, offset_type
from ..products.csr import csr_product
from .rows import entry_rows, is_canonical, row_starts
from .sorting import group

EDGE_VALUES = ("weights", "kinds", "kind_indices", "call_sites")

_SORTED_AT_ONCE = 1 << 27  # Entries. Sorting takes several times the memory of its result.


def values_of(graph: Csr) -> dict[str, Array]:
    """The per-edge arrays that the graph has."""
    return {name: array for name in EDGE_VALUES if (array := getattr(graph, name)) is not None}


def require_room_to_group(n_rows: int, n_entries: int, held: int, backend: Backend) -> None:
    """`held` is the bytes of all that the caller allocates, but for the result's indices."""
    sorting = (24 if backend.on_gpu else 6) * min(n_entries, _SORTED_AT_ONCE)
    backend.require(
        held + 16 * n_rows + 4 * n_entries + sorting,
        f"grouping {n_entries:,} entries into {n_rows:,} rows",
        "number the nodes from 0 without large gaps, or use a backend with more memory",
    )


def from_grouped(
    rows: Array, columns: Array, shape: tuple[int, int], backend: Backend, **values: Array | None
) -> Csr:
    """Compress valid int32 entries whose rows are ascending."""
    return Csr(row_starts(backend, rows, shape[0]), columns, shape[1], **values)


def _group_in_pieces(
    rows: Array, n_rows: int, fields: list[Array], backend: Backend
) -> tuple[Array, list[Array]]:
    """A counting sort, in which each piece is sorted and then appended to its rows."""
    xp = backend.xp
    pieces = [
        slice(first, first + _SORTED_AT_ONCE) for first in range(0, rows.size, _SORTED_AT_ONCE)
    ]
    indptr = xp.zeros(n_rows + 1, np.int64)
    for piece in pieces:
        xp.add.at(indptr[1:], rows[piece], 1)
    indptr = indptr.cumsum()
    cursors, results = indptr[:-1].copy(), [xp.empty_like(field) for field in fields]
    for piece in pieces:
        starts, order = group(backend, rows[piece], n_rows)
        places = (cursors - starts[:-1])[rows[piece][order]]
        places += xp.arange(order.size)
        for result, field in zip(results, fields, strict=True):
            result[places] = field[piece][order]
        cursors += xp.diff(starts)
        del order, places
    return indptr, results


def from_entries(
    rows: Array, columns: Array, shape: tuple[int, int], backend: Backend, **values: Array | None
) -> Csr:
    """Group valid int32 entries by row, keeping their order within a row."""
    given = {name: array for name, array in values.items() if array is not None}
    require_room_to_group(shape[0], rows.size, bytes_of(*given.values()), backend)
    fields = [columns, *given.values()]
    if rows.size > _SORTED_AT_ONCE:
        indptr, fields = _group_in_pieces(rows, shape[0], fields, backend)
    else:
        indptr, order = group(backend, rows, shape[0])
        fields = [field[order] for field in fields]
    indptr = indptr.astype(offset_type(rows.size), copy=False)
    return Csr(indptr, fields[0], shape[1], **dict(zip(given, fields[1:], strict=True)))


def transposed(matrix: Csr, backend: Backend) -> Csr:
    """The transpose with its weights, in the same order on every run."""
    shape = (matrix.n_columns, matrix.n_rows)
    require_room_to_group(
        shape[0], matrix.indices.size, bytes_of(matrix.indices, matrix.weights), backend
    )
    rows = entry_rows(backend, matrix)
    return from_entries(matrix.indices, rows, shape, backend, weights=matrix.weights)


def both_ways(graph: Csr, backend: Backend) -> Csr:
    """Add the reverse of each edge that is not a self loop."""
    xp, values = backend.xp, values_of(graph)
    held = 4 * bytes_of(graph.indices, *values.values())
    require_room_to_group(graph.n_rows, 2 * graph.indices.size, held, backend)
    tails, heads = entry_rows(backend, graph), graph.indices
    links = xp.flatnonzero(tails != heads)
    for name, array in values.items():
        values[name] = xp.concatenate([array, (-array if name == "call_sites" else array)[links]])
    rows, columns = xp.concatenate([tails, heads[links]]), xp.concatenate([heads, tails[links]])
    del tails, links
    return from_entries(rows, columns, (graph.n_rows, graph.n_rows), backend, **values)


def without_loops(graph: Csr, backend: Backend) -> Csr:
    tails = entry_rows(backend, graph)
    kept = backend.xp.flatnonzero(tails != graph.indices)
    values = {name: array[kept] for name, array in values_of(graph).items()}
    return from_grouped(tails[kept], graph.indices[kept], (graph.n_rows,) * 2, backend, **values)


def induced(graph: Csr, inside: Array, backend: Backend) -> Csr:
    """The nodes of a mask, numbered anew, and the edges between them in their order."""
    backend.require(8 * graph.indices.size, "picking a subgraph's edges", "free some")
    tails = entry_rows(backend, graph)
    kept = backend.xp.flatnonzero(inside[tails] & inside[graph.indices])
    n, numbers = total(inside), inside.cumsum(dtype=np.int32) - 1
    each = 12 + sum(array.itemsize for array in values_of(graph).values())
    backend.require(each * kept.size, f"a subgraph of {kept.size:,} edges", "take fewer nodes")
    values = {name: array[kept] for name, array in values_of(graph).items()}
    ends = numbers[tails[kept]], numbers[graph.indices[kept]]
    return from_grouped(*ends, (n, n), backend, **values)


def merged(csr: Csr, backend: Backend, *, summed: bool) -> Csr:
    """Sorted rows with one entry per pair: the sum of its float64 weights, or the lightest."""
    if is_canonical(backend, csr):
        return csr
    xp, weights = backend.xp, csr.weights
    what = f"sorting the rows of {csr.indices.size:,} entries"
    backend.require(40 * csr.indices.size, what, "pass sorted rows without repeats")
    pairs = entry_rows(backend, csr).astype(np.int64) * csr.n_columns + csr.indices
    if weights is None or summed:
        order = xp.argsort(pairs, kind="stable")
    else:
        order = xp.argsort(floats.widened(weights), kind="stable")  # NaN sorts last.
        order = order[xp.argsort(pairs[order], kind="stable")]
    is_first = xp.diff(pairs[order], prepend=-1) != 0
    firsts = xp.flatnonzero(is_first)
    if weights is not None and summed and firsts.size < order.size:
        # A product with 1 adds up each run in a fixed order, which a scatter would not.
        bounds = xp.append(firsts, order.size).astype(offset_type(order.size))
        runs = Csr(bounds, xp.zeros(order.size, np.int32), 1, weights[order])
        weights = xp.empty(firsts.size)
        csr_product(backend, runs, "native")(xp.ones(1), weights)
    elif weights is not None:
        weights = weights[order[firsts]]
    indptr = xp.searchsorted(firsts, csr.indptr.astype(np.int64)).astype(offset_type(firsts.size))
    return Csr(indptr, csr.indices[order[firsts]], csr.n_columns, weights)
