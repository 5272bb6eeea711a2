"""Reading an edge list: its ends, and the values that go with each edge."""

import reprlib
from typing import Any

import numpy as np

from .._arrays import checks
from .._arrays.interop import snapshot
from .._backends.backend import Backend
from .._base.records import INT32_MAX, Array
from .kinds import edge_kinds
from .labels import require_unshuffled
from .names import NameIndex, as_objects, as_text, look_up, number_in_order, with_tuples


def edge_values(
    given: dict[str, Any], n_edges: int, backend: Backend
) -> tuple[dict[str, Array], tuple[str, ...]]:
    """Checked copies of the per-edge arrays that were given, and the kinds' names."""
    values: dict[str, Array] = {}
    kind_names: tuple[str, ...] = ()
    for name, value in given.items():
        if value is None:
            continue
        if name == "kinds":
            values[name], kind_names = edge_kinds(value, n_edges)
        elif name == "weights":
            values[name] = checks.numbers(checks.vector(value, name, n_edges), name)
        else:
            array = checks.vector(value, name, n_edges)
            lowest = -INT32_MAX if name == "call_sites" else 0
            values[name] = checks.integers(array, name, lowest, INT32_MAX).astype(np.int32)
    return {name: snapshot(array, backend) for name, array in values.items()}, kind_names


def _are_names(ends: Array, index: NameIndex | None) -> bool:
    """Whether ends that are not text can still only be names, as dates can."""
    if index is None or not ends.size or ends.dtype.kind not in "mMO":
        return False
    return not any(map(checks.is_integer, ends.flat)) if ends.dtype == object else True


def _number_text(text: list[str], n: int | None) -> tuple[Array, NameIndex]:
    distinct, nodes = number_in_order(text)
    if n not in (None, len(distinct)):
        raise ValueError(
            f"n_nodes is {n}, but src and dst name {len(distinct)} nodes; leave it out, and list "
            "isolated nodes in names"
        )
    return nodes, NameIndex(as_objects(distinct))


def _number_names(ends: Any, index: NameIndex) -> Array:
    try:
        return look_up(ends, index, index.names.size)
    except KeyError as error:
        unknown = error.args[0].partition(";")[0]
        raise ValueError(f"in src and dst, the {unknown}; add those to names") from None


def number_ends(
    src: Any, dst: Any, n_nodes: int | None, names: Any
) -> tuple[Array, Array, int, NameIndex | None]:
    """An edge list's ends as valid node numbers, the number of nodes, and their names."""
    if names is not None:
        src, dst = with_tuples(src), with_tuples(dst)
    tails = checks.vector(src, "src")
    heads = checks.vector(dst, "dst", tails.size, "entry of src")
    n = checks.optional_count(n_nodes, "n_nodes")
    index = None if names is None else NameIndex.checked(names, n)
    tail_text, head_text = as_text(tails, "src"), as_text(heads, "dst")
    if tail_text is not None and head_text is not None:
        if index is None:
            nodes, index = _number_text(tail_text + head_text, n)
        else:
            nodes = _number_names(tail_text + head_text, index)
        tails, heads = np.split(nodes, 2)
    elif tails.size and (tail_text is not None or head_text is not None):
        samples = [reprlib.repr(ends[:1].tolist()[0]) for ends in (tails, heads)]
        raise TypeError("src holds {} and dst {}; use text in both or in neither".format(*samples))
    elif index is not None and _are_names(tails, index) and _are_names(heads, index):
        tails, heads = _number_names(tails, index), _number_names(heads, index)
    else:
        require_unshuffled(names, "names", "node")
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
