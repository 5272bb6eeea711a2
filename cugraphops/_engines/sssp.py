"""Launchers for keys that fall along edges: distances, their trees, and labels."""

import cupy
import numpy as np

from .._backends.cuda import signatures, transfers
from .._backends.cuda.device import Device, address
from .._base.records import Array, Csr
from .csr.arguments import graph_view, offsets

_SAMPLE = 4096


def _relax(
    device: Device,
    rule: str,
    graph: Csr,
    keys: Array,
    given: Array | None = None,
    limit: float = np.inf,
    widths: tuple[float, float] = (np.inf, np.inf),
) -> None:
    """Lower `keys` in place. `widths` are the first window's and the narrowest one's."""
    tuning, searches = device.tuning, keys.size // graph.n_rows
    # A scan queues each cell at most once, and a hub once more for each piece.
    queue_length = keys.size + searches * (graph.indices.size >> tuning.piece_shift)
    entry_bytes = signatures.ITEM_OFFSETS * graph.indptr.itemsize
    scratch = cupy.cuda.alloc(3 * signatures.TALLY_BYTES + 2 * entry_bytes * queue_length)
    window = cupy.cuda.alloc(16)
    few_edges = max(keys.size // tuning.window_share, tuning.window_edges)
    job = signatures.Relax(
        graph=graph_view(graph, None),
        weights=address(graph.weights),
        given=address(given),
        keys=address(keys),
        window=window.ptr,
        tallies=scratch.ptr,
        queues=scratch.ptr + 3 * signatures.TALLY_BYTES,
        limit=limit,
        first_width=widths[0],
        narrowest=widths[1],
        few_edges=few_edges,
        many_edges=tuning.window_slack * few_edges,
        cells=keys.size,
        queue_length=queue_length,
        local_capacity=device.local_capacity(entry_bytes),
        piece_shift=tuning.piece_shift,
        narrow_steps=tuning.narrow_steps,
    )
    launch = device.kernel("relax", offsets(graph) + signatures.RULES[rule])
    device.run_levels(launch, job, tuning.search_levels)


def _window_widths(graph: Csr) -> tuple[float, float]:
    """From a sample of the weights: a typical one over the mean degree, and the lightest."""
    if graph.weights is None:
        return 1.0, 1.0
    sample = transfers.download(graph.weights[:: graph.weights.size // _SAMPLE + 1])
    sample = np.sort(sample[(sample > 0) & (sample < np.inf)])
    if not sample.size:
        return 1.0, 1.0
    lightest, typical = float(sample[0]), float(sample[sample.size // 2])
    return max(8 * typical * graph.n_rows / graph.indices.size, lightest), lightest


def _start_cells(graph: Csr, starts: Array) -> Array:
    return (starts + graph.n_rows * cupy.arange(len(starts))[:, None]).ravel()


def distances(device: Device, graph: Csr, starts: Array, limit: float) -> Array:
    keys = cupy.full(len(starts) * graph.n_rows, np.inf)
    keys[_start_cells(graph, starts)] = 0
    widths = graph.cache.get("window", lambda: _window_widths(graph))
    _relax(device, "Distances", graph, keys, limit=limit, widths=widths)
    return keys.reshape(len(starts), -1)


def path_trees(device: Device, graph: Csr, starts: Array, distances: Array) -> Array:
    keys = cupy.full(distances.size, np.inf)
    keys[_start_cells(graph, starts)] = 0
    _relax(device, "Trees", graph, keys, given=distances)
    halves = keys.view(np.int32)
    has_parent = (halves[1::2] > 0) & (distances.ravel() < np.inf)
    return cupy.where(has_parent, halves[::2], np.int32(-1)).reshape(distances.shape)


def spread_labels(device: Device, graph: Csr, keys: Array, groups: Array) -> None:
    _relax(device, "Labels", graph, keys, given=groups)
