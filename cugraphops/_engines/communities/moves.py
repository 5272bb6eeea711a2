"""Moving each node to the community that raises the modularity most, in NumPy and on the GPU.

Runs of nodes take turns, and those of a run decide at once. Scores are compared as float32, ties
go to staying and then to the higher label, and so every backend makes the same moves.
"""

from typing import Annotated, NamedTuple

import numpy as np

from ..._backends.backend import Backend, Operation
from ..._backends.cuda import Buffer, CooperativeKernel, Cuda, Int64, Struct
from ..._base.records import INT32_MAX, Array
from ..csr.arguments import GraphArgs, SegmentsArgs, graph_args, segments_args
from ..csr.frontiers import entries
from .levels import Level, LinkTablesArgs, link_tables

_STAY = INT32_MAX


class Sweep(NamedTuple):
    """A community's label is a node's number. Its arrays are changed in place."""

    turns: list[tuple[int, int, int, int]]  # A run's first node and end, and those of its edges.
    labels: Array
    totals: Array  # The strengths of each community.
    is_awake: Array  # Only these nodes may move. A move wakes the neighbours that it leaves out.
    bounds: Array | None  # If given, only lone nodes move, to a neighbour with the same bound.


def _scores(level: Level, links: Array, strengths: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """As integers in the same order, with room for a label below them."""
    products = strengths[:, 0] * totals[:, 1] + strengths[:, 1] * totals[:, 0]
    with np.errstate(over="ignore"):
        bits = (links - level.penalty * products).astype(np.float32).view(np.int32)
    return (bits ^ (bits >> 31 & INT32_MAX)).astype(np.int64) << 32


def _choices(level: Level, sweep: Sweep, nodes: np.ndarray) -> np.ndarray:
    graph, (_, labels, totals, _, bounds) = level.links, sweep
    lengths, edges = entries(graph.indptr, nodes)
    owners, heads = np.arange(nodes.size).repeat(lengths), graph.indices.take(edges)
    if bounds is not None:
        inside = np.flatnonzero(bounds.take(nodes).repeat(lengths) == bounds.take(heads))
        owners, heads, edges = owners.take(inside), heads.take(inside), edges.take(inside)
    keys = owners << 32 | labels.take(heads)
    keys = keys.take(order := keys.argsort())
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    links = np.add.reduceat(np.asarray(graph.weights).take(edges.take(order)), firsts)
    owners, offers = keys.take(firsts) >> 32, keys.take(firsts).astype(np.int32)
    own, strengths = labels.take(nodes), level.strengths.take(nodes, 0)
    is_own, own_links = offers == own.take(owners), np.zeros(nodes.size)
    own_links[owners[is_own]], links[is_own] = links[is_own], -np.inf
    best = _scores(level, own_links, strengths, totals.take(own, 0) - strengths) | _STAY
    best = np.where(totals.take(nodes, 0).any(axis=1), best, np.maximum(best, nodes))
    scores = _scores(level, links, strengths.take(owners, 0), totals.take(offers, 0))
    np.maximum.at(best, owners, scores | offers)
    return best.astype(np.int32)


@Operation
def move_nodes(backend: Backend, level: Level, sweep: Sweep) -> int:
    """Give each awake node one move, and return how many wanted one.

    A node may also go alone, under its own number if that is free. It waits if the node whose
    number it chose is moving too, unless that is a lower one which chose it in return.
    """
    graph, (turns, labels, totals, is_awake, bounds) = level.links, sweep
    chosen, wanted = np.full(graph.n_rows, _STAY, np.int32), 0
    for first, end, *_ in turns:
        if not (nodes := first + np.flatnonzero(is_awake[first:end])).size:
            continue
        chosen[nodes] = choices = _choices(level, sweep, nodes)
        is_awake[nodes] = is_moving = choices != _STAY
        nodes, choices = nodes[is_moving], choices[is_moving]
        replies, wanted = chosen.take(choices), wanted + nodes.size
        goes = (replies == _STAY) | ((replies == nodes) & (choices <= nodes))
        chosen[nodes], nodes, choices = _STAY, nodes[goes], choices[goes]
        np.subtract.at(totals, labels.take(nodes), strengths := level.strengths.take(nodes, 0))
        np.add.at(totals, choices, strengths)
        labels[nodes] = choices
        if bounds is None:
            lengths, edges = entries(graph.indptr, nodes)
            heads = graph.indices.take(edges)
            is_awake[heads.compress(labels.take(heads) != choices.repeat(lengths))] = True
        else:
            is_awake[choices] = False
    return wanted


class MovesArgs(Struct):
    graph: GraphArgs
    segments: SegmentsArgs
    weights: Buffer[np.float64] | None
    strengths: Annotated[Buffer[np.float64], "Strength"]
    totals: Annotated[Buffer[np.float64], "Strength"]
    labels: Buffer[np.int32]
    is_awake: Buffer[np.bool_]
    bounds: Buffer[np.int32] | None
    turns: Annotated[Buffer[np.int64], "Turn"]
    tables: LinkTablesArgs  # Of one turn's rows.
    bids: Buffer[np.int64]  # Each node's best score and its label.
    wanted: Buffer[np.int32]
    no_bid: Int64
    penalty: float
    n_turns: int


_move_nodes = CooperativeKernel("network/moves.cu", "move_nodes", MovesArgs)


@move_nodes.on(Cuda)
def _(gpu: Cuda, level: Level, sweep: Sweep) -> int:
    graph, no_bid = level.links, -(2**63) | _STAY
    most_edges = max(end - first for *_, first, end in sweep.turns)
    job = MovesArgs(
        graph=graph_args(graph),
        segments=segments_args(gpu, graph),
        weights=graph.weights,
        strengths=level.strengths,
        totals=sweep.totals,
        labels=sweep.labels,
        is_awake=sweep.is_awake,
        bounds=sweep.bounds,
        turns=gpu.upload(np.array(sweep.turns, np.int64)),
        tables=link_tables(gpu, 2 * most_edges),
        bids=gpu.full(graph.n_rows, no_bid, np.int64),
        wanted=gpu.zeros(1, np.int32),
        no_bid=no_bid,
        penalty=level.penalty,
        n_turns=len(sweep.turns),
    )
    _move_nodes(gpu, 16 * most_edges, job)
    return int(job.wanted[0])
