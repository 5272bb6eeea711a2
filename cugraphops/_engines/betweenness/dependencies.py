"""The operation, and the choice between its two launchers."""

from ..._backends.backend import Backend, Operation
from ..._backends.cuda import Cuda
from ..._base.records import Array
from ..fixed_point import FixedSumsArgs, as_floats, zero_sums
from . import by_block, by_lane, on_host
from .records import Paths


@Operation
def dependencies(backend: Backend, asked: Paths) -> Array:
    """For each node or edge, its shares of the shortest paths from each source to each node."""
    return on_host.in_batches(backend, asked)


@dependencies.on(Cuda)
def _(gpu: Cuda, asked: Paths) -> Array:
    pairs: float = asked.sources.size * asked.outgoing.n_rows
    if asked.masses is not None:
        pairs = gpu.download(asked.masses).sum() ** 2

    def zeros() -> FixedSumsArgs:
        return zero_sums(gpu, asked.n_scores, pairs, asked.sources.size)

    gpu.require(32 * asked.n_scores, "the scores of betweenness")
    # A deep search starts all afresh, so that no bit depends on the size of a batch.
    if asked.outgoing.weights is not None or not by_lane.add_scores(gpu, asked, scores := zeros()):
        by_block.add_scores(gpu, asked, scores := zeros())
    return as_floats(gpu, scores)
