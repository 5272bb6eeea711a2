"""A sheet of an Excel workbook, which openpyxl parses. Its rows are then read as text's are."""

import csv
import io
import warnings
from dataclasses import replace

import openpyxl

from ..content import DAMAGE, File, require_room_to_unpack
from ..options import Options
from ..tables.names import is_known_header
from ..tables.table import Table
from . import parsing, text
from .text.lines import MOST_TITLES

_COST_OF_A_BYTE = 4


def _sheets(content: bytes) -> dict[str, list[list[str]]]:
    sheets = {}
    with warnings.catch_warnings(action="ignore"):  # About styles and other things that it skips.
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some programs declare too few rows.
            rows = [["" if cell is None else str(cell) for cell in row] for row in sheet.values]
            if any(map(any, rows)):
                sheets[sheet.title] = rows
    return sheets


def parse(file: File, options: Options) -> Table:
    with parsing("Excel", *DAMAGE, KeyError, TypeError, SyntaxError):
        require_room_to_unpack(file.content, _COST_OF_A_BYTE)
        sheets = _sheets(file.content)
    titles = list(sheets)
    if len(titles) > 1:
        tops = {title: rows[:MOST_TITLES] for title, rows in sheets.items()}
        titles = [t for t in titles if any(is_known_header(row, options) for row in tops[t])]
        titles = titles or [t for t in sheets if t.strip().lower() in ("edges", "links")]
    if len(titles) != 1:
        cause = f"it has the sheets {list(sheets)}, and not just one of edges"
        raise ValueError(f"{cause}; save that one alone")
    saved = io.StringIO()
    csv.writer(saved, delimiter="\t", lineterminator="\n").writerows(sheets[titles[0]])
    table = text.read(saved.getvalue(), replace(options, delimiter="\t"))
    del table.description["delimiter"]
    table.description["format"] = f"Excel, the sheet {titles[0]!r}"
    return table
