"""Holding a file to the memory that is free, and to the sizes that it declares."""

import warnings

from .._arrays import checks
from .._backends.dispatch import select

# At the peak of building a graph, names included.
_BYTES_PER_NODE = 64
_BYTES_PER_EDGE = 64


def require_memory(needed: int, what: str) -> None:
    select("numpy").require(needed, what, "read a part of it, or use a machine with more memory")


def require_room(n_nodes: int, n_edges: int) -> None:
    checks.dimension(n_nodes, "the declared number of nodes")
    select("numpy").require(
        _BYTES_PER_NODE * n_nodes + _BYTES_PER_EDGE * n_edges,
        f"the declared graph of {n_nodes:,} nodes and {n_edges:,} edges",
        "correct the declared size, or use a machine with more memory",
    )


def _mismatch(declared: int, found: int, what: str, line: int) -> str:
    return f"line {line} declares {declared:,} {what}, but the file has {found:,}"


def require_count(declared: int, found: int, what: str, line: int) -> None:
    if found != declared:
        remedy = "if it is cut off, copy it again, and otherwise " if found < declared else ""
        raise ValueError(f"{_mismatch(declared, found, what, line)}; {remedy}correct that line")


def require_at_least(declared: int, found: int, what: str, line: int) -> None:
    """For a count that is only a remark: too few means a cut-off file, too many a miscount."""
    if found > declared:
        warnings.warn(f"{_mismatch(declared, found, what, line)}; all are read", stacklevel=2)
    else:
        require_count(declared, found, what, line)


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
