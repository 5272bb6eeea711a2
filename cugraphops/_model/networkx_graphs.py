"""NetworkX's graphs to and from columns of edges."""

from collections.abc import Iterable, Iterator
from itertools import chain
from operator import contains, itemgetter
from typing import Any, NamedTuple

import numpy as np

from .._arrays import checks
from .._base.errors import import_extra
from .._base.records import Csr, offset_type
from .._engines.csr.symmetry import is_symmetric
from .names import NameIndex, as_integers, as_objects, items_of

# The value of an edge that has none, the types that it may have, and what a message calls those.
_OPTIONS: dict[str, tuple[Any, Any, str]] = {
    "weight": (1, int | float | complex | np.number | np.bool_, "an int or a float"),
    "kind": (None, str | bytes | int | np.integer, "a name or a mask"),
}
_SPARSEST = 16  # Integer nodes are looked up in a table if it has at most so many cells for each.


def is_networkx(value: Any) -> bool:
    return any(each.__module__ == "networkx.classes.graph" for each in type(value).__mro__)


def underlying(graph: Any) -> Iterator[Any]:
    """The graph, the one that it is a view of, and so on."""
    while graph is not None:
        yield graph
        graph = vars(graph).get("_graph")


def is_view(graph: Any) -> bool:
    return "_graph" in vars(graph)


def is_mirrored(graph: Any) -> bool:
    """Whether each edge surely has a reverse with the same data. A view may filter one out."""
    return not graph.is_directed() and not is_view(graph)


def rows_of(adjacency: Any, nodes: list[Any]) -> list[dict[Any, Any]]:
    """Each node's dict of neighbours. A view's are copied, since it filters on every read."""
    rows = list(map(adjacency.__getitem__, nodes))
    return rows if set(map(type, rows)) <= {dict} else [dict(row.items()) for row in rows]


def _fit_a_table(nodes: list[Any]) -> bool:
    are_integers = set(map(type, nodes)) == {int}
    return are_integers and min(nodes) >= 0 and max(nodes) < _SPARSEST * len(nodes)


def _numbered(nodes: list[Any], ends: Iterable[Any], count: int) -> np.ndarray:
    if _fit_a_table(nodes):  # That is far faster than hashing each end.
        numbers = np.empty(max(nodes) + 1, np.int32)
        numbers[nodes] = np.arange(len(nodes))
        return numbers.take(np.fromiter(ends, np.intp, count))
    places = {node: number for number, node in enumerate(nodes)}
    return np.fromiter(map(places.__getitem__, ends), np.int32, count)


def _offsets(rows: list[dict[Any, Any]]) -> np.ndarray:
    indptr = np.append(0, np.fromiter(map(len, rows), np.int64, len(rows)).cumsum())
    return indptr.astype(offset_type(int(indptr[-1])))


def structure(nodes: list[Any], rows: list[dict[Any, Any]]) -> Csr:
    """An entry for each neighbour, in NetworkX's own order, which decides its ties."""
    indptr = _offsets(rows)
    return Csr(indptr, _numbered(nodes, chain.from_iterable(rows), int(indptr[-1])), len(nodes))


def entries(rows: Iterable[dict[Any, Any]]) -> Iterator[Any]:
    """What each entry holds: an edge's attributes, or in a multigraph a dict of those."""
    return chain.from_iterable(map(dict.values, rows))


def uniform(edges: Iterator[Any], key: Any) -> np.ndarray | None:
    """The edges' attribute, if all have it as an int or all as a float, in one pass.

    Their dicts lie all over the memory, so that a second pass would take nearly as long again.
    """
    first = next(edges, None)
    if type(first) is not dict or (kind := type(first.get(key))) not in (int, float):
        return None
    values = map(itemgetter(key), chain([first], edges))
    try:
        return np.fromiter(map(kind.conjugate, values), kind)  # That method refuses other types.
    except (KeyError, TypeError, OverflowError):
        return None


class _Links(NamedTuple):
    csr: Csr
    held: np.ndarray  # What the two entries of each link hold, in the order of the memory.
    numbers: np.ndarray  # Each entry's link.


def _links(nodes: list[Any], rows: list[dict[Any, Any]]) -> _Links | None:
    """The structure of an undirected graph, from the dict that the two entries of a link share.

    No neighbour is read or hashed. None if the dicts are shared otherwise, as in a subclass that
    has one for all edges.
    """
    indptr = _offsets(rows)
    held = np.fromiter(entries(rows), object, count := int(indptr[-1]))
    tails = np.arange(len(nodes), dtype=np.int32).repeat(np.diff(indptr))
    # An array of objects holds their addresses. Sorting 32 bits of each, with its place, is faster
    # than `argsort`.
    keys = np.empty(count, "<u8")
    places, addresses = keys.view("<u4").reshape(-1, 2).T
    places[:], addresses[:] = np.arange(count), np.frombuffer(held, np.uintp) >> 4
    keys.sort()
    is_bound = np.ones(count + 1, np.bool_)
    is_bound[1:-1] = addresses[1:] != addresses[:-1]
    firsts, lasts = places[is_bound[:-1]], places[is_bound[1:]]
    alone = np.sort(tails[firsts[firsts == lasts]])
    loops = np.flatnonzero(np.fromiter(map(contains, rows, nodes), np.bool_, len(nodes)))
    # A loop's dict must come once, and every other twice.
    if 2 * firsts.size - alone.size != count or not np.array_equal(alone, loops):
        return None
    numbers = np.empty(count, np.int32)
    numbers[firsts] = numbers[lasts] = np.arange(firsts.size, dtype=np.int32)
    # Of a link's two ends, XOR leaves the one that is not the entry's tail.
    heads = (tails.take(firsts) ^ tails.take(lasts)).take(numbers) ^ tails
    return _Links(Csr(indptr, heads, len(nodes)), held.take(firsts), numbers)


def _attribute(graph: Any, edges: list[Any], key: Any, option: str) -> list[Any]:
    """The value of each edge, which must be of the option's types."""
    if edges and not any(key in data for data in edges):
        known = ", ".join(sorted({repr(name) for data in edges for name in data}))
        raise ValueError(f"{option} is {key!r}, which no edge has; pass None, or one of [{known}]")
    default, types, wanted = _OPTIONS[option]
    values = [data.get(key, default) for data in edges]
    if not all(issubclass(each, types) for each in set(map(type, values))):
        listed = ((u, v, data.get(key, default)) for u, v, data in graph.edges(data=True))
        *ends, value = next(edge for edge in listed if not isinstance(edge[2], types))
        raise TypeError(
            f"the {key!r} of the edge {tuple(ends)} is {value!r}; make it {wanted}, "
            f"or pass {option}=None"
        )
    return values


def read(graph: Any, weight: Any, kind: Any) -> tuple[dict[str, Any], NameIndex]:
    """The arguments of `Graph.from_csr`, with each link in both directions, and the names."""
    if not is_networkx(graph):
        raise TypeError(f"G is a {type(graph).__name__}; pass a NetworkX graph")
    rows = rows_of(graph._adj, nodes := list(graph))
    # Links halve the visits to the edges' dicts. With none to make, a table of integers is faster.
    visits = weight is not None and not graph.is_multigraph() and next(entries(rows), None)
    by_links = is_mirrored(graph) and (visits or not _fit_a_table(nodes))
    links = _links(nodes, rows) if by_links else None
    csr, edges = links.csr if links else structure(nodes, rows), entries(rows)
    arguments = {"indptr": csr.indptr, "indices": csr.indices}
    if graph.is_multigraph():
        counts = np.fromiter(map(len, entries(rows)), np.int64, csr.indices.size)
        starts = np.append(0, counts.cumsum())
        arguments = {"indptr": starts[csr.indptr], "indices": csr.indices.repeat(counts)}
        edges = (data for parallel in edges for data in parallel.values())
    elif weight == "weight" and not any(links.held if links else entries(rows)):
        weight = None
    elif weight is not None:
        found = uniform(iter(links.held) if links else entries(rows), weight)
        if found is not None:
            arguments["weights"], weight = found.take(links.numbers) if links else found, None
    if weight is not None or kind is not None:
        listed = list(edges)
        if weight is not None and (weight != "weight" or any(weight in data for data in listed)):
            arguments["weights"] = _attribute(graph, listed, weight, "weight")
        if kind is not None:
            arguments["kinds"] = _attribute(graph, listed, kind, "kind")
    all_integers = set(map(type, nodes)) == {int} or all(map(checks.is_integer, nodes))
    names = as_integers(list(map(int, nodes))) if all_integers else as_objects(nodes)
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
