"""transitive_closure, the topological orders, and what a Relation answers."""

import pickle
from itertools import pairwise

import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path

import cugraphops as cgo
from cugraphops._backends import host_memory
from tests import oracles
from tests.oracles import assert_same, each, refused

pytestmark = pytest.mark.usefixtures("backend")


def acyclic(n, m, band):
    random = np.random.default_rng(n)
    names, tails = random.permutation(n + band), random.integers(n, size=m)
    heads = tails + random.integers(1, band + 1, m)
    return oracles.with_kinds(n + band, names[tails], names[heads])


DAGS = {"wide": acyclic(60, 300, 90), "deep": acyclic(150, 400, 4), "thin": acyclic(150, 130, 9)}
CASES = DAGS | {f"{m} edges": oracles.random_edges(90, m) for m in (0, 80, 110, 140, 400)}
CASES["loops"] = oracles.edges(3, [(0, 0), (0, 1), (0, 1), (1, 2)])


def hops_of(matrix):
    """Of the shortest paths of one edge or more."""
    after = shortest_path(matrix, unweighted=True)
    return np.array([1 + after[row].min(axis=0, initial=np.inf) for row in matrix.toarray() > 0])


@each("case", CASES)
@pytest.mark.parametrize("rows", ["kept", "dropped"])
def test_the_closure_is_scipys(case, rows, monkeypatch):
    if rows == "dropped":
        monkeypatch.setattr(host_memory, "free_bytes", lambda: 8)
    for graph, allow, matrix in (
        (case.graph(), None, case.matrix()),
        (case.graph().T, 1, case.matrix(1).T.tocsr()),
    ):
        found, hops = cgo.transitive_closure(graph, allow=allow), hops_of(matrix)
        is_pair = np.isfinite(hops)
        assert found.count() == len(found) == is_pair.sum()
        assert_same(found.to_scipy().toarray(), is_pair)
        for u, v in np.random.default_rng(0).integers(case.n, size=(60, 2)).tolist():
            for sink in u, v:
                assert ((u, sink) in found) == is_pair[u, sink]
                if is_pair[u, sink]:
                    nodes, kinds = found.path(u, sink)
                    assert (nodes[0], nodes[-1], len(kinds)) == (u, sink, hops[u, sink])
                    assert all(matrix[edge] for edge in pairwise(nodes))


def test_allowed_kinds_by_name():
    for n in 5, 50:
        graph = cgo.Graph.from_edges([0] * n, [1] * n, kinds=[f"k{i}" for i in range(n)])
        assert cgo.transitive_closure(graph, allow="k3").path(0, 1)[1] == ["k3"]
        assert list(cgo.transitive_closure(graph, allow=[])) == []


@pytest.mark.parametrize("size", [1, 7, 10**12])
def test_batches_list_the_pairs_in_order(size):
    found = cgo.transitive_closure(CASES["80 edges"].graph())
    batches = list(found.batches(size))
    assert {sources.size for sources, _ in batches[:-1]} <= {size}
    assert_same(np.concatenate(batches, axis=1), np.array(list(found), np.int32).T)
    assert list(found) == sorted(zip(*found.to_scipy().nonzero(), strict=True))


def test_a_long_path_is_counted_though_it_cannot_be_listed(monkeypatch):
    nodes = np.random.default_rng(0).permutation(30_000)
    monkeypatch.setattr(host_memory, "free_bytes", lambda: 1 << 28)
    found = cgo.transitive_closure(cgo.Graph.from_edges(nodes[:-1], nodes[1:]))
    assert found.count() == 30_000 * 29_999 // 2
    assert found[nodes[-3]].tolist() == sorted(nodes[-2:])
    with pytest.raises(MemoryError, match=r"449,985,000 pairs.*batches"):
        found.to_scipy()


def test_bad_questions_to_a_relation():
    found = cgo.transitive_closure(graph := cgo.Graph.from_edges(["a"], ["b"]))
    assert (graph.lookup("a"), graph.lookup("b")) in found
    for ask, error, words in [
        (lambda: found["a"], TypeError, "lookup"),
        (lambda: found[2], ValueError, "has 2"),
        (lambda: found[-1], ValueError, "-1"),
        (lambda: 0 in found, TypeError, "no pair"),
        (lambda: found.path(1, 0), ValueError, "lacks"),
        (lambda: found.batches(0), ValueError, "size"),
        (lambda: pickle.dumps(found), TypeError, "to_scipy"),
    ]:
        with pytest.raises(error, match=words):
            ask()
    assert cgo.transitive_closure(cgo.Graph.from_edges([], [])).to_scipy().shape == (0, 0)


@each("case", CASES)
def test_the_condensation_and_the_order_are_networkxs(case):
    nx = pytest.importorskip("networkx")
    theirs = nx.condensation(nx.from_scipy_sparse_array(case.matrix(), create_using=nx.DiGraph))
    members = dict(theirs.nodes(data="members"))
    levels = nx.topological_generations(theirs)
    order = [c for level in levels for c in sorted(level, key=lambda c: min(members[c]))]
    dag, labels = cgo.condensation(case.graph())
    assert labels.tolist() == [order.index(theirs.graph["mapping"][v]) for v in range(case.n)]
    edges = sorted((order.index(u), order.index(v)) for u, v in theirs.edges)
    assert list(zip(dag.edges()["source"], dag.edges()["target"], strict=True)) == edges
    if any(case is each for each in DAGS.values()):
        assert cgo.topological_order(case.graph()).tolist() == [min(members[c]) for c in order]


def test_a_cycle_is_shown():
    with refused("'b' -> 'c' -> 'b'", "condensation"):
        cgo.topological_order(cgo.Graph.from_edges(["a", "b", "c"], ["b", "c", "b"]))
    with refused("cycle 1 -> 1;"):
        cgo.topological_order([[0, 1], [0, 1]])
    with refused("9 -> (90 more) -> 0"):
        cgo.topological_order(cgo.Graph.from_edges(range(100), np.arange(1, 101) % 100))
