"""The lines of a delimited file: its delimiter, and its rows of cells."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ...._base.messages import advice
from ...options import Options
from ...sizes import IF_CUT
from ...tables.names import is_known_header
from ...tables.table import SAMPLE_ROWS, cleaned, looks_numeric

SPACES = " "
#: In order of preference.
DELIMITERS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", SPACES: "spaces"}
MOST_TITLES = 20

#: A quoted cell may hold line breaks, and what follows one is no comment.
QUOTED = r'(?<![^\n,;\t|\x1f]) *"[^"]*(?:""[^"]*)*"(?!")'
#: A comment, or else an id such as `%tmp`, `#python` or `//lib:core`.
MARKED = r"[ \t]*(?:[#%]|//)\S.*"
# A decimal comma, or one before a space, is likely a part of a cell.
_BARE_COMMA = re.compile(r"(?<!\d),\S|,[^\d\s]")
_UNIT_SEPARATOR = "\x1f"


class Row(NamedTuple):
    line: int
    cells: list[str]  # Trimmed, and without empty ones at the end.
    width: int  # With those.


def with_one_character(text: str, delimiter: str) -> tuple[str, str]:
    """The text and its delimiter as the parsers take them."""
    if delimiter == r"\s+" or not delimiter.strip(" "):
        return text, SPACES
    if len(delimiter) == 1 and delimiter.isascii():
        return text, delimiter
    parts = text.split('"')
    parts[::2] = [part.replace(delimiter, _UNIT_SEPARATOR) for part in parts[::2]]
    return '"'.join(parts), _UNIT_SEPARATOR


def _for_csv(line: str, delimiter: str) -> str:
    line = line.replace("\t", " ").strip(" \n") if delimiter == SPACES else line.rstrip(" \n")
    return line + "\n"


def _row(line: int, record: list[str]) -> Row:
    cells = list(map(cleaned, record))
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
        cause = f"line {line} has a quote that does not close its cell, or too long a cell"
        raise ValueError(f"{cause} ({error}); mend it, or {IF_CUT}") from error


def sample(text: str, delimiter: str) -> list[Row]:
    return list(islice(rows(text, delimiter), SAMPLE_ROWS))


def later(rows: list[Row]) -> list[Row]:
    """The rows far enough down to be edges."""
    start = min((len(rows) + 1) // 2, len(rows) - 1, MOST_TITLES)
    return [row for row in rows[start:] if len(row.cells) > 1]


def has_numeric_ends(cells: list[str]) -> bool:
    return len(cells) > 1 and all(map(looks_numeric, cells[:2]))


def find_delimiter(text: str, options: Options) -> str:
    """The one that splits most rows; of several, the one that gives numbers or a known header."""
    records = re.finditer(rf'(?:{QUOTED}|[^"\n ]+|.)+', text)
    head = [match[0] for match in islice((m for m in records if m[0].strip()), SAMPLE_ROWS)]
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
        remedy = advice("pass delimiter=',' or delimiter=';'")
        raise ValueError("both commas and semicolons could separate its cells; " + remedy)
    return best
