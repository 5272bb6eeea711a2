"""Which column of a table plays which role."""

import re

from .options import ENDS, Column, Options

# In order of preference, as `_plain` spells them.
_USUAL = {
    "source": "source src from caller origin startid startnode fromnodeid srcnid",
    "target": "target dst to callee sink destination dest tgt endid endnode tonodeid dstnid",
    "weight": "weight cost distance length",
    "kind": "kind type label relation relationship edgetype edgekind edgelabel",
}
_OPTIONAL_ENDING = "(?:node)?(?:id|name)?"

_NUMBER = re.compile(r"[-+]?(?:\d[\d.,]*|\.\d+)(?:e[-+]?\d+)?", re.IGNORECASE)

Row = list[str]


def looks_numeric(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _plain(name: str) -> str:
    """A name without its case, its punctuation, or a note as in `Cost (km)` and `weight:float`."""
    return re.sub(r"\(.*\)|:(?:int|long|float|double|string)$|[-\s_.:]", "", name.casefold())


def _usual(role: str, names: Row) -> list[int]:
    """The positions of the best-liked usual name for the role."""
    plain = list(map(_plain, names))
    ending = _OPTIONAL_ENDING if role in ENDS else ""
    for usual in _USUAL[role].split():
        for pattern in (usual, usual + ending):
            if found := [i for i, name in enumerate(plain) if re.fullmatch(pattern, name)]:
                return found
    return []


def _named(wanted: str, names: Row) -> list[int]:
    exact = [i for i, name in enumerate(names) if name == wanted]
    return exact or [i for i, name in enumerate(names) if name.casefold() == wanted.casefold()]


def is_known_header(cells: Row, options: Options) -> bool:
    """Whether the cells hold the names that the caller gave, or the usual ones for both ends."""
    if options.column_names and all(_named(name, cells) for name in options.column_names):
        return True
    return all(_usual(role, cells) for role in ENDS)


def _only(found: list[int], role: str, names: Row) -> int:
    if len(found) > 1:
        raise ValueError(
            f"columns {found[0]} and {found[1]} are both called {names[found[0]]!r}; pick one by "
            f"position with {role}="
        )
    return found[0]


def _position(role: str, column: Column, names: Row | None, width: int) -> int:
    if not isinstance(column, str):
        if column >= width:
            raise ValueError(
                f"{role}= is {column}, but there are {width} columns; pass 0 to {width - 1}"
            )
        return int(column)
    if names is None:
        raise ValueError(
            f"{role}= is {column!r}, but no header names the columns; pass a position from 0, or "
            "header=True"
        )
    if not (found := _named(column, names)):
        raise ValueError(f"{role}= is {column!r}, which no column is called; use one of {names}")
    return _only(found, role, names)


def choose(names: Row | None, width: int, sample: list[Row], options: Options) -> dict[str, int]:
    """Each role's position, in a table of `width` columns that starts with the rows `sample`."""
    roles: dict[str, int] = {}
    for role, column in options.columns.items():
        position = _position(role, column, names, width)
        for other in (other for other in roles if roles[other] == position):
            raise ValueError(f"{other}= and {role}= both pick column {position}; pick two columns")
        roles[role] = position
    for role in _USUAL:
        found = [i for i in _usual(role, names or []) if i not in roles.values()]
        if found and role not in roles:
            roles[role] = _only(found, role, names or [])

    # A first column without a name is the row number that pandas and R write.
    first = int(names is not None and width > 2 and not names[0])
    places = dict(zip(ENDS, (first, first + 1), strict=True))
    in_place = all(roles.get(role, place) == place for role, place in places.items())
    for role in (role for role in ENDS if role not in roles):
        free = [i for i in range(first, width) if i not in roles.values()]
        if not free:
            raise ValueError(f"no column is left for the {role}; pick the ends with {role}=")
        if len(free) > 1 and not in_place:
            choices = [names[i] for i in free] if names else free
            raise ValueError(
                f"any of the columns {choices} may be the {role}; pick it with {role}="
            )
        roles[role] = free[0]

    third = first + 2
    recognised = names is not None and any(_usual(role, names) for role in _USUAL)
    if not recognised and third not in roles.values():
        cells = [row[third] for row in sample if len(row) > third and row[third]]
        is_column = names is not None or 2 * len(cells) >= len(sample)
        if is_column and (guess := _role_by_content(cells, options)):
            roles.setdefault(guess, third)
    roles = {role: i for role, i in roles.items() if role not in options.left_out}
    if options.call_kind is not None and "kind" not in roles:
        raise ValueError("call_kind= needs a column of kinds; pick it with kind=")
    return roles


def _role_by_content(cells: list[str], options: Options) -> str | None:
    if any(cell.startswith("{'") for cell in cells):
        if options.picks_ends:
            return None
        raise ValueError(
            "its edges carry Python dictionaries; save it with NetworkX's write_weighted_edgelist, "
            "or read the ends alone with source=0 and target=1"
        )
    if set(cells) <= {"#", "{}"}:  # The start of a remark, or NetworkX's lack of attributes.
        return None
    # Most, not all: a stray word among weights is an error, and does not make them kinds.
    numeric = 2 * sum(map(looks_numeric, cells)) >= len(cells)
    return "weight" if numeric and options.call_kind is None else "kind"


def describe(roles: dict[str, int], names: Row | None) -> dict[str, str]:
    return {
        role.replace("_", " "): f"column {i}" + (f", {names[i]!r}" if names else "")
        for role, i in sorted(roles.items(), key=lambda item: item[1])
    }
