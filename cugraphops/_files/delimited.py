"""Edge lists as delimited text: CSV, TSV, SNAP, KONECT and Datalog facts."""

import re

from .._graph import Graph
from . import columns, doubts
from .body import Body
from .declared import require_count
from .ends import number_ends
from .layout import Layout, find_layout
from .lines import DELIMITERS
from .options import Description, Options
from .table import Table
from .values import build_graph

_SNAP_SIZES = re.compile(r"#\s*Nodes:\s*(?P<nodes>\d+)[\s,;]+Edges:\s*(?P<edges>\d+)", re.I)
_KONECT_FORMAT = re.compile(r"%\s*(sym|asym|bip)\b")
_KONECT_SIZES = re.compile(r"%\s*(?P<edges>\d+)(?:\s+(?P<nodes>\d+)\s+\d+)?\s*$")
_NO_EDGES = "it holds no edges; write a line for each, with its two ends"


def read_delimited(
    text: str, options: Options, has_header: bool | None
) -> tuple[Graph, Description]:
    layout = find_layout(text, options, has_header)
    konect = next((m[1] for m in map(_KONECT_FORMAT.match, layout.comments.values()) if m), None)
    if konect == "bip" and not options.picks_ends:
        raise ValueError(
            "it says '% bip', so each column numbers its own set of nodes; give the sets "
            "different ids, and pass source=0 and target=1"
        )
    if not layout.edges:
        _check_sizes(layout, konect, 0, 0)
        if not layout.header:
            raise ValueError(_NO_EDGES)
    body = Body(layout, options)
    roles = columns.choose(body.names, body.width, [row.cells for row in layout.edges], options)
    table = Table(body.read(roles), body.place)
    ends = number_ends(table)
    if layout.edges and not ends.tails.size:  # Its rows are all white space and quotes.
        raise ValueError(_NO_EDGES)
    doubts.settle(layout, roles, table, ends, options)
    _check_sizes(layout, konect, ends.ids.size, ends.tails.size)
    graph, used, how = build_graph(table, ends, options, "% sym" if konect == "sym" else None)
    skipped = {*layout.comments, *(row.line for row in layout.titles)}
    skipped.discard(layout.header.line if layout.header else 0)
    return graph, {
        "format": "KONECT edge list" if konect else "edge list",
        "delimiter": DELIMITERS[layout.delimiter],
        "header": f"line {layout.header.line}" if layout.header else "none",
        "skipped lines": _briefly(sorted(skipped)),
        **columns.describe({role: roles[role] for role in used}, body.names),
        **how,
    }


def _check_sizes(layout: Layout, konect: str | None, n_nodes: int, n_edges: int) -> None:
    """Hold a SNAP or KONECT file to the sizes in its opening comments."""
    pattern = _KONECT_SIZES if konect else _SNAP_SIZES
    for line, comment in layout.comments.items():
        if (not layout.edges or line < layout.edges[0].line) and (sizes := pattern.match(comment)):
            require_count(int(sizes["edges"]), n_edges, "edges", line)
            # A list of edges does not show isolated nodes, so it may have fewer than declared.
            if sizes["nodes"] and konect != "bip" and n_nodes > int(sizes["nodes"]):
                require_count(int(sizes["nodes"]), n_nodes, "nodes", line)


def _briefly(lines: list[int]) -> str:
    more = f" and {len(lines) - 8:,} more" if len(lines) > 8 else ""
    return ", ".join(map(str, lines[:8])) + more or "none"
