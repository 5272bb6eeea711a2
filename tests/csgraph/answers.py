"""Weighted test matrices, and plain checks of `csgraph` results."""

import pickle
from collections import Counter
from contextlib import contextmanager

import numpy as np
import scipy.sparse as sp
from hypothesis import strategies as st
from scipy.sparse import csgraph as scipy_csgraph

import cugraphops as cgo
from tests.oracles import assert_same

NONE = -9999


def matrix(n, triples, dtype=np.float64):
    """CSR that keeps the order of `triples` within a row, and their repeats and zeros."""
    tails, heads, weights = np.array(triples, float).reshape(-1, 3).T
    order = np.argsort(tails, kind="stable")
    indptr = np.searchsorted(tails[order], np.arange(n + 1)).astype(np.int32)
    return sp.csr_array(
        (weights[order].astype(dtype), heads[order].astype(np.int32), indptr), shape=(n, n)
    )


def weighted(case, weights=(0, 1, 1, 2, 3, 0.1, 7.5, 40)):
    """An `oracles.Edges` with random weights."""
    drawn = np.random.default_rng(0).choice(weights, case.src.size)
    return matrix(case.n, np.c_[case.src, case.dst, drawn])


def path(n):
    return sp.eye_array(n, k=1, format="csr")


def chain_of_cycles(count, size, shuffled):
    """Cycles of `size` nodes, each with an edge to the next."""
    node = np.arange(count * size)
    if shuffled:
        node = np.random.default_rng(0).permutation(node)
    rings = node.reshape(count, size)
    tails, heads = np.r_[node, rings[:-1, -1]], np.r_[np.roll(rings, -1, 1).ravel(), rings[1:, 0]]
    return matrix(node.size, np.c_[tails, heads, np.ones(tails.size)])


FORMS = {
    "csr": lambda m: m,
    "csr_matrix": sp.csr_matrix,
    "csc": lambda m: m.T,
    "wide indices": lambda m: sp.csr_array(
        (m.data, m.indices.astype(np.int64), m.indptr.astype(np.int64)), shape=m.shape
    ),
    "coo": sp.coo_array,
    "coo_matrix": sp.coo_matrix,
    "lil": lambda m: m.tolil(),
    "dok": lambda m: m.todok(),
    "dia": lambda m: m.todia(),
    "bsr": lambda m: m.tobsr((2, 2) if m.shape[0] % 2 == 0 else (1, 1)),
    "dense": lambda m: m.toarray(),
    "masked": lambda m: np.ma.masked_array(m.toarray(), m.toarray() == 1),
    "numpy.matrix": lambda m: m.toarray().view(np.matrix),
}
DTYPES = [np.float64, np.float64, np.float32, np.int64, np.uint8, np.bool_, np.longdouble]


@st.composite
def small_matrices(draw, negative=False):
    """Zero, tied, tiny and non-finite weights, with repeats and unsorted rows, in any form."""
    n, dtype = draw(st.integers(1, 9)), draw(st.sampled_from(DTYPES))
    weights = [0, 0, 1, 1, 2, 3]
    if np.dtype(dtype).kind == "f":
        weights += [0.5, 2.0**-30, np.inf, np.nan, *([-1, -0.0, -np.inf] if negative else [])]
    node = st.integers(0, n - 1)
    triples = draw(st.lists(st.tuples(node, node, st.sampled_from(weights)), max_size=24))
    form = FORMS[draw(st.sampled_from([*["csr"] * 4, *FORMS]))]
    with np.errstate(invalid="ignore"):
        return form(matrix(n, triples, dtype))


def contents(graph):
    if not sp.issparse(graph):
        return pickle.dumps(graph)
    return pickle.dumps({k: v for k, v in vars(graph).items() if not k.startswith("_has")})


@contextmanager
def unchanged(graph):
    before = contents(graph)
    yield
    assert contents(graph) == before


@contextmanager
def answered_by(name, calls=1):
    before = Counter(cgo.stats()["calls"])
    yield
    assert Counter(cgo.stats()["calls"]) - before == {name: calls}


def assert_same_matrix(actual, expected):
    assert (type(actual), actual.shape) == (type(expected), expected.shape)
    for part in ("indptr", "indices", "data"):
        assert_same(getattr(actual, part), getattr(expected, part))


def by_smallest_member(labels):
    _, firsts, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.unique(firsts[inverse], return_inverse=True)[1].astype(np.int32)


def strong_labels(graph):
    """SciPy's partition, from a copy without the repeated entries on which it may hang."""
    if sp.issparse(graph) and graph.format in ("csr", "csc", "bsr"):
        graph = graph.copy()
        graph.sum_duplicates()
    return by_smallest_member(scipy_csgraph.connected_components(graph, connection="strong")[1])


def tree(graph, sources, distances, directed=True, unweighted=False):
    """Predecessors and roots by the rule for ties: the fewest hops, then the smallest node."""
    entries, tight = graph.tocoo(), {}
    for u, v, w in zip(entries.row.tolist(), entries.col.tolist(), entries.data, strict=True):
        for tail, head in [(u, v)] if directed else [(u, v), (v, u)]:
            if distances[tail] + (1 if unweighted else w) == distances[head] < np.inf:
                tight.setdefault(tail, []).append(head)
    parents, roots = np.full((2, graph.shape[0]), NONE, np.int32)
    level = sorted(set(np.ravel(sources).tolist()))
    roots[level] = level
    while level:
        found = []
        for tail in level:
            for head in tight.get(tail, []):
                if roots[head] == NONE:
                    parents[head], roots[head] = tail, roots[tail]
                    found.append(head)
        level = sorted(found)
    return parents, roots
