"""The searches whose small results come back to the client."""

from collections import deque
from collections.abc import Generator
from contextlib import closing
from typing import Any

import numpy as np

from .._analyses import many_sources as local
from .._analyses.findings import Findings
from .._arrays.checks import optional_count
from .._backends.dispatch import select
from . import _job


def results(
    job: _job.Job, batch_size: Any, fewest: int = _job.WORD_OF_SOURCES
) -> Generator[tuple[int, Any], None, None]:
    """Each batch's first position and its result, in order. Closing it cancels the rest."""
    from tqdm.auto import tqdm

    from ._broadcast import name_of

    client, starts = job.client, job.sources
    size = job.sources_per_task(batch_size, fewest)
    hidden = not job.options.pop("progress", False)
    lease, key = job.submit(), job.search.__name__
    firsts = range(0, max(starts.size, 1), size)
    batches = [starts[first : first + size] for first in firsts]
    # Tasks that depended on the lease would all be drawn to the worker that holds it.
    pending = deque(client.map(_job.run, batches, job_name=name_of(lease), key=key, pure=False))
    try:
        with tqdm(total=starts.size, unit="source", disable=hidden) as bar:
            for first, batch in zip(firsts, batches, strict=True):
                result = pending[0].result()
                pending.popleft()  # Only now: a failed task holds the graph until it is cancelled.
                bar.update(batch.size)
                yield first, result
    finally:
        if not _job.is_closed(client):
            client.cancel([*pending, lease])


def reachability(
    client: Any,
    graph: Any,
    sources: Any,
    sinks: Any,
    *,
    batch_size: int | None = None,
    **options: Any,
) -> Findings:
    """Find which sources reach which sinks, with the sources spread over a cluster's workers.

    The answer is the one that `cgo.reachability` gives on one machine.

    Parameters
    ----------
    client : dask.distributed.Client
        An open, synchronous client of the cluster.
    graph : Graph or matrix
        The graph, which must fit on each worker. A `Graph` is sent to the workers once, and a
        matrix on every call.
    sources : int or array_like
        The nodes to search from, one search for each: a node number, an array or iterator of them,
        a set, a boolean mask or a `BitTensor` of shape `(n,)`. Order and repeats are kept, and a
        set or a mask is taken in ascending order.
    sinks : int or array_like
        The nodes to look for, in the same forms as `sources`. Their order and repeats do not
        matter.
    batch_size : int, optional
        The number of sources in a task. By default each thread of the cluster gets about four
        tasks, of at most 4,096 sources each.
    **options
        `allow` names the kinds of edge that pass, `barriers` are nodes that are never left, and
        `max_depth` is the most hops. `match_calls` matches returns with calls, `max_findings` keeps
        only the first findings, and `progress` shows a bar.

    Returns
    -------
    Findings
        One finding for each entry of `sources` and each distinct sink that it reaches, at the
        smallest depth. A source never finds itself. The arrays are NumPy's.

    Raises
    ------
    TypeError
        If `client` is not a synchronous client, an option is unknown, or an argument has the wrong
        type.
    ValueError
        If the client is closed, a node is out of range, `batch_size` is below 1, or an option has a
        bad value.
    MemoryError
        If the findings grow too many for the client's memory.

    Examples
    --------
    >>> from dask.distributed import Client
    >>> g = cgo.Graph.from_edges([0, 1], [1, 2])
    >>> with Client(processes=False, dashboard_address=None) as client:
    ...     list(cgo.distributed.reachability(client, g, [0, 1], sinks=[2]))
    [(0, 2, 2), (1, 2, 1)]
    """
    _job.check_call(client, local.reachability, options)
    limit = optional_count(options.get("max_findings"), "max_findings")
    parts, total, truncated = [], 0, False
    job = _job.traversal(client, local.reachability, graph, sources, options | {"sinks": sinks})
    with closing(results(job, batch_size)) as batches:
        for first, found in batches:
            parts.append((found.source, found.sink, found.depth, found.source_index + first))
            total += len(found)
            if truncated := found.truncated or (limit is not None and total > limit):
                break
            local.require_room_for_findings(select("numpy"), total)
    source, sink, depth, index = (np.concatenate(part)[:limit] for part in zip(*parts, strict=True))
    return Findings(source, sink, depth, index, truncated)


def depth_counts(
    client: Any, graph: Any, sources: Any, *, batch_size: int | None = None, **options: Any
) -> np.ndarray:
    """Count the nodes at each depth from each source, with the sources spread over a cluster.

    The answer is the one that `cgo.depth_counts` gives on one machine.

    Parameters
    ----------
    client : dask.distributed.Client
        An open, synchronous client of the cluster.
    graph : Graph or matrix
        The graph, which must fit on each worker. A `Graph` is sent to the workers once, and a
        matrix on every call.
    sources : int or array_like
        The nodes to search from, one search for each: a node number, an array or iterator of them,
        a set, a boolean mask or a `BitTensor` of shape `(n,)`. Order and repeats are kept, and a
        set or a mask is taken in ascending order.
    batch_size : int, optional
        The number of sources in a task. By default each thread of the cluster gets about four
        tasks, of at most 4,096 sources each.
    **options
        `allow` names the kinds of edge that pass, `barriers` are nodes that are never left,
        `max_depth` is the most hops, and `progress` shows a bar.

    Returns
    -------
    numpy.ndarray of int64
        A matrix whose entry `[i, d]` is the number of nodes d hops from source i. Its columns run
        from depth 0 to the deepest level found.

    Raises
    ------
    TypeError
        If `client` is not a synchronous client, an option is unknown, or an argument has the wrong
        type.
    ValueError
        If the client is closed, a node is out of range, `batch_size` is below 1, or an option has a
        bad value.
    MemoryError
        If the result does not fit in the client's memory.

    Examples
    --------
    >>> from dask.distributed import Client
    >>> g = cgo.Graph.from_edges([0, 0, 1], [1, 2, 3])
    >>> with Client(processes=False, dashboard_address=None) as client:
    ...     cgo.distributed.depth_counts(client, g, [0, 1]).tolist()
    [[1, 2, 1], [1, 1, 0]]
    """
    _job.check_call(client, local.depth_counts, options)
    job = _job.traversal(client, local.depth_counts, graph, sources, options)
    with closing(results(job, batch_size)) as batches:
        return local.stack_counts((part for _, part in batches), job.sources.size, select("numpy"))
