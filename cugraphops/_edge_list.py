"""Reading an edge list: its ends, and the values that go with each edge."""

import reprlib
from typing import Any

import numpy as np

from . import _checks as checks
from ._arrays import snapshot
from ._backends.base import Backend
from ._kinds import edge_kinds
from ._names import NameIndex, as_text, look_up, number_in_order
from ._records import INT32_MAX, Array


def edge_values(
    weights: Any, kinds: Any, call_sites: Any, n_edges: int, backend: Backend
) -> tuple[dict[str, Array], tuple[str, ...]]:
    """Checked copies of the per-edge arrays that were given, and the kinds' names."""
    values: dict[str, Array] = {}
    kind_names: tuple[str, ...] = ()
    if weights is not None:
        values["weights"] = checks.numbers(checks.vector(weights, "weights", n_edges), "weights")
    if kinds is not None:
        values["kinds"], kind_names = edge_kinds(kinds, n_edges)
    if call_sites is not None:
        sites = checks.vector(call_sites, "call_sites", n_edges)
        sites = checks.integers(sites, "call_sites", -INT32_MAX, INT32_MAX)
        values["call_sites"] = sites.astype(np.int32)
    return {name: snapshot(array, backend) for name, array in values.items()}, kind_names


def number_ends(
    src: Any, dst: Any, n_nodes: int | None, names: Any
) -> tuple[Array, Array, int, NameIndex | None]:
    """An edge list's ends as valid node numbers, the number of nodes, and their names."""
    tails = checks.vector(src, "src")
    heads = checks.vector(dst, "dst", tails.size, "entry of src")
    n = checks.optional_count(n_nodes, "n_nodes")
    index = None if names is None else NameIndex(names, n)
    tail_text, head_text = as_text(tails, "src"), as_text(heads, "dst")
    if tail_text is not None and head_text is not None:
        text = tail_text + head_text
        if index is None:
            distinct, nodes = number_in_order(text)
            if n not in (None, len(distinct)):
                raise ValueError(
                    f"n_nodes is {n}, but src and dst name {len(distinct)} nodes; leave it out, "
                    "and list isolated nodes in names"
                )
            index = NameIndex(distinct, None)
        elif unknown := sorted(set(text).difference(index.numbers)):
            raise ValueError(f"src and dst hold {reprlib.repr(unknown)}; add those to names")
        else:
            nodes = look_up(text, index, index.names.size)
        tails, heads = np.split(nodes, 2)
    elif tails.size and (tail_text is not None or head_text is not None):
        samples = [reprlib.repr(ends[:1].tolist()[0]) for ends in (tails, heads)]
        raise TypeError("src holds {} and dst {}; use text in both or in neither".format(*samples))
    if index is not None:
        n = index.names.size
    if n is None:
        highest, remedy = INT32_MAX - 1, ", renumbering ids with numpy.unique"
    else:
        highest = checks.dimension(n, "n_nodes") - 1
        remedy = ", or raise n_nodes" if index is None else ": integer ends are positions in names"
    tails = checks.integers(tails, "src", 0, highest, remedy)
    heads = checks.integers(heads, "dst", 0, highest, remedy)
    if n is None:
        n = max(int(tails.max()), int(heads.max())) + 1 if tails.size else 0
    return tails, heads, n, index
