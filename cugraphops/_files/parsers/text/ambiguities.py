"""Holding the guesses about a file's header, titles and comments to its ids, once all are known."""

import re
from itertools import islice
from typing import NoReturn

import numpy as np

from ...._base.messages import advice
from ...options import ENDS, Options
from ...tables.ids import Ends
from ...tables.table import looks_numeric
from . import lines
from .comments import MARKS, refuse_comment
from .layout import Layout
from .lines import SPACES, Row, has_numeric_ends

_HEADER_OR_EDGE = advice(
    "may be a header or an edge; pass header=True to skip it or header=False to keep it, and "
    "start a title with '# '"
)
_TITLE_OR_EDGE = advice(
    "may be a title or an edge; start a title with '# ', or make an edge like the others and pass "
    "header=False"
)


def settle(layout: Layout, options: Options, roles: dict[str, int], ends: Ends) -> None:
    """Refuse a file in which other text may have become an edge, or an edge have been skipped."""
    if not layout.edges:
        return
    header = layout.header
    ids = enumerate(ends.ids.tolist() if ends.are_text else [])
    some_words = list(islice((node for node, name in ids if not looks_numeric(name)), 3))

    def is_word(cell: str) -> bool:
        return not looks_numeric(cell) and ends.node(cell) is not None

    def ends_of(row: Row) -> list[str]:
        found = [row.cells[roles[role]] for role in ENDS if roles[role] < len(row.cells)]
        return found or row.cells[:1]

    def resembles_edge(row: Row) -> bool:
        return has_numeric_ends(ends_of(row)) or any(map(is_word, ends_of(row)))

    def leads_to(title: Row, header: Row) -> bool:
        as_wide = len(title.cells) == len(header.cells)
        return as_wide and (title.cells[-1] in header.cells or resembles_edge(header))

    def refuse(row: Row, fault: str) -> NoReturn:
        raise ValueError(f"line {row.line}, {layout.delimiter.join(row.cells)[:60]!r}, " + fault)

    if header and len(nodes := [ends.node(end) for end in ends_of(header) if is_word(end)]) == 2:
        again = (ends.tails == nodes[0]) & (ends.heads == nodes[1])
        if again.any():
            remedy = advice("remove it, or pass header=False if both lines are edges")
            ends.refuse(again, f"repeats the header of line {header.line}; " + remedy)
    for title in [] if options.header else layout.titles:
        if resembles_edge(title) or (header and leads_to(title, header)):
            refuse(title, _TITLE_OR_EDGE)
    if some_words and 0 in (roles[role] for role in ENDS):
        _refuse_edges_as_comments(layout, max(roles[role] for role in ENDS), ends)
    if not layout.header_is_sure:
        # Above integer ids, the `0,1` that pandas writes beside its row numbers is no edge.
        if header and header.cells[0] and resembles_edge(header):
            refuse(header, _HEADER_OR_EDGE)
        if not header and not _first_is_edge(layout, list(map(ends_of, layout.edges)), ends):
            refuse(layout.edges[0], _HEADER_OR_EDGE)
    if ends.are_text and not options.takes_cells_as_they_are:
        _refuse_unquoted_gap(layout.text, ends)
    if not options.says_edge_list and 0 < len(some_words) <= 2 < ends.ids.size:
        _refuse_remark(ends, some_words)


def _first_is_edge(layout: Layout, pairs: list[list[str]], ends: Ends) -> bool:
    first, *rest = (row.cells for row in layout.edges)
    names, rest_is_numeric = pairs[0], all(map(has_numeric_ends, pairs[1:]))
    if rest and _numbers_unlike_columns(first, rest):
        return False
    if has_numeric_ends(names) and (rest_is_numeric or not _counts_columns(names)):
        return True
    # A header has no numbers, but a title split at its spaces may, as in `Survey 12`.
    numbers_tell = layout.delimiter != SPACES or not rest
    if any(ends.uses(name) > 1 and (numbers_tell or not looks_numeric(name)) for name in names):
        return True
    if (rest and rest_is_numeric) or _counts_columns(names):
        return False
    # A header's cell does not come again in its column, not even with other digits.
    shapes = {(i, _shape(cell)) for row in rest for i, cell in enumerate(row)}
    filled = ((i, cell) for i, cell in enumerate(first) if cell)
    return any(numbers_tell if looks_numeric(c) else (i, _shape(c)) in shapes for i, c in filled)


def _numbers_unlike_columns(first: list[str], rest: list[list[str]]) -> bool:
    """Whether a row is the `0,1,2` that pandas writes, above a column that has no such integer."""
    if len(first) < 3 or len(rest) < 2 or first != list(map(str, range(len(first)))):
        return False
    return any(not any(cell.isdecimal() for cell in cells) for cells in zip(*rest, strict=False))


def _counts_columns(names: list[str]) -> bool:
    """Whether two names are like `gene1,gene2`, or the `0,1` that pandas writes for want of any."""
    stem = names[0][:-1]
    return names == ["0", "1"] or (stem[:1].isalpha() and names == [f"{stem}1", f"{stem}2"])


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def _refuse_unquoted_gap(text: str, ends: Ends) -> None:
    """R quotes every name, and writes a missing one as a bare `NA`."""
    if (gap := ends.node("NA")) is not None and '"NA"' not in text:
        others = [name for name in ends.ids[:4] if name != "NA"]
        if all(f'"{name}"' in text for name in others):
            fault = "has NA for an end; fill it in, remove it, or quote it if it is a name"
            ends.refuse((ends.tails == gap) | (ends.heads == gap), fault)


def _refuse_remark(ends: Ends, words: list[int]) -> None:
    """Refuse a line such as `(5 rows)` or `-,-`, if it alone holds the ids that are no numbers."""
    tails, heads = np.isin(ends.tails, words), np.isin(ends.heads, words)
    if np.count_nonzero(tails | heads) == 1 and np.array_equal(tails, heads):
        fault = "has words where all other lines have numbers; start a note with '# ', or "
        remedy = advice("keep it as an edge by picking the ends with source= and target=")
        ends.refuse(tails, fault + remedy)


def _refuse_edges_as_comments(layout: Layout, other_end: int, ends: Ends) -> None:
    """An id may be an operator such as `%`, or start like a comment, as `# of users` does."""
    top, widths = layout.header or layout.edges[0], {len(row.cells) for row in layout.edges}
    for line, comment in layout.comments.items():
        cells = lines.split(comment, layout.delimiter).cells
        above_header = layout.header and line <= top.line
        if above_header or len(cells) not in widths or len(cells) <= other_end:
            continue
        switched_off = ends.node(unmarked := cells[0].lstrip(MARKS).strip()) is not None
        leads_to_node = ends.node(cells[other_end]) is not None and not switched_off
        # Prose has a space after its commas.
        like_a_row = not unmarked or not (switched_off or f"{layout.delimiter} " in comment)
        like_an_edge = leads_to_node or (like_a_row and line > top.line)
        if (like_an_edge and layout.delimiter != SPACES) or ends.node(cells[0]) is not None:
            refuse_comment(line, comment)
