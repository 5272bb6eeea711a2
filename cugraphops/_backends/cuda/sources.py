"""The text and the options that a kernel file is compiled from."""

import re
from pathlib import Path

# A wheel has the kernels inside the package; a checkout and an sdist have them beside it.
_INSIDE, _BESIDE = (folder / "kernels_cu" for folder in Path(__file__).parents[2:4])
FOLDER = _INSIDE if _INSIDE.is_dir() else _BESIDE
_OWN_INCLUDE = re.compile(r'#include "(.+)"')


def source_text(file: str, included: set[str] | None = None) -> str:
    """A file with our headers pasted in: CuPy's cache hashes the text, but follows no include."""
    included = set() if included is None else included
    if file in included:
        return ""
    included.add(file)
    lines = [f'#line 1 "{file}"']
    for number, line in enumerate((FOLDER / file).read_text("utf-8").splitlines(), 1):
        if header := _OWN_INCLUDE.fullmatch(line):
            line = f'{source_text(header[1], included)}\n#line {number + 1} "{file}"'
        lines.append("" if line == "#pragma once" else line)
    return "\n".join(lines)


def options(variant: tuple[str, ...], portable: bool) -> tuple[str, ...]:
    return ("--std=c++17", *(f"-D{macro}" for macro in (*variant, f"PORTABLE={int(portable)}")))
