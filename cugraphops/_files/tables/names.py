"""What the names of columns say of their roles."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import product
from typing import NamedTuple

from ..options import Options

# In order of preference, as `plain` spells them.
_SOURCES = "source src from caller origin start"
_TARGETS = "target dst to callee sink destination dest tgt end"
_PARTNERS = {
    "source": "target sink destination dest",
    "src": "dst dest tgt target",
    "from": "to",
    "caller": "callee",
    "origin": "destination dest",
    "start": "end",
}
_USUAL = {
    "weight": "weight cost distance length",
    "kind": "kind type label relation relationship edgetype edgekind edgelabel",
}

_WEIGHTS = (
    "weight|cost|distance|dist|length|len|value|val|score|strength|similarity|capacity|count|"
    "frequency|freq|amount|volume|flow|rating|probability|prob|correlation|corr|duration|wt|km|"
    "travel ?time"
)
_LENGTHS = (
    "cost|distance|dist|length|leng|len|duration|time|traveltime|impedance|km|metre|meter|mile|"
    "second|minute|hour"
)
_TIMES = "timestamp|ts|date|datetime|year|month|day|epoch|since"
_ROW_IDS = "(?:edge|link|arc|row|e|f|object|record)?(?:id|index|idx|name|key|no|number)"
_DETAILS = (
    "ids?|keys?|index|idx|(?:call)?site|line|lineno|column|col|depth|step|port|layer|group|code|"
    "field|context|ctx|batch|part"
)
_PLACES = "lat|latitude|lon|lng|longitude"
#: Of a pair such as `from_year` and `to_year`.
_NO_NODES = re.compile(
    f"(?:{_WEIGHTS}|{_TIMES})s?|.*(?:time|date|lat|itude|lon|lng|type|kind|label|degree|group)|"
    "port|line|col|pos|offset|valid|age|[xyz]"
)


class Naming(IntEnum):
    USUAL = 0  # `source` and `target`
    WORDS = 1  # `sender` and `receiver`
    LETTERS = 2  # `u` and `v`
    AFFIXED = 3  # `start_station` and `end_station`
    ALIKE = 4  # `bus0` and `bus1`


_PAIRS = {
    Naming.WORDS: "sender/receiver sender/recipient subject/object citing/cited follower/followee "
    "follower/followed exporter/importer winner/loser pickup/dropoff pre/post outv/inv",
    Naming.LETTERS: "u/v",
    Naming.ALIKE: "i/j row/col row/column head/tail tail/head parent/child child/parent",
}


class Pair(NamedTuple):
    source: int
    target: int
    naming: Naming

    @property
    def is_directed(self) -> bool:
        return self.naming < Naming.ALIKE


def plain(name: str) -> str:
    """A name without its case, its punctuation, or a note as in `Cost (km)` and `weight:float`."""
    return re.sub(r"\(.*\)|:(?:int|long|float|double|string)$|[-\s_.:~]", "", name.casefold())


def _has_word(words: str, name: str) -> bool:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_\d]", " ", name).casefold()
    return re.search(rf"\b(?:{words})\b", spaced) is not None


def is_detail(name: str, whole: bool = True) -> bool:
    """Whether a column of numbers with this name is no weight. Only `whole` ones can be ids."""
    is_id = _has_word(_DETAILS, name) or re.fullmatch(f"(?!number){_ROW_IDS}|osmid", plain(name))
    is_when_or_where = _has_word(f"{_TIMES}|{_PLACES}", name)
    return bool((whole and is_id) or is_when_or_where) and not _has_word("per|num|n", name)


def is_weight(name: str) -> bool:
    """Whether the name is like `value`, `length_m` or `combined_score`."""
    like = _has_word(f"(?:{_WEIGHTS})s?", name) or plain(name).endswith(("weight", "weights"))
    return like and not is_detail(name) and not _has_word("p|q|source|target|src|dst", name)


def is_length(name: str) -> bool:
    """Whether the name is like `length_m`, `SHAPE_Leng` or `minutes`, and not `trips_per_hour`."""
    return _has_word(f"(?:{_LENGTHS})s?", name) and not _has_word("per|count|flow|volume", name)


def is_index(name: str) -> bool:
    """Whether the name is that of the row numbers that pandas and R write."""
    return re.fullmatch(r"|unnamed\d+", plain(name)) is not None


def is_key(name: str) -> bool:
    """Whether the name may be that of a node's id, as well as of a row's."""
    return plain(name) in ("id", "name", "key", "index", "idx", "no", "number")


def is_no_end(name: str) -> bool:
    """Whether the name is that of a time, or of an edge's own id."""
    own_id = re.fullmatch(_ROW_IDS, plain(name)) is not None
    return own_id or is_index(name) or _has_word(f"(?:{_TIMES}|time)s?", name)


def usual(role: str, names: list[str]) -> Iterator[list[int]]:
    """The positions of each usual name for a role, the best-liked first."""
    plains = list(map(plain, names))
    for name in _USUAL[role].split():
        if found := [i for i, each in enumerate(plains) if each == name]:
            yield found


def usual_ends(role: str, names: list[str]) -> list[tuple[str, str, int]]:
    """The word, the ending and the position of each name such as `from_node`."""
    words = (_SOURCES if role == "source" else _TARGETS).split()
    pattern = re.compile(f"({'|'.join(words)})((?:node|n(?=id))?(?:id|name)?)")
    matches = ((pattern.fullmatch(plain(name)), i) for i, name in enumerate(names))
    # On their own, `start` and `end` are mostly times.
    found = [(m[1], m[2], i) for m, i in matches if m and m[0] not in ("start", "end")]
    return sorted(found, key=lambda end: (words.index(end[0]), bool(end[1]), "name" in end[1]))


def _by_stem(plains: dict[str, int], first: str, second: str) -> Iterator[tuple[str, int, int]]:
    for name, i in plains.items():
        tail, head = name.removeprefix(first), name.removesuffix(first)
        for stem, partner in ((tail, second + tail), (head, head + second)):
            if stem != name and partner in plains and not _NO_NODES.fullmatch(stem):
                yield stem, i, plains[partner]


def named_pairs(names: list[str]) -> list[Pair]:
    """The pairs of columns that are named as two ends are, the likeliest first."""
    ends = product(usual_ends("source", names), usual_ends("target", names))
    ranked = sorted(ends, key=lambda e: (e[1][0] not in _PARTNERS[e[0][0]], e[0][1] != e[1][1]))
    pairs = [Pair(source[2], target[2], Naming.USUAL) for source, target in ranked]
    plains = {plain(name): i for i, name in reversed(list(enumerate(names)))}
    affixes = [(word, other) for word, others in _PARTNERS.items() for other in others.split()]
    for naming, listed in _PAIRS.items():
        for first, second in (pair.split("/") for pair in listed.split()):
            if first in plains and second in plains:
                pairs.append(Pair(plains[first], plains[second], naming))
            affixes += [(first, second)] if naming == Naming.WORDS else []
    affixed = (found for pair in affixes for found in _by_stem(plains, *pair))
    others = {Pair(i, j, Naming.AFFIXED) for _, i, j in affixed}
    for first, second, third in ("012", "123", "abc"):
        for stem, i, j in _by_stem(plains, first, second):
            if stem[:1].isalpha() and stem + third not in plains:
                others.add(Pair(i, j, Naming.ALIKE))
    return sorted([*pairs, *sorted(others)], key=lambda pair: pair.naming)


def called(wanted: str, names: list[str]) -> list[int]:
    exact = [i for i, name in enumerate(names) if name == wanted]
    return exact or [i for i, name in enumerate(names) if name.casefold() == wanted.casefold()]


def is_known_header(cells: list[str], options: Options) -> bool:
    """Whether the cells hold the names that the caller gave, or the usual ones for both ends."""
    if options.column_names and all(called(name, cells) for name in options.column_names):
        return True
    if all(usual_ends(role, cells) for role in ("source", "target")):
        return True
    plains = set(map(plain, cells))
    return any(plains.issuperset(pair.split("/")) for pair in _PAIRS[Naming.WORDS].split())
