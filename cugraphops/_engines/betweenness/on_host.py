"""Brandes' method in NumPy, for a batch of sources at once. A cell is a source and a node."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import dijkstra  # By name, so that `accelerate` leaves it SciPy's.

from ..._arrays.batching import batch_size
from ..._backends.backend import Backend
from ..._base.records import Csr
from ..csr.frontiers import distinct, entries
from .records import Paths, lost_in_rounding

_FEWEST_AT_ONCE, _MOST_AT_ONCE = 1 << 19, 1 << 23  # Cells and their edges.
_PER_LEVEL = 1 << 14  # So many repay a level's calls of NumPy, and still fit in the cache.
_BYTES_EACH = 48


class _Level(NamedTuple):
    """Edges on shortest paths, whose tails no later level leads to."""

    tails: np.ndarray  # Cells,
    heads: np.ndarray  # as these are.
    edges: np.ndarray


def _by_hops(graph: Csr, roots: np.ndarray) -> Iterator[_Level]:
    n, cells = graph.n_rows, roots
    is_new, scratch = np.ones(n * roots.size, np.bool_), np.empty(n * roots.size, np.int32)
    while cells.size:
        is_new[cells] = False
        origins = cells // n * n
        lengths, edges = entries(graph.indptr, cells - origins)
        heads = origins.repeat(lengths)
        heads += graph.indices.take(edges)
        tight = np.flatnonzero(is_new.take(heads))
        yield _Level(
            cells.repeat(lengths).take(tight), heads := heads.take(tight), edges.take(tight)
        )
        cells = distinct(heads, scratch)


def _by_length(graph: Csr, roots: np.ndarray) -> Iterator[_Level]:
    """Kahn's order of the tight edges: a cell goes on once all those into it have been taken."""
    n, degrees = graph.n_rows, np.diff(graph.indptr)
    distances = dijkstra(graph.as_scipy(graph.weights), indices=roots % n)
    distances[distances == np.inf] = np.nan
    near, far = distances.repeat(degrees, 1), distances.take(graph.indices, 1)
    with np.errstate(over="ignore"):
        tight = np.flatnonzero((near < far) & (near + graph.weights == far))
    searches, edges = np.divmod(tight, graph.indices.size)
    tails = searches * n + np.arange(n).repeat(degrees).take(edges)
    heads = searches * n + graph.indices.take(edges)
    awaited = np.bincount(heads, minlength=distances.size)
    if np.count_nonzero(awaited) < np.count_nonzero(distances > 0):
        raise lost_in_rounding()
    indptr = np.append(0, np.bincount(tails, minlength=distances.size).cumsum())
    cells, scratch = roots, np.empty(distances.size, np.int32)
    while cells.size:
        lengths, places = entries(indptr, cells)
        yield _Level(cells.repeat(lengths), reached := heads.take(places), edges.take(places))
        np.subtract.at(awaited, reached, 1)
        cells = distinct(reached.compress(awaited.take(reached) == 0), scratch)


def _shares(levels: list[_Level], roots: np.ndarray, n_cells: int) -> Iterator[np.ndarray]:
    """For each level from the last, each edge's share of the paths to its head."""
    counts = np.zeros(n_cells)
    counts[roots] = 1
    with np.errstate(over="ignore"):
        for tails, heads, _ in levels:
            np.add.at(counts, heads, counts.take(tails))
    if counts.max() < np.inf:
        return (counts.take(tails) / counts.take(heads) for tails, heads, _ in levels[::-1])
    logs = np.full(n_cells, -np.inf)
    logs[roots] = 0
    for tails, heads, _ in levels:
        np.logaddexp2.at(logs, heads, logs.take(tails))
    return (np.exp2(logs.take(tails) - logs.take(heads)) for tails, heads, _ in levels[::-1])


def _add_batch(asked: Paths, sources: np.ndarray, scores: np.ndarray) -> int:
    """Returns the number of levels."""
    graph, n = asked.outgoing, asked.outgoing.n_rows
    roots, passing = n * np.arange(sources.size) + sources, np.zeros(n * sources.size)
    levels = list((_by_hops if graph.weights is None else _by_length)(graph, roots))
    for level, shares in zip(levels[::-1], _shares(levels, roots, passing.size), strict=True):
        ending = 1 if asked.masses is None else asked.masses.take(graph.indices.take(level.edges))
        flows = shares * (ending + passing.take(level.heads))
        np.add.at(passing, level.tails, flows)
        if asked.of_edges:
            np.add.at(scores, level.edges, flows)
    if asked.endpoints:
        is_reached = np.zeros(passing.size, np.bool_)
        is_reached[np.concatenate([level.heads for level in levels])] = True
        passing += is_reached
    else:
        passing[roots] = 0
    by_source = passing.reshape(-1, n)
    if asked.masses is not None:
        by_source *= asked.masses[sources, None]
    if not asked.of_edges:
        scores += by_source.sum(axis=0)
    return len(levels)


def in_batches(backend: Backend, asked: Paths) -> np.ndarray:
    scores, size = np.zeros(asked.n_scores), asked.outgoing.n_rows + asked.outgoing.indices.size
    backend.require(_BYTES_EACH * size, "counting the shortest paths from one source", "free some")
    most = min(backend.free_bytes() // 2 // _BYTES_EACH, _MOST_AT_ONCE)
    left, room = asked.sources, min(_FEWEST_AT_ONCE, most)
    while left.size:
        step = batch_size(room, size, left.size)
        room = min(max(room, _PER_LEVEL * _add_batch(asked, left[:step], scores)), most)
        left = left[step:]
        asked.advance(step)
    return scores
