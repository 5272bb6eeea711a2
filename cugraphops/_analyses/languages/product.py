"""The product of a machine and a graph, in which only calls and returns are left to match.

A vertex is a state and a node. A call and a return have the same site if they belong to one move
and, where that matches indices, have the same index.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, count
from typing import Any, NamedTuple

import numpy as np

from ..._arrays import checks
from ..._base.records import Array
from .alphabet import Alphabet, Steps
from .automaton import Machine, Move, callees
from .symbols import Matched, Terminal

NO_LABEL = -1
_ASKED = object()  # In place of a symbol: the way in from the sources, or out to the sinks.
_BYTES_PER_ARC = 160  # While they are numbered and sorted.
_MOST_SPREAD = 8  # The range of keys over their number, up to which a table beats a sort.


class Arcs(NamedTuple):
    tails: Array
    heads: Array
    sites: Array  # +k on a call, -k on a return, and else 0.
    labels: Array  # Of the step in the graph that each takes, if any,
    nodes: Array  # and where that leads.


class Product(NamedTuple):
    arcs: Arcs
    lanes: Array  # Of each vertex where a box is entered, among those of its box. Else -1.
    starts: Array  # The vertex of each source, whose lanes count up from 0.
    ends: Array  # The vertex of each sink.

    def mapped(self, move: Callable[[Array], Array]) -> "Product":
        return Product(Arcs(*map(move, self.arcs)), *map(move, self[1:]))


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
    def __init__(
        self, machine: Machine, alphabet: Alphabet, n: int, sources: Array, sinks: Array
    ) -> None:
        self._machine, self._alphabet = machine, alphabet
        self._asked = {"heads": sources, "tails": sinks}
        self._xp = alphabet.backend.xp
        self._zero, self._no_label = self._xp.array([[0], [NO_LABEL]], np.int32)
        self._everywhere = self._xp.arange(n, dtype=np.int32)
        self._nodes: dict[tuple[object, ...], Array] = {}
        self._uses, self._ports = count(1), count(machine.n_states)
        self._into, self._out_of = (defaultdict[int, list[object]](list) for _ in range(2))
        for state, symbol, to in machine.moves:
            self._into[to].append(symbol.terminals[-1] if isinstance(symbol, Matched) else symbol)
            self._out_of[state].append(
                symbol.terminals[0] if isinstance(symbol, Matched) else symbol
            )
        called = {callee for move in machine.moves for callee in callees(move.symbol)}
        for head, (start, end) in machine.boxes.items():
            self._into[start].append(None if head in called or sources.size == n else _ASKED)
            self._out_of[end].append(None if head in called or sinks.size == n else _ASKED)

    def _nodes_at(self, symbols: Sequence[object], end: str) -> Array:
        """All that can be in a state. Calls would otherwise be matched between any two nodes."""
        if not all(each is _ASKED or isinstance(each, Terminal) for each in symbols):
            return self._everywhere
        if (key := (end, *symbols)) not in self._nodes:
            ends = [
                getattr(self._alphabet.steps(each), end)
                if isinstance(each, Terminal)
                else self._asked[end]
                for each in symbols
            ]
            self._nodes[key] = _distinct(
                self._xp.concatenate([self._everywhere[:0], *ends]), self._xp
            )
        return self._nodes[key]

    def _staying(self, nodes: Array) -> Steps:
        zeros, labels = (
            self._xp.broadcast_to(each, nodes.shape) for each in (self._zero, self._no_label)
        )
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


def _arcs(part: _Part, stride: int, n_indices: int, xp: Any) -> Arcs:
    """With the vertices and sites as keys, which are yet to be numbered."""
    tails, heads, indices, labels = part.steps

    def keys(state: int, nodes: Array, is_port: bool) -> Array:
        return (xp.arange(nodes.size) if is_port else nodes) + np.int64(state * stride)

    return Arcs(
        keys(part.state, tails, part.leaves_port),
        keys(part.next, heads, part.enters_port),
        part.sign * (indices + np.int64(part.use * n_indices)),
        labels,
        heads,
    )


def _distinct(keys: Array, xp: Any) -> Array:
    """`unique` of keys from 0, with no sort if they lie close together."""
    if (bound := int(keys.max()) + 1 if keys.size else 0) > _MOST_SPREAD * keys.size:
        return xp.unique(keys)
    is_key = xp.zeros(bound, np.bool_)
    is_key[keys] = True
    return xp.flatnonzero(is_key).astype(keys.dtype, copy=False)


def _numbered(keys: Array, xp: Any) -> tuple[Array, Array]:
    """The distinct keys, and each one's int32 place among them."""
    distinct = _distinct(keys, xp)
    if (bound := int(distinct[-1]) + 1 if keys.size else 0) > _MOST_SPREAD * keys.size:
        return distinct, xp.searchsorted(distinct, keys).astype(np.int32)
    places = xp.empty(bound, np.int32)
    places[distinct] = xp.arange(distinct.size, dtype=np.int32)
    return distinct, places[keys]


def _lanes(states: Array, starts: Array, called: Array, xp: Any) -> Array:
    """`states` has each vertex's."""
    is_entry = xp.zeros(states.size, np.bool_)
    is_entry[called] = True
    is_entry[starts] = False
    entries = xp.concatenate([starts, xp.flatnonzero(is_entry)])
    entries = entries[xp.argsort(states[entries], kind="stable")]
    states, lanes = states[entries], xp.full(states.size, -1, np.int32)
    lanes[entries] = xp.arange(entries.size) - xp.searchsorted(states, states)
    return lanes


class Plan:
    """A product on the alphabet's backend, whose size is known before it takes the memory."""

    def __init__(
        self, machine: Machine, alphabet: Alphabet, n: int, sources: np.ndarray, sinks: np.ndarray
    ) -> None:
        """`sources` and `sinks` ascend."""
        self._machine, self.alphabet = machine, alphabet
        self._sources, self._sinks = map(alphabet.backend.upload, (sources, sinks))
        maker = _Parts(machine, alphabet, n, self._sources, self._sinks)
        self._parts = [part for move in machine.moves for part in maker.of(move)]
        self._size = sum(part.steps.tails.size for part in self._parts)
        ports = (part.steps.tails.size for part in self._parts if part.enters_port)
        self._stride = max(n, 1, *ports)  # Between the keys of two states.
        self.nbytes = _BYTES_PER_ARC * self._size

    def product(self) -> Product:
        backend, xp = self.alphabet.backend, self.alphabet.backend.xp
        what = f"the product of the graph and the grammar, with {self._size:,} edges,"
        backend.require(self.nbytes, what, "take a subgraph, or use fewer rules")
        checks.dimension(self._size, "the number of edges in the product of graph and grammar")
        nothing = Arcs(*[xp.empty(0, np.int32)] * 5)
        stride, machine = self._stride, self._machine
        parts = (_arcs(part, stride, self.alphabet.n_indices, xp) for part in self._parts)
        arcs = Arcs(*map(xp.concatenate, zip(nothing, *parts, strict=True)))
        first, last = (np.int64(state * stride) for state in machine.boxes[machine.start])
        keys = [arcs.tails, arcs.heads, self._sources + first, self._sinks + last]
        vertices, numbers = _numbered(xp.concatenate(keys), xp)
        checks.dimension(vertices.size, "the number of pairs of a node and a state of the grammar")
        tails, heads, starts, ends = xp.split(numbers, [*accumulate(k.size for k in keys[:-1])])
        sites, brackets = xp.sign(arcs.sites).astype(np.int32), xp.flatnonzero(arcs.sites != 0)
        sites[brackets] *= _numbered(abs(arcs.sites[brackets]), xp)[1] + 1
        lanes = _lanes(vertices // stride, starts, heads[sites > 0], xp)
        return Product(arcs._replace(tails=tails, heads=heads, sites=sites), lanes, starts, ends)
