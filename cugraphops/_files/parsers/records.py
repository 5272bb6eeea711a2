"""A table from the nodes and edges that a format lists one by one, with their attributes."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..edge_list import Direction
from ..tables.table import Column, Table, cleaned


class Edge(NamedTuple):
    source: Any
    target: Any
    attributes: dict[str, Any]
    undirected: bool = False


def column_of(values: Iterable[Any]) -> Column:
    """Python writes each number so that it reads back exactly."""
    return Column.of(np.array(["" if value is None else str(value) for value in values], object))


def columns_of(rows: list[dict[str, Any]]) -> tuple[list[str], list[Column]]:
    keys = list(dict.fromkeys(key for row in rows for key in row))
    return list(map(str, keys)), [column_of(row.get(key) for row in rows) for key in keys]


def are_names(labels: list[Any]) -> bool:
    """Whether each node has a label of its own."""
    distinct = {cleaned(str(label)) for label in labels if label is not None} - {""}
    return len(distinct) == len(labels)


def table_of(nodes: Iterable[Any], edges: list[Edge], words: str = "") -> Table:
    """`words` are those with which the file calls an edge undirected."""
    nodes = list(nodes)
    if not are_names(nodes):
        counts = Counter(cleaned(str(node)) for node in nodes if node is not None)
        twice = [name for name, count in counts.items() if count > 1]
        fault = f"two nodes have the id {twice[0]!r}" if twice else "a node has no id"
        raise ValueError(f"{fault}; give each its own")
    names, columns = columns_of([edge.attributes for edge in edges])
    ends = [column_of(edge.source for edge in edges), column_of(edge.target for edge in edges)]
    names, columns = ["source", "target", *names], ends + columns
    said = Direction(np.array([edge.undirected for edge in edges], np.bool_), words, parallel=True)
    table = Table(names, columns, len(edges), lambda row: f"edge {row + 1}", said)
    return replace(table, nodes=column_of(nodes), has_attributes=True)
