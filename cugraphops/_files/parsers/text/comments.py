"""Telling a delimited file's comments from its edges."""

import re
from collections.abc import Callable
from functools import cache
from typing import NoReturn

from ...options import Options
from ...tables.names import is_detail, is_known_header, named_pairs
from ...tables.table import looks_numeric
from . import lines
from .lines import MARKED, MOST_TITLES, QUOTED, SPACES, Row, has_numeric_ends

MARKS = "#%/"
# A mark and a space, the same as a spreadsheet quotes it, or Excel's hint at the delimiter.
_COMMENT = r'[ \t]*(?:[#%](?![^\s#%])|///?(?!\S)).*|"[#%] [^"\n]*"[,;\t]*$|\Asep=.$'

Comments = dict[int, str]  # By line.


def _take(text: str, pattern: str, goes: Callable[[int, str], bool]) -> tuple[str, Comments]:
    """Empty the marked lines that match `pattern` and that `goes` accepts, and list them."""
    taken: Comments = {}
    line, counted = 1, 0

    def replacement(match: re.Match[str]) -> str:
        nonlocal line, counted
        if match[1] is None:
            return match[0]
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        if not goes(line, match[1].strip()):
            return match[0]
        taken[line] = match[1].strip()
        return ""

    last_mark = max(map(text.rfind, MARKS))  # Most files have comments only at the top.
    end = text.find("\n", max(last_mark, 0)) + 1 or len(text)
    top = re.sub(f"^({pattern})|{QUOTED}", replacement, text[:end], flags=re.MULTILINE)
    # `top + text[end:]` would copy a long text twice.
    return text.replace(text[:end], top, 1) if taken else text, taken


def take_plain(text: str) -> tuple[str, Comments]:
    """The text with the lines emptied that start with a mark and a space, and those lines."""
    return _take(text, _COMMENT, lambda line, content: True)


def refuse_comment(line: int, content: str) -> NoReturn:
    remedy = "remove it if it is a comment, or put the id of an edge in quotes"
    raise ValueError(f"line {line}, {content[:60]!r}, may be a comment or an edge; {remedy}")


def as_header(
    line: int, comment: str, edges: list[Row], delimiter: str, options: Options
) -> Row | None:
    """A comment such as SNAP's `# FromNodeId ToNodeId` or STRING's `#node1 node2 score`."""
    row = lines.split(comment.lstrip(MARKS).lstrip(), delimiter, line)
    widths = (max(len(edge.cells) for edge in edges), max(edge.width for edge in edges))
    if len(row.cells) not in widths:
        return None
    if is_known_header(row.cells, options):
        return row
    if any(looks_numeric(cell) or cell.startswith(tuple(MARKS)) for cell in row.cells):
        return None
    pairs = named_pairs(row.cells)
    if not re.match(MARKED, comment):  # It may be prose, so it counts only where it matters.
        matters = pairs and (pairs[0][:2] != (0, 1) or any(map(is_detail, row.cells[2:3])))
        return row if matters else None
    over_numbers = delimiter != SPACES and any(map(looks_numeric, edges[0].cells))
    return row if pairs or over_numbers or options.header else None


def take_marked(text: str, delimiter: str, options: Options) -> tuple[str, Comments]:
    """Decide whether lines such as `#note` and `%tmp,%x` are comments or edges."""
    plain = [row for row in lines.sample(text, delimiter) if not re.match(MARKED, row.cells[0])]
    later = lines.later(plain)
    numeric = bool(later) and all(has_numeric_ends(row.cells) for row in later)
    top = plain[0].line if plain else 1
    headers = (row.line for row in plain[:MOST_TITLES] if is_known_header(row.cells, options))
    header_line = next(headers, 0)
    gap = r" \t" if delimiter == SPACES else re.escape(delimiter)

    @cache
    def starts_a_target(mark: str) -> bool:
        return bool(re.search(rf'(?m)^ *[^ {gap}\n][^{gap}\n]*[{gap}] *"?{mark}+[^\s{mark}]', text))

    def is_comment(line: int, content: str) -> bool:
        cells = lines.split(content.lstrip(MARKS), delimiter).cells
        is_header = line <= top and is_known_header(cells, options)
        if len(cells) < 2 or line < header_line or is_header:
            return True
        if starts_a_target(content[0]):
            return False
        may_be_header = line < top and options.header is not False
        if may_be_header and as_header(line, content, plain, delimiter, options):
            return True
        # Among numbers, `#7,8` is an edge switched off, but `#REF!,8` is a damaged one.
        damaged = delimiter != SPACES and looks_numeric(cells[1]) and not looks_numeric(cells[0])
        if not numeric or (damaged and (line > top or cells[0].endswith(("!", "?", "N/A")))):
            refuse_comment(line, content)
        return True

    return _take(text, MARKED, is_comment)
