"""A table of nodes' attributes, as columns of text."""

import re
from itertools import islice
from pathlib import Path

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
_NEO4J_TYPE = re.compile(r"(?<=.):(?:string|int|long)$")


def usual_column(role: str, header: list[str]) -> str | None:
    plain = {_NEO4J_TYPE.sub("", name.strip().lower()): name for name in reversed(header)}
    return next((plain[name] for name in _USUAL[role] if name in plain), None)


def _from_text(text: str) -> tuple[list[str], list[list[str]]]:
    """The header is the first line with a usual name, so that titles may come before it."""
    from .parsers.text import lines

    tops = enumerate(islice(text.split("\n", lines.MOST_TITLES), lines.MOST_TITLES), 1)
    splits = [(d, lines.split(top, d, line)) for line, top in tops for d in "\t;,|"]
    if not (splits := [(delimiter, row) for delimiter, row in splits if len(row.cells) > 1]):
        raise ValueError("it has no header; start it with a line such as id,name,file,line")
    named = (each for each in splits if any(usual_column(role, each[1].cells) for role in _USUAL))
    delimiter, header = next(named, splits[0])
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
    file = File(path)
    header, columns = (
        _from_parquet(file) if file.ending in PARQUET_ENDINGS else _from_text(file.text)
    )
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise ValueError(f"two columns are called {repeated[0]!r}; rename one")
    return dict(zip(header, columns, strict=True))
