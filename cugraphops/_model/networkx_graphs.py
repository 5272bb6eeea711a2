"""NetworkX's graphs to and from columns of edges."""

from typing import Any

import numpy as np

from .._arrays import checks
from .._base.errors import import_extra
from .._engines.csr.symmetry import is_symmetric
from .names import NameIndex, as_integers, as_objects, items_of

_WEIGHTS = int | float | complex | np.number | np.bool_
_KINDS = str | bytes | int | np.integer


def is_networkx(value: Any) -> bool:
    return any(each.__module__ == "networkx.classes.graph" for each in type(value).__mro__)


def _attribute(edges: list[Any], key: Any, option: str, default: Any, types: Any) -> list[Any]:
    """The value of each edge, which must be of one of these types."""
    if edges and not any(key in data for *_, data in edges):
        known = ", ".join(sorted({repr(name) for *_, data in edges for name in data}))
        raise ValueError(f"{option} is {key!r}, which no edge has; pass None, or one of [{known}]")
    values = [data.get(key, default) for _, _, data in edges]
    if not all(issubclass(each, types) for each in set(map(type, values))):
        place = next(i for i, value in enumerate(values) if not isinstance(value, types))
        wanted = "an int or a float" if option == "weight" else "a name or a mask"
        raise TypeError(
            f"the {key!r} of the edge {edges[place][:2]} is {values[place]!r}; make it {wanted}, "
            f"or pass {option}=None"
        )
    return values


def read(graph: Any, weight: Any, kind: Any) -> tuple[dict[str, Any], NameIndex]:
    """The arguments of `Graph.from_edges`, and the names."""
    if not is_networkx(graph):
        raise TypeError(f"G is a {type(graph).__name__}; pass a NetworkX graph")
    numbers = {node: number for number, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    arguments = {
        "src": np.array([numbers[edge[0]] for edge in edges], np.int32),
        "dst": np.array([numbers[edge[1]] for edge in edges], np.int32),
        "n_nodes": len(numbers),
        "directed": graph.is_directed(),
    }
    if weight is not None and (weight != "weight" or any(weight in edge[2] for edge in edges)):
        arguments["weights"] = _attribute(edges, weight, "weight", 1, _WEIGHTS)
    if kind is not None:
        arguments["kinds"] = _attribute(edges, kind, "kind", None, _KINDS)
    all_integers = all(map(checks.is_integer, numbers))
    names = as_integers(list(map(int, numbers))) if all_integers else as_objects(numbers)
    return arguments, NameIndex(names)


def write(names: np.ndarray, edges: dict[str, np.ndarray]) -> Any:
    """The simplest of NetworkX's four classes that holds all the edges."""
    networkx = import_extra("networkx", "to_networkx")
    tails, heads = edges["source"], edges["target"]
    values = {key: column for key, column in edges.items() if key not in ("source", "target")}
    comparable = [
        np.unique(column, return_inverse=True)[1] if column.dtype == object else column
        for column in values.values()
    ]
    directed = not is_symmetric(tails, heads, comparable, as_often=True)
    if not directed:
        once = tails <= heads
        tails, heads, values = tails[once], heads[once], {k: v[once] for k, v in values.items()}
    pairs = np.sort(tails.astype(np.int64) << 32 | heads)
    parallel = bool((pairs[1:] == pairs[:-1]).any())
    graph = getattr(networkx, f"{'Multi' * parallel}{'Di' * directed}Graph")()
    nodes = items_of(names)
    graph.add_nodes_from(nodes)
    rows = zip(tails.tolist(), heads.tolist(), *(v.tolist() for v in values.values()), strict=True)
    links = ((nodes[u], nodes[v], dict(zip(values, rest, strict=True))) for u, v, *rest in rows)
    graph.add_edges_from(links)
    return graph
