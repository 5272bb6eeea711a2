"""distances, within, routes and edge_loads, against a plain Bellman-Ford."""

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse.csgraph import dijkstra

import cugraphops as cgo
from cugraphops._engines.routing import on_host
from tests import oracles
from tests.oracles import assert_same, each, refused

pytestmark = pytest.mark.usefixtures("backend")

WEIGHTS = {
    "none": None,
    "ties and zeros": [0, 0, 1, 2],
    "thirds": np.arange(1, 40) / 3,
    "far apart": [1e-20, 1e-6, 1, 1e6, 1e308, np.inf, np.nan],
}


def tree(n, edges, source, barriers, zones):
    """The distances, and each node's edge: the first from a nearer node, or else by fewest hops."""
    edges = [e for e in edges if e[1] not in barriers and (e[1] == source or e[1] not in zones)]
    far = [0.0 if v == source else np.inf for v in range(n)]
    for _ in range(n):
        for _, u, v, w in edges:
            far[v] = min(far[v], far[u] + w)
    tight = [e for e in edges[::-1] if far[e[1]] + e[3] == far[e[2]] < np.inf and e[2] != source]
    parents = {e[2]: e for e in tight if far[e[1]] < far[e[2]]}
    level = {source, *parents}
    while level:
        fresh = {e[2]: e for e in tight if e[1] in level and e[2] not in parents}
        parents, level = parents | fresh, set(fresh)
    return far, parents


def steps_to(parents, node):
    return [*steps_to(parents, parents[node][1]), parents[node]] if node in parents else []


@each("weights", WEIGHTS)
@pytest.mark.parametrize("seed", range(4))
def test_all_four_on_random_graphs(weights, seed, monkeypatch):
    monkeypatch.setattr(on_host, "_SHARE_BY_HEAP", [1, 1, 4, 10**9][seed])
    random, n = np.random.default_rng(seed), 25
    values = {"weights": None if weights is None else random.choice(weights, 90)}
    kinds = random.choice(["a", "a", "b"], 90)
    whole = cgo.Graph.from_edges(
        *random.integers(n, size=(2, 90)), n_nodes=n, kinds=kinds, **values
    )
    sources, targets = random.integers(n, size=6), random.integers(n, size=9)
    strict = {"allow": "a", "barriers": [3, sources[0]], "zones": [5, 7, *sources[1:3], targets[0]]}
    for graph, rules in (whole, {}), (whole, strict), (whole.T, {}), (whole.T, strict):
        table = graph.edges()
        columns = (
            range(90),
            table["source"],
            table["target"],
            table.get("weight", np.ones(90)).tolist(),
        )
        edges = [e for e in zip(*columns, strict=True) if not rules or table["kind"][e[0]] == "a"]
        trees = [
            tree(n, edges, s, rules.get("barriers", ()), rules.get("zones", ())) for s in sources
        ]
        far = np.array([row for row, _ in trees])
        assert_same(cgo.distances(graph, sources, **rules), far, np.float64)
        limit = float(np.median(far[far < np.inf]))
        near = np.where(far <= limit, far, np.inf)
        found = cgo.distances(graph, sources, targets=targets, limit=limit, **rules)
        assert_same(found, near[:, targets])
        index, nodes, lengths = cgo.within(graph, sources, limit, **rules)
        assert_same(np.stack([index, nodes]), np.nonzero(near < np.inf))
        assert_same(lengths, near[near < np.inf])

        demand = random.random((6, 9)) * (far[:, targets] < np.inf)
        pairs, loads = random.permutation(list(np.ndindex(6, 9))), np.zeros(90)
        lengths, paths = cgo.routes(graph, sources[pairs[:, 0]], targets[pairs[:, 1]], **rules)
        for (i, j), length, path in zip(pairs, lengths, paths, strict=True):
            steps = steps_to(trees[i][1], targets[j])
            nodes = [sources[i], *(step[2] for step in steps)] if length < np.inf else []
            assert (length, path.tolist(), path.dtype) == (far[i, targets[j]], nodes, np.int32)
            loads[[step[0] for step in steps]] += demand[i, j]
        found = cgo.edge_loads(graph, sources, targets, demand, **rules)
        np.testing.assert_allclose(found, loads, rtol=1e-13)


def test_a_mesh_with_more_sources_and_targets_than_fit_at_once():
    line = sp.eye_array(60, k=1) + sp.eye_array(60, k=-1)
    matrix, random = sp.kronsum(line, line, format="csr"), np.random.default_rng(0)
    matrix.data = random.integers(1, 256, matrix.nnz).astype(float)
    sources = random.integers(3600, size=150)
    expected = dijkstra(matrix, indices=sources)
    assert_same(cgo.distances(matrix, sources, dtype="float32"), expected, np.float32)
    assert_same(cgo.within(matrix, sources, 900)[2], expected[expected <= 900])
    loads = cgo.edge_loads(matrix, sources[:3], range(3600), np.ones((3, 3600)))
    assert loads @ matrix.data == expected[:3].sum()


@pytest.mark.parametrize("limit", [40, 600])
def test_a_few_searches_reach_little_or_much_of_a_large_mesh(limit):
    case, sources = oracles.grid(520), [0, 135_460, 135_461, 0]
    weights = np.random.default_rng(0).integers(1, 9, case.src.size)
    matrix = sp.csr_array((weights, (case.src, case.dst)), (case.n, case.n))
    expected = dijkstra(matrix, indices=sources, limit=limit)
    index, nodes, lengths = cgo.within(matrix, sources, limit)
    assert_same(np.c_[index, nodes], np.argwhere(expected < np.inf))
    assert_same(lengths, expected[index, nodes])


def test_more_hubs_than_a_step_has_room_for():
    matrix = sp.csr_array(np.random.default_rng(0).integers(1, 5, (400, 400)).astype(float))
    expected = dijkstra(matrix, indices=[0, 1])
    assert_same(cgo.distances(matrix, [0, 1]), expected)
    loads = cgo.edge_loads(matrix, [0, 1], range(400), np.ones((2, 400)))
    assert loads @ matrix.data == expected.sum()


def test_small_loads_survive_beside_large_ones():
    graph = cgo.Graph.from_edges([0, 0], [1, 2])
    for amounts in [1e12, 1e-6], [1e-300, 1e-310], [1e300, 1e290]:
        np.testing.assert_allclose(cgo.edge_loads(graph, 0, [1, 2], [amounts]), amounts, 1e-12)


def test_one_end_serves_many_routes_and_a_limit_may_be_huge():
    graph = cgo.Graph.from_edges([0, 1], [1, 2])
    assert [path.tolist() for path in cgo.routes(graph, 0, [2, 1])[1]] == [[0, 1, 2], [0, 1]]
    assert cgo.routes(graph, [1, 0], 2)[0].tolist() == [1, 2]
    assert cgo.routes(graph, 0, [])[1] == []
    assert cgo.distances(graph, 0, limit=10**400).tolist() == [[0, 1, 2]]


def test_the_host_searches_little_beyond_near_targets(monkeypatch):
    limits, path = [], cgo.Graph.from_edges(range(9999), range(1, 10000), backend="numpy")

    def noted(*args, limit, **options):
        limits.append(limit)
        return dijkstra(*args, limit=limit, **options)

    monkeypatch.setattr(on_host, "dijkstra", noted)
    assert cgo.distances(path, 0, targets=200).tolist() == [[200]]
    assert 200 <= max(limits) < 400
    assert cgo.distances(path, 1, targets=[9999, 0]).tolist() == [[9998, np.inf]]


def test_nothing_to_search():
    graph = cgo.Graph.from_edges([0], [1])
    assert cgo.distances(graph, []).shape == (0, 2)
    assert cgo.distances(graph, 0, targets=[]).shape == (1, 0)
    assert [part.size for part in cgo.within(graph, [], 1)] == [0, 0, 0]
    assert cgo.routes(graph, [], [])[1] == []
    assert cgo.edge_loads(graph, [], 1, np.empty((0, 1))).tolist() == [0]
    assert cgo.edge_loads(graph, 0, [], [[]]).tolist() == [0]
    assert cgo.distances(oracles.edges(2, []).graph(), 1).tolist() == [[np.inf, 0]]


def test_bad_input_is_refused():
    graph = cgo.Graph.from_edges(["a"], ["b"], weights=[2])
    with refused("-0.5", "csgraph.bellman_ford"):
        cgo.distances(graph.with_weights([-0.5]), 1)
    with refused("demand[1, 0]", "from 'b' to 'a'"):
        cgo.edge_loads(graph, [0, 1], [0, 1], [[1, 1], [1, 1]])
    with refused("(2,)", "(1, 2)"):
        cgo.edge_loads(graph, 0, [0, 1], [1, 1])
    for wrong in -1, np.nan:
        with refused("demand is negative"):
            cgo.edge_loads(graph, 0, 1, [[wrong]])
        with refused("limit"):
            cgo.within(graph, 0, wrong)
    with refused("2 nodes and targets 3"):
        cgo.routes(graph, [0, 1], [1, 1, 1])
    with refused("float32", error=TypeError):
        cgo.distances(graph, 0, dtype=int)
    with refused("use within", error=MemoryError):
        cgo.distances(graph, np.zeros(10**6, int), targets=np.zeros(10**7, int))


def test_demand_is_never_matched_against_its_labels():
    pd = pytest.importorskip("pandas")
    graph = cgo.Graph.from_edges(["a", "b"], ["b", "c"])
    demand = pd.DataFrame([[1, 2], [0, 4]], index=["a", "b"], columns=["b", "c"])
    assert cgo.edge_loads(graph, [0, 1], [1, 2], demand).tolist() == [3, 6]
    with refused("['b', 'a']", ".loc"):
        cgo.edge_loads(graph, [0, 1], [1, 2], demand[::-1])
