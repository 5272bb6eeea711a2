"""GML, which NetworkX parses."""

import re

import networkx as nx

from ..content import File
from ..options import Options
from ..tables.table import Table
from . import parsing
from .records import Edge, are_names, table_of

_TOKEN = re.compile(
    r'(?P<text>"[^"]*")|#.*|(?P<graph>\bgraph\s*\[)|\bmultigraph\s+\d'
    r"|(?<![\w.])(?P<whole>\d+)(?=[eE][-+]?\d)|\b(?P<special>NaN|Inf)\b"
)


def _for_networkx(token: re.Match[str]) -> str:
    """NetworkX refuses parallel edges that are not announced, and takes `1e-05` for 1."""
    if token["text"]:
        return " ".join(token[0].splitlines())
    if token["graph"]:
        return f"{token[0]} multigraph 1 "
    return f"{token[0]}.0" if token["whole"] else (token["special"] or "").upper()


def parse(file: File, options: Options) -> Table:
    text = _TOKEN.sub(_for_networkx, file.text)
    with parsing("GML", nx.NetworkXError, AttributeError, TypeError, IndexError, ValueError):
        graph = nx.parse_gml(text, label="id")
    # Most programs number the nodes, and keep their names as labels.
    labels = (dict(graph.nodes(data=key)) for key in ("label", "name"))
    names = next((each for each in labels if are_names(list(each.values()))), None)
    names = names or {node: node for node in graph}
    undirected = not graph.is_directed()
    edges = [Edge(names[u], names[v], data, undirected) for u, v, data in graph.edges(data=True)]
    return table_of(names.values(), edges, "directed 0")
