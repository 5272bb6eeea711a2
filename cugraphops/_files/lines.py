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
SAMPLE_ROWS = 200

# A quoted cell may hold line breaks, and what follows one is no comment.
_QUOTED = r'(?<![^\n,;\t|]) *"(?:[^"]|"")*+"'
_COMMENT = r'[ \t]*(?:[#%](?!\w)|//(?!\S)).*|"[#%] [^"\n]*"[,;\t]*$'
#: A comment, or else an id such as `%tmp` or `#python`.
MARKED = r"[ \t]*[#%]\w.*"


class Row(NamedTuple):
    line: int
    cells: list[str]  # Trimmed, and without empty ones at the end.
    width: int  # With those.


def blank_lines(text: str, pattern: str, goes: Callable[[int, str], bool]) -> str:
    """Empty each line that matches `pattern`, if `goes` says so of its number and its text."""
    last = max(map(text.rfind, "#%/"))  # Most files have comments only at the top.
    if last < 0:
        return text
    end = text.find("\n", last) + 1 or len(text)
    line, counted = 1, 0

    def replacement(match: re.Match[str]) -> str:
        nonlocal line, counted
        if match[1] is None:
            return match[0]
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        return "" if goes(line, match[1]) else match[0]

    return re.sub(f"^({pattern})|{_QUOTED}", replacement, text[:end], flags=re.M) + text[end:]


def take_comments(text: str) -> tuple[str, dict[int, str]]:
    """The text with its comment lines emptied, and those by line number."""
    comments: dict[int, str] = {}
    if hint := re.match(r"sep=.\n", text):  # For Excel.
        comments[1], text = hint[0].strip(), text[hint.end() - 1 :]
    return blank_lines(text, _COMMENT, lambda *line: bool(comments.setdefault(*line))), comments


def rows(text: str, delimiter: str) -> Iterator[Row]:
    """The rows that are not empty. pandas splits them the same way, but cannot tell their lines."""
    taken: list[str] = []  # The lines of the current row.

    def lines() -> Iterator[str]:
        for match in re.finditer(r".*\n|.+", text):
            content = match[0].rstrip("\n ")
            if delimiter == SPACES:
                content = content.replace("\t", " ").strip(" ")
            taken.append(content + "\n")
            yield taken[-1]

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            while cells and not cells[-1]:
                cells.pop()
            if reader.line_num > line or "\n" in "".join(record[-1:]):
                # Leniency would let a stray quote swallow the edges that follow it.
                list(csv.reader(taken, delimiter=delimiter, skipinitialspace=True, strict=True))
            taken.clear()
            if cells:
                yield Row(line, cells, len(record))
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"line {line} opens a quote that does not close its cell; close it, or copy the file "
            "again if it is cut off"
        ) from error


def sample(text: str, delimiter: str) -> list[Row]:
    return list(islice(rows(text, delimiter), SAMPLE_ROWS))


def has_numeric_ends(cells: list[str]) -> bool:
    return len(cells) > 1 and all(map(looks_numeric, cells[:2]))


def find_delimiter(text: str, options: Options) -> str:
    """The one that splits most rows; of several, the one that gives numbers or a known header."""
    lines = (match[0] for match in re.finditer(r"(?m)^.*\S.*\n?", text))
    head = list(islice(lines, SAMPLE_ROWS))
    unmarked = "".join(line for line in head if not re.match(MARKED, line)) or "".join(head)

    def merit(delimiter: str) -> tuple[bool, int]:
        found = []
        try:
            for row in rows(unmarked, delimiter):
                found.append(row)
        except ValueError:  # The sample may end inside a quoted cell.
            if not found:
                return False, 0
        filled = [[cell for cell in row.cells if cell] for row in found]
        later = filled[len(filled) // 2 :]  # Past any titles.
        splits = 2 * sum(len(cells) > 1 for cells in later) >= len(later)
        headers = (row for row in found[:20] if 1 < row.width == found[-1].width)
        named = any(is_known_header(row.cells, options) for row in headers)
        return splits, splits * (sum(map(has_numeric_ends, filled)) + 2 * named)

    merits = {delimiter: merit(delimiter) for delimiter in DELIMITERS}
    best = max(merits, key=merits.__getitem__)
    tied = best == ";" and merits[","] == merits[";"] == (True, 0)
    # Decimal commas, and commas before a space, are parts of cells.
    if tied and all(re.search(r"(?<!\d),\S|,[^\d\s]", line) for line in unmarked.splitlines()):
        raise ValueError(
            "both commas and semicolons could separate its cells; quote the names, or add a "
            "header such as source,target"
        )
    return best
