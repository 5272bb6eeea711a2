"""JSON: a node-link graph, or a table of edges as pandas and the command line write one."""

import json
from typing import Any

from ..content import File
from ..options import Options
from ..tables.names import is_known_header, named_pairs
from ..tables.table import Table
from . import parsing
from .records import Edge, are_names, column_of, columns_of, table_of


def _load(text: str) -> Any:
    with parsing("JSON", ValueError):
        first, end = json.JSONDecoder().raw_decode(text := text.strip())
        if end == len(text):
            return first
        lines = [line for line in text.split("\n") if line.strip()]
        return json.loads("[" + ",\n".join(lines) + "]")


def _name(value: Any) -> Any:
    return tuple(map(_name, value)) if isinstance(value, list) else value


def _node_link(data: dict[str, Any], links: list[dict[str, Any]]) -> Table:
    nodes = [node if isinstance(node, dict) else {"id": node} for node in data["nodes"]]
    labels = ([_name(node.get(key)) for node in nodes] for key in ("id", "key", "name", "label"))
    ids = next(filter(are_names, labels), None)
    if ids is None and any("id" in node for node in nodes):
        return table_of((node.get("id") for node in nodes), [])  # It names the fault.
    keys = ("source", "target") if not links or "source" in links[0] else ("from", "to")
    ends = [_name(link[key]) for link in links for key in keys]
    known = set(map(str, ids or ()))
    if unknown := [end for end in ends if str(end) not in known]:
        # D3 may refer to the nodes by position, but not to those with integer ids.
        ids = list(range(len(nodes))) if ids is None else ids
        by_position = all(type(end) is int and 0 <= end < len(ids) for end in ends)
        if not by_position or (known and any(type(each) is int for each in ids)):
            raise ValueError(f"a link has the end {unknown[0]!r}, which is no node; add that node")
        ends = [ids[end] for end in ends]
    undirected = (link.get("directed", data.get("directed")) in (False, 0) for link in links)
    attributes = ({k: v for k, v in link.items() if k not in keys} for link in links)
    edges = [Edge(*row) for row in zip(ends[::2], ends[1::2], attributes, undirected, strict=True)]
    return table_of(range(len(nodes)) if ids is None else ids, edges, '"directed": false')


def _as_node_link(data: Any) -> Any:
    """NetworkX's adjacency and Cytoscape forms hold the same as its node-link form."""
    if not isinstance(data, dict):
        return data
    if isinstance(parts := data.get("elements"), dict):
        lists = {key: [each["data"] for each in parts.get(key, [])] for key in ("nodes", "edges")}
        return data | lists
    if "nodes" not in data or "adjacency" not in data:
        return data
    links, done = [], set()
    for node, neighbours in zip(data["nodes"], data["adjacency"], strict=True):
        # An undirected link is listed at both of its ends.
        new = (n for n in neighbours if data["directed"] or _name(n["id"]) not in done)
        links += [each | {"source": node["id"], "target": each["id"]} for each in new]
        done.add(_name(node["id"]))
    return data | {"links": links}


def _names_ends(record: dict[str, Any]) -> bool:
    return any(pair.is_directed for pair in named_pairs(list(record)))


def _rows(data: Any) -> Any:
    """A list of records or of lists, from each of pandas' orientations that says which it is."""
    if not isinstance(data, dict):
        return data
    if "columns" in data and "data" in data:
        return [dict(zip(data["columns"], row, strict=True)) for row in data["data"]]
    if "schema" in data and "data" in data:
        return data["data"]
    values = list(data.values())
    are_dicts = all(isinstance(value, dict) for value in values)
    if not _names_ends(data):
        return values if values and are_dicts and _names_ends(values[0]) else None
    if are_dicts:
        return [{key: column.get(row) for key, column in data.items()} for row in values[0]]
    if all(isinstance(value, list) for value in values):
        return [dict(zip(data, row, strict=True)) for row in zip(*values, strict=True)]
    return [data]


def parse(file: File, options: Options) -> Table:
    data = _load(file.text)
    with parsing("node-link JSON", KeyError, TypeError, AttributeError):
        data = _as_node_link(data)
        if isinstance(data, dict) and "nodes" in data and data.keys() & {"links", "edges"}:
            return _node_link(data, data["links" if "links" in data else "edges"])
        rows = _rows(data)
    shapes = {type(row) for row in rows} if isinstance(rows, list) else None
    names: list[str] | None = None
    if shapes == {dict}:
        names, columns = columns_of(rows)
    elif shapes == {list} and len(set(map(len, rows))) == 1:
        if is_known_header(top := list(map(str, rows[0])), options) or options.header:
            names, rows = top, rows[1:]
        columns = [column_of(cells) for cells in zip(*rows, strict=True)]
    else:
        raise ValueError(
            "it is JSON, but neither a node-link graph nor a list of edges; save it with "
            "NetworkX's node_link_data, or pandas' to_json(orient='records')"
        )
    return Table(names, columns, len(rows), lambda row: f"record {row + 1}")
