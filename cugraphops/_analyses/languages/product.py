"""The product of a machine and a graph, in which only calls and returns are left to match.

A vertex is a state and a node. A call and a return have the same site if they belong to one move
and, where that matches indices, have the same index.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from ..._arrays import checks
from ..._backends.dispatch import select
from .alphabet import Alphabet, Steps
from .automaton import Machine, Move
from .symbols import Matched, Terminal

NO_LABEL = -1
_BYTES_PER_ARC = 160  # While they are numbered and sorted.


class Arcs(NamedTuple):
    tails: np.ndarray
    heads: np.ndarray
    sites: np.ndarray  # +k on a call, -k on a return, and else 0.
    labels: np.ndarray  # Of the step in the graph that each takes, if any,
    nodes: np.ndarray  # and where that leads.


class Product(NamedTuple):
    arcs: Arcs
    lanes: np.ndarray  # Of each vertex where a box is entered, among those of its box. Else -1.
    starts: np.ndarray  # The vertex of each source, whose lanes count up from 0.
    ends: np.ndarray  # The vertex of each sink.


class _Part(NamedTuple):
    """Steps between two states, as arcs. A port is a vertex of one step's own."""

    state: int
    steps: Steps
    next: int
    sign: int = 0
    use: int = 0
    leaves_port: bool = False
    enters_port: bool = False


class _Parts:
    def __init__(self, machine: Machine, alphabet: Alphabet, n: int) -> None:
        self._machine, self._alphabet = machine, alphabet
        self._everywhere = np.arange(n, dtype=np.int32)
        self._nodes: dict[tuple[object, ...], np.ndarray] = {}
        self._uses, self._ports = count(1), count(machine.n_states)
        self._into, self._out_of = defaultdict(list), defaultdict(list)
        for state, symbol, to in machine.moves:
            self._into[to].append(symbol.terminals[-1] if isinstance(symbol, Matched) else symbol)
            self._out_of[state].append(
                symbol.terminals[0] if isinstance(symbol, Matched) else symbol
            )
        for start, end in machine.boxes.values():
            self._into[start].append(None)
            self._out_of[end].append(None)

    def _nodes_at(self, symbols: Sequence[object], end: str) -> np.ndarray:
        """All that can be in a state. Calls would otherwise be matched between any two nodes."""
        terminals = [symbol for symbol in symbols if isinstance(symbol, Terminal)]
        if len(terminals) < len(symbols):
            return self._everywhere
        if (key := (end, *terminals)) not in self._nodes:
            ends = [getattr(self._alphabet.steps(terminal), end) for terminal in terminals]
            self._nodes[key] = np.unique(np.concatenate([self._everywhere[:0], *ends]))
        return self._nodes[key]

    def _staying(self, nodes: np.ndarray) -> Steps:
        zeros, labels = (np.broadcast_to(np.int32(each), nodes.size) for each in (0, NO_LABEL))
        return Steps(nodes, nodes, zeros, labels)

    def _of_matched(self, state: int, matched: Matched, to: int) -> Iterator[_Part]:
        """A terminal in the middle is a return to a port, and then a call from there."""
        steps = self._alphabet.steps(matched.terminals[0])
        for place, callee in enumerate(matched.between, 1):
            box, use = self._machine.boxes[callee], next(self._uses)
            yield _Part(state, steps, box.start, 1, use, leaves_port=place > 1)
            steps = self._alphabet.steps(matched.terminals[place])
            is_last = place == len(matched.between)
            state = to if is_last else next(self._ports)
            yield _Part(box.end, steps, state, -1, use, enters_port=not is_last)
            steps = self._staying(steps.heads)._replace(indices=steps.indices)

    def of(self, move: Move) -> Iterator[_Part]:
        state, symbol, to = move
        if isinstance(symbol, Matched):
            yield from self._of_matched(state, symbol, to)
        elif isinstance(symbol, Terminal):
            yield _Part(state, self._alphabet.steps(symbol), to)
        else:
            before = self._staying(self._nodes_at(self._into[state], "heads"))
            after = self._staying(self._nodes_at(self._out_of[to], "tails"))
            if symbol is None:
                yield _Part(state, min(before, after, key=lambda steps: steps.tails.size), to)
            else:
                box, use = self._machine.boxes[symbol], next(self._uses)
                yield _Part(state, before, box.start, 1, use)
                yield _Part(box.end, after, to, -1, use)


def _arcs(part: _Part) -> Arcs:
    """With the vertices and sites as keys, which are yet to be numbered."""
    tails, heads, indices, labels = part.steps
    ports = np.arange(tails.size)
    return Arcs(
        np.int64(part.state << 35) + (ports if part.leaves_port else tails),
        np.int64(part.next << 35) + (ports if part.enters_port else heads),
        part.sign * (np.int64(part.use << 31) + indices),
        labels,
        heads,
    )


def product(
    machine: Machine, start: str, alphabet: Alphabet, n: int, sources: np.ndarray, sinks: np.ndarray
) -> Product:
    """`sources` and `sinks` ascend."""
    maker = _Parts(machine, alphabet, n)
    parts = [part for move in machine.moves for part in maker.of(move)]
    size = sum(part.steps.tails.size for part in parts)
    what = f"the product of the graph and the grammar, with {size:,} edges,"
    select("numpy").require(_BYTES_PER_ARC * size, what, "take a subgraph, or use fewer rules")
    nothing = Arcs(*[np.empty(0, np.int32)] * 5)
    arcs = Arcs(*map(np.concatenate, zip(nothing, *map(_arcs, parts), strict=True)))
    first, last = (np.int64(state << 35) for state in machine.boxes[start])
    keys = [arcs.tails, arcs.heads, first + sources, last + sinks]
    vertices, numbers = np.unique(np.concatenate(keys), return_inverse=True)
    checks.dimension(vertices.size, "the number of pairs of a node and a state of the grammar")
    tails, heads, starts, ends = np.split(numbers, np.cumsum([key.size for key in keys[:-1]]))
    sites = np.sign(arcs.sites)
    sites[sites != 0] *= np.unique(abs(arcs.sites[sites != 0]), return_inverse=True)[1] + 1

    entries = np.concatenate([starts, np.setdiff1d(heads[sites > 0], starts)])
    entries = entries[np.argsort(vertices[entries] >> 35, kind="stable")]
    states, lanes = vertices[entries] >> 35, np.full(vertices.size, -1)
    lanes[entries] = np.arange(entries.size) - np.searchsorted(states, states)
    return Product(arcs._replace(tails=tails, heads=heads, sites=sites), lanes, starts, ends)
