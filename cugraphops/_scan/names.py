"""Turning the words of a command line or a rule into nodes and edge kinds."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from os.path import isfile
from pathlib import Path
from unicodedata import normalize

import numpy as np

from .._base import hints
from .._base.messages import Option
from .._base.text import read_text
from .._model.graph import Graph
from .._model.kinds import are_masks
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


def find(words: list[str], ids: np.ndarray) -> dict[str, list[int]]:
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


def with_lists(
    words: list[str], label: str, ids: np.ndarray, folder: Path, may_be_empty: bool
) -> list[str]:
    """With the lines of a file in `folder` in place of each `@FILE`."""

    def listed(word: str) -> list[str]:
        try:
            lines = list(filter(None, map(str.strip, read_text(folder / word[1:]).split("\n"))))
        except FileNotFoundError:
            missing = f"there is no file {word[1:]!r}, and the graph has no node {word!r}"
            raise ValueError(f"{label}: {missing}{hints.for_node(word, ids)}") from None
        except ValueError:
            raise ValueError(f"{label}: {word[1:]!r} is not UTF-8 text; save it as that") from None
        if not lines and not may_be_empty:  # It would look like a search that found nothing.
            raise ValueError(
                f"{label}: {word[1:]!r} lists no node; write an id on each of its lines"
            )
        return lines

    marked = [word for word in words if word.startswith("@")]
    lists = set(marked).difference(find(marked, ids))  # Ids such as LLVM's start with @ too.
    return [each for word in words for each in (listed(word) if word in lists else [word])]


def nodes(words: list[str], label: str, ids: np.ndarray, ignore_missing: bool = False) -> list[int]:
    found = find(words, ids)
    wanted = [word for word in words if word in found] if ignore_missing else words
    if unknown := [word for word in dict.fromkeys(wanted) if word not in found]:
        first, *others = unknown[:_UNKNOWN_SHOWN]
        also = "".join(f", nor {word!r}" for word in others)
        more = f", nor {extra} more" if (extra := len(unknown) - _UNKNOWN_SHOWN) > 0 else ""
        as_list = f" (for the ids in that file, write @{first})"
        hint = as_list if isfile(first) else hints.for_node(first, ids)
        raise ValueError(f"{label}: the graph has no node {first!r}{hint}{also}{more}")
    for word, alike in found.items():
        if len(alike) > 1:
            both = " and ".join(map(ascii, ids[alike[:2]]))
            raise ValueError(f"{label}: {word!r} fits the nodes {both}; rename one in the graph")
    return [found[word][0] for word in wanted]


def kinds(
    words: Iterable[str], label: str, graph: Graph, ignore_missing: bool = False
) -> list[str]:
    if not (known := graph.kind_names):
        raise ValueError(f"{label} needs edge kinds; name their column with " + Option("kind"))
    spellings = {_composed(name): name for name in known} | {name: name for name in known}
    found = {word: spellings.get(word, spellings.get(_composed(word))) for word in words}
    for word in (word for word in found if found[word] is None and not ignore_missing):
        listed = ", ".join(map(repr, known)) if are_masks(known) else f"{len(known):,} kinds"
        cause = f"the graph has no kind {word!r}{hints.suggestion(word, known)}"
        raise ValueError(f"{label}: {cause}; it has {listed}")
    return [name for name in found.values() if name is not None]
