"""`scan`: running rules, and sifting their findings."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .._arrays import checks
from .._model.graph import as_graph
from . import names, sarif
from .attributes import SHOWN, Attributes
from .fingerprints import fingerprints, read_baseline
from .rule import Rule, label_of
from .search import Found, Search


class _Sifted(NamedTuple):
    found: Found  # All of them, which their fingerprints depend on.
    marks: Callable[[], np.ndarray]
    is_new: np.ndarray
    rows: np.ndarray  # Those that are reported.
    is_folded: bool  # Whether each stands for all the new findings of its sink.


def _sifted(
    found: Found, attributes: Attributes, baseline: set[str], one_per_sink: bool
) -> _Sifted:
    marks = cache(lambda: fingerprints(found, attributes))
    is_new = np.ones(found.sink.size, np.bool_)
    if baseline:
        is_new[:] = [mark not in baseline for mark in marks()]
    rows = np.flatnonzero(is_new)
    if one_per_sink:
        rows = rows[np.argsort(found.depths(rows), kind="stable")]
        rows = np.sort(rows[np.unique(found.sink[rows], return_index=True)[1]])
    return _Sifted(found, marks, is_new, rows, one_per_sink)


class Scan:
    """The findings that `scan` reports, by rule, then in the order of its sources, then by sink.

    `len()` gives their number, so a scan with no findings is false.

    Examples
    --------
    >>> found = cgo.scan(cgo.Graph.from_edges(["a"], ["b"]), cgo.Rule("flow", "a", "b"))
    >>> len(found), found.columns()["message"].tolist()
    (1, ['a reaches b'])
    """

    __module__ = "cugraphops"

    _parts: list[_Sifted]
    _attributes: Attributes
    _total: int

    def __init__(self) -> None:
        raise TypeError("a Scan comes from scan")

    def __len__(self) -> int:
        return sum(part.rows.size for part in self._parts)

    @property
    def total(self) -> int:
        """The number of findings before `max_findings` cut them."""
        return self._total

    def _reported(self) -> list[tuple[Found, np.ndarray]]:
        return [(part.found, part.rows) for part in self._parts]

    def _columns(self, with_rules: bool) -> dict[str, np.ndarray]:
        parts, attributes = self._reported(), self._attributes
        source, sink, depth = np.hstack([[f.source[r], f.sink[r], f.depths(r)] for f, r in parts])
        table = {"source": attributes.ids[source], "sink": attributes.ids[sink], "depth": depth}
        for end, nodes in ("source", source), ("sink", sink):
            known = (role for role in SHOWN if role in attributes.known)
            table |= {f"{end}_{role}": attributes.known[role][nodes] for role in known}
        if not with_rules:
            return table
        rules = [found.rule for found, rows in parts for _ in range(rows.size)]
        ends = ([sarif.name_of(v, attributes) for v in nodes.tolist()] for nodes in (source, sink))
        first = {"rule": [r.id for r in rules], "severity": [r.severity for r in rules]}
        last = {"message": np.array(list(map(sarif.message, rules, *ends)), object)}
        return {title: np.array(cells, object) for title, cells in first.items()} | table | last

    def columns(self) -> dict[str, np.ndarray]:
        """Return the findings as the columns of a table, such as a DataFrame takes.

        Returns
        -------
        dict of str to numpy.ndarray
            `rule`, `severity`, the ids `source` and `sink`, `depth` and `message`. Where the nodes
            have them, `source_name`, `source_file` and `source_line` too, and the sink's.

        Examples
        --------
        >>> found = cgo.scan(cgo.Graph.from_edges(["a"], ["b"]), cgo.Rule("flow", "a", "b"))
        >>> list(found.columns())
        ['rule', 'severity', 'source', 'sink', 'depth', 'message']
        """
        return self._columns(with_rules=True)

    def paths(self) -> Iterator[list[Any]]:
        """Trace the path of each finding.

        Yields
        ------
        list
            The ids of a path's nodes, from the source to the sink.

        Examples
        --------
        >>> list(cgo.scan(cgo.Graph.from_edges(["a"], ["b"]), cgo.Rule("flow", "a", "b")).paths())
        [['a', 'b']]
        """
        ids = self._attributes.ids
        return (ids[path].tolist() for f, rows in self._reported() for path in f.paths(rows))

    def _results(self) -> Iterator[sarif.Result]:
        for found, marked, is_new, rows, is_folded in self._parts:
            marks, by_sink = marked(), defaultdict(list)
            # Without these, the next run would take a sink's second source for new.
            for row in np.flatnonzero(is_new & is_folded).tolist():
                by_sink[found.sink[row]].append(marks[row])
            for row, depth, path in zip(
                rows, found.depths(rows).tolist(), found.paths(rows), strict=True
            ):
                folded = [mark for mark in by_sink[found.sink[row]] if mark != marks[row]]
                yield sarif.Result(found.rule, path.tolist(), depth, marks[row], folded)

    def _notice(self) -> str:
        cut = f"only the first {len(self):,} of {self.total:,} findings are reported"
        return cut if len(self) < self.total else ""

    def _sarif_lines(self) -> Iterator[str]:
        rules = [part.found.rule for part in self._parts]
        return sarif.lines(rules, self._results(), self._attributes, self._notice())

    def to_sarif(self) -> str:
        """Return the findings as SARIF 2.1.0, with a code flow and a fingerprint for each.

        Returns
        -------
        str
            The text of a `.sarif` file, which can be a later scan's `baseline`.

        Examples
        --------
        >>> import json
        >>> found = cgo.scan(cgo.Graph.from_edges(["a"], ["b"]), cgo.Rule("flow", "a", "b"))
        >>> json.loads(found.to_sarif())["runs"][0]["results"][0]["message"]
        {'text': 'a reaches b'}
        """
        return "".join(f"{line}\n" for line in self._sarif_lines())

    def __repr__(self) -> str:
        return f"<Scan of {len(self)} findings>"


def _as_list(rules: Any) -> list[Rule]:
    listed = list(rules) if isinstance(rules, list | tuple | Iterator) else [rules]
    if not listed or not all(isinstance(rule, Rule) for rule in listed):
        raise TypeError(
            "rules holds no Rule, or something else; pass Rule(...) or read_rules(path)"
        )
    counts = Counter(rule.id for rule in listed)
    for rule in (rule for rule in listed[::-1] if counts[rule.id] > 1):
        raise ValueError(f"{label_of(rule, 'id')} is that of an earlier rule; give each its own")
    return listed


def scan(
    graph: Any,
    rules: Any,
    *,
    nodes: Any = None,
    baseline: str | os.PathLike[str] | None = None,
    one_per_sink: bool = False,
    max_findings: int | None = None,
    ignore_missing: bool = False,
    progress: bool = False,
) -> Scan:
    """Find which sources reach which sinks under each rule, as `cugraphops reach` does.

    Parameters
    ----------
    graph : Graph or matrix
        The graph. Its `names` are the nodes' ids.
    rules : Rule or list of Rule
        The queries, as from `read_rules`.
    nodes : path, DataFrame or dict of columns, optional
        The nodes' attributes. The ids are the column `id`, or else the first. The columns `name`,
        `file`, `line` and `function` describe findings, and any column can pick nodes.
    baseline : str or os.PathLike, optional
        The SARIF file of an earlier scan, whose findings are left out.
    one_per_sink : bool, default False
        Whether to keep, of a rule's remaining findings, only the nearest source of each sink.
    max_findings : int, optional
        The most findings to keep after that.
    ignore_missing : bool, default False
        Whether an id or a kind that the graph lacks, or a pattern that fits no node, may pass.
    progress : bool, default False
        Whether to show a bar on standard error.

    Returns
    -------
    Scan
        The findings, as columns, as paths or as SARIF.

    Raises
    ------
    ValueError
        If a rule names what the graph lacks, or if the table or the baseline is malformed.
    OSError
        If a file cannot be opened.
    MemoryError
        If the findings do not fit in memory.

    Examples
    --------
    >>> g = cgo.Graph.from_edges([0, 1], [1, 2])
    >>> nodes = {"id": [0, 2], "name": ["input", "eval"], "file": ["a.py", "b.py"], "line": [3, 9]}
    >>> rule = cgo.Rule("eval", sources_where="name=input", sinks_where="name=eval")
    >>> found = cgo.scan(g, rule, nodes=nodes).columns()
    >>> found["message"].tolist(), found["sink_line"].tolist()
    (['input reaches eval'], [9])
    """
    graph, listed, room = (
        as_graph(graph),
        _as_list(rules),
        checks.optional_count(max_findings, "max_findings"),
    )
    checks.flag(one_per_sink, "one_per_sink"), checks.flag(ignore_missing, "ignore_missing")
    known = set() if baseline is None else read_baseline(Path(baseline))
    attributes = Attributes(names.node_ids(graph), nodes)
    searches = [Search(rule, graph, attributes, ignore_missing) for rule in listed]
    result = Scan.__new__(Scan)
    result._parts, result._attributes, result._total = [], attributes, 0
    for search in searches:
        part = _sifted(search.run(progress), attributes, known, one_per_sink)
        left = None if room is None else max(0, room - result._total)
        result._parts.append(part._replace(rows=part.rows[:left]))
        result._total += part.rows.size
    return result
