"""`Rule`: one named query."""

import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .._analyses.languages.grammar import Grammar
from .._arrays import checks
from .._base.messages import Option

SEVERITIES = ("error", "warning", "note")
SELECTIONS = ("sources", "sinks", "barriers")
SWITCHES = ("match_calls", "reverse", "include_self")


class Origin(NamedTuple):
    """Where a rule was written, if that was not in Python."""

    labels: Mapping[str, str] = {}  # How messages name each of its keys.
    folder: Path | None = None  # Of the files that `@list` names.


def _listed(value: Any) -> list[Any]:
    is_one = isinstance(value, str | Mapping) or not isinstance(value, Iterable)
    return [value] if is_one else value.tolist() if isinstance(value, np.ndarray) else list(value)


@dataclass(frozen=True, eq=False)
class Rule:
    """A named query for `scan`. It picks nodes by their ids and attributes, and not by number.

    Attributes
    ----------
    id : str
        The rule's name. It is a part of each fingerprint, so a baseline needs it to stay the same.
    sources, sinks, barriers : id or list of ids
        Nodes, by their `names` in the graph. Barriers are reached but never left.
    sources_where, sinks_where, barriers_where : str, dict, or a list of those
        Further nodes, by an attribute: `"name=request.*"`, with `*`, `?` and `[]` as in a shell.
        A dict such as `{"name": "eval", "file": "web/*"}` picks those that fit all its patterns.
    message : str, optional
        What a finding means. `{source}` and `{sink}` stand for the nodes' names.
    severity : {"error", "warning", "note"}, default "warning"
        The findings' level.
    allow : str or list of str, optional
        The edge kinds that pass. By default all do.
    max_depth : int, optional
        The most hops, inclusive.
    match_calls : bool, default False
        Whether a call may return only to its own site.
    grammar : Grammar, optional
        The language that a path must spell. It goes with none of the three above.
    reverse : bool, default False
        Whether to search against the edges.
    include_self : bool, default False
        Whether a source that is a sink finds itself.

    Examples
    --------
    >>> g = cgo.Graph.from_edges(["request.name", "page"], ["page", "eval"])
    >>> rule = cgo.Rule("code-injection", sources_where="id=request.*", sinks="eval")
    >>> list(cgo.scan(g, rule).paths())
    [['request.name', 'page', 'eval']]
    """

    __module__ = "cugraphops"

    id: str
    sources: Any = ()
    sinks: Any = ()
    _: KW_ONLY
    barriers: Any = ()
    sources_where: Any = ()
    sinks_where: Any = ()
    barriers_where: Any = ()
    message: str | None = None
    severity: str = "warning"
    allow: Any = None
    max_depth: int | None = None
    match_calls: bool = False
    grammar: Grammar | None = None
    reverse: bool = False
    include_self: bool = False
    _origin: Origin = field(default=Origin(), init=False, repr=False)

    def __post_init__(self) -> None:
        settled = vars(self)
        for key in ("id", "message"):
            if (key == "id" or settled[key] is not None) and not (
                isinstance(settled[key], str) and settled[key].strip()
            ):
                _refuse(key, settled[key], "some text")
        if self.severity not in SEVERITIES:
            _refuse("severity", self.severity, f"one of {list(SEVERITIES)}")
        for key in SELECTIONS:
            settled[key] = tuple(_ids(key, settled[key]))
            where = f"{key}_where"
            settled[where] = tuple(_patterns(where, each) for each in _listed(settled[where]))
            if key != "barriers" and not settled[key] and not settled[where]:
                raise ValueError(Option(key) + " is missing; give it, or " + Option(where))
        for key in SWITCHES:
            if not isinstance(settled[key], bool | np.bool_):
                _refuse(key, settled[key], "true or false")
        self._check_search()

    def _check_search(self) -> None:
        if self.allow is not None:
            vars(self)["allow"] = allow = tuple(_listed(self.allow))
            if not allow or not all(isinstance(kind, str) for kind in allow):
                _refuse("allow", list(allow), "the names of kinds")
        if self.max_depth is not None and (
            not checks.is_integer(self.max_depth) or self.max_depth < 0
        ):
            _refuse("max_depth", self.max_depth, "a whole number of 0 or more")
        if not isinstance(self.grammar, Grammar | None):
            _refuse("grammar", self.grammar, "a Grammar")
        others = {"allow": self.allow, "max_depth": self.max_depth is not None}
        for key, is_given in (others | {"match_calls": self.match_calls}).items():
            if is_given and self.grammar is not None:
                remedy = "leave it out, and let the language say which paths count"
                raise ValueError(Option(key) + f" does not go with a grammar or a regex; {remedy}")


def _refuse(key: str, value: Any, wanted: str) -> None:
    raise ValueError(Option(key) + f" is {reprlib.repr(value)}; give {wanted}")


def _ids(key: str, given: Any) -> list[str]:
    ids = [] if given is None else _listed(given)
    if any(isinstance(each, bool | list | Mapping) for each in ids):
        _refuse(key, given, "an id or a list of ids")
    return sorted(map(str, ids)) if isinstance(given, set | frozenset) else list(map(str, ids))


def _patterns(key: str, given: Any) -> dict[str, str]:
    if isinstance(given, str) and "=" in given.lstrip("="):
        column, _, glob = given.partition("=")
        return {column.strip(): glob.strip()}
    if not isinstance(given, Mapping) or not given or {*map(type, given.values())} - {str, int}:
        _refuse(key, given, "a column and a pattern, as in 'name=request.*'")
    return {str(column): str(glob) for column, glob in given.items()}


def written_at(origin: Origin, rule: Rule) -> Rule:
    vars(rule)["_origin"] = origin
    return rule


def label_of(rule: Rule, key: str) -> str:
    return rule._origin.labels.get(key) or f"{key} of the rule {rule.id!r}"
