"""The names whose work stays SciPy's, and what each makes of a `Graph`."""

from collections.abc import Callable
from functools import partial, update_wrapper
from typing import Any, NoReturn

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph as scipy_csgraph

from .._base.records import INT32_MAX
from .._model.graph import Graph
from ._input import for_numpy, refuse_networkx


def _summable(graph: Graph) -> sparse.csr_array:
    """SciPy adds up and negates weights in their own type, which could wrap round."""
    matrix = graph.to_scipy()
    if matrix.dtype.kind == "f":
        return matrix
    return matrix.astype(np.result_type(matrix.dtype, np.int64))


def _capacities(graph: Graph) -> sparse.csr_array:
    """Parallel edges add up, since keeping only the lightest would lose flow."""
    edges = graph.edges()
    weights = edges.get("weight", np.ones(graph.n_edges)).astype(np.float64)
    matrix = sparse.csr_array((weights, (edges["source"], edges["target"])), (graph.n_nodes,) * 2)
    if not ((weights == weights.round()).all() and (np.abs(matrix.data) <= INT32_MAX).all()):
        raise ValueError(
            "capacities must be whole numbers below 2**31; scale and round the weights, and pass "
            "graph.with_weights(rounded)"
        )
    return matrix.astype(np.int32)


def _not_dense(graph: Graph) -> NoReturn:
    raise TypeError(
        "this call converts a dense array; for a Graph, call graph.to_scipy() to get a sparse "
        "matrix, or csgraph_to_masked(graph) to get a masked one"
    )


_READERS: dict[str, Callable[[Graph], sparse.csr_array]] = {
    "laplacian": _summable,
    "maximum_flow": _capacities,
    "csgraph_from_dense": _not_dense,
    "csgraph_from_masked": _not_dense,
    "csgraph_masked_from_dense": _not_dense,
}


def _call(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    def for_scipy(argument: Any) -> Any:
        refuse_networkx(argument)
        if isinstance(argument, Graph):
            return _READERS.get(function.__name__, Graph.to_scipy)(argument)
        return for_numpy(argument, "an argument")  # Predecessors may have come from the GPU.

    options = {key: for_scipy(value) for key, value in options.items()}
    return function(*map(for_scipy, arguments), **options)


def scipys(name: str) -> Any:
    """SciPy's object of this name, made to take a `Graph` wherever it takes a sparse matrix."""
    theirs = getattr(scipy_csgraph, name)
    if isinstance(theirs, type):
        return theirs
    return update_wrapper(partial(_call, theirs), theirs)  # A closure would not pickle.
