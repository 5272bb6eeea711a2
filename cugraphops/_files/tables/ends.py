"""Which two columns are the ends: a pair of names, else the two that draw on the same ids."""

from itertools import combinations
from typing import NoReturn

import numpy as np

from ..._kinds import MAX_KINDS
from ..options import ENDS
from . import names
from .names import Naming, Pair
from .overlap import Overlaps
from .table import Table

_MOST_RIVALS = 12  # The columns whose ids are compared.
# Small integers, such as weights and ids, have this much in common by chance.
_CHANCE_IDS, _CHANCE_SHARE = 8, 0.2

Columns = tuple[int, int]


def choose_ends(table: Table, picked: dict[str, int], taken: set[int]) -> Columns:
    """`picked` has the ends that the caller gave, and `taken` the columns of other roles."""
    if len(picked) == 2:
        return picked["source"], picked["target"]
    free = [i for i in range(len(table.columns)) if i not in taken]
    if len(free) < 2:
        raise ValueError(
            "it has no two columns left for the ends; pick them with source= and target="
        )
    header = [name if i in free else "" for i, name in enumerate(table.names or [])]
    pairs = [pair for pair in names.named_pairs(header) if _may_be_ends(table, pair, free)]
    named = {role: [end[2] for end in names.usual_ends(role, header)] for role in ENDS}
    for role, column in picked.items():
        other = _partner(table, role, column, pairs, named, free)
        return (column, other) if role == "source" else (other, column)
    if pairs and pairs[0].naming <= Naming.LETTERS:
        return _by_names(table, pairs)
    lone = {i for found in named.values() for i in found if table.columns[i].holds != "dates"}
    first, second = _by_ids(table, free, pairs, lone)
    backwards = second in named["source"] or first in named["target"]
    if backwards or any(pair.is_directed and pair[:2] == (second, first) for pair in pairs):
        return second, first
    return first, second


def _may_be_ends(table: Table, pair: Pair, free: list[int]) -> bool:
    """Further right, `from` and `to` may be a period, and `u` and `v` a velocity."""
    holds = {table.columns[i].holds for i in pair[:2]}
    return sum(i < min(pair[:2]) for i in free) < 2 or not holds & {"dates", "fractions"}


def _refuse(table: Table, *pairs: Columns) -> NoReturn:
    choices = ", or ".join(" and ".join(map(table.title, pair)) for pair in dict.fromkeys(pairs))
    raise ValueError(
        f"its ends may be the columns {choices}; pick them with source= and target=, by name or "
        "by position from 0"
    )


def _by_names(table: Table, pairs: list[Pair]) -> Columns:
    best = pairs[0]
    for role, i in zip(ENDS, best[:2], strict=True):
        spelled = names.plain(table.name(i))
        only(
            [j for j, name in enumerate(table.names or []) if names.plain(name) == spelled],
            role,
            table,
        )
    for rival in pairs:
        if rival.naming == best.naming and max(rival[:2]) < min(best[:2]):
            _refuse(table, rival[:2], best[:2])
    return best[:2]


def only(found: list[int], role: str, table: Table) -> int:
    if len(found) > 1:
        raise ValueError(
            f"columns {found[0]} and {found[1]} are both called {table.title(found[0])}; pick one "
            f"by position with {role}="
        )
    return found[0]


def _partner(
    table: Table,
    role: str,
    column: int,
    pairs: list[Pair],
    named: dict[str, list[int]],
    free: list[int],
) -> int:
    """The other end of one that the caller picked."""
    other = ENDS[role == "source"]
    found = [i for pair in pairs if column in pair[:2] for i in pair[:2]] + named[other]
    for i in (i for i in found if i != column):
        return i
    if column in (guess := _by_ids(table, free, pairs, set())):
        return sum(guess) - column
    choices = ", ".join(table.title(i) for i in free if i != column)
    raise ValueError(f"any of the columns {choices} may be the {other}; pick it with {other}=")


def _counts_rows(table: Table, i: int) -> bool:
    column = table.columns[i]
    if table.size < 3 or column.sample[:3] not in (["0", "1", "2"], ["1", "2", "3"]):
        return False
    counted = np.arange(table.size) + int(column.sample[0])
    return np.array_equal(
        column.labels, counted.astype(str) if column.labels.dtype == object else counted
    )


def _is_declared_no_end(table: Table, i: int) -> bool:
    if table.names is None:
        return False
    is_weight = names.is_weight(table.name(i)) and table.columns[i].is_numeric
    return is_weight or names.is_no_end(table.name(i)) or (i == 0 and table.has_index)


def _without_fillers(table: Table, free: list[int]) -> list[int]:
    """Without empty columns at the left, and the unnamed row numbers that pandas and R write."""
    while len(free) > 2:
        holds, unnamed = table.columns[free[0]].holds, names.is_index(table.name(free[0]))
        others = [i for i in free[1:] if not names.is_weight(table.name(i))]
        numbers_rows = holds == "integers" and unnamed and table.name(free[1]) and len(others) > 1
        if not numbers_rows and (holds != "nothing" or not table.size):
            break
        free = free[1:]
    return free


def _by_ids(table: Table, free: list[int], pairs: list[Pair], lone: set[int]) -> Columns:
    """The first two columns, unless others are likelier. `lone` are named as one end is."""
    free = _without_fillers(table, free)
    first, holds = (free[0], free[1]), {i: table.columns[i].holds for i in free}
    if len(free) == 2 or not table.size:
        return first
    declared = {i for i in free if _is_declared_no_end(table, i)}
    odd = {i for i in first if holds[i] in ("dates", "fractions")} | declared
    odd |= {free[0]} if _counts_rows(table, free[0]) else set()
    likely = [i for i in free if i not in odd and holds[i] not in ("nothing", "fractions", "dates")]
    named = [(min(pair[:2]), max(pair[:2])) for pair in pairs]
    for pair in (pair for pair in (first, tuple(likely[:2])) if pair in named):
        return pair[0], pair[1]

    overlaps = Overlaps(table)
    candidates = sorted({*first, *likely[:_MOST_RIVALS]})
    rivals = [(i, j) for i, j in combinations(candidates, 2) if holds[i] == holds[j]]
    rivals = [pair for pair in (*named, *rivals) if pair != first]

    def best(among: list[Columns]) -> Columns:
        return max(
            among, key=lambda p: (p in named and overlaps.of(*p).shared > 0, overlaps.of(*p).share)
        )

    if (suspects := odd.intersection(first)) and (
        others := [p for p in rivals if odd.isdisjoint(p)]
    ):
        own, theirs = overlaps.of(*first), overlaps.of(*(rival := best(others)))
        if theirs.shared and (
            not own.shared or (suspects <= declared and theirs.share > 2 * own.share)
        ):
            return rival
        if own.share < 1 and theirs.share >= 0.7 * own.share:
            _refuse(table, first, rival)
    if rivals and overlaps.of(*first).share < 0.5:
        if _displaces(table, overlaps, first, rival := best(rivals), rival in named):
            return rival
        if not overlaps.of(*first).shared:
            _refuse_signs(table, overlaps, first, named, free[2])
    for i in (i for i in lone - set(first) if not overlaps.of(*first).shared):
        _refuse(table, first, (first[1], i))
    return first


def _displaces(
    table: Table, overlaps: Overlaps, first: Columns, rival: Columns, named: bool
) -> bool:
    """Whether a pair that shares far more ids than the first two columns is surely the ends."""
    own, theirs = overlaps.of(*first), overlaps.of(*rival)
    if theirs.share <= 2 * own.share or theirs.shared < own.shared:
        return False
    if named:
        return True
    displaced = [i for i in first if i not in rival]
    foreign = not any(overlaps.of(i, j).shared for i in displaced for j in rival)
    column, n_ids = table.columns[displaced[0]], overlaps.ids(displaced[0]).size
    if table.columns[rival[0]].holds == "words":
        sure = foreign and len(displaced) == 1
    elif theirs.share < _CHANCE_SHARE:
        return False
    elif theirs.shared < _CHANCE_IDS:
        if not foreign or (n_ids == 1 and column.is_numeric):
            return False
        sure = False
    else:
        sure = displaced == [first[1]] and column.holds == "words" and n_ids <= MAX_KINDS
    return sure or _refuse(table, first, rival)


def _refuse_signs(
    table: Table, overlaps: Overlaps, first: Columns, named: list[Columns], third: int
) -> None:
    """Where no ids are shared, refuse if a name or a label between them points to other ends."""
    if named:
        _refuse(table, first, named[0])
    left, middle, right = (table.columns[i].holds for i in (*first, third))
    fewer = overlaps.ids(first[1]).size < overlaps.ids(third).size
    if middle == "words" and left == right and fewer:
        _refuse(table, first, (first[0], third))
