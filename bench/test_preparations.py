"""What each method for a class of graphs gains and costs, on other sizes and draws."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import cugraphops as cgo
from cugraphops._backends.cuda.tuning import Tuning

from . import systems, timing, workloads
from .workloads import from_pairs, kron_pairs, random_matrix, random_operand, uniform_pairs, xp

pytestmark = pytest.mark.skipif(not workloads.ON_GPU, reason="needs a GPU")

NEVER = 2**40
OTHER_DRAWS = 1 << 32
WORKLOADS = {
    "kron20": lambda: from_pairs(2**20, *kron_pairs(20, 2**24, OTHER_DRAWS), both_ways=True),
    "kron23": lambda: from_pairs(2**23, *kron_pairs(23, 2**26, OTHER_DRAWS), both_ways=True),
    "urand20": lambda: from_pairs(2**20, *uniform_pairs(2**20, 2**24, OTHER_DRAWS), both_ways=True),
    "urand22": lambda: from_pairs(2**22, *uniform_pairs(2**22, 2**26, OTHER_DRAWS), both_ways=True),
    "random, degree 3": lambda: from_pairs(2**20, *uniform_pairs(2**20, 3 * 2**20, OTHER_DRAWS)),
    "40,000 terms by 200,000 documents": lambda: systems.counts(200_000).T.tocsr(),
    "200,000 documents by 40,000 terms": lambda: systems.counts(200_000),
    "road1000": lambda: workloads.road(1000),
    "road2000": lambda: workloads.road(2000),
    "7 points on 100³": lambda: workloads.stencil(100, 7),
    "7 points on 200³": lambda: workloads.stencil(200, 7),
}


def searches(work, call, sources):
    def build(backend):
        return partial(call, cgo.Graph.from_csr(work.indptr, work.heads, backend=backend), sources)

    return build


def many_sources(work):
    return searches(work, cgo.depth_counts, np.array(work.sources(128)))


def filtered(work):
    def build(backend):
        graph = cgo.Graph.from_csr(work.indptr, work.heads, kinds=work.kinds, backend=backend)
        return partial(cgo.bfs, graph, source, allow=1)

    (source,) = work.sources(1, allow=1)
    return build


def nearby(work):
    def build(backend):
        graph = cgo.Graph.from_csr(work.indptr, work.heads, weights=work.weights, backend=backend)
        return lambda: cgo.within(graph, sources, 3000)[2]

    sources = work.sources(100)
    return build


def product(work, is_constant=False):
    matrix, x = random_matrix(work, "float64"), random_operand(work.n, "float64")
    if is_constant:
        matrix.data.fill(0.5)
    return lambda backend: partial(cgo.CsrOperator(matrix, backend=backend).apply, x)


def product_of_counts(matrix):
    resident = workloads.resident_sparse.csr_matrix(matrix)
    x = random_operand(matrix.shape[1], "float64")
    return lambda backend: partial(cgo.CsrOperator(resident, backend=backend).apply, x)


#: The call, the threshold that turns the method off, and the workloads.
METHODS = {
    "A block each, 128 `depth_counts`": (
        many_sources,
        "block_sources",
        ["road1000", "7 points on 100³", "random, degree 3"],
    ),
    "Passing bits, filtered `bfs`": (filtered, "packed_edges", ["kron23", "urand22"]),
    "A hash table, `within` from 100 sources": (nearby, "route_places", ["road2000"]),
    "Few different rows, `apply`": (
        partial(product, is_constant=True),
        "stencil_rows",
        ["7 points on 200³", "random, degree 3"],
    ),
    "Diagonals, `apply`": (product, "diagonal_entries", ["7 points on 200³", "random, degree 3"]),
    "Hot columns, `apply`": (product, "ranked_entries", ["kron20", "kron23", "urand20"]),
    "Pieces by column, `apply`": (
        product_of_counts,
        "cached_columns",
        ["40,000 terms by 200,000 documents"],
    ),
    "Halved values, `apply`": (
        product_of_counts,
        "halved_entries",
        ["200,000 documents by 40,000 terms"],
    ),
}


@pytest.mark.parametrize(
    ("method", "name"), [(method, name) for method, case in METHODS.items() for name in case[2]]
)
def test_with_and_without(method, name, new_row):
    from cugraphops._backends.cuda.runtime import CudaBackend

    prepare, threshold, _ = METHODS[method]
    without = f"without {threshold}"
    cgo.register_backend(without, lambda: CudaBackend(replace(Tuning(), **{threshold: NEVER})))
    row = new_row("Methods for a class of graphs", f"{method}, {name}")
    build = prepare(WORKLOADS[name]())
    plain, prepared = build(without), build("cuda")
    assert xp.array_equal(plain(), prepared())
    row.headline(prepared, 1)
    row["Without"], row["With"] = timing.in_turns(plain, prepared, 9)
    firsts = timing.in_turns(lambda: build(without)(), lambda: build("cuda")(), 5)
    row["Build and first call, without"], row["Build and first call, with"] = firsts
    seconds = [
        [timing.once(call)[0] for _ in range(2)][1] for call in map(build, (without, "cuda"))
    ]
    row["Second call, without"], row["Second call, with"] = seconds
