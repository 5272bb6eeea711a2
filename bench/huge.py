"""Undirected graphs too large to sort or check whole, made and read in bands of rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from .workloads import kron_pairs, release_memory, uniform_pairs, xp

_BANDS = 16


def _spans(size: int) -> Iterator[tuple[int, int]]:
    return pairwise(size * band // _BANDS for band in range(_BANDS + 1))


@dataclass
class Huge:
    n: int
    indptr: Any
    heads: Any

    def bands(self) -> Iterator[tuple[slice, Any, Any]]:
        """The positions, tails and heads of each band's edges."""
        for low, high in _spans(self.n):
            offsets = self.indptr[low : high + 1]
            edges = slice(int(offsets[0]), int(offsets[-1]))
            yield edges, xp.repeat(xp.arange(low, high), xp.diff(offsets)), self.heads[edges]


def _both_ways(n: int, count: int, pairs: Callable[[int, int], tuple[Any, Any]]) -> Huge:
    """As `workloads.from_pairs` does, from `pairs(count, first)`."""
    ends = [xp.empty(count, np.int32), xp.empty(count, np.int32)]
    for first, stop in _spans(count):
        ends[0][first:stop], ends[1][first:stop] = pairs(stop - first, first)
    degrees, heads = [xp.zeros(1, np.int64)], []
    for low, high in _spans(n):
        parts = []
        for near, far in (ends, ends[::-1]):
            chosen = xp.flatnonzero((low <= near) & (near < high) & (near != far))
            parts.append(near[chosen].astype(np.int64) * n + far[chosen])
        keys = xp.sort(xp.concatenate(parts))
        keys = keys[xp.diff(keys, prepend=-1) != 0]
        degrees.append(xp.diff(xp.searchsorted(keys, xp.arange(low, high + 1) * n)))
        heads.append((keys % n).astype(np.int32))
    huge = Huge(n, xp.concatenate(degrees).cumsum(), xp.concatenate(heads))
    del ends, heads, near, far, parts, keys
    release_memory()
    return huge


def kron(scale: int, edge_factor: int) -> Huge:
    return _both_ways(1 << scale, edge_factor << scale, partial(kron_pairs, scale))


def urand(n: int) -> Huge:
    return _both_ways(n, 16 * n, partial(uniform_pairs, n))
