"""A grammar as plain data."""

import warnings
from collections import defaultdict
from typing import Any, NamedTuple

MOST_SYMBOLS, MOST_CHARACTERS = 10_000, 1_000_000


class Terminal(NamedTuple):
    kind: str | None  # None for any kind.
    backwards: bool = False
    indexed: bool = False  # Whether it shares its rule's index.
    only: int | None = None  # The one index that it takes.


class Matched(NamedTuple):
    """Terminals that must have the same index, and the nonterminal between each two."""

    terminals: tuple[Terminal, ...]
    between: tuple[str, ...]


#: Text is a nonterminal. Those that we add have a space in their names, which a user's cannot.
Symbol = str | Terminal | Matched
Body = tuple[Symbol, ...]
Rules = dict[str, list[Body]]


class Parsed(NamedTuple):
    rules: Rules
    start: str
    places: dict[Terminal, str]  # Where each is first written, as a message starts,
    head_places: dict[str, str]  # and each head that a user wrote.


def is_indexed(symbol: Symbol) -> bool:
    return symbol.endswith("_i") if isinstance(symbol, str) else getattr(symbol, "indexed", False)


def add_nonterminal(rules: Rules, *bodies: Body) -> str:
    rules[name := f"part {len(rules)}"] = list(bodies)
    return name


def add_repeat(rules: Rules, *bodies: Body) -> str:
    """For any of the bodies, once or more."""
    name = add_nonterminal(rules, *bodies)
    rules[name].append((name, name))
    return name


def require_words(parsed: Parsed) -> None:
    """Refuse a nonterminal that derives none, as one without a base case does."""
    waiting: dict[Symbol | None, list[tuple[str, set[str]]]] = defaultdict(list)
    for head, bodies in parsed.rules.items():
        for body in bodies:
            needed = {symbol for symbol in body if isinstance(symbol, str)}
            for symbol in needed or [None]:
                waiting[symbol].append((head, needed))
    work: list[Any] = [None]
    productive = set()
    while work:
        productive.add(symbol := work.pop())
        for head, needed in waiting.pop(symbol, ()):
            needed.discard(symbol)
            work += [] if needed else [head]
    for head in (head for head in reversed(parsed.head_places) if head not in productive):
        remedy = "give it an alternative that ends the recursion"
        raise ValueError(f"{parsed.head_places[head]}{head!r} derives no word; {remedy}")


def warn_of_unused(parsed: Parsed) -> None:
    """The start is the first head, which a rule added below it does not change."""
    used: set[Symbol] = {parsed.start}
    work = [parsed.start]
    while work:
        fresh = {symbol for body in parsed.rules[work.pop()] for symbol in body} - used
        used |= fresh
        work += [symbol for symbol in fresh if isinstance(symbol, str)]
    if unused := [head for head in parsed.head_places if head not in used]:
        cause = (
            f"{parsed.head_places[unused[0]]}the start {parsed.start!r} never uses {unused[0]!r}"
        )
        warnings.warn(f"{cause}; if that is meant as the start, put its rule first", stacklevel=2)


def require_short(text: object, name: str) -> None:
    if not isinstance(text, str):
        raise TypeError(f"{name} is a {type(text).__name__}; pass text")
    if len(text) > MOST_CHARACTERS:
        raise ValueError(f"{name} has more than {MOST_CHARACTERS:,} characters; shorten it")


def require_few(count: int, place: str) -> None:
    if count > MOST_SYMBOLS:
        remedy = "write one rule with symbols that end in _i in place of one for each index"
        raise ValueError(f"{place}there are more than {MOST_SYMBOLS:,} symbols; {remedy}")
