"""From tables to a graph: assign the columns, number the ids, read the values."""

from dataclasses import replace
from itertools import chain

from ..edge_list import EdgeList, Reading, build
from ..options import ROLES, Options
from . import joining
from .directions import read_direction, refuse_reverse_costs
from .ids import number_ends
from .matrix import as_edges
from .roles import Roles, assign, describe
from .table import Table
from .values import edge_values


def _by_role(table: Table, roles: Roles, options: Options) -> Table:
    names = [role for role in ROLES if role in roles]
    direction = table.direction
    if not options.directed:
        direction = read_direction(table, roles["direction"]) if "direction" in roles else direction
        refuse_reverse_costs(table, roles)
    columns = [table.columns[roles[role]] for role in names]
    return replace(table, names=names, columns=columns, direction=direction)


def read_tables(tables: list[Table], file_names: list[str], options: Options) -> Reading:
    tables = [as_edges(table, options) for table in joining.by_header(tables, file_names)]
    assigned = [(table, assign(table, options, tables)) for table in tables]
    parts = [_by_role(table, roles, options) for table, roles in assigned]
    keys = [part.names or [] for part in parts]
    whole = replace(joining.stacked(parts, keys), names=list(dict.fromkeys(chain(*keys))))
    ends = number_ends(whole, options)
    for table, roles in assigned:
        for check in table.checks:
            check(roles, ends)
    values, kinds = edge_values(whole, options)
    edges = EdgeList(ends.ids, ends.tails, ends.heads, values, kinds)
    graph, how = build(edges, whole.direction, options)
    table, roles = assigned[0]
    empty = [role for role in ("weight", "kind") if f"{role}s" not in values]
    used = {role: i for role, i in roles.items() if role not in empty}
    described = {"format": table.description["format"]} | table.description
    return Reading(graph, described | describe(table, used) | how)
