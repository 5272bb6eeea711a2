"""How far two columns draw on the same ids."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from .table import Table, cleaned

Columns = tuple[int, int]


class Overlap(NamedTuple):
    shared: int  # The ids in both columns.
    either: int

    @property
    def share(self) -> float:
        """Jaccard's index."""
        return self.shared / max(self.either, 1)


def _distinct(cells: np.ndarray) -> np.ndarray:
    if cells.dtype.kind != "i":
        return pd.unique(np.array([cleaned(str(c)) for c in pd.unique(cells).tolist()], object))
    if cells.size and cells.min() >= 0 and (highest := int(cells.max())) <= 8 * cells.size:
        used = np.zeros(highest + 1, np.bool_)
        used[cells] = True
        return np.flatnonzero(used)
    return pd.unique(cells)


class Overlaps:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.ids = cache(lambda i: _distinct(table.columns[i].labels))
        self.of = cache(self._of)

    def has_loops(self, i: int, j: int) -> bool:
        return any(map(str.__eq__, self.table.columns[i].sample, self.table.columns[j].sample))

    def _of(self, i: int, j: int) -> Overlap:
        a, b = self.table.columns[i], self.table.columns[j]
        if a.sample == b.sample and np.array_equal(a.labels, b.labels):
            return Overlap(0, 0)  # As ends, they would give only self loops.
        sets = [self.ids(i), self.ids(j)]
        if sets[0].dtype.kind != sets[1].dtype.kind:
            sets = [np.array(list(map(str, ids.tolist())), object) for ids in sets]
        either = (_distinct if sets[0].dtype != object else pd.unique)(np.concatenate(sets)).size
        blanks = int(all(ids.dtype == object and (ids == "").any() for ids in sets))
        shared = sets[0].size + sets[1].size - either - blanks
        return Overlap(shared, either)
