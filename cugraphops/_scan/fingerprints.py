"""What tells a finding from others, and stays the same when ids and lines change."""

import hashlib
import json
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from .._base.text import read_text
from .attributes import Attributes
from .search import Found

VERSION = 1
#: SARIF's name for a result's fingerprint, and our property for those of a sink's other findings.
KEY, FOLDED = f"cugraphops/v{VERSION}", "foldedFingerprints"


def fingerprints(found: Found, attributes: Attributes) -> np.ndarray:
    """Of the rule, the two ends, and which one it is, by line, of the findings that share those."""

    @cache
    def identity(node: int) -> str:
        name, file, function = (attributes.of(role, node) for role in ("name", "file", "function"))
        own = str(attributes.ids[node])
        if name is None and (
            not own.lstrip("-").isdecimal() or (file is None and function is None)
        ):
            name = own
        return json.dumps([file and file.replace("\\", "/").removeprefix("./"), function, name])

    sources, sinks = found.source.tolist(), found.sink.tolist()
    lines = ([attributes.of("line", node) or 0 for node in ends] for ends in (sinks, sources))
    rule, seen, result = json.dumps(found.rule.id), Counter[str](), np.empty(len(sinks), object)
    for row in np.lexsort((sinks, sources, *lines)).tolist():
        seen[key := f"{rule} {identity(sources[row])} {identity(sinks[row])}"] += 1
        result[row] = hashlib.sha256(f"{key} {seen[key]}".encode()).hexdigest()[:32]
    return result


def read_baseline(path: Path) -> set[str]:
    """The fingerprints in a SARIF file of ours."""
    text, known, versions = read_text(path), set[Any](), set[str]()
    try:
        runs = json.loads(text)["runs"]
        first, *others = (run for run in runs if run["tool"]["driver"]["name"] == "cugraphops")
        for result in (result for run in (first, *others) for result in run["results"]):
            marks = result["partialFingerprints"]
            known.update([marks.get(KEY), *result.get("properties", {}).get(FOLDED, ())])
            versions.update(key for key in marks if key.startswith("cugraphops/"))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        known.add(None)
    if None in known and (later := sorted(versions - {KEY})):
        cause = f"{path}: its fingerprints are {later[0]!r}, and this release reads {KEY!r}"
        raise ValueError(f"{cause}; upgrade cugraphops")
    if None in known:
        remedy = "write the baseline with -o baseline.sarif, or with to_sarif()"
        raise ValueError(f"{path}: it is not a whole SARIF file of ours; {remedy}")
    return known
