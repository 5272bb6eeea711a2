"""A graph whose paths are the realisable ones of another, so that the plain searches serve.

It has two copies of the nodes. Free returns are allowed in the first, and a call that stays open
leads into the second, which no return leaves. Both have the plain and the summary edges.
"""

from functools import cached_property

import numpy as np

from ..._arrays import checks
from ..._arrays.interop import namespace
from ..._arrays.reductions import all_set
from ..._base.records import Array, Rules
from ..._engines.csr.building import from_entries
from ..._engines.csr.rows import entry_rows
from ..._engines.csr.sorting import edges_of
from ..._model.views import Views
from .pairing import Links
from .summaries import find_hops
from .unpacking import Unpacker


def passing_links(views: Views, rules: Rules) -> tuple[Links, Links, Links]:
    """The plain, call and return edges that the rules let through."""
    xp, stored = views.backend.xp, views.stored
    sites: Array = stored.call_sites
    tails, heads = entry_rows(views.backend, stored), stored.indices
    if views.reversed:
        tails, heads, sites = heads, tails, -sites
    passes = xp.ones(heads.size, np.bool_) if rules.barriers is None else ~rules.barriers[tails]
    if rules.allow is not None and stored.kinds is not None:
        passes &= stored.kinds & np.uint32(rules.allow) != 0
    links = Links(tails, heads, abs(sites))
    plain, calls, returns = (
        links.take(xp.flatnonzero(passes & chosen)) for chosen in (sites == 0, sites > 0, sites < 0)
    )
    return plain, calls, returns


class Realisable:
    """`edges` are those of the two copies, and need no rule but `max_depth`."""

    def __init__(self, views: Views, rules: Rules) -> None:
        backend, xp, n = views.backend, views.backend.xp, views.stored.n_rows
        checks.dimension(2 * n, "twice the number of nodes, which match_calls searches,")
        self._n, self._backend, self._allow = n, backend, rules.allow
        self._barriers = None if rules.barriers is None else rules.barriers.copy()
        plain, calls, returns = passing_links(views, rules)
        hops = self._hops = find_hops(n, plain, calls, returns, backend)
        tails = [hops.tails, returns.tails, calls.tails, hops.tails + n, calls.tails + n]
        heads = [hops.heads, returns.heads, calls.heads + n, hops.heads + n, calls.heads + n]
        ends = xp.concatenate(tails), xp.concatenate(heads)
        self.edges = edges_of(from_entries(*ends, (2 * n, 2 * n), backend), backend)
        backend.synchronize()

    def follows(self, rules: Rules) -> bool:
        if self._barriers is None or rules.barriers is None:
            return self._barriers is rules.barriers and self._allow == rules.allow
        return self._allow == rules.allow and all_set(self._barriers == rules.barriers)

    def both_copies(self, nodes: Array) -> Array:
        return namespace(nodes).concatenate([nodes, nodes + self._n])

    def first_copy(self, nodes: Array) -> Array:
        return nodes % self._n

    def nearer_copy(self, depths: Array) -> Array:
        """Fold depths whose last axis has first copies and then second ones."""
        half, unsigned = depths.shape[-1] // 2, depths.view(np.uint32)  # So that -1 is the largest.
        return self._backend.xp.minimum(unsigned[..., :half], unsigned[..., half:]).view(np.int32)

    @cached_property
    def unpacker(self) -> Unpacker:
        return Unpacker(self._n, self._hops, self._backend)


class _Latest:
    graph: Realisable | None = None


def read_match_calls(views: Views, match_calls: bool) -> bool:
    if checks.flag(match_calls, "match_calls") and views.stored.call_sites is None:
        raise ValueError(
            "match_calls is True, but the graph has no call sites; build it with call_sites=, or "
            "read it with call_site=, call_kind= and return_kind="
        )
    return bool(match_calls)


def latest_realisable(views: Views, rules: Rules) -> Realisable:
    """The graph keeps the latest, because a search for findings is followed by one for paths."""
    latest = views.cached("calls", _Latest)
    if (kept := latest.graph) is None or not kept.follows(rules):
        kept = latest.graph = Realisable(views, rules)
    return kept


def realisable(views: Views, rules: Rules, match_calls: bool) -> Realisable | None:
    return latest_realisable(views, rules) if read_match_calls(views, match_calls) else None
