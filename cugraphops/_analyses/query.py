"""The arguments that all traversals share."""

from typing import Any

from .._arrays.checks import optional_count
from .._arrays.interop import on_gpu
from .._backends.dispatch import select
from .._base.records import Rules
from .._model.graph import Graph
from .._model.kinds import allow_mask
from .._model.nodes import node_mask


def read_rules(graph: Graph, allow: Any, barriers: Any, max_depth: int | None) -> Rules:
    if allow is not None and graph._stored.kinds is None:
        raise ValueError(
            f"allow is {allow!r}, but the graph has no edge kinds; build it with kinds=, or leave "
            "allow out"
        )
    return Rules(
        None if allow is None else allow_mask(allow, graph.kind_names),
        None if barriers is None else node_mask(barriers, graph, "barriers", graph._backend),
        optional_count(max_depth, "max_depth"),
    )


def results_on_gpu(graph: Graph, device: bool | None, *arguments: Any) -> bool:
    if device is None:
        return graph._resident or any(map(on_gpu, arguments))
    if device not in (True, False):
        raise TypeError(f"device is {device!r}; pass True for CuPy, False for NumPy, or None")
    if device and not graph._backend.on_gpu:
        select("cuda")  # Refuse before the work is done.
    return device
