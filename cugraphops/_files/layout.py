"""Telling a delimited file's comments, titles and header from its edges."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import NoReturn

from . import lines
from .columns import is_known_header, looks_numeric
from .lines import MOST_TITLES, SPACES, Row, has_numeric_ends
from .options import Options

_MARKS = "#%/"


@dataclass
class Layout:
    text: str  # With the comments emptied.
    delimiter: str
    comments: dict[int, str]
    titles: list[Row] = field(default_factory=list)
    header: Row | None = None
    edges: list[Row] = field(default_factory=list)  # The first few.
    header_is_sure: bool = False  # Or its absence is. If not, `doubts.settle` checks it.


def find_layout(text: str, options: Options, has_header: bool | None) -> Layout:
    """`has_header` is what the file's format says, if anything."""
    text, comments = lines.take_comments(text)
    layout = Layout(text, lines.find_delimiter(text, options), comments)
    _take_marked_comments(layout, options)
    rows = lines.sample(layout.text, layout.delimiter)
    known = [i for i, row in enumerate(rows[:MOST_TITLES]) if _names_columns(rows, i, options)]
    if options.header is not None:
        has_header = bool(options.header)
    elif known and (has_header is None or options.column_names):
        has_header = True
    by_format_alone = options.header is None and not has_header and 0 in known
    layout.header_is_sure = has_header is not None and not by_format_alone
    if known and has_header:
        layout.titles, (layout.header, *layout.edges) = rows[: known[0]], rows[known[0] :]
        return layout
    start = _count_titles(rows, layout.delimiter)
    titles, edges = layout.titles, layout.edges = rows[:start], rows[start:]
    if not edges or has_header is False:
        return layout
    if _looks_like_header(edges):
        layout.header = edges.pop(0)
    elif commented := _commented_header(layout, options):
        layout.header, layout.header_is_sure = commented, True
    elif has_header:
        # A header with more or fewer cells than the edges has been taken for a title.
        misfit = titles and has_numeric_ends(edges[0].cells)
        layout.header = titles.pop() if misfit else edges.pop(0)
    return layout


def _names_columns(rows: list[Row], index: int, options: Options) -> bool:
    """Whether a row is a known header, and not a title such as `Flights from Rome to Oslo`."""
    cells, later = rows[index].cells, rows[index + 1 :]
    too_wide = later and len(cells) > max(row.width for row in later) + 1
    return len(cells) > 1 and not too_wide and is_known_header(cells, options)


def _later(rows: list[Row]) -> list[Row]:
    """The rows far enough down to be edges."""
    start = min((len(rows) + 1) // 2, len(rows) - 1, MOST_TITLES)
    return [row for row in rows[start:] if len(row.cells) > 1]


def refuse_comment(line: int, content: str) -> NoReturn:
    raise ValueError(
        f"line {line}, {content[:60]!r}, may be a comment or an edge; put a space after the mark "
        "that starts a comment, or the id of an edge in quotes"
    )


def _take_marked_comments(layout: Layout, options: Options) -> None:
    """Decide whether lines such as `#note` and `%tmp,%x` are comments or edges."""
    text, delimiter = layout.text, layout.delimiter
    plain = [r for r in lines.sample(text, delimiter) if not re.match(lines.MARKED, r.cells[0])]
    later = _later(plain)
    numeric = bool(later) and all(has_numeric_ends(row.cells) for row in later)
    top = plain[0].line if plain else 1
    headers = (row.line for row in plain[:MOST_TITLES] if is_known_header(row.cells, options))
    header_line = next(headers, 0)
    gap = r"[ \t]" if delimiter == SPACES else re.escape(delimiter)

    @cache
    def starts_a_target(mark: str) -> bool:
        return bool(re.search(rf'(?m)^ *+(?:(?!{gap}).)++{gap} *+"?{mark}++\S', text))

    def is_comment(line: int, content: str) -> bool:
        cells = lines.split(content.lstrip(_MARKS), delimiter).cells
        if (
            len(cells) < 2
            or line < header_line
            or (line <= top and is_known_header(cells, options))
        ):
            return True
        if starts_a_target(content[0]):
            return False
        # Among numbers, `#7,8` is an edge switched off, but `#REF!,8` is a damaged one.
        damaged = delimiter != SPACES and looks_numeric(cells[1]) and not looks_numeric(cells[0])
        if not numeric or (damaged and line > top):
            refuse_comment(line, content)
        return True

    layout.text, comments = lines.take_lines(text, lines.MARKED, is_comment)
    layout.comments |= comments


def _count_titles(rows: list[Row], delimiter: str) -> int:
    """How many rows at the top cannot be edges or a header, going by the rows further down."""
    later = _later(rows)
    widths = {len(row.cells) for row in later}
    numeric = all(has_numeric_ends(row.cells) for row in later)

    def is_title(row: Row) -> bool:
        cells = row.cells
        if all(map(looks_numeric, " ".join(cells[:2]).split())):
            return False
        if len(cells) == 1:  # A spreadsheet pads a title, so that it is like an edge with one end.
            return row.width == 1 or numeric or " " in cells[0]
        if delimiter == SPACES and len(cells) > max(widths) + 1:
            return True
        wordy = not any(map(looks_numeric, cells[:1] if delimiter == SPACES else cells))
        return numeric and wordy and len(cells) not in widths

    top = rows[:MOST_TITLES] if later else []
    return next((count for count, row in enumerate(top) if not is_title(row)), 0)


def _commented_header(layout: Layout, options: Options) -> Row | None:
    """A last comment such as SNAP's `# FromNodeId ToNodeId`."""
    first = layout.edges[0]
    if line := max((line for line in layout.comments if line < first.line), default=0):
        row = lines.split(layout.comments[line].lstrip(_MARKS).lstrip(), layout.delimiter, line)
        fits = len(row.cells) == max(len(edge.cells) for edge in layout.edges)
        if fits and is_known_header(row.cells, options):
            return row
    return None


def _looks_like_header(rows: list[Row]) -> bool:
    """Whether the first row is all words, one of them above a column of numbers."""
    first, *rest = (row.cells for row in rows)
    if first[:3] == ["", "0", "1"]:  # As pandas names unnamed columns, beside its row numbers.
        return True
    below = ([row[i] for row in rest if len(row) > i and row[i]] for i in range(len(first)))
    return not any(map(looks_numeric, first)) and any(
        cells and all(map(looks_numeric, cells)) for cells in below
    )
