"""The edge rows of a delimited file, which pandas parses."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from . import lines
from .layout import Layout
from .lines import SPACES, Row
from .options import ENDS, Options

_ROWS_AT_A_TIME = 1 << 17
_BYTES_AT_A_TIME = 1 << 17


class Body:
    def __init__(self, layout: Layout, options: Options) -> None:
        self._layout = layout
        self._first_line = layout.edges[0].line if layout.edges else layout.text.count("\n") + 2
        self.names = layout.header.cells if layout.header else None
        widths = [len(row.cells) for row in layout.edges]
        # Without a header, rows of three cells or more may go on, as those with a call site do.
        self._ragged = self.names is None and 2 * sum(w > 2 for w in widths) >= len(widths)
        if layout.header:
            self.width = max(layout.header.width, 2)
        elif self._ragged:
            self.width = max(widths)
        else:
            self.width = 2
        picked = [i for i in options.columns.values() if not isinstance(i, str)]
        if self.names is None and max(picked, default=0) >= self.width:
            self._ragged = True
            self.width = next(
                (len(r.cells) for r in self._rows() if len(r.cells) > max(picked)), self.width
            )
        if self.names:
            self.names = self.names + [""] * (self.width - len(self.names))

    def _rows(self) -> Iterator[Row]:
        every = lines.rows(self._layout.text, self._layout.delimiter)
        return (row for row in every if row.line >= self._first_line)

    def place(self, row: int) -> str:
        return f"line {next(islice(self._rows(), row, None)).line}"

    def read(self, roles: dict[str, int]) -> dict[str, np.ndarray]:
        """Each role's cells, with the ends and weights as numbers if that loses nothing."""
        layout = self._layout
        if not layout.edges:
            return {role: np.empty(0, object) for role in roles}
        self._check_rows(layout.edges)
        self._check_last_row()
        start = 0
        for _ in range(self._first_line - 1):
            start = layout.text.index("\n", start) + 1
        data = layout.text[start:].encode()
        first = dict(enumerate(layout.edges[0].cells))
        ends = [roles[role] for role in ENDS]
        numeric = [roles["weight"]] if "weight" in roles else []
        if all(first.get(i, "").lstrip("-").isdecimal() for i in ends) and not _has_padded(data):
            numeric += ends
        found = self._parse(data, roles, numeric) if numeric else None
        if found is None:
            filler = re.escape(layout.delimiter.encode())
            data = re.sub(rb'\n(?:[ \t%s]|"")++(?=\n|\Z)' % filler, b"\n", data)
            found = self._parse(data, roles, [])
            assert found is not None
        # A stray quote can swallow the lines that follow it.
        if b'"' in data and len(found["source"]) < data.rstrip().count(b"\n") + 1:
            self._check_rows(self._rows())
        return found

    def _parse(
        self, data: bytes, roles: dict[str, int], numeric: list[int], every_row_fits: bool = False
    ) -> dict[str, np.ndarray] | None:
        """None unless the columns `numeric` prove to be numbers."""
        delimiter, used = self._layout.delimiter, sorted(roles.values())
        # pandas refuses a row that is wider than its header, which is what finds such rows.
        header = delimiter.join(map(str, range(self.width))).encode() + b"\n"
        every_row_fits |= self._ragged
        if not every_row_fits and any(row.width > self.width for row in self._layout.edges):
            self._check_rows(self._rows())
            every_row_fits = True
        types: dict[str, Any] = {str(i): object for i in range(self.width) if i not in numeric}
        parts: dict[str, list[np.ndarray]] = {role: [] for role in roles}
        try:
            for frame in pd.read_csv(
                io.BytesIO(header + data),
                sep=r"\s+" if delimiter == SPACES else delimiter,
                usecols=used if every_row_fits else None,
                dtype=types,
                index_col=False,
                na_filter=False,
                skipinitialspace=True,
                low_memory=False,
                chunksize=_ROWS_AT_A_TIME,
            ):
                for role, i in roles.items():
                    parts[role].append(part := frame[str(i)].to_numpy())
                    if i in numeric and part.dtype.kind not in ("i" if role in ENDS else "if"):
                        return None
        except pd.errors.ParserError as error:
            self._check_rows(self._rows())
            if every_row_fits:
                raise ValueError(f"pandas cannot read it ({error}); mend that row") from error
            return self._parse(data, roles, numeric, every_row_fits=True)
        return {role: np.concatenate(arrays) for role, arrays in parts.items()}

    def _check_rows(self, rows: Iterable[Row]) -> None:
        for row in rows:
            if not self._ragged and len(row.cells) > self.width:
                others = "the header has" if self.names else "most lines have"
                raise ValueError(
                    f"line {row.line} has {len(row.cells)} cells, where {others} {self.width}; "
                    "quote a name that holds the delimiter, or start a title or note with '# '"
                )

    def _check_last_row(self) -> None:
        text, delimiter = self._layout.text, self._layout.delimiter
        if text.endswith("\n") or len(self._layout.edges) < 2:
            return
        last = text[text.rfind("\n") + 1 :]
        usual = min(row.width for row in self._layout.edges[:-1])
        if last.count('"') % 2 == 0 and any(r.width < usual for r in lines.rows(last, delimiter)):
            raise ValueError(
                f"line {text.count(chr(10)) + 1} stops short of the {usual} cells of the others; "
                "copy the file again if it is cut off, and otherwise complete or remove the line"
            )


def _has_padded(data: bytes) -> bool:
    """Whether a cell may be like `007`, `+7` or `-0`, which pandas would take for an integer."""
    if b"+" in data and re.search(rb"\+(?<![eE]\+)\d", data):
        return True
    if b"-" in data and re.search(rb"-(?<![eE\d]-)0(?!\.)", data):
        return True
    if re.match(rb"0\d", data):
        return True
    codes = np.frombuffer(data, np.uint8)
    for start in range(0, codes.size, _BYTES_AT_A_TIME):
        part = codes[start : start + _BYTES_AT_A_TIME + 2]
        before = part[:-2]
        starts_cell = (before <= ord(",")) | (before == ord(";")) | (before == ord("|"))
        if (starts_cell & (part[1:-1] == ord("0")) & (part[2:] - ord("0") < 10)).any():
            return True
    return False
