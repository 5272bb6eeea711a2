"""Holding the guesses about a file's first lines to its ids, once all of those are known."""

import re

import numpy as np

from .cells import Ends, Table
from .columns import looks_numeric
from .layout import Layout
from .lines import SPACES, Row, has_numeric_ends
from .options import ENDS, Options

_MOST_UNNAMED_NUMBERS = 4  # As KONECT has: two ends, a weight and a time.


def settle(
    layout: Layout, roles: dict[str, int], table: Table, ends: Ends, options: Options
) -> None:
    """Refuse a file in which a header may have become an edge, or an edge have been skipped."""
    if not layout.edges:
        return
    words = {name: node for node, name in enumerate(ends.ids)} if ends.ids.dtype == object else {}

    def ends_of(row: Row) -> list[str]:
        found = [row.cells[roles[role]] for role in ENDS if roles[role] < len(row.cells)]
        return found or row.cells[:1]

    def resembles_edge(row: Row) -> bool:
        named = (end in words and not looks_numeric(end) for end in ends_of(row))
        return has_numeric_ends(ends_of(row)) or any(named)

    if header := layout.header:
        tail, head = (words.get(end, -1) for end in (ends_of(header) * 2)[:2])
        if min(tail, head) >= 0 and (again := (ends.tails == tail) & (ends.heads == head)).any():
            remedy = "remove it, or pass header=False if both lines are edges"
            table.refuse(again, f"repeats the header of line {header.line}; {remedy}")
    for row in [] if options.header else layout.titles:
        if resembles_edge(row):
            raise _in_doubt(row, layout)
    if not layout.header_is_sure:
        if header and resembles_edge(header):
            raise _in_doubt(header, layout)
        if not header and not _first_is_edge(layout, ends_of(layout.edges[0]), ends):
            raise _in_doubt(layout.edges[0], layout)

    first, size = layout.edges[0].cells, ends.tails.size
    is_grid = len(first) == size > _MOST_UNNAMED_NUMBERS and all(map(looks_numeric, first))
    if is_grid and not options.picks_ends:
        raise ValueError(
            f"it holds a grid of {size} by {size} numbers, not a list of edges; give a matrix to "
            "Graph, or pick the ends with source= and target="
        )


def _first_is_edge(layout: Layout, names: list[str], ends: Ends) -> bool:
    first, *rest = (row.cells for row in layout.edges)
    if has_numeric_ends(names):
        return True
    recurring = [
        name
        for name, node in zip(names, (ends.tails[0], ends.heads[0]), strict=True)
        if np.count_nonzero(ends.tails == node) + np.count_nonzero(ends.heads == node) > 1
    ]
    if rest and all(map(has_numeric_ends, rest)):
        # In the title `Survey 12`, the number may well be an id too.
        return any(layout.delimiter != SPACES or not looks_numeric(name) for name in recurring)
    if recurring or any(map(looks_numeric, first)):
        return True
    # A header's cell does not come again in its column, not even with other digits.
    shapes = {(i, _shape(cell)) for row in rest for i, cell in enumerate(row)}
    return any((i, _shape(cell)) in shapes for i, cell in enumerate(first) if cell)


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def _in_doubt(row: Row, layout: Layout) -> ValueError:
    start = f"line {row.line}, {layout.delimiter.join(row.cells)[:60]!r}, may be"
    if row in layout.titles:
        return ValueError(
            f"{start} a title or an edge; start a title with '# ', or make an edge like the others "
            "and pass header=False"
        )
    return ValueError(
        f"{start} a header or an edge; pass header=True to skip it, or header=False to keep it"
    )
