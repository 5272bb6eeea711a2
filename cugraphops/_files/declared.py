"""Holding a file to the sizes that it declares."""

from .. import _checks as checks
from .._backends.dispatch import select

# At the peak of building a graph, names included.
_BYTES_PER_NODE = 64
_BYTES_PER_EDGE = 64


def require_room(n_nodes: int, n_edges: int) -> None:
    checks.dimension(n_nodes, "the declared number of nodes")
    select("numpy").require(
        _BYTES_PER_NODE * n_nodes + _BYTES_PER_EDGE * n_edges,
        f"the declared graph of {n_nodes:,} nodes and {n_edges:,} edges",
        "correct the declared size, or use a machine with more memory",
    )


def require_count(declared: int, found: int, what: str, line: int) -> None:
    if found != declared:
        remedy = "if it is cut off, copy it again, and otherwise " if found < declared else ""
        raise ValueError(
            f"line {line} declares {declared:,} {what}, but the file has {found:,}; {remedy}"
            "correct that line"
        )


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
