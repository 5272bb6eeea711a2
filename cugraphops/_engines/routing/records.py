"""What a batch of weighted searches asks for, and what it finds."""

from collections.abc import Callable
from typing import NamedTuple

from ..._base.records import Array


class Searches(NamedTuple):
    """A cell is a source and one of its targets. With no targets, all that is reached is listed."""

    sources: Array
    limit: float  # Finite, and not negative.
    barriers: Array | None
    zones: Array | None  # Nodes that only a search that starts there may leave.
    advance: Callable[[int], object]  # Is told of the searches that have finished.
    targets: Array | None = None  # For all sources, or with `cell_starts` for each cell.
    cell_starts: Array | None = None  # An int64 `indptr`. The cells' routes are then listed.
    demand: Array | None = None  # For each cell, to be added up along the routes.


class Found(NamedTuple):
    """The keys ascend, and hold two 32-bit numbers.

    Those are a search and a node, for a distance, or a cell and a position, for a route's node.
    """

    lengths: Array  # For each cell.
    keys: Array
    values: Array
    loads: Array | None = None  # For each edge.
