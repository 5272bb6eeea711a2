"""All pairs of a language or a closure, against the counts that other solvers agree on."""

from functools import partial

import numpy as np
import pytest

import cugraphops as cgo

from . import timing
from .test_analyses import generated
from .workloads import find

PAIRS = {
    ("art.vfg", "vf.cfg"): 48_291,
    ("art.vfg", "taint.cfg"): 627_742,
    ("nab.vfg", "vf.cfg"): 3_782_477,
    ("nab.vfg", "taint.cfg"): 13_511_995,
    ("xz.alias", "aa.cfg"): 211_446,
    ("leela.alias", "aa.cfg"): 4_196_637,
    ("x264.alias", "aa.cfg"): 5_503_297,
    ("povray.alias", "aa.cfg"): 27_946_238,
}


def record(row, graph, count, expected):
    assert count() == expected
    row["Nodes"], row["Edges"], row["Pairs"] = graph.n_nodes, graph.n_edges, expected
    row["Time"] = row.headline(count, 9 if timing.once(count)[0] < 50 else 3)
    row["Peak MB"] = timing.peak_bytes(count) / 1e6


@pytest.mark.parametrize(("name", "rules"), PAIRS)
def test_grammar(name, rules, data, new_row):
    graph = cgo.read_graph(find(data, f"{name}.gz"), kind_index=3)
    grammar, row = cgo.read_grammar(find(data, rules)), new_row("All pairs", f"{name}, {rules}")
    record(
        row, graph, lambda: cgo.language_reachability(graph, grammar).count(), PAIRS[name, rules]
    )


@pytest.mark.parametrize(("name", "rules"), [("xz.alias", "aa.cfg"), ("nab.vfg", "vf.cfg")])
def test_grammar_without_a_gpu(name, rules, data, new_row):
    graph = cgo.read_graph(find(data, f"{name}.gz"), kind_index=3, backend="numpy")
    grammar = cgo.read_grammar(find(data, rules))
    row = new_row("NumPy backend", f"`language_reachability`, {name}, {rules}")
    row["Time"], count = row.once(lambda: cgo.language_reachability(graph, grammar).count())
    assert count == PAIRS[name, rules]


def test_transitive_closure(data, new_row):
    graph = cgo.read_graph(find(data, "p2p-Gnutella31.tsv.gz"))
    row = new_row("All pairs", "`transitive_closure`, p2p-Gnutella31")
    record(row, graph, lambda: cgo.transitive_closure(graph).count(), 884_179_859)


@pytest.mark.parametrize("dimensions", [1, 2])
def test_a_deep_closure(dimensions, scale, new_row):
    side = round((250_000 * 2 ** (scale - 22)) ** (1 / dimensions))
    nodes = np.random.default_rng(0).permutation(side**dimensions).reshape(side, -1)
    ends = (np.append(nodes[part], nodes[:, part]) for part in (slice(-1), slice(1, None)))
    graph = cgo.Graph.from_edges(*ends)
    row = new_row(
        "All pairs", f"`transitive_closure`, a shuffled {['path', 'grid'][dimensions - 1]}"
    )
    pairs = (side * (side + 1) // 2) ** dimensions - nodes.size
    record(row, graph, lambda: cgo.transitive_closure(graph).count(), pairs)


def test_regular_expression(scale, load, new_row):
    """It takes every word, so it must find what the plain search does."""
    n, edges = generated(load(f"program{scale}"))
    kinds = np.array(["step", "call", "return"], object)[np.sign(edges[:, 2])]
    graph = cgo.Graph.from_edges(edges[:, 0], edges[:, 1], n_nodes=n, kinds=kinds)
    grammar = cgo.Grammar.from_regex("step* (call .* | return .*)?")
    random = np.random.default_rng(1)
    sources, sinks = np.split(random.choice(n, 256 + 1024, replace=False), [256])
    row = new_row("A regular expression", f"program{scale}")
    expected = len(cgo.reachability(graph, sources, sinks))
    row["`reachability`"] = timing.median(lambda: cgo.reachability(graph, sources, sinks), 3)
    search = partial(cgo.language_reachability, graph, grammar, sources=sources, sinks=sinks)
    assert search().count() == expected
    row["Time"] = row.headline(search, 3)
