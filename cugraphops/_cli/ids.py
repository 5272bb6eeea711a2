"""Nodes' names as the command line spells them, and finding a word among them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from unicodedata import normalize

import numpy as np

from .._model.graph import Graph
from .._model.names import as_objects

composed = partial(normalize, "NFC")


def of(graph: Graph) -> np.ndarray:
    """Integers and text as they are, and a saved graph's tuples, floats and dates as text."""
    names = graph.names
    if names.dtype.kind in "iu":
        return names
    if names.dtype.kind == "M":
        names = np.datetime_as_string(names, unit="auto")
    return as_objects(name if type(name) in (int, str) else str(name) for name in names)


def _shortlist(words: set[str], ids: np.ndarray) -> Iterable[tuple[int, int | str]]:
    """Nodes and their ids. It spares spelling out millions of integers."""
    if ids.dtype == object:
        return enumerate(ids.tolist())
    limits = np.iinfo(ids.dtype)
    numbers = (int(word) for word in words if re.fullmatch(r"-?\d{1,20}", word))
    wanted = np.array([n for n in numbers if limits.min <= n <= limits.max], ids.dtype)
    nodes = np.flatnonzero(np.isin(ids, wanted))
    return zip(nodes.tolist(), ids[nodes].tolist(), strict=True)


def find(words: list[str], ids: np.ndarray) -> dict[str, list[int]]:
    """Each known word's nodes: those spelled just so, else those that differ in composition."""
    if not (wanted := set(map(composed, words))):
        return {}
    alike = defaultdict(list)
    for node, name in _shortlist(wanted, ids):
        if (text := composed(str(name))) in wanted:
            alike[text].append(node)
    return {
        word: [node for node in nodes if str(ids[node]) == word] or nodes
        for word in words
        if (nodes := alike.get(composed(word)))
    }
