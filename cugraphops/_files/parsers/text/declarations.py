"""What the opening comments of a SNAP or KONECT file declare."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from ...edge_list import Direction
from ...options import Options
from ...sizes import require_at_least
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
            require_at_least(int(sizes["edges"]), table.size, "edges", line)
            if sizes["nodes"] and shape != "bip":
                table.checks.append(_node_check(int(sizes["nodes"]), line))
        if said := _UNDIRECTED.match(comment):
            table.direction = Direction(True, said[0])
    if not konect:
        return table
    table.description["format"] = "KONECT edge list"
    if shape == "bip" and not options.picks_ends and _sides_share_ids(table):
        raise ValueError(
            "it says '% bip', so each column numbers its own set of nodes; give the two sets "
            "different ids"
        )
    if shape == "sym" or (shape == "bip" and not options.picks_ends):
        table.direction = Direction(
            True, f"% {shape}", parallel=edges.startswith(("multi", "positive"))
        )
    return (
        _after_events(table, shape == "sym")
        if edges == "dynamic" and len(table.columns) > 2
        else table
    )


def _node_check(declared: int, line: int) -> Any:
    # A list of edges does not show isolated nodes, so it may have fewer than declared.
    return lambda _, ends: require_at_least(declared, max(ends.ids.size, declared), "nodes", line)


def _sides_share_ids(table: Table) -> bool:
    overlaps = Overlaps(table)
    return not set(map(str, overlaps.ids(0))).isdisjoint(map(str, overlaps.ids(1)))


def _after_events(table: Table, symmetric: bool) -> Table:
    """The edges whose last event adds them, of rows that add (+1) or remove (-1) one at a time."""
    sign, *time = (numbers(table, c, "", "event", "write a number") for c in table.columns[2:4])
    tails, heads = (column.labels for column in table.columns[:2])
    ids, codes = distinct(tails, heads)
    ends = np.sort(codes.reshape(2, -1), axis=0) if symmetric else codes.reshape(2, -1)
    latest_first = np.argsort(time[0] if time else np.arange(table.size), kind="stable")[::-1]
    _, last = np.unique((ends[0] * len(ids) + ends[1])[latest_first], return_index=True)
    kept = np.sort(latest_first[last][sign[latest_first[last]] > 0])
    return replace(
        table,
        names=None,
        columns=[Column.of(tails[kept]), Column.of(heads[kept])],
        size=kept.size,
        place=lambda row: table.place(int(kept[row])),
        nodes=Column.of(np.array(ids, object)),
    )
