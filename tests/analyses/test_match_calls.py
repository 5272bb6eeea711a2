"""`match_calls` and `witness_paths`, against a search with an explicit stack."""

import heapq
import pickle
from collections import defaultdict
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cugraphops as cgo
from cugraphops._analyses import batches, subgraphs, witnesses
from cugraphops._analyses.calls import connections, pairing, rounds
from cugraphops._model.graph import views_of
from tests import oracles
from tests.oracles import FAMILIES, RULES, assert_same, each, refused


def build(edges, n=None, **options):
    """`edges` has a (tail, head, site) or (tail, head, site, kind) for each."""
    src, dst, sites, *kinds = np.array(edges).T
    return cgo.Graph.from_edges(
        src, dst, n_nodes=n, call_sites=sites, kinds=kinds[0] if kinds else None, **options
    )


def passing(edges, allow=None, barriers=None):
    return [
        (u, v, site)
        for u, v, site, kind in edges
        if (allow is None or kind & allow) and u not in (barriers or ())
    ]


def stack_depths(edges, source, deepest_stack=6):
    """The fewest hops to each node. The stack holds the calls that the path will return from."""
    onward = defaultdict(list)
    for u, v, site in edges:
        onward[u].append((v, site))
    queue, seen, depths = [(0, source, (), False)], set(), {}
    while queue:
        hops, node, stack, left_open = heapq.heappop(queue)
        if (node, stack, left_open) in seen:
            continue
        seen.add((node, stack, left_open))
        if not stack:
            depths.setdefault(node, hops)
        hops += not stack
        for head, site in onward[node]:
            if site == 0 or (site < 0 and not stack and not left_open):
                heapq.heappush(queue, (hops, head, stack, left_open))
            if site < 0 and stack[-1:] == (-site,):
                heapq.heappush(queue, (hops, head, stack[:-1], left_open))
            if site > 0 and len(stack) < deepest_stack:
                heapq.heappush(queue, (hops, head, (*stack, site), left_open))
            if site > 0 and not stack:
                heapq.heappush(queue, (hops, head, (), True))
    return depths


def hops_along(path, edges):
    """The fewest hops with which exactly these nodes can be walked, or None."""
    steps = [
        (i, i + 1, site)
        for i, ends in enumerate(pairwise(path))
        for u, v, site in edges
        if (u, v) == ends
    ]
    return stack_depths(steps, 0, len(path)).get(len(path) - 1)


def assert_matches(graph, edges, max_depth=None, **rules):
    nodes, edges = range(graph.n_nodes), passing(edges, **rules)
    depths = [stack_depths(edges, source) for source in nodes]
    limit = np.inf if max_depth is None else max_depth
    options = {"match_calls": True, **rules}
    assert list(cgo.reachability(graph, nodes, nodes, max_depth=max_depth, **options)) == [
        (u, v, depths[u][v]) for u in nodes for v in nodes if 0 < depths[u].get(v, 0) <= limit
    ]

    seeds = list(nodes)[::4]
    nearest = np.fmin.reduce([[depths[u].get(v, np.nan) for v in nodes] for u in seeds])
    mask, converged = cgo.closure(
        graph, seeds, max_depth=max_depth, return_converged=True, **options
    )
    assert_same(mask, nearest <= limit)
    assert_same(cgo.closure(graph, seeds, max_depth=max_depth, **options), mask)
    assert converged is not (nearest > limit).any().item()

    pairs = [(u, v) for v in nodes for u in nodes]
    paths = cgo.witness_paths(graph, *zip(*pairs, strict=True), **options)
    for (u, v), path in zip(pairs, (path.tolist() for path in paths), strict=True):
        if v in depths[u]:
            assert (path[0], path[-1], hops_along(path, edges)) == (u, v, depths[u][v])
        else:
            assert path == []


@st.composite
def programs(draw):
    n = draw(st.integers(1, 7))
    node = st.integers(0, n - 1)
    edge = st.tuples(node, node, st.integers(-2, 2), st.sampled_from([1, 1, 2, 3]))
    rules = {
        "allow": draw(st.none() | st.integers(0, 3)),
        "barriers": draw(st.none() | st.lists(node, max_size=2)),
        "max_depth": draw(st.none() | st.integers(0, 3)),
    }
    return n, draw(st.lists(edge, min_size=1, max_size=14)), rules


def reverse(edges):
    return [(v, u, -site, kind) for u, v, site, kind in edges]


@given(programs())
def test_small_programs(backend, program):
    n, edges, rules = program
    assert_matches(build(edges, n), edges, **rules)


@pytest.mark.parametrize("seed", range(6))
def test_one_graph_under_changing_rules_and_directions(backend, seed):
    rng = np.random.default_rng(seed)
    ends, sites = rng.integers(12, size=(22, 2)), rng.integers(-2, 3, 22)
    edges = np.c_[ends, sites, rng.choice([1, 1, 1, 2], 22)].tolist()
    graph = build(edges, 12)
    for rules in ({}, {"allow": 1}, {"barriers": [3]}, {"barriers": [4]}, {}):
        assert_matches(graph, edges, **rules)
    assert_matches(graph.T, reverse(edges))
    assert_matches(pickle.loads(pickle.dumps(graph.T)), reverse(edges), barriers=[5])
    mirrored = reverse([edge for edge in edges[:8] if edge[0] != edge[1]])
    assert_matches(build(edges[:8], 12, directed=False), edges[:8] + mirrored)


def tabulate_at_once(patch):
    patch.setattr(rounds, "_ROUNDS_ALONE", 1)
    patch.setattr(rounds, "_SECONDS_PER_PAIR", -1)
    take_turn = rounds._take_turn
    patch.setattr(rounds, "_take_turn", lambda rival, seconds: take_turn(rival, np.inf))


def give_up_tabulating(patch):
    tabulate_at_once(patch)
    patch.setattr(rounds, "_STEPS_AT_ONCE", 1)
    patch.setattr(rounds, "_MOST_STEPS", 3)


def use_small_groups(patch):
    patch.setattr(subgraphs, "_FAN_OUT", 3)
    patch.setattr(witnesses, "_GROUP", 2)
    for module in (batches, connections):
        patch.setattr(module, "_GROUP_ON_HOST", 2)
        patch.setattr(module, "_GROUP_ON_GPU", 2)


def use_hubs(patch):
    use_small_groups(patch)
    patch.setattr(connections, "_HUB_DEGREE", 3)


#: What only large programs would bring about.
METHODS = {
    "tabulation": tabulate_at_once,
    "tabulation that gives up": give_up_tabulating,
    "subgraphs": use_small_groups,
    "hubs": use_hubs,
    "finer regions": lambda patch: patch.setattr(pairing, "_MANY_PAIRS", 0),
}


def tangled(seed, n=30):
    """Calls that mostly lead to later nodes, so that they nest, and edges among their callees."""
    rng = np.random.default_rng(seed)
    edges = [(u, v, 0, 1) for u, v in rng.integers(n, size=(8, 2)).tolist()]
    edges += [(u, u + 1, 0, 1) for u in range(n - 8, n, 2)]
    for site, caller in enumerate(rng.integers(n // 2 - 2, size=16).tolist(), 1):
        callee = min(caller + int(rng.integers(1, 5)), n // 2 - 1)
        edges += [(2 * caller, 2 * callee, site, 1), (2 * callee + 1, 2 * caller + 1, -site, 1)]
    return edges


@each("method", METHODS)
@pytest.mark.parametrize("seed", range(4))
def test_every_method_finds_the_same_paths(backend, method, seed, monkeypatch):
    def answers():
        graph, nodes = build(edges, 30), range(30)
        found = cgo.reachability(graph, nodes, nodes, match_calls=True)
        paths = cgo.witness_paths(graph, found.source, found.sink, match_calls=True)
        return list(found), [path.tolist() for path in paths]

    edges = tangled(seed)
    expected = answers()
    method(monkeypatch)
    assert answers() == expected
    depths = [sorted(stack_depths(passing(edges), u).items()) for u in range(30)]
    assert expected[0] == [(u, v, hops) for u in range(30) for v, hops in depths[u] if hops]


def test_barriers_that_change_in_place_are_seen(backend):
    graph, mask = build([(0, 1, 1), (1, 2, -1)]), np.zeros(3, bool)
    assert len(cgo.reachability(graph, 0, 2, barriers=mask, match_calls=True)) == 1
    mask[1] = True
    assert len(cgo.reachability(graph, 0, 2, barriers=mask, match_calls=True)) == 0


def test_a_depth_that_adds_no_node_has_not_converged(backend):
    # Node 3 is met in an open call at once, and only at depth 3 where it may return from.
    graph = build([(0, 3, 1), (0, 1, 0), (1, 2, 0), (2, 3, 0), (3, 4, -2)])
    mask, converged = cgo.closure(graph, 0, max_depth=2, match_calls=True, return_converged=True)
    assert (mask.tolist(), converged) == ([True] * 4 + [False], False)


def nested(levels, calls):
    """Function f has the nodes from f * (calls + 1) on, and calls f + 1 so many times in a row."""
    size, edges = calls + 1, []
    for node in range(levels * size):
        if node % size < calls:
            callee = node - node % size + size
            edges += [(node, callee, node + 1), (callee + calls, node + 1, -node - 1)]
    return build(edges + [(levels * size + i, levels * size + i + 1, 0) for i in range(calls)])


@pytest.mark.parametrize("seed", range(4))
def test_a_call_is_unpacked_as_the_first_of_its_shortest_paths(backend, seed):
    """Node n calls node 0, and each node v of the callee returns to n + 1 + v."""
    n, rng = 60, np.random.default_rng(seed)
    plain = sorted(map(tuple, rng.integers(n, size=(4 * n, 2)).tolist()))
    returns = [(v, n + 1 + v, -1) for v in range(n)]
    graph = build([*((u, v, 0) for u, v in plain), (n, 0, 1), *returns])
    insides, queue = {0: [0]}, [0]
    for node in queue:
        for head in (v for u, v in plain if u == node and v not in insides):
            insides[head] = [*insides[node], head]
            queue.append(head)
    exits = rng.permutation(queue)
    paths = cgo.witness_paths(graph, [n] * exits.size, n + 1 + exits, match_calls=True)
    assert [path.tolist() for path in paths] == [[n, *insides[v], n + 1 + v] for v in exits]


def test_deep_nesting(backend):
    graph = nested(150, calls=1)
    assert list(cgo.reachability(graph, 0, 1, match_calls=True)) == [(0, 1, 1)]
    (path,) = cgo.witness_paths(graph, 0, 1, match_calls=True)
    assert_same(path, [*range(0, 302, 2), *range(301, 0, -2)], np.int32)


def test_deep_nesting_takes_few_passes(backend, monkeypatch):
    graph, passes = nested(3000, calls=1), []
    flow_closure = views_of(graph).backend.flow_closure

    def counted(self, *arguments):
        passes.append(None)
        return flow_closure(*arguments)

    tabulate_at_once(monkeypatch)
    monkeypatch.setattr(type(views_of(graph).backend), "flow_closure", counted)
    assert list(cgo.reachability(graph, 0, 1, max_depth=1, match_calls=True)) == [(0, 1, 1)]
    assert len(passes) == 1


@pytest.mark.parametrize("sites", ["one each", "one for all"])
@pytest.mark.parametrize("shared", ["after entries", "before exits"])
def test_many_callees_that_share_a_node(backend, sites, shared):
    """Call i is 4i, 4i + 1, 4i + 2, 4i + 3, and every third one lacks its middle edge."""
    count = 20_000
    callers, numbers = np.arange(count) * 4, np.arange(1, count + 1)
    numbers = numbers if sites == "one each" else 1
    whole, hub = callers[callers % 3 > 0], 4 * count
    parts = [
        (callers, callers + 1, numbers),
        (whole + 1, whole + 2, 0),
        (callers + 2, callers + 3, -numbers),
        (callers + 1, hub, 0) if shared == "after entries" else (hub, callers + 2, 0),
    ]
    graph = build(np.concatenate([np.column_stack(np.broadcast_arrays(*part)) for part in parts]))
    mask = cgo.closure(graph, callers, match_calls=True)
    assert_same(mask[3::4], callers % 3 > 0)


def test_an_exponentially_long_path_is_found_but_refused(backend):
    graph = nested(40, calls=2)
    assert list(cgo.reachability(graph, 0, 2, match_calls=True)) == [(0, 2, 2)]
    with refused("node 0", "node 2", "1,000,000"):
        cgo.witness_paths(graph, 0, 2, match_calls=True)


@pytest.mark.parametrize("free_bytes", [2**40, 10**6])
def test_many_entries_of_one_function(backend, free_bytes, monkeypatch):
    """Caller i enters a chain at its node i, and is returned to from node i + 1 or node i - 1."""
    count, edges = 300, []
    for i in range(count):
        edges += [(i, i + 1, 0), (1000 + i, i, i + 1), (i + 1 - i % 2 * 2, 2000 + i, -i - 1)]
    graph, callers = build(edges), 1000 + np.arange(count)
    monkeypatch.setattr(type(views_of(graph).backend), "free_bytes", lambda self: free_bytes)
    found = cgo.reachability(graph, callers, callers + 1000, match_calls=True)
    assert list(found) == [(caller, caller + 1000, 1) for caller in callers[::2].tolist()]


def test_extreme_sites_and_empty_arguments(backend):
    most = 2**31 - 1
    graph = build([(0, 1, most), (1, 2, -most), (1, 3, -1)])
    assert list(cgo.reachability(graph, 0, [2, 3], match_calls=True)) == [(0, 2, 1)]
    assert len(cgo.reachability(graph, 0, [], match_calls=True)) == 0
    assert cgo.witness_paths(graph, [], [], match_calls=True) == []
    empty = cgo.Graph.from_edges([], [], call_sites=[])
    assert_same(cgo.closure(empty, [], match_calls=True), [], bool)
    assert len(cgo.reachability(empty, [], [], match_calls=True)) == 0


@each("case", FAMILIES)
@each("rules", {name: RULES[name] for name in ("plain", "allow", "barriers")})
def test_plain_paths_follow_the_predecessors(backend, case, rules):
    sources, sinks = np.resize([7, 0, 7, 299], 120), np.arange(120) * 7 % 300
    paths = cgo.witness_paths(case.graph(), sources, sinks, **rules)
    depths = {source: oracles.depths(case, [source], **rules) for source in (0, 7, 299)}
    trees = {source: oracles.predecessors(case, row, **rules) for source, row in depths.items()}
    for source, sink, path in zip(sources, sinks, paths, strict=True):
        expected = [sink] if depths[source][sink] >= 0 else []
        while expected and expected[-1] != source:
            expected.append(trees[source][expected[-1]])
        assert_same(path, expected[::-1], np.int32)


@each("rules", {name: RULES[name] for name in ("plain", "allow", "barriers")})
def test_paths_are_the_same_in_subgraphs(backend, rules, monkeypatch):
    graph = oracles.random_edges(400, 420).graph()
    found = cgo.reachability(graph, range(40), range(0, 400, 3), **rules)
    sources, sinks = np.r_[found.source, 0:40], np.r_[found.sink, 20:60]
    expected = cgo.witness_paths(graph, sources, sinks, **rules)
    use_small_groups(monkeypatch)
    paths = cgo.witness_paths(graph, sources, sinks, **rules)
    for path, wanted in zip(paths, expected, strict=True):
        assert_same(path, wanted, np.int32)


def test_a_path_has_the_fewest_hops_whatever_the_weights(backend):
    graph = cgo.Graph.from_edges([0, 1, 0], [1, 2, 2], weights=[1.0, 1.0, 9.0])
    assert cgo.witness_paths(graph, 0, 2)[0].tolist() == [0, 2]


def test_one_search_serves_all_the_pairs_of_a_source():
    searched = []

    class Counting(cgo.Backend):
        def search(self, edges, sources, rules):
            searched.extend(sources.tolist())
            return super().search(edges, sources, rules)

    cgo.register_backend("counting searches", Counting)
    cgo.witness_paths(oracles.path(9).graph(backend="counting searches"), [3, 0, 3, 0], range(4, 8))
    assert searched == [0, 3]


@pytest.mark.gpu
def test_a_resident_graph_gives_gpu_findings_and_host_paths():
    import cupy

    graph = cgo.Graph.from_edges(*cupy.array([[0, 1], [1, 2]]), call_sites=cupy.array([1, -1]))
    found = cgo.reachability(graph, 0, 2, match_calls=True)
    assert_same(found.depth.get(), [1], np.int32)
    assert_same(cgo.closure(graph, 1, match_calls=True).get(), [False, True, True])
    (path,) = cgo.witness_paths(graph, found.source, found.sink, match_calls=True)
    assert_same(path, [0, 1, 2], np.int32)


def test_bad_arguments(backend):
    plain = oracles.path(3).graph()
    with refused("match_calls", "call_sites="):
        cgo.closure(plain, 0, match_calls=True)
    for call in (cgo.reachability, cgo.witness_paths):
        with refused("match_calls", "call_sites="):
            call(plain, [], [], match_calls=True)
        with refused("match_calls", "'no'"):
            call(plain, 0, 1, match_calls="no")
    with refused("sources has 1", "sinks 2"):
        cgo.witness_paths(plain, 0, [1, 2])
    with refused("sinks", "3"):
        cgo.witness_paths(plain, 0, 3)
