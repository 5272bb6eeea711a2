"""What the opening comments of a SNAP or KONECT file declare."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from ...edge_list import Direction
from ...options import Options
from ...sizes import require_count
from ...tables.labels import distinct
from ...tables.overlap import Overlaps
from ...tables.table import Column, Table
from ...tables.values import numbers
from .layout import Layout

_SNAP_SIZES = re.compile(r"#\s*Nodes:\s*(?P<nodes>\d+)[\s,;]+Edges:\s*(?P<edges>\d+)", re.I)
_UNDIRECTED = re.compile(
    r"[#%]\s*(?:(?:this is an|an|(?:graph|network)? ?(?:type)?:)\s+)?"
    r"(?:undirected\b(?![:=\s]+(?:false|no|0)\b)|directed\s*[:=]\s*(?:false|no|0)\b)",
    re.I,
)
_KONECT_FORMAT = re.compile(r"%\s*(sym|asym|bip)\b\s*(\w*)")
_KONECT_SIZES = re.compile(r"%\s*(?P<edges>\d+)(?:\s+(?P<nodes>\d+)\s+\d+)?\s*$")


def as_declared(layout: Layout, table: Table, options: Options) -> Table:
    top = layout.edges[0].line if layout.edges else np.inf
    opening = {line: comment for line, comment in layout.comments.items() if line < top}
    konect = next(filter(None, map(_KONECT_FORMAT.match, opening.values())), None)
    shape, edges = konect.groups() if konect else ("", "")
    for line, comment in opening.items():
        if sizes := (_KONECT_SIZES if konect else _SNAP_SIZES).match(comment):
            require_count(int(sizes["edges"]), table.size, "edges", line)
            if sizes["nodes"] and shape != "bip":
                table.checks.append(_node_check(int(sizes["nodes"]), line))
        if said := _UNDIRECTED.match(comment):
            table.direction = Direction(True, said[0])
    if not konect:
        return table
    table.description["format"] = "KONECT edge list"
    is_bipartite = shape == "bip" and not options.picks_ends
    ids = Overlaps(table).ids
    if is_bipartite and not set(map(str, ids(0))).isdisjoint(map(str, ids(1))):
        cause = "it says '% bip', so each column numbers its own set of nodes"
        raise ValueError(f"{cause}; give the two sets different ids")
    if shape == "sym" or is_bipartite:
        parallel = edges.startswith(("multi", "positive"))
        table.direction = Direction(True, f"% {shape}", parallel)
    has_events = edges == "dynamic" and len(table.columns) > 2
    return _after_events(table, shape == "sym") if has_events else table


def _node_check(declared: int, line: int) -> Any:
    # A list of edges does not show isolated nodes, so it may have fewer than declared.
    return lambda _, ends: require_count(declared, max(ends.ids.size, declared), "nodes", line)


def _after_events(table: Table, symmetric: bool) -> Table:
    """The edges whose last event adds them, of rows that add (+1) or remove (-1) one at a time."""
    sign, *time = (numbers(table, c, "", "event", "write a number") for c in table.columns[2:4])
    tails, heads = (column.labels for column in table.columns[:2])
    ids, codes = distinct(tails, heads)
    ends = np.sort(codes.reshape(2, -1), axis=0) if symmetric else codes.reshape(2, -1)
    latest_first = np.argsort(time[0] if time else np.arange(table.size), kind="stable")[::-1]
    _, last = np.unique((ends[0] * len(ids) + ends[1])[latest_first], return_index=True)
    kept = np.sort(latest_first[last][sign[latest_first[last]] > 0])
    columns, nodes = [Column.of(tails[kept]), Column.of(heads[kept])], np.array(ids, object)
    left = replace(table, names=None, columns=columns, size=kept.size, nodes=Column.of(nodes))
    left.place = lambda row: table.place(int(kept[row]))
    return left
