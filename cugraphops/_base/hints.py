"""What a word that names nothing may have meant."""

import heapq
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from difflib import get_close_matches

import numpy as np

_CANDIDATES = 100  # From each side. difflib is too slow for all the names of a large graph.


def suggestion(word: str, candidates: Iterable[str]) -> str:
    by_casefold = {name.casefold(): name for name in candidates}
    near = get_close_matches(word.casefold(), by_casefold, cutoff=0.5)
    return f" (did you mean {' or '.join(repr(by_casefold[n]) for n in near)}?)" if near else ""


def _candidates(word: str, names: list[str]) -> Iterator[str]:
    """Sorted names that one slip could have turned into `word`: late, midway or early in it."""

    def sharing(end: str, among: list[str]) -> list[str]:
        end = end.casefold()
        return [name for name in among if end in name.casefold()]

    same_end = sharing(word[2 * len(word) // 3 :], names)
    for ordered in names, same_end:
        place = bisect_left(ordered, word)
        yield from ordered[max(place - _CANDIDATES, 0) : place + _CANDIDATES]
    same_half = sharing(word[len(word) // 2 :], same_end)
    yield from heapq.nsmallest(_CANDIDATES, same_half, key=lambda name: abs(len(name) - len(word)))


def _among_integers(word: str, ordered: np.ndarray) -> str:
    span = f"its ids are integers from {ordered[0]} to {ordered[-1]}"
    try:
        place = bisect_left(ordered, int(word))
    except ValueError:
        return f" ({span})"
    around = " or ".join(map(str, ordered[max(place - 1, 0) : place + 1]))
    return f" ({span}; did you mean {around}?)"


def for_node(word: str, ids: np.ndarray) -> str:
    if not ids.size:
        return " (it has no nodes)"
    if ids.dtype == object and str in map(type, ids):
        return suggestion(word, _candidates(word, sorted(map(str, ids))))
    return _among_integers(word, np.sort(ids))
