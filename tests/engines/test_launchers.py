"""The launchers, run with NumPy's arrays and kernels that do nothing, so that they need no GPU.

That shows the slips that mypy cannot: the dtypes that array functions return, and the macros.
"""

import struct
import weakref

import numpy as np
import pytest

import cugraphops as cgo
from cugraphops._backends.cuda.backend import Cuda
from cugraphops._backends.cuda.kernels import Kernel
from cugraphops._backends.cuda.tuning import Tuning
from cugraphops._base.records import Rules
from cugraphops._engines.betweenness.records import Paths
from cugraphops._engines.communities.levels import Level
from cugraphops._engines.communities.moves import Sweep
from cugraphops._engines.components.weak import GiantArgs, LabelsArgs, SetsArgs, WeakComponentsArgs
from cugraphops._engines.csr.arguments import graph_args, segments_args
from cugraphops._engines.routing.records import Searches
from cugraphops._model.graph import views_of
from tests import oracles
from tests.engines.stand_in import StandIn, operations, use_host_addresses
from tests.engines.tunings import TUNINGS


@pytest.fixture(autouse=True)
def _host_addresses(monkeypatch):
    use_host_addresses(monkeypatch)


def run_every_operation(gpu):
    case = oracles.skewed(300, 6000)
    views = views_of(case.graph(weights=np.ones(6000), backend="numpy"))
    edges, rows, n = views.edges(), views.rows(weighted=True), case.n
    nodes, bits = np.arange(40, dtype=np.int32), np.ones((n, 4), np.uint32)
    for operation in gpu.transpose, gpu.survey, gpu.is_canonical, gpu.is_directed:
        operation(rows)
    gpu.row_starts(gpu.entry_rows(rows), n)
    gpu.list_findings(np.ones((40, 3), np.int32), nodes, nodes[:3], 0, None)
    for rules in (Rules(), Rules(1, np.zeros(n, bool), 3)):
        gpu.predecessors(edges, gpu.search(edges, nodes[:1], rules), rules)
        gpu.closure(edges, nodes, rules)
        gpu.search_many(edges, nodes, nodes[:3], rules, np.empty((40, 3), np.int32))
        gpu.count_many(edges, nodes, rules)
        gpu.flow_step(edges, bits, bits, rules, bits.copy())
        gpu.flow_closure(edges, bits[:, :2].copy(), None, rules)
    gpu.search_order(rows, 0)
    gpu.path_trees(rows, nodes[:, None], gpu.distances(rows, nodes[:, None], np.inf))
    asked = Searches(nodes, 9.0, None, None, abs)
    for wish in {}, {"cell_starts": np.arange(41)}, {"demand": np.ones(1600)}:
        gpu.weighted_searches(rows, asked._replace(**wish, targets=nodes if wish else None))
    links = views.rows(loops=False, merge="min")
    for graph in links, rows:
        gpu.dependencies(Paths(graph, graph, nodes, False, True, abs))
    gpu.core_numbers(links)
    gpu.triangle_counts(links)
    labels, strengths = np.arange(n, dtype=np.int32), np.ones((n, 2))
    gpu.join_nodes(rows, labels, n)
    sweep = Sweep([(0, n, 0, 6000)], labels, strengths, np.ones(n, bool), None)
    gpu.move_nodes(Level(rows, strengths, 1.0), sweep)
    gpu.number_components(gpu.weak_components(rows))
    gpu.strong_components(edges)
    gpu.spanning_forest(rows, rows.weights)
    gpu.sparse_product(rows, rows)
    gpu.basis(2, n, np.dtype(float)).put(0, np.ones(n))
    (state := gpu.workspace(np.dtype(float))).update(x=np.ones(n))
    state.run(lambda s: s.stop(s.norm(s.x) < 1, 1))
    hot = cgo.Graph.from_edges(
        np.arange(6000) % n, np.zeros(6000), weights=np.ones(6000), backend="numpy"
    )
    for product, size in (
        (gpu.csr_product(rows, "native"), n),
        (gpu.csr_product(views_of(hot).stored, "native"), n),
        (gpu.csr_product(views_of(hot).T.rows(weighted=True), "native"), n),
        (gpu.transport_sums(2, 2, np.dtype(float), "native"), 4),
        (gpu.transport_spread(2, 2, np.dtype(float)), 4),
    ):
        product(np.ones(2 * size)[::2], np.empty(size))
        product(np.ones((size, 3)), np.empty((size, 3)))


@pytest.mark.parametrize("huge", [False, True], ids=["32-bit", "64-bit"])
def test_every_kernel_of_the_engines_gets_its_arguments(huge, as_if_huge):
    as_if_huge(huge)
    tunings = (
        Tuning(),
        Tuning(ranked_entries=0, halved_entries=0, cached_columns=0),
        Tuning(ranked_entries=0, row_piece=2, cached_columns=100),
        Tuning(stencil_rows=0, packed_edges=0),
        TUNINGS["prepared"],
    )
    gpus = list(map(StandIn, tunings))
    for gpu in gpus:
        run_every_operation(gpu)
    of_engines = {k for k in Kernel.declared if "._engines." in k.argument.__module__}
    assert [k.name for k in of_engines.difference(*(gpu.launched for gpu in gpus))] == []


def test_no_operation_would_give_gpu_arrays_to_its_numpy_version():
    assert "search" in operations()
    assert set(operations()) <= set(vars(Cuda))


def test_a_struct_keeps_its_arrays_alive():
    job = SetsArgs(parents=np.zeros(3, np.int32))
    array, copy = weakref.ref(job.parents), job.copy()
    del job
    assert copy.argument.view(np.uint64)[0] == array().ctypes.data
    del copy
    assert array() is None


@pytest.mark.parametrize("array", [np.zeros(4, np.int64), np.zeros(4, np.int32)[::2]])
def test_a_struct_refuses_another_dtype_or_gaps(array):
    with pytest.raises(TypeError, match=r"parents.*contiguous"):
        SetsArgs(parents=array)


def test_a_struct_is_packed_as_c_would():
    words = np.zeros(1, np.int32)
    job = LabelsArgs(
        smallest=words, leaders=words.view(np.uint32), counts=words, labels=words, nodes=7
    )
    assert job.argument.tobytes() == struct.pack("4Pi0P", *[words.ctypes.data] * 4, 7)


def test_a_change_to_a_part_is_not_lost_in_silence():
    rows, words = views_of(cgo.Graph([[1]], backend="numpy")).stored, np.zeros(1, np.uint32)
    job = WeakComponentsArgs(
        graph=graph_args(rows),
        segments=segments_args(StandIn(Tuning()), rows),
        sets=SetsArgs(parents=words.view(np.int32)),
        giant=GiantArgs(members=words, is_partial=words),
    )
    with pytest.raises(TypeError):
        job.giant.members = words.copy()
