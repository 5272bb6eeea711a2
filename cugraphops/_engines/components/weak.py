"""Weak components, and the numbering of any components."""

import numpy as np
from scipy.sparse.csgraph import connected_components  # By name, so that it stays SciPy's.

from ..._arrays.reductions import total
from ..._backends.backend import Backend, Operation
from ..._backends.cuda import Buffer, Cuda, Kernel, Struct
from ..._base.records import Array, Csr
from ..csr.arguments import SegmentedArgs, graph_args, segments_args
from ..scans import sum_prefixes


def smallest_members(graph: Csr, connection: str) -> np.ndarray:
    matrix = graph.as_scipy().copy()
    matrix.sum_duplicates()  # SciPy 1.17's strong components hang on repeated entries.
    _, labels = connected_components(matrix, connection=connection)
    return np.unique(labels, return_index=True)[1].astype(np.int32)[labels]


@Operation
def weak_components(backend: Backend, graph: Csr) -> Array:
    """The smallest member of each node's weak component, as int32."""
    return smallest_members(graph, "weak")


class SetsArgs(Struct):
    parents: Buffer[np.int32]


class GiantArgs(Struct):
    members: Buffer[np.uint32]
    is_partial: Buffer[np.uint32]  # Set if it lacks a node.


class WeakComponentsArgs(SegmentedArgs):
    sets: SetsArgs
    giant: GiantArgs | None = None
    sample_steps: int = 0  # Up a chain. An edge that needs more waits until all have flattened it.


_start_sets, _join_samples, _mark_giant, _join_edges, _flatten_sets = (
    Kernel("components/weak.cu", name, WeakComponentsArgs)
    for name in ("start_sets", "join_samples", "mark_giant", "join_edges", "flatten_sets")
)


@weak_components.on(Cuda)
def _(gpu: Cuda, graph: Csr) -> Array:
    sets = SetsArgs(parents=gpu.empty(graph.n_rows, np.int32))
    job = WeakComponentsArgs(graph=graph_args(graph), segments=segments_args(gpu, graph), sets=sets)
    has_long_rows = graph.indices.size > gpu.tuning.long_row * graph.n_rows
    job.sample_steps = 4 if has_long_rows else 2
    job.run(gpu, _start_sets, _join_samples, _flatten_sets)
    if has_long_rows:
        words = gpu.zeros(1 + -(-graph.n_rows // 32), np.uint32)
        job.giant = GiantArgs(members=words[1:], is_partial=words)
        job.run(gpu, _mark_giant)
    job.run(gpu, _join_edges, _flatten_sets)
    return sets.parents


@Operation
def number_components(backend: Backend, smallest: Array) -> tuple[int, Array]:
    """How many components there are, and int32 labels from 0 in the order of `smallest`."""
    is_leader = smallest == backend.xp.arange(smallest.size)
    return total(is_leader), is_leader.cumsum(dtype=np.int32)[smallest] - 1


class LabelsArgs(Struct):
    smallest: Buffer[np.int32]
    leaders: Buffer[np.uint32]
    counts: Buffer[np.int32]  # For each word of `leaders`: its set bits, then all up to its end.
    labels: Buffer[np.int32]
    nodes: int


_mark_leaders = Kernel("components/labels.cu", "mark_leaders", LabelsArgs)
_number_nodes = Kernel("components/labels.cu", "number_nodes", LabelsArgs)


@number_components.on(Cuda)
def _(gpu: Cuda, smallest: Array) -> tuple[int, Array]:
    n, labels = smallest.size, gpu.empty(smallest.size, np.int32)
    leaders, counts = gpu.empty(-(-n // 32), np.uint32), gpu.empty(-(-n // 32), np.int32)
    job = LabelsArgs(smallest=smallest, leaders=leaders, counts=counts, labels=labels, nodes=n)
    _mark_leaders(gpu, n, job)
    sum_prefixes(gpu, counts)
    _number_nodes(gpu, n, job)
    return int(job.counts[-1]) if n else 0, labels
