"""Matrix Market, which SciPy parses."""

import io
import re
from dataclasses import replace

import numpy as np
from scipy.io import mminfo, mmread

from ..._base.messages import advice
from ..content import File
from ..edge_list import Direction, Reading, build_matrix, require_square
from ..options import Options
from ..sizes import line_at, require_count, require_room
from . import DECIMAL, INTEGER, require_fields

_BANNER = re.compile(r"^[ \t]*%%?MatrixMarket\b(.*)", re.MULTILINE | re.IGNORECASE)
_SIZE_LINE = re.compile(r"^[ \t]*[^%\s].*", re.MULTILINE)
_COMMENT = re.compile(r"\n[ \t]*%.*")
_REAL = rf"(?:{DECIMAL}|[-+]?(?i:nan|inf(?:inity)?))"
_NUMBERS_PER_VALUE = {"pattern": 0, "complex": 2}
# What other programs write, and what SciPy reads.
_FIELDS = {"float": "real", "double": "real", "int": "integer"}
_PLUS_OR_FORTRAN_EXPONENT = re.compile(r"(?<![^\s])\+(?=[\d.])|(?<=[\d.])[dD](?=[-+\d])")


def parse(file: File, options: Options) -> Reading:
    options.refuse_columns("a Matrix Market file")
    text = file.text
    banner = _BANNER.search(text)
    size_line = banner and _SIZE_LINE.search(text, banner.start())
    if not banner or not size_line:
        raise ValueError(
            "it lacks a banner such as '%%MatrixMarket matrix coordinate real general', or the "
            "sizes after it; " + advice("add them, or pass format='edgelist' if it is an edge list")
        )
    line = line_at(text, size_line.start())
    body = _COMMENT.sub("\n", text[size_line.end() :]) + "\n"
    if any(mark in body for mark in "+dD"):
        body = _PLUS_OR_FORTRAN_EXPONENT.sub(lambda mark: "" if mark[0] == "+" else "e", body)
    words = [_FIELDS.get(word, word) for word in banner[1].lower().split()]
    if "integer" in words and "." in body:
        words[words.index("integer")] = "real"
    # SciPy is given just the banner and the numbers, each on the line where the file has it.
    head = " ".join(["%%MatrixMarket", *words]) + "\n" * (line - 1) + size_line[0]
    try:
        n, n_columns, entries, layout, field, symmetry = mminfo(io.BytesIO(f"{head}\n".encode()))
    except (ValueError, OverflowError) as error:
        raise ValueError(f"SciPy cannot read its banner and sizes ({error}); mend them") from error
    require_square((n, n_columns))
    if layout == "array":
        triangle = n * (n + 1) // 2
        entries = {"general": n * n, "skew-symmetric": triangle - n}.get(symmetry, triangle)
    require_room(n, entries)
    require_count(entries, _count_entries(body, line, layout, field), "entries", line, exact=True)

    # The mirror image of a skew or Hermitian entry has another value, which SciPy supplies.
    mirrored = not options.directed and symmetry in ("skew-symmetric", "hermitian")
    if layout == "coordinate" and not mirrored:
        head = head.replace(symmetry, "general", 1)
    try:
        matrix = mmread(io.BytesIO((head + body).encode()), spmatrix=False) if n else np.eye(0)
    except (ValueError, OverflowError) as error:
        raise ValueError(f"SciPy cannot read it ({error}); mend that entry") from error
    if layout == "array" and symmetry != "general" and not mirrored:
        matrix = np.tril(matrix)
    said = Direction(symmetry == "symmetric", symmetry)
    options = replace(options, directed=None) if mirrored else options
    reading = build_matrix(matrix, 1, said, options, weighted=field != "pattern")
    return reading.in_format(f"Matrix Market, {layout} {field} {symmetry}")


def _count_entries(body: str, first_line: int, layout: str, field: str) -> int:
    """Refuse what SciPy would read in part: it takes `0,5` for 0, and ignores a spare number."""
    value = INTEGER if "integer" in field else _REAL
    numbers = [r"\d+"] * 2 * (layout == "coordinate") + [value] * _NUMBERS_PER_VALUE.get(field, 1)
    fault = f"is no {layout} {field} entry of {len(numbers)} numbers"
    require_fields(body, first_line, numbers, fault)
    return body.count("\n") - len(re.findall(r"\n(?=[ \t]*$)", body, re.MULTILINE))
