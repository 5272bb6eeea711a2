"""Telling a delimited file's titles and header from its edges."""

import re
from dataclasses import dataclass, field

from ...options import Options
from ...tables.names import is_known_header, named_pairs
from ...tables.table import SAMPLE_ROWS, is_gap, looks_numeric
from . import comments, lines
from .comments import Comments
from .lines import MOST_TITLES, SPACES, Row, has_numeric_ends


@dataclass
class Layout:
    text: str  # With the comments emptied.
    delimiter: str
    comments: Comments
    titles: list[Row] = field(default_factory=list)
    header: Row | None = None
    edges: list[Row] = field(default_factory=list)  # The first few.
    header_is_sure: bool = False  # Or its absence is. If not, `ambiguities.settle` checks it.

    def start_of(self, line: int) -> int:
        start = 0
        for _ in range(line - 1):
            start = self.text.index("\n", start) + 1
        return start


def find_layout(text: str, options: Options, has_header: bool | None) -> Layout:
    """`has_header` is what the file's format says, if anything."""
    text, plain = comments.take_plain(text)
    if options.delimiter is None:
        delimiter = lines.find_delimiter(text, options)
    else:
        text, delimiter = lines.with_one_character(text, options.delimiter)
    text, marked = comments.take_marked(text, delimiter, options)
    layout = Layout(text, delimiter, plain | marked)
    _find_header(layout, options, has_header)
    if (header := layout.header) and _has_row_names(layout, header, layout.edges):
        layout.header = Row(header.line, ["", *header.cells], len(header.cells) + 1)
    return layout


def _find_header(layout: Layout, options: Options, has_header: bool | None) -> None:
    rows = lines.sample(layout.text, layout.delimiter)
    known = [i for i, row in enumerate(rows[:MOST_TITLES]) if _names_columns(rows, i, options)]
    if options.header is not None:
        has_header = bool(options.header)
    elif known and (has_header is None or options.column_names):
        has_header = True
    by_format_alone = options.header is None and not has_header and 0 in known
    layout.header_is_sure = has_header is not None and not by_format_alone
    if has_header is not False and not known:
        tops = range(min(len(rows) - 1, MOST_TITLES))
        known = [i for i in tops if _labels_columns(layout, rows[i], rows[i + 1 :], options)][:1]
        has_header = has_header or bool(known) or None
        layout.header_is_sure |= bool(known)
    if known and has_header:
        layout.titles, (layout.header, *layout.edges) = rows[: known[0]], rows[known[0] :]
        return
    start = _count_titles(rows, layout.delimiter)
    titles, edges = layout.titles, layout.edges = rows[:start], rows[start:]
    if not edges or has_header is False:
        return
    above = max((line for line in layout.comments if line < edges[0].line), default=0)
    comment = layout.comments.get(above)
    if _looks_like_header(edges):
        layout.header = edges.pop(0)
    elif comment and (row := comments.as_header(above, comment, edges, layout.delimiter, options)):
        layout.header, layout.header_is_sure = row, True
    elif titles and _is_wide_header(titles[-1], edges, layout.delimiter):
        layout.header = titles.pop()
    elif has_header:
        # A header with more or fewer cells than the edges has been taken for a title.
        misfit = titles and has_numeric_ends(edges[0].cells)
        layout.header = titles.pop() if misfit else edges.pop(0)


def _names_columns(rows: list[Row], index: int, options: Options) -> bool:
    """Whether a row is a known header, and not a title such as `Flights from Rome to Oslo`."""
    cells, later = rows[index].cells, rows[index + 1 :]
    too_wide = later and len(cells) > max(row.width for row in later) + 1
    return len(cells) > 1 and not too_wide and is_known_header(cells, options)


def _labels_columns(layout: Layout, row: Row, later: list[Row], options: Options) -> bool:
    """Whether a row stands above row names, or labels a matrix."""
    corner, *labels = row.cells
    if _has_row_names(layout, row, later):
        return True
    if looks_numeric(corner) or (corner and is_gap(corner)) or len(labels) < 2:
        return False
    if options.says_matrix:
        is_row = corner and not looks_numeric(later[0].cells[0]) and all(map(looks_numeric, labels))
        return row.width == later[0].width and not is_row
    sides = [each.cells[0] for each in later if each.width == row.width]
    entries = (cell for each in later for cell in each.cells[1:] if not is_gap(cell))
    labelled = len(set(sides)) == len(sides) > 1 and sides == labels[: SAMPLE_ROWS - 1]
    return labelled and all(map(looks_numeric, entries))


def _has_row_names(layout: Layout, header: Row, later: list[Row]) -> bool:
    """Whether each row starts with a name that has no cell in the header, as R writes them."""
    width, sides = len(header.cells) + 1, [row.cells[0] for row in later]
    if width < 3 or {row.width for row in later} != {width} or len(set(sides)) < len(sides):
        return False
    if sides == header.cells[: SAMPLE_ROWS - 1]:
        return True
    if any(map(looks_numeric, header.cells)):
        return False
    # R quotes a row's name, and no number.
    quoted = re.compile(r'"\d+".(?!"[-\d.]+")').match(layout.text, layout.start_of(later[0].line))
    counted = any(sides == [str(first + i) for i in range(len(sides))] for first in (0, 1))
    words = not any(looks_numeric(cell) for row in later for cell in row.cells[1:3])
    tails, heads = ({cell for row in later for cell in row.cells[i : i + 1]} for i in (1, 2))
    return bool(quoted or (counted and words and tails & heads))


def _count_titles(rows: list[Row], delimiter: str) -> int:
    """How many rows at the top cannot be edges or a header, going by the rows further down."""
    later = lines.later(rows)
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


def _is_wide_header(row: Row, edges: list[Row], delimiter: str) -> bool:
    """Whether a row that seemed a title names more columns than the edges fill."""
    filled = max(len(edge.cells) for edge in edges)
    if delimiter == SPACES:  # Which split any title.
        return len(row.cells) == filled + 1 and bool(named_pairs(row.cells))
    return len(row.cells) > filled


def _looks_like_header(rows: list[Row]) -> bool:
    """Whether the first row is all words, one of them above a column of numbers."""
    first, *rest = (row.cells for row in rows)
    if first[:3] in (["", "0", "1"], ["", "", "0"]):  # As pandas names unnamed columns.
        return True
    columns = ([row[i] for row in rest if len(row) > i] for i in range(len(first)))
    below = ([cell for cell in column if not is_gap(cell)] for column in columns)
    has_numbers = any(cells and all(map(looks_numeric, cells)) for cells in below)
    return has_numbers and not any(map(looks_numeric, first))
