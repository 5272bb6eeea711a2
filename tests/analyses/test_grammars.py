"""The text of grammars and patterns, as people write it."""

import pytest

import cugraphops as cgo
from tests.oracles import each, refused

GRAPH = cgo.Graph.from_edges(
    range(4), range(1, 5), kinds=["a", "a", "é", "é"], kind_indices=[0] * 4, backend="numpy"
)
SAME = {
    "one line": "S -> a S é | a é",
    "no spaces": "S->a S é|a é\n",
    "comments": "# Balanced.\n\nS -> a S é  # Nested.\n  | a eps é",
    "other arrows": "S → a T é\nT ::= S | ε",
    "Windows": "\ufeffS -> a S é\r\nS -> a é\r\n",
    "decomposed and quoted": 'S -> "a" S e\u0301 | a "é"',
    "POCR": "T\ta\tS\nS\tT\té\nS\ta\té\n\nCount:\nS\n",
    "POCR with blocks": "Production:\nT a U\nU S\nU\nS T é\nInsert:\nT,S\nFollow:\nU\nCount:\nS",
}


@each("text", SAME)
def test_a_file_in_any_usual_form(text, tmp_path):
    (path := tmp_path / "g.cfg").write_bytes(text.encode())
    assert list(cgo.language_reachability(GRAPH, cgo.read_grammar(path))) == [(0, 4), (1, 3)]


def test_another_start(tmp_path):
    (path := tmp_path / "g.cfg").write_text(SAME["POCR"], "utf-8")
    assert list(cgo.language_reachability(GRAPH, cgo.read_grammar(path, start="T"))) == [(0, 3)]
    with refused("'Flw'", "did you mean 'Flow'"):
        cgo.Grammar("Flow -> a", start="Flw")


BAD_GRAMMARS = {
    "no rule": ("# Nothing.", "no rule"),
    "a pattern": ("a* b", "line 1", "->"),
    "no arrow": ("S -> a\nS a", "line 2", "->"),
    "two heads": ("S T -> a", "line 1", "one head"),
    "two arrows": ("S -> a T -> b", "second arrow"),
    "a gap": ("S -> a\n\nS -> a |", "line 3", "eps"),
    "a quote": ('S -> "a', "not closed"),
    "a reversed head": ("S -> a ^S", "'^S'", "before a kind"),
    "a kind as head": ("eps -> a", "'eps'", "cannot head"),
    "too many symbols": ("S -> a\n" * 5001, "line 5001", "10,000"),
    "too much text": ("#" * 1_000_001, "1,000,000"),
}
BAD_PATTERNS = {
    "empty": ("", "character 1", "missing"),
    "a gap": ("a | | b", "character 5", "missing"),
    "a lone star": ("*a", "'*'"),
    "open": ("(a b", "not closed"),
    "closed": ("a) b", "character 2", "not opened"),
    "a count": ("a{2}", "character 2", "'{'"),
    "a quote": ('a "b', "not closed"),
    "too deep": ("(" * 101 + "a" + ")" * 101, "100 deep"),
    "too long": ("a " * 10_001, "10,000"),
}


@each("case", BAD_GRAMMARS)
def test_a_bad_grammar(case):
    with refused(*case[1:]):
        cgo.Grammar(case[0])


@each("case", BAD_PATTERNS)
def test_a_bad_pattern(case):
    with refused(*case[1:]):
        cgo.Grammar.from_regex(case[0])


def test_the_deepest_pattern():
    deepest = cgo.Grammar.from_regex("(" * 100 + "a" + ")+" * 100)
    assert list(cgo.language_reachability(GRAPH, deepest)) == [(0, 1), (0, 2), (1, 2)]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"S a b c", ["line 1", "up to two symbols"]),
        (b"S = a", ["line 1", "->"]),
        (b"S a\nT a\nCount:\nS,T", ["Count:", "just the start"]),
        ("S -> a".encode("utf-16"), ["UTF-8"]),
    ],
)
def test_a_bad_file_is_named(content, words, tmp_path):
    (path := tmp_path / "g.cfg").write_bytes(content)
    with refused("g.cfg", *words):
        cgo.read_grammar(path)
