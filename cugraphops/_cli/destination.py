"""Writing lines to standard output, or to a file whole or not at all."""

import io
import os
import shutil
import sys
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

from .terminal import printable, stage

_LINES_A_WRITE = 4096


def check(path: Path, graph_file: str) -> None:
    """Refuse a hopeless or harmful `-o` before the work is done."""
    if path.is_dir():
        raise ValueError(f"-o {str(path)!r} is a folder; give a file's name")
    if path.is_file() and path.samefile(graph_file):
        raise ValueError(f"-o {str(path)!r} is the graph's own file; give another name")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise ValueError(f"-o {str(path)!r} cannot be written; check its folder and permissions")


def _send(lines: Iterable[str], stream: TextIO) -> None:
    rest = map(printable, lines) if stream.isatty() else iter(lines)
    while block := list(islice(rest, _LINES_A_WRITE)):
        stream.write("\n".join(block) + "\n")
    stream.flush()


def _print(lines: Iterable[str]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    try:
        _send(lines, sys.stdout)
    except OSError:
        # Python flushes again as it exits, and would report the same failure.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _save(lines: Iterable[str], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as stream:
        _send(lines, stream)


def _replace(lines: Iterable[str], path: Path) -> None:
    with TemporaryDirectory(prefix=".cugraphops-", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        _save(lines, draft)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)


def write(lines: Iterable[str], path: Path | None = None) -> None:
    # The link /dev/stdout may lead to a file that the shell is appending to.
    if path is None or path == Path("/dev/stdout"):
        _print(lines)
    elif path.exists() and not path.is_file():
        _save(lines, path)  # A device or a pipe has to stay one.
    else:
        with stage(f"Writing {path}"):
            _replace(lines, path.resolve())
