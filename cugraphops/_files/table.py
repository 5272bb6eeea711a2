"""The cells of an edge list, whatever its format."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn

import numpy as np
import pandas as pd


@dataclass
class Table:
    """Each role's cells: an array of numbers, or of strings in which "" is a missing value."""

    cells: dict[str, np.ndarray]
    place: Callable[[int], str]  # Of a row, in the file.

    def distinct(self, *roles: str) -> tuple[list[str], np.ndarray]:
        """The roles' distinct cells as trimmed text, and each cell's position among them."""
        columns = [self.cells[role] for role in roles]
        if len({column.dtype for column in columns}) > 1:
            columns = [column.astype(object) for column in columns]
        codes, values = pd.factorize(np.concatenate(columns), use_na_sentinel=False)
        merged, text = pd.factorize(np.array([str(v).strip() for v in values.tolist()], object))
        return text.tolist(), merged[codes]

    def refuse(self, rows: np.ndarray, fault: str) -> NoReturn:
        """Refuse the first of the rows in a mask."""
        raise ValueError(f"{self.place(int(rows.argmax()))} {fault}")
