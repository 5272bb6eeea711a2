"""Holding a file to the memory that is free, and to the sizes that it declares."""

import warnings

from .._arrays import checks
from .._backends.dispatch import select

IF_CUT = "copy the file again if it is cut off"

# At the peak of building a graph, names included.
_BYTES_PER_NODE = 64
_BYTES_PER_EDGE = 64


def require_memory(needed: int, what: str) -> None:
    select("numpy").require(needed, what, "read a part of it, or use a machine with more memory")


def require_room(n_nodes: int, n_edges: int) -> None:
    checks.dimension(n_nodes, "the declared number of nodes")
    needed = _BYTES_PER_NODE * n_nodes + _BYTES_PER_EDGE * n_edges
    what = f"the declared graph of {n_nodes:,} nodes and {n_edges:,} edges"
    remedy = "correct the declared size, or use a machine with more memory"
    select("numpy").require(needed, what, remedy)


def require_count(declared: int, found: int, what: str, line: int, exact: bool = False) -> None:
    """Too few means a cut-off file. Too many is only a miscount, unless the count is `exact`."""
    cause = f"line {line} declares {declared:,} {what}, but the file has {found:,}"
    if found > declared and not exact:
        warnings.warn(f"{cause}; all are read", stacklevel=2)
    elif found != declared:
        remedy = "if it is cut off, copy it again, and otherwise " if found < declared else ""
        raise ValueError(f"{cause}; {remedy}correct that line")


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
