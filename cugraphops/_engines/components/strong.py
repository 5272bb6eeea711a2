"""Strong components."""

from contextlib import suppress
from math import isqrt

import numpy as np

from ..._backends import budget
from ..._backends.backend import Backend, Operation
from ..._backends.cuda import Buffer, Cuda, Kernel
from ..._base.records import Array, Csr, Edges, Rules
from ..bfs.search import closure
from ..csr.arguments import SegmentedArgs, graph_args, segments_args
from ..scans import sum_prefixes
from ..sssp import relax, relax_args
from .tree_cuts import tree_parts
from .weak import smallest_members


@Operation
def strong_components(backend: Backend, edges: Edges) -> Array:
    """The smallest member of each node's strong component, as int32."""
    return smallest_members(edges.outgoing, "strong")


class SpansArgs(SegmentedArgs):
    rising: Buffer[np.int32]  # The change at each node in the edges that span a gap upwards,
    falling: Buffer[np.int32]  # and downwards.


class StrongComponentsArgs(SegmentedArgs):
    parts: Buffer[np.int32]
    after_pivot: Buffer[np.bool_]
    before_pivot: Buffer[np.bool_]
    groups: Buffer[np.uint64]
    forward: Buffer[np.uint64]  # Keys, for `relax` to pass along the edges
    backward: Buffer[np.uint64]  # and against them.
    smallest: Buffer[np.int32]  # For each leader: its component's smallest member.
    unfinished: Buffer[np.int32]
    pivot: int


_mark_spans = Kernel("components/strong.cu", "mark_spans", SpansArgs)
_start_groups, _split_groups, _find_smallest = (
    Kernel("components/strong.cu", name, StrongComponentsArgs)
    for name in ("start_groups", "split_groups", "find_smallest")
)


def _runs(gpu: Cuda, graph: Csr) -> Array:
    """Number the runs of consecutive nodes that no cycle leaves."""
    rising, falling = spans = gpu.zeros((2, graph.n_rows), np.int32)
    segments = segments_args(gpu, graph)
    job = SpansArgs(graph=graph_args(graph), segments=segments, rising=rising, falling=falling)
    job.run(gpu, _mark_spans)
    sum_prefixes(gpu, spans.ravel())  # Each row adds up to zero.
    runs = gpu.zeros(graph.n_rows + 1, np.int32)
    gpu.xp.equal(gpu.xp.minimum(rising, falling), 0, out=runs[1:])
    sum_prefixes(gpu, runs)
    return runs[:-1]


def _components_within(gpu: Cuda, edges: Edges, parts: Array) -> Array:
    xp, graph, reverse, n = gpu.xp, edges.outgoing, edges.incoming(), edges.outgoing.n_rows
    pivot = graph.cache.get(
        "pivot", lambda: int(xp.minimum(xp.diff(graph.indptr), xp.diff(reverse.indptr)).argmax())
    )
    start, rules = np.array([pivot], np.int32), Rules(barriers=parts != parts[pivot])
    job = StrongComponentsArgs(
        graph=graph_args(graph),
        segments=segments_args(gpu, graph),
        parts=parts,
        after_pivot=closure(gpu, edges, start, rules),
        before_pivot=closure(gpu, edges.backwards(), start, rules),
        groups=gpu.empty(n, np.uint64),
        forward=gpu.empty(n, np.uint64),
        backward=gpu.empty(n, np.uint64),
        smallest=xp.arange(n, dtype=np.int32),
        unfinished=gpu.zeros((), np.int32),
        pivot=pivot,
    )
    job.run(gpu, _start_groups)
    labels = None
    while int(job.unfinished):
        job.unfinished.fill(0)
        labels = labels or relax_args(gpu, "Labels", graph, job.forward, job.groups)
        for rows, keys in ((graph, job.forward), (reverse, job.backward)):
            labels.graph, labels.keys = graph_args(rows), keys
            relax(gpu, labels)
        job.run(gpu, _split_groups)
    job.run(gpu, _find_smallest)
    return job.smallest[job.groups.view(np.int32)[::2]]


@strong_components.on(Cuda)
def _(gpu: Cuda, edges: Edges) -> Array:
    graph = edges.outgoing
    if not graph.n_rows:
        return gpu.empty(0, np.int32)
    with (
        suppress(budget.TooDeep),
        budget.at_most(levels := gpu.tuning.chain_depth * isqrt(graph.n_rows)),
    ):
        return _components_within(gpu, edges, _runs(gpu, graph))
    budget.check(levels + levels // 2)  # The cuts take half as long again, at least.
    return _components_within(gpu, edges, tree_parts(gpu, graph))
