"""Gen/kill dataflow along realisable paths, by Reps, Horwitz and Sagiv's tabulation.

A summary passes only the lanes that survive some path through its callee. Those are found on the
host. The graph of `realisable.py` then gets a gate on each summary that loses a lane: a node whose
row of `kill` holds them.
"""

from collections import defaultdict, deque
from collections.abc import Callable
from functools import cache

import numpy as np

from ..._backends.backend import Backend
from ..._backends.dispatch import select
from ..._base.records import Array, Edges, Rules
from ..._engines.csr.building import from_entries
from ..._engines.csr.sorting import edges_of
from ..._engines.multi_source.flow import flow_closure, flow_step
from ..._model.views import Views
from ..subgraphs import leads_to
from .pairing import Links, find_pairs
from .realisable import latest_realisable, passing_links

_HOP, _INTO_GATE = 1, 2  # The kinds of edges. Only a hop counts towards `max_depth`.
_BYTES_PER_PATH_EDGE, _BETWEEN_CHECKS = 150, 1 << 16


def _summaries(
    n: int, plain: Links, calls: Links, returns: Links, kill: np.ndarray
) -> dict[int, dict[int, int]]:
    """For each call's tail, the lanes that pass the call to each head that it returns to."""
    host, width = select("numpy"), kill.shape[1] * 4
    calls, returns, _ = find_pairs(n, plain, calls, returns, host)
    ends = np.append(plain.tails, calls.tails), np.append(plain.heads, returns.heads)
    possible = edges_of(from_entries(ends[0], ends[1], (n, n), host), host)
    is_useful = leads_to(returns.tails, possible, Rules(), host)
    useful = plain.take(np.flatnonzero(is_useful[plain.heads]))
    rows = from_entries(useful.tails, useful.heads, (n, n), host)
    indptr, heads, leads_on = rows.indptr.data, rows.indices.data, is_useful.data
    callers = set(calls.tails.tolist())
    between: dict[int, list[tuple[int, int]]] = defaultdict(list)  # By `entry * n + exit`.
    pairs = np.column_stack([calls.heads, returns.tails, calls.tails, returns.heads])
    for entry, last, tail, head in pairs.tolist():
        between[entry * n + last].append((tail, head))

    summaries: dict[int, dict[int, int]] = defaultdict(dict)
    leaving: dict[int, int] = {}  # The lanes that get from an entry through a node, by such a key.
    entries_at: dict[int, set[int]] = defaultdict(set)  # Of each caller, times n.
    work: deque[int] = deque()
    waiting: set[int] = set()
    every_lane = (1 << 8 * width) - 1

    @cache
    def kept(node: int) -> int:
        return every_lane ^ int.from_bytes(kill[node].tobytes(), "little")

    def add(base: int, node: int, lanes: int) -> None:
        old = leaving.get(key := base + node, 0)
        if (new := old | lanes & kept(node)) != old:
            leaving[key] = new
            if not old and not len(leaving) % _BETWEEN_CHECKS:
                needed = len(leaving) * (_BYTES_PER_PATH_EDGE + width) // 2
                host.require(needed, "summarising the calls", "work on fewer lanes at a time")
            if key not in waiting:
                waiting.add(key)
                work.append(key)

    for entry in np.unique(calls.heads).tolist():
        add(entry * n, entry, every_lane)
    while work:
        waiting.remove(key := work.popleft())
        lanes, base = leaving[key], key - (node := key % n)
        for head in heads[indptr[node] : indptr[node + 1]]:
            add(base, head, lanes)
        if node in callers:
            entries_at[node].add(base)
            for head, passed in summaries[node].items():
                if leads_on[head]:
                    add(base, head, lanes & passed)
        for tail, head in between.get(key, ()):
            old = summaries[tail].get(head, 0)
            if (passed := old | lanes) != old:
                summaries[tail][head] = passed
                for other in entries_at[tail] if leads_on[head] else ():
                    add(other, head, leaving[other + tail] & passed)
    return summaries


def _gated(views: Views, rules: Rules, kill: np.ndarray) -> tuple[Edges, np.ndarray]:
    """The two copies of the nodes and then of the gates, and what each node of those kills."""
    backend, n, width = views.backend, views.stored.n_rows, kill.shape[1] * 4
    links = (Links(*map(backend.download, each)) for each in passing_links(views, rules))
    plain, calls, returns = links
    found = _summaries(n, plain, calls, returns, kill)
    ends = [(tail, head) for tail, heads in found.items() for head in heads]
    backend.require(8 * len(ends) * width, "the calls' summaries", "work on fewer lanes at a time")
    packed = (found[tail][head].to_bytes(width, "little") for tail, head in ends)
    lost = ~np.frombuffer(b"".join(packed), np.uint32).reshape(-1, kill.shape[1])
    summaries, is_gated = np.array(ends, np.int32).reshape(-1, 2), lost.any(axis=1)
    whole, gated, lost = summaries[~is_gated].T, summaries[is_gated].T, lost[is_gated]
    size = n + len(lost)  # Of a copy.
    gates = np.arange(n, size, dtype=np.int32)
    each_copy = [(*plain[:2], _HOP), (*whole, _HOP), (gated[0], gates, _INTO_GATE)]
    each_copy.append((gates, gated[1], _HOP))
    parts = [*each_copy, *((tails + size, heads + size, kind) for tails, heads, kind in each_copy)]
    parts += [(*returns[:2], _HOP), (calls.tails, calls.heads + size, _HOP)]
    parts.append((calls.tails + size, calls.heads + size, _HOP))
    tails, heads = (backend.upload(np.concatenate([part[i] for part in parts])) for i in (0, 1))
    kinds = np.concatenate([np.full_like(part[0], part[2], np.uint32) for part in parts])
    rows = from_entries(tails, heads, (2 * size, 2 * size), backend, kinds=backend.upload(kinds))
    return edges_of(rows, backend), np.concatenate([kill, lost, kill, lost])


def _by_hops(backend: Backend, edges: Edges, rows: Array, kill: Array, most: int) -> Array:
    step = backend.xp.empty_like(rows)
    for _ in range(most):
        flow_step(backend, edges, rows, kill, Rules(_INTO_GATE), step)
        flow_step(backend, edges, rows := rows | step, kill, Rules(_HOP), step)
        if not (step & ~rows).any():
            break
        rows |= step
    return rows


def matched_closure(
    views: Views, rules: Rules, rows: Array, kill: Array | None
) -> Callable[[int | None], Array]:
    """`flow_closure` along the paths whose calls and returns match, as a function of `max_depth`.

    The calls are summarised once, however often that is called.
    """
    backend, n = views.backend, len(rows)
    if not rows.size:
        return lambda max_depth: rows.copy()
    if kill is None:
        edges = latest_realisable(views, rules).edges
    else:
        with select("numpy").activate():
            edges, kill = _gated(views, rules, backend.download(kill))
        kill = backend.upload(kill)

    def within(max_depth: int | None) -> Array:
        start = backend.xp.zeros((edges.outgoing.n_rows, rows.shape[1]), np.uint32)
        start[:n] = rows
        if kill is None or max_depth is None:
            closed = flow_closure(backend, edges, start, kill, Rules(max_depth=max_depth))
        else:
            closed = _by_hops(backend, edges, start, kill, max_depth)
        return closed[:n] | closed[len(closed) // 2 :][:n]

    return within
