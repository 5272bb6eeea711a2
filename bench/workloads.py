"""The graphs and matrices: seeded recipes, built on the GPU if there is one, and real files."""

import gc
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from scipy import io, sparse, spatial

import cugraphops as cgo

ON_GPU = "cuda" in cgo.available_backends()
xp: Any = import_module("cupy") if ON_GPU else np
resident_sparse: Any = import_module("cupyx.scipy.sparse") if ON_GPU else sparse


def to_host(array: Any) -> Any:
    return array.get() if type(array).__module__.startswith("cupy") else array


def release_memory() -> None:
    gc.collect()
    if ON_GPU:
        xp.get_default_memory_pool().free_all_blocks()


def hashed(keys: Any) -> Any:
    """Numbers in [0, 1) from the SplitMix64 hash, so that NumPy and CuPy draw the same."""
    state = keys * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state = (state ^ state >> np.uint64(shift)) * np.uint64(factor)
    return ((state ^ state >> np.uint64(31)) >> np.uint64(11)) / 2.0**53


def uniform(count: int, seed: int, first: int = 0) -> Any:
    return hashed(xp.arange(count, dtype=np.uint64) + np.uint64((seed << 40) + first))


def below(limit: int, count: int, seed: int, first: int = 0) -> Any:
    return (uniform(count, seed, first) * limit).astype(np.int64)


@dataclass
class Workload:
    """Sorted edges without repeats, each with a kind."""

    n: int
    tails: Any
    heads: Any
    kinds: Any

    @cached_property
    def indptr(self) -> Any:
        return xp.searchsorted(self.tails, xp.arange(self.n + 1, dtype=np.int32)).astype(np.int32)

    @cached_property
    def graph(self) -> cgo.Graph:
        return cgo.Graph.from_csr(self.indptr, self.heads, kinds=self.kinds)

    @cached_property
    def scipy(self) -> sparse.csr_array:
        arrays = (np.ones(self.heads.size), to_host(self.heads), to_host(self.indptr))
        return sparse.csr_array(arrays, shape=(self.n, self.n))

    @cached_property
    def weights(self) -> Any:
        """Whole numbers from 1 to 255, the same both ways."""
        low, high = xp.minimum(self.tails, self.heads), xp.maximum(self.tails, self.heads)
        return xp.floor(1 + 255 * hashed((low.astype(np.int64) * self.n + high).astype(np.uint64)))

    @cached_property
    def weighted_scipy(self) -> sparse.csr_array:
        arrays = map(to_host, (self.weights, self.heads, self.indptr))
        return sparse.csr_array(tuple(arrays), shape=(self.n, self.n))

    def bands(self) -> list[tuple[slice, Any, Any]]:
        """All the edges at once, in the form of `Huge.bands`."""
        return [(slice(None), self.tails, self.heads)]

    def sources(self, count: int, **rules: Any) -> list[int]:
        """Random nodes that reach at least a quarter of all."""
        found = []
        for node in np.random.default_rng(0).permutation(self.n).tolist():
            if 4 * int(cgo.closure(self.graph, node, **rules).sum()) >= self.n:
                found.append(node)
            if len(found) == count:
                return found
        raise ValueError(f"only {len(found)} nodes reach a quarter of the graph")


def from_pairs(
    n: int,
    tails: Any,
    heads: Any,
    *,
    both_ways: bool = False,
    loops: bool = False,
    kinds: Any = None,
) -> Workload:
    """Without `kinds`, one edge in ten has kind 2 and the others kind 1."""
    tails, heads = xp.asarray(tails, np.int64), xp.asarray(heads, np.int64)
    if both_ways:
        tails, heads = xp.concatenate([tails, heads]), xp.concatenate([heads, tails])
    keys = (tails * n + heads) * 16 + (0 if kinds is None else kinds)
    keys = xp.sort(keys if loops else keys[tails != heads])
    keys = keys[xp.diff(keys // 16, prepend=-1) != 0]
    kinds = 1 + (uniform(keys.size, 99) < 0.1) if kinds is None else keys % 16
    tails, heads = (keys // 16 // n).astype(np.int32), (keys // 16 % n).astype(np.int32)
    return Workload(n, tails, heads, kinds.astype(np.uint32))


def kron_pairs(scale: int, count: int, first: int = 0) -> tuple[Any, Any]:
    """Graph500's R-MAT with (0.57, 0.19, 0.19) and shuffled ids."""
    tails, heads = xp.zeros(count, np.int64), xp.zeros(count, np.int64)
    for bit in range(scale):
        draw = uniform(count, bit + 1, first)
        tails = 2 * tails + (draw >= 0.76)
        heads = 2 * heads + (((draw >= 0.57) & (draw < 0.76)) | (draw >= 0.95))
    shuffled = xp.argsort(uniform(1 << scale, 50))
    return shuffled[tails], shuffled[heads]


def kron(scale: int) -> Workload:
    return from_pairs(1 << scale, *kron_pairs(scale, 16 << scale), both_ways=True)


def uniform_pairs(n: int, count: int, first: int = 0) -> tuple[Any, Any]:
    return below(n, count, 1, first), below(n, count, 2, first)


def urand(scale: int) -> Workload:
    return from_pairs(1 << scale, *uniform_pairs(1 << scale, 16 << scale), both_ways=True)


def road(side: int) -> Workload:
    """A square grid with each link kept with probability 0.65."""
    node = xp.arange(side * side).reshape(side, side)
    tails = xp.concatenate([node[:, :-1].ravel(), node[:-1].ravel()])
    heads = xp.concatenate([node[:, 1:].ravel(), node[1:].ravel()])
    kept = uniform(tails.size, 1) < 0.65
    return from_pairs(side * side, tails[kept], heads[kept], both_ways=True)


def program(scale: int) -> Workload:
    """Functions of 64 statements. Kinds: 1 falls through, 2 jumps, 4 calls and 8 returns."""
    n = 1 << scale
    node = xp.arange(n)
    inner = node[node % 64 != 63]
    jumps = node[uniform(n, 1) < 0.25]
    calls = inner[uniform(inner.size, 2) < 0.05]
    callees = (n // 64 * uniform(calls.size, 3) ** 3).astype(np.int64) * 64
    tails = [inner, jumps, calls, callees + 63]
    heads = [inner + 1, jumps // 64 * 64 + below(64, jumps.size, 4), callees, calls + 1]
    kinds = xp.concatenate([xp.full(part.size, 1 << bit) for bit, part in enumerate(tails)])
    # Below one whole function, the statements wrap round.
    return from_pairs(n, xp.concatenate(tails) % n, xp.concatenate(heads) % n, kinds=kinds)


def stencil(side: int, points: int) -> Workload:
    """The 7-point or 27-point stencil on a cube, with its diagonal."""
    node = xp.arange(side**3).reshape(side, side, side)
    steps = [np.array(step) - 1 for step in np.ndindex(3, 3, 3)]
    tails, heads = [], []
    for step in (step for step in steps if points == 27 or abs(step).sum() <= 1):
        tails.append(node[tuple(slice(max(0, -d), side - max(0, d)) for d in step)].ravel())
        heads.append(tails[-1] + int(step @ [side * side, side, 1]))
    return from_pairs(side**3, xp.concatenate(tails), xp.concatenate(heads), loops=True)


def random_operand(shape: Any, dtype: Any) -> Any:
    return (uniform(int(np.prod(shape)), 3) - 0.5).astype(dtype).reshape(shape)


def random_matrix(work: Workload, dtype: Any) -> Any:
    values = (uniform(work.heads.size, 4) - 0.5).astype(dtype)
    return resident_sparse.csr_matrix((values, work.heads, work.indptr), shape=(work.n, work.n))


def swiss_roll(n: int, neighbours: int = 10) -> sparse.csr_array:
    """The distances from each of n points on a rolled sheet to its nearest ones."""
    angle, height = 1.5 * np.pi * (1 + 2 * to_host(uniform(n, 1))), 21 * to_host(uniform(n, 2))
    points = np.c_[angle * np.cos(angle), height, angle * np.sin(angle)]
    distances, nearest = spatial.KDTree(points).query(points, range(2, neighbours + 2))
    indptr = np.arange(0, nearest.size + 1, neighbours, dtype=np.int32)
    return sparse.csr_array((distances.ravel(), nearest.ravel().astype(np.int32), indptr), (n, n))


Recipes = dict[str, Callable[[], Workload]]


def recipes(scale: int) -> Recipes:
    """The generated graphs with 2**scale nodes, by name."""
    return {
        f"kron{scale}": lambda: kron(scale),
        f"urand{scale}": lambda: urand(scale),
        f"road{1 << scale // 2}": lambda: road(1 << scale // 2),
        f"program{scale}": lambda: program(scale),
    }


def stencils(scale: int) -> Recipes:
    shrink = 2 ** ((22 - scale) / 3)
    return {
        "stencil7": lambda: stencil(round(256 / shrink), 7),
        "stencil27": lambda: stencil(round(160 / shrink), 27),
    }


def find(folder: Path, name: str) -> Path:
    for path in folder.rglob(name):
        return path
    raise FileNotFoundError(f"{name} is not under {folder}; docs/benchmarks.md lists the files")


def real_graphs(folder: Path) -> Recipes:
    def read(name: str, first_id: int = 0, both_ways: bool = False) -> Workload:
        ends = np.loadtxt(find(folder, name), np.int64, comments=["#", "p"], usecols=(0, 1))
        tails, heads = ends.T - first_id
        return from_pairs(
            int(ends.max()) + 1 - first_id, tails, heads, both_ways=both_ways, loops=True
        )

    return {
        "road-NE": lambda: read("road-NE.pace.gr.xz", first_id=1, both_ways=True),
        "Slashdot": lambda: read("soc-Slashdot0902.txt.gz"),
        "psql": lambda: read("psql.vfg.gz"),
    }


def real_matrix(folder: Path, name: str) -> sparse.csr_array:
    return io.mmread(find(folder, f"{name}.mtx.gz"), spmatrix=False).tocsr()


def loans(folder: Path) -> tuple[cgo.Graph, cgo.BitTensor, cgo.BitTensor]:
    """A Rust function's control flow, and the points at which each loan is issued and killed."""
    flow, issued, killed = (
        np.loadtxt(find(folder, f"{name}.facts.gz"), str, delimiter="\t", quotechar='"')
        for name in ("cfg_edge", "loan_issued_at", "loan_killed_at")
    )
    graph, names = cgo.Graph.from_edges(flow[:, 0], flow[:, 1]), np.unique(issued[:, 1])
    gen, kill = (
        cgo.BitTensor.from_indices(
            (graph.n_nodes, names.size),
            (graph.lookup(facts[:, -1]), names.searchsorted(facts[:, -2])),
        )
        for facts in (issued, killed)
    )
    return graph, gen, kill
