"""Rewriting indexed rules, so that an index lives only between the terminals that must share it.

`C_i -> call_i A` and `A -> C_i ret_i` become `A -> call_i A ret_i`, and its body one `Matched`.
An indexed nonterminal that nests or repeats its own indexed symbols has no such form. Only it gets
a copy for each index.
"""

from collections.abc import Sequence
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

_MOST_SPELLED = 4096  # Symbols that one body may grow to.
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


def _spelled(body: Body, flat: Rules) -> list[Body] | None:
    """Its forms with no indexed nonterminal, unless `flat` lacks one or they are too many."""
    if not (used := [s for s in body if isinstance(s, str) and is_indexed(s)]):
        return [body]
    if not all(symbol in flat for symbol in used):
        return None
    length = len(body) + sum(max(map(len, flat[symbol]), default=0) for symbol in used)
    if length * prod(len(flat[symbol]) for symbol in used) > _MOST_SPELLED:
        return None
    choices = (flat[s] if isinstance(s, str) and s in flat else [(s,)] for s in body)
    return [tuple(chain(*parts)) for parts in product(*choices)]


def _flattened(indexed: Rules) -> Rules:
    flat: Rules = {}
    for _ in range(_MOST_PASSES):
        known = len(flat)
        for head in (head for head in indexed if head not in flat):
            forms = [_spelled(body, flat) for body in indexed[head]]
            if None not in forms:
                flat[head] = list(chain(*filter(None, forms)))
        if len(flat) == known:
            break
    return flat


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


def without_indexed_heads(parsed: Parsed, indices: Sequence[int]) -> tuple[Rules, str]:
    """The rules and the start. `indices` are those that the graph has."""
    rules = dict(parsed.rules)
    start = add_nonterminal(rules, (parsed.start,)) if is_indexed(parsed.start) else parsed.start
    indexed = {head: _without_loops(head, rules) for head in parsed.rules if is_indexed(head)}
    flat, copied = _flattened(indexed), []
    for head in [head for head in rules if head not in indexed]:
        forms = {body: _spelled(body, flat) for body in rules[head]}
        rules[head] = [_matched(each, rules) for found in forms.values() for each in found or ()]
        copied += [(head, body) for body, found in forms.items() if found is None]
    if copied:
        size = sum(len(body) + 1 for body in chain(*indexed.values(), (b for _, b in copied)))
        if size * len(indices) > _MOST_COPIED:
            head = next((head for head in indexed if head not in flat), copied[0][0])
            cause = f"the rules of {head!r} need a copy for each of {len(indices):,} indices"
            raise ValueError(f"{cause}; rewrite them so that no indexed symbol nests in itself")
        for index in indices:
            for head, bodies in indexed.items():
                rules[f"{head} {index}"] = [_at_index(body, index) for body in bodies]
            for head, body in copied:
                rules[head].append(_at_index(body, index))
    return {head: bodies for head, bodies in rules.items() if head not in indexed}, start
