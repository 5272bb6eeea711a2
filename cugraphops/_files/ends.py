"""From a table's ids to node numbers."""

import re
from dataclasses import dataclass

import numpy as np

from .hashing import factorize
from .options import ENDS
from .table import Table

PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")


@dataclass
class Ends:
    """The sorted ids, and each edge's two positions among them."""

    ids: np.ndarray
    tails: np.ndarray
    heads: np.ndarray


def number_ends(table: Table) -> Ends:
    tails, heads = (table.cells[role] for role in ENDS)
    if tails.dtype.kind == heads.dtype.kind == "i" and tails.size:
        return _number_integers(tails, heads)
    text, codes = table.distinct(*ENDS)
    for code in (code for code, name in enumerate(text) if not name or "\n" in name):
        lacking = (codes == code).reshape(2, -1)
        rows = lacking.any(axis=0)
        role = ENDS[lacking[:, rows.argmax()].argmax()]
        if text[code]:
            table.refuse(rows, f"has a line break in its {role}; close the quote, or remove it")
        table.refuse(
            rows,
            f"has no {role}; fill it in, remove it if it is no edge, or copy the file again if it "
            "is cut off",
        )
    all_integers = all(map(PLAIN_INTEGER.fullmatch, text))
    ids = _exact(list(map(int, text))) if all_integers else np.array(text, object)
    return _in_order(ids, codes)


def _exact(integers: list[int]) -> np.ndarray:
    lowest, highest = min(integers, default=0), max(integers, default=0)
    fitting = (
        t for t in (np.int64, np.uint64) if np.iinfo(t).min <= lowest <= highest <= np.iinfo(t).max
    )
    return np.array(integers, next(fitting, object))


def _in_order(ids: np.ndarray, codes: np.ndarray) -> Ends:
    order = np.argsort(ids)
    rank = np.empty(ids.size, np.int32)
    rank[order] = np.arange(ids.size)
    return Ends(ids[order], *np.split(rank[codes], 2))


def _number_integers(tails: np.ndarray, heads: np.ndarray) -> Ends:
    lowest, highest = min(tails.min(), heads.min()), int(max(tails.max(), heads.max()))
    if lowest < 0 or highest > 8 * tails.size:
        return _in_order(*factorize(tails, heads))
    # Small ids index a table, which is several times faster than hashing them.
    used = np.zeros(highest + 1, np.bool_)
    used[tails] = used[heads] = True
    if used.all():
        return Ends(np.arange(used.size), tails, heads)
    rank = np.cumsum(used, dtype=np.int32) - 1
    return Ends(np.flatnonzero(used), rank[tails], rank[heads])
