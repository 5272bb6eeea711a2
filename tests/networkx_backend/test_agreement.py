"""Every function gives NetworkX's answer or NetworkX's error, or declines for a known reason."""

from pathlib import Path

import networkx as nx
import pytest

import cugraphops as cgo
from tests.networkx_backend.answers import VERSION, agrees, sample
from tests.oracles import each

pytestmark = [
    pytest.mark.usefixtures("backend"),
    pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning"),
]

GRAPHS = {
    "plain": sample(nx.Graph),
    "tied": sample(nx.Graph, "tied", seed=1),
    "real in parts": sample(nx.Graph, "real", seed=2, connected=False, loops=True),
    "zero": sample(nx.Graph, "zero", seed=3, loops=True),
    "directed": sample(nx.DiGraph, "tied", seed=4),
    "directed in parts": sample(nx.DiGraph, "missing", seed=5, connected=False, loops=True),
    "parallel": sample(nx.MultiGraph, "tied", seed=6, loops=True),
    "directed parallel": sample(nx.MultiDiGraph, "real", seed=7, loops=True),
    "view": nx.restricted_view(sample(nx.DiGraph, "tied", seed=8), [0], []).reverse(copy=False),
    "tree": nx.random_labeled_tree(10, seed=0),
    "acyclic": nx.gn_graph(9, seed=0),
    "no edges": nx.empty_graph(3),
    "one node": nx.empty_graph(1, nx.DiGraph),
    "null": nx.Graph(),
}
W = {"weight": "weight"}
# The arguments after the graph, where U and V stand for two of its nodes.
U, V, SOME, SHARES, PARTS = "U", "V", "SOME", "SHARES", "PARTS"
CALLS = {
    "pagerank": [
        {},
        {"weight": None, "alpha": 0.6, "personalization": SHARES, "nstart": SHARES},
        {"dangling": SHARES},
        {"max_iter": 1},
    ],
    "eigenvector_centrality": [
        {"tol": 1e-3},
        {"nstart": SHARES, "tol": 1e-3, **W},
        {"max_iter": 1},
    ],
    "betweenness_centrality": [
        {},
        {"endpoints": True, "normalized": False, **W},
        {"k": 3, "seed": 1},
    ],
    "edge_betweenness_centrality": [{}, {"normalized": False, **W}, {"k": 3, "seed": 1}],
    "closeness_centrality": [{}, {"distance": "weight", "wf_improved": False}, {"u": U}],
    "harmonic_centrality": [{}, {"distance": "weight", "nbunch": SOME}],
    "eccentricity": [{}, W, {"v": U}, {"v": SOME}],
    **{name: [{}, W] for name in ("diameter", "radius", "center", "periphery", "wiener_index")},
    "average_shortest_path_length": [{}, W],
    "harmonic_diameter": [{}],
    **{name: [{}] for name in ("global_efficiency", "local_efficiency", "transitivity")},
    "core_number": [{}],
    **{name: [{}, {"k": 2}] for name in ("k_core", "k_shell", "k_crust")},
    "k_corona": [{"k": 2}],
    **{name: [{}, {"nodes": U}, {"nodes": SOME}] for name in ("triangles", "clustering")},
    "average_clustering": [{}, {"count_zeros": False}],
    "modularity": [{"communities": PARTS}, {"communities": PARTS, "weight": None, "resolution": 2}],
    **{
        name.format(kind): [{}]
        for name in ("{}connected_components", "number_{}connected_components", "is_{}connected")
        for kind in ("", "weakly_", "strongly_")
    },
    **{name: [{}] for name in ("condensation", "has_cycle", "is_directed_acyclic_graph")},
    "node_connected_component": [{"n": U}, {"n": "absent"}],
    **{name: [{"source": U}, {"source": "absent"}] for name in ("ancestors", "descendants")},
    "descendants_at_distance": [{"source": U, "distance": 2}, {"source": U, "distance": 0}],
    "bfs_layers": [{"sources": U}],
    "bfs_successors": [{"source": U}, {"source": "absent"}],
    **{
        name: [{"source": U}, {"source": V, "reverse": True, "depth_limit": 2}]
        for name in ("bfs_edges", "bfs_tree")
    },
    "transitive_closure": [{}, {"reflexive": True}, {"reflexive": None}],
    **{
        f"single_source_{name}": [{"source": U}, {"source": V, "cutoff": 1.5}, {"source": "absent"}]
        for name in (
            "shortest_path",
            "shortest_path_length",
            "dijkstra_path",
            "dijkstra_path_length",
        )
    },
    "single_source_dijkstra": [{"source": U}, {"source": U, "target": V, "cutoff": 2}],
    **{f"single_target_shortest_path{end}": [{"target": V}] for end in ("", "_length")},
    **{f"all_pairs_shortest_path{end}": [{}, {"cutoff": 2}] for end in ("", "_length")},
    **{f"all_pairs_dijkstra{end}": [{}] for end in ("", "_path", "_path_length")},
    "floyd_warshall_numpy": [{}, {"nodelist": SHARES, "weight": None}],
    **{
        name: [{"source": U, "target": V}, {"source": U, "target": U}, {"source": U, "target": 0.5}]
        for name in ("has_path", "dijkstra_path", "dijkstra_path_length")
    },
    **{
        name: [
            {},
            {"source": U},
            {"target": V},
            {"target": V, **W},
            {"source": U, "target": V, **W},
        ]
        for name in ("shortest_path", "shortest_path_length")
    },
    **{f"{end}imum_spanning_edges": [{}, {"data": False}] for end in ("min", "max")},
    **{f"{end}imum_spanning_tree": [{}, {"weight": None}] for end in ("min", "max")},
}


def filled(options, G):
    nodes = list(G) or [0]
    values = {
        U: nodes[len(nodes) // 3],
        V: nodes[-1],
        SOME: [*nodes[::-3], "absent"],
        SHARES: {node: 1 + i % 3 for i, node in enumerate(reversed(nodes))},
        PARTS: [set(nodes[::2]), set(nodes[1::2])],
    }
    return {key: values.get(value, value) for key, value in options.items()}


def may_decline(name, options, G):
    """What docs/networkx.md lists, as far as these calls come upon it."""
    cores, trees = name.startswith("k_"), "spanning" in name
    knit = name in ("triangles", "clustering", "average_clustering", "transitivity")
    has_zeros = any(weight == 0 for *_, weight in G.edges(data="weight"))
    weighted = "weight" in options or "dijkstra" in name
    older = (
        ("betweenness" in name and "k" in options)
        or (weighted and not name.endswith("length") and "path" in name)
        or name in ("all_pairs_dijkstra", "single_source_dijkstra")
        or (name, options) == ("shortest_path", {})
        or name == "single_target_shortest_path_length"
    )
    return (
        (VERSION < (3, 6) and older)
        or (G.is_multigraph() and (cores or trees or knit))
        or (G.is_directed() and (trees or name == "transitivity"))
        or (not G.is_directed() and name in ("has_cycle", "transitive_closure"))
        or ("betweenness" in name and weighted and has_zeros)
        or (name == "modularity" and not G.size())
        or (name == "shortest_path" and {"source", "target"} <= options.keys())
    )


@pytest.mark.parametrize("name", CALLS)
def test_the_answer_is_networkxs(name):
    function, answered = {**vars(nx.dag), **vars(nx.community), **vars(nx)}[name], 0
    for label, G in GRAPHS.items():
        for options in CALLS[name]:
            try:
                agrees(function, G, **filled(options, G))
                answered += 1
            except NotImplementedError:
                assert may_decline(name, options, G), (label, options)
            except AssertionError as error:
                raise AssertionError(f"on {label!r}, with {options}") from error
    assert answered or VERSION < (3, 6)


def test_these_are_all_the_functions():
    page = (Path(__file__).parents[2] / "docs" / "networkx.md").read_text("utf-8")
    listed = nx.utils.backends.backend_info["cugraphops"]["functions"]
    assert listed.keys() == {*CALLS, "louvain_communities", "leiden_communities"}
    assert all(f"`{name}`" in page for name in listed)
    assert f"answers {len(listed)} of" in page
    assert "cugraphops" in nx.pagerank.__doc__


@pytest.mark.parametrize("seed", range(6))
def test_strong_components_come_in_networkxs_order(seed):
    G = nx.DiGraph(sorted(nx.gnm_random_graph(80, 110, seed, directed=True).edges, key=hash))
    agrees(nx.strongly_connected_components, G)
    agrees(nx.condensation, G)


@pytest.mark.parametrize("directed", [False, True])
def test_weighted_measures_where_most_edges_are_on_no_shortest_path(directed):
    G = nx.gnm_random_graph(130, 1500, seed=0, directed=directed)
    nx.set_edge_attributes(G, {(u, v): 2 ** ((u + 3 * v) % 10) for u, v in G.edges}, "cost")
    agrees(nx.closeness_centrality, G, distance="cost")
    agrees(nx.eccentricity, G, weight="cost")


def test_lengths_keep_the_types_of_their_weights():
    G = nx.DiGraph([(0, 1, {}), (1, 2, {"weight": 0.5}), (0, 3, {"weight": True}), (2, 4, {})])
    agrees(nx.single_source_dijkstra_path_length, G, 0)


def test_a_path_between_two_nodes_is_given_if_it_is_the_only_one():
    agrees(nx.shortest_path, nx.cycle_graph(7), 0, 3)
    with pytest.raises(NotImplementedError):
        nx.shortest_path(nx.cycle_graph(6), 0, 3, backend="cugraphops")


def test_communities_that_are_no_partition_are_refused():
    for communities in ([{0, 1}], [{0, 1}, {1, 2}], [{0, 1}, {2, 3}]):
        agrees(nx.community.modularity, nx.path_graph(3), communities)


def diamonds(count):
    ends = ((0, 1), (0, 2), (1, 3), (2, 3))
    return nx.DiGraph((3 * i + u, 3 * i + v) for i in range(count) for u, v in ends)


CHAIN = nx.DiGraph([(0, 1, {"weight": 2}), (1, 2, {"weight": 3})])
KNOWN = {
    "dead ends": (nx.pagerank, CHAIN, {"personalization": {2: 1}, "tol": 1e-12}, [0, 0, 1]),
    "ranks": (nx.pagerank, CHAIN, {}, [0.18442, 0.34117, 0.47441]),
    "endpoints": (
        nx.betweenness_centrality,
        nx.path_graph(4),
        {"endpoints": True},
        [1 / 2, 5 / 6, 5 / 6, 1 / 2],
    ),
    "closeness": (nx.closeness_centrality, CHAIN, {"distance": "weight"}, [0, 0.25, 0.25]),
}


@each("case", KNOWN)
def test_answers_that_other_libraries_got_wrong(case):
    function, G, options, expected = case
    found = function(G, **options, backend="cugraphops")
    assert list(found.values()) == pytest.approx(expected, abs=1e-5)


@pytest.mark.gpu  # NumPy takes seconds for it, and tests/network has it there.
def test_path_counts_beyond_the_largest_float():
    with cgo.use_backend("cuda"):
        found = nx.betweenness_centrality(diamonds(1030), normalized=False, backend="cugraphops")
    assert found[1545] == pytest.approx(2_387_025)
