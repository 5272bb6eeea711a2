"""From a table's ids to node numbers."""

import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from ..._base.messages import advice
from ..._model.names import as_integers
from ..options import ENDS, Options
from ..sizes import IF_CUT
from .hashing import factorize
from .labels import PLAIN_INTEGER, distinct, distinct_values
from .table import Table

_RULE = re.compile(r"[:+]?[-=]{2}[-=+:]*")


@dataclass
class Ends:
    """The sorted ids, and each edge's two positions among them."""

    ids: np.ndarray
    tails: np.ndarray
    heads: np.ndarray
    refuse: Callable[[np.ndarray, str], NoReturn]  # The first row in a mask.

    @property
    def are_text(self) -> bool:
        return bool(self.ids.size) and isinstance(self.ids[0], str)

    def node(self, cell: str) -> int | None:
        if not self.are_text and not PLAIN_INTEGER.fullmatch(cell):
            return None
        name: Any = cell if self.are_text else int(cell)
        found = bisect_left(self.ids, name, key=type(name))
        return found if found < self.ids.size and type(name)(self.ids[found]) == name else None

    def uses(self, cell: str) -> int:
        if (node := self.node(cell)) is None:
            return 0
        return int(np.count_nonzero(self.tails == node) + np.count_nonzero(self.heads == node))


def number_ends(table: Table, options: Options) -> Ends:
    """The table's first two columns are the ends."""
    tails, heads = (column.labels for column in table.columns[:2])
    if tails.dtype.kind == heads.dtype.kind == "i" and tails.size and table.nodes is None:
        return Ends(*_number_integers(tails, heads), table.refuse)
    cells = [tails, heads, *([table.nodes.labels] if table.nodes else [])]
    if table.has_attributes:  # Its ids stand as written, not as a table's tools left them.
        text, codes = distinct(*cells)
    else:
        text, codes = distinct_values(*cells, strict=not options.takes_cells_as_they_are)
    rows = codes[: 2 * table.size].reshape(2, -1)
    _refuse_non_ids(table, text, rows, options)
    all_integers = all(map(PLAIN_INTEGER.fullmatch, text))
    ids = as_integers(list(map(int, text))) if all_integers else np.array(text, object)
    return Ends(*_in_order(ids, rows), table.refuse)


def _refuse_non_ids(table: Table, text: list[str], rows: np.ndarray, options: Options) -> None:
    for code, name in enumerate(text):
        if not name or ("\n" in name and not table.has_attributes):
            lacking = (rows == code).any(axis=0)
            role = ENDS[(rows[:, row := lacking.argmax()] == code).argmax()]
            if name:
                remedy = "close the quote, or remove it"
                table.refuse(lacking, f"has a line break in its {role}; {remedy}")
            mark = str(table.columns[ENDS.index(role)].labels[row]).strip()
            fault = f"has no {role}, only {mark}" if mark else f"has no {role}"
            table.refuse(lacking, f"{fault}; fill it in, remove it if it is no edge, or {IF_CUT}")
    if not table.has_attributes and not options.takes_cells_as_they_are:
        lists = [all(c[:1] + c[-1:] == "[]" for c in end.sample) for end in table.columns[:2]]
        if lists[0] != lists[1]:
            raise ValueError(
                f"each {ENDS[lists[1]]} is a list; give each edge a row, as pandas' explode does, "
                + advice("or pass format='edgelist' if the brackets belong to the ids")
            )
        rules = [i for i, name in enumerate(text) if name[0] in ":+-=" and _RULE.fullmatch(name)]
        if rules and (ruled := np.isin(rows[0], rules) & np.isin(rows[1], rules)).any():
            table.refuse(ruled, "is a rule across the table; remove it, or start it with '# '")


Numbered = tuple[np.ndarray, np.ndarray, np.ndarray]


def _in_order(ids: np.ndarray, codes: np.ndarray) -> Numbered:
    order = np.argsort(ids)
    rank = np.empty(ids.size, np.int32)
    rank[order] = np.arange(ids.size)
    tails, heads = rank[codes].reshape(2, -1)
    return ids[order], tails, heads


def _number_integers(tails: np.ndarray, heads: np.ndarray) -> Numbered:
    lowest, highest = min(tails.min(), heads.min()), int(max(tails.max(), heads.max()))
    if lowest < 0 or highest > 8 * tails.size:
        return _in_order(*factorize(tails, heads))
    # Small ids index a table, which is several times faster than hashing them.
    used = np.zeros(highest + 1, np.bool_)
    used[tails] = used[heads] = True
    if used.all():
        return np.arange(used.size), tails, heads
    rank = np.cumsum(used, dtype=np.int32) - 1
    return np.flatnonzero(used), rank[tails], rank[heads]
