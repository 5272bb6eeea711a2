"""What is known of each node besides its id, such as its file and line."""

import os
import re
from collections.abc import Mapping
from fnmatch import translate
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np

from .._base.hints import suggestion
from .._base.messages import Option, message_of
from .._files.node_table import is_header, read_node_table, usual_column
from . import names

SHOWN = ("name", "file", "line")
_ROW_NUMBERS = ("", "index", "Unnamed: 0")  # As pandas calls them.
_GAPS = ("", "<empty>", "<unknown>")  # The last two are Joern's.


def _text(cell: Any) -> str:
    """pandas has NaN, None or NA for a gap, and floats for the integers around one."""
    if isinstance(cell, float | np.floating):
        return "" if cell != cell else str(int(cell) if cell.is_integer() else cell)
    return "" if cell is None or type(cell).__name__ == "NAType" else str(cell)


def _columns(nodes: Any) -> dict[str, list[str]]:
    if isinstance(nodes, str | os.PathLike):
        return read_node_table(Path(nodes))
    if any(getattr(getattr(nodes, "index", None), "names", ())):
        nodes = nodes.reset_index()
    if not hasattr(nodes, "items") or any(isinstance(c, str | Mapping) for _, c in nodes.items()):
        raise TypeError("nodes is no table; pass a file's name, a DataFrame or a dict of columns")
    columns = {str(title): list(map(_text, cells)) for title, cells in nodes.items()}
    if len(set(map(len, columns.values()))) != 1:
        raise ValueError("its columns differ in length, or it has none; give each a cell a node")
    return columns


def _ids(words: list[str], ids: np.ndarray) -> list[str]:
    """pandas and spreadsheets may have written integers as floats."""
    floats = {
        word for word in words if re.fullmatch(r"-?[0-9]+(\.0+|([.,][0-9]+)?[eE]\+[0-9]+)", word)
    }
    floats -= names.find(list(floats), ids).keys()
    for word in (word for word in words if word in floats and "+" in word):
        raise ValueError(f"the id {word!r} has lost digits; save the ids as text or as integers")
    return [word.partition(".")[0] if word in floats else word for word in words]


def _line(cell: str, node: str) -> int | None:
    """Tools write 0 or -1 for a line that they do not know."""
    if not re.fullmatch(r"(-?[0-9]{1,9}(\.0+)?)?", cell):
        raise ValueError(f"the node {node!r} has the line {cell!r}; write a number, or nothing")
    return number if (number := int(float(cell or 0))) > 0 else None


class Attributes:
    """Each column has a cell of text for each node, and "" where the table has none."""

    def __init__(self, ids: np.ndarray, nodes: Any) -> None:
        self.ids, self._columns = ids, dict[str, np.ndarray]()
        self.known: dict[str, np.ndarray] = {}  # The usual columns, with None in their gaps.
        try:
            if nodes is not None:
                self._align(_columns(nodes))
        except ValueError as error:
            title = nodes if isinstance(nodes, str | os.PathLike) else "nodes"
            raise ValueError(f"{title}: " + message_of(error)) from None

    def _align(self, table: dict[str, list[str]]) -> None:
        header = list(table)
        key = usual_column("id", header) or header[0]
        if (
            key in _ROW_NUMBERS
            and header[1:]
            and not is_header(header[1:2])
            and names.find(table[header[1]], self.ids)
        ):
            cause = f"its ids may be the first column, or {header[1]!r}"
            raise ValueError(f"{cause}; call the right one id")
        words = _ids(table.pop(key), self.ids)
        found, rows = names.find(words, self.ids), dict[int, int]()
        if not found and self.ids.size:
            cause = f"its column {key!r} has no id of the graph's, such as {self.ids[0]!s}"
            raise ValueError(f"{cause}; use the same ids, in a first column or one called id")
        if (
            not usual_column("id", header)
            and names.find([key], self.ids)
            and key not in _ROW_NUMBERS
        ):
            raise ValueError("its first line is a node's; add a header, such as id,name,file,line")
        for row, word in enumerate(words):
            for node in found.get(word, ()):  # A node with no edges is not in the graph.
                first = rows.setdefault(node, row)
                if first != row and any(cells[first] != cells[row] for cells in table.values()):
                    raise ValueError(f"the node {word!r} has two different rows; remove one")
        for title, cells in table.items():
            column = self._columns[title] = np.full(self.ids.size, "", object)
            column[list(rows)] = [normalize("NFC", cells[row]) for row in rows.values()]
        for role in (*SHOWN, "function"):
            if usual := usual_column(role, list(table)):
                named = zip(self._columns[usual].tolist(), map(str, self.ids), strict=True)
                values = [
                    _line(*each) if role == "line" else None if each[0] in _GAPS else each[0]
                    for each in named
                ]
                self.known[role] = np.array(values, object)
        self._columns[key] = self.ids

    def of(self, role: str, node: int) -> Any:
        return self.known[role][node] if role in self.known else None

    def _column(self, asked: str, label: str) -> list[str]:
        header, role = list(self._columns), asked.lower()
        alike = [title for title in header if title.lower() == role]
        usual = usual_column(role, header) if role in self.known else None
        if title := asked if asked in header else alike[0] if alike else usual:
            return list(map(str, self._columns[title].tolist()))
        if role == "id":
            return list(map(str, self.ids.tolist()))
        if not header:
            raise ValueError(
                f"{label}: nodes have only an id; pass a table with " + Option("nodes")
            )
        near = suggestion(asked, header)
        raise ValueError(f"{label}: the nodes have no {asked!r}{near}; use one of {header}")

    def matching(self, patterns: Mapping[str, str], label: str) -> list[int]:
        """The nodes whose attributes fit all the globs, or are just those words."""
        fits = np.ones(self.ids.size, np.bool_)
        for asked, given in patterns.items():
            glob = re.compile(translate(pattern := normalize("NFC", given)))
            cells = self._column(asked, label)
            fitting = {
                cell
                for cell in set(cells) - {""}
                if (text := normalize("NFC", cell)) == pattern or glob.match(text)
            }
            fits &= np.fromiter(map(fitting.__contains__, cells), np.bool_, len(cells))
        return np.flatnonzero(fits).tolist()
