"""Which column plays which role: as the caller says, else the format, the names, the position."""

from ..._base.messages import Option, advice
from ..._model.kinds import MASK_BITS
from ..options import ENDS, Options
from ..options import Column as Choice
from . import names
from .directions import direction_column
from .ends import choose_ends, only
from .labels import distinct
from .table import Table

_MOST_UNNAMED = 4  # As SNAP and KONECT have: two ends, a weight and a time.
_OF_ONE_COLUMN = {"kind_index", "call_site"}
_OR_READ_NONE = advice(", or read none with weight=False")

Roles = dict[str, int]


def _position(table: Table, role: str, column: Choice) -> int:
    column, width = column if isinstance(column, str) else int(column), len(table.columns)
    given = Option(role) + f" is {column!r}"
    if isinstance(column, int):
        if column >= width:
            raise ValueError(given + f", but there are {width} columns; pass 0 to {width - 1}")
        return column
    if table.names is None:
        remedy = advice("pass a position from 0, or header=True")
        raise ValueError(given + ", but no header names the columns; " + remedy)
    if not (found := names.called(column, table.names)):
        raise ValueError(given + f", which no column is called; use one of {table.names}")
    return only(found, role, table)


def _picked(table: Table, options: Options, absent: set[str]) -> Roles:
    roles: Roles = {}
    for role, column in options.columns.items():
        if role in absent:
            continue
        position = _position(table, role, column)
        for other in roles:
            if roles[other] == position and {other, role} != _OF_ONE_COLUMN:
                both = Option(other) + " and " + Option(role)
                raise ValueError(both + f" both pick column {position}; pick two columns")
        roles[role] = position
    fixed = {"source": 0, "target": 1} if table.has_attributes else table.roles
    return {role: i for role, i in fixed.items() if i not in roles.values()} | roles


def _only_in_others(table: Table, tables: list[Table], options: Options) -> set[str]:
    """With a file for each kind of edge, only some have call sites or indices."""
    named = {
        role: column
        for role in ("call_site", "kind_index")
        if isinstance(column := options.columns.get(role), str)
    }

    def has(table: Table, role: str) -> bool:
        return bool(names.called(named[role], table.names or []))

    return {role for role in named if not has(table, role) and any(has(t, role) for t in tables)}


def assign(table: Table, options: Options, tables: list[Table]) -> Roles:
    """`tables` are all those of the graph."""
    roles = _picked(table, options, _only_in_others(table, tables, options))
    if (direction := direction_column(table)) is not None:
        roles["direction"] = direction
    header = ["" if i in roles.values() else name for i, name in enumerate(table.names or [])]
    by_name = {role: list(names.usual(role, header)) for role in ("weight", "kind")}
    by_name["kind"].sort(key=lambda found: table.columns[found[0]].holds == "nothing")
    for role, found in by_name.items():
        if found and role not in roles:
            roles[role] = found[0][0] if role in options.left_out else only(found[0], role, table)
    picked = {role: roles.pop(role) for role in ENDS if role in roles}
    ends = choose_ends(table, picked, set(roles.values()))
    roles = dict(zip(ENDS, ends, strict=True)) | roles

    spare = [i for i in range(len(table.columns)) if i not in roles.values()]
    is_drawing = table.has_attributes or direction is not None  # As from Gephi or Graphviz.
    may_be_captions = is_drawing and options.kind is None and options.call_kind is None
    if "kind" not in roles and options.kind is None:
        roles |= _unnamed_kind(table, roles, spare, options)
    elif may_be_captions and "kind" in roles and not _has_kinds(table, roles["kind"]):
        del roles["kind"]
    if "weight" not in roles and options.weight is None:
        unused = [i for i in spare if i not in roles.values()]
        roles |= _unnamed_weight(table, roles, unused, options)
    roles = {role: i for role, i in roles.items() if role not in options.left_out}
    if options.call_kind is not None and "kind" not in roles:
        raise ValueError(advice("call_kind= needs a column of kinds; pick it with kind="))
    return roles


def _has_kinds(table: Table, i: int) -> bool:
    kinds, _ = distinct(table.columns[i].labels)
    return len(kinds) <= MASK_BITS and all(any(map(str.isalnum, kind)) for kind in kinds)


def _by_position(table: Table, roles: Roles) -> int | None:
    """The column after the ends, which has a role by custom if no usual name gives any."""
    header, after = table.names or [], max(roles[role] for role in ENDS) + 1
    known = any(names.usual_ends(role, header) for role in ENDS)
    known |= any(any(names.usual(role, header)) for role in ("weight", "kind"))
    if known or after >= len(table.columns) or after in {*roles.values(), *table.unplaced}:
        return None
    cells = table.columns[after].sample
    filled = [cell for cell in cells if cell]
    # `#` starts a remark, and `{}` is NetworkX's lack of attributes.
    is_column = (header or 2 * len(filled) >= len(cells)) and not set(filled) <= {"#", "{}"}
    return after if is_column else None


def _unnamed_kind(table: Table, roles: Roles, spare: list[int], options: Options) -> Roles:
    low, high = sorted(roles[role] for role in ENDS)
    paired = {i for pair in names.named_pairs(table.names or []) for i in pair[:2]}
    words = [i for i in spare if table.columns[i].holds == "words" and i not in paired]
    if high == low + 2 and low + 1 in words and _has_kinds(table, low + 1):
        return {"kind": low + 1}
    after = _by_position(table, roles)
    if after is None or (after not in words and options.call_kind is None):
        return {}
    if table.columns[after].sample[0].startswith("{'"):
        return {}
    if high == 1 and len(kinds := distinct(table.columns[after].labels)[0]) > MASK_BITS:
        cause = f"the column {table.title(after)} has {len(kinds):,} names, such as {kinds[0]!r}; "
        remedy = "if those are kinds, pass " + Option("kind", table.name(after) or after)
        if not options.picks_ends:
            remedy += advice(", and if they are ends, pick both with source= and target=")
        if "kind" not in options.left_out:
            raise ValueError(cause + remedy + advice("; else read none with kind=False"))
    return {"kind": after} if high == 1 or _has_kinds(table, after) else {}


def _unnamed_weight(table: Table, roles: Roles, spare: list[int], options: Options) -> Roles:
    """A column that is like a weight, if it is the only one. Other numbers make that uncertain."""
    for i in spare:
        if options.needs_weights and any("'weight':" in cell for cell in table.columns[i].sample):
            cause = f"the column {table.title(i)} holds Python dictionaries"
            raise ValueError(f"{cause}; give the weights a column of their own" + _OR_READ_NONE)
    numbers = [i for i in spare if table.columns[i].is_numeric]
    after = _by_position(table, roles)
    if table.names is None:
        low, high = sorted(roles[role] for role in ENDS)
        if after in numbers and len(table.columns) - after <= _MOST_UNNAMED - 2:
            return {"weight": after}
        # Integers that follow a kind, as call sites do, or that only some rows have, are details.
        between = [i for i in numbers if low < i < high and not options.picks_ends]
        likely = [i for i in numbers if after in numbers or table.columns[i].holds == "fractions"]
        numbers = between + [i for i in likely if i > high]
    elif like := [i for i in numbers if names.is_weight(table.name(i)) or table.name(i) == "w"]:
        if options.needs_lengths and not names.is_length(table.name(like[0])):
            like = [i for i in numbers if i in like or not _is_detail(table, i, after)]
        numbers, after = like, like[0]
    elif table.has_attributes:
        lengths = [i for i in numbers if options.needs_lengths and names.is_length(table.name(i))]
        numbers, after = [i for i in lengths if not _is_detail(table, i, None)], None
    else:
        numbers = [i for i in numbers if not _is_detail(table, i, after)]
    if numbers == [after] and (options.needs_weights or _is_worth_reading(table, numbers[0])):
        return {"weight": numbers[0]}
    if numbers and options.needs_weights:
        role = "length" if options.needs_lengths else "weight"
        cause = f"the column {' or '.join(map(table.title, numbers[:6]))} may be the {role}; "
        raise ValueError(cause + advice("pick it with weight=") + _OR_READ_NONE)
    return {}


def _is_worth_reading(table: Table, i: int) -> bool:
    """Of weights that are not needed. Without a header, a gap may show cells out of place."""
    return table.names is None or table.columns[i].read(False).dtype.kind != "O"


def _is_detail(table: Table, i: int, after: int | None) -> bool:
    name, column = table.name(i), table.columns[i]
    numbers_rows = i == 0 and (table.has_index or table.counts_rows(i))
    unnamed = names.is_index(name) and i != after
    if names.is_detail(name, column.holds != "fractions") or numbers_rows or unnamed:
        return True
    return names.is_no_end(name) and column.holds_times


def describe(table: Table, roles: Roles) -> dict[str, str]:
    return {
        f"{role.replace('_', ' ')}{' column' * (role == 'direction')}": f"column {i}"
        + (f", {table.name(i)!r}" if table.names else "")
        for role, i in sorted(roles.items(), key=lambda item: item[1])
    }
