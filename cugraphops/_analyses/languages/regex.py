"""Reading a regular expression over kinds, as the rules of a grammar."""

import re
from typing import NoReturn
from unicodedata import normalize

from ..relations.edge_columns import ANY_KIND
from .symbols import Body, Parsed, Rules, Terminal, add_nonterminal, add_repeat, require_few

MOST_NESTING = 100
_TOKEN = re.compile(r'"[^"]*"|[^\s()|*+?^."{}\[\]]+|\S')


class _Parser:
    """By recursive descent. Within `^(...)` each sequence is turned round, as is each kind."""

    def __init__(self, pattern: str) -> None:
        found = _TOKEN.finditer(pattern)
        self._tokens = [("", len(pattern)), *[(match[0], match.start()) for match in found][::-1]]
        require_few(len(self._tokens) - 1, "in the pattern, ")
        if dotted := re.search(r"\b\w+\.\w+", re.sub(r'"[^"]*"', " ", pattern)):
            remedy = "quote a kind that has a dot, or put spaces around a . for any kind"
            raise ValueError(f"the pattern has {dotted[0]!r}; {remedy}")
        self.rules: Rules = {}
        self.places: dict[Terminal, str] = {}

    @property
    def next(self) -> str:
        return self._tokens[-1][0]

    @property
    def _place(self) -> str:
        return f"the pattern, at character {self._tokens[-1][1] + 1}: "

    def refuse(self, fault: str) -> NoReturn:
        raise ValueError(self._place + fault)

    def _take(self, *tokens: str) -> str:
        return self._tokens.pop()[0] if self.next in tokens else ""

    def alternatives(self, backwards: bool, depth: int) -> str:
        if depth > MOST_NESTING:
            self.refuse(f"it nests more than {MOST_NESTING} deep; use fewer parentheses")
        bodies: list[Body] = []
        while not bodies or self._take("|"):
            items = [self._item(backwards, depth)]
            while self.next not in ("", "|", ")"):
                items.append(self._item(backwards, depth))
            bodies.append(tuple(items[::-1] if backwards else items))
        return add_nonterminal(self.rules, *bodies)

    def _item(self, backwards: bool, depth: int) -> str | Terminal:
        item = self._atom(backwards != bool(self._take("^")), depth)
        marks = set(iter(lambda: self._take("*", "+", "?"), ""))
        bodies: list[Body] = [(item,), ()] if marks - {"+"} else [(item,)]
        if marks - {"?"}:
            return add_repeat(self.rules, *bodies)
        return add_nonterminal(self.rules, *bodies) if marks else item

    def _atom(self, backwards: bool, depth: int) -> str | Terminal:
        if self._take("("):
            group = self.alternatives(backwards, depth + 1)
            if not self._take(")"):
                self.refuse("a parenthesis is not closed; close it")
            return group
        if (word := self.next) in ("", "|", ")", "*", "+", "?", "^"):
            self.refuse(f"a kind is missing before {repr(word) if word else 'the end'}; write one")
        if word == '"':
            self.refuse("a quote is not closed; close it")
        if word in "{}[]":
            self.refuse(f"{word!r} has no meaning; use * + ? and |, or quote a kind that has it")
        terminal = Terminal(None if word == ANY_KIND else word.strip('"'), backwards)
        self.places.setdefault(terminal, self._place)
        self._tokens.pop()
        return terminal


def parse(pattern: str) -> Parsed:
    parser = _Parser(normalize("NFC", pattern))
    start = parser.alternatives(False, 0)
    if parser.next:
        parser.refuse("a parenthesis closes that was not opened; remove it")
    return Parsed(parser.rules, start, parser.places, {})
