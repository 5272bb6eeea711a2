"""Turning the words on a command line into nodes and edge kinds."""

import heapq
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from os.path import isfile
from pathlib import Path

import numpy as np

from .._graph import Graph

_CANDIDATES = 100  # From each side. difflib is too slow for all the names of a large graph.
_UNKNOWN_SHOWN = 5


def _place(word: str, names: np.ndarray) -> int:
    """Where `word` belongs among a file's ids, which are sorted and all integers or all text."""
    if not names.size or isinstance(names[0], str):
        return bisect_left(names, word)
    try:
        return bisect_left(names, int(word))
    except ValueError:
        return 0


def _find(word: str, names: np.ndarray) -> int | None:
    node = _place(word, names)
    return node if node < names.size and str(names[node]) == word else None


def _suggestion(word: str, candidates: Iterable[str]) -> str:
    spellings = {name.casefold(): name for name in candidates}
    near = get_close_matches(word.casefold(), spellings, cutoff=0.5)
    return f" (did you mean {' or '.join(repr(spellings[n]) for n in near)}?)" if near else ""


def _candidates(word: str, names: list[str]) -> Iterator[str]:
    """Names that one slip could have turned into `word`: late, midway or early in it."""

    def sharing(end: str, among: list[str]) -> list[str]:
        end = end.casefold()
        return [name for name in among if end in name.casefold()]

    same_end = sharing(word[2 * len(word) // 3 :], names)
    for ordered in names, same_end:
        place = bisect_left(ordered, word)
        yield from ordered[max(place - _CANDIDATES, 0) : place + _CANDIDATES]
    same_half = sharing(word[len(word) // 2 :], same_end)
    yield from heapq.nsmallest(_CANDIDATES, same_half, key=lambda name: abs(len(name) - len(word)))


def _hint(word: str, names: np.ndarray) -> str:
    if not names.size:
        return " (it has no nodes)"
    if isinstance(names[0], str):
        return _suggestion(word, _candidates(word, names.tolist()))
    place = _place(word, names)
    around = " or ".join(map(str, names[max(place - 1, 0) : place + 1]))
    near = f"; did you mean {around}?" if word.lstrip("+-").isdecimal() else ""
    return f" (its ids are integers from {names[0]} to {names[-1]}{near})"


def _expanded(word: str, flag: str, names: np.ndarray) -> list[str]:
    """The word, or the lines of the file that it names. Ids such as LLVM's start with @ too."""
    if not word.startswith("@") or _find(word, names) is not None:
        return [word]
    try:
        lines = Path(word[1:]).read_text(encoding="utf-8-sig").split("\n")
    except FileNotFoundError:
        missing = f"there is no file {word[1:]!r}, and the graph has no node {word!r}"
        raise ValueError(f"{flag}: {missing}{_hint(word, names)}") from None
    except UnicodeDecodeError:
        raise ValueError(f"{flag}: {word[1:]!r} is not UTF-8 text; save it as that") from None
    return list(filter(None, map(str.strip, lines)))


def nodes(words: list[str], flag: str, graph: Graph) -> list[int]:
    names = graph.names
    wanted = [name for word in words for name in _expanded(word, flag, names)]
    found = {word: node for word in wanted if (node := _find(word, names)) is not None}
    if unknown := [word for word in dict.fromkeys(wanted) if word not in found]:
        first, *others = unknown[:_UNKNOWN_SHOWN]
        also = "".join(f", nor {word!r}" for word in others)
        more = f", nor {extra} more" if (extra := len(unknown) - _UNKNOWN_SHOWN) > 0 else ""
        hint = (
            f" (for the ids in that file, write @{first})" if isfile(first) else _hint(first, names)
        )
        raise ValueError(f"{flag}: the graph has no node {first!r}{hint}{also}{more}")
    return [found[word] for word in wanted]


def kinds(words: list[str], graph: Graph) -> list[str]:
    known = graph.kind_names
    if not known:
        raise ValueError("--allow needs edge kinds; name their column with --kind-column")
    for word in words:
        if word not in known:
            raise ValueError(
                f"--allow: the graph has no kind {word!r}{_suggestion(word, known)}; "
                f"its kinds are {', '.join(map(repr, known))}"
            )
    return words
