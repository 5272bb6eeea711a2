"""Single-source shortest paths and their trees, many at once, by edge relaxation."""

from typing import Annotated, Literal

import numpy as np
from scipy.sparse.csgraph import dijkstra  # By name, so that `accelerate` leaves it SciPy's.

from .._backends.backend import Backend, Operation
from .._backends.cuda import Buffer, Cuda, LevelArgs, PersistentKernel, Scratch, Unsigned
from .._backends.cuda.kernels import ITEM_OFFSETS, TALLIES_BYTES
from .._base.records import Array, Csr, Rules
from .bfs.predecessors import predecessors
from .bfs.search import search
from .csr.arguments import GraphArgs, graph_args
from .csr.sorting import edges_of

_SAMPLE = 4096

Keys = Annotated[Buffer[np.float64 | np.uint64], "u64"]


@Operation
def distances(backend: Backend, graph: Csr, starts: Array, limit: float) -> Array:
    """For each row of `starts`, a row of distances from the nearest; infinity beyond `limit`.

    `graph.weights` is float64 and never negative, or None for ones. NaN is no edge.
    """
    matrix = graph.as_scipy(graph.weights)
    return np.array([dijkstra(matrix, indices=row, limit=limit, min_only=True) for row in starts])


@Operation
def path_trees(backend: Backend, graph: Csr, starts: Array, distances: Array) -> Array:
    """The int32 predecessors that go with `distances`: by fewest hops, then smallest, or -1."""
    tails = np.arange(graph.n_rows).repeat(np.diff(graph.indptr))
    weights, rules = 1.0 if graph.weights is None else graph.weights, Rules(allow=1)
    trees = np.empty(distances.shape, np.int32)
    for tree, sources, row in zip(trees, starts, distances, strict=True):
        with np.errstate(over="ignore"):
            is_tight = (row[tails] + weights == row[graph.indices]) & (row[graph.indices] < np.inf)
        tight = edges_of(graph.with_values(kinds=is_tight.astype(np.uint32)), backend)
        depth = search.in_numpy(backend, tight, sources, rules)
        tree[:] = predecessors.in_numpy(backend, tight, depth, rules)
    return trees


class RelaxArgs(LevelArgs):
    graph: GraphArgs
    weights: Buffer[np.float64] | None  # None if all are 1.
    given: Keys | None  # A value for each cell, which the rule explains.
    keys: Keys  # A row of `graph.nodes` cells for each search.
    starts: Buffer[np.int32] | None = None  # A row for each search.
    window: Annotated[Scratch, "Window"]  # Kept between launches.
    tallies: Annotated[Scratch, "Tally"]
    queues: Annotated[Scratch, "Entry"]  # Two, of `queue_length` each.
    limit: float
    first_width: float  # Of a window,
    narrowest: float  # and its least.
    few_edges: Annotated[int, "u64"]  # A window that expands fewer is widened,
    many_edges: Annotated[int, "u64"]  # and one that would expand more is narrowed.
    cells: Unsigned
    queue_length: Unsigned
    local_capacity: int
    sets_keys: int = 0  # From `starts`, which may be empty.
    n_starts: Unsigned = 0
    starts_each: Unsigned = 0


_relax = PersistentKernel("sssp/relax.cu", "relax", RelaxArgs)


def relax_args(
    gpu: Cuda,
    rule: Literal["Distances", "Trees", "Labels"],
    graph: Csr,
    keys: Keys,
    given: Keys | None = None,
    limit: float = np.inf,
    widths: tuple[float, float] = (np.inf, np.inf),
) -> RelaxArgs:
    """`widths` are the first window's and the narrowest one's."""
    tuning, searches = gpu.tuning, keys.size // graph.n_rows
    # A scan queues each cell at most once, and a hub once more for each piece.
    queue_length = keys.size + searches * (graph.indices.size >> tuning.piece_shift)
    entry_bytes = ITEM_OFFSETS * graph.indptr.itemsize
    few_edges = max(keys.size // tuning.window_share, tuning.window_edges)
    return RelaxArgs(
        graph=graph_args(graph),
        weights=None if rule == "Labels" else graph.weights,
        given=given,
        keys=keys,
        window=gpu.scratch(16),
        tallies=gpu.scratch(TALLIES_BYTES),
        queues=gpu.scratch(2 * entry_bytes * queue_length),
        limit=limit,
        first_width=widths[0],
        narrowest=widths[1],
        few_edges=few_edges,
        many_edges=tuning.window_slack * few_edges,
        cells=keys.size,
        queue_length=queue_length,
        local_capacity=gpu.local_capacity(entry_bytes),
    ).define(RULE=rule)


def relax(gpu: Cuda, job: RelaxArgs) -> None:
    """Lower its keys in place."""
    _relax.run(gpu, job, gpu.tuning.search_levels)


def _sampled_widths(gpu: Cuda, graph: Csr) -> tuple[float, float]:
    """From a sample of the weights: a typical one over the mean degree, and the lightest."""
    if graph.weights is None:
        return 1.0, 1.0
    sample = gpu.download(graph.weights[:: graph.weights.size // _SAMPLE + 1])
    sample = np.sort(sample[(sample > 0) & (sample < np.inf)])
    if not sample.size:
        return 1.0, 1.0
    lightest, typical = float(sample[0]), float(sample[sample.size // 2])
    return max(8 * typical * graph.n_rows / graph.indices.size, lightest), lightest


def window_widths(gpu: Cuda, graph: Csr) -> tuple[float, float]:
    return graph.cache.get("window", lambda: _sampled_widths(gpu, graph))


def _relax_from(gpu: Cuda, job: RelaxArgs, starts: Array) -> None:
    job.starts, job.n_starts, job.starts_each = starts.ravel(), starts.size, starts.shape[1]
    job.sets_keys = 1
    relax(gpu, job)


@distances.on(Cuda)
def _(gpu: Cuda, graph: Csr, starts: Array, limit: float) -> Array:
    keys, widths = gpu.empty((len(starts), graph.n_rows), np.float64), window_widths(gpu, graph)
    _relax_from(gpu, relax_args(gpu, "Distances", graph, keys, limit=limit, widths=widths), starts)
    return keys


@path_trees.on(Cuda)
def _(gpu: Cuda, graph: Csr, starts: Array, distances: Array) -> Array:
    keys = gpu.empty(distances.size, np.float64)
    _relax_from(gpu, relax_args(gpu, "Trees", graph, keys, given=distances), starts)
    halves = keys.view(np.int32)
    has_parent = (halves[1::2] > 0) & (distances.ravel() < np.inf)
    return gpu.xp.where(has_parent, halves[::2], np.int32(-1)).reshape(distances.shape)
