"""The `"cuda"` backend: the `Backend` contract, handed on to the launchers."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any

import cupy
import numpy as np

from ..._base.records import Array, Csr, Edges, Product, Rules
from ..._engines import sssp
from ..._engines.components import strong, weak
from ..._engines.csr import sorting
from ..._engines.multi_source import lanes, searches
from ..._engines.products import csr
from ..backend import Backend
from . import discovery, memory, search, signatures, transfers
from .device import Activation, Device, synchronize
from .tuning import Tuning


class CudaBackend(Backend):
    """Tied to the device that was current when it was made. `bind` makes one for each other."""

    xp = cupy
    on_gpu = True
    batch_sources = signatures.MAX_COUNTED_LANES

    def __init__(self, tuning: Tuning | None = None) -> None:
        self.device = Device(cupy.cuda.runtime.getDevice(), tuning or Tuning())
        self._by_device: dict[int, Backend] = {self.device.number: self}

    def bind(self) -> Backend:
        discovery.require_unforked()
        number = cupy.cuda.runtime.getDevice()
        if number not in self._by_device:
            other = type(self)(self.device.tuning)
            other.name = self.name
            self._by_device.setdefault(number, other)
        return self._by_device[number]

    def activate(self) -> AbstractContextManager[Any]:
        return Activation(self.device)

    def synchronize(self) -> None:
        synchronize()

    def free_bytes(self) -> int:
        return memory.free_bytes()

    def require(self, needed: int, what: str, remedy: str) -> None:
        memory.require(needed, what, remedy)

    def holds(self, value: Any) -> bool:
        return isinstance(value, cupy.ndarray) and value.data.device_id == self.device.number

    def upload(self, array: Array) -> Array:
        return transfers.upload(array)

    def download(self, array: Array) -> np.ndarray:
        return transfers.download(array)

    def download_each(self, pairs: Iterable[tuple[Array, np.ndarray]]) -> None:
        transfers.download_each(pairs)

    def sparse_array(self, matrix: Csr) -> Any:
        from cupyx.scipy import sparse

        shape = (matrix.n_rows, matrix.n_columns)
        return sparse.csr_array((matrix.weights, matrix.indices, matrix.indptr), shape=shape)

    def group(self, rows: Array, n_rows: int) -> tuple[Array, Array]:
        return regrouping.group(rows, n_rows)

    def transpose(self, graph: Csr) -> Csr:
        return regrouping.transpose(self.device, graph)

    def search(self, edges: Edges, sources: Array, rules: Rules) -> Array:
        return search.search(self.device, edges, sources, rules, as_mask=False)

    def closure(self, edges: Edges, sources: Array, rules: Rules) -> Array:
        return search.search(self.device, edges, sources, rules, as_mask=True)

    def predecessors(self, edges: Edges, depth: Array, rules: Rules) -> Array:
        return search.predecessors(self.device, edges, depth, rules)

    def search_many(
        self, edges: Edges, sources: Array, targets: Array | None, rules: Rules, out: Array
    ) -> None:
        many_sources.search_many(self.device, edges, sources, targets, rules, out)

    def count_many(self, edges: Edges, sources: Array, rules: Rules) -> Array:
        return many_sources.count_many(self.device, edges, sources, rules)

    def flow_step(
        self, edges: Edges, rows: Array, kill: Array | None, rules: Rules, out: Array
    ) -> None:
        lanes.flow_step(self.device, edges, rows, kill, rules, out)

    def flow_closure(self, edges: Edges, rows: Array, kill: Array | None, rules: Rules) -> Array:
        return lanes.flow_closure(self.device, edges, rows, kill, rules)

    def search_order(self, graph: Csr, source: int) -> tuple[Array, Array]:
        return search.search_order(self.device, graph, source)

    def distances(self, graph: Csr, starts: Array, limit: float) -> Array:
        return relax.distances(self.device, graph, starts, limit)

    def path_trees(self, graph: Csr, starts: Array, distances: Array) -> Array:
        return relax.path_trees(self.device, graph, starts, distances)

    def weak_components(self, graph: Csr) -> Array:
        return union_find.weak_components(self.device, graph)

    def strong_components(self, edges: Edges) -> Array:
        return strong.strong_components(self.device, edges)

    def number_components(self, smallest: Array) -> tuple[int, Array]:
        return union_find.number_components(self.device, smallest)

    def spanning_forest(self, graph: Csr, weights: Array) -> Array:
        return union_find.spanning_forest(self.device, graph, weights)

    def csr_product(self, matrix: Csr, precision: str) -> Product:
        return products.CsrProduct(self.device, matrix, precision)

    def transport_sums(
        self, n_sources: int, n_targets: int, dtype: np.dtype, precision: str
    ) -> Product:
        return products.TransportSums(self.device, n_sources, n_targets, dtype, precision)

    def transport_spread(self, n_sources: int, n_targets: int, dtype: np.dtype) -> Product:
        return products.TransportSpread(self.device, n_sources, n_targets, dtype)
