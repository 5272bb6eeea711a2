"""Matrix Market and `.npz` files, which SciPy parses."""

import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import BadZipFile, ZipFile

import numpy as np
from scipy import sparse

from .._graph import Graph
from .declared import line_at, require_count, require_room
from .options import Description, Options

BANNER = re.compile(r"^[ \t]*%%?MatrixMarket\b", re.MULTILINE | re.IGNORECASE)
_SIZE_LINE = re.compile(r"^[ \t]*[^%\s].*", re.MULTILINE)
_COMMENT = re.compile(r"\n[ \t]*%.*")
_NUMBERS_PER_VALUE = {"pattern": 0, "complex": 2}
_INTEGER = r"[-+]?+\d++"
_REAL = r"[-+]?+(?:(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?+\d++)?+|(?i:nan|inf(?:inity)?))"


def read_matrix_market(text: str, options: Options) -> tuple[Graph, Description]:
    from scipy.io import mminfo, mmread  # Slow to import.

    options.refuse_columns("a Matrix Market file")
    banner = BANNER.search(text)
    size_line = banner and _SIZE_LINE.search(text, banner.start())
    if not banner or not size_line:
        raise ValueError(
            "it lacks a banner such as '%%MatrixMarket matrix coordinate real general', or the "
            "sizes after it; add them, or rename the file if it is an edge list"
        )
    line = line_at(text, size_line.start())
    # SciPy is given just the banner and the numbers, each on the line where the file has it.
    words = text[banner.end() : text.index("\n", banner.end())].lower().split()
    head = " ".join(["%%MatrixMarket", *words]) + "\n" * (line - 1) + size_line[0]
    body = _COMMENT.sub("\n", text[size_line.end() :]) + "\n"
    try:
        n, n_columns, entries, layout, field, symmetry = mminfo(io.BytesIO(f"{head}\n".encode()))
    except (ValueError, OverflowError) as error:
        raise ValueError(f"SciPy cannot read its banner and sizes ({error}); mend them") from error
    _require_square((n, n_columns))
    if layout == "array":
        entries = {"general": n * n, "skew-symmetric": n * (n - 1) // 2}.get(
            symmetry, n * (n + 1) // 2
        )
    require_room(n, entries)
    require_count(entries, _count_entries(body, line, layout, field), "entries", line)

    directed, direction = options.direction(None if symmetry == "general" else symmetry)
    # The mirror image of a skew or Hermitian entry has another value, which SciPy supplies.
    mirrored = not directed and symmetry in ("skew-symmetric", "hermitian")
    if layout == "coordinate" and not mirrored:
        head = head.replace(symmetry, "general", 1)
    try:
        matrix = mmread(io.BytesIO((head + body).encode()), spmatrix=False) if n else np.eye(0)
    except (ValueError, OverflowError) as error:
        raise ValueError(f"SciPy cannot read it ({error}); mend that entry") from error
    if layout == "array" and symmetry != "general" and not mirrored:
        matrix = np.tril(matrix)
    matrix = sparse.csr_array(matrix)
    graph = Graph.from_csr(
        matrix.indptr,
        matrix.indices,
        weights=None if field == "pattern" else matrix.data,
        names=np.arange(1, n + 1),
        directed=directed or mirrored,
        backend=options.backend,
    )
    what = f"Matrix Market, {layout} {field} {symmetry}"
    return graph, {"format": what, "direction": direction, "ids": "integers from 1"}


def _count_entries(body: str, first_line: int, layout: str, field: str) -> int:
    """Refuse what SciPy would read in part: it takes `0,5` for 0, and ignores a spare number."""
    value = _INTEGER if "integer" in field else _REAL
    numbers = [r"\d++"] * 2 * (layout == "coordinate") + [value] * _NUMBERS_PER_VALUE.get(field, 1)
    entry = r"[ \t]++".join(numbers)
    if bad := re.search(rf"\n(?![ \t]*+(?:{entry}[ \t]*+)?+$)(.*)", body, re.MULTILINE | re.ASCII):
        raise ValueError(
            f"line {first_line + line_at(body, bad.start())}, {bad[1][:60]!r}, is no {layout} "
            f"{field} entry of {len(numbers)} numbers; mend it, or copy the file again if it is "
            "cut off"
        )
    return body.count("\n") - len(re.findall(r"\n(?=[ \t]*+$)", body, re.MULTILINE))


def read_npz(content: bytes, options: Options) -> tuple[Graph, Description]:
    options.refuse_columns("an .npz file")
    with _as_npz_error(), ZipFile(io.BytesIO(content)) as archive:
        shape = tuple(map(int, np.load(archive.open("shape.npy"))))
        unpacked = sum(member.file_size for member in archive.infolist())
    _require_square(shape)
    require_room(shape[0], unpacked // 12)  # An entry is an index and a value.
    with _as_npz_error():
        matrix = sparse.load_npz(io.BytesIO(content))
    directed, direction = options.direction(None)
    graph = Graph(matrix, directed=directed, backend=options.backend)
    what = f"SciPy .npz, {matrix.format} {matrix.dtype}"
    return graph, {"format": what, "direction": direction, "ids": "integers from 0"}


@contextmanager
def _as_npz_error() -> Iterator[None]:
    try:
        yield
    except (KeyError, ValueError, TypeError, EOFError, RuntimeError, BadZipFile, zlib.error) as e:
        raise ValueError(
            f"it holds no whole sparse matrix ({e}); write it with scipy.sparse.save_npz, or copy "
            "it again if it is cut off"
        ) from e


def _require_square(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(
            f"its matrix has shape {shape}, and a graph's is square; load it with SciPy, and "
            "build a square matrix for Graph"
        )
