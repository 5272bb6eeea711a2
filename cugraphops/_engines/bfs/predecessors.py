"""The tree of a finished search."""

from typing import Annotated

import numpy as np

from ..._backends.backend import Backend, Operation
from ..._backends.cuda import Buffer, Cuda, Kernel
from ..._base.records import Array, Edges, Rules
from ..csr.arguments import SegmentedArgs, graph_args, segments_args
from ..csr.frontiers import expand, pieces


@Operation
def predecessors(backend: Backend, edges: Edges, depth: Array, rules: Rules) -> Array:
    """For each node of `search`'s result, the smallest that reaches it in one hop, or -1."""
    graph = edges.outgoing
    reached = np.flatnonzero(depth >= 0).astype(np.uint32)
    smallest = np.full(graph.n_rows, -1, np.int32)
    unsigned = smallest.view(np.uint32)  # In which -1 is the largest.
    for piece in pieces(graph, reached):
        positions, heads = expand(graph, reached[piece], rules)
        tails = reached[piece].take(positions)
        onward = depth.take(heads) == depth.take(tails) + 1
        np.minimum.at(unsigned, heads[onward], tails[onward])
    return smallest


class PredecessorsArgs(SegmentedArgs):
    """`graph` has the in-edges."""

    barriers: Buffer[np.bool_] | None
    depth: Buffer[np.int32]
    smallest: Annotated[Buffer[np.int32], "unsigned"]  # As unsigned, its -1 loses every minimum.


_predecessors = Kernel("bfs/predecessors.cu", "predecessors", PredecessorsArgs)


@predecessors.on(Cuda)
def _(gpu: Cuda, edges: Edges, depth: Array, rules: Rules) -> Array:
    job = PredecessorsArgs(
        graph=graph_args(edges.incoming(), rules.allow),
        segments=segments_args(gpu, edges.incoming()),
        barriers=rules.barriers,
        depth=depth,
        smallest=gpu.minus_ones(depth.size, np.int32),
    )
    job.run(gpu, _predecessors)
    return job.smallest
