"""What every public call on a graph does: read its arguments, run, and hand back the results."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from .._arrays import interop
from .._arrays.checks import optional_count
from .._backends.backend import Backend
from .._backends.dispatch import select
from .._base import stats
from .._base.records import Array, Rules
from .._model.graph import Graph, as_graph, views_of
from .._model.kinds import allow_mask
from .._model.nodes import node_list, node_mask
from .._model.views import Views


class Query(NamedTuple):
    graph: Graph
    views: Views
    backend: Backend
    device: bool  # Whether results go to the GPU.

    def rules(self, allow: Any, barriers: Any = None, max_depth: int | None = None) -> Rules:
        return read_rules(self.graph, allow, barriers, max_depth)

    def nodes(self, nodes: Any, name: str) -> Array:
        """A caller's node list as int32 numbers, which go to the GPU only if they come from it."""
        numbers = node_list(nodes, self.graph, name)
        return numbers if self.backend.on_gpu else interop.to_host(numbers)

    def deliver(self, array: Array) -> Array:
        """A result of the backend's, where the caller wants it."""
        return interop.deliver(array, self.backend, self.device)

    @property
    def home(self) -> Backend:
        """The backend whose arrays `deliver` returns."""
        return interop.result_home(self.backend, self.device)


@contextmanager
def query(
    graph: Any, *inputs: Any, device: bool | None = None, weighted: bool = False
) -> Iterator[Query]:
    """A call on a `Graph`, or on a matrix, whose weights are read only if `weighted`.

    With `device=None`, results stay on the GPU if the graph or any of `inputs` came from there.
    """
    views = views_of(graph := as_graph(graph, weighted))
    if device is None:
        device = views.on_device or any(map(interop.on_gpu, inputs))
    elif device not in (True, False):
        raise TypeError(f"device is {device!r}; pass True for CuPy, False for NumPy, or None")
    elif device and not views.backend.on_gpu:
        select("cuda")  # Refuse before the work is done.
    with views.activate() as backend:
        yield Query(graph, views, backend, device)
    stats.count_call(backend.name)


def read_rules(graph: Graph, allow: Any, barriers: Any, max_depth: int | None) -> Rules:
    views = views_of(graph)
    if allow is not None and views.stored.kinds is None:
        raise ValueError(
            f"allow is {allow!r}, but the graph has no edge kinds; build it with kinds=, or leave "
            "allow out"
        )
    return Rules(
        None if allow is None else allow_mask(allow, graph.kind_names),
        None if barriers is None else node_mask(barriers, graph, "barriers", views.backend),
        optional_count(max_depth, "max_depth"),
    )
