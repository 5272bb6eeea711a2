"""The command that fills the kernel cache, so that no later process waits for a compiler."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any

import numpy as np
from scipy import sparse

import cugraphops as cgo

from .._backends import dispatch
from .._backends.cuda import Cuda, Kernel
from .._backends.cuda.tuning import Tuning
from .._backends.cuda.variants import variants
from .terminal import stage

_N, _STENCIL_N = 1000, Tuning.stencil_rows
_MOST_WORKERS, _BYTES_EACH = 12, 1 << 31  # Each starts CUDA.
_FROM_SOURCES = "bfs closure bfs_batch depth_counts distances"
_MEASURES = """pagerank eigenvector_centrality betweenness_centrality edge_betweenness_centrality
    closeness_centrality harmonic_centrality eccentricity core_number clustering leiden"""
_SOLVERS = "cg minres bicgstab gmres lsqr lsmr"


def _small_calls() -> Iterator[Callable[[], object]]:
    """They compile what no file holds: CuPy's kernels, and the solvers' fused steps."""
    random, nodes = np.random.default_rng(0), np.arange(64)
    tails, heads = (_N * random.random((2, 8 * _N)) ** 3).astype(int)
    values = {"weights": 1 + random.random(tails.size), "kinds": random.choice([*"ab"], tails.size)}

    def on_graph(function: Callable[..., object], *args: Any, **options: Any) -> None:
        for directed in True, False:
            function(
                cgo.Graph.from_edges(tails, heads, **values, directed=directed), *args, **options
            )

    yield from (partial(on_graph, getattr(cgo, name), nodes) for name in _FROM_SOURCES.split())
    yield from (partial(on_graph, getattr(cgo.network, name)) for name in _MEASURES.split())
    for function in cgo.reachability, cgo.routes, cgo.witness_paths:
        yield partial(on_graph, function, nodes, nodes[::-1])
    yield partial(on_graph, cgo.within, nodes, 2)
    yield partial(on_graph, cgo.network.betweenness_centrality, weighted=True)
    yield partial(on_graph, cgo.transitive_closure)
    yield partial(on_graph, cgo.language_reachability, cgo.Grammar("S -> a S b | a b"))
    matrix = sparse.csr_array((values["weights"], (tails, heads)), (_N, _N))
    yield partial(cgo.csgraph.dijkstra, matrix, indices=0, return_predecessors=True)
    yield partial(cgo.csgraph.breadth_first_order, matrix, 0)
    yield partial(cgo.csgraph.minimum_spanning_tree, matrix)
    for connection in "weak", "strong":
        yield partial(cgo.csgraph.connected_components, matrix, connection=connection)
    system = sparse.csgraph.laplacian(matrix + matrix.T).tocsr() + 50 * sparse.eye_array(_N)
    stencil = sparse.diags_array([-1.0, 4, -1], offsets=[-1, 0, 1], shape=(_STENCIL_N,) * 2).tocsr()
    for A in system, system.astype(np.float32), stencil:
        b = np.ones(A.shape[0], A.dtype)
        yield from (
            partial(getattr(cgo.linalg, name), A, b + A.diagonal()) for name in _SOLVERS.split()
        )
        yield partial(cgo.linalg.expm_multiply, A / -A.max(), b)
    for A in system, system.astype(np.float32):
        yield from (partial(function, A, 2) for function in (cgo.linalg.eigsh, cgo.linalg.svds))


def _variants() -> list[tuple[Kernel[Any], frozenset[str]]]:
    for name in dir(cgo):
        getattr(cgo, name)  # Loading an export declares its kernels.
    files = {kernel.file: kernel for kernel in Kernel.declared}
    return [(files[file], macros) for file in sorted(files) for macros in variants(file)]


def _do_share(worker: int, n_workers: int) -> None:
    with cgo.use_backend("cuda"):
        gpu, files = dispatch.select(None), _variants()
        assert isinstance(gpu, Cuda)
        with gpu.activate():
            gpu.get_head_start()  # So that no later process takes the cache for new.
            for kernel, macros in files[worker::n_workers]:
                gpu.module(kernel, macros)
        for call in list(_small_calls())[worker::n_workers]:
            call()


def warm() -> dict[str, str]:
    """Processes share the work, since NVRTC lets threads do only a part of it at once."""
    variants_in_all = len(_variants())
    workers = min(
        os.cpu_count() or 1, dispatch.select("cuda").free_bytes() // _BYTES_EACH or 1, _MOST_WORKERS
    )
    with stage("Compiling"), ProcessPoolExecutor(workers, get_context("spawn")) as pool:
        list(pool.map(_do_share, range(workers), [workers] * workers))
    return {"compiled": f"{variants_in_all} variants of the kernels' files"}
