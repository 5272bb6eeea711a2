"""Finding the round in which each call-return pair is connected, and gives its summary.

A round follows the hops known so far, so it finds the calls of one more level of nesting. Each one
passes over the graph, which deep nesting makes quadratic. There the tabulation takes turns with the
rounds, and the first to finish gives the answer, which is the same.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from time import perf_counter

import numpy as np

from ..._backends import host_memory
from ..._backends.backend import Backend, Operation
from ..._backends.cuda import Buffer, Cuda, Int64, Kernel, Struct
from ..._base.records import Array, Csr, Edges, Rules
from ..._engines.csr.sorting import group
from ..subgraphs import Subgraph, leads_to
from .connections import Table, connected, table_lanes
from .tabulation import Candidates, tabulate

_ROUNDS_ALONE = 16  # Most programs need no more.
_SECONDS_PER_PAIR = 1e-6  # The tabulation's least for a pair. Rounds that took less go on alone.
_BYTES_PER_STEP = 256  # That the tabulation may come to hold.
_MOST_STEPS = 1 << 26  # Beyond that, growing its set would keep Ctrl-C waiting.
_STEPS_AT_ONCE = 256
_KNOWN = Rules(allow=1)


@Operation
def note_round(backend: Backend, joined: Array, hops: Array, rounds: Array, known: Array) -> bool:
    """Mark the joined pairs' hops, and put the others off a round. True if a hop is new."""
    rounds += ~joined
    is_news = not known[found := hops[joined]].all()
    known[found] = 1
    return is_news


class RoundArgs(Struct):
    joined: Buffer[np.bool_]
    hops: Buffer[np.int64]
    rounds: Buffer[np.int32]
    known: Buffer[np.uint32]
    is_news: Buffer[np.uint32]
    pairs: Int64


_note_round = Kernel("relations/rounds.cu", "note_round", RoundArgs)


@note_round.on(Cuda)
def _(gpu: Cuda, joined: Array, hops: Array, rounds: Array, known: Array) -> bool:
    news = gpu.zeros(1, np.uint32)
    job = RoundArgs(
        joined=joined, hops=hops, rounds=rounds, known=known, is_news=news, pairs=hops.size
    )
    _note_round(gpu, hops.size, job)
    return bool(news[0])


def _known_edges(given: Candidates, backend: Backend) -> Callable[[], Edges]:
    """The hops, with kind 1 for those known by then, so that all rounds search the same rows."""
    graph, n = given.graph, given.graph.n_rows

    @cache
    def reverse() -> tuple[Csr, Array]:
        indptr, order = group(backend, graph.indices, n)
        return Csr(indptr.astype(graph.indptr.dtype), given.tails[order], n), order

    def now() -> Edges:
        kinds = given.known.copy()
        incoming = cache(lambda: reverse()[0].with_values(kinds=kinds.take(reverse()[1])))
        return Edges(graph.with_values(kinds=kinds), incoming)

    return now


def _rounds(
    given: Candidates, edges: Callable[[], Edges], lanes: Array, backend: Backend
) -> Iterator[Array]:
    """Whether each pair is connected, over and over as more hops are known."""
    xp, n = backend.xp, given.graph.n_rows
    if int(lanes.max()) < table_lanes(n, backend):
        table = Table(n, given.entries, lanes, backend)
        exits = table.places(given.exits)
        while True:
            yield table.spread(edges(), _KNOWN).has(exits)
    joined, pairs = xp.zeros(lanes.size, np.bool_), xp.arange(lanes.size)
    whole = Subgraph(backend, edges(), _KNOWN)
    while True:
        if pairs.size:
            joined[pairs] = connected(whole, given.entries[pairs], given.exits[pairs], lanes[pairs])
        yield joined
        # Only an entry that leads to a new hop can get any further.
        new = given.tails[given.known != whole.edges.outgoing.kinds]
        whole = Subgraph(backend, edges(), _KNOWN)
        may_join = leads_to(new, whole.edges, _KNOWN, backend)[given.entries]
        pairs = xp.flatnonzero(may_join & (given.known[given.hops] == 0))


def _tabulation(
    given: Candidates, edges: Edges, last_round: int, backend: Backend
) -> Iterator[Array | None]:
    """None after each few steps, and in the end the round that later connects each pair, or 0.

    It gives up without that if it might outgrow the memory.
    """
    is_useful = backend.download(leads_to(given.exits, edges, Rules(), backend))
    graph, *arrays = given._replace(known=given.known.copy())
    rows = Csr(backend.download(graph.indptr), backend.download(graph.indices), graph.n_rows)
    on_host = Candidates(rows, *map(backend.download, arrays))
    rounds = np.zeros(given.hops.size, np.int32)
    steps = tabulate(on_host, is_useful, last_round, rounds)
    for _ in range(min(_MOST_STEPS, host_memory.free_bytes() // _BYTES_PER_STEP) // _STEPS_AT_ONCE):
        if not list(islice(steps, _STEPS_AT_ONCE)):
            yield backend.upload(rounds)
        yield None


def _take_turn(worklist: Iterator[Array | None], seconds: float) -> Array | None:
    end = perf_counter() + seconds
    for result in worklist:
        if result is not None or perf_counter() > end:
            return result
    return None


def find_rounds(given: Candidates, lanes: Array, backend: Backend) -> tuple[Array, Array]:
    """Each pair's round, and whether it is connected. The summaries are marked in `given.known`.

    A pair may seem unconnected if an earlier one gives the same summary.
    """
    xp, known, edges = backend.xp, given.known, _known_edges(given, backend)
    rounds, worklist = xp.ones(lanes.size, np.int32), None
    began = turn_began = perf_counter()
    for number, joined in enumerate(_rounds(given, edges, lanes, backend), 1):
        if not note_round(backend, joined, given.hops, rounds, known):
            break
        if number >= _ROUNDS_ALONE and perf_counter() - began > _SECONDS_PER_PAIR * lanes.size:
            worklist = worklist or _tabulation(given, edges(), number, backend)
            if (later := _take_turn(worklist, perf_counter() - turn_began)) is not None:
                known[given.hops[later > 0]] = 1
                return xp.where(later > 0, later, rounds), joined | (later > 0)
        turn_began = perf_counter()
    return rounds, joined
