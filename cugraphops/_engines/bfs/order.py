"""The order in which a search with one queue meets the nodes."""

from typing import Annotated

import numpy as np
from scipy.sparse.csgraph import breadth_first_order  # By name, so that it stays SciPy's.

from ..._backends.backend import Backend, Operation
from ..._backends.cuda import Buffer, Cuda, LevelArgs, PersistentKernel, Scratch, Unsigned
from ..._backends.cuda.kernels import ITEM_OFFSETS
from ..._base.records import Array, Csr
from ..csr.arguments import GraphArgs, graph_args


@Operation
def search_order(backend: Backend, graph: Csr, source: int) -> tuple[Array, Array]:
    """The int32 nodes in the order that one queue meets them, and each one's parent or -1."""
    order, parents = breadth_first_order(graph.as_scipy(), source)
    return order, np.maximum(parents, -1)


class SearchOrderArgs(LevelArgs):
    graph: GraphArgs
    claims: Annotated[Buffer[np.int64], "u64"]  # For each node.
    pieces: Annotated[Scratch, "RowPart"]
    posts: Annotated[Scratch, "Post"]  # For each block.
    arrivals: Buffer[np.uint32]  # At the barrier of the blocks that are at work.
    progress: Annotated[Buffer[np.uint32], "Progress"]
    order: Buffer[np.int32]
    parents: Buffer[np.int32]
    source: int
    few_blocks: Unsigned
    shortest_run: Unsigned  # Of the rows that a warp takes. So many have at most 32 edges.


_search_order = PersistentKernel("bfs/order.cu", "search_order", SearchOrderArgs)


@search_order.on(Cuda)
def _(gpu: Cuda, graph: Csr, source: int) -> tuple[Array, Array]:
    n, n_pieces = graph.n_rows, graph.n_rows + (graph.indices.size >> gpu.tuning.piece_shift)
    job = SearchOrderArgs(
        graph=graph_args(graph),
        claims=gpu.minus_ones(n, np.int64),
        pieces=gpu.scratch(ITEM_OFFSETS * graph.indptr.itemsize * n_pieces),
        posts=gpu.zeroed_scratch(16 * gpu.persistent_blocks),
        arrivals=gpu.zeros(1, np.uint32),
        progress=gpu.empty(5, np.uint32),
        order=gpu.empty(n, np.int32),
        parents=gpu.minus_ones(n, np.int32),
        source=source,
        few_blocks=-(-gpu.persistent_blocks // gpu.tuning.thin_share),
        shortest_run=32 // max(graph.longest_row, 1) or 1,
    )
    _search_order.run(gpu, job, gpu.tuning.search_levels)
    return job.order[: int(job.progress[0])], job.parents
