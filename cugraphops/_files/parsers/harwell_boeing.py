"""Harwell-Boeing and Rutherford-Boeing. SciPy reads only the real unsymmetric kind."""

import re
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np
from scipy import sparse

from ..content import File
from ..edge_list import Direction, Reading, build_matrix, require_square
from ..options import Options
from ..sizes import require_room
from . import parsing

_FIELD_WIDTH = re.compile(r"\([^()]*?[IEDFG](\d+)[^()]*\)", re.IGNORECASE)
_BARE_EXPONENT = re.compile(r"(?<=[\d.])(?=[-+])")  # Fortran writes 1.0-100.
_MIRRORS = {"Z": np.negative, "H": np.conjugate}


def _fields(lines: list[str], width: int, count: int) -> list[str]:
    """Fields may touch, but some programs write them narrower than they declare."""
    if len(found := " ".join(lines).split()) != count:
        cut = (line[i : i + width] for line in lines for i in range(0, len(line.rstrip()), width))
        found = [field.strip() for field in cut]
    if len(found) != count:
        raise ValueError(f"a section has {len(found):,} numbers where it declares {count:,}")
    return found


def _values(fields: list[str], letter: str) -> np.ndarray:
    if letter == "I":
        return np.array(fields, np.int64)
    reals = np.array([float(_BARE_EXPONENT.sub("E", f).upper().replace("D", "E")) for f in fields])
    return reals.view(np.complex128) if letter == "C" else reals


def parse(file: File, options: Options) -> Reading:
    options.refuse_columns("a Harwell-Boeing file")
    lines = file.text.split("\n")
    with parsing("Harwell-Boeing", ValueError, IndexError, OverflowError):
        _, *lengths = map(int, lines[1].split())
        code, *sizes = lines[2].upper().split()
        (letter, structure, storage), (n, n_columns, entries) = list(code), map(int, sizes[:3])
    if storage != "A":
        raise ValueError("its matrix is a sum of finite elements; assemble it for Graph")
    require_square((n, n_columns))
    require_room(n, entries)
    with parsing("Harwell-Boeing", ValueError, IndexError, OverflowError):
        start = 5 if any(lengths[3:]) else 4  # Right-hand sides add a line to the header.
        sections = [lines[a:b] for a, b in pairwise(accumulate(lengths[:3], initial=start))]
        widths = list(map(int, _FIELD_WIDTH.findall(lines[3])))
        indptr = np.array(_fields(sections[0], widths[0], n + 1), np.int64) - 1
        rows = np.array(_fields(sections[1], widths[1], entries), np.int64) - 1
        values = np.ones(entries)
        if letter != "P":
            values = _values(_fields(sections[2], widths[2], entries << (letter == "C")), letter)
            if sections[2][-1:] == lines[-1:] and not file.text.endswith("\n"):
                raise ValueError("its last line has no end")
        columns = np.repeat(np.arange(n), np.diff(indptr))
        if structure in _MIRRORS and not options.directed:
            off, options = rows != columns, replace(options, directed=None)
            values = np.append(values, _MIRRORS[structure](values[off]))
            rows, columns = np.append(rows, columns[off]), np.append(columns, rows[off])
        matrix = sparse.coo_array((values, (rows, columns)), (n, n))
    reading = build_matrix(matrix, 1, Direction(structure == "S", code), options, letter != "P")
    return reading.in_format(f"Harwell-Boeing, {code}")
