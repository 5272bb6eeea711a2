"""Who answers a call, a backend or SciPy, and every estimate behind `"auto"`."""

from collections.abc import Callable
from math import sqrt
from typing import Any, NamedTuple

from scipy import sparse

from .._backends import budget, dispatch
from .._backends.backend import Backend
from .._base import stats
from .._base.records import Csr
from ._input import Input


class LeftToScipy(Exception):
    """The call turns out to be one that backends do not take."""


class Task(NamedTuple):
    """What one search or pass costs, in nanoseconds and bytes."""

    scipy_per_node: float
    scipy_per_entry: float
    gpu_fixed: float
    gpu_per_level: float
    bytes_per_entry: int  # Uploaded.
    bytes_per_node: int  # The least that it holds while it works.


# SciPy's costs are those of graphs that fit its caches, so a doubt goes its way. The GPU's are
# an H100's.
ORDER = Task(8, 2, 1.1e6, 8e3, 4, 32)
HOPS = Task(60, 5, 1.5e6, 2e3, 4, 20)
DISTANCES = Task(70, 12, 1.8e6, 4e3, 12, 48)
WEAK = Task(15, 7, 1.3e6, 0, 4, 16)
STRONG = Task(10, 3, 4e6, 4e3, 4, 38)
FOREST = Task(20, 60, 2.8e6, 0, 12, 22)

_BYTES_PER_NS = 6  # Either way between host and GPU.
_LIMITED_SHARE = 0.1  # Of its work that SciPy is taken to do under a `limit`.
_START_UP = 1.5e9  # Importing CuPy, opening the device and loading kernels.
# A square mesh is about this many times the root of its nodes over their degree deep.
_MESH_DEPTH = 3  # A graph is priced as one,
_PATIENCE = 18e3  # and given up after this long for each unit of the root of its nodes.

_forgone = 0.0  # What the GPU would have saved so far, had it been started.


class Work(NamedTuple):
    task: Task
    searches: int = 1
    limited: bool = False
    scipy_steps: int = 0  # Of a slower method than the task's, about a nanosecond each.


def _saving(graph: Input, work: Work) -> float:
    task, n, m = work.task, graph.n, graph.n_entries
    scipy = work.searches * (task.scipy_per_node * n + task.scipy_per_entry * m)
    transfers = (task.bytes_per_entry * m + 4 * n + 8 * n * work.searches) / _BYTES_PER_NS
    gpu = task.gpu_fixed + transfers + task.gpu_per_level * _MESH_DEPTH * n / sqrt(max(m, 4 * n, 1))
    return scipy * (_LIMITED_SHARE if work.limited else 1) + work.scipy_steps - gpu


def _gpu_pays(graph: Input, work: Work) -> bool:
    """A script starts the GPU only once it has lost as much as that costs."""
    global _forgone
    saving = _saving(graph, work)
    if saving <= 0:
        return False
    _forgone += saving
    return _forgone > _START_UP or dispatch.is_loaded("cuda")


def _require_room(graph: Input, task: Task, backend: Backend) -> None:
    needed = task.bytes_per_node * graph.n
    if graph.backend is None:
        needed += 4 * graph.n + 4 * graph.n_entries
    what = f"work on {graph.n:,} nodes and {graph.n_entries:,} edges"
    backend.require(needed, what, "free some, or use backend 'numpy'")


def _from_scipy(result: Any, graph: Input) -> Any:
    if not graph.resident or isinstance(result, int):
        return result
    if isinstance(result, tuple):
        return tuple(_from_scipy(part, graph) for part in result)
    host = dispatch.select("numpy")
    if sparse.issparse(result):
        return graph.deliver_matrix(Csr(result.indptr, result.indices, graph.n, result.data), host)
    return graph.deliver(result, host)


def answer(
    graph: Input, work: Work, on_backend: Callable[[Backend], Any], in_scipy: Callable[[], Any]
) -> Any:
    is_free = graph.backend is None and not graph.resident and dispatch.default_name() == "auto"
    backend = graph.backend or dispatch.select(
        "numpy" if is_free and not _gpu_pays(graph, work) else None
    )
    if backend.name != "numpy":
        levels = None
        if is_free and work.task.gpu_per_level:
            levels = int(work.searches * sqrt(graph.n) * _PATIENCE / work.task.gpu_per_level)
        try:
            with backend.activate(), budget.at_most(levels):
                _require_room(graph, work.task, backend)
                result = on_backend(backend)
            stats.count_call(backend.name)
            return result
        except (LeftToScipy, budget.TooDeep):
            pass
        except MemoryError:
            if not is_free:
                raise
    return answer_on_host(graph, in_scipy)


def answer_on_host(graph: Input, in_scipy: Callable[[], Any]) -> Any:
    stats.count_call("scipy")
    with dispatch.select("numpy").activate():
        return _from_scipy(in_scipy(), graph)
