"""Reading rules from TOML."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from .._analyses.languages.grammar import Grammar, read_grammar
from .._base.hints import suggestion
from .._base.messages import Option, message_of
from .._base.text import read_text
from .rule import Origin, Rule, written_at

KEYS = [*(field.name for field in fields(Rule) if field.init), "regex"]
_MOST_CHARACTERS = 1 << 24
_HEADING = re.compile(r"\s*\[\[\s*rule\s*\]\]")


def _dashed(key: str) -> str:
    return key.replace("_", "-")


def _places(text: str, path: Path, count: int) -> list[dict[str, str]]:
    """Where each rule's keys are written, or else its heading. tomllib does not say."""
    found: list[dict[str, str]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if _HEADING.match(line):
            found.append({"": f"{path}: line {number}: "})
        elif found and (key := re.match(r"\s*([\w-]+)\s*[=.]", line)):
            found[-1].setdefault(key[1].replace("-", "_"), f"{path}: line {number}: ")
    return found if len(found) == count else [{"": f"{path}: rule {i + 1}: "} for i in range(count)]


def _tables(text: str, path: Path) -> list[dict[str, Any]]:
    try:
        content = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(f"{path}: it is not TOML: {error}; mend it") from None
    tables = content.pop("rule", None)
    if content or not isinstance(tables, list) or {*map(type, tables)} != {dict}:
        cause = f"{next(iter(content))!r} is outside any rule" if content else "it has no rule"
        raise ValueError(f"{path}: {cause}; start each rule with a line [[rule]]")
    return tables


def _settings(table: dict[str, Any], places: dict[str, str], folder: Path) -> dict[str, Any]:
    """With the keys as `Rule` takes them."""
    settings: dict[str, Any] = {"id": None}
    for written, value in table.items():
        place = places.get(key := written.replace("-", "_"), places[""])
        if key not in KEYS:
            known = list(map(_dashed, KEYS))
            cause = f"{place}a rule has no {written!r}{suggestion(written, known)}"
            raise ValueError(f"{cause}; use {', '.join(known)}")
        if settings.get(name := "grammar" if key == "regex" else key) is not None:
            raise ValueError(f"{place}{written} repeats the rule's {_dashed(name)}; keep one")
        if name == "grammar" and not isinstance(value, str):
            raise ValueError(f"{place}{key} is {value!r}; give some text")
        try:
            if name == "grammar":
                value = (
                    Grammar.from_regex(value) if key == "regex" else read_grammar(folder / value)
                )
        except (ValueError, OSError) as error:
            raise ValueError(f"{place}{error}") from None
        settings[name] = value
    if settings["id"] is None:
        raise ValueError(f'{places[""]}the rule has no id; add a line such as id = "sql-injection"')
    return settings


def rules_in(path: Path, defaults: Mapping[str, Any]) -> tuple[list[Rule], list[Path]]:
    """The rules, and the grammars' files."""
    tables = _tables(text := read_text(path, _MOST_CHARACTERS), path)
    rules, folder = [], Path(os.path.expanduser(path)).parent
    for table, places in zip(tables, _places(text, path, len(tables)), strict=True):
        labels = {key: places.get(key, places[""]) + _dashed(key) for key in KEYS}
        labels |= {
            key: f"--{_dashed(key)}, for the rule at {places['']}it"
            for key in defaults.keys() - places
        }
        labels["grammar"] = places.get("grammar") or places.get("regex", places[""])
        settings = {**defaults, **_settings(table, places, folder)}
        try:
            rules.append(written_at(Origin(labels, folder), Rule(**settings)))
        except ValueError as error:
            first, *rest = message_of(error).parts
            words = (_dashed(part.name) if isinstance(part, Option) else str(part) for part in rest)
            raise ValueError(labels[getattr(first, "name", "id")] + "".join(words)) from None
    return rules, [folder / table["grammar"] for table in tables if "grammar" in table]


def read_rules(path: str | os.PathLike[str]) -> list[Rule]:
    """Read the rules for `scan` from a TOML file.

    Each starts with a line `[[rule]]`. Its keys are those of `Rule`, with dashes or underscores.
    `grammar` names a file, and `regex` gives a pattern in its place. An id such as `"@list.txt"`
    stands for the ids in that file. Both kinds of file are looked for beside the rules.

    Parameters
    ----------
    path : str or os.PathLike
        The file.

    Returns
    -------
    list of Rule
        The rules, in their order.

    Raises
    ------
    ValueError
        If the file is malformed. The message gives the line.
    OSError
        If the file cannot be opened.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "rules.toml")
    ...     _ = path.write_text('[[rule]]\\nid = "eval"\\nsources = "input"\\nsinks = "eval"')
    ...     [rule.id for rule in cgo.read_rules(path)]
    ['eval']
    """
    return rules_in(Path(path), {})[0]
