"""TNTP, the format of the Transportation Networks for Research."""

import re

from ..content import File
from ..options import Options
from ..sizes import line_at, require_count, require_room
from ..tables.table import Table
from . import malformed
from .records import column_of

_COLUMNS = "init_node term_node capacity length free_flow_time b power speed toll link_type"
_ROLES = {"source": 0, "target": 1, "weight": 4}


def parse(file: File, options: Options) -> Table:
    head, end, body = file.text.partition("<END OF METADATA>")
    nodes, links = (re.search(rf"<NUMBER OF {what}>\s*(\d+)", head) for what in ("NODES", "LINKS"))
    if not end or not nodes or not links:
        raise malformed("TNTP network", "its metadata lack the numbers of nodes and links")
    require_room(n := int(nodes[1]), int(links[1]))
    lines = enumerate(body.split("\n"), line_at(head, len(head)))
    rows = [(i, cells) for i, line in lines if (cells := re.split("[~;]", line)[0].split())]
    require_count(int(links[1]), len(rows), "links", line_at(head, links.start()))
    names = _COLUMNS.split()[: len(rows[0][1]) if rows else None]
    for number, cells in rows:
        if len(cells) < max(len(names), 5) or not (cells[0] + cells[1]).isdecimal():
            raise malformed("TNTP network", f"line {number} is no link")
    columns = [column_of(cells[i] for _, cells in rows) for i in range(len(names))]
    table = Table(names, columns, len(rows), lambda row: f"line {rows[row][0]}", roles=_ROLES)
    # Some networks number their nodes with gaps.
    from_one = all(1 <= int(end) <= n for _, cells in rows for end in cells[:2])
    table.nodes = column_of(range(1, n + 1) if from_one else ())
    return table
