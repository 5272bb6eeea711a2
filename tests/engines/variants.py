"""Every declared kernel, and the macros that each file may be compiled with."""

import re
from itertools import chain, product

import cugraphops as cgo
from cugraphops._backends.cuda import sources
from cugraphops._backends.cuda.kernels import Kernel

ARITHMETIC = [
    *((f"SCALAR={s}", f"SUM={s}") for s in ("Float32", "double", "Complex64", "Complex128")),
    ("SCALAR=Float32", "SUM=Df64"),
]
#: In place of a traced stage's own text.
STAGE = ("PASS=sums[0] = widened(job.vectors[0][i]);", "SUMS=1", "FINISH=;", "FINISHES=1")
CHOICES = {
    "OFFSET_BYTES": [("OFFSET_BYTES=4",), ("OFFSET_BYTES=8",)],
    "VECTOR": [("VECTOR=1",), ("VECTOR=4",)],
    "EXACT": [("EXACT=0",), ("EXACT=1",)],
    "RULE": [(f"RULE={rule}",) for rule in ("Distances", "Trees", "Labels")],
    "SCALAR": ARITHMETIC,
    "STORED": [(f"STORED={name}",) for name in ("Float32", "double", "Complex64", "Complex")],
    "FINISHES": [STAGE],
}

for name in cgo.__all__:
    getattr(cgo, name)  # Loading an export declares its kernels.
KERNELS = {}
for kernel in Kernel.declared:
    KERNELS.setdefault(kernel.file, []).append(kernel)


def variants(file):
    """One choice for each macro that the file uses."""
    text = sources.source_text(file)
    used = [choices for macro, choices in CHOICES.items() if re.search(rf"\b{macro}\b", text)]
    return [frozenset(chain(*macros)) for macros in product(*used)]
