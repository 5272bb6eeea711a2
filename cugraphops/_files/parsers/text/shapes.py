"""Refusing text that has rows of cells, but is no plain list of edges."""

import re

import numpy as np

from ...options import Options
from ...tables.overlap import Overlaps
from ...tables.table import Table, looks_numeric
from .layout import Layout
from .lines import SPACES, Row

_ARROW = re.compile(r"<?[-=]+>?|[→←↔:]")
_AS_THEY_ARE = "or pass format='edgelist' if it belongs to the ids"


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
        closed = len(cells) <= 3 and last in ";," and first != last
        return split_brackets or closed or (first in (":", ",") and first != second)

    punctuated = [cells for cells in rows if is_punctuated(cells)]
    if 2 * len(punctuated) > len(rows) and not layout.header:
        raise ValueError(
            f"its rows have punctuation in their cells, as {punctuated[0][:4]} shows; remove it, "
            f"or save the graph as CSV with quoted names, {_AS_THEY_ARE}"
        )
    arrows = {cells[1] for cells in rows if len(cells) > 2 and _ARROW.fullmatch(cells[1])}
    if not options.picks_ends and all(cells[1] in arrows for cells in rows):
        source, target = (2, 0) if arrows <= {"<-", "<--", "←"} else (0, 2)
        both = ", and directed=False if it goes both ways" * bool(arrows & {"--", "-", "<->", "↔"})
        remedy = f"pass source={source} and target={target}{both}"
        raise ValueError(
            f"{' or '.join(map(repr, sorted(arrows)))} stands between its ends; "
            f"{remedy if len(arrows) == 1 else 'write a row with two ends for each direction'}"
        )


def refuse_other_lists(layout: Layout, table: Table, options: Options) -> None:
    """Refuse a file with no header that may start with counts, or list a node's neighbours."""
    if layout.header or not layout.edges or options.says_matrix:
        return
    if options.header is None and not options.takes_cells_as_they_are:
        _refuse_counts(layout.edges, table)
    if options.says_edge_list or len({len(row.cells) for row in layout.edges}) == 1:
        return
    rows = [row for row in layout.edges if "#" not in row.cells]
    widths = {len(row.cells): row.line for row in reversed(rows)}
    if (
        len(widths) < 2
        or max(widths) < 3
        or len(table.columns) < 3
        or any("" in r.cells for r in rows)
    ):
        return
    most, least = max(widths), min(widths)
    differ = f"line {widths[most]} has {most} cells and line {widths[least]} has {least}"
    if len({row.cells[0] for row in rows}) == len(rows):
        overlaps = Overlaps(table)
        shared = max(overlaps.of(0, 2).shared, overlaps.of(1, 2).shared)
        if (
            2 * shared >= overlaps.ids(2).size - 1
            and table.columns[2].holds == table.columns[0].holds
        ):
            raise ValueError(
                f"{differ}; pass format='adjlist' if each lists a node and its neighbours, and "
                "otherwise fill in the missing cells"
            )
    third_is_word = {len(row.cells) > 2 and not looks_numeric(row.cells[2]) for row in rows}
    if layout.delimiter == SPACES and len(third_is_word) > 1 and table.columns[0].holds == "words":
        raise ValueError(
            f"{differ}; quote the names that hold a space, or save the file with another "
            "delimiter, or pass format='adjlist' if each lists a node and its neighbours"
        )


def _refuse_counts(rows: list[Row], table: Table) -> None:
    (line, cells, _), following = rows[0], table.size - 1
    if (
        not following
        or not 2 <= len(cells) <= 3
        or not all(c.isdecimal() and len(c) < 19 for c in cells)
    ):
        return
    n, *counts = map(int, cells)
    is_metis = n == following and sum(len(row.cells) for row in rows[1:]) == 2 * counts[0]
    counts_edges = counts == [following] or counts == [n, following]
    counts_edges |= counts[0] == following and len(cells) != len(rows[1].cells)
    if not is_metis and not counts_edges:
        return
    ids = [column.labels[1:] for column in table.columns[:2]]
    if is_metis or all(each.dtype.kind == "i" and np.max(each) <= n for each in ids):
        metis = (
            "pass format='metis' if the other lines list each node's neighbours, else " * is_metis
        )
        raise ValueError(
            f"line {line} may count the nodes and edges; {metis}start it with '# ', or pass "
            "header=False if it is an edge"
        )
