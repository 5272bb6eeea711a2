"""Passes over compressed rows: checking them, and going between `indptr` and each entry's row."""

import numpy as np

from ..._backends.backend import Backend, Operation
from ..._backends.cuda import Buffer, Cuda, Int64, Kernel, Offsets, Struct, Unsigned
from ..._backends.cuda.kernels import LARGE_BLOCK
from ..._base.records import Array, Csr, offset_type
from .arguments import GraphArgs, graph_args

_ENTRIES_PER_THREAD = 16


@Operation
def survey(backend: Backend, unchecked: Csr) -> int | None:
    """The longest row's length, or None if an offset or an index is out of place."""
    indptr, indices = unchecked.indptr, unchecked.indices
    if indptr[0] or indptr[-1] != indices.size or (indptr[1:] < indptr[:-1]).any():
        return None
    if indices.size and indices.view(np.uint32).max() >= unchecked.n_columns:
        return None
    return unchecked.longest_row


@Operation
def is_canonical(backend: Backend, csr: Csr) -> bool:
    """Whether every row is strictly ascending."""
    in_order = np.ones(csr.indices.size + 1, np.bool_)
    in_order[1:-1] = csr.indices[1:] > csr.indices[:-1]
    in_order[csr.indptr] = True
    return bool(in_order.all())


@Operation
def entry_rows(backend: Backend, csr: Csr) -> Array:
    """The int32 row of each entry."""
    return np.arange(csr.n_rows, dtype=np.int32).repeat(np.diff(csr.indptr))


@Operation
def row_starts(backend: Backend, rows: Array, n_rows: int) -> Array:
    """The `indptr` for entries whose int32 rows ascend."""
    return rows.searchsorted(np.arange(n_rows + 1, dtype=np.int32)).astype(offset_type(rows.size))


def tails_of(csr: Csr, backend: Backend) -> Array:
    """`entry_rows`, kept with the rows."""
    return csr.rows_cache.get("tails", lambda: entry_rows(backend, csr), backend.synchronize)


class SurveyArgs(Struct):
    graph: GraphArgs
    inverted: Buffer[np.uint64]  # The longest row's length, with its bits inverted. 0 is a fault.
    entries: Int64
    columns: Unsigned


class DisorderArgs(Struct):
    graph: GraphArgs
    is_found: Buffer[np.int32]
    entries: Int64


class EntryRowsArgs(Struct):
    graph: GraphArgs
    rows: Buffer[np.int32]
    entries: Int64
    each: int  # The entries of a thread.


class RowStartsArgs(Struct):
    rows: Buffer[np.int32]
    indptr: Offsets
    entries: Int64
    n_rows: int


_survey_rows = Kernel("csr/survey.cu", "survey_rows", SurveyArgs)
_find_disorder = Kernel("csr/rows.cu", "find_disorder", DisorderArgs)
_list_entry_rows = Kernel("csr/rows.cu", "list_entry_rows", EntryRowsArgs)
_find_row_starts = Kernel("csr/rows.cu", "find_row_starts", RowStartsArgs)


@survey.on(Cuda)
def _(gpu: Cuda, unchecked: Csr) -> int | None:
    m, inverted = unchecked.indices.size, gpu.minus_ones(1, np.int64)
    job = SurveyArgs(
        graph=graph_args(unchecked),
        inverted=inverted.view(np.uint64),
        entries=m,
        columns=unchecked.n_columns,
    )
    _survey_rows(
        gpu, min(max(m, unchecked.indptr.size), 2 * LARGE_BLOCK * gpu.multiprocessors), job
    )
    return longest if (longest := ~int(inverted[0])) >= 0 else None


@is_canonical.on(Cuda)
def _(gpu: Cuda, csr: Csr) -> bool:
    m = csr.indices.size
    job = DisorderArgs(graph=graph_args(csr), is_found=gpu.zeros(1, np.int32), entries=m)
    _find_disorder(gpu, m, job)
    return not int(job.is_found[0])


@entry_rows.on(Cuda)
def _(gpu: Cuda, csr: Csr) -> Array:
    m, each = csr.indices.size, _ENTRIES_PER_THREAD
    job = EntryRowsArgs(graph=graph_args(csr), rows=gpu.empty(m, np.int32), entries=m, each=each)
    _list_entry_rows(gpu, 32 * -(-m // (32 * each)), job)
    return job.rows


@row_starts.on(Cuda)
def _(gpu: Cuda, rows: Array, n_rows: int) -> Array:
    indptr: Array = gpu.empty(n_rows + 1, offset_type(rows.size))
    rows = gpu.xp.ascontiguousarray(rows, np.int32)
    job = RowStartsArgs(rows=rows, indptr=indptr, entries=rows.size, n_rows=n_rows)
    _find_row_starts(gpu, indptr.size, job.define(OFFSET_BYTES=indptr.itemsize))
    return indptr
