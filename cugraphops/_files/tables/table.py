"""The rows of an edge list, whatever its format."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, Literal, NoReturn

import numpy as np
import pandas as pd

from ..edge_list import Direction

SAMPLE_ROWS = 200
Contents = Literal["nothing", "integers", "whole floats", "fractions", "dates", "words"]

_NUMBER = re.compile(r"[-+]?(?:\d[\d.,]*|\.\d+)(?:e[-+]?\d+)?", re.IGNORECASE)
_DATE = re.compile(r"\d{4}([-/])\d\d\1\d\d|\d\d?([./])\d\d?\2\d{4}\b|\d\d?:\d\d:\d\d\Z")
_ADDRESS = re.compile(r"\d+(?:\.\d+){3}")
_UNIX_TIME = re.compile(r"(?:[6-9]|1\d)\d{8}(?:\d{3}){0,3}(?:\.\d+)?")
_WHOLE = re.compile(r"-?\d{1,15}(?:\.\d+)?(?:e\+0\d)?")
_NO_WIDTH = "\u200b\u2060\ufeff"


def looks_numeric(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_gap(cell: str) -> bool:
    """Whether a cell among numbers has none that is finite."""
    return cell.lower() in ("", "nan", "inf", "-inf")


def cleaned(cell: str) -> str:
    """So that cells which print alike are equal."""
    if cell.isascii():
        return cell.strip()
    return unicodedata.normalize("NFC", cell.strip().strip(_NO_WIDTH).strip())


@dataclass(eq=False)
class Column:
    sample: list[str]  # The first cells. "" is a missing one.
    #: All cells, as numbers or as text. As labels, only plain integers are numbers. Text may come
    #: as pandas' own array, whose dtype is also of the kind "O".
    read: Callable[[bool], np.ndarray]

    @classmethod
    def of(cls, cells: np.ndarray) -> "Column":
        return cls([cleaned(str(cell)) for cell in cells[:SAMPLE_ROWS].tolist()], lambda _: cells)

    @cached_property
    def labels(self) -> np.ndarray:
        return self.read(True)

    @cached_property
    def holds(self) -> Contents:
        """Going by most of the sample: a stray word among weights does not make them kinds."""
        cells = [cell for cell in self.sample if not is_gap(cell)]
        numbers = [cell for cell in cells if looks_numeric(cell) and not _ADDRESS.fullmatch(cell)]
        if all(map(_DATE.match, cells)):
            return "dates" if cells else "fractions" if any(self.sample) else "nothing"
        if 2 * len(numbers) < len(cells):
            return "words"
        if all(cell.lstrip("+-").isdecimal() for cell in numbers):
            return "integers"
        whole = (_WHOLE.fullmatch(cell) and float(cell).is_integer() for cell in numbers)
        return "whole floats" if all(whole) else "fractions"

    @property
    def holds_times(self) -> bool:
        """Whether the cells are like Unix times, in seconds or finer."""
        return all(_UNIX_TIME.fullmatch(cell) for cell in self.sample)

    @property
    def is_numeric(self) -> bool:
        return self.holds in ("integers", "whole floats", "fractions")


@dataclass
class Table:
    names: list[str] | None
    columns: list[Column]
    size: int
    place: Callable[[int], str]  # Of a row, in the file.
    direction: Direction = field(default_factory=Direction)
    _: KW_ONLY
    nodes: Column | None = None  # Those that the file declares, with or without edges.
    roles: dict[str, int] = field(default_factory=dict)  # The columns that its format fixes.
    has_attributes: bool = False  # After the two ends come attributes, which an edge may lack.
    has_index: bool = False  # The first column was a pandas index.
    unplaced: frozenset[int] = frozenset()  # The columns that have no position in the file.
    #: What the parser guessed, to be held to the roles and the `Ends` once those are known.
    checks: list[Callable[[dict[str, int], Any], None]] = field(default_factory=list)
    description: dict[str, str] = field(default_factory=dict)

    def name(self, position: int) -> str:
        return self.names[position] if self.names else ""

    def title(self, position: int) -> str:
        """How an option picks the column."""
        return repr(self.name(position) or position)

    def counts_rows(self, position: int) -> bool:
        column = self.columns[position]
        if self.size < 3 or column.sample[:3] not in (["0", "1", "2"], ["1", "2", "3"]):
            return False
        counted = np.arange(self.size) + int(column.sample[0])
        as_text = column.labels.dtype.kind == "O"
        return np.array_equal(column.labels, counted.astype(str) if as_text else counted)

    def refuse(self, rows: np.ndarray, fault: str) -> NoReturn:
        """Refuse the first of the rows in a mask."""
        raise ValueError(f"{self.place(int(rows.argmax()))} " + fault)


def concatenated(parts: list[np.ndarray]) -> np.ndarray:
    """NumPy alone would round signed and unsigned integers to floats."""
    kinds = {part.dtype.kind for part in parts}
    if len(parts) == 1:
        return parts[0]
    if not any(isinstance(part, np.ndarray) for part in parts):
        return pd.concat(map(pd.Series, parts), ignore_index=True).values
    return np.concatenate(parts, dtype=object if kinds >= {"i", "u"} else None)
