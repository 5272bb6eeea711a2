"""The last step of every format: from numbered edges, or a matrix, to a `Graph`."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from .._engines.csr.symmetry import as_keys
from .._model.graph import Graph
from .._model.kinds import CodedKinds
from .options import Options


class Reading(NamedTuple):
    graph: Graph
    description: dict[str, str]  # Labelled lines that say how the file was read.

    def in_format(self, title: str) -> "Reading":
        return Reading(self.graph, self.description | {"format": title})


@dataclass
class Direction:
    """What a file says of its edges' direction."""

    undirected: Any = False  # For all edges, or as a boolean for each.
    words: str = ""  # With which it says so.
    parallel: bool = False  # Whether `a b` and `b a` are two links, and not one listed both ways.
    lists_reverses: bool = False  # Whether a link's way back may have a row with its own values.


@dataclass
class EdgeList:
    ids: np.ndarray
    tails: np.ndarray  # Positions among the ids.
    heads: np.ndarray
    values: dict[str, np.ndarray] = field(default_factory=dict)  # As `Graph.from_edges` names them.
    kind_names: list[str] = field(default_factory=list)  # `values` has positions among these.

    def take(self, rows: np.ndarray) -> "EdgeList":
        values = {name: column[rows] for name, column in self.values.items()}
        return EdgeList(self.ids, self.tails[rows], self.heads[rows], values, self.kind_names)


def mirror_images(edges: EdgeList) -> np.ndarray:
    """The edges that only list another one backwards, with the same values."""
    tails, heads = edges.tails, edges.heads
    falling, mirrored = tails > heads, np.zeros(tails.size, np.bool_)
    if not falling.any() or not (tails < heads).any():
        return mirrored
    links = np.minimum(tails, heads).astype(np.int64) << 32 | np.maximum(tails, heads)
    keys = [*(key for column in edges.values.values() for key in as_keys(column)), links]
    order = np.lexsort(keys)
    is_new = np.any([key[order][1:] != key[order][:-1] for key in keys], axis=0)
    groups, falling = np.append(0, is_new.cumsum()), falling[order]
    # Of each link, the direction that is listed less often is the mirror image.
    mostly_falls = 2 * np.bincount(groups, falling) > np.bincount(groups)
    mirrored[order] = falling != mostly_falls[groups]
    return mirrored


def _lacking_reverses(edges: EdgeList, links: np.ndarray) -> np.ndarray:
    tails, heads = edges.tails.astype(np.int64), edges.heads.astype(np.int64)
    return links & ~np.isin(heads << 32 | tails, (tails << 32 | heads)[links])


def _with_reverses(edges: EdgeList, links: np.ndarray) -> EdgeList:
    added = np.flatnonzero(links & (edges.tails != edges.heads))
    both, new = edges.take(np.append(np.arange(links.size), added)), slice(links.size, None)
    both.tails[new], both.heads[new] = edges.heads[added], edges.tails[added]
    if "call_sites" in both.values:
        both.values["call_sites"][new] *= -1
    return both


def _directed(edges: EdgeList, said: Direction, options: Options) -> tuple[EdgeList, bool, str]:
    """The edges to build from, whether they are directed, and why."""
    if options.directed:
        return edges, True, "directed, as asked"
    links = np.broadcast_to(said.undirected, edges.tails.shape)
    if said.lists_reverses:
        said = replace(said, undirected=(links := _lacking_reverses(edges, links)))
    if links.any() and not said.parallel:
        kept = np.ones(links.size, np.bool_)
        kept[links] = ~mirror_images(edges if links.all() else edges.take(links))
        edges, links = (edges, links) if kept.all() else (edges.take(kept), links[kept])
    if options.directed is not None:
        return edges, False, "undirected, as asked"
    if not np.any(said.undirected):
        return edges, True, "directed"
    if links.all():
        return edges, False, f"undirected, as the file says {said.words!r}"
    return _with_reverses(edges, links), True, f"mixed, as the file says {said.words!r}"


def build(edges: EdgeList, said: Direction, options: Options) -> Reading:
    edges, directed, direction = _directed(edges, said, options)
    values: dict[str, Any] = dict(edges.values)
    if "weight" in options.left_out:
        values.pop("weights", None)
    if "kinds" in values:
        values["kinds"] = CodedKinds(edges.kind_names, values["kinds"])
    ids, n_nodes = edges.ids, edges.ids.size
    names = None if np.array_equal(ids, np.arange(n_nodes)) else ids
    values.update(n_nodes=n_nodes, names=names, directed=directed, backend=options.backend)
    graph = Graph.from_edges(edges.tails, edges.heads, **values)
    id_type = "text" if n_nodes and isinstance(ids[0], str) else "integers"
    return Reading(graph, {"direction": direction, "ids": id_type})


def require_square(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        remedy = "load it with SciPy, and build a square matrix for Graph"
        raise ValueError(f"its matrix has shape {shape}, and a graph's is square; {remedy}")


def build_matrix(
    matrix: Any, first_id: int, said: Direction, options: Options, weighted: bool = True
) -> Reading:
    """The graph of a matrix whose rows are numbered from `first_id`."""
    require_square(matrix.shape)
    ids = np.arange(first_id, first_id + matrix.shape[0])
    if not said.undirected and options.directed is None:  # Spares grouping the rows again.
        graph = Graph(matrix, names=ids if first_id else None, backend=options.backend)
        graph = graph if weighted and options.weight is None else graph.with_weights(None)
        return Reading(graph, {"direction": "directed", "ids": "integers"})
    edges = Graph(matrix, backend="numpy").edges()
    values = {"weights": edges["weight"]} if weighted else {}
    return build(EdgeList(ids, edges["source"], edges["target"], values), said, options)
