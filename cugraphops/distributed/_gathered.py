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


def _batches(job: _job.Job, batch_size: Any) -> Generator[tuple[int, Any], None, None]:
    """Each batch's first position and its result, in order. Closing it cancels the rest."""
    from tqdm.auto import tqdm

    from ._broadcast import name_of

    client, starts = job.client, job.sources
    size = job.sources_per_task(batch_size, _job.WORD_OF_SOURCES)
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
    """Return what `cgo.reachability` does, with `batch_size` sources to a task.

    `options` are its own. The arrays of the findings are NumPy's.
    """
    _job.check_call(client, local.reachability, options)
    limit = optional_count(options.get("max_findings"), "max_findings")
    parts, total, truncated = [], 0, False
    job = _job.traversal(client, local.reachability, graph, sources, options | {"sinks": sinks})
    with closing(_batches(job, batch_size)) as batches:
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
    """Return what `cgo.depth_counts` does, as a NumPy array, with `batch_size` sources to a task.

    `options` are its own.
    """
    _job.check_call(client, local.depth_counts, options)
    job = _job.traversal(client, local.depth_counts, graph, sources, options)
    with closing(_batches(job, batch_size)) as batches:
        return local.stack_counts((part for _, part in batches), job.sources.size, select("numpy"))
