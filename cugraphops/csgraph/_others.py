"""The names whose work stays SciPy's."""

from collections.abc import Callable
from functools import partial, update_wrapper
from typing import Any

from scipy.sparse import csgraph as scipy_csgraph

from .._graph import Graph
from ._input import refuse_networkx

_TAKING_NO_GRAPH = (
    "NegativeCycleError",
    "csgraph_from_dense",
    "csgraph_from_masked",
    "csgraph_masked_from_dense",
)


def _for_scipy(argument: Any) -> Any:
    refuse_networkx(argument)
    return argument.to_scipy() if isinstance(argument, Graph) else argument


def _call(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    options = {key: _for_scipy(value) for key, value in options.items()}
    return function(*map(_for_scipy, arguments), **options)


def scipys(name: str) -> Any:
    """SciPy's object of this name, made to take a `Graph` wherever it takes a sparse matrix."""
    theirs = getattr(scipy_csgraph, name)
    if name in _TAKING_NO_GRAPH:
        return theirs
    return update_wrapper(partial(_call, theirs), theirs)  # A closure would not pickle.
