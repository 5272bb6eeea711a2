"""Reading node sets and node lists, in all the forms that callers may give them."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from .._arrays import checks
from .._arrays.interop import as_array, namespace, to_backend
from .._backends.backend import Backend
from .._base.records import Array
from .labels import Named, index_of, node_order, require_node_order

_BY_NAME = ", or turn names into node numbers with g.lookup"


class NodeMask(ABC):
    """What this module needs of a `BitTensor`, which itself reads nodes through this module."""

    _labels: Any = None  # The index of the pandas object that the rows came from.

    @property
    @abstractmethod
    def shape(self) -> tuple[int, ...]: ...

    @abstractmethod
    def _mask(self) -> Array:
        """The first lane, as NumPy or CuPy booleans."""


def _count(graph: Named | int) -> int:
    return graph if isinstance(graph, int) else graph.n_nodes


def _read(nodes: Any, graph: Named | int, name: str) -> Array:
    """A boolean mask in node order or an array of valid node numbers, wherever it lives."""
    n = _count(graph)
    if type(nodes) is int and 0 <= nodes < n:
        return np.array([nodes], np.int32)
    if isinstance(nodes, NodeMask):
        if nodes.shape != (n,):
            raise ValueError(f"{name} is a BitTensor of shape {nodes.shape}; pass one of {(n,)}")
        require_node_order(nodes._labels, graph, name)
        return nodes._mask()
    if nodes is None:
        raise TypeError(f"{name} is None; pass node numbers, or range({n}) for all of them")
    is_set = isinstance(nodes, set | frozenset)
    array = as_array(list(nodes) if is_set else checks.listed(nodes), name)
    if array.ndim > 1:
        raise ValueError(f"{name} has shape {array.shape}; pass a node, a flat array or a mask")
    has_objects = array.dtype == object and array.size
    if has_objects and all(type(item) in (bool, np.bool_) for item in array.flat):
        array = array.astype(np.bool_)  # As pandas gives a mask that once had missing values.
    if array.dtype == np.bool_ and array.ndim == 1 and not is_set:
        mask = checks.vector(array, f"the boolean mask {name}", n, "node")
        order = node_order(index_of(nodes), graph, name, f"g.lookup({name}.index[{name}])")
        return mask if order is None else mask[order]
    numbers = checks.integers(array.reshape(-1), name, 0, n - 1, _BY_NAME).astype(np.int32)
    return np.sort(numbers) if is_set else numbers


def node_list(nodes: Any, graph: Named | int, name: str) -> Array:
    """Contiguous int32 node numbers, with their order and repeats, wherever they live.

    Pass the graph, whose names align a pandas mask. With just a count, such a mask is refused.
    """
    array = _read(nodes, graph, name)
    if array.dtype == np.bool_:
        return namespace(array).flatnonzero(array).astype(np.int32)
    return array


def node_mask(nodes: Any, graph: Named | int, name: str, backend: Backend) -> Array:
    """One contiguous boolean per node, on the backend."""
    array = to_backend(_read(nodes, graph, name), backend)
    if array.dtype == np.bool_:
        return backend.xp.ascontiguousarray(array)
    mask = backend.xp.zeros(_count(graph), np.bool_)
    mask[array] = True
    return mask
