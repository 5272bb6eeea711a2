"""`reach` and `closure`: the commands whose rows are pairs of nodes."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from os.path import expanduser
from pathlib import Path
from typing import Any

import numpy as np

import cugraphops as cgo

from .._base.text import printable
from .._scan import names
from .._scan.rule import SELECTIONS, SWITCHES, Origin, written_at
from .._scan.rules_file import KEYS, rules_in
from .._scan.search import PATHS_AT_A_TIME
from . import destination
from .arguments import Options
from .commands import read
from .formats import FORMATS, Report
from .reading_flags import flag_of
from .terminal import is_watched, say, stage

_PAIRS_AT_A_TIME = 1 << 16
_NODES = [f"{key}{suffix}" for key in SELECTIONS for suffix in ("", "_where")]


def _grammar(options: Options) -> cgo.Grammar | None:
    if options.regex is not None:
        return cgo.Grammar.from_regex(options.regex)
    return options.grammar and cgo.read_grammar(options.grammar)


def _rules(options: Options) -> list[cgo.Rule]:
    given: dict[str, Any] = {key: vars(options)[key] for key in (*_NODES, "allow", "max_depth")}
    given |= {key: vars(options)[key] or None for key in SWITCHES} | {"grammar": _grammar(options)}
    given = {key: value for key, value in given.items() if value is not None}
    if options.rules is None:
        for key in ("sources", "sinks"):
            if key not in given and f"{key}_where" not in given:
                wanted = f"--{key}, --{key}-where or --rules"
                raise ValueError(f"{wanted} is required; see cugraphops reach --help")
        labels = {key: flag_of(key) for key in KEYS if key != "grammar"}
        return [written_at(Origin(labels, Path()), cgo.Rule("reach", **given))]
    for key in (key for key in _NODES if key in given):
        raise ValueError(f"{flag_of(key)} does not go with --rules; write it in each rule")
    rules, files = rules_in(options.rules, given)
    words = (word for rule in rules for key in SELECTIONS for word in getattr(rule, key))
    files += [
        Path(expanduser(options.rules)).parent / word[1:] for word in words if word.startswith("@")
    ]
    if options.output:
        destination.check(options.output, files)
    return rules


def _paths(found: cgo.Scan) -> Iterator[list[Any]]:
    """The clock must be gone before any are printed."""
    paths = found.paths()
    for done in range(0, len(found), PATHS_AT_A_TIME):
        with stage(f"Tracing paths, {done:,} of {len(found):,} done"):
            some = list(islice(paths, PATHS_AT_A_TIME))
        yield from some


def reach(options: Options) -> int:
    rules, (graph, _) = _rules(options), read(options)
    keys = ("nodes", "baseline", "one_per_sink", "max_findings", "ignore_missing")
    with stage("Searching"):
        found = cgo.scan(graph, rules, progress=is_watched(), **{k: vars(options)[k] for k in keys})
    if options.output_format == "sarif":
        lines = found._sarif_lines()
    else:
        paths = _paths(found) if options.paths or options.output_format == "dot" else None
        report = Report(found._columns(with_rules=options.rules is not None), paths)
        lines = FORMATS[options.output_format](report)
    destination.write(lines, options.output)
    if notice := found._notice():
        say(f"warning: {notice}; raise --max-findings for the rest")
    return int(options.fail_on_findings and found.total > 0)


def _listed(pairs: cgo.Relation, ids: np.ndarray, name: str) -> Iterator[str]:
    """A batch at a time, so a table's width is that of the longest id."""
    width = max((len(printable(str(each))) for each in ids.tolist()), default=0)
    batches: Iterable[Any] = pairs.batches(_PAIRS_AT_A_TIME)
    for number, (sources, targets) in enumerate(chain([np.empty((2, 0), int)], batches)):
        report = Report({"source": ids[sources], "target": ids[targets]}, least_width=width)
        yield from islice(FORMATS[name](report), int(number > 0 and name != "jsonl"), None)


def closure(options: Options) -> int:
    if (grammar := _grammar(options)) is not None and options.allow:
        raise ValueError("--allow does not go with a grammar or a regex; leave it out")
    (graph, _), missing = read(options), options.ignore_missing
    if grammar is None:
        allow = options.allow and names.kinds(options.allow, "--allow", graph, missing)
        pairs = cgo.transitive_closure(graph, allow=allow, progress=is_watched())
    else:
        pairs = cgo.language_reachability(
            graph, grammar, ignore_missing=missing, progress=is_watched()
        )
    ids, name = names.node_ids(graph), options.output_format
    destination.write(
        [str(pairs.count())] if options.count else _listed(pairs, ids, name), options.output
    )
    return 0
