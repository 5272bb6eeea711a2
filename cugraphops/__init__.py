"""Graph traversal, bitset dataflow and sparse operators on the GPU, with a NumPy fallback."""

from . import csgraph, distributed
from ._accelerate import accelerate
from ._analyses.findings import Findings
from ._analyses.flow import flow_closure, flow_step
from ._analyses.many_sources import bfs_batch, depth_counts, reachability
from ._analyses.traversal import bfs, closure
from ._analyses.witnesses import witness_paths
from ._backends.backend import Backend
from ._backends.dispatch import available_backends, device_info, register_backend, use_backend
from ._base.errors import BackendUnavailableError
from ._base.stats import stats
from ._files import read_graph
from ._model.bittensor import BitTensor
from ._model.graph import Graph
from ._model.operators import CsrOperator, TransportOperator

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
