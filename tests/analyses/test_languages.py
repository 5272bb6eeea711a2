"""language_reachability, against a plain solver."""

import re
from itertools import pairwise
from random import Random

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse.csgraph import shortest_path

import cugraphops as cgo
from cugraphops._analyses.languages import automaton, bit_table, reachability, worklist
from cugraphops._backends import host_memory
from cugraphops._model.graph import views_of
from tests.analyses import languages
from tests.analyses.languages import graph_of, is_proof, solve, steps, text_of
from tests.oracles import each, refused

pytestmark = pytest.mark.usefixtures("backend")


def rules_of(text):
    written = (line.split("->") for line in text.split(";"))
    return [(h.strip(), body.split()) for h, bodies in written for body in bodies.split("|")]


def check(n, edges, rules, random, proofs=4):
    graph, grammar = graph_of(n, edges), cgo.Grammar(text_of(rules))
    sources, sinks, barriers = (random.sample(range(n), k) for k in (n // 3 + 1, n // 2, n // 4))
    for options in {}, {"sources": sources, "sinks": sinks, "barriers": barriers}:
        blocked = options.get("barriers", ())
        pairs = solve(n, steps(edges, blocked), rules)
        pairs = sorted(p for p in pairs if not options or (p[0] in sources and p[1] in sinks))
        found = cgo.language_reachability(graph, grammar, **options)
        assert (list(found), found.count()) == (pairs, len(pairs)), text_of(rules)
        some = [(u, v) for u in range(min(n, 8)) for v in range(n)]
        assert [pair for pair in some if pair in found] == [pair for pair in pairs if pair[0] < 8]
        for u, v in pairs[-1:]:
            assert found._pairs.lengths(u, found[u])[-1] == len(found.path(u, v)[1])
        for u, v in random.sample(pairs, min(proofs, len(pairs))):
            nodes, terminals = found.path(u, v)
            assert (nodes[0], nodes[-1]) == (u, v)
            assert len(nodes) > 20 or is_proof(nodes.tolist(), terminals, edges, rules, blocked)


@pytest.mark.parametrize("seed", range(10))
def test_random_grammars_on_random_graphs(seed, monkeypatch):
    random = Random(seed)
    if seed == 0:  # As with a grammar that is too large to write out.
        monkeypatch.setattr(automaton, "_SPARE", -(10**9))
    if seed % 2:  # As with a large graph, whose product is built on the GPU.
        monkeypatch.setattr(reachability, "_FEW_EDGES", -(10**9))
    for _ in range(20):
        n = random.randint(1, 8)
        check(n, languages.random_edges(random, n), languages.random_rules(random), random)


GRAMMARS = {
    "aliases": "V -> B V | V A | M | F_i f_i |; M -> bbar V b; F_i -> fbar_i V; "
    "A -> A A | a M | a |; B -> B B | M abar | abar |",
    "realisable": "S -> P N; P -> A P | g_i P |; N -> A N | f_i N |; A -> A A | C_i g_i | a |; "
    "C_i -> f_i A",
    "an index that waits": "S -> C_i g_i; C_i -> f_i | C_i a | b C_i | C_i S",
    "an index that nests": "S -> f_i X_i g_i; X_i -> a X_i b | f_i | X_i X_i",
    "any index": "S -> f_i X_i g_i; X_i -> a |",
    "three of one index": "S -> f_i S g_i a fbar_i | b |",
    "linear to the right": "S -> a T | b; T -> b S | f_i U; U -> S | a U",
    "linear to the left": "S -> T a | b; T -> S b | U f_i; U -> S | U a",
    "nothing": "S -> S a",
}


@each("text", GRAMMARS)
def test_usual_grammars(text):
    random = Random(text)
    for n in 4, 7, 12:
        check(n, languages.random_edges(random, n), rules_of(text), random)


def test_rows_of_several_chunks(monkeypatch):
    monkeypatch.setattr(worklist, "_BITS_IN_ALL", 0)
    monkeypatch.setattr(worklist, "_FEWEST_LANES", 64)
    random = Random(3)
    edges = [edge for _ in range(2) for edge in languages.random_edges(random, 200)][:260]
    for name in "aliases", "realisable":
        check(200, edges, rules_of(GRAMMARS[name]), random)


@pytest.mark.parametrize("text", ["a* b?", "S -> a S b | a S | eps"])
def test_thousands_of_sources_and_calls(text, monkeypatch):
    """On the GPU, rows then have pages of several columns, and lanes go in several batches."""
    monkeypatch.setattr(bit_table, "_MOST_LANES_TO_FLOW", 4096)
    random, n = np.random.default_rng(0), 9000
    a, b = (sp.random_array((n, n), density=0.5 / n, rng=random, dtype=bool) for _ in "ab")
    kinds = ["a"] * a.nnz + ["b"] * b.nnz
    graph = cgo.Graph.from_edges(*np.hstack([a.coords, b.coords]), n_nodes=n, kinds=kinds)
    is_regular, same = "*" in text, sp.eye_array(n, dtype=bool)
    expected = same
    for _ in range(60):
        expected = same + b + a @ expected if is_regular else same + a @ expected @ (same + b)
    grammar = cgo.Grammar.from_regex(text) if is_regular else cgo.Grammar(text)
    assert (cgo.language_reachability(graph, grammar).to_scipy() != expected).nnz == 0


def test_what_the_gpu_has_no_room_for_goes_to_the_host(monkeypatch):
    edges, rules = languages.random_edges(Random(5), 9), rules_of(GRAMMARS["realisable"])
    graph, expected = graph_of(9, edges), solve(9, steps(edges), rules)
    closure = list(cgo.transitive_closure(graph))
    monkeypatch.setattr(reachability, "_FEW_EDGES", -(10**9))
    for name, lack in ("free_bytes", lambda *_: 0), ("has_room", lambda *_: False):
        monkeypatch.setattr(type(views_of(graph).backend), name, lack)
        assert set(cgo.language_reachability(graph, cgo.Grammar(text_of(rules)))) == expected
        assert list(cgo.transitive_closure(graph)) == closure


def random_pattern(random, depth=3):
    if not depth or random.random() < 0.2:
        return random.choice("ab.")
    shape = random.choice(["{} {}", "{} {}", "({}|{})", "({})*", "({})+", "({})?", "({})+?"])
    return shape.format(random_pattern(random, depth - 1), random_pattern(random, depth - 1))


@pytest.mark.parametrize("seed", range(3))
def test_a_pattern_takes_the_words_that_python_does(seed):
    random = Random(seed)
    words = [f"{node:b}"[1:].translate({48: "a", 49: "b"}) for node in range(1, 64)]
    tree = graph_of(63, [((v - 1) // 2, v, words[v][-1], 0) for v in range(1, 63)])
    twins = "a* (a b* | b b* | b a* | a b* a)?"  # Two of its loops have the same ways out.
    for pattern in (twins, *(random_pattern(random) for _ in range(15))):
        theirs = re.compile(pattern.replace(" ", "").replace("+?", "*"))
        expected = [v for v, word in enumerate(words) if theirs.fullmatch(word)]
        found = cgo.language_reachability(tree, cgo.Grammar.from_regex(pattern), sources=0)
        assert found[0].tolist() == expected, pattern
        assert ["".join(found.path(0, v)[1]) for v in expected] == [words[v] for v in expected]
        back = cgo.language_reachability(tree, cgo.Grammar.from_regex(f"^({pattern})"), sinks=0)
        assert list(back) == [(v, 0) for v in expected]


def test_a_patterns_walk_is_a_shortest_one():
    graph = graph_of(30, languages.random_edges(Random(0), 30))
    found = cgo.language_reachability(graph, cgo.Grammar.from_regex("(.? .?)*"))
    hops = shortest_path(graph.to_scipy(), unweighted=True)
    assert [len(found.path(u, v)[1]) for u, v in found] == hops[np.isfinite(hops)].tolist()


def test_the_reversed_graph_and_one_with_no_kinds():
    edges = languages.random_edges(Random(5), 9)
    rules, turned = rules_of(GRAMMARS["realisable"]), [(v, u, *rest) for u, v, *rest in edges]
    found = cgo.language_reachability(graph_of(9, edges).T, cgo.Grammar(text_of(rules)))
    assert set(found) == solve(9, steps(turned), rules)
    found = cgo.language_reachability([[0, 1], [0, 0]], cgo.Grammar.from_regex(". ^."))
    assert (list(found), found.path(0, 0)[1]) == ([(0, 0)], [".", "^."])
    nothing = cgo.Graph.from_edges([], [])
    assert list(cgo.language_reachability(nothing, cgo.Grammar("S -> . S | eps"))) == []


def test_a_kind_of_the_graph_comes_before_other_readings():
    graph = graph_of(6, [(0, 1, "a", 0), (2, 3, "abar", 0), (4, 5, "load", 1), (5, 0, "x y", 0)])

    def pairs(body):
        return list(cgo.language_reachability(graph, cgo.Grammar(f"S -> {body}")))

    assert pairs("abar") == [(2, 3)]
    assert pairs("load_i loadbar_i") == [(4, 4)]
    assert pairs('^"x y"') == [(0, 5)]


def test_a_kind_for_each_site():
    sites = range(100)
    edges = [(k, 200, f"call{k}", 0) for k in sites] + [(200, 100 + k, f"ret{k}", 0) for k in sites]
    grammar = cgo.Grammar("S -> eps | " + " | ".join(f"call{k} S ret{k}" for k in sites))
    found = cgo.language_reachability(graph_of(201, edges), grammar)
    assert [(u, v) for u, v in found if u != v] == [(k, 100 + k) for k in sites]


def test_nesting_deeper_than_pythons_stack():
    graph = cgo.Graph.from_edges(range(4000), range(1, 4001), kinds=["a"] * 2000 + ["b"] * 2000)
    found = cgo.language_reachability(graph, cgo.Grammar("S -> a S b | a b"), sources=0)
    assert list(found) == [(0, 4000)]
    assert found.path(0, 4000)[0].tolist() == list(range(4001))
    chain = "\n".join(f"S{i} -> a S{j}" for i, j in pairwise(range(2001))) + "\nS2000 -> b"
    small = graph_of(2, [(0, 0, "a", 0), (0, 1, "b", 0)])
    assert list(cgo.language_reachability(small, cgo.Grammar(chain))) == [(0, 1)]


def test_a_walk_too_long_to_list_is_refused_and_an_empty_one_is_not():
    doubling = "\n".join(f"S{i} -> S{j} S{j}" for i, j in pairwise(range(61)))
    loop = graph_of(1, [(0, 0, "a", 0)])
    with refused(f"{2**60:,} steps"):
        cgo.language_reachability(loop, cgo.Grammar(doubling + "\nS60 -> a")).path(0, 0)
    assert not cgo.language_reachability(loop, cgo.Grammar(doubling + "\nS60 -> eps")).path(0, 0)[1]


def test_what_the_graph_lacks_is_refused_with_its_line():
    graph = cgo.Graph.from_edges([0, 1], [1, 2], kinds=["assign", "load_i"])
    misspelt = cgo.Grammar("Start -> assign\nStart -> asign Start")
    with refused("line 2", "'asign'", "did you mean 'assign'", "ignore_missing=True"):
        cgo.language_reachability(graph, misspelt)
    assert list(cgo.language_reachability(graph, misspelt, ignore_missing=True)) == [(0, 1)]
    with refused("did you mean 'Flow'"):
        cgo.language_reachability(graph, cgo.Grammar("Flow -> assign Flw"))
    with refused("line 1", "'load_i'", "kind_indices="):
        cgo.language_reachability(graph, cgo.Grammar("S -> load_i"), ignore_missing=True)
    with refused("character 1", "no named kinds"):
        cgo.language_reachability([[1]], cgo.Grammar.from_regex("a"))
    with pytest.raises(TypeError, match="from_regex"):
        cgo.language_reachability(graph, "assign*")


def test_pairs_too_many_to_list_are_counted(monkeypatch):
    graph = cgo.Graph.from_edges(range(1000), range(1, 1001), kinds=["a"] * 1000, backend="numpy")
    monkeypatch.setattr("cugraphops._analyses.languages.integer_rows._BYTES_PER_WORD", 1 << 40)
    found = cgo.language_reachability(graph, cgo.Grammar.from_regex("a+"))
    assert found.count() == 500_500
    with pytest.raises(MemoryError, match="500,500 pairs"):
        found[0]


def test_what_cannot_fit_is_refused(monkeypatch):
    n = 100_000
    graph = cgo.Graph.from_edges(range(n), range(1, n + 1), kinds=["f"] * n, kind_indices=range(n))
    with refused("'X_i'", "100,000 indices"):
        cgo.language_reachability(graph, cgo.Grammar("X_i -> f_i X_i f_i | eps"))
    monkeypatch.setattr(host_memory, "free_bytes", lambda: 1 << 28)
    with pytest.raises(MemoryError, match="20,000,000 edges"):
        cgo.language_reachability(graph, cgo.Grammar("S ->" + " f" * 200))
