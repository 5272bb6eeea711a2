"""Telling a delimited file's comments, titles and header from its edges."""

import re
from dataclasses import dataclass, field
from functools import cache

from . import lines
from .columns import is_known_header, looks_numeric
from .lines import SPACES, Row, has_numeric_ends
from .options import Options

_MOST_TITLES = 20


@dataclass
class Layout:
    text: str  # With the comments emptied.
    delimiter: str
    comments: dict[int, str]
    titles: list[Row] = field(default_factory=list)
    header: Row | None = None
    edges: list[Row] = field(default_factory=list)  # The first few.
    header_is_sure: bool = False  # Or its absence is.


def find_layout(text: str, options: Options, has_header: bool | None) -> Layout:
    text, comments = lines.take_comments(text)
    layout = Layout(text, lines.find_delimiter(text, options), comments)
    _take_marked_comments(layout, options)
    rows = lines.sample(layout.text, layout.delimiter)
    known = [i for i, row in enumerate(rows[:_MOST_TITLES]) if _names_columns(rows, i, options)]
    if options.header is not None:
        has_header = bool(options.header)
    elif known:
        has_header = True
    start = known[0] if known and has_header else _count_titles(rows, layout.delimiter, options)
    layout.titles, layout.edges = rows[:start], rows[start:]
    if not layout.edges:
        return layout
    if has_header is None and (commented := _commented_header(layout, options)):
        layout.header, layout.header_is_sure = commented, True
        return layout
    layout.header_is_sure = has_header is not None
    if _looks_like_header(layout.edges) if has_header is None else has_header:
        layout.header = layout.edges.pop(0)
    return layout


def _names_columns(rows: list[Row], index: int, options: Options) -> bool:
    """Whether a row is a known header, and not a title such as `Flights from Rome to Oslo`."""
    cells, later = rows[index].cells, rows[index + 1 :]
    too_wide = later and len(cells) > max(row.width for row in later) + 1
    return len(cells) > 1 and not too_wide and is_known_header(cells, options)


def _take_marked_comments(layout: Layout, options: Options) -> None:
    """Decide whether lines such as `#note` and `%tmp,%x` are comments or edges."""
    text, delimiter = layout.text, layout.delimiter
    rows = lines.sample(text, delimiter)
    plain = [row for row in rows if not re.match(lines.MARKED, row.cells[0])]
    later = plain[len(plain) // 2 :]
    numeric = bool(later) and all(has_numeric_ends(row.cells) for row in later)
    header_line = next(
        (r.line for r in plain[:_MOST_TITLES] if is_known_header(r.cells, options)), 0
    )
    gap = r"[ \t]" if delimiter == SPACES else re.escape(delimiter)

    @cache
    def starts_ids(mark: str) -> bool:
        return bool(re.search(rf'(?m)^ *+(?:(?!{gap}).)++{gap} *+"?{mark}\w', text))

    def is_comment(line: int, content: str) -> bool:
        content = content.strip()
        cells = next(lines.rows(content.replace('"', ""), delimiter)).cells
        if len(cells) > 1 and line > header_line and not is_known_header(cells, options):
            if starts_ids(content[0]):
                return False
            if not numeric:
                raise ValueError(
                    f"line {line}, {content[:60]!r}, may be a comment or an edge; put a space "
                    f"after the {content[0]} of a comment, or the id of an edge in quotes"
                )
        layout.comments[line] = content
        return True

    layout.text = lines.blank_lines(text, lines.MARKED, is_comment)


def _count_titles(rows: list[Row], delimiter: str, options: Options) -> int:
    """How many rows at the top cannot be edges or a header, going by the rows further down."""
    later = rows[len(rows) // 2 :] if len(rows) < 2 * _MOST_TITLES else rows[_MOST_TITLES:]
    later = [row for row in later if len(row.cells) > 1]
    widths = {len(row.cells) for row in later}
    numeric = all(has_numeric_ends(row.cells) for row in later)
    for count, row in enumerate(rows[:_MOST_TITLES] if later else []):
        first, n_cells = row.cells[0], len(row.cells)
        if all(map(looks_numeric, " ".join(row.cells[:2]).split())):
            is_title = False
        elif n_cells == 1:  # Spreadsheets pad a title, which then resembles an edge with no target.
            is_title = row.width == 1 or numeric or " " in first
        else:
            is_title = numeric and n_cells not in widths and not looks_numeric(first)
            is_title &= delimiter == SPACES or any(" " in cell for cell in row.cells[:2])
            is_title |= delimiter == SPACES and n_cells > max(widths) + 1
            is_title &= options.header is None or bool(options.header)
        if not is_title:
            return count
    return 0


def _commented_header(layout: Layout, options: Options) -> Row | None:
    """A last comment such as SNAP's `# FromNodeId ToNodeId`."""
    first = layout.edges[0]
    if line := max((line for line in layout.comments if line < first.line), default=0):
        for row in lines.rows(
            layout.comments[line].lstrip(" #%/").replace('"', ""), layout.delimiter
        ):
            fits = len(row.cells) == max(len(edge.cells) for edge in layout.edges)
            if fits and is_known_header(row.cells, options):
                return row._replace(line=line)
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
