"""The edge rows of a delimited file, which pandas parses."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise, takewhile

import numpy as np
import pandas as pd

from .._records import INT32_MAX
from . import lines
from .layout import Layout
from .lines import SPACES, Row
from .options import ENDS, Options
from .threads import map_on_threads

_PIECE_LENGTH = 1 << 21

Cells = dict[str, np.ndarray]


class Body:
    def __init__(self, layout: Layout, options: Options) -> None:
        self._text, self._delimiter, self._sample = layout.text, layout.delimiter, layout.edges
        header, widths = layout.header, [len(row.cells) for row in layout.edges]
        # Without a header, rows of three cells may go on, as those with a call site do.
        self._ragged = not header and 2 * sum(width > 2 for width in widths) >= len(widths)
        self.width = header.width if header else max(widths) if self._ragged else 2
        last = max((i for i in options.columns.values() if not isinstance(i, str)), default=0)
        if not header and last >= self.width:
            self._ragged = True
            for row in takewhile(lambda _: self.width <= last, self._rows()):
                self.width = max(self.width, len(row.cells))
        self.names = header.cells + [""] * (self.width - len(header.cells)) if header else None

    def place(self, row: int) -> str:
        return f"line {next(islice(self._rows(), row, None)).line}"

    def read(self, roles: dict[str, int]) -> Cells:
        """Each role's cells, with the ends and weights as numbers where that loses nothing."""
        if not self._sample:
            return {role: np.empty(0, object) for role in roles}
        self._check_last_row()
        try:
            return self._parse_all(roles, any_width=self._ragged)
        except pd.errors.ParserError:
            self._check_every_row()  # If that passes, the spare cells are empty.
            return self._parse_all(roles, any_width=True)

    def _rows(self) -> Iterator[Row]:
        every = lines.rows(self._text, self._delimiter)
        return (row for row in every if row.line >= self._sample[0].line)

    def _parse_all(self, roles: dict[str, int], any_width: bool) -> Cells:
        """Parse pieces side by side, as pandas itself does only for a file on disk."""
        text, start = self._text, 0
        for _ in range(self._sample[0].line - 1):
            start = text.index("\n", start) + 1
        quoted = text.find('"', start) >= 0  # A quoted cell may span lines, so those stay whole.
        cuts = [start]
        while cuts[-1] < len(text):
            cuts.append((not quoted and text.find("\n", cuts[-1] + _PIECE_LENGTH) + 1) or len(text))

        def parse(bounds: tuple[int, int]) -> Cells:
            return self._parse(text[slice(*bounds)], roles, any_width)

        pieces = map_on_threads(parse, pairwise(cuts))
        cells = {role: np.concatenate([piece[role] for piece in pieces]) for role in roles}
        if quoted and cells["source"].size <= text[start:].rstrip().count("\n"):
            self._check_every_row()  # A stray quote may have swallowed some lines.
        return cells

    def _parse(self, piece: str, roles: dict[str, int], any_width: bool) -> Cells:
        delimiter = self._delimiter
        # pandas holds all rows to the width of the first, so one is made up.
        piece = f"{delimiter.join('0' * self.width)}\n{piece}"

        def parse(data: bytes, as_text: Iterable[str]) -> Cells:
            frame = pd.read_csv(
                io.BytesIO(data),
                sep=r"\s+" if delimiter == SPACES else delimiter,
                header=None,
                usecols=list(roles.values()) if any_width else None,
                dtype={roles[role]: object for role in as_text},
                na_filter=False,
                skipinitialspace=b" " in data,  # It slows the parser down.
                low_memory=False,
            )
            return {role: frame[i].to_numpy()[1:] for role, i in roles.items()}

        data, first = piece.encode(), dict(enumerate(self._sample[0].cells))
        numbers = {"weight": "if"} if "weight" in roles else {}  # The dtype kinds that will do.
        integers = all(first.get(roles[role], "").lstrip("-").isdecimal() for role in ENDS)
        if integers and not _may_be_padded(data):
            numbers |= dict.fromkeys(ENDS, "i")
        if numbers:
            cells = parse(data, roles.keys() - numbers)
            if all(cells[role].dtype.kind in kinds for role, kinds in numbers.items()):
                return cells | {role: _narrowed(cells[role]) for role in ENDS}
        empty_row = rf'\n(?:[^\S\n]|{re.escape(delimiter)}|"\s*+")++(?=\n|\Z)'
        return parse(re.sub(empty_row, "\n", piece).encode(), roles)

    def _check_every_row(self) -> None:
        """Refuse spare cells, and the stray quotes that `lines.rows` finds."""
        for row in self._rows():
            if not self._ragged and len(row.cells) > self.width:
                others = "the header has" if self.names else "most lines have"
                raise ValueError(
                    f"line {row.line} has {len(row.cells)} cells, where {others} {self.width}; "
                    "quote a name that holds the delimiter, or start a title or note with '# '"
                )

    def _check_last_row(self) -> None:
        last = self._text[self._text.rfind("\n") + 1 :]
        usual = min((row.width for row in self._sample[:-1]), default=0)
        row = lines.split(last, self._delimiter)
        if row.cells and row.width < usual and '"' not in last:
            line = self._text.count("\n") + 1
            raise ValueError(
                f"line {line} stops short of the {usual} cells of the others; copy the file again "
                "if it is cut off, and otherwise complete or remove the line"
            )


def _narrowed(ids: np.ndarray) -> np.ndarray:
    """Ids in 32 bits if they fit, which speeds up each later pass over them."""
    fit = ids.dtype == np.int64 and ids.min(initial=0) >= 0 and ids.max(initial=0) <= INT32_MAX
    return ids.astype(np.int32) if fit else ids


def _may_be_padded(data: bytes) -> bool:
    """Whether a cell may be like `007`, `+7` or `-0`, which pandas would take for an integer."""
    if b"+" in data and re.search(rb"\+(?<![eE]\+)\d", data):
        return True
    if b"-" in data and re.search(rb"-(?<![eE\d]-)0(?!\.)", data):
        return True
    codes = np.frombuffer(data, np.uint8)
    no_digit = codes - ord("0") > 9
    leads_with_zero = (codes[1:-1] == ord("0")) & (no_digit[:-2] > no_digit[2:])
    before = codes[:-2][leads_with_zero]
    return bool(((before <= ord(",")) | (before == ord(";")) | (before == ord("|"))).any())
