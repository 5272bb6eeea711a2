"""Test graphs, their right answers worked out plainly, and the checks that tests share."""

import os
import re
import subprocess
import sys
import textwrap
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import strategies as st
from scipy.sparse.csgraph import dijkstra

import cugraphops as cgo

#: Either side of each word and vector width that lanes are packed into.
LANE_COUNTS = [1, 3, 31, 32, 33, 63, 64, 65, 127, 128, 129, 257]


@dataclass
class Edges:
    """A graph as an edge list; `kinds` has one mask per edge."""

    n: int
    src: np.ndarray
    dst: np.ndarray
    kinds: np.ndarray

    def graph(self, **options):
        return cgo.Graph.from_edges(self.src, self.dst, n_nodes=self.n, kinds=self.kinds, **options)

    def passing(self, allow=None, barriers=None):
        """The tails and heads of the edges that a search may take."""
        keep = ~np.isin(self.src, [] if barriers is None else barriers)
        if allow is not None:
            keep &= self.kinds & np.uint32(allow) != 0
        return self.src[keep], self.dst[keep]

    def matrix(self, allow=None, barriers=None):
        src, dst = (ends.astype(np.int32) for ends in self.passing(allow, barriers))
        return sp.csr_array((np.ones(len(src)), (src, dst)), shape=(self.n, self.n))


def edges(n, pairs, kinds=None):
    src, dst = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
    return Edges(n, src, dst, np.array([1] * len(src) if kinds is None else kinds, np.uint32))


def path(n):
    return edges(n, [(i, i + 1) for i in range(n - 1)])


def with_kinds(n, src, dst, seed=0):
    """Mostly kind 1; kind 2 and the top bit are rarer, and a few edges have no kind."""
    masks = [1, 1, 1, 3, 3, 2, 2**31, 2**31 + 1, 0]
    return edges(n, np.c_[src, dst], np.random.default_rng(seed).choice(masks, len(src)))


def random_edges(n, m, seed=0):
    return with_kinds(n, *np.random.default_rng(seed).integers(n, size=(2, m)), seed)


def grid(side):
    node = np.arange(side * side).reshape(side, side)
    a = np.r_[node[:, :-1].ravel(), node[:-1].ravel()]
    b = np.r_[node[:, 1:].ravel(), node[1:].ravel()]
    return with_kinds(side * side, np.r_[a, b], np.r_[b, a])


def hubs(n):
    """Node 0 points at nearly all nodes, and those at node 1, which alone leads to the last."""
    middle = np.arange(2, n - 1)
    return with_kinds(n, np.r_[0 * middle, middle, 1], np.r_[middle, 0 * middle + 1, n - 1])


def skewed(n, m):
    return with_kinds(n, *(n * np.random.default_rng(1).random((2, m)) ** 4).astype(int))


#: Graphs of the shapes that take different routes through the kernels.
FAMILIES = {
    "sparse": random_edges(700, 1100),
    "dense": random_edges(300, 9000),
    "grid": grid(24),
    "hubs": hubs(2500),
    "skewed": skewed(1500, 12000),
}

#: Search options, alone and together, that suit every graph in FAMILIES.
RULES = {
    "plain": {},
    "allow": {"allow": 1},
    "barriers": {"barriers": list(range(3, 300, 7))},
    "limit": {"max_depth": 2},
    "all": {"allow": 2**31 + 2, "barriers": list(range(3, 300, 7)), "max_depth": 5},
}


def each(name, cases):
    """Parametrise the argument `name` over a dict of labelled cases."""
    return pytest.mark.parametrize(name, list(cases.values()), ids=list(cases))


@st.composite
def small_searches(draw):
    """A small multigraph, two lists of its nodes, and search options."""
    n = draw(st.integers(1, 12))
    node = st.integers(0, n - 1)
    triples = draw(st.lists(st.tuples(node, node, st.integers(0, 3)), min_size=1, max_size=30))
    rules = {
        "allow": draw(st.none() | st.integers(0, 3)),
        "barriers": draw(st.none() | st.lists(node, max_size=3)),
        "max_depth": draw(st.none() | st.integers(0, 4)),
    }
    case = edges(n, [t[:2] for t in triples], [t[2] for t in triples])
    return case, draw(st.lists(node, min_size=1, max_size=5)), draw(st.lists(node)), rules


def depth_rows(case, sources, allow=None, barriers=None, max_depth=None):
    """One row of hop counts per source, -1 where unreached."""
    hops = dijkstra(case.matrix(allow, barriers), indices=sources, unweighted=True)
    reached = hops < np.inf if max_depth is None else hops <= max_depth
    return np.where(reached, hops, -1).astype(np.int32)


def depths(case, sources, **rules):
    """Hops from the nearest source. Read as unsigned, -1 is the largest depth."""
    return depth_rows(case, sources, **rules).view(np.uint32).min(axis=0).view(np.int32)


def predecessors(case, depth, allow=None, barriers=None, max_depth=None):
    pred = np.full(case.n, -1, np.int32)
    for u, v in sorted(zip(*case.passing(allow, barriers), strict=True), reverse=True):
        if depth[u] >= 0 and depth[v] == depth[u] + 1:
            pred[v] = u
    return pred


def level_sizes(rows):
    return np.array([np.bincount(row[row >= 0], minlength=rows.max() + 1) for row in rows])


def findings(rows, sources, sinks):
    """(source_index, source, sink, depth) for each sink at a positive depth."""
    return [
        (i, int(source), int(sink), int(rows[i, sink]))
        for i, source in enumerate(sources)
        for sink in sorted(set(sinks))
        if rows[i, sink] > 0
    ]


def random_bits(shape, density=0.3, seed=0):
    return np.random.default_rng(seed).random(shape) < density


def words(dense):
    """The documented word format: bit b of the flattened array is bit b % 32 of word b // 32."""
    flat = np.r_[dense.ravel(), np.zeros(-dense.size % 32, bool)]
    return np.packbits(flat, bitorder="little").view("<u4")


def flow_step(case, bits, allow=None, kill=None):
    live = bits if kill is None else bits & ~kill
    return (case.matrix(allow).T @ live.reshape(case.n, -1) > 0).reshape(bits.shape)


def flow_closure(case, bits, allow=None, kill=None, max_depth=None):
    for _ in range(case.n if max_depth is None else max_depth):
        before, bits = bits, bits | flow_step(case, bits, allow, kill)
        if np.array_equal(before, bits):
            break
    return bits


def random_values(shape, dtype=np.float64, seed=0):
    """Small whole numbers, so that products and sums are exact in any order and precision."""
    real, imaginary = np.random.default_rng(seed).integers(-4, 5, (2, *np.atleast_1d(shape)))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def random_matrix(m, n, dtype=np.float64, density=0.1):
    """A sparse matrix of whole numbers with a full row and an empty one."""
    stored = random_bits((m, n), density, seed=5)
    stored[0], stored[m // 2] = True, m == 1
    return sp.csr_array(random_values((m, n), dtype, seed=6) * stored)


def transport_matrix(ns, nt):
    row_sums = sp.kron(sp.eye(ns), np.ones((1, nt)), format="csr")
    column_sums = sp.kron(np.ones((1, ns)), sp.eye(nt), format="csr")
    return sp.csr_array(sp.vstack([row_sums, column_sums]))


def assert_same(actual, expected, dtype=None):
    """`actual` is a NumPy array with the values, shape and dtype expected."""
    assert type(actual) is np.ndarray
    np.testing.assert_array_equal(actual, np.asarray(expected, dtype), strict=True)


@contextmanager
def refused(*mentions, error=(ValueError, TypeError)):
    """The block raises `error` with a message that has each of `mentions` in it."""
    with pytest.raises(error, match="(?s)" + "".join(f"(?=.*{re.escape(m)})" for m in mentions)):
        yield


def python(*arguments, paths=(), **environment):
    """Run a fresh interpreter that finds this package."""
    paths = [*paths, Path(cgo.__file__).parents[1], os.environ.get("PYTHONPATH")]
    environment["PYTHONPATH"] = os.pathsep.join(map(str, filter(None, paths)))
    command = [sys.executable, *(textwrap.dedent(str(argument)) for argument in arguments)]
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, check=False
    )


def run_python(code, *paths, **environment):
    """The words that `code` prints there."""
    done = python("-c", code, paths=paths, **environment)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()
