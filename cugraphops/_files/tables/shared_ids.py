"""The ends of a table whose names do not give them: the first two columns, unless ids object."""

from itertools import combinations
from typing import NoReturn

from ..._base.messages import advice
from ..._model.kinds import MASK_BITS
from . import names
from .overlap import Columns, Overlaps
from .table import Table

_MOST_RIVALS = 12  # The columns whose ids are compared.
# Small integers, such as weights and ids, have this much in common by chance.
_CHANCE_IDS, _CHANCE_SHARE = 8, 0.2


def refuse_ends(table: Table, *pairs: Columns) -> NoReturn:
    choices = ", or ".join(" and ".join(map(table.title, pair)) for pair in dict.fromkeys(pairs))
    remedy = advice("pick them with source= and target=, by name or by position from 0")
    raise ValueError(f"its ends may be the columns {choices}; " + remedy)


def first_two(table: Table, free: list[int]) -> Columns:
    """Past empty columns at the left, and the unnamed row numbers that pandas and R write."""
    while len(free) > 2:
        holds, unnamed = table.columns[free[0]].holds, names.is_index(table.name(free[0]))
        others = [i for i in free[1:] if not names.is_weight(table.name(i))]
        numbers_rows = holds == "integers" and unnamed and table.name(free[1]) and len(others) > 1
        if not numbers_rows and (holds != "nothing" or not table.size):
            break
        free = free[1:]
    return free[0], free[1]


def _is_declared_no_end(table: Table, i: int) -> bool:
    if table.names is None:
        return False
    is_weight = names.is_weight(table.name(i)) and table.columns[i].is_numeric
    return is_weight or names.is_no_end(table.name(i)) or (i == 0 and table.has_index)


def _may_tell_rows_apart(overlaps: Overlaps, first: int, second: int, third: int) -> bool:
    """Whether the first column may be a row's number, time or name."""
    table = overlaps.table
    if "" in table.columns[second].sample:
        return False  # The gap is the likelier fault.
    if not table.counts_rows(first):
        column = table.columns[first]
        is_name = column.holds == "words" != table.columns[second].holds
        is_apart = column.holds_times or (is_name and overlaps.ids(first).size == table.size)
        return is_apart and not overlaps.of(first, second).shared
    is_path = table.counts_rows(second) and overlaps.of(first, second).shared > 0
    may_go_on = table.counts_rows(third) or overlaps.of(second, third).shared >= _CHANCE_IDS
    return not is_path or may_go_on or any(c.holds == "fractions" for c in table.columns[3:4])


def by_ids(table: Table, free: list[int], lone: set[int]) -> Columns:
    """`lone` are the columns that are named as one end is."""
    first = first_two(table, free)
    free = free[free.index(first[0]) :]
    if table.unplaced.intersection(first):
        refuse_ends(table, first, first[::-1])
    if len(free) == 2 or not table.size:
        return first
    holds, overlaps = {i: table.columns[i].holds for i in free}, Overlaps(table)
    declared = {i for i in free if _is_declared_no_end(table, i)}
    odd = {i for i in first if holds[i] in ("dates", "fractions")} | declared
    odd |= {free[0]} if _may_tell_rows_apart(overlaps, *free[:3]) else set()
    likely = [i for i in free if i not in odd and holds[i] not in ("nothing", "fractions", "dates")]
    candidates = sorted({*first, *likely[:_MOST_RIVALS]})
    rivals = [(i, j) for i, j in combinations(candidates, 2) if holds[i] == holds[j]]
    rivals = [pair for pair in rivals if pair != first]

    def best(among: list[Columns]) -> Columns:
        return max(among, key=lambda pair: overlaps.of(*pair).shared * overlaps.of(*pair).share)

    suspects, others = odd.intersection(first), [pair for pair in rivals if odd.isdisjoint(pair)]
    if suspects and others and _replaces(overlaps, first, best(others), suspects <= declared):
        return best(others)
    if rivals and _displaces(overlaps, first, best(rivals)):
        return best(rivals)
    if not overlaps.of(*first).shared:
        fewer = overlaps.ids(first[1]).size < overlaps.ids(free[2]).size
        if holds[first[1]] == "words" and holds[first[0]] == holds[free[2]] and fewer:
            refuse_ends(table, first, (first[0], free[2]))  # A label may stand between the ends.
        for i in lone.difference(first):
            refuse_ends(table, first, (first[1], i))
    return first


def _replaces(overlaps: Overlaps, first: Columns, rival: Columns, declared: bool) -> bool:
    """Whether a pair is surely the ends, where one of the first two is like a row's id or time."""
    table, own, theirs = overlaps.table, overlaps.of(*first), overlaps.of(*rival)
    is_dated = table.columns[first[0]].holds == "dates"
    is_known = declared or is_dated or table.counts_rows(first[0]) or theirs.shared >= _CHANCE_IDS
    if theirs.shared and is_known and not own.shared:
        return True
    if declared and theirs.share > 2 * own.share:
        return True
    # Row numbers share ids with any nodes that are numbered from 0, so that proves little.
    sizes = [overlaps.ids(i).size for i in rival]
    signs_of_the_rival = (
        own.share < 1 and theirs.share >= 0.4 * own.share,
        own.share < 0.5 and min(sizes) >= max(_CHANCE_IDS, max(sizes) / 2),
        overlaps.has_loops(*first) and not overlaps.has_loops(*rival),
        # The fourth column may be the weight.
        any(c.holds == "fractions" for c in table.columns[3:4]),
        own.share < 1 and any(c.is_numeric and not c.holds_times for c in table.columns[3:4]),
        declared and (table.has_index or not names.is_key(table.name(first[0]))),
    )
    return any(signs_of_the_rival) and refuse_ends(table, first, rival)


def _displaces(overlaps: Overlaps, first: Columns, rival: Columns) -> bool:
    """Whether a pair that shares far more ids than the first two columns is surely the ends."""
    table, own, theirs = overlaps.table, overlaps.of(*first), overlaps.of(*rival)
    displaced = [i for i in first if i not in rival]
    column, n_ids = table.columns[displaced[0]], overlaps.ids(displaced[0]).size
    foreign = not any(overlaps.of(i, j).shared for i in displaced for j in rival)
    many, dense = theirs.shared >= _CHANCE_IDS, theirs.share >= _CHANCE_SHARE
    is_label = displaced == [first[1]] and column.holds == "words" and n_ids <= MASK_BITS
    if theirs.shared < 2 * own.shared or not theirs.shared:
        return False
    if foreign and many and dense and is_label:
        return True
    if len(displaced) == 2 or table.columns[rival[0]].holds == "words":
        likelier = dense or (many and table.columns[rival[0]].holds == "words")
    elif column.is_numeric and displaced == [first[1]] and theirs.either < 2 * n_ids < table.size:
        likelier = False  # As labels, the numbers in the middle would be few.
    elif foreign:
        likelier = dense and (n_ids > 1 or not column.is_numeric)
    else:
        likelier = many and theirs.share > max(0.5, 4 * own.share)
    return likelier and refuse_ends(table, first, rival)
