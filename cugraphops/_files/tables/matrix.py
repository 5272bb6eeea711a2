"""Tables that hold an adjacency matrix, and not a list of edges."""

import re
from dataclasses import replace

import numpy as np

from ..._base.messages import advice
from ..options import ENDS, Options
from .labels import distinct
from .names import Naming, named_pairs, plain
from .table import Column, Table, is_gap, looks_numeric
from .values import numbers

_WIDEST_LIST = 4  # Two ends, a weight and a time.
_OR_PICK_ENDS = advice(", or else pick the ends with source= and target=")


def as_edges(table: Table, options: Options) -> Table:
    """The table, or the edges of its matrix if the caller or its labels say that it is one."""
    if options.says_matrix:
        return _edges_of(table, options)
    if options.says_edge_list or table.has_attributes or table.roles or len(table.columns) < 3:
        return table
    rows, *inner = table.columns
    if not table.size or not all(c.is_numeric or c.holds == "nothing" for c in inner):
        return table
    if any(p.naming <= Naming.LETTERS or max(p[:2]) < 3 for p in named_pairs(table.names or [])):
        return table
    labels = set((table.names or [])[1:])
    square = table.size == len(inner) and labels == set(distinct(rows.labels)[0])
    # pandas gives the same labels to a short list of edges whose columns have no names.
    if square and (len(inner) > _WIDEST_LIST or labels != set(map(str, range(len(inner))))):
        return _edges_of(table, options)
    if table.names is None and table.size in (2, 3) and len(inner) >= _WIDEST_LIST + 2:
        cause = f"it has {table.size} rows of {len(table.columns)} numbers"
        raise ValueError(f"{cause}; transpose it if each column is an edge" + _OR_PICK_ENDS)
    if square or _is_grid(table) or _is_cross_table(table):
        grid = f"a grid of {table.size} by {len(table.columns)} numbers"
        remedy = advice("pass format='matrix' if it is an adjacency matrix") + _OR_PICK_ENDS
        raise ValueError(f"it holds {grid}, not a list of edges; " + remedy)
    return table


def _is_zero(cell: str) -> bool:
    return is_gap(cell) or not cell.strip("0.,e+-")


def _is_grid(table: Table) -> bool:
    """Whether it is like a matrix, whose rows or columns may have labels."""
    side, top = _has_side(table), _has_numbered_header(table)
    cells = [column.sample[top:] for column in table.columns[side:]]
    if not side and not table.columns[0].is_numeric:
        return False
    if table.size > 2 and {cell for column in cells for cell in column} <= {"0", "1", "0.0", "1.0"}:
        return True
    if table.size - top != len(cells) or len(cells) < 3:
        return False
    if len(cells) > _WIDEST_LIST:
        return True
    zeros = np.array([list(map(_is_zero, column)) for column in cells])
    fractions = any(column.holds == "fractions" for column in table.columns[:2])
    return bool(fractions or zeros.diagonal().all() or 2 * zeros.sum() > zeros.size)


def _has_side(table: Table) -> bool:
    """Whether the first column labels the rows of a square."""
    labels = table.columns[0].sample
    return table.size == len(table.columns) - 1 and len(set(labels)) == len(labels)


def _has_numbered_header(table: Table) -> bool:
    """Whether the first row labels the columns of a square with integers."""
    top = {column.sample[0] for column in table.columns} if table.size else set()
    distinct_integers = len(top) == len(table.columns) and all(map(str.isdecimal, top))
    return table.names is None and table.size == len(top) + 1 and distinct_integers


def _is_cross_table(table: Table) -> bool:
    """Whether it is like a matrix whose rows have other labels than its columns."""
    rows, *inner = table.columns
    header = table.names or [column.sample[0] for column in table.columns]
    skipped = int(table.names is None)
    labels = rows.sample[skipped:]
    if looks_numeric(header[0]) or len(labels) < 2 or len(set(labels)) < len(labels):
        return False
    if rows.is_numeric != all(map(looks_numeric, header[1:])):
        return False
    zeros = np.array([list(map(_is_zero, column.sample[skipped:])) for column in inner])
    named_alike = not rows.is_numeric and not set(labels).isdisjoint(header[1:])
    return bool(named_alike or (2 * zeros.sum() >= zeros.size and zeros.any(axis=1).all()))


def _are_made_up(tops: np.ndarray, sides: np.ndarray) -> bool:
    """R calls unnamed columns `V1` and so on, and respells `7` as `X7`, and `a b` as `a.b`."""
    if all(re.fullmatch(f"[VX]{i}", top) for i, top in enumerate(tops, 1)):
        return set(tops).isdisjoint(sides)
    plains = (re.sub(r"\W", "", plain(str(side))) for side in sides)
    return all(plain(top) in (side, f"x{side}") for top, side in zip(tops, plains, strict=True))


def _edges_of(table: Table, options: Options) -> Table:
    replace(options, header=None, delimiter=None).refuse_columns("a matrix")
    columns, first = table.columns, int(_has_numbered_header(table))
    width, height = len(columns), table.size - first
    has_side = _has_side(table)
    if not has_side and table.names is not None:
        has_side = height != width or columns[0].holds == "words" or not table.name(0)
    if not has_side and height != width:
        remedy = "make it square, or label its rows and columns"
        raise ValueError(f"its matrix has {height} rows and {width} columns; {remedy}")
    header = table.names or [c.sample[0] if first else str(i) for i, c in enumerate(columns)]
    tops = np.array(header[has_side:], object)
    sides = np.asarray(columns[0].labels, object) if has_side else tops
    if _has_side(table) and (table.names is None or _are_made_up(tops, sides)):
        tops = sides
    for labels in (tops, sides):
        if len(distinct(labels)[0]) < labels.size:
            raise ValueError("two rows or columns of its matrix have one label; give each its own")
    remedy = "write a number such as 1234.5, or 0 for no edge"
    cells = np.array([numbers(table, c, "0", "entry", remedy) for c in columns[int(has_side) :]])
    cells = cells.T[first:]
    if tops[-1] in ("All", "Total", "Sum") and np.allclose(cells[:, :-1].sum(1), cells[:, -1]):
        raise ValueError(f"its column {tops[-1]!r} holds the rows' sums; remove the margins")
    tails, heads = np.nonzero((cells != 0) & np.isfinite(cells))
    columns = [Column.of(sides[tails]), Column.of(tops[heads]), Column.of(cells[tails, heads])]
    rows = tails + first
    edges = Table([*ENDS, "weight"], columns, rows.size, lambda i: table.place(int(rows[i])))
    edges.direction, edges.nodes = table.direction, Column.of(np.concatenate([sides, tops]))
    edges.description = table.description | {"format": "adjacency matrix"}
    return edges
