"""Opening a file, and choosing its reader."""

import bz2
import gzip
import importlib
import io
import lzma
import zlib
from collections.abc import Callable
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from .._graph import Graph
from . import dimacs, matrices
from .options import Description, Options


def _unzip(packed: bytes) -> bytes:
    with ZipFile(io.BytesIO(packed)) as archive:
        if len(members := archive.namelist()) != 1:
            raise BadZipFile(f"it holds {len(members)} files, not one")
        return archive.read(members[0])


_UNPACK: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
    ".zip": _unzip,
}
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, BadZipFile, zlib.error, lzma.LZMAError)


def read_any(path: Path, options: Options) -> tuple[Graph, Description]:
    suffix = (path.with_suffix("") if path.suffix.lower() in _UNPACK else path).suffix.lower()
    if suffix == ".npz":
        return matrices.read_npz(_content(path), options)
    if suffix in (".parquet", ".pq"):
        _require("Parquet", "pandas", "pyarrow")
        from .parquet import read_parquet

        return read_parquet(_content(path), options)
    text = _as_text(_content(path))
    if suffix == ".mtx" or matrices.BANNER.search(text, 0, 4096):
        return matrices.read_matrix_market(text, options)
    if suffix == ".gr" or dimacs.OPENING.match(text):
        return dimacs.read_dimacs(text, options)
    _require("an edge list", "pandas")
    from .delimited import read_delimited

    return read_delimited(text, options, has_header=False if suffix == ".facts" else None)


def _require(what: str, *packages: str) -> None:
    for package in packages:
        try:
            importlib.import_module(package)
        except ModuleNotFoundError as error:
            raise ImportError(
                f"reading {what} needs {package}, of the extra 'files'; run pip install {package}"
            ) from error


def _content(path: Path) -> bytes:
    content = path.expanduser().read_bytes()
    try:
        return _UNPACK.get(path.suffix.lower(), bytes)(content)
    except _DAMAGE as error:
        raise ValueError(
            f"it cannot be unpacked as {path.suffix} ({error}); if it is cut off, copy it again, "
            "and otherwise unpack or rename it"
        ) from error


def _as_text(content: bytes) -> str:
    """The text, with each line ending as a newline."""
    if b"\0" in content:
        raise ValueError(
            "it holds zero bytes, as UTF-16 text, a spreadsheet or an archive does; save it as "
            "UTF-8 text, or unpack it"
        )
    try:
        return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise ValueError(f"line {line} is not UTF-8; save the file as UTF-8 text") from error
