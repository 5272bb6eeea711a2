"""Turning the words on a command line into nodes and edge kinds."""

from os.path import isfile
from pathlib import Path

import numpy as np

from .._model.graph import Graph
from . import hints
from .ids import composed, find

_UNKNOWN_SHOWN = 5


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
    lists = set(marked).difference(find(marked, ids))  # Ids such as LLVM's start with @ too.
    return [
        each for word in words for each in (_listed(word, flag, ids) if word in lists else [word])
    ]


def nodes(words: list[str], flag: str, ids: np.ndarray) -> list[int]:
    wanted = _expanded(words, flag, ids)
    found = find(wanted, ids)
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
    spellings = {composed(name): name for name in known}
    for word in words:
        if composed(word) not in spellings:
            raise ValueError(
                f"--allow: the graph has no kind {word!r}{hints.suggestion(word, known)}; "
                f"it has {', '.join(map(repr, known))}"
            )
    return [word if word in known else spellings[composed(word)] for word in words]
