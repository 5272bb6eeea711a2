"""Graphviz's DOT, which pydot parses."""

import io
import re
from collections.abc import Mapping
from contextlib import redirect_stdout
from typing import Any

import pydot

from ..content import File
from ..options import Options
from ..tables.table import Table
from . import malformed
from .records import Edge, are_names, table_of

_NODE = re.compile(r'"(?:[^"\\]|\\.)*"|<.*>|[^:]*', re.DOTALL)  # Without its port.
# pydot passes attributes as keywords, so it fails on those that share a parameter's name.
_RESERVED = re.compile(r'"(?:[^"\\]|\\.)*"|\b(name|src|dst|self|obj_dict)(?=\s*=)', re.DOTALL)


def _unquoted(word: Any) -> str:
    word = str(word)
    return word[1:-1].replace("\\\n", "").replace('\\"', '"') if word.startswith('"') else word


def _node(word: str) -> str:
    return _unquoted(next(_NODE.finditer(word))[0])


class _Walk:
    """pydot gives statements, which NetworkX's conversion leaves unread inside subgraphs."""

    def __init__(self) -> None:
        self.edges: list[Edge] = []
        self.names: dict[str, str | None] = {}
        self._members: dict[Any, dict[str, None]] = {}  # Subgraphs of one name are one.
        self._walked: dict[int, list[str]] = {}  # In `a -> {b} -> c`, two edges hold one subgraph.

    def nodes(self, end: Any, defaults: dict[str, Any]) -> list[str]:
        if not isinstance(end, Mapping):
            return [_node(str(end))]
        if id(end) not in self._walked:
            self._walked[id(end)] = self._statements(end, dict(defaults))
        return self._walked[id(end)]

    def _statements(self, graph: Mapping[str, Any], defaults: dict[str, Any]) -> list[str]:
        members = self._members.setdefault(graph.get("name") or id(graph), {})
        groups = (group for key in ("nodes", "edges", "subgraphs") for group in graph[key].values())
        for item in sorted((item for g in groups for item in g), key=lambda item: item["sequence"]):
            data = {_unquoted(key): _unquoted(value) for key, value in item["attributes"].items()}
            if item["type"] == "edge":
                tails, heads = (self.nodes(end, defaults) for end in item["points"])
                self.edges += [Edge(u, v, defaults | data) for u in tails for v in heads]
                members |= dict.fromkeys(tails + heads)
            elif item["type"] != "node":
                members |= dict.fromkeys(self.nodes(item, defaults))
            elif item["name"].lower() == "edge":
                defaults |= data
            elif item["name"].lower() not in ("node", "graph"):
                members[node := _node(item["name"])] = None
                self.names[node] = data.get("name")
        return list(members)


def _as_drawn(edge: Edge) -> Edge:
    match edge.attributes.get("dir"):
        case "back":
            return Edge(edge.target, edge.source, edge.attributes)
        case "forward" | "both" | "none" as arrows:
            return edge._replace(undirected=arrows != "forward")
    return edge


def parse(file: File, options: Options) -> Table:
    text = _RESERVED.sub(lambda found: f'"{found[1]}"' if found[1] else found[0], file.text)
    with redirect_stdout(io.StringIO()) as said:  # pydot prints its errors.
        graphs = pydot.graph_from_dot_data(text)
    if not graphs:
        raise malformed("DOT", said.getvalue().strip().rpartition("\n")[2])
    if len(graphs) > 1:
        raise ValueError(f"it holds {len(graphs)} graphs, not one; save each in a file of its own")
    graph, walk = graphs[0].obj_dict, _Walk()
    nodes, undirected = walk.nodes(graph, {}), graph["type"].lower() == "graph"
    edges = walk.edges
    if graph["strict"]:  # A repeated edge only adds to the attributes of the first.
        firsts: dict[Any, Edge] = {}
        for edge in edges:
            ends = frozenset(edge[:2]) if undirected else edge[:2]
            firsts.setdefault(ends, edge).attributes.update(edge.attributes)
        edges = list(firsts.values())
    # igraph numbers the nodes, and keeps their names as attributes.
    by_igraph = file.text.startswith("/* Created by igraph")
    labels = [walk.names.get(node) for node in nodes]
    names = dict(zip(nodes, labels if by_igraph and are_names(labels) else nodes, strict=True))
    edges = [_as_drawn(Edge(names[u], names[v], data, undirected)) for u, v, data, _ in edges]
    return table_of(names.values(), edges, "graph" if undirected else "dir")
