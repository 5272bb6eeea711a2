"""Tables that hold an adjacency matrix, and not a list of edges."""

from dataclasses import replace

import numpy as np

from ..options import Options
from .labels import distinct
from .names import Naming, named_pairs
from .table import Column, Table, is_gap, looks_numeric
from .values import numbers

_WIDEST_LIST = 4  # Two ends, a weight and a time.


def as_edges(table: Table, options: Options) -> Table:
    """The table, or the edges of its matrix if the caller or its labels say that it is one."""
    if options.says_matrix:
        return _edges_of(table, options)
    if options.says_edge_list or table.has_attributes or table.roles or len(table.columns) < 3:
        return table
    rows, *inner = table.columns
    if not table.size or not all(c.is_numeric or c.holds == "nothing" for c in inner):
        return table
    if any(pair.naming <= Naming.LETTERS for pair in named_pairs(table.names or [])):
        return table
    labels = set((table.names or [])[1:])
    square = table.size == len(inner) and labels == set(distinct(rows.labels)[0])
    # pandas gives the same labels to a short list of edges whose columns have no names.
    if square and (len(inner) > _WIDEST_LIST or labels != set(map(str, range(len(inner))))):
        return _edges_of(table, options)
    if square or _is_grid(table) or _is_cross_table(table):
        raise ValueError(
            f"it holds a grid of {table.size} by {len(table.columns)} numbers, not a list of "
            "edges; pass format='matrix' if it is an adjacency matrix, or else pick the ends with "
            "source= and target="
        )
    return table


def _is_zero(cell: str) -> bool:
    return is_gap(cell) or not cell.strip("0.,e+-")


def _is_grid(table: Table) -> bool:
    """Whether it is like a matrix with no labels down its side."""
    width, cells = len(table.columns), [column.sample for column in table.columns]
    if table.columns[0].holds in ("words", "dates"):
        return False
    if table.size > 2 and {cell for column in cells for cell in column} <= {"0", "1", "0.0", "1.0"}:
        return True
    cells = [column[_has_numbered_header(table) :] for column in cells]
    if table.size - _has_numbered_header(table) != width:
        return False
    if width > _WIDEST_LIST:
        return not named_pairs(table.names or [])
    zeros = np.array([list(map(_is_zero, column)) for column in cells])
    fractions = any(column.holds == "fractions" for column in table.columns[:2])
    return bool(fractions or zeros.diagonal().all() or 2 * zeros.sum() > zeros.size)


def _has_numbered_header(table: Table) -> bool:
    """As pandas writes above a square matrix."""
    top = [column.sample[0] for column in table.columns] if table.size else []
    counts = top == list(map(str, range(len(table.columns))))
    return table.names is None and table.size == len(top) + 1 and counts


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


def _edges_of(table: Table, options: Options) -> Table:
    replace(options, header=None, delimiter=None).refuse_columns("a matrix")
    columns, first = table.columns, int(_has_numbered_header(table))
    width, height = len(columns), table.size - first
    has_side = table.names is not None and (
        height != width or columns[0].holds == "words" or not table.name(0)
    )
    if not has_side and height != width:
        raise ValueError(
            f"its matrix has {height} rows and {width} columns; make it square, or label its rows "
            "and columns"
        )
    tops = np.array(table.names or list(map(str, range(width))), object)[int(has_side) :]
    sides = columns[0].labels.astype(object) if has_side else tops
    for labels in (tops, sides):
        if len(distinct(labels)[0]) < labels.size:
            raise ValueError("two rows or columns of its matrix have one label; give each its own")
    remedy = "write a number such as 1234.5, or 0 for no edge"
    cells = np.array([numbers(table, c, "0", "entry", remedy) for c in columns[int(has_side) :]])
    cells = cells.T[first:]
    tails, heads = np.nonzero((cells != 0) & np.isfinite(cells))
    return Table(
        ["source", "target", "weight"],
        [Column.of(sides[tails]), Column.of(tops[heads]), Column.of(cells[tails, heads])],
        tails.size,
        lambda edge: table.place(int(tails[edge]) + first),
        table.direction,
        nodes=Column.of(np.concatenate([sides, tops])),
        description=table.description | {"format": "adjacency matrix"},
    )
