"""Rewriting indexed rules, so that an index lives only between the terminals that must share it.

`C_i -> call_i A` and `A -> C_i ret_i` become `A -> call_i A ret_i`, and its body one `Matched`.
An indexed nonterminal that nests or repeats its own indexed symbols has no such form, and one with
very many alternatives no short one. Only those get a copy for each index.
"""

from collections.abc import Callable, Sequence
from itertools import chain, pairwise, product
from math import prod

from .symbols import (
    Body,
    Matched,
    Parsed,
    Rules,
    Symbol,
    Terminal,
    add_nonterminal,
    add_repeat,
    is_indexed,
)

_MOST_SPELLED = 20_000  # Symbols that the grammar may grow by.
_MOST_PASSES, _MOST_COPIED = 100, 200_000


def _without_loops(head: str, rules: Rules) -> list[Body]:
    """By Arden's rule, `X -> a X | X b | c` is `a* c b*`, if `a` and `b` have no index."""
    before, after, others = [], [], []
    for body in rules[head]:
        if body[-1:] == (head,) and not any(map(is_indexed, body[:-1])):
            before.append(body[:-1])
        elif body[:1] == (head,) and not any(map(is_indexed, body[1:])):
            after.append(body[1:])
        else:
            others.append(body)
    left, right = ([add_repeat(rules, (), *loops)] if loops else [] for loops in (before, after))
    return [(*left, *body, *right) for body in others]


class _Speller:
    """Writes indexed nonterminals out, while the grammar has not grown too much."""

    def __init__(self, indexed: Rules) -> None:
        self._flat: Rules = {}
        self._room = _MOST_SPELLED
        for _ in range(_MOST_PASSES):
            known = len(self._flat)
            for head in (head for head in indexed if head not in self._flat):
                if all(s in self._flat for body in indexed[head] for s in _indexed_heads(body)):
                    forms = list(map(self.forms, indexed[head]))
                    if None not in forms:
                        self._flat[head] = list(chain(*filter(None, forms)))
            if len(self._flat) == known:
                break

    def forms(self, body: Body) -> list[Body] | None:
        """Those with no indexed nonterminal, if it has such."""
        flat, used = self._flat, _indexed_heads(body)
        if not all(symbol in flat for symbol in used):
            return None
        length = len(body) + sum(max(map(len, flat[symbol]), default=0) for symbol in used)
        if (growth := length * prod(len(flat[symbol]) for symbol in used) - len(body)) > self._room:
            return None
        self._room -= max(growth, 0)
        choices = (flat[s] if isinstance(s, str) and s in flat else [(s,)] for s in body)
        return [tuple(chain(*parts)) for parts in product(*choices)]


def _indexed_heads(body: Body) -> list[str]:
    return [symbol for symbol in body if isinstance(symbol, str) and is_indexed(symbol)]


def _matched(body: Body, rules: Rules) -> Body:
    terminals = {i: s for i, s in enumerate(body) if isinstance(s, Terminal) and s.indexed}
    if len(terminals) < 2:
        return body
    gaps = (body[left + 1 : right] for left, right in pairwise(terminals))
    between = tuple(
        gap[0] if len(gap) == 1 and isinstance(gap[0], str) else add_nonterminal(rules, gap)
        for gap in gaps
    )
    matched = Matched(tuple(terminals.values()), between)
    return *body[: min(terminals)], matched, *body[max(terminals) + 1 :]


def _at_index(body: Body, index: int) -> Body:
    def fixed(symbol: Symbol) -> Symbol:
        if isinstance(symbol, Terminal):
            return symbol._replace(only=index)
        return f"{symbol} {index}"

    return tuple(fixed(symbol) if is_indexed(symbol) else symbol for symbol in body)


def without_indexed_heads(
    parsed: Parsed, get_indices: Callable[[], Sequence[int]]
) -> tuple[Rules, str]:
    """The rules and the start. Only a grammar that needs copies asks for the graph's indices."""
    rules = dict(parsed.rules)
    start = add_nonterminal(rules, (parsed.start,)) if is_indexed(parsed.start) else parsed.start
    indexed = {head: _without_loops(head, rules) for head in parsed.rules if is_indexed(head)}
    speller, copied = _Speller(indexed), []
    for head in [head for head in rules if head not in indexed]:
        forms = {body: speller.forms(body) for body in rules[head]}
        rules[head] = [_matched(each, rules) for found in forms.values() for each in found or ()]
        copied += [(head, body) for body, found in forms.items() if found is None]
    if copied:
        indices = get_indices()
        size = sum(len(body) + 1 for body in chain(*indexed.values(), (b for _, b in copied)))
        if size * len(indices) > _MOST_COPIED:
            head = _indexed_heads(copied[0][1])[0]
            cause = f"the rules of {head!r} need a copy for each of {len(indices):,} indices"
            remedy = "give it fewer alternatives, and let no indexed symbol nest in itself"
            raise ValueError(f"{cause}; {remedy}")
        for index in indices:
            for head, bodies in indexed.items():
                rules[f"{head} {index}"] = [_at_index(body, index) for body in bodies]
            for head, body in copied:
                rules[head].append(_at_index(body, index))
    return {head: bodies for head, bodies in rules.items() if head not in indexed}, start
