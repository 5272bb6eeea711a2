"""The depths of a search, or whether it reaches each node."""

from functools import partial
from typing import Annotated

import numpy as np

from ..._backends.backend import Backend, Operation
from ..._backends.cuda import Buffer, Cuda, Float32, Int64, Kernel, Scratch, Struct, Unsigned
from ..._backends.cuda.kernels import RANGE_OFFSETS, TALLIES_BYTES, LevelArgs, PersistentKernel
from ..._base.records import Array, Csr, Edges, Rules
from ..csr.arguments import GraphArgs, graph_args
from ..csr.frontiers import distinct, expand, pieces

_SORTED_FROM = 4096
_BYTES_PER_NODE = 20  # On the host: a depth, a mark, and a place in a wide frontier.


@Operation
def search(backend: Backend, edges: Edges, sources: Array, rules: Rules) -> Array:
    """The int32 hops from the nearest of `sources` (int32, maybe on the host), or -1."""
    graph = edges.outgoing
    backend.require(_BYTES_PER_NODE * graph.n_rows, "a search of this graph", "free some")
    depth = np.full(graph.n_rows, -1, np.int32)
    unreached = np.ones(graph.n_rows, np.bool_)  # A quarter of `depth`'s size, for random reads.

    def claim(nodes: np.ndarray, level: int) -> np.ndarray:
        fresh = distinct(nodes.compress(unreached.take(nodes)), depth)
        depth[fresh], unreached[fresh] = level, False
        return fresh

    frontier = claim(sources, 0)
    for level in range(1, rules.depth_limit() + 1):
        if not frontier.size:
            break
        if frontier.size > _SORTED_FROM:
            frontier.sort()  # So that the rows are read in order.
        parts = (frontier[piece] for piece in pieces(graph, frontier))
        frontier = np.concatenate([claim(expand(graph, part, rules)[1], level) for part in parts])
    return depth


@Operation
def closure(backend: Backend, edges: Edges, sources: Array, rules: Rules) -> Array:
    """Whether `search` reaches each node."""
    return search(backend, edges, sources, rules) >= 0


class SearchArgs(LevelArgs):
    outgoing: GraphArgs
    incoming: GraphArgs
    passing: Buffer[np.uint32] | None = None  # A bit for each of those, in place of their kinds.
    barriers: Buffer[np.bool_] | None = None
    sources: Buffer[np.int32] | None = None  # None for just `source`, which then needs no upload.
    n_sources: int = 0
    source: int = 0
    depth: Annotated[Buffer[np.int32], "unsigned"] | None = None
    reached: Buffer[np.bool_] | None = None  # If a mask is wanted too.
    tallies: Annotated[Scratch, "Tally"] | None = None
    queues: Annotated[Scratch, "Entry"] | None = None  # Two, of `queue_length` each.
    bitmaps: Annotated[Scratch, "unsigned"] | None = None  # Four, of a bit per node each.
    edges: Int64
    queue_length: Unsigned
    local_capacity: int
    pull_edges: int
    push_nodes: int
    pull_ratio: Float32
    mean_degree: Float32


class PassingArgs(Struct):
    graph: GraphArgs
    bits: Buffer[np.uint32]
    edges: Int64


_pack_passing = Kernel("bfs/passing.cu", "pack_passing", PassingArgs)
_search = PersistentKernel("bfs/search.cu", "search", SearchArgs)


def _plan(gpu: Cuda, graph: Csr) -> SearchArgs:
    """What all searches of a graph share. Packing it takes as long as a small one."""
    tuning, n, m = gpu.tuning, graph.n_rows, graph.indices.size
    mean_degree = m / max(n, 1)
    return SearchArgs(
        outgoing=graph_args(graph),
        incoming=graph_args(graph),  # Not the reverse, which must stay free to be dropped.
        n_sources=1,
        piece_shift=tuning.piece_shift,
        narrow_steps=tuning.narrow_steps,
        edges=m,
        # A level queues each node at most once, and a hub once more for each piece.
        queue_length=n + (m >> tuning.piece_shift),
        local_capacity=gpu.local_capacity(RANGE_OFFSETS * graph.indptr.itemsize),
        pull_edges=n // tuning.pull_share,
        push_nodes=n // tuning.push_share,
        pull_ratio=min(tuning.pull_ratio, tuning.pull_per_degree * mean_degree),
        mean_degree=mean_degree,
    )


def _passing(gpu: Cuda, graph: Csr, allow: int) -> Array:
    bits = gpu.empty(-(-(m := graph.indices.size) // 32), np.uint32)
    job = PassingArgs(graph=graph_args(graph, allow), bits=bits, edges=m)
    _pack_passing(gpu, 32 * -(-m // 128), job)
    return bits


def _let_pull(gpu: Cuda, job: SearchArgs, edges: Edges, allow: int | None) -> None:
    """Bits stay in the cache, where a large graph's kinds would double what a pull reads."""
    incoming = edges.incoming()
    if allow is not None and incoming.kinds is not None and job.edges >= gpu.tuning.packed_edges:
        pack = partial(_passing, gpu, incoming, allow)
        job.passing, allow = incoming.cache.latest("passing", allow, pack, gpu.synchronize), None
    job.incoming = graph_args(incoming, allow)


def _launch(gpu: Cuda, edges: Edges, sources: Array, rules: Rules, as_mask: bool) -> SearchArgs:
    graph, n = edges.outgoing, edges.outgoing.n_rows
    job = graph.cache.get("search", lambda: _plan(gpu, graph)).copy()
    bitmaps_at = TALLIES_BYTES + 2 * RANGE_OFFSETS * graph.indptr.itemsize * job.queue_length
    scratch_bytes = bitmaps_at + 4 * 4 * -(-n // 32)
    gpu.require(scratch_bytes + (4 + as_mask) * n, "a search of this graph")
    if rules.allow is not None:
        job.outgoing = graph_args(graph, rules.allow)
    job.barriers, job.n_sources = rules.barriers, sources.size
    if isinstance(sources, np.ndarray) and sources.size == 1:
        job.source = sources.item()
    else:
        job.sources = gpu.upload(sources)
    job.tallies = scratch = gpu.scratch(scratch_bytes)
    job.queues, job.bitmaps = scratch + TALLIES_BYTES, scratch + bitmaps_at
    job.depth = gpu.empty(n, np.int32)
    if as_mask:
        job.reached = gpu.empty(n, np.bool_)
    try:  # Last, since a search that only pushes can do without it.
        _let_pull(gpu, job, edges, rules.allow)
    except MemoryError:
        job.pull_ratio = 0
    _search.run(gpu, job, gpu.tuning.search_levels, rules.depth_limit())
    return job


@search.on(Cuda)
def _(gpu: Cuda, edges: Edges, sources: Array, rules: Rules) -> Array:
    return _launch(gpu, edges, sources, rules, as_mask=False).depth


@closure.on(Cuda)
def _(gpu: Cuda, edges: Edges, sources: Array, rules: Rules) -> Array:
    return _launch(gpu, edges, sources, rules, as_mask=True).reached
