"""DIMACS and PACE files: a line `p PROBLEM NODES EDGES`, then an edge a line."""

import io
import re

import numpy as np

from .._graph import Graph
from .declared import line_at, require_count, require_room
from .options import Description, Options

_PROBLEM = r"[ \t]*p[ \t]+([a-z]+)[ \t]+(\d+)[ \t]+(\d+)[ \t]*$"
OPENING = re.compile(rf"(?:[ \t]*+(?:c\b.*)?\n)*+{_PROBLEM}", re.MULTILINE)
_COMMENT = re.compile(r"\n[ \t]*[c#%].*")
_EDGE_LINE = re.compile(r"^[ \t]*(?:[ae][ \t]+)?\d+[ \t]+\d+\b", re.MULTILINE)

_NODE = r"\d{1,18}+"
_FIELDS = {"U": _NODE, "V": _NODE, "WEIGHT": r"[-+]?+(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?+\d++)?+"}
# Each problem's edge line. Those of the PACE challenges, such as `tw`, are bare pairs.
_FORMS = {"sp": "a U V WEIGHT", "edge": "e U V", "col": "e U V"}


def read_dimacs(text: str, options: Options) -> tuple[Graph, Description]:
    options.refuse_columns("a DIMACS or PACE file")
    found = re.search(f"^{_PROBLEM}", text, re.MULTILINE)
    if not found or _EDGE_LINE.search(text, 0, found.start()):
        raise ValueError(
            "no line such as 'p sp NODES EDGES' comes before the edges; add it, or rename the "
            "file if it is an edge list"
        )
    problem, n, n_edges = found[1], int(found[2]), int(found[3])
    require_room(n, n_edges)
    line = line_at(text, found.start())
    form = _FORMS.get(problem, "U V").split()
    body = _COMMENT.sub("\n", text[found.end() :])
    pattern = r"[ \t]++".join(_FIELDS.get(word, word) for word in form)
    if bad := re.search(
        rf"\n(?![ \t]*+(?:{pattern}[ \t]*+)?+$)(.*)", body, re.MULTILINE | re.ASCII
    ):
        raise ValueError(
            f"line {line + line_at(body, bad.start())}, {bad[1][:60]!r}, is not of the form "
            f"{' '.join(form)!r}; mend it, or copy the file again if it is cut off"
        )
    edges = _parse(body, form)
    require_count(n_edges, edges.size, "edges", line)
    tails, heads = edges["U"] - 1, edges["V"] - 1
    outside = (np.minimum(tails, heads) < 0) | (np.maximum(tails, heads) >= n)
    if outside.any():
        lines = [(number, row) for number, row in enumerate(body.split("\n"), line) if row.strip()]
        number, row = lines[outside.argmax()]
        raise ValueError(
            f"line {number}, {row!r}, has a node outside the 1 to {n} that line {line} declares; "
            "correct one of them"
        )
    directed, direction = options.direction(None if problem == "sp" else f"p {problem}")
    graph = Graph.from_edges(
        tails,
        heads,
        weights=edges["WEIGHT"] if "WEIGHT" in form else None,
        names=np.arange(1, n + 1),
        directed=directed,
        backend=options.backend,
    )
    what = f"{'DIMACS' if problem in _FORMS else 'PACE'}, p {problem}"
    return graph, {"format": what, "direction": direction, "ids": "integers from 1"}


def _parse(body: str, form: list[str]) -> np.ndarray:
    """One record per edge line, with the form's capitals as its fields."""
    columns = [position for position, word in enumerate(form) if word in _FIELDS]

    def records(weights: type) -> np.ndarray:
        dtype = [(form[i], weights if form[i] == "WEIGHT" else np.int64) for i in columns]
        if not body.strip():
            return np.empty(0, dtype)
        return np.loadtxt(io.BytesIO(body.encode()), dtype, usecols=columns, ndmin=1)

    return records(np.float64 if re.search(r"[.eE]|\d{19}", body) else np.int64)
