"""Writing lines to standard output, or to a file whole or not at all."""

import io
import os
import sys
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import TextIO

from .._base.drafts import draft_of
from .._base.text import printable
from .terminal import give_up, stage

_LINES_A_WRITE = 4096


def check(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse a hopeless or harmful `-o` before the work is done."""
    flag, real = f"-o {str(path)!r}", Path(os.path.realpath(path))
    if real.is_symlink():
        raise ValueError(f"{flag} leads into a loop of links; give another name")
    if path.is_dir():
        raise ValueError(f"{flag} is a folder; give a file's name")
    for each in inputs if path.is_file() else ():
        if os.path.isfile(each) and path.samefile(each):
            raise ValueError(f"{flag} would overwrite the input {str(each)!r}; give another name")
    if not os.access(path if path.exists() else real.parent, os.W_OK):
        raise ValueError(f"{flag} cannot be written; check its folder and permissions")


def _send(lines: Iterable[str], stream: TextIO) -> None:
    rest = map(printable, lines) if stream.isatty() else iter(lines)
    while block := list(islice(rest, _LINES_A_WRITE)):
        stream.write("\n".join(block) + "\n")
    stream.flush()


def _print(lines: Iterable[str]) -> None:
    if sys.stdout is None:
        raise ValueError("standard output is closed; leave it open, or redirect it to a file")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    try:
        _send(lines, sys.stdout)
    except OSError:
        give_up(sys.stdout)
        raise


def _save(lines: Iterable[str], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as stream:
        _send(lines, stream)


def write(lines: Iterable[str], path: Path | None = None) -> None:
    # The link /dev/stdout may lead to a file that the shell is appending to.
    if path is None or path == Path("/dev/stdout"):
        _print(lines)
    elif path.exists() and not path.is_file():
        _save(lines, path)  # It may be the terminal, where a clock would garble the lines.
    else:
        with stage(f"Writing {path}"), draft_of(path) as draft:
            _save(lines, draft)
