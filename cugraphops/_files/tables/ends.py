"""Which two columns are the ends: a pair of names, else the two that draw on the same ids."""

from ..._base.messages import Option, advice
from ..options import ENDS
from . import names
from .names import Naming, Pair
from .overlap import Columns, Overlaps
from .shared_ids import by_ids, first_two, refuse_ends
from .table import Table


def choose_ends(table: Table, picked: dict[str, int], taken: set[int]) -> Columns:
    """`picked` has the ends that the caller gave, and `taken` the columns of other roles."""
    if len(picked) == 2:
        return picked["source"], picked["target"]
    free = [i for i in range(len(table.columns)) if i not in taken]
    if len(free) < 2:
        remedy = advice("pick them with source= and target=")
        raise ValueError("it has no two columns left for the ends; " + remedy)
    header = [name if i in free else "" for i, name in enumerate(table.names or [])]
    pairs = [pair for pair in names.named_pairs(header) if _may_be_ends(table, pair, free)]
    named = {role: [end[2] for end in names.usual_ends(role, header)] for role in ENDS}
    for role, column in picked.items():
        partners = [i for pair in pairs if column in pair[:2] for i in pair[:2]]
        missing = ENDS[role == "source"]
        other = _other_end(table, missing, column, partners + named[missing], free)
        return (column, other) if role == "source" else (other, column)
    if pairs and pairs[0].naming <= Naming.LETTERS:
        return _by_plain_names(table, pairs)
    if pairs and (found := _by_compound_names(table, pairs, free)):
        return found
    lone = {i for found in named.values() for i in found if table.columns[i].holds != "dates"}
    first, second = by_ids(table, free, lone)
    backwards = second in named["source"] or first in named["target"]
    return (second, first) if backwards else (first, second)


def _may_be_ends(table: Table, pair: Pair, free: list[int]) -> bool:
    """Further right, `from` and `to` may be a period, and `u` and `v` a velocity."""
    holds = {table.columns[i].holds for i in pair[:2]}
    return sum(i < min(pair[:2]) for i in free) < 2 or not holds & {"dates", "fractions"}


def _by_plain_names(table: Table, pairs: list[Pair]) -> Columns:
    """Such as `source` and `target`. A pair such as `source_file` only describes those."""
    best = pairs[0]
    for role, i in zip(ENDS, best[:2], strict=True):
        wanted = names.plain(table.name(i))
        alike = [j for j, name in enumerate(table.names or []) if names.plain(name) == wanted]
        only(alike, role, table)
    for rival in pairs:
        if rival.naming != Naming.AFFIXED and max(rival[:2]) < min(best[:2]):
            refuse_ends(table, rival[:2], best[:2])
    return best[:2]


def _by_compound_names(table: Table, pairs: list[Pair], free: list[int]) -> Columns | None:
    """Such as `from_user` and `to_user`, or `bus0` and `bus1`, which may also be details."""
    first, overlaps = first_two(table, free), Overlaps(table)
    found = [pair[:2] if pair.is_directed else (min(pair[:2]), max(pair[:2])) for pair in pairs]
    if leading := [pair for pair in found if set(pair) == set(first)]:
        return leading[0]
    own, best = overlaps.of(*first), overlaps.of(*found[0])
    # A pair with as many ids is taken to name the same nodes in another way.
    rivals = [pair for pair in found if overlaps.of(*pair).either != best.either]
    if set(found[0]) & set(first):
        is_sure = pairs[0].is_directed or best.shared or names.is_no_end(table.name(first[0]))
    else:
        is_sure = best.shared and not own.shared
    if is_sure and not rivals:
        return found[0]
    if own.shared <= max(overlaps.of(*pair).shared for pair in found):
        refuse_ends(table, *([found[0], *rivals[:3]] if rivals else [first, found[0]]))
    return None


def only(found: list[int], role: str, table: Table) -> int:
    if len(found) > 1:
        cause = f"columns {found[0]} and {found[1]} are both called {table.title(found[0])}"
        raise ValueError(f"{cause}; pick one by position with " + Option(role))
    return found[0]


def _other_end(table: Table, role: str, column: int, named: list[int], free: list[int]) -> int:
    """The column of `role`, if the caller picked `column` as the opposite end.

    `named` has the columns whose names suit the role, the likeliest first.
    """
    for i in (i for i in named if i != column):
        return i
    if column in (guess := free if len(free) == 2 else by_ids(table, free, set())):
        return sum(guess) - column
    choices = ", ".join(table.title(i) for i in free if i != column)
    cause = f"any of the columns {choices} may be the {role}"
    raise ValueError(f"{cause}; pick it with " + Option(role))
