"""Which calls and returns may match: those of one site that enter and leave the same region."""

from typing import NamedTuple

import numpy as np

from ..._backends.backend import Backend
from ..._base.records import Array, Rules
from ..._engines.bfs.search import closure
from ..._engines.components.weak import weak_components
from ..._engines.csr.building import from_entries
from ..._engines.csr.sorting import edges_of
from ..subgraphs import leads_to

_BYTES_PER_PAIR = 96  # Of a call and a return, while they are sorted.
_MANY_PAIRS = 16  # For each call or return. With fewer, finer regions do not repay their searches.


class Links(NamedTuple):
    """Edges in no order, with the unsigned numbers of their call sites."""

    tails: Array
    heads: Array
    sites: Array

    def take(self, which: Array) -> "Links":
        return Links(*(field[which] for field in self))


def _regions(n: int, plain: Links, calls: Links, returns: Links, backend: Backend) -> Array:
    """A label for each node that `plain` and all summaries keep: roughly, its function."""
    xp = backend.xp
    sites = xp.concatenate([calls.sites, returns.sites])
    order = xp.argsort(sites, kind="stable")
    callers, sites = xp.concatenate([calls.tails, returns.heads])[order], sites[order]
    tails = xp.concatenate([plain.tails, callers])
    heads = xp.concatenate([plain.heads, callers[xp.searchsorted(sites, sites)]])
    return weak_components(backend, from_entries(tails, heads, (n, n), backend))


def _useful_edges(n: int, plain: Links, calls: Links, returns: Links, backend: Backend) -> Links:
    """The plain edges on a path from where a call or return arrives to where one leaves."""
    xp, rows = backend.xp, from_entries(plain.tails, plain.heads, (n, n), backend)
    edges = edges_of(rows, backend)
    after = closure(backend, edges, xp.concatenate([calls.heads, returns.heads]), Rules())
    before = leads_to(xp.concatenate([calls.tails, returns.tails]), edges, Rules(), backend)
    return plain.take(xp.flatnonzero(after[plain.tails] & before[plain.heads]))


class _Pairing:
    """Each call with each return to its site from the region that it enters."""

    def __init__(self, calls: Links, returns: Links, regions: Array, backend: Backend) -> None:
        xp = backend.xp
        self._calls, self._returns, self._backend, self.regions = calls, returns, backend, regions
        entered = calls.sites.astype(np.int64) << 32 | regions[calls.heads]
        left = returns.sites.astype(np.int64) << 32 | regions[returns.tails]
        self._order = xp.argsort(left, kind="stable")
        left = left[self._order]
        self._ends = xp.searchsorted(left, entered, side="right")
        self._through = xp.cumsum(self._ends - xp.searchsorted(left, entered))
        self.count = int(self._through[-1]) if entered.size else 0

    def side_by_side(self) -> tuple[Links, Links]:
        backend, what = self._backend, f"matching {self.count:,} pairs of a call and a return"
        backend.require(_BYTES_PER_PAIR * self.count, what, "give each call site its own number")
        pairs = backend.xp.arange(self.count)
        call = backend.xp.searchsorted(self._through, pairs, side="right")
        places = (self._ends - self._through)[call] + pairs
        return self._calls.take(call), self._returns.take(self._order[places])


def find_pairs(
    n: int, plain: Links, calls: Links, returns: Links, backend: Backend
) -> tuple[Links, Links, Array]:
    """The calls and the returns that may match, side by side, and the regions."""

    def joined_by(edges: Links) -> _Pairing:
        return _Pairing(calls, returns, _regions(n, edges, calls, returns, backend), backend)

    pairing = joined_by(plain)
    # A node that all the callees of a site share would pair each entry with every exit.
    if pairing.count > _MANY_PAIRS * (calls.sites.size + returns.sites.size):
        pairing = joined_by(_useful_edges(n, plain, calls, returns, backend))
    return *pairing.side_by_side(), pairing.regions
