"""Every public call has a full numpydoc docstring, whose examples hold on each backend."""

import dataclasses
import doctest
import inspect
import re
from pathlib import Path

import numpy as np
import pytest

import cugraphops as cgo


def is_ours(value):
    return value.__module__.partition(".")[0] == "cugraphops"


def public_objects():
    """The functions and classes that the package defines for users, and their public members."""
    found = {name: public for name in cgo.__all__ if callable(public := getattr(cgo, name))}
    for name, public in list(found.items()):
        for owner in filter(is_ours, getattr(public, "__mro__", ())):
            for member, value in vars(owner).items():
                has_own_text = inspect.isroutine(value) or isinstance(value, property)
                if has_own_text and not member.startswith("_"):
                    found[f"{name}.{member}"] = getattr(public, member)
    for name in ("csgraph", "distributed", "linalg", "network"):
        functions = inspect.getmembers(getattr(cgo, name), inspect.isfunction)
        found |= {f"{name}.{n}": f for n, f in functions if is_ours(f) and not n.startswith("_")}
    return found


PUBLIC = public_objects()
# `inspect.getdoc` would fall back on the text of SciPy's base class.
DOCSTRINGS = {name: inspect.cleandoc(public.__doc__ or "") for name, public in PUBLIC.items()}
WITH_EXAMPLES = [name for name, text in DOCSTRINGS.items() if ">>>" in text]
# The members of `Backend` are a provisional contract for the authors of backends.
CALLS = [name for name in PUBLIC if callable(PUBLIC[name]) and not name.startswith("Backend.")]


def sections(name):
    """The text under each underlined title."""
    _, *parts = re.split(r"(?m)^([A-Z][a-zA-Z ]+)\n-{3,}\n", DOCSTRINGS[name])
    return dict(zip(parts[::2], parts[1::2], strict=True))


def entries(section):
    """The names that a section describes. A name counts only if indented text follows it."""
    heads = re.findall(r"(?m)^(\S.*)\n +\S", section)
    return [name.strip("*") for head in heads for name in head.split(" : ")[0].split(", ")]


def is_error(public):
    return inspect.isclass(public) and issubclass(public, Exception)


def parameters(public):
    if is_error(public):
        return ["args"]  # Python gives no signature for an exception.
    return [name for name in inspect.signature(public).parameters if name != "self"]


def test_the_search_finds_every_kind_of_call():
    kinds = {"bfs", "Graph", "Graph.from_csr", "CsrOperator.rdot", "distributed.dijkstra"}
    assert kinds | {"csgraph.yen"} <= set(CALLS)


def test_everything_public_has_a_docstring():
    assert [name for name, text in DOCSTRINGS.items() if not text] == []


@pytest.mark.parametrize("name", CALLS)
def test_the_parameters_are_those_of_the_signature(name):
    # Users read a result's fields, and never pass them.
    title = "Attributes" if dataclasses.is_dataclass(PUBLIC[name]) else "Parameters"
    assert entries(sections(name).get(title, "")) == parameters(PUBLIC[name])


@pytest.mark.parametrize("name", CALLS)
def test_a_call_says_what_it_returns_and_raises_and_has_an_example(name):
    public, found = PUBLIC[name], sections(name)
    returned = None if inspect.isclass(public) else inspect.signature(public).return_annotation
    if returned not in (None, "None"):
        assert entries(found.get("Returns") or found.get("Yields", "")), "Returns is missing"
    checks_nothing = dataclasses.is_dataclass(public) or is_error(public)
    if parameters(public) and not checks_nothing:  # Any other call can refuse an argument.
        assert entries(found.get("Raises", "")), "Raises is missing"
    assert ">>>" in found.get("Examples", ""), "Examples is missing"


@pytest.mark.filterwarnings("ignore:Port 8787")  # Other tests may have left a cluster running.
@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_examples_hold(name, backend):
    if name.startswith("distributed."):
        pytest.importorskip("distributed")
    names = {"cgo": cgo, "np": np}
    test = doctest.DocTestParser().get_doctest(DOCSTRINGS[name], names, name, None, None)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    report = []
    result = doctest.DocTestRunner(verbose=False, optionflags=flags).run(test, out=report.append)
    assert not result.failed, "".join(report)


@pytest.mark.parametrize("page", ["README.md", "docs/api.md", "docs/scipy.md", "docs/analysis.md"])
def test_the_manual_examples_hold(page, backend):
    path = Path(__file__).parents[2] / page
    result = doctest.testfile(str(path), module_relative=False, encoding="utf-8")
    assert result.attempted
    assert not result.failed
