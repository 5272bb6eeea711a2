"""The same answers as SciPy's, on odd small matrices and on graphs of every shape."""

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csgraph as theirs

from cugraphops import csgraph as ours
from tests.csgraph import answers
from tests.csgraph.answers import answered_by, assert_same_matrix, small_matrices, unchanged
from tests.oracles import FAMILIES, assert_same, each

thorough = settings(max_examples=150)
GRAPHS = {name: answers.weighted(case) for name, case in FAMILIES.items()}


@thorough
@given(small_matrices(negative=True), st.booleans())
def test_components(backend, graph, directed):
    with unchanged(graph):
        count, weak = ours.connected_components(graph, directed)
        strong_count, strong = ours.connected_components(graph, directed, "STRONG")
    assert_same(weak, theirs.connected_components(graph)[1])
    assert (type(count), count) == (int, weak.max() + 1)
    assert_same(
        answers.by_smallest_member(strong), answers.strong_labels(graph) if directed else weak
    )
    assert strong_count == strong.max() + 1 == len(set(strong))
    assert ours.connected_components(graph, return_labels=False) == count


@thorough
@given(
    small_matrices(),
    st.fixed_dictionaries(
        {
            "directed": st.booleans(),
            "unweighted": st.booleans(),
            "min_only": st.booleans(),
            "limit": st.sampled_from([np.inf, np.inf, 0, 1, 2.5, np.nan]),
            "indices": st.sampled_from([None, 0, -1, [], [-1, 0, -1], [[0], [-1]]]),
        }
    ),
)
def test_dijkstra(backend, graph, options):
    with unchanged(graph):
        found = ours.dijkstra(graph, return_predecessors=True, **options)
    expected = theirs.dijkstra(graph, return_predecessors=True, **options)
    assert_same(found[0], expected[0])
    assert_same(ours.dijkstra(graph, **options), expected[0])
    for nodes, scipys in zip(found[1:], expected[1:], strict=True):
        assert nodes.dtype == scipys.dtype
        assert_same(nodes == answers.NONE, scipys == answers.NONE)


@thorough
@given(
    small_matrices(), st.sampled_from(["auto", "FW", "D", "BF", "J"]), st.booleans(), st.booleans()
)
def test_every_method(backend, graph, method, directed, unweighted):
    options = {"directed": directed, "unweighted": unweighted}
    if np.ma.isMA(graph):
        graph = np.ma.masked_invalid(graph)  # SciPy's Floyd-Warshall leaves a NaN in its answer.
    try:
        expected = theirs.shortest_path(graph, method, **options)
    except ValueError:  # Floyd-Warshall takes only some formats.
        with pytest.raises(ValueError, match="lil, csr, or csc"):
            ours.shortest_path(graph, method, **options)
        return
    except theirs.NegativeCycleError:
        expected = theirs.dijkstra(graph, **options)
    with unchanged(graph):
        assert_same(ours.shortest_path(graph, method, overwrite=True, **options), expected)


@thorough
@given(small_matrices(negative=True), st.booleans(), st.integers(0, 8))
def test_breadth_first(backend, graph, directed, start):
    start %= graph.shape[0]
    with unchanged(graph), np.errstate(invalid="ignore"):
        order, parents = ours.breadth_first_order(graph, start, directed)
        tree = ours.breadth_first_tree(graph, start, directed)
        expected_tree = theirs.breadth_first_tree(graph, start, directed)
    expected = theirs.breadth_first_order(graph, start, directed)
    assert_same(order, expected[0])
    assert_same(parents, expected[1])
    assert_same(ours.breadth_first_order(graph, start, directed, False), order)
    assert_same_matrix(tree.sorted_indices(), expected_tree.sorted_indices())


@thorough
@given(small_matrices(negative=True), st.booleans())
def test_spanning_tree(backend, graph, overwrite):
    with unchanged(graph):
        tree = ours.minimum_spanning_tree(graph, overwrite)
    if sp.issparse(graph) and graph.format == "csr":  # Before 1.17.1, SciPy needs int32.
        graph = graph.copy()
        graph.indices, graph.indptr = sp.safely_cast_index_arrays(graph)
    assert_same_matrix(tree, theirs.minimum_spanning_tree(graph))


@thorough
@given(
    st.lists(st.tuples(*[st.integers(0, 6)] * 2, st.integers(-2, 5)), max_size=14), st.booleans()
)
@pytest.mark.filterwarnings("ignore:Graph has negative weights")
def test_negative_weights_give_bellman_fords_answer_or_its_error(backend, triples, directed):
    graph = answers.matrix(7, triples)
    both_ways = [*triples, *([] if directed else [(v, u, w) for u, v, w in triples])]
    try:
        expected = theirs.bellman_ford(answers.matrix(7, both_ways), indices=[0, 1])
    except theirs.NegativeCycleError:
        with pytest.raises(ours.NegativeCycleError):
            ours.dijkstra(graph, directed, [0, 1])
    else:
        assert_same(ours.dijkstra(graph, directed, [0, 1]), expected)


@each("graph", GRAPHS)
@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("unweighted", [False, True])
def test_ties_go_to_the_fewest_hops_then_the_smallest_node(worker, graph, directed, unweighted):
    sources, options = [0, 299, 5], {"directed": directed, "unweighted": unweighted}
    with answered_by(worker, calls=2):
        rows, trees = ours.dijkstra(graph, indices=sources, return_predecessors=True, **options)
        nearest, *forest = ours.dijkstra(
            graph, indices=sources, return_predecessors=True, min_only=True, **options
        )
    assert_same(rows, theirs.dijkstra(graph, indices=sources, **options))
    assert_same(nearest, rows.min(axis=0))
    for source, row, parents in zip(sources, rows, trees, strict=True):
        assert_same(parents, answers.tree(graph, source, row, **options)[0])
    assert_same(np.array(forest), answers.tree(graph, sources, nearest, **options))


@each(
    "weights",
    {
        "all zero": [0],
        "all equal": [3],
        "far apart": [1e-300, 1e-9, 1, 1e9, 1e300],
        "subnormal": [5e-324, 1e-320],
        "overflowing": [1e308, 1],
        "mostly infinite": [np.inf, np.inf, 1],
    },
)
def test_weights_of_any_scale(worker, weights):
    graph = answers.weighted(FAMILIES["grid"], weights)
    assert_same(ours.dijkstra(graph, indices=[0, 300]), theirs.dijkstra(graph, indices=[0, 300]))


@pytest.mark.parametrize("unweighted", [False, True])
def test_more_sources_than_one_batch_holds(worker, unweighted):
    few = answers.weighted(FAMILIES["sparse"]).tocoo()
    graph = sp.csr_array((few.data, few.coords), shape=(16_000, 16_000))
    options = {"indices": np.arange(1100) % 701, "unweighted": unweighted, "limit": 5}
    assert np.array_equal(ours.dijkstra(graph, **options), theirs.dijkstra(graph, **options))


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("size", [1, 2, 5])
def test_long_chains_of_small_components(worker, size, shuffled):
    for graph in (chain := answers.chain_of_cycles(600, size, shuffled), chain.T.tocsr()):
        count, labels = ours.connected_components(graph, connection="strong")
        assert count == 600
        assert_same(labels, answers.strong_labels(graph))
