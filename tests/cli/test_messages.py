"""Messages name keyword arguments in Python, and flags on the command line."""

import ast
import pickle
import re
from pathlib import Path

import pytest

import cugraphops as cgo
from cugraphops._base.errors import out_of_memory
from cugraphops._base.messages import Message, Option, PythonOnly, advice, message_of
from cugraphops._cli.reading_flags import OPPOSITES, READING_FLAGS, with_flags
from tests.oracles import each

pytest.importorskip("pandas")

from tests.files import test_columns as columns
from tests.files import test_edge_lists as edge_lists
from tests.files import test_matrices as matrices
from tests.files import test_published_tables as published
from tests.files import test_the_rule as the_rule
from tests.files.answers import lines

KEYWORD = re.compile(rf"(?<![-\w])(?:{'|'.join(READING_FLAGS)})=")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("pass format='edgelist' or format='matrix'", "pass {0} edgelist or {0} matrix"),
        ("pass delimiter=, or weight=.", "pass --delimiter, or {1}."),
        ("pass delimiter=';' or delimiter='\\t'", "pass --delimiter ';' or --delimiter '\\t'"),
        ("pass source=0 and target=2.", "pass --source-column 0 and --target-column 2."),
        ("kind_index= is 3 (kind=False)", "--kind-index-column is 3 (--no-kinds)"),
        ("header=True, or header=False", "--header, or --no-header"),
        ("pass weight='kind= of time'", "pass {1} 'kind= of time'"),
        ("pass weight='-t'", "pass {1}='-t'"),
    ],
)
def test_options_become_flags(text, shown):
    assert advice(text) == text
    assert with_flags(advice(text)) == shown.format("--input-format", "--weight-column")


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_a_message_keeps_its_options_when_it_is_joined_and_pickled(protocol):
    message = "no kind=\nhere; pass " + Option("weight", "it's") + PythonOnly(", or not") + "."
    error = pickle.loads(pickle.dumps(ValueError(message.on_one_line()), protocol))
    assert str(error) == 'no kind= here; pass weight="it\'s", or not.'
    assert with_flags(message_of(error)) == 'no kind= here; pass --weight-column "it\'s".'


def test_a_lack_of_memory_keeps_the_options_of_its_remedy():
    error = out_of_memory("it", 2, 1, advice("use backend='numpy'"))
    assert with_flags(message_of(error)).endswith("free; use --backend numpy")


def test_a_plain_error_is_shown_as_it_is():
    assert message_of(ValueError("source=0")).parts == Message("source=0").parts == ["source=0"]


def test_text_from_the_user_never_becomes_a_flag(cli):
    Path("my header=True .csv").write_text("")
    assert "my header=True .csv: " in cli.refusal("info", "my header=True .csv")


def test_what_only_python_can_use_is_left_out(cli):
    assert "set --backend or CUGRAPHOPS_BACKEND" in cli.refusal("info g.csv --backend gpu")
    Path("e.txt").write_text("New York -> Rome\nRome -> San Jose\n")
    assert "--delimiter='->' --source-column 0 and --target-column 1" in cli.refusal("info e.txt")


FILES = {
    **{f"edge list, {k}": ("e.csv", case[0]) for k, case in edge_lists.REFUSALS.items()},
    **{f"matrix, {k}": case[:2] for k, case in matrices.REFUSALS.items()},
    **{f"rule, {k}": ("e.csv", lines(case[0])) for k, case in the_rule.REFUSED.items()},
    **{f"published, {k}": ("e.csv", lines(case[0])) for k, case in published.REFUSED.items()},
    **{f"remedied, {k}": ("e.csv", lines(case[0])) for k, case in published.REMEDIED.items()},
}


def assert_shows_flags(shown, error):
    """No keyword is left, and a flag stands for each that Python names."""
    assert not KEYWORD.search(shown)
    for keyword in KEYWORD.findall(str(error)):
        assert any(flags.get(keyword[:-1], "\0") in shown for flags in (READING_FLAGS, OPPOSITES))


@each("case", FILES)
def test_no_refusal_of_a_file_shows_a_keyword(cli, case):
    name, content = case
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    with pytest.raises(ValueError) as refusal:
        cgo.read_graph(name)
    assert_shows_flags(cli.refusal(f"convert {name} -o out.npz"), refusal.value)


@each("case", columns.BAD_OPTIONS)
def test_no_refusal_of_an_option_shows_a_keyword(cli, case):
    Path("e.csv").write_text("src,dst,kind,i\n1,2,call,0\n2,3,ret,0\n")
    with pytest.raises((ValueError, TypeError)) as refusal:
        cgo.read_graph("e.csv", **case[0])
    assert_shows_flags(with_flags(message_of(refusal.value)), refusal.value)


def test_the_readers_name_options_only_in_literal_advice():
    """This covers the refusals that no table above provokes."""
    for path in (Path(cgo.__file__).parent / "_files").rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        calls = (node for node in nodes if isinstance(node, ast.Call))
        advised = [call.args[0] for call in calls if getattr(call.func, "id", "") == "advice"]
        for text in advised:
            assert isinstance(text, ast.Constant), f"{path}:{text.lineno}"
            assert advice(text.value) == text.value
            assert not KEYWORD.search(with_flags(advice(text.value)))
        allowed = advised + [node.value for node in nodes if isinstance(node, ast.Expr)]
        for node in nodes:
            if isinstance(node, ast.Constant) and node not in allowed:
                assert not KEYWORD.search(str(node.value)), f"{path}:{node.lineno}"
