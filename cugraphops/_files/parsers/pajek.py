"""Pajek. NetworkX's reader misreads lists of arcs, mixed directions and repeated labels."""

import re
from typing import Any

from ..content import File
from ..options import Options
from ..sizes import require_room
from ..tables.table import Table
from . import DECIMAL, malformed
from .records import Edge, are_names, table_of

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_SECTIONS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")


def _sections(text: str) -> list[tuple[list[str], list[tuple[int, list[str]]]]]:
    """Each heading's words, and the numbered lines below it."""
    sections: list[Any] = [([], [])]
    for number, line in enumerate(text.split("\n"), 1):
        if words := [bare or quoted for quoted, bare in _WORD.findall(line)]:
            if words[0].startswith("*"):
                sections.append(([words[0].lower(), *words[1:]], []))
            elif not words[0].startswith("%"):
                sections[-1][1].append((number, words))
    return sections[1:]


def _links(heading: list[str], row: int, words: list[str], offset: int) -> list[Any]:
    """A line's tails, heads and attributes."""
    data = {"kind": heading[-1].lstrip(":")} if heading[1:2] and heading[1][0] == ":" else {}
    if heading[0] == "*matrix":
        cells = enumerate(words, offset + 1)
        return [(row + 1, head, data | {"weight": cell}) for head, cell in cells if float(cell)]
    if words[0].endswith(":"):
        data["kind"], *words = words[0][:-1], *words[1:]
    if heading[0].endswith("list"):
        return [(int(words[0]), int(head), data) for head in words[1:]]
    tail, head, *rest = words
    if rest and re.fullmatch(rf"{DECIMAL}|(?i:-?inf|nan)", rest[0]):
        data["weight"] = rest.pop(0)
    data = dict(zip(rest[::2], rest[1::2], strict=False)) | data
    data.pop("w", None)  # The width of the line that is drawn.
    return [(int(tail), int(head), data)]


def parse(file: File, options: Options) -> Table:
    sections = _sections(file.text)
    headings = [heading[0] for heading, _ in sections]
    if headings.count("*network") > 1:
        raise ValueError("it holds several networks; save each in a file of its own")
    start = headings.index("*vertices") if "*vertices" in headings else 0
    if not sections or not re.fullmatch(r"\*vertices \d+( \d+)?", " ".join(sections[start][0])):
        raise malformed("Pajek", "it has no line '*Vertices N'")
    (_, *sizes), vertices = sections[start]
    n, first_mode = int(sizes[0]), int(sizes[1]) if sizes[1:] else 0
    require_room(n, 0)
    labels = {words[0]: words[1] for _, words in vertices if words[1:]}
    names: list[Any] = [labels.get(str(node)) for node in range(1, n + 1)]
    names = names if are_names(names) else list(range(1, n + 1))
    if not set(headings) & set(_SECTIONS):
        raise malformed("Pajek", "it has no line '*Arcs' or '*Edges'")
    edges = []
    for heading, lines in sections[start + 1 :]:
        if heading[0] == "*matrix" and len(lines) != (first_mode or n):
            raise malformed("Pajek", f"its matrix has {len(lines):,} rows")
        for row, (number, words) in enumerate(lines if heading[0] in _SECTIONS else []):
            try:
                links = _links(heading, row, words, first_mode)
            except (ValueError, IndexError):
                raise malformed("Pajek", f"line {number} is no part of {heading[0]}") from None
            if not all(1 <= end <= n for link in links for end in link[:2]):
                raise malformed("Pajek", f"line {number} has a vertex outside 1 to {n:,}")
            both = heading[0].startswith("*edges")
            edges += [Edge(names[u - 1], names[v - 1], data, both) for u, v, data in links]
    return table_of(names, edges, "*Edges")
