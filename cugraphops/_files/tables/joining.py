"""Several tables as one."""

from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate, chain, islice

import numpy as np

from ..edge_list import Direction
from .table import SAMPLE_ROWS, Column, Table, concatenated


def _stacked(columns: list[Column]) -> Column:
    sample = list(islice(chain.from_iterable(column.sample for column in columns), SAMPLE_ROWS))

    def read(as_labels: bool) -> np.ndarray:
        parts = [column.labels if as_labels else column.read(False) for column in columns]
        return concatenated([part for part in parts if part.size] or parts[:1])

    return Column(sample, read)


def stacked(tables: list[Table], keys: list[list[str]]) -> Table:
    """The rows of all, with the columns that have the same key joined. Gaps are empty cells."""
    if len(tables) == 1:
        return tables[0]
    by_key = [dict(zip(own, t.columns, strict=True)) for own, t in zip(keys, tables, strict=True)]

    def part_of(key: str, i: int) -> Column:
        return by_key[i].get(key) or Column.of(np.full(tables[i].size, "", object))

    all_keys = dict.fromkeys(chain(*keys))
    columns = [_stacked([part_of(key, i) for i in range(len(tables))]) for key in all_keys]
    starts = [0, *accumulate(table.size for table in tables)]

    def place(row: int) -> str:
        part = bisect_right(starts, row) - 1
        return tables[part].place(row - starts[part])

    undirected = np.concatenate([np.broadcast_to(t.direction.undirected, t.size) for t in tables])
    words = next((table.direction.words for table in tables if table.direction.words), "")
    parallel = any(table.direction.parallel for table in tables)
    lists_reverses = any(table.direction.lists_reverses for table in tables)
    nodes = [table.nodes for table in tables if table.nodes]
    return replace(
        tables[0],
        columns=columns,
        size=starts[-1],
        place=place,
        direction=Direction(undirected, words, parallel, lists_reverses),
        nodes=_stacked(nodes) if nodes else None,
        has_attributes=all(table.has_attributes for table in tables),
        checks=[check for table in tables for check in table.checks],
    )


def _in_file(table: Table, name: str) -> Table:
    return replace(table, place=lambda row: f"{table.place(row)} of {name}")


def by_header(tables: list[Table], file_names: list[str]) -> list[Table]:
    """One table for each header. A part with none, as `split` leaves it, has the one before it."""
    if len(tables) == 1:
        return tables
    groups: dict[tuple[str, ...] | None, list[Table]] = {}
    header = next((table.names for table in tables if table.names), None)
    for table in map(_in_file, tables, file_names):
        if table.names is None and header and len(header) == len(table.columns):
            table = replace(table, names=header)
        header = table.names or header
        groups.setdefault((table.names and tuple(sorted(table.names))) or None, []).append(table)

    def keys(table: Table) -> list[str]:
        names = table.names or [""] * len(table.columns)
        return [f"{names[:i].count(name)} {name}" for i, name in enumerate(names)]

    return [stacked(group, list(map(keys, group))) for group in groups.values()]
