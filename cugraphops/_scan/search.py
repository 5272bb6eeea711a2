"""Running one rule."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from .._analyses.languages.alphabet import require_terminals
from .._analyses.languages.pairs import LanguagePairs
from .._analyses.languages.reachability import language_reachability
from .._analyses.languages.symbols import require_words, warn_of_unused
from .._analyses.many_sources import reachability, require_room_for_findings
from .._analyses.witnesses import witness_paths
from .._arrays.interop import to_host
from .._backends.dispatch import select
from .._base.messages import Option, PythonOnly, advice, message_of
from .._model.graph import Graph, views_of
from . import names
from .attributes import Attributes
from .rule import SELECTIONS, Rule, label_of

PATHS_AT_A_TIME = 1 << 14


@dataclass(frozen=True)
class Found:
    """A rule's findings, in the order of its sources and then of the sinks' numbers."""

    rule: Rule
    source: np.ndarray
    sink: np.ndarray
    depths: Callable[[np.ndarray], np.ndarray]  # Of some rows, which ascend.
    trace: Callable[[np.ndarray, np.ndarray], list[np.ndarray]]

    def paths(self, rows: np.ndarray) -> Iterator[np.ndarray]:
        """Traced as they are asked for, so that millions need neither the memory nor the wait."""
        for done in range(0, rows.size, PATHS_AT_A_TIME):
            some = rows[done : done + PATHS_AT_A_TIME]
            yield from self.trace(self.source[some], self.sink[some])


def _picked(rule: Rule, key: str, attributes: Attributes, ignore_missing: bool) -> np.ndarray:
    words, label, ids = list(getattr(rule, key)), label_of(rule, key), attributes.ids
    if rule._origin.folder is not None:
        may_be_empty = ignore_missing or key == "barriers"
        words = names.with_lists(words, label, ids, rule._origin.folder, may_be_empty)
    nodes, label = names.nodes(words, label, ids, ignore_missing), label_of(rule, f"{key}_where")
    for patterns in getattr(rule, f"{key}_where"):
        if not (fitting := attributes.matching(patterns, label)) and not ignore_missing:
            written = " and ".join(repr(f"{column}={glob}") for column, glob in patterns.items())
            remedy = advice("mend it, or pass ignore_missing=True")
            raise ValueError(f"{label}: no node of the graph has {written}; " + remedy)
        nodes += fitting
    return np.array(list(dict.fromkeys(nodes)), np.int32)


class Search:
    """Making one checks the rule against the graph, so that no mistake waits for a long run."""

    def __init__(
        self, rule: Rule, graph: Graph, attributes: Attributes, ignore_missing: bool
    ) -> None:
        self._rule, self._graph = rule, graph.T if rule.reverse else graph
        if rule.match_calls and views_of(graph).stored.call_sites is None:
            options = Option("call_site") + ", " + Option("call_kind") + " and "
            remedy = "read or convert the edge table with " + options + Option("return_kind")
            cause = f"{label_of(rule, 'match_calls')} needs call sites; "
            raise ValueError(cause + remedy + PythonOnly(", or build it with call_sites="))
        picked = (_picked(rule, key, attributes, ignore_missing) for key in SELECTIONS)
        self._sources, self._sinks, barriers = picked
        self._barriers = barriers if barriers.size else None
        try:
            if rule.grammar is not None:
                require_terminals(rule.grammar._parsed, graph, ignore_missing)
                require_words(rule.grammar._parsed)
                warn_of_unused(rule.grammar._parsed)
        except ValueError as error:
            raise ValueError(rule._origin.labels.get("grammar", "") + message_of(error)) from None
        label = label_of(rule, "allow")
        self._allow = rule.allow and names.kinds(rule.allow, label, graph, ignore_missing)

    def _by_hops(self, progress: bool) -> Found:
        rule, graph, sources = self._rule, self._graph, self._sources
        options: dict[str, Any] = {"allow": self._allow, "barriers": self._barriers}
        # A bar advances once a batch, so a single batch gets none.
        bar = progress and sources.size > views_of(graph).backend.batch_sources
        found = reachability(
            graph,
            sources,
            self._sinks,
            max_depth=rule.max_depth,
            match_calls=rule.match_calls,
            progress=bar,
            **options,
        )
        place, sink, depth = map(to_host, (found.source_index, found.sink, found.depth))
        if rule.include_self:
            own = np.flatnonzero(np.isin(sources, self._sinks))
            place, sink = np.append(place, own), np.append(sink, sources[own])
            order = np.lexsort((sink, place))
            place, sink, depth = place[order], sink[order], np.pad(depth, (0, own.size))[order]

        def trace(starts: np.ndarray, ends: np.ndarray) -> list[np.ndarray]:
            return witness_paths(graph, starts, ends, match_calls=rule.match_calls, **options)

        return Found(rule, sources[place], sink, depth.take, trace)

    def _by_language(self, progress: bool) -> Found:
        rule, sources = self._rule, self._sources
        assert rule.grammar is not None
        pairs = language_reachability(
            self._graph,
            rule.grammar,
            sources=sources,
            sinks=self._sinks,
            barriers=self._barriers,
            ignore_missing=True,  # That is checked.
            progress=progress,
        )
        require_room_for_findings(select("numpy"), pairs.count())
        rows = [pairs[source] for source in sources.tolist()]
        source, sink = sources.repeat([row.size for row in rows]), np.hstack([sources[:0], *rows])
        if not rule.include_self:
            source, sink = source[source != sink], sink[source != sink]

        def depths(rows: np.ndarray) -> np.ndarray:
            runs = np.split(rows, np.flatnonzero(np.diff(source[rows], prepend=-1)))[1:]
            measure = cast(LanguagePairs, pairs._pairs).lengths
            lengths = (each for run in runs for each in measure(source[run[0]], sink[run]))
            return np.fromiter((min(each, sys.maxsize) for each in lengths), np.int64)

        def trace(starts: np.ndarray, ends: np.ndarray) -> list[np.ndarray]:
            return [nodes for nodes, _ in map(pairs.path, starts.tolist(), ends.tolist())]

        return Found(rule, source, sink, depths, trace)

    def run(self, progress: bool) -> Found:
        return (self._by_hops if self._rule.grammar is None else self._by_language)(progress)
