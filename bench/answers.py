"""Independent checks of what the benchmarks compute."""

import heapq
from collections import defaultdict
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, dijkstra

from .workloads import Workload, to_host, xp


def assert_is_bfs(
    load: Any, source: int, depth: Any, allow: int | None = None, barriers: Any = None
) -> None:
    """Depths are right if no usable edge skips a level and each node is entered from the last."""
    explained = xp.zeros(load.n, np.bool_)
    explained[source] = True
    for edges, tails, heads in load.bands():
        near, far = depth[tails], depth[heads]
        usable = near >= 0
        if allow is not None:
            usable &= load.kinds[edges] & allow != 0
        if barriers is not None:
            usable &= ~barriers[tails]
        assert not (usable & ((far < 0) | (far > near + 1))).any()
        explained[heads[usable & (far == near + 1)]] = True
    assert depth[source] == 0
    assert xp.array_equal(explained, depth >= 0)


def assert_matches_tree(depth: Any, order: np.ndarray, parents: np.ndarray) -> None:
    """`depth` is that of the tree which SciPy's breadth_first_order returned."""
    depth = to_host(depth)
    assert depth[order[0]] == 0
    assert np.count_nonzero(depth >= 0) == order.size
    assert np.array_equal(depth[order[1:]], depth[parents[order[1:]]] + 1)


def assert_matches_scipy(load: Workload, source: int, depth: Any) -> None:
    assert_matches_tree(depth, *breadth_first_order(load.scipy, source))


def assert_close(actual: Any, expected: Any) -> None:
    """Within a few roundings of the dtype, relative to the whole."""
    tolerance = 100 * np.finfo(actual.dtype).eps
    assert xp.linalg.norm(xp.asarray(actual) - xp.asarray(expected)) <= tolerance * xp.linalg.norm(
        xp.asarray(expected)
    )


def solve_gen_kill(flow: sparse.csr_array, gen: np.ndarray, kill: np.ndarray) -> np.ndarray:
    """The textbook worklist solver, with a Python integer of facts per node. Returns IN."""
    gens, kills = (
        [int.from_bytes(row, "little") for row in np.packbits(facts, axis=1, bitorder="little")]
        for facts in (gen, kill)
    )
    successors = [row.tolist() for row in np.split(flow.indices, flow.indptr[1:-1])]
    entering = [0] * len(gens)
    # Taking nodes nearest the function's entry first lets facts travel together.
    entries = np.setdiff1d(np.arange(len(gens)), flow.indices)
    rank = dijkstra(flow, indices=entries, unweighted=True, min_only=True).tolist()
    work = sorted((rank[node], node) for node, facts in enumerate(gens) if facts)
    while work:
        _, node = heapq.heappop(work)
        leaving = gens[node] | entering[node] & ~kills[node]
        for successor in successors[node]:
            if leaving & ~entering[successor]:
                entering[successor] |= leaving
                heapq.heappush(work, (rank[successor], successor))
    packed = b"".join(facts.to_bytes(-(-gen.shape[1] // 8), "little") for facts in entering)
    rows = np.frombuffer(packed, np.uint8).reshape(len(gens), -1)
    return np.unpackbits(rows, axis=1, count=gen.shape[1], bitorder="little").view(np.bool_)


def summary_edges(tails: Any, heads: Any, sites: Any) -> set[tuple[int, int]]:
    """Reps, Horwitz and Sagiv's worklist method, on pairs of an entry and a node in reach."""
    onward, callers, returns = defaultdict(list), defaultdict(list), defaultdict(list)
    for tail, head, site in zip(tails.tolist(), heads.tolist(), sites.tolist(), strict=True):
        if site > 0:
            callers[head, site].append(tail)
        elif site < 0:
            returns[tail].append((head, -site))
        else:
            onward[tail].append(head)
    summaries, entries_at = set(), defaultdict(set)
    work = [(entry, entry) for entry, _ in callers]
    while work:
        entry, node = work.pop()
        if entry in entries_at[node]:
            continue
        entries_at[node].add(entry)
        work += [(entry, head) for head in onward.get(node, ())]
        for head, site in returns.get(node, ()):
            for caller in callers.get((entry, site), ()):
                if (caller, head) not in summaries:
                    summaries.add((caller, head))
                    onward[caller].append(head)
                    work += [(outer, head) for outer in entries_at[caller]]
    return summaries


def matched_depths(n: int, edges: Any, summaries: Any, sources: Any, sinks: Any) -> np.ndarray:
    """SciPy's hops on two copies of the nodes: returns come first, and then calls."""
    same_level = np.r_[edges[edges[:, 2] == 0, :2], summaries]
    calls, returns = edges[edges[:, 2] > 0, :2], edges[edges[:, 2] < 0, :2]
    ends = np.r_[same_level, returns, calls + np.array([0, n]), same_level + n, calls + n].T
    matrix = sparse.csr_array((np.ones(ends.shape[1]), ends.astype(np.int32)), (2 * n, 2 * n))
    rows = (dijkstra(matrix, indices=source, unweighted=True) for source in sources)
    return np.array([np.minimum(row[sinks], row[sinks + n]) for row in rows])
