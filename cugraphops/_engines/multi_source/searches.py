"""A search from each of many sources, which records their depths or counts."""

from collections.abc import Iterator

import numpy as np

from ..._backends.backend import Backend, Operation
from ..._backends.cuda import Cuda
from ..._base.records import INT32_MAX, Array, Csr, Edges, Rules
from . import block_per_source, lanes
from .on_host import Level, spread, whole_rows
from .recorders import Counts, DepthPlanes, slots_of

_WORDS_UNPACKED = 1 << 12  # Keeps the arrays with an item for each bit in the cache.


def _no_bits(n_rows: int, sources: np.ndarray) -> np.ndarray:
    return np.zeros((n_rows, -(-sources.size // 64)), np.uint64)


def _searches(graph: Csr, sources: np.ndarray, rules: Rules) -> Iterator[Level]:
    diagonal = np.eye(sources.size, -(-sources.size // 64) * 64, dtype=np.bool_)
    bits = np.packbits(diagonal, axis=1, bitorder="little").view(np.uint64)
    return spread(graph, sources, bits, _no_bits(graph.n_rows, sources), None, rules)


def _arrivals(
    recorded: np.ndarray, slots: np.ndarray, rows: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Runs of `slots`, with a boolean for each bit of `rows` that `recorded` lacked until now."""
    step = max(1, _WORDS_UNPACKED // rows.shape[1])
    for first in range(0, slots.size, step):
        run, bits = slots[first : first + step], rows[first : first + step]
        fresh = bits ^ recorded.take(run, 0)
        whole_rows(recorded).put(run, whole_rows(bits))
        yield run, np.unpackbits(fresh.view(np.uint8), axis=1, bitorder="little").view(np.bool_)


def _among(targets: np.ndarray, levels: Iterator[Level], n_nodes: int) -> Iterator[Level]:
    """Each level's targets alone, by their positions in `targets`."""
    slot_of = np.full(n_nodes, -1, np.int32)
    slot_of[targets] = np.arange(targets.size)
    for nodes, rows in levels:
        slots = slot_of.take(nodes)
        wanted = np.flatnonzero(slots >= 0)
        yield slots.take(wanted), rows.take(wanted, 0)


@Operation
def search_many(
    backend: Backend, edges: Edges, sources: Array, targets: Array | None, rules: Rules, out: Array
) -> None:
    """Fill int32 `out[i, j]` with the hops from `sources[i]` to `targets[j]`, or -1.

    `targets` is ascending and without repeats; None stands for every node.
    """
    graph = edges.outgoing
    out.fill(-1)
    recorded, levels = _no_bits(out.shape[1], sources), _searches(graph, sources, rules)
    if targets is not None:
        levels = _among(targets, levels, graph.n_rows)
    for depth, (slots, rows) in enumerate(levels):
        for run, arrived in _arrivals(recorded, slots, rows):
            which, lane = np.divmod(np.flatnonzero(arrived), arrived.shape[1])
            out[lane, run.take(which)] = depth


@Operation
def count_many(backend: Backend, edges: Edges, sources: Array, rules: Rules) -> Array:
    """The int64 number of nodes by source and depth, up to the deepest level found."""
    graph = edges.outgoing
    recorded = _no_bits(graph.n_rows, sources)
    counts = bytearray()  # An array for each level would be many times the size of its counts.
    for nodes, rows in _searches(graph, sources, rules):
        level = np.zeros(sources.size, np.int64)
        for run, arrived in _arrivals(recorded, nodes, rows):
            # A byte can count 255 nodes, so one addition of words serves eight lanes.
            sums = np.add.reduceat(arrived.view(np.uint64), np.arange(0, run.size, 255))
            level += sums.view(np.uint8).sum(axis=0, dtype=np.int32)[: sources.size]
        counts += level.data
    return np.frombuffer(counts, np.int64).reshape(-1, sources.size).T


@search_many.on(Cuda)
def _(
    gpu: Cuda, edges: Edges, sources: Array, targets: Array | None, rules: Rules, out: Array
) -> None:
    graph = edges.outgoing
    slots = None if targets is None else slots_of(gpu, targets, graph.n_rows)
    if block_per_source.suits(gpu, graph, sources.size):
        out.fill(-1)
        if block_per_source.search(gpu, graph, sources, rules, depths=out, slots=slots):
            return
    planes = DepthPlanes(gpu, out, slots)
    planes.unpack(lanes.spread(gpu, edges, rules, sources=sources, recorder=planes)[1])


@count_many.on(Cuda)
def _(gpu: Cuda, edges: Edges, sources: Array, rules: Rules) -> Array:
    graph, recorder = edges.outgoing, Counts(gpu, sources.size)
    by_block = block_per_source.suits(gpu, graph, sources.size)
    deepest = INT32_MAX
    if not (by_block and block_per_source.search(gpu, graph, sources, rules, counts=recorder)):
        deepest = lanes.spread(gpu, edges, rules, sources=sources, recorder=recorder)[1]
    first, *later = recorder.parts
    counts = (gpu.xp.concatenate(recorder.parts) if later else first)[: deepest + 1]
    return counts[: np.count_nonzero(gpu.download(counts.max(axis=1))), : sources.size].T
