"""A table of nodes' attributes, as columns of text."""

import re
from itertools import islice
from pathlib import Path
from statistics import mode

from .._base.errors import import_extra
from .content import PARQUET_ENDINGS, File
from .options import Options

#: The columns that mean something, by the names that tools give them.
_USUAL = {
    "id": ("id", ":id"),
    "name": ("name",),
    "file": ("file", "filename", "file_name", "path"),
    "line": ("line", "lineno", "line_number"),
    "function": ("function", "method"),
}
_SAMPLED = 50
_NEO4J_TYPE = re.compile(r"(?<=.):(?:string|int|long)$")


def usual_column(role: str, header: list[str]) -> str | None:
    plain = {_NEO4J_TYPE.sub("", name.strip().lower()): name for name in reversed(header)}
    return next((plain[name] for name in _USUAL[role] if name in plain), None)


def is_header(cells: list[str]) -> bool:
    return any(usual_column(role, cells) for role in _USUAL)


def _from_text(text: str) -> tuple[list[str], list[list[str]]]:
    """The header is the first line that is as wide as most, so that titles may come before it."""
    from .parsers.text import lines

    tops = list(islice(text.split("\n", _SAMPLED), _SAMPLED))
    splits = {d: [lines.split(top, d, line) for line, top in enumerate(tops, 1)] for d in "\t;,|"}
    splits = {d: [row for row in rows if len(row.cells) > 1] for d, rows in splits.items()}
    if not (rows := splits[delimiter := max(splits, key=lambda d: len(splits[d]))]):
        raise ValueError("it has no header; start it with a line such as id,name,file,line")
    usual_width = mode(row.width for row in reversed(rows))
    header = next(row for row in rows if row.width >= usual_width or is_header(row.cells))
    width, body = len(header.cells), []
    for row in (row for row in lines.rows(text, delimiter) if row.line > header.line):
        if len(row.cells) > width:
            cause = f"line {row.line} has {len(row.cells)} cells, and the header {width}"
            raise ValueError(f"{cause}; quote the cells that hold {delimiter!r}")
        body.append(row.cells + [""] * (width - len(row.cells)))
    return header.cells, [list(cells) for cells in zip(*body, strict=True)] or [[]] * width


def _from_parquet(file: File) -> tuple[list[str], list[list[str]]]:
    import_extra("pyarrow", "reading a Parquet file")
    from .parsers import parquet

    table = parquet.parse(file, Options())
    return table.names or [], [list(map(str, column.labels.tolist())) for column in table.columns]


def read_node_table(path: Path) -> dict[str, list[str]]:
    import_extra("pandas", "reading a table of nodes")
    if (file := File(path)).ending in (".xlsx", ".json", ".jsonl"):
        raise ValueError("only delimited text and Parquet are read as nodes; save it as CSV")
    header, columns = (
        _from_parquet(file) if file.ending in PARQUET_ENDINGS else _from_text(file.text)
    )
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise ValueError(
            f"its first line has {repeated[0]!r} twice; start it with a header of distinct names"
        )
    return dict(zip(header, columns, strict=True))
