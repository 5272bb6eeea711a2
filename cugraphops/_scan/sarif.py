"""Findings as SARIF 2.1.0, in which a name can never be more than a name."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import quote

from .. import __version__
from .._base.text import printable
from .attributes import Attributes
from .fingerprints import FOLDED, KEY
from .rule import Rule

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)


class Result(NamedTuple):
    rule: Rule
    path: list[int]
    depth: int
    fingerprint: str
    folded: list[str]


def name_of(node: int, attributes: Attributes) -> str:
    return attributes.of("name", node) or str(attributes.ids[node])


def message(rule: Rule, source: str, sink: str) -> str:
    usual = "{source} is reached from {sink}" if rule.reverse else "{source} reaches {sink}"
    ends = {"{source}": source, "{sink}": sink}
    return re.sub(r"\{source\}|\{sink\}", lambda match: ends[match[0]], rule.message or usual)


def _text(text: str) -> dict[str, str]:
    """SARIF reads brackets as links, and braces as placeholders."""
    escaped = re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text))
    return {"text": escaped.replace("{", "{{").replace("}", "}}")}


def _uri(file: str) -> str:
    """Always a local path, and never a scheme, a host, a query or a fragment."""
    path = file.replace("\\", "/")
    drive = path[:2] if re.match(r"[A-Za-z]:/", path) else ""
    rest = quote(path[len(drive) :], errors="backslashreplace")
    if not drive and not path.startswith("/"):
        return re.sub(r"^(\./+)+", "", rest) or "."
    return f"file:///{drive}{rest if drive else rest.lstrip('/')}"


def _descriptor(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "shortDescription": _text(message(rule, "a source", "a sink")),
        "defaultConfiguration": {"level": rule.severity},
    }


def lines(
    rules: list[Rule], results: Iterable[Result], attributes: Attributes, notice: str
) -> Iterator[str]:
    """A result on each line, so that they stream, and so that two files compare well."""

    @cache
    def location(node: int) -> dict[str, Any]:
        name = name_of(node, attributes)
        found: dict[str, Any] = {"message": _text(name), "logicalLocations": [{"name": name}]}
        if file := attributes.of("file", node):
            found["physicalLocation"] = {"artifactLocation": {"uri": _uri(file)}}
            if line := attributes.of("line", node):
                found["physicalLocation"]["region"] = {"startLine": line}
        return found

    def entry(rule: Rule, path: list[int], depth: int, mark: str, folded: list[str]) -> str:
        ends = (name_of(node, attributes) for node in (path[0], path[-1]))
        flow = {"locations": [{"location": location(node)} for node in path]}
        result = {
            "ruleId": rule.id,
            "level": rule.severity,
            "message": _text(message(rule, *ends)),
            "locations": [location(path[-1])],
            "partialFingerprints": {KEY: mark},
            "codeFlows": [{"threadFlows": [flow]}],
            "properties": {"depth": depth} | ({FOLDED: folded} if folded else {}),
        }
        return json.dumps(result)

    driver = {"name": "cugraphops", "version": __version__, "rules": list(map(_descriptor, rules))}
    notices = [{"level": "warning", "message": _text(notice)}] if notice else []
    invocation = {"executionSuccessful": True, "toolExecutionNotifications": notices}
    run = {"tool": {"driver": driver}, "invocations": [invocation], "results": []}
    empty = json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})
    previous, comma = empty.removesuffix("]}]}"), ""
    for result in results:
        yield previous + comma
        previous, comma = entry(*result), ","
    yield previous
    yield "]}]}"
