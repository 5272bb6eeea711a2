"""Refusing text that has rows of cells, but is no plain list of edges."""

import re

import numpy as np

from ...._base.messages import Option, PythonOnly, advice
from ...options import Options
from ...tables.table import Table, looks_numeric
from .layout import Layout
from .lines import SPACES

_ARROW = re.compile(r"<?[-=]+>?|[→←↔:]")
_LONG_ARROW = re.compile(r"(?:<?[-=]+>|<[-=]+|--|[→←↔])\Z")
_AS_THEY_ARE = advice("if it belongs to the ids, pass format='edgelist' and the delimiter=")


def refuse_punctuation(layout: Layout, options: Options) -> None:
    """Refuse rows such as `[1, 2],`, `1,2;`, `1: 2` and `a -> b`."""
    rows = [row.cells for row in layout.edges if len(row.cells) > 1]
    if not rows or options.takes_cells_as_they_are:
        return

    def depth(cell: str) -> int:
        return sum(map(cell.count, "([{")) - sum(map(cell.count, ")]}"))

    def is_punctuated(cells: list[str]) -> bool:
        first, second, last = cells[0][-1:], cells[1][-1:], cells[-1][-1:]
        split_brackets = depth(cells[0]) > 0 > min(map(depth, cells[1:]))
        marks = ";,." if looks_numeric(cells[-1][:-1]) else "" if layout.delimiter == "\t" else ";,"
        closed = len(cells) <= 3 and last in set(marks) and first != last
        return split_brackets or closed or (first in (":", ",") and first != second)

    punctuated = [cells for cells in rows if is_punctuated(cells)]
    if 2 * len(punctuated) > len(rows) and not layout.header:
        cause = f"its rows have punctuation in their cells, as {punctuated[0][:4]} shows"
        remedy = "remove it, or save the graph as CSV with quoted names"
        raise ValueError(f"{cause}; {remedy}; " + _AS_THEY_ARE)
    if not options.picks_ends:
        _refuse_arrows(rows, layout.delimiter == SPACES)


def _refuse_arrows(rows: list[list[str]], spaced: bool) -> None:
    """Between spaces, names of several words put the arrow further right."""
    second = [cells[1] for cells in rows if len(cells) > 2 and _ARROW.fullmatch(cells[1])]
    later = [cell for cells in rows for cell in cells[1:-1] if spaced and _LONG_ARROW.match(cell)]
    if len(second) < len(rows) and 2 * len(later) <= len(rows):
        return
    arrow, *others = arrows = sorted({*second, *later})
    cause = f"{' or '.join(map(repr, arrows))} stands between its ends; "
    if others:
        raise ValueError(cause + "write a row with two ends for each direction")
    left, right = ("target", "source") if arrow in ("<-", "<--", "←") else ("source", "target")
    remedy = "pass " + Option(left, 0) + " and " + Option(right, 2)
    if len(second) < len(rows) or len(set(map(len, rows))) > 1:
        # On a command line, the comma would be copied with the delimiter.
        remedy = "remove any lines without it, and pass " + Option("delimiter", arrow)
        remedy += PythonOnly(",") + (" " + Option(left, 0) + " and " + Option(right, 1))
    if arrow in ("--", "-", "<->", "↔"):
        remedy += advice(", and directed=False if it goes both ways")
    raise ValueError(cause + remedy)


def refuse_ragged(layout: Layout, options: Options) -> None:
    """Refuse rows of several widths that may list a node's neighbours, or split a name."""
    rows = [row for row in (*layout.titles, *layout.edges) if "#" not in row.cells]
    lines = {len(row.cells): row.line for row in reversed(rows)}
    if layout.header or options.says_edge_list or options.says_matrix or len(lines) < 2:
        return
    most, least = max(lines), min(lines)
    differ = f"line {lines[most]} has {most} cells and line {lines[least]} has {least}"
    neighbours = advice("pass format='adjlist' if each line lists a node and its neighbours")
    nodes = {cell for row in rows for cell in row.cells[:2]}
    extra = [cell for row in rows for cell in row.cells[2:]]
    integers = all(cell.isdecimal() for row in rows for cell in row.cells)
    are_nodes = 2 * sum(cell in nodes for cell in extra) >= len(extra) > 0
    a_row_for_each_node = len({row.cells[0] for row in rows}) == len(rows)
    if a_row_for_each_node and (are_nodes or (integers and len(lines) > 2)):
        raise ValueError(f"{differ}; " + neighbours + ", and otherwise fill in the missing cells")
    edges = [row.cells for row in layout.edges if len(row.cells) > 1 and "#" not in row.cells]
    third_is_word = {len(cells) > 2 and not looks_numeric(cells[2]) for cells in edges}
    if layout.delimiter == SPACES and len(third_is_word) > 1 and not looks_numeric(edges[-1][0]):
        remedy = "quote the names that hold a space, save the file with another delimiter"
        raise ValueError(f"{differ}; {remedy}, or " + neighbours)


def refuse_counts(layout: Layout, table: Table, options: Options) -> None:
    """Refuse a first line such as `9 2`, above 2 edges among ids up to 9."""
    rows = layout.edges
    if layout.header or options.header is not None or options.format or not rows:
        return
    (line, cells, _), following = rows[0], table.size - 1
    are_counts = 2 <= len(cells) <= 3 and all(c.isdecimal() and len(c) < 19 for c in cells)
    if not following or not are_counts:
        return
    n, *counts = map(int, cells)
    is_metis = n == following and sum(len(row.cells) for row in rows[1:]) == 2 * counts[0]
    counts_edges = counts == [following] or counts == [n, following]
    counts_edges |= counts[0] == following and len(cells) != len(rows[1].cells)
    if not is_metis and not counts_edges:
        return
    ids = [column.labels[1:] for column in table.columns[:2]]
    if is_metis or all(each.dtype.kind == "i" and np.max(each) <= n for each in ids):
        metis = advice("pass format='metis' if the other lines list each node's neighbours, else ")
        remedy = advice("start it with '# ', or pass header=False if it is an edge")
        cause = f"line {line} may count the nodes and edges; "
        raise ValueError(cause + (metis + remedy if is_metis else remedy))
