"""Formats with a line for a node and its neighbours, and NetworkX's lines with dictionaries."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ..content import File
from ..options import Options
from ..tables.table import Table, cleaned
from . import malformed
from .records import Edge, table_of

_NUMPY_SCALAR = re.compile(r"\bnp\.\w+\(([^()]*)\)")
# A line that is not like `a: b, c` or `1 2,3`.
_NO_LIST = re.compile(r"^(?!#|[^\s,]+:(?:\s|\Z)|[\d, \t]*$)", re.MULTILINE)
_NOT_FINITE = re.compile(r"(?<=: )-?(?:nan|inf)(?=[,}])")


def _lines(text: str, delimiter: str | None) -> Iterator[tuple[int, list[str], Any]]:
    """Each line's number, its cells, and the dictionary at its end if it has one."""
    lines = [(i, line.strip()) for i, line in enumerate(text.split("\n"), 1)]
    lines = [(i, line.partition(" # ")[0]) for i, line in lines if line[:1] not in ("", "#")]
    split = [(i, re.split(r"(?=\{(?:'.*)?\}$)", line, maxsplit=1)) for i, line in lines]
    if delimiter is None:
        # What stands before a dictionary is the delimiter.
        starts = "".join(p[0][-1:] for _, p in split if p[1:]) or "".join(p[0] for _, p in split)
        delimiter = next((d for d in ("\t", ", ", " ", ",", ";", "|") if d in starts), " ")
    for number, (start, *rest) in split:
        cells = start.split() if delimiter == " " else map(cleaned, start.split(delimiter))
        yield number, [cell for cell in cells if cell], _dictionary(number, *rest) if rest else None


def _dictionary(number: int, text: str) -> dict[str, Any]:
    try:
        return dict(ast.literal_eval(_NOT_FINITE.sub(r"'\g<0>'", _NUMPY_SCALAR.sub(r"\1", text))))
    except (ValueError, SyntaxError, TypeError):
        remedy = "save the graph with NetworkX's write_weighted_edgelist"
        raise ValueError(f"line {number} ends with no plain dictionary; {remedy}") from None


def _require_plain(number: int, cells: list[str], count: int | None = None) -> None:
    """NetworkX writes a name as it is, even if it holds the delimiter."""
    split = any(cell.count("(") != cell.count(")") for cell in cells)
    if split or count not in (None, len(cells)):
        cause = f"line {number} has {cells[:6]} as its nodes; if a name holds the delimiter"
        raise ValueError(f"{cause}, save the graph as GraphML, or with another delimiter")


def _table(nodes: list[str], edges: list[Edge]) -> Table:
    return table_of(dict.fromkeys(map(cleaned, nodes)), edges)


def with_dictionaries(text: str, options: Options) -> Table:
    """An edge list as NetworkX's `write_edgelist` has it."""
    edges = []
    for number, cells, data in _lines(text, options.delimiter):
        _require_plain(number, cells, 2)
        edges.append(Edge(cells[0], cells[1], data or {}))
    return _table([], edges)


def adjacency(file: File, options: Options) -> Table:
    text = file.text
    if not options.delimiter and not _NO_LIST.search(text):
        text = re.sub(r":(?=\s|\Z)|[,\t]", " ", text)
    lines = list(_lines(text, options.delimiter))
    if any(data is not None for _, _, data in lines):
        return _multiline(lines)
    for number, cells, _ in lines:
        _require_plain(number, cells)
    rows = [cells for _, cells, _ in lines if cells]
    if re.match(r"#.*\n# GMT ", file.text):  # NetworkX gives each node one line.
        listed = Counter(row[0] for row in rows)
        for number, cells, _ in lines:
            _require_plain(number, cells, sum(listed[cell] == 1 for cell in cells))
    return _table([row[0] for row in rows], [Edge(u, v, {}) for u, *heads in rows for v in heads])


def _multiline(lines: list[tuple[int, list[str], Any]]) -> Table:
    """A line with a node and its degree, then a line for each neighbour."""
    nodes: list[str] = []
    edges, due = [], 0
    for number, cells, data in lines:
        _require_plain(number, cells, 1 if due else 2)
        if due:
            edges.append(Edge(nodes[-1], cells[0], data or {}))
            due -= 1
        elif data is None and cells[1].isdecimal():
            nodes.append(cells[0])
            due = int(cells[1])
        else:
            raise malformed("multiline adjacency list", f"line {number} is no node and degree")
    if due:
        raise malformed("multiline adjacency list", f"{nodes[-1]!r} lacks {due} neighbours")
    return _table(nodes, edges)


def sif(file: File, options: Options) -> Table:
    nodes, edges = [], []
    delimiter = options.delimiter or ("\t" if "\t" in file.text else " ")
    for number, (node, *rest), _ in _lines(file.text, delimiter):
        if len(rest) == 1:
            raise malformed("SIF", f"line {number} has a kind but no target")
        nodes.append(node)
        edges += [Edge(node, head, {"kind": rest[0]}) for head in rest[1:]]
    return _table(nodes, edges)


def lgl(file: File, options: Options) -> Table:
    nodes, edges = [], []
    for number, line in enumerate(file.text.split("\n"), 1):
        match line.split():
            case ["#", node]:
                nodes.append(node)
            case [head, *weight] if nodes and len(weight) <= 1:
                edges.append(Edge(nodes[-1], head, dict(zip(["weight"], weight, strict=False))))
            case [_, *_]:
                raise malformed("LGL", f"line {number} is neither '# NODE' nor a neighbour")
    return _table(nodes, edges)
