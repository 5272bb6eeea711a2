"""Awkward graphs, and comparing our answers with NetworkX's in type, order and value."""

import math
import random
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import networkx as nx
import numpy as np

import cugraphops as cgo

VERSION = tuple(map(int, nx.__version__.split(".")[:2]))

WEIGHTS = {
    "none": lambda rng: {},
    "tied": lambda rng: {"weight": rng.randint(1, 3)},
    "real": lambda rng: {"weight": rng.uniform(0.1, 3)},
    "missing": lambda rng: rng.choice([{}, {"weight": 2}, {"other": 5}]),
    "zero": lambda rng: {"weight": rng.choice([0.0, 0.5, 1.0])},
}


def sample(kind, weights="none", *, seed=0, n=12, connected=True, loops=False):
    """Its nodes are of several types, and its edges come in no order."""
    rng = random.Random(seed)
    nodes = [rng.choice([i, (i, "x"), f"n{i}"]) for i in range(n)]
    if connected:
        edges = [*zip(nodes, nodes[1:] + nodes[:1], strict=True)]
        edges += [rng.sample(nodes, 2) for _ in range(n)]
    else:  # Two parts, and an isolated node.
        edges = [rng.sample(part, 2) for part in (nodes[1:5], nodes[5:]) for _ in 2 * part[1:]]
    edges += edges[:3] + [(node, node) for node in nodes[2:6:3] * loops]
    G = kind(name="sample")
    G.add_nodes_from(rng.sample(nodes, n), colour="red")
    G.add_edges_from((u, v, WEIGHTS[weights](rng)) for u, v in rng.sample(edges, len(edges)))
    return G


def outcome(function, *args, **kwargs):
    """The result, with an iterator read to its end, or else the error."""
    try:
        result = function(*args, **kwargs)
        return ("iterator", list(result)) if isinstance(result, Iterator) else result
    except (nx.NetworkXException, ArithmeticError, KeyError, ValueError, TypeError) as error:
        return "error", type(error), str(error)


def assert_alike(ours, theirs):
    assert type(ours) is type(theirs), (ours, theirs)
    if isinstance(theirs, nx.Graph):
        assert (ours.graph, list(ours.nodes.items())) == (theirs.graph, list(theirs.nodes.items()))
        assert_alike(list(ours.edges(data=True)), list(theirs.edges(data=True)))
    elif isinstance(theirs, dict):
        assert list(ours) == list(theirs)
        assert_alike(list(ours.values()), list(theirs.values()))
    elif isinstance(theirs, list | tuple):
        assert len(ours) == len(theirs), (ours, theirs)
        for pair in zip(ours, theirs, strict=True):
            assert_alike(*pair)
    elif isinstance(theirs, np.ndarray):
        np.testing.assert_allclose(ours, theirs, rtol=1e-12)
    elif isinstance(theirs, float) and not math.isnan(theirs):
        assert math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-12)
    else:
        assert ours == theirs or (ours != ours and theirs != theirs)


def agrees(function, G, *args, **kwargs):
    """Asserts that the backend answers as NetworkX does."""
    ours = outcome(function, G, *args, **kwargs, backend="cugraphops")
    assert_alike(ours, outcome(function, G, *args, **kwargs, backend="networkx"))


def _rows():
    cells = [re.split(r"  +", line) for line in cgo.report().splitlines()[1:]]
    return Counter({(row[0], row[1], row[4]): int(row[2].replace(",", "")) for row in cells})


@contextmanager
def reported():
    """After the block, a dict of its calls by function, who answered, and why."""
    before, added = _rows(), {}
    yield added
    added.update(_rows() - before)
