"""Which nodes are joined by a walk that spells a word of a language."""

from typing import Any

import numpy as np

from ..._arrays import checks
from ..._backends.dispatch import select
from ..batches import progress_bar
from ..query import Query
from ..relations.host_graph import host_edges
from ..relations.relation import Relation, relation_of
from .alphabet import Alphabet, require_terminals
from .automaton import machine_of
from .grammar import Grammar
from .indices import without_indexed_heads
from .pairs import LanguagePairs
from .product import product
from .tabulation import tabulate


def _ascending(q: Query, nodes: Any, name: str) -> np.ndarray:
    if nodes is None:
        return np.arange(q.graph.n_nodes, dtype=np.int32)
    return np.flatnonzero(q.backend.download(q.mask(nodes, name))).astype(np.int32)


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
    pair. The pairs are computed on the CPU, on every backend.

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
    with Query(graph) as q, select("numpy").activate():
        require_terminals(grammar._parsed, q.graph, checks.flag(ignore_missing, "ignore_missing"))
        n, blocked = q.graph.n_nodes, q.rules(barriers).barriers
        starts, ends = _ascending(q, sources, "sources"), _ascending(q, sinks, "sinks")
        blocked = None if blocked is None else q.backend.download(blocked)
        alphabet = Alphabet(host_edges(q.graph), blocked)
        rules, start = without_indexed_heads(grammar._parsed, alphabet.indices())
        paired = product(machine_of(rules, start), start, alphabet, n, starts, ends)
        with progress_bar(None, progress, "step") as advance:
            table = tabulate(paired, advance)
        return relation_of(LanguagePairs(n, starts, ends, paired, table, alphabet.labels))
