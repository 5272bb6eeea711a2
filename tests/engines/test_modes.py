"""Each kernel mode, forced on small graphs by a backend with other thresholds."""

from functools import partial
from unittest.mock import Mock

import numpy as np
import pytest
from scipy.sparse import csgraph as theirs

import cugraphops as cgo
from cugraphops._backends.cuda.kernels import Mode
from tests import oracles
from tests.csgraph import answers
from tests.engines.tunings import TUNINGS, register
from tests.oracles import FAMILIES, RULES, assert_same, each

pytestmark = pytest.mark.gpu


def broom(handle, bristles):
    """A path that ends in a hub, whose leaves lead on: a thin frontier that suddenly grows."""
    leaves = handle + np.arange(bristles)
    src = np.r_[np.arange(handle - 1), 0 * leaves + handle - 1, leaves]
    dst = np.r_[np.arange(1, handle), leaves, leaves + bristles]
    return oracles.edges(handle + 2 * bristles, np.c_[src, dst])


GRAPHS = {
    **FAMILIES,
    "broom": broom(42, 300),
    "wide": oracles.random_edges(3000, 40_000),
    "wide and skewed": oracles.skewed(1000, 12_000),
}


@pytest.fixture(scope="module", params=TUNINGS)
def forced(request):
    """A backend's name, under which it is registered, and the backend."""
    return request.param, register(request.param)


@pytest.fixture(params=["32-bit", "64-bit"])
def mode(request, forced, as_if_huge):
    name, backend = forced
    as_if_huge(request.param == "64-bit")
    backend.modes_used = 0
    with cgo.use_backend(name):
        yield name


def assert_modes(forced, required, forbidden):
    name, backend = forced
    used = Mode(backend.modes_used)
    assert required.get(name, Mode(0)) in used
    assert not forbidden.get(name, Mode(0)) & used


def test_one_source(mode, forced):
    for case in GRAPHS.values():
        graph = case.graph()
        for rules in (RULES["plain"], RULES["barriers"], RULES["all"], {"max_depth": 19}):
            for sources in ([0], [0, 5, 5, 299]):
                depth, pred = cgo.bfs(graph, sources, return_predecessors=True, **rules)
                assert_same(depth, oracles.depths(case, sources, **rules))
        assert_same(pred, oracles.predecessors(case, depth, **rules))
    required = {
        "push": Mode.PUSH,
        "pull": Mode.PULL,
        "alternating": Mode.PULL,
        "narrow": Mode.NARROW,
        "portable": Mode.MARK,
        "relaunch": Mode.MARK,
        "prepared": Mode.PULL,
        "spill": Mode.NARROW | Mode.SPILL,
    }
    assert_modes(forced, required, {"push": Mode.PULL | Mode.NARROW})


@pytest.mark.parametrize("lanes", [31, 33, 64, 127, 129])
def test_many_sources(mode, forced, lanes):
    sources = np.arange(lanes) * 7 % 200
    for case, rules in zip(FAMILIES.values(), reversed(RULES.values()), strict=True):
        graph, rows = case.graph(), oracles.depth_rows(case, sources, **rules)
        assert_same(cgo.bfs_batch(graph, sources, **rules), rows)
        assert_same(cgo.depth_counts(graph, sources, **rules), oracles.level_sizes(rows))
    required = {"push": Mode.PUSH, "pull": Mode.PULL, "spill": Mode.SPILL, "hubs": Mode.HUBS}
    required |= {
        "mark": Mode.MARK | Mode.HUBS,
        "prepared": Mode.BLOCK_PER_SOURCE,
        "relaunch": Mode.BLOCK_PER_SOURCE | Mode.PULL,
    }
    assert_modes(forced, required, {"pull": Mode.PUSH, "prepared": Mode.PUSH | Mode.PULL})


@pytest.mark.parametrize("lanes", [32, 63, 65, 128, 1100])
def test_flow(mode, lanes):
    for case in (FAMILIES["sparse"], FAMILIES["skewed"]):
        bits = oracles.random_bits((case.n, lanes), 0.001)
        kill = oracles.random_bits((case.n, lanes), 0.2, seed=1)
        graph, tensor = case.graph(), cgo.BitTensor.from_dense(bits)
        options = {"allow": 1, "kill": cgo.BitTensor.from_dense(kill)}
        stepped = cgo.flow_step(graph, tensor, **options)
        assert_same(stepped.to_dense(), oracles.flow_step(case, bits, 1, kill))
        closed = cgo.flow_closure(graph, tensor, max_depth=6, **options)
        assert_same(closed.to_dense(), oracles.flow_closure(case, bits, 1, kill, 6))


def chain(step):
    """Nodes that lead to the next or to the previous one, with some jumps and two wide joins."""
    random = np.random.default_rng(0)
    tails = np.r_[np.arange(2999), random.integers(3000, size=500)]
    heads = np.r_[np.arange(1, 3000), random.integers(3000, size=300), [700, 2100] * 100]
    return oracles.with_kinds(3000, *((tails, heads) if step > 0 else (2999 - tails, 2999 - heads)))


def assert_closes(case, bits):
    """Without a limit on the depth, which lets the bits run ahead."""
    kill = oracles.random_bits(bits.shape, 0.02, seed=1)
    tensor, killed = map(cgo.BitTensor.from_dense, (bits, kill))
    closed = cgo.flow_closure(case.graph(), tensor, allow=2**31 + 3, kill=killed)
    assert_same(closed.to_dense(), oracles.flow_closure(case, bits, 2**31 + 3, kill))


@pytest.mark.parametrize(("step", "lanes"), [(1, 32), (1, 300), (-1, 130)])
def test_flow_in_sweeps(mode, forced, step, lanes):
    assert_closes(chain(step), oracles.random_bits((3000, lanes), 0.0005))
    assert_modes(forced, {"pull": Mode.SWEEP}, {"push": Mode.NARROW})


@pytest.mark.parametrize("bristles", [20, 100, 300])
def test_flow_in_narrow_rounds(mode, forced, bristles):
    """The handle's end overfills a small queue, and with most bristles it is a hub."""
    case = broom(12, bristles)
    bits = np.zeros((case.n, 130), bool)
    bits[0, :32] = bits[1, 128:] = True
    assert_closes(case, bits)
    assert_modes(forced, {"narrow": Mode.NARROW, "spill": Mode.NARROW}, {"push": Mode.NARROW})


def funnel(n):
    """Many ways into a few hubs, each of which is queued again whenever its distance falls."""
    middle, ends = np.arange(1, n), np.arange(n, n + 8)
    tails, heads = np.meshgrid(middle, ends)
    weights = np.random.default_rng(0).random(tails.size)
    onward = np.c_[ends.repeat(50_000), np.zeros((8 * 50_000, 2))]
    first = np.c_[0 * middle, middle, 0 * middle]
    return answers.matrix(n + 8, np.r_[first, np.c_[tails.ravel(), heads.ravel(), weights], onward])


def test_weighted_paths(mode, forced):
    for case in (GRAPHS["skewed"], GRAPHS["grid"], GRAPHS["broom"]):
        graph = answers.weighted(case)
        rows, trees = cgo.csgraph.dijkstra(graph, indices=[0, 5], return_predecessors=True)
        assert_same(rows, theirs.dijkstra(graph, indices=[0, 5]))
        assert_same(trees[1], answers.tree(graph, 5, rows[1])[0])
    if mode == "spill":
        graph = funnel(200)
        assert_same(cgo.csgraph.dijkstra(graph, indices=0), theirs.dijkstra(graph, indices=0))
    required = {"push": Mode.PUSH, "narrow": Mode.NARROW, "spill": Mode.SPILL}
    required["alternating"] = Mode.SHRINK
    assert_modes(forced, required, {"push": Mode.NARROW})


def test_orders_components_and_forests(mode):
    for case in (GRAPHS["sparse"], GRAPHS["skewed"], GRAPHS["hubs"], GRAPHS["grid"]):
        graph = answers.weighted(case)
        for found, expected in zip(
            *(lib.breadth_first_order(graph, 0, False) for lib in (cgo.csgraph, theirs)),
            strict=True,
        ):
            assert_same(found, expected)
        weak, strong = (
            cgo.csgraph.connected_components(graph, True, how)[1] for how in ("weak", "strong")
        )
        assert_same(weak, theirs.connected_components(graph)[1])
        assert_same(strong, answers.strong_labels(graph))
        for weighted in (graph, answers.weighted(case, [1, 2, 2.5])):  # Two passes, and one.
            forest = cgo.csgraph.minimum_spanning_tree(weighted)
            answers.assert_same_matrix(forest, theirs.minimum_spanning_tree(weighted))


@each("shape", {"wide": (40, 3000), "tall": (5000, 12)})
def test_products(mode, shape):
    matrix = oracles.random_matrix(*shape)
    op = cgo.CsrOperator(matrix)
    for columns in ((), (5,)):
        x, y = (oracles.random_values((size, *columns)) for size in shape[::-1])
        assert_same(op.apply(x), matrix @ x)
        assert_same(op.apply_t(y), matrix.T @ y)


@pytest.mark.parametrize("precision", ["native", "df64"])
def test_tall_transport_tiles(precision):
    """Tiles grow with the plan, and only tall ones finish their row sums in several turns."""
    plan = oracles.random_values((70_001, 300), np.float32)
    op = cgo.TransportOperator(*plan.shape, dtype=np.float32, precision=precision, backend="cuda")
    assert_same(op @ plan.ravel(), np.r_[plan.sum(axis=1), plan.sum(axis=0)])


def test_blocks_that_run_ahead_are_corrected():
    """On a large grid with every block at work, narrow rounds do reach nodes out of order."""
    case = oracles.grid(400)
    graph = case.graph(backend="cuda")
    for source in (0, 80_200):
        assert_same(cgo.bfs(graph, source, allow=1), oracles.depths(case, [source], allow=1))


def test_large_transfers_arrive_whole():
    words = np.random.default_rng(0).integers(2**32, size=11_000_003, dtype=np.uint32)
    tensor = cgo.BitTensor.from_words(words, (words.size, 32), backend="cuda")
    assert_same(tensor.to_words(device=True).get(), words)
    assert_same(tensor.to_words(), words)


@pytest.mark.parametrize("weights", [[1, 2], [1, 2, 0.1]], ids=["one pass", "two passes"])
def test_forests_of_special_weights(weights):
    graph = answers.weighted(GRAPHS["sparse"], [*weights, 0, -0.0, -3, np.inf, -np.inf, np.nan])
    with cgo.use_backend("cuda"):
        forest = cgo.csgraph.minimum_spanning_tree(graph)
    answers.assert_same_matrix(forest, theirs.minimum_spanning_tree(graph))


def test_batches_that_go_to_the_host_beside_the_next(monkeypatch):
    from cugraphops._engines import sssp

    graph, sources = answers.weighted(oracles.random_edges(20_000, 80_000)), np.arange(2000)
    search = partial(
        cgo.csgraph.dijkstra, cgo.Graph(graph, backend="cuda"), return_predecessors=True
    )
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(sssp, "path_trees", Mock(side_effect=KeyboardInterrupt))
        search(indices=sources)  # With the first distances on their way.
    rows, trees = search(indices=sources)
    for first in range(0, 2000, 40):  # So few are copied in one go.
        few_rows, few_trees = search(indices=sources[first : first + 40])
        assert_same(rows[first : first + 40], few_rows)
        assert_same(trees[first : first + 40], few_trees)
    assert_same(rows[::100], theirs.dijkstra(cgo.Graph(graph).to_scipy(), indices=sources[::100]))
