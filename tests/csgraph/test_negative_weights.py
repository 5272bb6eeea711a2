"""Negative weights, against Bellman and Ford's method in exact fractions."""

import sys
from fractions import Fraction
from functools import partial
from itertools import pairwise, permutations

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import cugraphops as cgo
from cugraphops import csgraph
from tests.csgraph.answers import FORMS, NONE, matrix
from tests.oracles import assert_same, each, refused

pytestmark = pytest.mark.filterwarnings("ignore:Graph has negative weights")

N = 6
METHODS = ["auto", "FW", "D", "BF", "J"]
ROUNDING = Fraction(1, 10**12)  # Of each edge. A cycle nearer to zero may count as either sign.


@st.composite
def near_zero_cycles(draw):
    """Differences of heights in tenths, so that most cycles are zero but for their rounding."""
    heights = draw(st.lists(st.integers(-20, 20), min_size=N, max_size=N))
    node, extra = st.integers(0, N - 1), st.sampled_from([0, 0, 0, 0, 3, 10, -1])
    edges = draw(st.lists(st.tuples(node, node, extra), min_size=4, max_size=14))
    return [(u, v, (heights[v] - heights[u] + more) / 10) for u, v, more in edges]


def exact(triples, starts, extra=0):
    """The distances, or None if the starts reach a negative cycle."""
    distances = dict.fromkeys(starts, Fraction(0))
    for _ in range(N + 1):
        before = dict(distances)
        for u, v, w in triples:
            if u in distances:
                offer = distances[u] + Fraction(w) + extra
                distances[v] = min(offer, distances.get(v, offer))
        if distances == before:
            return [float(distances.get(node, np.inf)) for node in range(N)]
    return None


def length(triples, nodes):
    steps = ([w for *ends, w in triples if ends == [u, v]] for u, v in pairwise(nodes))
    return sum(min(weights, default=np.inf) for weights in steps)


def path_to(node, parents):
    nodes = [node]
    while parents[nodes[0]] != NONE:
        nodes.insert(0, parents[nodes[0]])
        assert len(nodes) <= N
    return nodes


def unless_negative(call, triples, starts):
    """The result, or None after an error that a negative cycle justifies."""
    try:
        result = call()
    except csgraph.NegativeCycleError:
        assert exact(triples, starts) is None
        return None
    assert exact(triples, starts, ROUNDING) is not None
    return result


def ring(weights):
    nodes = np.arange(len(weights))
    return sp.csr_array((weights, (nodes, np.roll(nodes, -1))))


@pytest.mark.parametrize("method", METHODS)
@given(triples=near_zero_cycles())
def test_cycles_near_zero(backend, method, triples):
    indices, starts = None if method == "FW" else [0], [0] if method in ("D", "BF") else range(N)
    call = partial(csgraph.shortest_path, matrix(N, triples), method, True, True, indices=indices)
    if found := unless_negative(call, triples, starts):
        distances, parents = (rows[0] for rows in found)
        assert distances == pytest.approx(exact(triples, [0], ROUNDING), abs=1e-9)
        for node in np.flatnonzero(distances < np.inf):
            nodes = path_to(node, parents)
            assert (nodes[0], length(triples, nodes)) == (0, pytest.approx(distances[node]))


@given(near_zero_cycles())
def test_the_nearest_of_several_sources(triples):
    call = partial(csgraph.dijkstra, matrix(N, triples), True, [0, 1], True, min_only=True)
    if found := unless_negative(call, triples, [0, 1]):
        distances, parents, sources = found
        assert distances == pytest.approx(exact(triples, [0, 1], ROUNDING), abs=1e-9)
        for node in np.flatnonzero(distances < np.inf):
            assert path_to(node, parents)[0] == sources[node]


@given(near_zero_cycles())
def test_the_k_shortest_paths(triples):
    call = partial(csgraph.yen, matrix(N, triples), 0, 1, 4, return_predecessors=True)
    if found := unless_negative(call, triples, range(N)):
        middles = (nodes for size in range(N - 1) for nodes in permutations(range(2, N), size))
        lengths = sorted(length(triples, [0, *nodes, 1]) for nodes in middles)
        assert found[0] == pytest.approx([each for each in lengths[:4] if each < np.inf])
        assert found[0] == pytest.approx([length(triples, path_to(1, row)) for row in found[1]])


@pytest.mark.parametrize("method", METHODS)
def test_a_cycle_that_only_rounding_makes_negative(backend, method):
    graph = ring([0.1, 0.7, -0.8])
    for form in (graph, graph.toarray(), cgo.Graph(graph)):
        found = csgraph.shortest_path(form, method, indices=None if method == "FW" else [0])
        assert found[0] == pytest.approx([0, 0.1, 0.8])
        assert csgraph.yen(form, 0, 2, 2) == pytest.approx([0.8])


def test_a_limit_cuts_a_path_where_it_first_exceeds_it():
    graph = ring([0.1, 0.7, -0.5, -0.3])
    assert csgraph.dijkstra(graph, indices=0, limit=0.5).tolist() == [0, 0.1, np.inf, np.inf]
    assert csgraph.dijkstra(graph, indices=0, limit=0.9) == pytest.approx([0, 0.1, 0.8, 0.3])


@each("form", {name: FORMS[name] for name in ("csr", "csc", "lil", "dense", "masked")})
@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("loop", [-1, -1e-7])
def test_a_negative_self_loop_is_a_cycle(backend, form, directed, loop):
    graph = form(matrix(2, [(0, 0, loop), (0, 1, 2e12)]))
    calls = [partial(csgraph.shortest_path, method=method) for method in METHODS]
    calls += [partial(csgraph.yen, source=0, sink=1, K=1), partial(csgraph.dijkstra, limit=3e12)]
    for call in calls:
        with refused("node 0", "negative cycle", error=csgraph.NegativeCycleError):
            call(graph, directed=directed)


def test_a_tiny_negative_self_loop_within_the_limit():
    graph = matrix(3, [(0, 1, 5), (1, 1, -1e-20), (1, 2, 1)])
    assert csgraph.dijkstra(graph, indices=0, limit=4).tolist() == [0, np.inf, np.inf]
    with refused("node 1", error=csgraph.NegativeCycleError):
        csgraph.dijkstra(graph, indices=0, limit=9)


def test_johnson_refuses_a_weight_that_it_cannot_offset():
    with refused("-inf", "finite weights", error=ValueError):
        csgraph.johnson(matrix(3, [(0, 1, -np.inf), (1, 2, 1)]))


def test_weights_whose_differences_overflow():
    graph = matrix(3, [(0, 1, 1e308), (2, 1, -1e308)])
    assert csgraph.johnson(graph, indices=0).tolist() == [0, 1e308, np.inf]


def test_detours_do_not_double_the_work_again_and_again():
    """Each negative edge is found late, so SciPy's `dijkstra` would take 2**40 steps."""
    triples = []
    for tail in range(0, 80, 2):
        gain = 2.0 ** (40 - tail // 2)
        triples += [(tail, tail + 2, 0), (tail, tail + 1, gain), (tail + 1, tail + 2, -2 * gain)]
    assert csgraph.dijkstra(matrix(81, triples), indices=0)[-1] == 2 - 2.0**41


@each("call", {name: getattr(csgraph, name) for name in ("dijkstra", "bellman_ford", "johnson")})
@pytest.mark.parametrize("every", [3, 100_000])
def test_a_long_ring_takes_no_step_of_python_for_each_hop(backend, call, every):
    weights = np.ones(100_000)
    weights[1::every] = -0.5
    graph, events, profiler = ring(weights), [], sys.getprofile()
    call(graph, indices=0)  # The first call imports and compiles.
    sys.setprofile(lambda frame, event, argument: events.append(event))
    try:
        found = call(graph, indices=0)
    finally:
        sys.setprofile(profiler)
    assert_same(found, np.append(0, weights[:-1].cumsum()))
    assert len(events) < weights.size // 4


def test_a_long_negative_ring(backend):
    with refused("negative cycle", error=csgraph.NegativeCycleError):
        csgraph.dijkstra(ring(np.append(np.ones(9_999), -9_999.5)), indices=0)
