"""What a count of shortest paths asks for."""

from collections.abc import Callable
from typing import NamedTuple

from ..._base.messages import advice
from ..._base.records import Array, Csr


class Paths(NamedTuple):
    """The shortest paths from some sources. The graph has no self loops or parallel edges."""

    outgoing: Csr  # The weights are positive float64, or None for ones. NaN is no edge.
    incoming: Csr
    sources: Array
    of_edges: bool  # Whether the scores are for the outgoing edges, and not for the nodes.
    endpoints: bool  # Whether a path counts for its two ends.
    advance: Callable[[int], object]  # Is told of the sources that are done.
    masses: Array | None = None  # In float64, the sources and ends that each node stands for.

    @property
    def n_scores(self) -> int:
        return self.outgoing.indices.size if self.of_edges else self.outgoing.n_rows


def lost_in_rounding() -> ValueError:
    """For a node that is reached, but no further away than any node that leads to it."""
    cause = "a weight is so small that it is lost in rounding when it is added to a distance"
    return ValueError(cause + advice("; raise the smallest weights, or pass weighted=False"))
