"""A column that says of each edge whether it is directed, as Gephi's `Type` does."""

import numpy as np

from ..._base.messages import advice
from ..edge_list import Direction
from .labels import distinct
from .names import plain
from .table import Table

_TYPES = {"": False, "directed": False, "undirected": True, "mutual": True}
_YES, _NO = ("true", "t", "yes", "y", "1", "1.0"), ("false", "f", "no", "n", "0", "0.0")
_ONE_WAY = dict.fromkeys((*_YES, "directed"), False) | dict.fromkeys((*_NO, "undirected"), True)
_TWO_WAY = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)
#: For each name of a column, whether each of its values means undirected.
_MEANINGS = {
    **dict.fromkeys(("type", "edgetype", "direction"), _TYPES),
    **dict.fromkeys(("directed", "isdirected", "oneway", "isoneway"), _ONE_WAY),
    **dict.fromkeys(("undirected", "isundirected", "bidirectional", "twoway"), _TWO_WAY),
}


def direction_column(table: Table) -> int | None:
    plains = list(map(plain, table.names or []))
    if table.has_attributes:
        return None
    for i, name in enumerate(plains):
        if name in _MEANINGS and len(plains) > 2:
            meanings, column = _MEANINGS[name], table.columns[i]
            if meanings is _TYPES and any(cell.lower() not in _TYPES for cell in column.sample):
                continue
            if any(distinct(column.labels)[0]):
                return i
    return None


def read_direction(table: Table, i: int) -> Direction:
    meanings = _MEANINGS[plain(table.name(i))]
    choices = "directed or undirected" if meanings is _TYPES else "true or false"
    text, codes = distinct(table.columns[i].labels)
    if is_osmnx := {"osmid", "key"} <= set(map(plain, table.names or [])):
        # A street that was joined from unlike parts has a list, and keeps its row's direction.
        meanings = {cell.lower(): False for cell in text if cell.startswith("[")} | meanings
    for code in (code for code, cell in enumerate(text) if cell.lower() not in meanings):
        fault = f"has {text[code]!r} under {table.title(i)}, which is no direction"
        remedy = advice("pass directed=True if each direction has a row of its own")
        table.refuse(codes == code, f"{fault}; write {choices}, or " + remedy)
    undirected = np.array([meanings[cell.lower()] for cell in text], np.bool_)
    said = text[undirected.argmax()]
    return Direction(undirected[codes], f"{table.name(i)}: {said}", lists_reverses=is_osmnx)


def refuse_reverse_costs(table: Table, roles: dict[str, int]) -> None:
    """In pgRouting's tables, a row is an edge each way, and a negative cost is no edge."""
    for i, name in enumerate(table.names or []):
        if plain(name) == "reversecost" and i not in roles.values():
            raise ValueError(
                f"its column {name!r} gives edges that have no row; give each direction that "
                "exists a row of its own, or " + advice("pass directed=True to read only the rows")
            )
