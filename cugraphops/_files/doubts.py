"""Holding the guesses about a file's first lines to its ids, once all of those are known."""

import re
from typing import NoReturn

import numpy as np

from .columns import looks_numeric
from .ends import PLAIN_INTEGER, Ends
from .layout import Layout, refuse_comment
from .lines import SPACES, Row, has_numeric_ends
from .options import ENDS, Options
from .table import Table

_MOST_UNNAMED_NUMBERS = 4  # As KONECT has: two ends, a weight and a time.
_WHOLE_FLOAT = re.compile(r"-?\d+\.0+|-?\d(?:\.\d+)?e\+?\d+", re.IGNORECASE)
_HEADER_OR_EDGE = (
    "may be a header or an edge; pass header=True to skip it or header=False to keep it, and "
    "start a title with '# '"
)
_TITLE_OR_EDGE = (
    "may be a title or an edge; start a title with '# ', or make an edge like the others and pass "
    "header=False"
)


def settle(
    layout: Layout, roles: dict[str, int], table: Table, ends: Ends, options: Options
) -> None:
    """Refuse a file in which other text may have become an edge, or an edge have been skipped."""
    if not layout.edges:
        return
    header = layout.header
    ids = enumerate(ends.ids.tolist() if ends.ids.dtype == object else [])
    words = {name: node for node, name in ids if not looks_numeric(str(name))}

    def ends_of(row: Row) -> list[str]:
        found = [row.cells[roles[role]] for role in ENDS if roles[role] < len(row.cells)]
        return found or row.cells[:1]

    def resembles_edge(row: Row) -> bool:
        return has_numeric_ends(ends_of(row)) or not words.keys().isdisjoint(ends_of(row))

    def refuse(row: Row, doubt: str) -> NoReturn:
        raise ValueError(f"line {row.line}, {layout.delimiter.join(row.cells)[:60]!r}, {doubt}")

    if header and len(nodes := [words[end] for end in ends_of(header) if end in words]) == 2:
        again = (ends.tails == nodes[0]) & (ends.heads == nodes[1])
        if again.any():
            remedy = "remove it, or pass header=False if both lines are edges"
            table.refuse(again, f"repeats the header of line {header.line}; {remedy}")
    for title in [] if options.header else layout.titles:
        leads_to_header = (
            header
            and len(title.cells) == len(header.cells)
            and (title.cells[-1] in header.cells or resembles_edge(header))
        )
        if leads_to_header or resembles_edge(title):
            refuse(title, _TITLE_OR_EDGE)
    if layout.delimiter == "\t" and words:
        _refuse_bare_marks(layout)
    if not layout.header_is_sure:
        first = header or layout.edges[0]
        if resembles_edge(first) if header else not _first_is_edge(layout, ends_of(first), ends):
            refuse(first, _HEADER_OR_EDGE)
    if not options.picks_ends:
        _refuse_grid(layout.edges[0], ends)
        if 0 < len(words) <= 2 < ends.ids.size:
            _refuse_remark(table, ends, list(words.values()))
        if ends.ids.dtype == object and not words:
            _refuse_floats(ends)


def _first_is_edge(layout: Layout, names: list[str], ends: Ends) -> bool:
    first, *rest = (row.cells for row in layout.edges)
    rest_is_numeric = all(map(has_numeric_ends, rest))
    if has_numeric_ends(names) and (rest_is_numeric or not _counts_columns(names)):
        return True
    # A header has no numbers, but a title split at its spaces may, as in `Survey 12`.
    numbers_tell = layout.delimiter != SPACES or not rest
    for name, node in zip(names, (ends.tails[0], ends.heads[0]), strict=True):
        uses = np.count_nonzero(ends.tails == node) + np.count_nonzero(ends.heads == node)
        if uses > 1 and (numbers_tell or not looks_numeric(name)):
            return True
    if (rest and rest_is_numeric) or _counts_columns(names):
        return False
    # A header's cell does not come again in its column, not even with other digits.
    shapes = {(i, _shape(cell)) for row in rest for i, cell in enumerate(row)}
    return any(
        numbers_tell if looks_numeric(cell) else (i, _shape(cell)) in shapes
        for i, cell in enumerate(first)
        if cell
    )


def _counts_columns(names: list[str]) -> bool:
    """Whether two names are like `gene1,gene2`, or the `0,1` that pandas writes for want of any."""
    stem = names[0][:-1]
    return names == ["0", "1"] or (stem[:1].isalpha() and names == [f"{stem}1", f"{stem}2"])


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def _refuse_grid(first: Row, ends: Ends) -> None:
    size = ends.tails.size
    if len(first.cells) == size > _MOST_UNNAMED_NUMBERS and all(map(looks_numeric, first.cells)):
        raise ValueError(
            f"it holds a grid of {size} by {size} numbers, not a list of edges; give a matrix to "
            "Graph, or pick the ends with source= and target="
        )


def _refuse_remark(table: Table, ends: Ends, words: list[int]) -> None:
    """Refuse a line such as `(5 rows)` or `-,-`, if it alone holds the ids that are no numbers."""
    tails, heads = np.isin(ends.tails, words), np.isin(ends.heads, words)
    if np.count_nonzero(tails | heads) == 1 and np.array_equal(tails, heads):
        table.refuse(
            tails,
            "has words where all other lines have numbers; start a note with '# ', or keep it as "
            "an edge by picking the ends with source= and target=",
        )


def _refuse_bare_marks(layout: Layout) -> None:
    """An operator such as `%` or `//` may be an id, and a tab then follows it as in a comment."""
    top = layout.header or layout.edges[0]
    for line, comment in layout.comments.items():
        if line > top.line and re.match(r"(?:[#%]|//)\t", comment):
            refuse_comment(line, comment)


def _refuse_floats(ends: Ends) -> None:
    """Refuse integers that one column has as floats, since `7.0` and `7` would be two nodes."""

    def all_match(pattern: re.Pattern[str], column: np.ndarray) -> bool:
        return all(pattern.fullmatch(str(ends.ids[node])) for node in column)

    for floats, integers in ((ends.tails, ends.heads), (ends.heads, ends.tails)):
        if all_match(_WHOLE_FLOAT, floats) and all_match(PLAIN_INTEGER, integers):
            raise ValueError(
                f"one end's ids are written like {ends.ids[floats[0]]} and the other's like "
                f"{ends.ids[integers[0]]}; write both as integers, or keep them apart by picking "
                "the ends with source= and target="
            )
