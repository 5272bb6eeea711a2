"""flow_step and flow_closure."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cugraphops as cgo
from cugraphops import BitTensor
from tests import oracles
from tests.oracles import (
    FAMILIES,
    LANE_COUNTS,
    assert_same,
    each,
    edges,
    path,
    random_bits,
    refused,
)

pytestmark = pytest.mark.usefixtures("backend")


def check(case, bits, kill=None, allow=None, max_depth=None):
    g, t = case.graph(), BitTensor.from_dense(bits)
    options = {"allow": allow, "kill": None if kill is None else BitTensor.from_dense(kill)}
    stepped = oracles.flow_step(case, bits, allow, kill)
    assert_same(cgo.flow_step(g, t, **options).to_dense(), stepped)
    out = ~BitTensor.zeros(bits.shape)
    assert cgo.flow_step(g, t, out=out, **options) is out
    assert out == BitTensor.from_dense(stepped)

    closed = oracles.flow_closure(case, bits, allow, kill, max_depth)
    assert_same(cgo.flow_closure(g, t, max_depth=max_depth, **options).to_dense(), closed)
    result, converged = cgo.flow_closure(
        g, t, max_depth=max_depth, return_converged=True, **options
    )
    assert result == BitTensor.from_dense(closed)
    assert converged is not (oracles.flow_step(case, closed, allow, kill) & ~closed).any()

    assert_same(t.to_dense(), bits)
    assert kill is None or options["kill"] == BitTensor.from_dense(kill)


@pytest.mark.parametrize(
    "lanes", [(), *[(k,) for k in (*LANE_COUNTS, 1100)], (2, 2), (3, 11), (4, 32)], ids=str
)
@pytest.mark.parametrize("kills", [False, True])
def test_any_number_of_lanes(lanes, kills):
    shape = (101, *lanes)
    kill = random_bits(shape, 0.2, seed=1) if kills else None
    check(oracles.random_edges(101, 250), random_bits(shape, 0.05), kill)


@each("case", FAMILIES)
@each("rules", {"plain": {}, "allow": {"allow": 2**31 + 2}, "limit": {"max_depth": 2}})
@pytest.mark.parametrize("lanes", [(), (70,)], ids=str)
def test_every_graph_family(case, rules, lanes):
    shape = (case.n, *lanes)
    bits = random_bits(shape, 0.004)
    bits[0] = True
    check(case, bits, random_bits(shape, 0.1, seed=1), **rules)


@given(oracles.small_searches(), st.integers(1, 40), st.integers(0, 99))
def test_small_graphs(search, lanes, seed):
    case, _, _, rules = search
    bits, kill = random_bits((2, case.n, lanes), 0.2, seed)
    check(case, bits, kill, rules["allow"], rules["max_depth"])


def test_the_known_answer():
    g = cgo.Graph.from_csr([0, 2, 3, 4, 4], [1, 2, 3, 3])
    assert cgo.flow_step(g, BitTensor.from_words([0x11], (4, 2, 2))).to_words().tolist() == [0x1110]


def test_reaching_definitions():
    """Blocks 0 and 2 define x (lanes 0 and 1); 1 and 2 form a loop, which 3 follows."""
    g = edges(4, [(0, 1), (1, 2), (2, 1), (1, 3)]).graph()
    gen = BitTensor.from_indices((4, 2), ([0, 2], [0, 1]))
    kill = BitTensor.from_indices((4, 2), ([0, 2], [1, 0]))
    entering = cgo.flow_closure(g, cgo.flow_step(g, gen), kill=kill)
    assert entering.to_dense().tolist() == [[0, 0], [1, 1], [1, 1], [1, 1]]
    assert (gen | entering & ~kill).to_dense().tolist() == [[1, 0], [1, 1], [0, 1], [1, 1]]


@pytest.mark.parametrize("limit", [0, 1, 3, 4, 5, 2**32])
def test_max_depth_counts_hops_exactly(limit):
    """A sweep that read bits written in the same round would run ahead along the path."""
    check(path(5), np.eye(5, 2, dtype=bool), max_depth=limit)


def test_a_deep_graph_backwards():
    seeds = BitTensor.from_indices((600, 2), ([599, 299], [0, 1]))
    assert cgo.flow_closure(path(600).graph().T, seeds).count(axis=0).tolist() == [600, 300]


def test_empty_graphs_and_tensors():
    check(edges(3, []), random_bits((3, 40)))
    check(path(3), np.zeros((3, 40), bool))
    nothing = BitTensor.zeros((0, 40))
    assert cgo.flow_step(path(0).graph(), nothing) == nothing
    assert cgo.flow_closure(path(0).graph(), nothing, return_converged=True) == (nothing, True)


def test_a_closure_is_a_new_tensor_even_with_no_hops():
    matrix, t = path(3).matrix(), BitTensor.from_dense([True, False, False])
    cgo.flow_step(matrix, t, out=cgo.flow_closure(matrix, t, max_depth=0))
    assert t.to_dense().tolist() == [True, False, False]


def test_tensors_on_another_backend_are_copied_over(backend):
    case, (bits, kill) = FAMILIES["sparse"], random_bits((2, 700, 33))
    for graph_backend, other in [(backend, "numpy"), ("numpy", backend)]:
        t, k = (BitTensor.from_dense(dense, backend=other) for dense in (bits, kill))
        result = cgo.flow_step(case.graph(backend=graph_backend), t, kill=k)
        assert_same(result.to_dense(), oracles.flow_step(case, bits, kill=kill))
        assert (result.backend, t.backend) == (graph_backend, other)


@pytest.mark.parametrize("flow", [cgo.flow_step, cgo.flow_closure])
def test_bad_arguments_are_refused(flow):
    g, t = path(4).graph(), BitTensor.zeros((4, 6))
    with refused("tensor", "5", error=ValueError):
        flow(g, BitTensor.zeros((5, 6)))
    with refused("tensor"):
        flow(g, "bits")
    with refused("kill", "(4, 2, 3)", error=ValueError):
        flow(g, t, kill=BitTensor.zeros((4, 2, 3)))
    with refused("allow", "call", error=ValueError):
        flow(g, t, allow="call")


def test_a_negative_max_depth_is_refused():
    with refused("max_depth", "-1", error=ValueError):
        cgo.flow_closure(path(4).graph(), BitTensor.zeros((4,)), max_depth=-1)


def test_a_refused_call_leaves_out_unwritten():
    g = path(4).graph()
    t, kill, out, wide = (~BitTensor.zeros((4, lanes)) for lanes in (6, 6, 6, 7))
    for bad in (t, kill, wide, np.zeros((4, 6), bool)):
        with refused("out"):
            cgo.flow_step(g, t, kill=kill, out=bad)
    with refused("allow"):
        cgo.flow_step(g, t, allow=-1, out=out)
    assert [tensor.count() for tensor in (t, kill, out, wide)] == [24, 24, 24, 28]
