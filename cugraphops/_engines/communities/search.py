"""Traag, Waltman and van Eck's Leiden method, for any backend."""

from itertools import pairwise

import numpy as np

from ..._backends.backend import Backend
from ..._base.records import Array
from .levels import Level, joined, totals_of
from .moves import Sweep, move_nodes

_TURNS, _MOST_SWEEPS, _MOST_ROUNDS = 16, 12, 12
_CALM = 500  # A level is settled once only 1/this of its nodes want to move.
_LEAST_GAIN = 0.003  # Of the modularity, for another round to follow.
# On a small graph, luck matters and starts are cheap. It matters most if communities are faint.
_EDGES_FOR_STARTS, _MOST_STARTS = 1 << 11, 4
_FAINT, _EDGES_IF_FAINT, _MOST_IF_FAINT = 0.25, 1 << 17, 8


class Search:
    def __init__(self, backend: Backend, seed: int) -> None:
        self._backend, self._xp, self._random = backend, backend.xp, np.random.default_rng(seed)

    def _shuffled(self, labels: Array) -> tuple[Array, int]:
        """The same groups, numbered from 0 in a random order, and how many they are."""
        xp, is_used = self._xp, self._xp.zeros(labels.size, np.bool_)
        is_used[labels] = True
        used = xp.flatnonzero(is_used)
        keys = used.astype(np.uint64)
        for factor in self._random.integers(2**64, size=2, dtype=np.uint64) | np.uint64(1):
            keys = (keys + np.uint64(1)) * factor
            keys ^= keys >> np.uint64(32)
        numbers = xp.empty(labels.size, np.int32)
        numbers[used[xp.argsort(keys)]] = xp.arange(used.size)
        return numbers[labels], used.size

    def _turns(self, level: Level) -> list[tuple[int, int, int, int]]:
        """Runs of nodes with about as many edges each, in a random order."""
        xp, indptr, m = self._xp, level.links.indptr, level.links.indices.size
        cuts = xp.searchsorted(indptr, (xp.arange(_TURNS + 1) * m // _TURNS).astype(indptr.dtype))
        ends = self._backend.download(xp.stack([cuts, indptr[cuts]])).T.tolist()
        turns = [(a, b, c, d) for (a, c), (b, d) in pairwise(ends) if c < d]
        return [turns[turn] for turn in self._random.permutation(len(turns))]

    def _round(self, level: Level, labels: Array) -> tuple[Array, float]:
        """Better communities, each of them connected, and their modularity."""
        backend, xp, n_nodes = self._backend, self._xp, labels.size
        members = xp.arange(n_nodes, dtype=np.int32)
        while level.links.indices.size:
            parts, turns = xp.arange(n := labels.size, dtype=np.int32), self._turns(level)
            xp.maximum.at(founders := xp.zeros(n_nodes, np.int32), labels, parts)
            labels, has_links = founders[labels], xp.diff(level.links.indptr) > 0
            totals = totals_of(backend, level.strengths, labels, n)
            sweep = Sweep(turns, labels, totals, has_links.copy(), None)
            for _ in range(_MOST_SWEEPS):
                if move_nodes(backend, level, sweep) <= n // _CALM:
                    break
            refining = Sweep(turns, parts, level.strengths.copy(), has_links, labels)
            move_nodes(backend, level, refining)
            parts, count = self._shuffled(parts)
            if count == n:
                break
            level, members = joined(backend, level, parts, count), parts[members]
            labels, finer = xp.empty(count, np.int32), labels
            labels[parts] = finer
        return members, level.modularity(backend)

    def _from_scratch(self, graph: Level) -> tuple[Array, float]:
        labels = self._xp.arange(graph.links.n_rows, dtype=np.int32)
        places, quality = self._shuffled(labels)[0], -np.inf
        level = joined(self._backend, graph, places, places.size)
        for _ in range(_MOST_ROUNDS):
            found, reached = self._round(level, labels)
            if (gain := reached - quality) > 0:
                labels, quality = found, reached
            if not gain > _LEAST_GAIN * abs(quality):
                break
        return labels[places], quality

    def communities(self, graph: Level) -> Array:
        """Each node's int32 label."""
        first = self._from_scratch(graph)
        is_faint = first[1] < _FAINT
        edges, most = (
            (_EDGES_IF_FAINT, _MOST_IF_FAINT) if is_faint else (_EDGES_FOR_STARTS, _MOST_STARTS)
        )
        more = min(edges // (graph.links.indices.size + 1), most - 1)
        return max([first, *(self._from_scratch(graph) for _ in range(more))], key=lambda t: t[1])[
            0
        ]
