"""Graphs of awkward shapes, on which no call should fall off a cliff."""

from functools import cache, partial

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import csgraph as theirs

import cugraphops as cgo
from cugraphops import csgraph as ours

from . import timing, workloads
from .test_csgraph import CALLS, assert_agrees
from .workloads import below, uniform, xp


def grid(n, width):
    node = xp.arange(n).reshape(-1, width)
    tails, heads = [node[:, :-1], node[:-1]], [node[:, 1:], node[1:]]
    return [xp.concatenate([part.ravel() for part in ends]) for ends in (tails, heads)]


def shuffled(n, ends):
    """Node 0 stays, since the searches start there."""
    numbers = xp.append(0, 1 + xp.argsort(uniform(n - 1, 5)))
    return [numbers[each] for each in ends]


def long_tail(n):
    tail, (tails, heads) = (
        xp.arange(n - n // 64 - 1, n - 1),
        workloads.uniform_pairs(n - n // 64, 4 * n),
    )
    return xp.append(tails, tail), xp.append(heads, tail + 1)


def citations(n):
    """Each node is cited by later ones, and the earliest most often."""
    citing = 1 + below(n - 1, 8 * n, 1)
    return (citing * uniform(8 * n, 2) ** 2).astype(np.int64), citing


def cycles(n):
    node = xp.arange(n - 1)
    lasts = node[2::3]
    return shuffled(n, (xp.append(node, lasts), xp.append(node + 1, lasts - 2)))


SHAPES = {  # The edges, and whether they go both ways.
    "star": (lambda n: (xp.zeros(n - 1, int), xp.arange(1, n)), True),
    "binary tree": (lambda n: (xp.arange(n - 1) // 2, xp.arange(1, n)), True),
    "long tail": (long_tail, True),
    "citations": (citations, False),
    "shuffled mesh": (lambda n: shuffled(n, grid(n, int(n**0.5))), True),
    "mesh, wide weights": (lambda n: grid(n, int(n**0.5)), True),
    "grid 16 wide": (lambda n: grid(n, 16), True),
    "chain of 3-cycles": (cycles, False),
}


@cache
def matrix_of(shape, n):
    edges, both_ways = SHAPES[shape]
    work = workloads.from_pairs(n, *edges(n), both_ways=both_ways)
    matrix = work.weighted_scipy
    if "weights" in shape:
        matrix.data = 10 ** (12 * (matrix.data - 1) / 254 - 6)
    return sparse.csr_array(matrix)


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("shape", SHAPES)
def test_csgraph(shape, name, scale, new_row):
    matrix, row = matrix_of(shape, 1 << scale - 2), new_row("Awkward shapes", f"{name}, {shape}")
    call, graph = partial(CALLS[name], source=0), cgo.Graph(matrix)
    row["SciPy"], expected = timing.of_scipy(partial(call, theirs, matrix))
    for given in matrix, graph:
        assert_agrees(name, call(ours, given), expected)
    row["From a matrix"] = timing.median(partial(call, ours, matrix), 1)
    row["From a `Graph`"] = row.once(partial(call, ours, graph))[0]
    if name == "`breadth_first_order`":
        assert (cgo.bfs(graph, 0) >= 0).sum() == expected[0].size
        row["`bfs`"] = timing.median(partial(cgo.bfs, graph, 0), 1)
