"""Graph traversal, bitset dataflow and sparse operators on the GPU, with a NumPy fallback."""

from . import csgraph, distributed
from ._backends.base import Backend
from ._backends.dispatch import available_backends, device_info, register_backend, use_backend
from ._bittensor import BitTensor
from ._errors import BackendUnavailableError
from ._files import read_graph
from ._findings import Findings
from ._flow import flow_closure, flow_step
from ._graph import Graph
from ._many_sources import bfs_batch, depth_counts, reachability
from ._operators import CsrOperator, TransportOperator
from ._stats import stats
from ._traversal import bfs, closure
from ._witnesses import witness_paths
from .csgraph._accelerate import accelerate

__version__ = "0.2.0"

__all__ = [
    "Backend",
    "BackendUnavailableError",
    "BitTensor",
    "CsrOperator",
    "Findings",
    "Graph",
    "TransportOperator",
    "accelerate",
    "available_backends",
    "bfs",
    "bfs_batch",
    "closure",
    "csgraph",
    "depth_counts",
    "device_info",
    "distributed",
    "flow_closure",
    "flow_step",
    "reachability",
    "read_graph",
    "register_backend",
    "stats",
    "use_backend",
    "witness_paths",
]
