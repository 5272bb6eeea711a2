"""What we cannot answer exactly is declined, and NetworkX then answers it."""

from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import cugraphops as cgo
from tests.networkx_backend.answers import assert_alike, outcome, reported
from tests.oracles import each

pytestmark = pytest.mark.usefixtures("backend")


class Shy(nx.Graph):
    def __iter__(self):
        return iter(list(self._node)[1:])


def ring(weight):
    G = nx.cycle_graph(170)
    G[0][1]["weight"] = weight
    return G


W, CLOSENESS = {"distance": "weight"}, nx.closeness_centrality
DECLINED = {
    "function": (CLOSENESS, ring(2), {"distance": lambda *_: 2}, "is a function"),
    "negative": (CLOSENESS, ring(-1), W, "is negative"),
    "hidden": (CLOSENESS, ring(None), W, "neither an int nor a float"),
    "fraction": (CLOSENESS, ring(Fraction(1, 3)), W, "neither an int nor a float"),
    "float32": (CLOSENESS, ring(np.float32(0.1)), W, "neither an int nor a float"),
    "infinite": (CLOSENESS, ring(np.inf), W, "infinite"),
    "huge": (CLOSENESS, ring(10**30), W, "huge"),
    "zero": (nx.betweenness_centrality, ring(0), {"weight": "weight"}, "zero"),
    "lost": (nx.betweenness_centrality, ring(1e-20), {"weight": "weight"}, "rounding"),
    "no steps": (nx.pagerank, ring(1), {"max_iter": 0}, "max_iter is not positive"),
    "subclass": (nx.harmonic_centrality, Shy(ring(1).edges), {}, "class"),
    "one way": (CLOSENESS, nx.subgraph_view(ring(1), filter_edge=int.__lt__), {}, "one way"),
}


@each("case", DECLINED)
def test_networkx_answers_what_we_decline(case):
    function, G, options, reason = case
    with pytest.raises(NotImplementedError) as caught:
        function(G, **options, backend="cugraphops")
    assert reason in str(caught.value.__cause__ or caught.value)
    theirs = outcome(function, G, **options)
    with cgo.accelerate(), reported() as calls:
        assert_alike(outcome(function, G, **options), theirs)
    # A call that raises is not recorded. NetworkX's own use of SciPy may be.
    rows = [(where, reason in why) for name, where, why in calls if name == function.__name__]
    assert rows == ([] if isinstance(theirs, tuple) else [("networkx", True)])


def test_weights_whose_squares_overflow():
    with pytest.raises(NotImplementedError):
        nx.eigenvector_centrality(ring(1e200), weight="weight", backend="cugraphops")
