"""flow_closure with calls matched."""

import numpy as np
import pytest

import cugraphops as cgo
from tests.analyses.languages import solve
from tests.oracles import assert_same, refused

pytestmark = pytest.mark.usefixtures("backend")

BALANCED = [("A", []), ("A", ["A", "A"]), ("A", ["a"]), ("A", ["call_i", "A", "ret_i"])]
REALISABLE = [("S", ["A"]), ("S", ["A", "ret_i", "S"]), ("S", ["S", "call_i", "A"]), *BALANCED]


def random_case(seed, n, lanes):
    random = np.random.default_rng(seed)
    tails, heads = random.integers(n, size=(2, 2 * n))
    sites = random.choice([0, 0, 1, 2, -1, -2], 2 * n)
    graph = cgo.Graph.from_edges(
        tails, heads, n_nodes=n, call_sites=sites, kinds=1 + heads % 5 // 4
    )
    bits, kill = random.random((2, n, lanes)) < [[[1.5 / n]], [[0.15]]]
    return graph.T if seed % 2 else graph, bits, kill


@pytest.mark.parametrize("seed", range(12))
def test_each_lane_spreads_as_a_plain_solver_says(seed):
    graph, bits, kill = random_case(seed, 9, 4)
    tensor, killed = map(cgo.BitTensor.from_dense, (bits, kill))
    found = cgo.flow_closure(graph, tensor, kill=killed, match_calls=True).to_dense()
    edges = list(zip(*(graph.edges()[k] for k in ("source", "call_site", "target")), strict=True))
    for lane in range(4):
        names = {0: "a", 1: "call_i", -1: "ret_i"}
        steps = [(u, names[np.sign(k)], abs(k), v) for u, k, v in edges if not kill[u, lane]]
        expected = {v for u, v in solve(9, steps, REALISABLE) if bits[u, lane]}
        assert set(np.flatnonzero(found[:, lane])) == expected


@pytest.mark.parametrize("max_depth", [None, 0, 1, 3])
@pytest.mark.parametrize("seed", range(4))
def test_each_lane_is_a_closure_with_its_kills_as_barriers(seed, max_depth):
    graph, bits, kill = random_case(seed, 30, 70)
    options = {"max_depth": max_depth, "allow": 1 if seed == 3 else None}
    options |= {"match_calls": True, "return_converged": True}
    for killed in None, cgo.BitTensor.from_dense(kill):
        tensor = cgo.BitTensor.from_dense(bits)
        found, converged = cgo.flow_closure(graph, tensor, kill=killed, **options)
        for lane in 0, 1, 31, 32, 69:
            barriers = None if killed is None else kill[:, lane]
            mask, is_whole = cgo.closure(graph, bits[:, lane], barriers=barriers, **options)
            assert_same(found.to_dense()[:, lane], mask)
            assert is_whole or not converged
        assert converged == (max_depth is None) or max_depth == 3


def test_a_graph_without_call_sites_is_refused():
    with refused("call_sites="):
        cgo.flow_closure([[1]], cgo.BitTensor.zeros((1, 2)), match_calls=True)
