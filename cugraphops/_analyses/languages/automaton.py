"""A grammar as a recursive state machine: finite automata, called boxes, that call each other.

Recursion at the ends of rules becomes a loop, as in Mohri and Nederhof's construction, and other
nonterminals are written out in place. So `A -> A A` costs no join of A with itself, and a regular
language needs no call. Calls remain where a nonterminal nests in itself.
"""

from collections import Counter, defaultdict, deque
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..relations.host_graph import adjacency, components
from .symbols import Body, Matched, Rules, Symbol

_GROWTH, _SPARE = 4, 256  # Symbols that may be written out: for each of the grammar's, and besides.


class Move(NamedTuple):
    state: int
    symbol: Symbol | None  # None reads nothing. A nonterminal is a call of its box.
    next: int


class Box(NamedTuple):
    start: int
    end: int


class Machine(NamedTuple):
    n_states: int
    moves: list[Move]
    boxes: dict[str, Box]
    start: str


class _Group(NamedTuple):
    """Nonterminals that use each other only in the first or only in the last place, or just one."""

    members: frozenset[str]
    loops_first: bool = True
    loops_last: bool = True


def callees(symbol: Symbol | None) -> tuple[str, ...]:
    if isinstance(symbol, Matched):
        return symbol.between
    return (symbol,) if isinstance(symbol, str) else ()


def _strong_labels(pairs: list[tuple[int, int]], n: int) -> list[int]:
    tails, heads = np.array(pairs, np.int32).reshape(-1, 2).T
    return components(adjacency(tails, heads, n))[1].tolist()


def _groups(rules: Rules) -> dict[str, _Group]:
    numbers: dict[Symbol, int] = {head: number for number, head in enumerate(rules)}
    uses = [(h, s) for h, bodies in rules.items() for body in bodies for s in body if s in numbers]
    labels = _strong_labels([(numbers[head], numbers[used]) for head, used in uses], len(rules))
    recursive: dict[int, list[str]] = {}
    for head, label in zip(rules, labels, strict=True):
        recursive.setdefault(label, []).append(head)
    groups = {head: _Group(frozenset([head])) for head in rules}
    for members in (frozenset(heads) for heads in recursive.values() if len(heads) > 1):
        bodies = [body for head in members for body in rules[head]]
        if all(members.isdisjoint(body[:-1]) for body in bodies):
            groups |= dict.fromkeys(members, _Group(members, loops_first=False))
        elif all(members.isdisjoint(body[1:]) for body in bodies):
            groups |= dict.fromkeys(members, _Group(members, loops_last=False))
    return groups


class _Builder:
    def __init__(self, rules: Rules) -> None:
        self._rules, self._groups = rules, _groups(rules)
        self._spare = _SPARE + _GROWTH * sum(len(b) + 1 for each in rules.values() for b in each)
        self._pending: deque[tuple[Move, frozenset[str]]] = deque()  # With the heads around each.
        self.n_states = 0
        self.moves: list[Move] = []
        self.boxes: dict[str, Box] = {}

    def _state(self) -> int:
        self.n_states += 1
        return self.n_states - 1

    def _states(self, heads: list[str], apart: bool) -> dict[Symbol, int]:
        return {h: self._state() for h in heads} if apart else dict.fromkeys(heads, self._state())

    def _write(self, head: str, around: frozenset[str]) -> Box:
        """On states of its own, since its loops must not be entered from outside."""
        members, loops_first, loops_last = self._groups[head]
        heads, around = sorted(members), around | members
        starts, ends = self._states(heads, loops_last), self._states(heads, loops_first)
        for member in heads:
            for body in self._rules[member]:
                self._spare -= len(body) + 1
                first, last = starts[member], ends[member]
                if loops_first and body and body[0] in members:
                    first, body = ends[body[0]], body[1:]
                if loops_last and body and body[-1] in members:
                    last, body = starts[body[-1]], body[:-1]
                self._chain(first, body, last, around)
        return Box(starts[head], ends[head])

    def _chain(self, first: int, body: Body, last: int, around: frozenset[str]) -> None:
        states = [first, *(self._state() for _ in body[1:]), last]
        moves = map(Move, states, body or [None], states[1:])
        self._pending.extend((move, around) for move in moves)

    def open_box(self, head: str) -> None:
        if head not in self.boxes:
            self.boxes[head] = self._write(head, frozenset())

    def finish(self) -> None:
        while self._pending:
            move, around = self._pending.popleft()
            if isinstance(symbol := move.symbol, str) and symbol not in around and self._spare > 0:
                start, end = self._write(symbol, around)
                self.moves += Move(move.state, None, start), Move(end, None, move.next)
                continue
            self.moves.append(move)
            for callee in callees(symbol):
                self.open_box(callee)


def _renamed(machine: Machine, names: list[int]) -> Machine:
    moves = (Move(names[state], symbol, names[to]) for state, symbol, to in machine.moves)
    kept = dict.fromkeys(m for m in moves if m.symbol is not None or m.state != m.next)
    boxes = {head: Box(names[start], names[end]) for head, (start, end) in machine.boxes.items()}
    return Machine(machine.n_states, list(kept), boxes, machine.start)


def _without_empty_cycles(machine: Machine) -> Machine:
    empty = [(state, to) for state, symbol, to in machine.moves if symbol is None]
    return _renamed(machine, _strong_labels(empty, machine.n_states))


def _contracted(machine: Machine) -> Machine:
    """Join the ends of each empty move that is the only way out of one, or into the other."""
    ways_out = Counter([m.state for m in machine.moves] + [b.end for b in machine.boxes.values()])
    ways_in = Counter([m.next for m in machine.moves] + [b.start for b in machine.boxes.values()])
    parents = list(range(machine.n_states))

    def root(state: int) -> int:
        while parents[state] != state:
            parents[state] = parents[parents[state]]
            state = parents[state]
        return state

    for move in (move for move in machine.moves if move.symbol is None):
        state, to = root(move.state), root(move.next)
        if state != to and (ways_out[state] == 1 or ways_in[to] == 1):
            parents[to] = state
            ways_out[state] += ways_out[to] - 1
            ways_in[state] += ways_in[to] - 1
    return _renamed(machine, list(map(root, range(machine.n_states))))


def _without_twins(machine: Machine) -> Machine:
    """Join the states inside boxes that have the same ways out."""
    ways_out: dict[int, set[tuple[Symbol | None, int | None]]] = defaultdict(set)
    for state, symbol, to in machine.moves:
        ways_out[state].add((symbol, None if to == state else to))
    names, firsts = list(range(machine.n_states)), dict[frozenset[object], int]()
    for state in sorted(ways_out.keys() - chain(*machine.boxes.values())):
        names[state] = firsts.setdefault(frozenset(ways_out[state]), state)
    return _renamed(machine, names)


def machine_of(rules: Rules, start: str) -> Machine:
    """Each state costs a row for each node, so they are made few."""
    builder = _Builder(rules)
    builder.open_box(start)
    builder.finish()
    machine = Machine(builder.n_states, builder.moves, builder.boxes, start)
    machine = _contracted(_contracted(_without_empty_cycles(machine)))
    return _contracted(_without_twins(machine))
