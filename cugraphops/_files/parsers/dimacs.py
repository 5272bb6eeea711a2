"""DIMACS and PACE files: a line `p PROBLEM NODES EDGES`, then an edge a line."""

import io
import re

import numpy as np

from ..._base.messages import advice
from ..content import File
from ..edge_list import Direction, EdgeList, Reading, build, mirror_images
from ..options import Options
from ..sizes import line_at, require_count, require_room
from . import DECIMAL, require_fields

_PROBLEM = re.compile(r"^[ \t]*p[ \t]+([a-z]+)[ \t]+(\d+)[ \t]+(\d+)[ \t]*$", re.MULTILINE)
_NO_EDGE = re.compile(r"\n[ \t]*(?:[c#%]|[nv][ \t]).*")  # A comment, or a note on a node.
_EDGE_LINE = re.compile(r"^[ \t]*([ae][ \t]+)?(\d+[ \t]+\d+\b.*)", re.MULTILINE)

_FIELDS = {"U": r"\d{1,18}", "V": r"\d{1,18}", "WEIGHT": DECIMAL, "LOW": DECIMAL, "HIGH": DECIMAL}
# Each problem's edge line. Those of the PACE challenges, such as `tw`, are bare pairs.
_FORMS = {
    **dict.fromkeys(("sp", "max", "asn"), "a U V WEIGHT"),
    **dict.fromkeys(("edge", "edges", "col", "clq"), "e U V"),
    "min": "a U V LOW HIGH WEIGHT",
}
_NO_GRAPHS = ("cnf", "wcnf", "hs", "htd")


def parse(file: File, options: Options) -> Reading:
    options.refuse_columns("a DIMACS or PACE file")
    text = file.text
    found = _PROBLEM.search(text)
    if not found or _EDGE_LINE.search(text, 0, found.start()):
        remedy = advice("add it, or pass format='edgelist' if it is an edge list")
        raise ValueError("no line such as 'p sp NODES EDGES' comes before the edges; " + remedy)
    problem, n, declared = found[1], int(found[2]), int(found[3])
    if problem in _NO_GRAPHS:
        raise ValueError(f"its lines are the sets of 'p {problem}', not edges; list edges instead")
    require_room(n, declared)
    line = line_at(text, found.start())
    body = _NO_EDGE.sub("\n", text[found.end() :])
    form = _FORMS.get(problem, "U V").split()
    if form[0] == "e" and (first := _EDGE_LINE.search(body)) and len(first[2].split()) == 3:
        form.append("WEIGHT")
    edges = _edges(body, line, form, n)
    said = Direction(form[0] != "a", f"p {problem}")
    listed = edges.tails.size
    # A file that lists both directions may count either.
    if listed <= declared or not said.undirected or listed - mirror_images(edges).sum() != declared:
        require_count(declared, listed, "edges", line)
    title = f"{'DIMACS' if problem in _FORMS else 'PACE'}, p {problem}"
    return build(edges, said, options).in_format(title)


def _edges(body: str, line: int, form: list[str], n: int) -> EdgeList:
    fields = [_FIELDS.get(word, word) for word in form]
    require_fields(body, line, fields, f"is not of the form {' '.join(form)!r}")
    types: dict[str, type] = {"U": np.int64, "V": np.int64}
    if "WEIGHT" in form:
        types["WEIGHT"] = np.float64 if re.search(r"\.|\d[eE]|\d{19}", body) else np.int64
    dtype, columns = list(types.items()), list(map(form.index, types))
    records = np.empty(0, dtype)
    if body.strip():
        records = np.loadtxt(io.BytesIO(body.encode()), dtype, usecols=columns, ndmin=1)
    tails, heads = records["U"] - 1, records["V"] - 1
    outside = (np.minimum(tails, heads) < 0) | (np.maximum(tails, heads) >= n)
    if outside.any():
        lines = [(number, row) for number, row in enumerate(body.split("\n"), line) if row.strip()]
        number, row = lines[outside.argmax()]
        fault = f"has a node outside the 1 to {n} that line {line} declares"
        raise ValueError(f"line {number}, {row!r}, {fault}; correct one of them")
    values = {"weights": records["WEIGHT"]} if "WEIGHT" in form else {}
    return EdgeList(np.arange(1, n + 1), tails, heads, values)
