"""Whether the edges of a graph come in both directions."""

from typing import Annotated, Any

import numpy as np

from ..._arrays.interop import namespace
from ..._arrays.reductions import all_set
from ..._backends.backend import Backend, Operation
from ..._backends.cuda import Buffer, Cuda, Int64, Kernel, Struct
from ..._base.records import Array, Csr
from .arguments import GraphArgs, graph_args
from .rows import entry_rows

_COMPARING = "comparing the edges with their reverses"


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


@Operation
def is_directed(backend: Backend, graph: Csr) -> bool:
    """Whether some edge has no reverse of the same weight."""
    weights = [] if graph.weights is None else [graph.weights]
    n_columns = 1 + sum(2 if each.dtype.kind == "c" else 1 for each in weights)
    backend.require((16 + 32 * n_columns) * graph.indices.size, _COMPARING, "free some")
    return not is_symmetric(entry_rows(backend, graph), graph.indices, weights, as_often=False)


class ReversesArgs(Struct):
    graph: GraphArgs
    tails: Buffer[np.int32]
    weights: Buffer[np.uint8] | None = None
    table: Annotated[Buffer[np.integer], "Count"]  # Of edges.
    is_lacking: Buffer[np.int32]
    edges: Int64
    shift: int  # That makes a slot of a hash.
    parts: int = 0  # Of a weight: two if it is complex.
    part_bytes: int = 0
    is_float: int = 0
    is_looking: int = 0


_match_reverses = Kernel("csr/symmetry.cu", "match_reverses", ReversesArgs)


@is_directed.on(Cuda)
def _(gpu: Cuda, graph: Csr) -> bool:
    m, weights = graph.indices.size, graph.weights
    bits = (m + m // 2 + 1).bit_length()
    gpu.require(4 * m + (graph.indptr.itemsize << bits), _COMPARING, "free some")
    job = ReversesArgs(
        graph=graph_args(graph),
        tails=entry_rows(gpu, graph),
        table=gpu.minus_ones(1 << bits, graph.indptr.dtype),
        is_lacking=gpu.zeros(1, np.int32),
        edges=m,
        shift=64 - bits,
    )
    if weights is not None and m:
        job.weights, job.is_float = weights.view(np.uint8), weights.dtype.kind in "fc"
        job.parts = 2 if weights.dtype.kind == "c" else 1
        job.part_bytes = weights.itemsize // job.parts
    _match_reverses(gpu, m, job)
    job.is_looking = 1
    _match_reverses(gpu, m, job)
    return bool(job.is_lacking[0])
