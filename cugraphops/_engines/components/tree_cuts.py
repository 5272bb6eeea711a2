"""Cuts a chain of strong components apart in a logarithmic number of steps, however it is numbered.

No cycle crosses a spanning tree's edge unless the subtree beyond it has edges both in and out. As
in Tarjan and Vishkin's search for bridges, an Euler tour makes each subtree an interval.
"""

from typing import Any

import numpy as np

from ..._backends.cuda import Cuda
from ..._base.records import INT32_MAX, Array, Csr
from .forest import spanning_forest
from .weak import weak_components


def _tour_places(xp: Any, arc_tails: Array) -> Array:
    """Each arc's place in its tree's tour, run backwards. Half the array on lies its twin."""
    count, order = arc_tails.size, xp.argsort(arc_tails)
    tails, onward = arc_tails[order], xp.empty_like(order)
    is_last = xp.diff(tails, append=-1) != 0
    around = xp.where(is_last, xp.searchsorted(tails, tails), xp.arange(1, count + 1))
    onward[order] = order[around]
    onward = xp.roll(onward, count // 2)
    # By pointer jumping, a key becomes its tour's first arc and then the steps to that arc.
    keys = xp.arange(count, dtype=np.int64) << 32
    for power in range(count.bit_length()):
        keys, onward = xp.minimum(keys, keys[onward] + (1 << power)), onward[onward]
    return xp.argsort(xp.argsort(keys))


def _least_within(xp: Any, values: Array, begins: Array, ends: Array) -> Array:
    """Each row's minimum over each interval, from two overlapping spans of a power of two."""
    least = values[:, begins]
    for power in range(values.shape[1].bit_length() - 1):
        span = 2 << power
        values = xp.minimum(values[:, : -span // 2], values[:, span // 2 :])
        fitting = xp.flatnonzero(ends - begins >= span)
        least[:, fitting] = xp.minimum(values[:, begins[fitting]], values[:, ends[fitting] - span])
    return least


def tree_parts(gpu: Cuda, graph: Csr) -> Array:
    """A number for each node, which is the same throughout any strong component."""
    xp, n = gpu.xp, graph.n_rows
    tails, heads = xp.repeat(xp.arange(n), xp.diff(graph.indptr)), graph.indices
    tree = spanning_forest(gpu, graph, xp.zeros(heads.size))
    if tree.size:
        arc_tails = xp.concatenate([tails[tree], heads[tree]])
        places = _tour_places(xp, arc_tails)
        begins, ends = places.reshape(2, -1).min(axis=0), places.reshape(2, -1).max(axis=0)
        node_places = xp.zeros(n, np.int32)
        node_places[arc_tails] = places.astype(np.int32)  # Any of a node's arcs will do.
        links = xp.flatnonzero(tails != heads)
        out, into = node_places[tails[links]], node_places[heads[links]]
        reach = xp.full((4, places.size), INT32_MAX, np.int32)
        for row, (near, far) in enumerate([(out, into), (out, -into), (into, out), (into, -out)]):
            xp.minimum.at(reach[row], near, far)
        reach = _least_within(xp, reach, begins, ends)
        crosses = (reach[::2] < begins) | (-reach[1::2] >= ends)
        tree = tree[crosses[0] & crosses[1]]
    indptr = xp.searchsorted(tree, graph.indptr).astype(np.int32)
    return weak_components(gpu, Csr(indptr, heads[tree], n))
