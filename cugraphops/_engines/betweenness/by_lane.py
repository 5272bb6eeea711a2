"""The launcher for a shallow graph with no weights, whose sources go side by side in a warp."""

from typing import Annotated

import numpy as np

from ..._arrays.batching import batch_size
from ..._backends.cuda import Buffer, Cuda, Kernel, Scratch, Struct
from ..._base.records import Array, Csr, Edges, Rules, row_words
from ..csr.arguments import GraphArgs, SegmentsArgs, graph_args, offset_bytes, segments_args
from ..fixed_point import FixedSumsArgs
from ..multi_source.flow import flow_step
from .records import Paths

_ROW_BYTES = 32 * 8
_EDGES_AT_ONCE, _ROWS_AT_ONCE = 1 << 27, 1 << 23  # Each for a word of sources.


class HubsArgs(Struct):
    graph: GraphArgs
    sources: Buffer[np.int32]
    pairs: Buffer[np.uint64]  # Each source's two neighbours with the most edges.
    n_sources: int


class LaneLevelArgs(Struct):
    sources: Buffer[np.int32]
    frontier: Buffer[np.uint32]  # Rows of lanes,
    seen: Buffer[np.uint32]  # as these are.
    level: Buffer[np.uint32] | None = None  # The same frontier, by word and node.
    deepest: Buffer[np.int32]  # The last depth at which anything was found.
    nodes: int
    n_sources: int
    row_words: int
    depth: int = 0


class LevelSumsArgs(Struct):
    graph: GraphArgs  # Its rows lead to the level that is summed.
    segments: SegmentsArgs
    own: Buffer[np.uint32] | None = None  # By word and node, the lanes that are at this level,
    summed: Buffer[np.uint32] | None = None  # and at that one. None if there is no such level.
    values: Annotated[Scratch, "double"]  # By word, node and lane.
    partials: Annotated[Scratch, "double"]  # By word, listed segment and lane.
    scores: FixedSumsArgs
    sources: Buffer[np.int32]
    masses: Buffer[np.float64] | None
    n_sources: int
    words: int
    is_backward: int
    of_edges: int
    scores_nodes: int = 0
    bonus: int = 0  # What a node gets as a path's end.


_find_hubs = Kernel("network/paths_by_lane.cu", "find_hubs", HubsArgs)
_place_lanes = Kernel("network/paths_by_lane.cu", "place_lanes", LaneLevelArgs)
_keep_new_lanes = Kernel("network/paths_by_lane.cu", "keep_new_lanes", LaneLevelArgs)
_sum_segments = Kernel("network/paths_by_lane.cu", "sum_segments", LevelSumsArgs)
_sum_rows = Kernel("network/paths_by_lane.cu", "sum_rows", LevelSumsArgs)


def _by_hubs(gpu: Cuda, graph: Csr, sources: Array) -> Array:
    """Sources next to the same hubs reach most nodes together, and so share a word's visits."""
    if sources.size <= 32:
        return sources
    pairs = gpu.empty(sources.size, np.uint64)
    job = HubsArgs(graph=graph_args(graph), sources=sources, pairs=pairs, n_sources=sources.size)
    _find_hubs(gpu, 32 * sources.size, job)
    return gpu.upload(gpu.download(sources)[gpu.download(pairs).argsort(kind="stable")])


def _levels(gpu: Cuda, asked: Paths, sources: Array) -> list[Array] | None:
    """The lanes at each depth, by word and node. None if the searches are too deep."""
    edges, n = Edges(asked.outgoing, lambda: asked.incoming), asked.outgoing.n_rows
    shape = n, row_words(sources.size)
    levels: list[Array] = []
    job = LaneLevelArgs(
        sources=sources,
        frontier=gpu.zeros(shape, np.uint32),
        seen=gpu.zeros(shape, np.uint32),
        deepest=gpu.zeros(1, np.int32),
        nodes=n,
        n_sources=sources.size,
        row_words=shape[1],
    ).define(OFFSET_BYTES=offset_bytes(asked.outgoing))
    _place_lanes(gpu, sources.size, job)
    for depth in range(gpu.tuning.counted_levels + 1):
        if depth:
            before, job.frontier = job.frontier, gpu.empty(shape, np.uint32)
            flow_step(gpu, edges, before, None, Rules(), job.frontier)
        job.depth, job.level = depth, gpu.empty((-(-sources.size // 32), n), np.uint32)
        _keep_new_lanes(gpu, (n + -n % 32) * (shape[1] + -shape[1] % 8), job)
        if int(job.deepest[0]) < depth:
            return levels
        levels.append(job.level)
    return None


def _add_batch(
    gpu: Cuda, asked: Paths, sources: Array, levels: list[Array], scores: FixedSumsArgs
) -> None:
    words, n = levels[0].shape
    values = gpu.scratch(words * n * _ROW_BYTES)

    def job_for(rows: Csr, is_backward: bool) -> LevelSumsArgs:
        segments = segments_args(gpu, rows)
        return LevelSumsArgs(
            graph=graph_args(rows),
            segments=segments,
            values=values,
            partials=gpu.scratch(words * segments.count * _ROW_BYTES),
            scores=scores,
            sources=sources,
            masses=asked.masses,
            n_sources=sources.size,
            words=words,
            is_backward=is_backward,
            of_edges=is_backward and asked.of_edges,
        )

    def add_up(job: LevelSumsArgs, own: Array, summed: Array) -> None:
        job.own, job.summed = own, summed
        if summed is not None:
            _sum_segments(gpu, words * 32 * -(-job.segments.count // 32), job)
        _sum_rows(gpu, words * 32 * -(-n // 32), job)

    job = job_for(asked.incoming, is_backward=False)
    for own, before in zip(levels, [None, *levels], strict=False):
        add_up(job, own, before)
    del job
    job = job_for(asked.outgoing, is_backward=True)
    for depth, (own, after) in list(enumerate(zip(levels, [*levels[1:], None], strict=True)))[::-1]:
        job.scores_nodes = not asked.of_edges and (asked.endpoints or depth > 0)
        job.bonus = asked.endpoints and depth > 0
        add_up(job, own, after)


def add_scores(gpu: Cuda, asked: Paths, scores: FixedSumsArgs) -> bool:
    """Returns False, with some sources added, if the graph proves too deep."""
    n, m = asked.outgoing.n_rows, asked.outgoing.indices.size
    sources = _by_hubs(gpu, asked.outgoing, asked.sources)
    rows = n + max(segments_args(gpu, each).count for each in (asked.outgoing, asked.incoming))
    each = rows * _ROW_BYTES + 4 * n * (gpu.tuning.counted_levels + 12)
    gpu.require(each, "counting the shortest paths from 32 sources")
    most = min(_EDGES_AT_ONCE // (m + 1), _ROWS_AT_ONCE // rows)
    step = 32 * batch_size(gpu.free_bytes() // 2, each, most)
    for first in range(0, sources.size, step):
        if (levels := _levels(gpu, asked, batch := sources[first : first + step])) is None:
            asked.advance(-first)
            return False
        _add_batch(gpu, asked, batch, levels, scores)
        asked.advance(batch.size)
    return True
