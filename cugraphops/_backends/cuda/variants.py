"""The macros that each kernel file may be compiled with."""

import re
from itertools import chain, product

from .sources import source_text

ARITHMETIC = [
    *((f"SCALAR={s}", f"SUM={s}") for s in ("Float32", "double", "Complex64", "Complex128")),
    ("SCALAR=Float32", "SUM=Df64"),
]
#: In place of a traced step's own text.
STAGE = ("STAGES=stage<1, 1, 1>(0, meeting, stop_code, [](i64, Value*) {}, [](Value*) {})",)
_CHOICES: dict[str, list[tuple[str, ...]]] = {
    "OFFSET_BYTES": [("OFFSET_BYTES=4",), ("OFFSET_BYTES=8",)],
    "VECTOR": [("VECTOR=1",), ("VECTOR=4",)],
    "EXACT": [("EXACT=0",), ("EXACT=1",)],
    "RULE": [(f"RULE={rule}",) for rule in ("Distances", "Trees", "Labels")],
    "SCALAR": [*ARITHMETIC],
    "STORED": [(f"STORED={name}",) for name in ("Float32", "double", "Complex64", "Complex")],
    "STAGES": [STAGE],
}


def variants(file: str) -> list[frozenset[str]]:
    """One choice for each macro that the file uses."""
    text = source_text(file)
    used = [choices for macro, choices in _CHOICES.items() if re.search(rf"\b{macro}\b", text)]
    return [frozenset(chain(*macros)) for macros in product(*used)]
