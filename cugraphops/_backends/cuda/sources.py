"""The text and the options that a kernel file is compiled from."""

import re
from collections.abc import Iterable
from pathlib import Path

from .structs import Struct

# A wheel has the kernels inside the package; a checkout and an sdist have them beside it.
_INSIDE, _BESIDE = (folder / "kernels_cu" for folder in Path(__file__).parents[2:4])
FOLDER = _INSIDE if _INSIDE.is_dir() else _BESIDE
OPTIONS = ("--std=c++17",)
_OWN_INCLUDE = re.compile(r'#include "(.+)"')
_FIELDS = re.compile(r"\bFIELDS\((\w+)\)")


def source_text(file: str, included: set[str] | None = None) -> str:
    """A file with our headers and structs pasted in, as CuPy's cache hashes only this text."""
    included = set() if included is None else included
    if file in included:
        return ""
    included.add(file)
    lines = [f'#line 1 "{file}"']
    for number, line in enumerate((FOLDER / file).read_text("utf-8").splitlines(), 1):
        if header := _OWN_INCLUDE.fullmatch(line):
            line = f'{source_text(header[1], included)}\n#line {number + 1} "{file}"'
        line = _FIELDS.sub(lambda found: Struct.by_name[found[1]].declarations(), line)
        lines.append("" if line == "#pragma once" else line)
    return "\n".join(lines)


def with_macros(text: str, macros: Iterable[str]) -> str:
    """As options, each new set would make CuPy run the compiler once more in every process."""
    return "".join(f"#define {macro.replace('=', ' ', 1)}\n" for macro in sorted(macros)) + text
