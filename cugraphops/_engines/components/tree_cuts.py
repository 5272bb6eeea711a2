"""Cuts a chain of strong components apart in a logarithmic number of steps, however it is numbered.

No cycle crosses a spanning tree's edge unless the subtree beyond it has edges both in and out. As
in Tarjan and Vishkin's search for bridges, an Euler tour makes each subtree an interval.
"""

import cupy
import numpy as np

from ..._backends.cuda.device import Device
from ..._base.records import INT32_MAX, Array, Csr
from .weak import spanning_forest, weak_components


def _tour_places(arc_tails: Array) -> Array:
    """Each arc's place in its tree's tour, run backwards. Half the array on lies its twin."""
    count, order = arc_tails.size, cupy.argsort(arc_tails)
    tails, onward = arc_tails[order], cupy.empty_like(order)
    is_last = cupy.diff(tails, append=-1) != 0
    around = cupy.where(is_last, cupy.searchsorted(tails, tails), cupy.arange(1, count + 1))
    onward[order] = order[around]
    onward = cupy.roll(onward, count // 2)
    # By pointer jumping, a key becomes its tour's first arc and then the steps to that arc.
    keys = cupy.arange(count, dtype=np.int64) << 32
    for power in range(count.bit_length()):
        keys, onward = cupy.minimum(keys, keys[onward] + (1 << power)), onward[onward]
    return cupy.argsort(cupy.argsort(keys))


def _least_within(values: Array, begins: Array, ends: Array) -> Array:
    """Each row's minimum over each interval, from two overlapping spans of a power of two."""
    least = values[:, begins]
    for power in range(values.shape[1].bit_length() - 1):
        span = 2 << power
        values = cupy.minimum(values[:, : -span // 2], values[:, span // 2 :])
        fitting = cupy.flatnonzero(ends - begins >= span)
        least[:, fitting] = cupy.minimum(
            values[:, begins[fitting]], values[:, ends[fitting] - span]
        )
    return least


def tree_parts(device: Device, graph: Csr) -> Array:
    """A number for each node, which is the same throughout any strong component."""
    n = graph.n_rows
    tails, heads = cupy.repeat(cupy.arange(n), cupy.diff(graph.indptr)), graph.indices
    tree = spanning_forest(device, graph, cupy.zeros(heads.size))
    if tree.size:
        arc_tails = cupy.concatenate([tails[tree], heads[tree]])
        places = _tour_places(arc_tails)
        begins, ends = places.reshape(2, -1).min(axis=0), places.reshape(2, -1).max(axis=0)
        node_places = cupy.zeros(n, np.int32)
        node_places[arc_tails] = places.astype(np.int32)  # Any of a node's arcs will do.
        links = cupy.flatnonzero(tails != heads)
        out, into = node_places[tails[links]], node_places[heads[links]]
        reach = cupy.full((4, places.size), INT32_MAX, np.int32)
        for row, (near, far) in enumerate([(out, into), (out, -into), (into, out), (into, -out)]):
            cupy.minimum.at(reach[row], near, far)
        reach = _least_within(reach, begins, ends)
        crosses = (reach[::2] < begins) | (-reach[1::2] >= ends)
        tree = tree[crosses[0] & crosses[1]]
    indptr = cupy.searchsorted(tree, graph.indptr).astype(np.int32)
    return weak_components(device, Csr(indptr, heads[tree], n))
