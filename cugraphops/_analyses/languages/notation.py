"""Reading rules: `S -> a S b | eps`, or POCR's `S a B`."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from unicodedata import normalize

from ..._base.hints import suggestion
from ..relations.edge_columns import ANY_KIND
from .symbols import Parsed, Rules, Symbol, Terminal, require_few

_ARROWS, _EMPTY = ("->", "→", "::="), ("eps", "ε")
_TOKEN = re.compile(r'#.*|->|→|::=|\||\^?"[^"]*"|\^?(?:(?!->|→|::=)[^\s|"])+|\S')
_POCR_BLOCKS = ("Production:", "Count:", "Insert:", "Follow:")  # The last two only tune POCR.


class _Rule(NamedTuple):
    place: str
    head: str
    body: list[str]


def _lines(text: str, file: str) -> Iterator[tuple[str, list[str]]]:
    """Each line's place and tokens, less comments."""
    count = 0
    for number, line in enumerate(normalize("NFC", text).splitlines(), 1):
        if tokens := [token for token in _TOKEN.findall(line) if not token.startswith("#")]:
            place = f"{file}line {number}: "
            count += sum(token not in (*_ARROWS, "|") for token in tokens)
            require_few(count, place)
            if '"' in tokens:
                raise ValueError(f"{place}a quote is not closed; close it")
            yield place, tokens


def _with_arrows(lines: list[tuple[str, list[str]]]) -> Iterator[_Rule]:
    head = None
    for place, tokens in lines:
        if tokens[0] == "|" and head is not None:
            rest = tokens[1:]
        elif len(tokens) > 1 and tokens[1] in _ARROWS:
            head, _, *rest = tokens
        else:
            raise ValueError(f"{place}it is no rule; write one head and ->, as in S -> a S b | eps")
        body: list[str] = []
        for token in (*rest, "|"):
            if token in _ARROWS:
                raise ValueError(f"{place}it has a second arrow; give each rule its own line")
            if token != "|":
                body.append(token)
            elif body:
                yield _Rule(place, head, body)
                body = []
            else:
                raise ValueError(f"{place}an alternative is empty; write eps for the empty word")


def _of_pocr(lines: list[tuple[str, list[str]]]) -> tuple[list[_Rule], list[str]]:
    """The rules, and the symbols that are counted."""
    rules, counted, block = [], [], _POCR_BLOCKS[0]
    for place, tokens in lines:
        if tokens[0] in _POCR_BLOCKS:
            block, *tokens = tokens
        if block == "Count:":
            counted += " ".join(tokens).replace(",", " ").split()
        elif block == "Production:" and tokens:
            if len(tokens) > 3 or "|" in tokens or {"=", ":", ":=", "=>"} & {*tokens[1:2]}:
                remedy = "write S -> a S b | eps or, as POCR does, a head and up to two symbols"
                raise ValueError(f"{place}it is no rule; {remedy}")
            rules.append(_Rule(place, tokens[0], tokens[1:]))
    return rules, counted


def _symbol(token: str, heads: Rules, place: str) -> Symbol:
    if token in heads:
        return token
    word = token.removeprefix("^")
    if word.startswith('"'):
        return Terminal(word[1:-1], word != token)
    if not word or word in heads or word in _EMPTY:
        raise ValueError(f"{place}{token!r} is no kind to cross backwards; write ^ before a kind")
    return Terminal(None if word == ANY_KIND else word, word != token, word.endswith("_i"))


def parse(text: str, start: str | None, file: str = "") -> Parsed:
    """`file` starts each message. Only a file can be POCR's, since any text would pass for that."""
    lines = list(_lines(text, file))
    if file and not any(token in _ARROWS for _, tokens in lines for token in tokens):
        written, counted = _of_pocr(lines)
    else:
        written, counted = list(_with_arrows(lines)), []
    if not written:
        raise ValueError(f"{file}there is no rule; write one, such as S -> a S b | eps")
    rules: Rules = {rule.head: [] for rule in written}
    places: dict[Terminal, str] = {}
    for place, head, tokens in written:
        if head[0] in '^"' or head in (*_EMPTY, *_ARROWS, ANY_KIND, "|"):
            raise ValueError(f"{place}{head!r} cannot head a rule; use a plain name")
        body = tuple(_symbol(token, rules, place) for token in tokens if token not in _EMPTY)
        rules[head].append(body)
        places |= {s: place for s in body if isinstance(s, Terminal) and s not in places}
    if start is None and len(counted) > 1:
        raise ValueError(f"{file}its Count: block has {counted}; leave just the start symbol there")
    if (start := (counted or list(rules))[0] if start is None else start) not in rules:
        cause = f"{file}the start {start!r} heads no rule{suggestion(str(start), rules)}"
        raise ValueError(f"{cause}; name one that does")
    return Parsed(rules, start, places, {head: place for place, head, _ in written})
