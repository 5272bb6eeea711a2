"""The edge rows of a delimited file, which pandas parses."""

import io
import re
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import islice, pairwise, takewhile
from typing import Any

import numpy as np
import pandas as pd

from ...._backends.host_memory import ran_out
from ...._base.records import INT32_MAX
from ...options import Options
from ...sizes import IF_CUT
from ...tables.table import Column, concatenated, looks_numeric
from ...threads import map_on_threads
from . import lines
from .layout import Layout
from .lines import SPACES, Row

_PIECE_LENGTH = 1 << 21
# Earlier versions round some floats wrongly without this option, and later ones deprecate it.
_EXACT: dict[str, Any] = (
    {"float_precision": "round_trip"} if np.lib.NumpyVersion(pd.__version__) < "3.1.0" else {}
)


class _Piece:
    """Some whole rows. Pieces are parsed side by side, as pandas does only for a file on disk."""

    def __init__(self, body: "Body", any_width: bool, bounds: tuple[int, int]) -> None:
        self._body, self._bounds, self._has_empty_rows = body, bounds, False
        every = range(body.width) if any_width else None
        self._cells = self._parse(data := self._data(), every, body.numeric)
        if all(cells.dtype.kind == "O" for cells in self._cells.values()):
            self._has_empty_rows = True
            if len(pruned := self._data()) < len(data):
                self._cells = self._parse(data := pruned, every, body.numeric)
        has_integers = any(cells.dtype.kind == "i" for cells in self._cells.values())
        self._may_be_padded = has_integers and _may_be_padded(data, body.delimiter)
        self.size = len(self._cells[0])

    def _data(self) -> bytes:
        body, delimiter = self._body, self._body.delimiter
        # pandas holds all rows to the width of the first, so one is made up. A word there makes
        # its column text, far faster than `dtype` does.
        word = "y" if delimiter == "x" else "x"
        top = delimiter.join("0" if i in body.numeric else word for i in range(body.width))
        piece = f"{top}\n{body.text[slice(*self._bounds)]}"
        if self._has_empty_rows:
            gap = r"[^\S\n]" if delimiter.isspace() else rf"[^\S\n]|{re.escape(delimiter)}"
            piece = re.sub(rf'\n(?:{gap}|[\u200b\u2060]|"\s*")+(?=\n|\Z)', "\n", piece)
        return piece.encode()

    def _parse(self, data: bytes, columns: Any, numeric: set[int]) -> dict[int, np.ndarray]:
        delimiter = self._body.delimiter
        try:
            frame = pd.read_csv(
                io.BytesIO(data),
                sep=r"\s+" if delimiter == SPACES else delimiter,
                header=None,
                usecols=columns,
                dtype=dict.fromkeys(self._body.numeric - numeric, object) or None,
                na_filter=False,
                skipinitialspace=b" " in data,  # It slows the parser down.
                low_memory=False,
                **_EXACT,
            )
        except pd.errors.ParserError as error:
            if "out of memory" in str(error):
                raise ran_out() from error
            raise
        except OverflowError:  # At an integer beyond the floats.
            return self._parse(data, columns, set())
        cells = {i: frame[i].values[1:] for i in frame}  # Text may stay in Arrow's form.
        # What pandas makes of very long integers is not their text.
        odd = [i for i in cells if i in numeric and frame[i].dtype.kind not in "if"]
        odd = [i for i in odd if not isinstance(frame[i].iloc[0], str)]
        as_text = self._parse(data, odd, set()) if odd else {}
        return {i: _narrowed(c) for i, c in cells.items()} | as_text

    def cells(self, i: int, as_labels: bool) -> np.ndarray:
        kind = self._cells[i].dtype.kind
        if as_labels and (kind == "f" or (kind == "i" and self._may_be_padded)):
            return self._parse(self._data(), [i], set())[i]
        return self._cells[i]


class Body:
    def __init__(self, layout: Layout, options: Options) -> None:
        self.text, self.delimiter, self._sample = layout.text, layout.delimiter, layout.edges
        self._start = layout.start_of(layout.edges[0].line) if layout.edges else len(layout.text)
        header, widths = layout.header, [len(row.cells) for row in layout.edges]
        # Without a header, rows of three cells may go on, as those with a call site do.
        self._ragged = not header and 2 * sum(width > 2 for width in widths) >= len(widths)
        self.width = max(header.width if header else max(widths) if self._ragged else 2, 2)
        last = max((i for i in options.columns.values() if not isinstance(i, str)), default=0)
        if not header and last >= self.width:
            self._ragged = True
            for row in takewhile(lambda _: self.width <= last, self._rows()):
                self.width = max(self.width, len(row.cells))
        self.names = header.cells + [""] * (self.width - len(header.cells)) if header else None
        padded = [(row.cells + [""] * self.width)[: self.width] for row in layout.edges]
        samples = [[row[i] for row in padded] for i in range(self.width)]
        self.numeric = {i for i, cells in enumerate(samples) if all(map(looks_numeric, cells))}
        self.columns = [Column(cells, partial(self._cells, i)) for i, cells in enumerate(samples)]

    @property
    def size(self) -> int:
        return sum(piece.size for piece in self._pieces)

    def place(self, row: int) -> str:
        return f"line {next(islice(self._rows(), row, None)).line}"

    def _cells(self, i: int, as_labels: bool) -> np.ndarray:
        parts = map_on_threads(lambda piece: piece.cells(i, as_labels), self._pieces)
        cells = concatenated([part for part in parts if part.size] or [np.empty(0, object)])
        return cells.astype(np.int64) if cells.dtype == np.int32 and not as_labels else cells

    def _rows(self) -> Iterator[Row]:
        every = lines.rows(self.text, self.delimiter)
        return (row for row in every if row.line >= self._sample[0].line)

    @cached_property
    def _pieces(self) -> list[_Piece]:
        self._check_last_row()
        text, cuts = self.text, [self._start]
        quoted = text.find('"', self._start) >= 0  # Such a cell may span lines, so it is not cut.
        while cuts[-1] < len(text):
            cuts.append((not quoted and text.find("\n", cuts[-1] + _PIECE_LENGTH) + 1) or len(text))
        try:
            pieces = map_on_threads(partial(_Piece, self, self._ragged), pairwise(cuts))
        except pd.errors.ParserError:
            self._check_every_row()  # If that passes, the spare cells are empty.
            pieces = map_on_threads(partial(_Piece, self, True), pairwise(cuts))
        if quoted and pieces[0].size <= text[self._start :].rstrip().count("\n"):
            self._check_every_row()  # A stray quote may have swallowed some lines.
        return pieces

    def _check_every_row(self) -> None:
        """Refuse spare cells, and the stray quotes that `lines.rows` finds."""
        for row in self._rows():
            if not self._ragged and len(row.cells) > self.width:
                others = "the header has" if self.names else "most lines have"
                naming = "name each column in the header, " if self.names else ""
                cause = f"line {row.line} has {len(row.cells)} cells, where {others} {self.width}"
                remedy = "quote a name that holds the delimiter, or start a title or note with '# '"
                raise ValueError(f"{cause}; {naming}{remedy}")

    def _check_last_row(self) -> None:
        last = self.text[self.text.rfind("\n") + 1 :]
        usual = min((row.width for row in self._sample[:-1]), default=0)
        row = lines.split(last, self.delimiter)
        if row.cells and row.width < usual and '"' not in last:
            line = self.text.count("\n") + 1
            cause = f"line {line} stops short of the {usual} cells of the others"
            raise ValueError(f"{cause}; {IF_CUT}, and otherwise complete or remove the line")


def _narrowed(ids: np.ndarray) -> np.ndarray:
    """Ids in 32 bits if they fit, which speeds up each later pass over them."""
    fit = ids.dtype == np.int64 and ids.min(initial=0) >= 0 and ids.max(initial=0) <= INT32_MAX
    return ids.astype(np.int32) if fit else ids


def _may_be_padded(data: bytes, delimiter: str) -> bool:
    """Whether a cell may be like `007`, `+7` or `-0`, which pandas would take for an integer."""
    if b"+" in data and re.search(rb"\+(?<![eE]\+)\d", data):
        return True
    if b"-" in data and re.search(rb"-(?<![eE\d]-)0(?!\.)", data):
        return True
    codes = np.frombuffer(data, np.uint8)
    no_digit = codes - ord("0") > 9
    leads_with_zero = (codes[1:-1] == ord("0")) & (no_digit[:-2] > no_digit[2:])
    before = codes[:-2][leads_with_zero]
    return bool(((before <= ord(",")) | (before == ord(delimiter))).any())
