"""The lines of a delimited file: its comments, its delimiter, and its rows of cells."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from .columns import is_known_header, looks_numeric
from .options import Options

SPACES = " "
#: In order of preference.
DELIMITERS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", SPACES: "spaces"}
MOST_TITLES = 20
_SAMPLE_ROWS = 200

# A quoted cell may hold line breaks, and what follows one is no comment.
_QUOTED = r'(?<![^\n,;\t|]) *"(?:[^"]|"")*+"'
# A mark and a space, the same as a spreadsheet quotes it, or Excel's hint at the delimiter.
_COMMENT = r'[ \t]*(?:[#%](?![^\s#%])|///?(?!\S)).*|"[#%] [^"\n]*"[,;\t]*$|\Asep=.$'
#: A comment, or else an id such as `%tmp`, `#python` or `//lib:core`.
MARKED = r"[ \t]*(?:[#%]|//)\S.*"
# A decimal comma, or one before a space, is likely a part of a cell.
_BARE_COMMA = re.compile(r"(?<!\d),\S|,[^\d\s]")


class Row(NamedTuple):
    line: int
    cells: list[str]  # Trimmed, and without empty ones at the end.
    width: int  # With those.


def take_lines(
    text: str, pattern: str, goes: Callable[[int, str], bool]
) -> tuple[str, dict[int, str]]:
    """Empty the marked lines that match `pattern` and that `goes` accepts, and list them."""
    taken: dict[int, str] = {}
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

    last_mark = max(map(text.rfind, "#%/"))  # Most files have comments only at the top.
    end = text.find("\n", max(last_mark, 0)) + 1 or len(text)
    top = re.sub(f"^({pattern})|{_QUOTED}", replacement, text[:end], flags=re.MULTILINE)
    # `top + text[end:]` would copy a long text twice.
    return text.replace(text[:end], top, 1) if taken else text, taken


def take_comments(text: str) -> tuple[str, dict[int, str]]:
    """The text with the lines emptied that can only be comments, and those by line number."""
    return take_lines(text, _COMMENT, lambda line, content: True)


def _for_csv(line: str, delimiter: str) -> str:
    line = line.replace("\t", " ").strip(" \n") if delimiter == SPACES else line.rstrip(" \n")
    return line + "\n"


def _row(line: int, record: list[str]) -> Row:
    cells = [cell.strip() for cell in record]
    while cells and not cells[-1]:
        cells.pop()
    return Row(line, cells, len(record))


def split(content: str, delimiter: str, line: int = 0) -> Row:
    """The start of one line as a row, whether or not it is a good one."""
    start = _for_csv(content[: csv.field_size_limit() - 1], delimiter)
    return _row(line, next(csv.reader([start], delimiter=delimiter, skipinitialspace=True)))


def rows(text: str, delimiter: str) -> Iterator[Row]:
    """The rows that are not empty. pandas splits them the same way, but cannot tell their lines."""
    taken: list[str] = []  # The lines of the current row.

    def lines() -> Iterator[str]:
        for match in re.finditer(r".*\n|.+", text):
            taken.append(_for_csv(match[0], delimiter))
            yield taken[-1]

    line = 1
    try:
        for record in csv.reader(lines(), delimiter=delimiter, skipinitialspace=True):
            if "\n" in "".join(record):
                # Leniency would let a stray quote swallow the edges that follow it.
                list(csv.reader(taken, delimiter=delimiter, skipinitialspace=True, strict=True))
            if (row := _row(line, record)).cells:
                yield row
            line += len(taken)
            taken.clear()
    except csv.Error as error:
        raise ValueError(
            f"line {line} has a quote that does not close its cell, or too long a cell ({error}); "
            "mend it, or copy the file again if it is cut off"
        ) from error


def sample(text: str, delimiter: str) -> list[Row]:
    return list(islice(rows(text, delimiter), _SAMPLE_ROWS))


def has_numeric_ends(cells: list[str]) -> bool:
    return len(cells) > 1 and all(map(looks_numeric, cells[:2]))


def find_delimiter(text: str, options: Options) -> str:
    """The one that splits most rows; of several, the one that gives numbers or a known header."""
    records = re.finditer(f"(?:{_QUOTED}|.)++", text)
    head = [match[0] for match in islice((m for m in records if m[0].strip()), _SAMPLE_ROWS)]
    head = [record.replace("\n", " ") for record in head]
    head = [line for line in head if not re.match(MARKED, line)] or head

    def merit(delimiter: str) -> tuple[bool, int, bool]:
        found = [row for line in head if (row := split(line, delimiter)).cells]
        filled = [[cell for cell in row.cells if cell] for row in found]
        splits = [len(cells) > 1 for cells in filled]
        later = splits[len(splits) // 2 :]  # Past any titles.
        if 2 * sum(later) < len(later):
            return False, 0, False
        headers = (row for row in found[:MOST_TITLES] if 1 < row.width == found[-1].width)
        named = any(is_known_header(row.cells, options) for row in headers)
        # Spaces split the titles of any file, so their doing so says nothing.
        splits_most = delimiter != SPACES and 2 * sum(splits) > len(splits)
        return True, sum(map(has_numeric_ends, filled)) + 2 * named, splits_most

    merits = {delimiter: merit(delimiter) for delimiter in DELIMITERS}
    best = max(merits, key=merits.__getitem__)
    tied = best == ";" and merits[","] == merits[";"] == (True, 0, True)
    if tied and all(";" in line and _BARE_COMMA.search(line) for line in head):
        raise ValueError(
            "both commas and semicolons could separate its cells; quote the names, or add a "
            "header such as source,target"
        )
    return best
