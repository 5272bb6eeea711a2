"""Cutting many sources into batches that fit the memory, each with the subgraph that it needs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from .._arrays.batching import batch_size
from .._backends.cuda import Cuda
from .._base.records import Array
from .._engines.multi_source.lanes import expect_searches
from .._engines.multi_source.recorders import MAX_COUNTED_LANES
from .subgraphs import Searches, Subgraph, in_groups

_PER_NODE = 1  # The bytes of one source's bits, in the rows and the worklists.
_TABLE_BITS = 1 << 28  # On a small graph a GPU takes wider batches, up to a table of so many.

# The sources that share a subgraph. A GPU passes over nodes faster, but is slower to set one up.
_GROUP_ON_HOST, _GROUP_ON_GPU = 1 << 10, 1 << 14


class Output(NamedTuple):
    """What the searches record, by default nothing but counts."""

    # Picks the ascending targets for searches that stay within some nodes, or within all for None.
    targets: Callable[[Array | None], Array] | None = None
    bytes_each: Callable[[int], int] = lambda n_targets: 0  # Of a source, on the backend.
    has_every_node: bool = False  # Then a subgraph would spare nothing.


class Batch(NamedTuple):
    rows: slice  # Of all the sources.
    graph: Subgraph
    sources: Array  # As that graph numbers them,
    targets: Array  # and these too. None stands for every node.


def _sources_at_once(graph: Subgraph, output_bytes: int) -> int:
    backend = graph.backend
    each = _PER_NODE * graph.n_nodes + output_bytes + 1
    smallest = 32 * _PER_NODE * graph.n_nodes + output_bytes  # Rows are whole words.
    backend.require(smallest, "the smallest batch", "free some, or use fewer targets")
    most = backend.batch_sources
    if backend.on_gpu:
        graph.edges.incoming()  # A batch gets only what the reversed edges leave.
        most = max(min(_TABLE_BITS // max(graph.n_nodes, 1), MAX_COUNTED_LANES), most)
    return batch_size(backend.free_bytes() // 2, each, most, lanes=True)


@contextmanager
def progress_bar(total: int | None, shown: bool, unit: str) -> Iterator[Callable[[int], object]]:
    if not shown:
        yield lambda count: None
        return
    from tqdm.auto import tqdm

    with tqdm(total=total, unit=unit) as bar:
        yield bar.update


def batches(whole: Subgraph, sources: Array, output: Output, progress: bool) -> Iterator[Batch]:
    """The sources in their order."""
    backend, targets = whole.backend, output.targets
    if isinstance(backend, Cuda) and sources.size:
        expect_searches(backend, whole.edges.outgoing, min(sources.size, backend.batch_sources))
    wanted = None if targets is None else lambda group, reached: targets(reached)
    searches = Searches(sources.size, lambda group: sources[group], wanted)
    together = _GROUP_ON_GPU if backend.on_gpu else _GROUP_ON_HOST
    groups = in_groups(whole, searches, sources.size if output.has_every_node else together)
    with progress_bar(sources.size, progress, "source") as advance:
        for group, part in groups:
            starts = part.local(sources[group])
            ends = None if targets is None else part.local(targets(part.nodes))
            width = part.n_nodes if ends is None else ends.size
            size = _sources_at_once(part, output.bytes_each(width))
            for first in range(0, starts.size, size):
                batch, row = starts[first : first + size], group.start + first
                yield Batch(slice(row, row + batch.size), part, batch, ends)
                advance(batch.size)
