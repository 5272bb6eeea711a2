"""What every public call on a graph does: read its arguments, run, and hand back the results."""

from typing import Any, Self

from .._arrays import interop
from .._arrays.checks import optional_count
from .._base import stats
from .._base.records import Array, Rules
from .._model.allowing import with_mask
from .._model.graph import as_graph, views_of
from .._model.nodes import node_list, node_mask


class Query:
    """The context of a call on a `Graph`, or on a matrix, whose weights count only if `weighted`.

    With `device=None`, results stay on the GPU if the graph or any of `inputs` came from there.
    """

    def __init__(
        self,
        graph: Any,
        *inputs: Any,
        allow: Any = None,
        device: bool | None = None,
        weighted: bool = False,
    ) -> None:
        self.graph, self.allow = with_mask(as_graph(graph, weighted), allow)
        self.views = views_of(self.graph)
        self.backend, self._use = self.views.backend, self.views.activate()
        if device is None:
            device = self.views.on_device or any(map(interop.on_gpu, inputs))
        elif device not in (True, False):
            raise TypeError(f"device is {device!r}; pass True for CuPy, False for NumPy, or None")
        self.device = device
        self.home = interop.result_home(self.backend, device)  # Whose arrays `deliver` returns.

    def __enter__(self) -> Self:
        self._use.__enter__()
        return self

    def __exit__(self, kind: Any, *error: Any) -> None:
        self._use.__exit__(kind, *error)
        if kind is None:
            stats.count_call(self.backend.name)

    def rules(self, barriers: Any = None, max_depth: int | None = None) -> Rules:
        mask = None if barriers is None else self.mask(barriers, "barriers")
        return Rules(self.allow, mask, optional_count(max_depth, "max_depth"))

    def nodes(self, nodes: Any, name: str) -> Array:
        """A caller's node list as int32 numbers. They are on the GPU only if they came from it."""
        numbers = node_list(nodes, self.graph, name)
        return numbers if self.backend.on_gpu else interop.to_host(numbers)

    def node_set(self, nodes: Any, name: str) -> Array:
        """As `nodes`, but ascending and without repeats."""
        numbers = self.nodes(nodes, name)
        return interop.namespace(numbers).unique(numbers)

    def backend_nodes(self, nodes: Any, name: str) -> Array:
        """A caller's node list as int32 numbers, on the backend."""
        return interop.to_backend(self.nodes(nodes, name), self.backend)

    def mask(self, nodes: Any, name: str) -> Array:
        """A caller's node set as a boolean for each node, on the backend."""
        return node_mask(nodes, self.graph, name, self.backend)

    def deliver(self, array: Array) -> Array:
        """A result of the backend's, where the caller wants it."""
        return interop.deliver(array, self.backend, self.device)
