"""A file's bytes and text, unpacked only as far as they fit in the memory."""

import bz2
import gzip
import io
import lzma
import os
import zlib
from collections.abc import Callable
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

from .sizes import require_memory

PARQUET_ENDINGS = (".parquet", ".pq", ".parq")
#: What the libraries raise on bytes that are not what they should be.
DAMAGE = (OSError, EOFError, ValueError, RuntimeError, BadZipFile, zlib.error, lzma.LZMAError)

_PIECE = 1 << 22
_FORETELLING = 1 << 27  # So many unpacked bytes tell how large the whole will be.
# The least that reading takes: the bytes, their text and a working copy, and a row's ends.
_COST_OF_A_BYTE, _COST_OF_A_LINE = 4, 16


def _is_hidden(path: PurePosixPath | Path) -> bool:
    """As macOS's `__MACOSX` and `.DS_Store` are, and Spark's `_SUCCESS`."""
    return any(part.startswith((".", "_")) for part in path.parts)


def _open_zip(packed: IO[bytes]) -> IO[bytes]:
    archive = ZipFile(packed)
    members = [member for member in archive.infolist() if not member.is_dir()]
    members = [each for each in members if not _is_hidden(PurePosixPath(each.filename))] or members
    if len(members) != 1:
        raise BadZipFile(f"it holds {len(members)} files, not one")
    return archive.open(members[0])


_OPENERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".graphmlz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_zip,
}


def _unpack(stream: IO[bytes], packed: io.BytesIO, packed_size: int) -> bytes:
    content, n_lines = io.BytesIO(), 0
    while piece := stream.read(_PIECE):
        content.write(piece)
        n_lines += piece.count(b"\n")
        if content.tell() >= _PIECE:
            whole = packed_size / packed.tell() if content.tell() >= _FORETELLING else 1
            size = int(whole * content.tell())
            needed = _COST_OF_A_BYTE * size + int(_COST_OF_A_LINE * whole * n_lines)
            what = f"reading {packed_size:,} bytes that unpack to about {size:,} or more"
            require_memory(needed - content.tell(), what)
    return content.getvalue()


class File:
    def __init__(self, path: Path, partition: dict[str, str] | None = None) -> None:
        self.path = path
        self.partition = partition or {}  # The columns that its folders' names hold.
        self._inner = path.with_suffix("") if path.suffix.lower() in _OPENERS else path

    @cached_property
    def content(self) -> bytes:
        path = Path(os.path.expanduser(self.path))
        require_memory(2 * (size := path.stat().st_size), f"reading its {size:,} bytes")
        content = path.read_bytes()
        if (opener := _OPENERS.get(path.suffix.lower())) is None:
            return content
        try:
            with opener(packed := io.BytesIO(content)) as stream:
                self._inner = Path(getattr(stream, "name", "") or self._inner)
                return _unpack(stream, packed, len(content))
        except DAMAGE as error:
            cause = f"it cannot be unpacked as {path.suffix} ({error})"
            remedy = "if it is cut off, copy it again, and otherwise unpack or rename it"
            raise ValueError(f"{cause}; {remedy}") from error

    @property
    def ending(self) -> str:
        """Without that of its compression. An archive's is its member's, once that is unpacked."""
        return self._inner.suffix.lower()

    @cached_property
    def text(self) -> str:
        """With each line ending as a newline, and no byte-order mark, even of a joined file."""
        content = self.content
        self.release()
        if b"\0" in content:
            raise ValueError(
                "it holds NUL bytes, as UTF-16 text, an archive or a binary format that is not "
                "read here does; save it as UTF-8 text or Parquet, or unpack it"
            )
        try:
            return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read().replace("\ufeff", "")
        except UnicodeDecodeError as error:
            line = len(error.object[: error.start + 1].splitlines())
            raise ValueError(f"line {line} is not UTF-8; save the file as UTF-8 text") from error

    def release(self) -> None:
        for held in ("content", "text"):
            vars(self).pop(held, None)


def require_room_to_unpack(content: bytes, cost_of_a_byte: int, size: int | None = None) -> None:
    """By default the content is a zip archive. `zipfile` never gives more than that declares."""
    if size is None:
        with ZipFile(io.BytesIO(content)) as archive:
            size = sum(member.file_size for member in archive.infolist())
    require_memory(cost_of_a_byte * size, f"reading {len(content):,} bytes that unpack to {size:,}")


def _is_parquet(path: Path) -> bool:
    """Hive writes its parts with no ending."""
    with path.open("rb") as stream:
        return path.suffix.lower() in PARQUET_ENDINGS or stream.read(5) == b"PAR1\x15"


def parts_of(path: Path) -> list[File]:
    """The file, or a folder's Parquet parts."""
    if not os.path.isdir(folder := Path(os.path.expanduser(path))):
        return [File(path)]
    found = sorted(each.relative_to(folder) for each in folder.rglob("*") if each.is_file())
    found = [each for each in found if not _is_hidden(each)]
    if not (parts := [each for each in found if _is_parquet(folder / each)]):
        raise ValueError(f"{path}: it is a folder with no Parquet parts; pass its tables as a list")

    def partition(part: Path) -> dict[str, str]:
        pairs = (name.split("=", 1) for name in part.parent.parts if "=" in name)
        return {k: unquote(v).replace("__HIVE_DEFAULT_PARTITION__", "") for k, v in pairs}

    return [File(path / part, partition(part)) for part in parts]
