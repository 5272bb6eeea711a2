"""Which nodes are joined by a walk that spells a word of a language."""

from typing import Any

import numpy as np

from ..._arrays import checks
from ..._arrays.interop import to_backend
from ..._backends.dispatch import select
from ..._base.records import Array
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

_EDGES_PER_MOVE = (
    1000  # With fewer, the host builds the product sooner than a GPU could be told to.
)


def _ascending(q: Query, nodes: Any, name: str) -> np.ndarray:
    if nodes is None:
        return np.arange(q.graph.n_nodes, dtype=np.int32)
    return q.backend.download(q.backend.xp.flatnonzero(q.mask(nodes, name)).astype(np.int32))


def _plan(machine: Machine, edges: EdgeColumns, barriers: Array | None) -> Plan:
    """On the host, if the product is too small or too large for the edges' backend."""

    def on(edges: EdgeColumns) -> Plan:
        blocked = None if barriers is None else to_backend(barriers, edges.backend)
        return Plan(machine, Alphabet(edges, blocked), edges.n_nodes)

    is_small = edges.tails.size < _EDGES_PER_MOVE * len(machine.moves)
    if not is_small and edges.backend.has_room((plan := on(edges)).nbytes):
        return plan
    return on(edges.on_host())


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
        n, blocked, edges = q.graph.n_nodes, q.rules(barriers).barriers, edge_columns(q.graph)
        starts, ends = _ascending(q, sources, "sources"), _ascending(q, sinks, "sinks")
        rules, start = without_indexed_heads(grammar._parsed, indices_of(edges))
        plan = _plan(machine_of(rules, start), edges, blocked)
        paired = plan.product(start, starts, ends)
        solver = q.backend if q.backend.has_room(plan.nbytes) else select("numpy")
        with progress_bar(None, progress, "step") as advance:
            solution = tabulate(solver, paired.mapped(solver.upload), advance)
        return relation_of(LanguagePairs(n, starts, ends, paired, solution, plan.alphabet))
