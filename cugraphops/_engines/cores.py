"""Core numbers, by peeling off the nodes of the least degree until none is left."""

from typing import Annotated

import numpy as np

from .._backends.backend import Backend, Operation
from .._backends.cuda import Buffer, Cuda, LevelArgs, PersistentKernel, Scratch, Unsigned
from .._backends.cuda.kernels import RANGE_OFFSETS, TALLIES_BYTES
from .._base.records import Array, Csr, Rules
from .csr.arguments import GraphArgs, graph_args
from .csr.frontiers import distinct, expand

PEELED_BYTES = 32
_FEW_EDGES = 64  # Python takes so many as fast as NumPy begins.
_BYTES_PER_EDGE = 40


def _peel_thin(graph: Csr, degrees: np.ndarray, nodes: list[int], core: int) -> list[int]:
    """Peel one node at a time while they are few and small, and return those that are left."""
    indptr, heads, left = graph.indptr.data, graph.indices.data, degrees.data
    while nodes and len(nodes) * (indptr[nodes[-1] + 1] - indptr[nodes[-1]]) <= _FEW_EDGES:
        node = nodes.pop()
        for head in heads[indptr[node] : indptr[node + 1]]:
            if left[head] > core:
                left[head] -= 1
                if left[head] == core:
                    nodes.append(head)
    return nodes


@Operation
def core_numbers(backend: Backend, graph: Csr) -> Array:
    """As int32. The graph has each edge's reverse as often as the edge, and no self loop."""
    backend.require(_BYTES_PER_EDGE * graph.indices.size, "peeling the cores", "free some")
    degrees, scratch = np.diff(graph.indptr).astype(np.int32), np.empty(graph.n_rows, np.intp)
    remaining = np.flatnonzero(degrees)
    while remaining.size:
        core = int((left := degrees.take(remaining)).min())
        nodes = remaining.compress(left == core)
        while nodes.size:
            heads = expand(graph, nodes, Rules())[1]
            heads = heads.compress(degrees.take(heads) > core)
            np.subtract.at(degrees, heads, np.int32(1))
            nodes = distinct(heads.compress(degrees.take(heads) <= core), scratch)
            degrees[nodes] = core
            if nodes.size <= _FEW_EDGES:
                nodes = np.array(_peel_thin(graph, degrees, nodes.tolist(), core), np.intp)
        remaining = remaining.compress(degrees.take(remaining) > core)
    return degrees


class CoresArgs(LevelArgs):
    graph: GraphArgs
    degrees: Buffer[np.int32]
    peeled: Annotated[Scratch, "Peeled"]
    tallies: Annotated[Scratch, "Tally"]
    queues: Annotated[Scratch, "Entry"]  # Two, of `queue_length` each.
    queue_length: Unsigned
    local_capacity: int
    thin_degree: int  # The longest mean row with which a block runs ahead.


_peel = PersistentKernel("network/cores.cu", "peel", CoresArgs)


@core_numbers.on(Cuda)
def _(gpu: Cuda, graph: Csr) -> Array:
    queue_length = graph.n_rows + (graph.indices.size >> gpu.tuning.piece_shift)
    entry_bytes = RANGE_OFFSETS * graph.indptr.itemsize
    gpu.require(12 * graph.n_rows + 2 * entry_bytes * queue_length, "peeling the cores")
    job = CoresArgs(
        graph=graph_args(graph),
        degrees=gpu.xp.diff(graph.indptr).astype(np.int32, copy=False),
        peeled=gpu.scratch(PEELED_BYTES),
        tallies=gpu.scratch(TALLIES_BYTES),
        queues=gpu.scratch(2 * entry_bytes * queue_length),
        queue_length=queue_length,
        local_capacity=gpu.local_capacity(entry_bytes),
        thin_degree=gpu.tuning.block_degree,
    )
    _peel.run(gpu, job, gpu.tuning.search_levels)
    return job.degrees
