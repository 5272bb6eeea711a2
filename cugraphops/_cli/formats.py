"""A command's result as lines of text, in which a name can never be more than a name."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import TYPE_CHECKING

from .._base.text import printable

if TYPE_CHECKING:  # `run` needs the formats' names, and should not wait for NumPy.
    import numpy as np

_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@]")


@dataclass(frozen=True)
class Report:
    """Columns of numbers, text or None and, perhaps, a path of node names for each row."""

    columns: dict[str, np.ndarray]
    paths: Iterable[list[int | str]] | None = None
    least_width: int = 0  # Of a table's columns.
    note: str = ""  # For standard error, once the rows are out.


def _cells(report: Report, text: Callable[[str], str], gap: str = "") -> dict[str, Iterable[str]]:
    """Each column's cells, with all but the numbers passed through `text`."""

    def as_text(cell: int | str | None) -> str:
        return text(cell) if isinstance(cell, str) else gap if cell is None else str(cell)

    cells: dict[str, Iterable[str]] = {}
    for title, values in report.columns.items():
        cells[title] = map(as_text if values.dtype == object else str, values.tolist())
    if report.paths is not None:
        cells["path"] = (text(" -> ".join(map(str, path))) for path in report.paths)
    return cells


def _table(report: Report) -> Iterator[str]:
    *others, last = (chain([title], cells) for title, cells in _cells(report, printable).items())
    padded = [list(column) for column in others]
    layout = (
        "".join(f"%-{max(report.least_width, max(map(len, column)))}s  " for column in padded)
        + "%s"
    )
    return (layout % row for row in zip(*padded, last, strict=True))


def _csv_cell(text: str) -> str:
    """A spreadsheet takes a cell that starts with an apostrophe for text."""
    mark = "'" if _FORMULA.match(text) else ""
    return '"' + mark + text.replace('"', '""') + '"'


def _csv(report: Report) -> Iterator[str]:
    cells = _cells(report, _csv_cell)
    return map(",".join, chain([cells], zip(*cells.values(), strict=True)))


def _jsonl(report: Report) -> Iterator[str]:
    cells = _cells(report, json.dumps, "null")
    if report.paths is not None:
        cells["path"] = map(json.dumps, report.paths)
    # Several times faster than encoding a dict for each row.
    layout = "{" + ", ".join(f'"{title}": %s' for title in cells) + "}"
    return (layout % row for row in zip(*cells.values(), strict=True))


def _dot_label(name: int | str) -> str:
    """Graphviz acts on backslashes and on HTML entities, even in a quoted label."""
    return re.sub(r'["\\]', r"\\\g<0>", printable(str(name))).replace("&", "&amp;")


def _dot(report: Report) -> Iterator[str]:
    edges = dict.fromkeys(edge for path in report.paths or () for edge in pairwise(path))
    ids = {name: i for i, name in enumerate(dict.fromkeys(chain.from_iterable(edges)))}
    colours = dict.fromkeys(report.columns["source"].tolist(), "lightblue")
    colours |= dict.fromkeys(report.columns["sink"].tolist(), "lightsalmon")
    yield "digraph paths {"
    yield "  rankdir=LR;"
    yield '  node [shape=box, style="rounded,filled", fontname=Helvetica];'
    for name, i in ids.items():
        yield f'  {i} [label="{_dot_label(name)}", fillcolor={colours.get(name, "white")}];'
    for tail, head in edges:
        yield f"  {ids[tail]} -> {ids[head]};"
    yield "}"


FORMATS = {"table": _table, "csv": _csv, "jsonl": _jsonl, "dot": _dot}


def listing(facts: dict[str, str]) -> Iterator[str]:
    width = max(map(len, facts))
    return (printable(f"{name:{width}}  {fact}") for name, fact in facts.items())
