"""Every public name is documented, and the examples in its docstring hold on each backend."""

import doctest
import inspect
from pathlib import Path

import numpy as np
import pytest

import cugraphops as cgo


def public_docstrings():
    """The docstrings of `cgo.__all__` and of the public members that the package defines."""
    found = {}
    for name in cgo.__all__:
        public = getattr(cgo, name)
        if not callable(public):
            continue
        found[name] = public.__doc__
        for owner in reversed(getattr(public, "__mro__", ())):
            if owner.__module__.partition(".")[0] != "cugraphops":
                continue
            for member, value in vars(owner).items():
                has_own_text = inspect.isroutine(value) or isinstance(value, property)
                if has_own_text and not member.startswith("_"):
                    found[f"{name}.{member}"] = inspect.getdoc(getattr(public, member))
    functions = inspect.getmembers(cgo.csgraph, inspect.isfunction)
    return found | {f"csgraph.{n}": f.__doc__ for n, f in functions if "cugraphops" in f.__module__}


DOCSTRINGS = public_docstrings()
WITH_EXAMPLES = [name for name, text in DOCSTRINGS.items() if ">>>" in (text or "")]


def test_everything_public_has_a_docstring():
    assert [name for name, text in DOCSTRINGS.items() if not text] == []


def test_every_public_function_has_an_example():
    functions = {name for name in cgo.__all__ if inspect.isfunction(getattr(cgo, name))}
    classes = {"Graph", "BitTensor", "CsrOperator", "TransportOperator"}
    assert (functions | classes) - set(WITH_EXAMPLES) == set()


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_examples_hold(name, backend):
    names = {"cgo": cgo, "np": np}
    test = doctest.DocTestParser().get_doctest(DOCSTRINGS[name], names, name, None, None)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    report = []
    result = doctest.DocTestRunner(verbose=False, optionflags=flags).run(test, out=report.append)
    assert not result.failed, "".join(report)


@pytest.mark.parametrize("page", ["README.md", "docs/api.md", "docs/csgraph.md"])
def test_the_manual_examples_hold(page, backend):
    path = Path(__file__).parents[2] / page
    result = doctest.testfile(str(path), module_relative=False, encoding="utf-8")
    assert result.attempted
    assert not result.failed
