"""Turning the words on a command line into nodes and edge kinds."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from os.path import isfile
from pathlib import Path
from unicodedata import normalize

import numpy as np

from .._base import hints
from .._model.graph import Graph
from .._model.names import as_objects

_UNKNOWN_SHOWN = 5
_composed = partial(normalize, "NFC")


def node_ids(graph: Graph) -> np.ndarray:
    """Integers and text as they are, and a saved graph's tuples, floats and dates as text."""
    names = graph.names
    if names.dtype.kind in "iu":
        return names
    if names.dtype.kind == "M":
        names = np.datetime_as_string(names, unit="auto")
    return as_objects(name if type(name) in (int, str) else str(name) for name in names)


def _shortlist(words: set[str], ids: np.ndarray) -> Iterable[tuple[int, int | str]]:
    """Nodes and their ids. It spares turning millions of integers into text."""
    if ids.dtype == object:
        return enumerate(ids.tolist())
    limits = np.iinfo(ids.dtype)
    numbers = (int(word) for word in words if re.fullmatch(r"-?\d{1,20}", word))
    wanted = np.array([n for n in numbers if limits.min <= n <= limits.max], ids.dtype)
    nodes = np.flatnonzero(np.isin(ids, wanted))
    return zip(nodes.tolist(), ids[nodes].tolist(), strict=True)


def _find(words: list[str], ids: np.ndarray) -> dict[str, list[int]]:
    """Each known word's nodes: those written just so, else those that differ in composition."""
    if not (wanted := set(map(_composed, words))):
        return {}
    alike = defaultdict(list)
    for node, name in _shortlist(wanted, ids):
        if (text := _composed(str(name))) in wanted:
            alike[text].append(node)
    return {
        word: [node for node in nodes if str(ids[node]) == word] or nodes
        for word in words
        if (nodes := alike.get(_composed(word)))
    }


def _listed(word: str, flag: str, ids: np.ndarray) -> list[str]:
    """The lines of the file that `word` names."""
    try:
        lines = Path(word[1:]).read_text(encoding="utf-8-sig").split("\n")
    except FileNotFoundError:
        missing = f"there is no file {word[1:]!r}, and the graph has no node {word!r}"
        raise ValueError(f"{flag}: {missing}{hints.for_node(word, ids)}") from None
    except UnicodeDecodeError:
        raise ValueError(f"{flag}: {word[1:]!r} is not UTF-8 text; save it as that") from None
    listed = list(filter(None, map(str.strip, lines)))
    if not listed and flag != "--barriers":  # It would look like a search that found nothing.
        raise ValueError(f"{flag}: {word[1:]!r} lists no node; write an id on each of its lines")
    return listed


def _expanded(words: list[str], flag: str, ids: np.ndarray) -> list[str]:
    marked = [word for word in words if word.startswith("@")]
    lists = set(marked).difference(_find(marked, ids))  # Ids such as LLVM's start with @ too.
    groups = (_listed(word, flag, ids) if word in lists else [word] for word in words)
    return [each for group in groups for each in group]


def nodes(words: list[str], flag: str, ids: np.ndarray) -> list[int]:
    wanted = _expanded(words, flag, ids)
    found = _find(wanted, ids)
    if unknown := [word for word in dict.fromkeys(wanted) if word not in found]:
        first, *others = unknown[:_UNKNOWN_SHOWN]
        also = "".join(f", nor {word!r}" for word in others)
        more = f", nor {extra} more" if (extra := len(unknown) - _UNKNOWN_SHOWN) > 0 else ""
        as_list = f" (for the ids in that file, write @{first})"
        hint = as_list if isfile(first) else hints.for_node(first, ids)
        raise ValueError(f"{flag}: the graph has no node {first!r}{hint}{also}{more}")
    for word, alike in found.items():
        if len(alike) > 1:
            both = " and ".join(map(ascii, ids[alike[:2]]))
            raise ValueError(f"{flag}: {word!r} fits the nodes {both}; rename one in the graph")
    return [found[word][0] for word in wanted]


def kinds(words: list[str], graph: Graph) -> list[str]:
    known = graph.kind_names
    if not known:
        raise ValueError("--allow needs edge kinds; name their column with --kind-column")
    by_composed = {_composed(name): name for name in known}
    for word in words:
        if _composed(word) not in by_composed:
            cause = f"the graph has no kind {word!r}{hints.suggestion(word, known)}"
            raise ValueError(f"--allow: {cause}; it has {', '.join(map(repr, known))}")
    return [word if word in known else by_composed[_composed(word)] for word in words]
