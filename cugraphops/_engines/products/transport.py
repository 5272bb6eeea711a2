"""The products with optimal transport's constraint matrix, which is never stored."""

import numpy as np

from ..._backends.backend import Backend, Operation
from ..._backends.cuda import Cuda, Kernel
from ..._backends.cuda.kernels import BLOCK
from ..._base.records import Product
from .prepared import GpuProduct, OperandArgs, on_host

_WARP = 32


@Operation
def transport_sums(
    backend: Backend, n_sources: int, n_targets: int, dtype: np.dtype, precision: str
) -> Product:
    """Prepare, as `csr_product` does, a transport plan's row sums and then column sums."""

    def multiply(x: np.ndarray) -> np.ndarray:
        plan = x.reshape(n_sources, n_targets, *x.shape[1:])
        return np.concatenate([plan.sum(axis=1), plan.sum(axis=0)])

    return on_host(multiply, precision)


@Operation
def transport_spread(backend: Backend, n_sources: int, n_targets: int, dtype: np.dtype) -> Product:
    """Prepare the transpose of `transport_sums`."""

    def multiply(y: np.ndarray) -> np.ndarray:
        return (y[:n_sources, None] + y[None, n_sources:]).reshape(-1, *y.shape[1:])

    return on_host(multiply, "native")


class TransportArgs(OperandArgs):
    sources: int
    targets: int
    tile_rows: int  # At most 128, so that no Df64 needs settling within a tile.
    tiles_down: int
    tiles_across: int


_sum_tiles, _sum_block_tiles, _finish_sums, _spread_prices = (
    Kernel("products/transport.cu", name, TransportArgs)
    for name in ("sum_tiles", "sum_block_tiles", "finish_sums", "spread_prices")
)


def _tiled(gpu: Cuda, n_sources: int, n_targets: int) -> TransportArgs:
    """Tall tiles leave few partial sums, but there must be enough of them to fill the card."""
    across = -(-n_targets // BLOCK)
    rows = min(128, max(16, n_sources * across // (64 * gpu.multiprocessors) * 8))
    down = -(-n_sources // rows)
    return TransportArgs(
        sources=n_sources, targets=n_targets, tile_rows=rows, tiles_down=down, tiles_across=across
    )


class _Sums(GpuProduct[TransportArgs]):
    def _launch(self, job: TransportArgs) -> None:
        sum_tiles = _sum_tiles if job.columns == 1 else _sum_block_tiles
        sum_tiles(self.gpu, job.tiles_down * job.tiles_across * job.columns * BLOCK, job)
        _finish_sums(self.gpu, (job.sources + job.targets) * job.columns * _WARP, job)


class _Spread(GpuProduct[TransportArgs]):
    def _launch(self, job: TransportArgs) -> None:
        _spread_prices(self.gpu, job.tiles_down * job.tiles_across * job.columns * BLOCK, job)


@transport_sums.on(Cuda)
def _(gpu: Cuda, n_sources: int, n_targets: int, dtype: np.dtype, precision: str) -> Product:
    job = _tiled(gpu, n_sources, n_targets)
    n_partials = n_sources * job.tiles_across + n_targets * job.tiles_down
    return _Sums(gpu, job, dtype, precision, n_partials)


@transport_spread.on(Cuda)
def _(gpu: Cuda, n_sources: int, n_targets: int, dtype: np.dtype) -> Product:
    return _Spread(gpu, _tiled(gpu, n_sources, n_targets), dtype, "native", 0)
