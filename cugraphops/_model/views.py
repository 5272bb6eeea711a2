"""The one model of a graph: its stored rows, and the forms that algorithms ask for."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar

import numpy as np

from .._arrays import floats
from .._backends.backend import Backend
from .._base.cache import Cache
from .._base.records import Array, Csr, Edges
from .._engines.csr.building import both_ways, merged, transposed, without_loops
from .._engines.csr.sorting import transpose

V = TypeVar("V")

#: What becomes of parallel edges: the lightest, their sum, or for None, all of them as they are.
Merge = Literal["min", "sum"] | None


@dataclass(frozen=True, eq=False)
class Views:
    """Each view is built on first use and cached, until the backend needs its memory.

    Ask for views, and use them, only within `activate()`.
    """

    stored: Csr
    backend: Backend
    weighted_cache: Cache
    structure_cache: Cache  # What no weight bears on, so that `with_weights` shares it.
    symmetric: bool = False  # Whether `stored` is known to hold each edge's reverse.
    on_device: bool = False  # Whether it was built from GPU data, so that results stay there.
    reversed: bool = False  # The transpose shares all the rest, and reads `stored` backwards.
    is_automatic: bool = False  # Whether "auto" chose the backend, and so may leave it for SciPy.
    kept: Cache = field(default_factory=Cache)  # Never dropped: small facts, locks and leases.

    @classmethod
    def of(
        cls, stored: Csr, backend: Backend, symmetric: bool = False, on_device: bool = False
    ) -> Views:
        backend.synchronize()
        caches = Cache(backend, stored), Cache(backend, stored)
        return cls(stored, backend, *caches, symmetric, on_device)

    @property
    def T(self) -> Views:
        return replace(self, reversed=not self.reversed)

    @property
    def as_stored(self) -> Views:
        return self.T if self.reversed else self

    def with_weights(self, weights: Array | None, on_device: bool) -> Views:
        """`weights` are in the order of the stored edges."""
        if self.symmetric:  # The new weights need not be, but the edges still are their reverse.
            self.structure_cache.get("reverse", lambda: replace(self.stored, weights=None))
        other = Views.of(replace(self.stored, weights=weights), self.backend, False, on_device)
        other = replace(other, reversed=self.reversed, is_automatic=self.is_automatic)
        return replace(other, structure_cache=self.structure_cache)

    def activate(self) -> _Use:
        """A context for work on the backend, in which no view can be dropped."""
        return _Use(self)

    def cached(self, name: Hashable, build: Callable[[], V]) -> V:
        """A view of the caller's own."""
        return self.weighted_cache.get((name, self.reversed), build, self.backend.synchronize)

    def edges(self) -> Edges:
        """For searches. The reverse is lean: it has the kinds but no weights, in any order."""
        stored, backend, cache = self.stored, self.backend, self.structure_cache

        def reverse() -> Csr:
            if self.symmetric:
                return stored
            return cache.get("reverse", lambda: transpose(backend, stored), backend.synchronize)

        return Edges(stored, reverse).backwards() if self.reversed else Edges(stored, reverse)

    def rows(
        self,
        *,
        weighted: bool = False,
        reverse: bool = False,
        loops: bool = True,
        merge: Merge = None,
        symmetric: bool = False,
    ) -> Csr:
        """The out-edges, or with `reverse` the in-edges, in the same order on every run.

        If `weighted`, they have float64 weights, or None where the graph has none. Merged rows
        ascend. If `symmetric`, each such row is followed by the edges that lead to its node.
        """
        stored, backend = self.stored, self.backend
        weighted = weighted and stored.weights is not None
        symmetric, backwards = symmetric and not self.symmetric, reverse != self.reversed

        def build() -> Csr:
            if symmetric:
                rows = self.rows(weighted=weighted, reverse=reverse, loops=loops, merge=merge)
                return both_ways(rows, backend)
            weights = floats.cast(stored.weights, np.float64) if weighted else None
            rows = Csr(stored.indptr, stored.indices, stored.n_columns, weights)
            rows = transposed(rows, backend) if backwards else rows
            rows = rows if loops else without_loops(rows, backend)
            return merged(rows, backend, summed=merge == "sum") if merge else rows

        key = weighted, backwards, loops, merge, symmetric
        return self.weighted_cache.get(key, build, backend.synchronize)

    def degrees(self, *, reverse: bool = False) -> Array:
        """Each node's number of out-edges, or with `reverse` of in-edges."""
        xp, edges = self.backend.xp, self.edges()
        return self.cached(
            ("degrees", reverse),
            lambda: xp.diff((edges.incoming() if reverse else edges.outgoing).indptr),
        )


class _Use:
    """Not a generator, whose frame would keep the graph in a cycle with any error."""

    def __init__(self, views: Views) -> None:
        self._views, self._activation = views, views.backend.activate()

    def __enter__(self) -> Backend:
        self._activation.__enter__()
        self._views.weighted_cache.users.append(None)
        self._views.structure_cache.users.append(None)
        return self._views.backend

    def __exit__(self, *error: Any) -> None:
        self._views.weighted_cache.users.pop()
        self._views.structure_cache.users.pop()
        self._activation.__exit__(*error)
