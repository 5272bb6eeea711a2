"""Shortest paths under negative weights, by Howard's policy iteration.

A distance is always the sum along a path of a forest, so rounding cannot wear it down round a
cycle. A node changes its parent only for a gain that rounding cannot explain, so a cycle among the
parents is truly negative.
"""

import math

import numpy as np
from scipy.sparse.csgraph import NegativeCycleError

from ._arcs import Arcs

_KEY_BITS = 50


def negative_cycle(node: int) -> NegativeCycleError:
    return NegativeCycleError(
        f"node {node} is on a negative cycle, so paths through it have no shortest; remove the "
        "cycle (a negative self loop is one, and with directed=False so is every negative edge)"
    )


class Forest:
    """Each node's parent, and the weight of the step from it.

    Node n is the parent of the roots, at a step of 0, and of the nodes not reached, at infinity.
    """

    def __init__(self, n: int, roots: np.ndarray | slice) -> None:
        self.parents, self.steps = np.full(n + 1, n), np.full(n + 1, np.inf)
        self.steps[roots] = self.steps[n] = 0

    def attach(self, arcs: Arcs, chosen: np.ndarray) -> None:
        """Make one of the chosen edges into each of their heads its step."""
        winners = np.empty(arcs.n, np.intp)
        winners[arcs.heads[chosen]] = chosen
        chosen = winners[arcs.heads[chosen]]
        heads = arcs.heads[chosen]
        self.parents[heads], self.steps[heads] = arcs.tails[chosen], arcs.weights[chosen]

    def sums(self, values: np.ndarray) -> np.ndarray:
        """The total of `values` along the path to each node, by pointer jumping."""
        above, n = self.parents, self.parents.size - 1
        for _ in range(n.bit_length() + 1):
            if above.min() == n:
                return values
            values, above = values + values.take(above), above.take(above)
        raise negative_cycle(above.min())

    def roots(self) -> np.ndarray:
        n = self.parents.size - 1
        return self.sums(np.where(self.parents == n, np.arange(n + 1) % n, 0))

    def cut(self, is_lost: np.ndarray) -> None:
        """Forget the paths to these nodes, and through them."""
        is_lost = self.sums(is_lost)
        self.parents[is_lost], self.steps[is_lost] = self.parents.size - 1, np.inf

    def settle(self, arcs: Arcs, exactly: bool) -> np.ndarray:
        """Shorten the paths to the nodes reached until none can be, and return their lengths.

        `exactly` promises that no sum is rounded.
        """
        # Of the magnitudes on a path: half an ulp for each level of its sum, and a few to compare.
        rounding = (arcs.n.bit_length() + 4) * 2.0**-53
        weights = arcs.weights if exactly else arcs.weights + rounding * np.abs(arcs.weights)
        while True:
            distances = highest = lowest = self.sums(self.steps)
            if not exactly:
                errors = self.sums(rounding * np.abs(self.steps))
                highest, lowest = distances + errors, distances - errors
            slack = highest.take(arcs.tails) + weights - lowest.take(arcs.heads)
            slack[~np.isfinite(slack)] = np.inf
            if not (slack < 0).any():
                return distances[:-1]
            self._improve(arcs, slack)

    def _improve(self, arcs: Arcs, slack: np.ndarray) -> None:
        """Take the edges of negative slack. A search carries their gains over many hops."""
        # Whole numbers, rounded up, so that the search claims no gain that is not there.
        costs = np.ceil(np.ldexp(slack, _KEY_BITS - math.frexp(slack.min())[1]))
        gaining, no_gain = np.flatnonzero(costs < 0), 2.0**_KEY_BITS
        tails, heads, gains = arcs.tails[gaining], arcs.heads[gaining], costs[gaining]
        keys, tree = arcs.search(np.maximum(costs, 0), heads, no_gain + gains, no_gain - 1)
        self.attach(arcs, tree)
        # The search takes no edge as less than 0, so gains in a row add up only here.
        offers = np.minimum(keys[tails], no_gain) + gains
        # A tie could close a cycle of zero, unless it is the offer that the search began with.
        is_better = (offers < keys[heads]) | (keys[tails] == np.inf)
        np.minimum.at(keys, heads, offers)
        self.attach(arcs, gaining[is_better & (offers == keys[heads])])
