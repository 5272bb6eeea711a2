"""Which nodes are joined by a walk that spells a word of a language."""

from functools import cache
from typing import Any

import numpy as np

from ..._arrays import checks
from ..._arrays.interop import to_backend, to_host
from ..._backends.dispatch import select
from ..._base.records import Array
from ..._model.graph import Graph
from ..batches import progress_bar
from ..query import Query
from ..relations.edge_columns import EdgeColumns, edge_columns
from ..relations.relation import Relation, relation_of
from .alphabet import Alphabet, indices_of, require_terminals
from .automaton import Machine, machine_of
from .grammar import Grammar
from .indices import without_indexed_heads
from .pairs import LanguagePairs
from .product import Plan
from .tabulation import tabulate

# With fewer, the host builds the product sooner than a GPU could be told to.
_FEW_EDGES, _EDGES_PER_MOVE = 50_000, 1000


def _ascending(q: Query, nodes: Any, name: str) -> np.ndarray:
    if nodes is None:
        return np.arange(q.graph.n_nodes, dtype=np.int32)
    return to_host(q.node_set(nodes, name))


def _machine(grammar: Grammar, graph: Graph) -> Machine:
    """The grammar keeps it, unless it depends on the graph's indices."""
    if grammar._machine:
        return grammar._machine
    indices = cache(lambda: indices_of(edge_columns(graph)))
    machine = machine_of(*without_indexed_heads(grammar._parsed, indices))
    if not indices.cache_info().misses:
        grammar._machine = machine
    return machine


def _plan(
    machine: Machine, graph: Graph, barriers: Array | None, sources: np.ndarray, sinks: np.ndarray
) -> Plan:
    """On the host, if the product is too small or too large for the graph's backend."""

    def on(edges: EdgeColumns) -> Plan:
        blocked = None if barriers is None else to_backend(barriers, edges.backend)
        return Plan(machine, Alphabet(edges, blocked), edges.n_nodes, sources, sinks)

    if graph.n_edges >= _FEW_EDGES + _EDGES_PER_MOVE * len(machine.moves):
        plan = on(edge_columns(graph))
        if not plan.alphabet.backend.on_gpu or plan.alphabet.backend.has_room(plan.nbytes):
            return plan
    return on(edge_columns(graph, on_host=True))


def language_reachability(
    graph: Any,
    grammar: Grammar,
    *,
    sources: Any = None,
    sinks: Any = None,
    barriers: Any = None,
    ignore_missing: bool = False,
    progress: bool = False,
) -> Relation:
    """Find the pairs (u, v) for which some walk from u to v spells a word of the grammar.

    A walk spells the kinds of its edges. If the empty word is in the language, every (u, u) is a
    pair.

    Parameters
    ----------
    graph : Graph
        A graph with named kinds, and with `kind_indices` if the grammar has indexed symbols.
    grammar : Grammar
        The language, from `Grammar`, `Grammar.from_regex` or `read_grammar`.
    sources : int or array_like, optional
        The nodes that a pair may start at. Only what they need is searched. By default all may.
    sinks : int or array_like, optional
        The nodes that a pair may end at. By default all may.
    barriers : int or array_like, optional
        Nodes that are reached but never left, in either direction of an edge.
    ignore_missing : bool, default False
        Whether a kind that the graph lacks matches nothing, rather than being an error.
    progress : bool, default False
        Whether to show a count of the work done on standard error.

    Returns
    -------
    Relation
        The pairs, which can also give a walk for each.

    Raises
    ------
    ValueError
        If the grammar names a kind that the graph lacks, if it has indexed symbols and the graph
        has no indices, or if a node is out of range.
    TypeError
        If `grammar` is no `Grammar`, or nodes are given by name.
    MemoryError
        If the pairs do not fit in the host's memory.

    Examples
    --------
    >>> g = cgo.Graph.from_edges([0, 1, 1], [1, 2, 3], kinds=["store", "load", "load"],
    ...                          kind_indices=[7, 7, 8])
    >>> same_field = cgo.language_reachability(g, cgo.Grammar("S -> store_i load_i"))
    >>> list(same_field), same_field.path(0, 2)[1]
    ([(0, 2)], ['store_i', 'load_i'])
    """
    if not isinstance(grammar, Grammar):
        remedy = "pass Grammar(text), Grammar.from_regex(pattern) or read_grammar(path)"
        raise TypeError(f"grammar is a {type(grammar).__name__}; {remedy}")
    with Query(graph) as q:
        require_terminals(grammar._parsed, q.graph, checks.flag(ignore_missing, "ignore_missing"))
        n, blocked = q.graph.n_nodes, q.rules(barriers).barriers
        starts, ends = _ascending(q, sources, "sources"), _ascending(q, sinks, "sinks")
        plan = _plan(_machine(grammar, q.graph), q.graph, blocked, starts, ends)
        paired = plan.product()
        is_held = plan.alphabet.backend is q.backend
        solver = q.backend if is_held or q.backend.has_room(plan.nbytes) else select("numpy")
        with progress_bar(None, progress, "step") as advance:
            solution = tabulate(solver, paired, advance)
        return relation_of(LanguagePairs(n, starts, ends, paired, solution, plan.alphabet))
