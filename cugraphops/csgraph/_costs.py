"""Every estimate behind `"auto"` for these functions."""

from math import sqrt
from typing import NamedTuple

from .._auto.choice import Estimate, slowness


class Task(NamedTuple):
    """What one search or pass costs, in nanoseconds and bytes."""

    scipy_per_node: float
    scipy_per_entry: float
    gpu_fixed: float
    gpu_per_level: float  # Of a mesh,
    gpu_per_thin_level: float  # and of a chain.
    bytes_per_entry: int  # Uploaded.
    bytes_per_node: int  # The least that it holds while it works.


# SciPy's costs are those of graphs that fit its caches, so a close call goes to SciPy. The GPU's
# are an H100's, with the kernels' times scaled to the card.
ORDER = Task(8, 2, 1.1e6, 7e3, 6e3, 4, 32)
HOPS = Task(60, 5, 1.5e6, 2e3, 1.2e3, 4, 20)
DISTANCES = Task(70, 12, 1.8e6, 4e3, 2e3, 12, 48)
WEAK = Task(15, 7, 1.3e6, 0, 0, 4, 16)
STRONG = Task(10, 3, 4e6, 4e3, 4e3, 4, 38)
FOREST = Task(20, 60, 2.8e6, 0, 0, 12, 22)

_BYTES_PER_NS = 6  # Either way between host and GPU.
_GPU_SHARE = 0.005  # Of SciPy's time, on a graph that is not deep.
_LIMITED_SHARE = 0.1  # Of its work that SciPy is taken to do under a `limit`.
# A square mesh is about this many times the root of its nodes over their degree deep.
_MESH_DEPTH = 3  # A graph is priced as one,
_TIME_LIMIT = 15e3  # and given up after this long for each unit of the root of its nodes,
_SHARE_TO_LOSE = 0.2  # and this share of SciPy's time.
_MISS_PER_NODE, _MISS_PER_ENTRY = 50, 15  # What SciPy loses where edges lead to far-off numbers.
FAR = 1 << 15


class Work(NamedTuple):
    task: Task
    searches: int = 1
    limited: bool = False
    scipy_steps: int = 0  # Of a slower method than the task's, about a nanosecond each.


def estimate(work: Work, n: int, m: int, far_share: float = 0) -> Estimate:
    """For a graph of n nodes and m entries, of which a share lie over `FAR` from the diagonal."""
    task = work.task
    scipy = work.searches * (task.scipy_per_node * n + task.scipy_per_entry * m)
    transfers = (task.bytes_per_entry * m + 4 * n + 8 * n * work.searches) / _BYTES_PER_NS
    gpu = task.gpu_fixed + transfers + task.gpu_per_level * _MESH_DEPTH * n / sqrt(max(m, 4 * n, 1))
    scipy *= _LIMITED_SHARE if work.limited else 1
    saving = scipy * (1 - _GPU_SHARE * slowness()) + work.scipy_steps - gpu
    if not task.gpu_per_level:
        return Estimate(saving)
    misses = work.searches * far_share * (_MISS_PER_NODE * n + _MISS_PER_ENTRY * m)
    time_limit = work.searches * sqrt(n) * _TIME_LIMIT + _SHARE_TO_LOSE * (
        scipy + work.scipy_steps + misses
    )
    return Estimate(saving, int(time_limit / task.gpu_per_thin_level))
