"""pandas objects go by their labels or are refused, and each remedy gives the right answer."""

import numpy as np
import pytest

import cugraphops as cgo
from tests.oracles import each, refused

pd = pytest.importorskip("pandas")
pytestmark = pytest.mark.usefixtures("backend")


def chain(names=None):
    return cgo.Graph.from_edges([0, 1, 2], [1, 2, 3], names=names)


def second_of(names, **options):
    """A mask of the second name, with its rows in another order."""
    return pd.Series([False, True, False, False], pd.Index(names, **options)).iloc[[1, 2, 3, 0]]


CALLS = {
    "sources": cgo.bfs,
    "seeds": cgo.closure,
    "barriers": lambda g, nodes: cgo.bfs(g, 0, barriers=nodes),
    "batch": cgo.bfs_batch,
    "targets": lambda g, nodes: cgo.bfs_batch(g, 0, targets=nodes),
    "counts": cgo.depth_counts,
    "findings from": lambda g, nodes: list(cgo.reachability(g, nodes, 3)),
    "sinks": lambda g, nodes: list(cgo.reachability(g, 0, nodes)),
    "witnesses": lambda g, nodes: cgo.witness_paths(g, nodes, nodes),
    "subgraph": lambda g, nodes: g.subgraph(nodes).names,
}


@each("call", CALLS)
def test_a_mask_is_aligned_wherever_nodes_are_taken(call):
    g = chain(list("abcd"))
    np.testing.assert_equal(call(g, second_of(g.names)), call(g, [1]))


NAMES = {
    "text": list("dcba"),
    "ids": [40, 10, 30, 20],
    "numbers in another order": [2, 0, 3, 1],
    "numbers": None,
    "days": pd.date_range("2024-01-01", periods=4),
    "pairs": pd.MultiIndex.from_product([[0, 1], ["x", "y"]]),
}


@each("names", NAMES)
@pytest.mark.parametrize("dtype", [bool, object, "boolean"])
def test_a_mask_is_aligned_by_any_names(names, dtype):
    g = chain(names)
    mask = second_of(g.names, name="id").astype(dtype)
    assert cgo.bfs(g, mask).tolist() == [-1, 0, 1, 2]
    assert cgo.bfs(g, pd.Series([False, True, False, False], g.names)).tolist() == [-1, 0, 1, 2]


@pytest.mark.parametrize("names", [None, list("dcba"), [1, 2, 3, 4]], ids=str)
def test_the_default_index_goes_by_position(names):
    assert cgo.bfs(chain(names), pd.Series([False, True, False, False])).tolist() == [-1, 0, 1, 2]


def test_a_series_of_numbers_is_a_list_whatever_its_index():
    assert cgo.bfs_batch(chain(), pd.Series([2, 0], ["x", "y"]), targets=3).tolist() == [[1], [3]]


DOUBTFUL = {
    "sorted rows, or numbers": (None, second_of(range(4))),
    "default index, or ids": ([2, 0, 3, 1], pd.Series([True, False, False, False])),
    "repeated label": (list("abcd"), second_of(list("abaa"))),
    "unknown label": (list("abcd"), second_of(list("abcx"))),
}


@each("case", DOUBTFUL)
def test_a_doubtful_mask_is_refused(case):
    g, sources = chain(case[0]), case[1]
    with refused("g.lookup(sources.index[sources])", ".to_numpy()"):
        cgo.bfs(g, sources)
    assert g.lookup(sources.index[sources]).tolist() == [1]


def test_a_labelled_mask_needs_names_and_every_node():
    with refused("sources", "indexed by ['b', 'c', 'd', 'a']"):
        cgo.bfs(chain(), second_of(list("abcd")))
    with refused("nodes", "indexed by"):
        cgo.BitTensor.zeros((4,))[second_of(list("abcd"))]
    with refused("sources", "one per node"):
        cgo.bfs(chain(list("abcd")), pd.Series({"b": True}))


TENSOR_CALLS = {
    "node set": cgo.closure,
    "tensor": lambda g, t: cgo.flow_closure(g, t).to_dense(),
    "derived": lambda g, t: cgo.flow_step(g, cgo.BitTensor.zeros((4,)) | ~t).to_dense(),
    "kill": lambda g, t: cgo.flow_step(g, ~cgo.BitTensor.zeros((4,)), kill=t).to_dense(),
}


@each("call", TENSOR_CALLS)
def test_a_tensor_from_a_labelled_table_must_be_in_node_order(call):
    g = chain(list("abcd"))
    table = second_of(g.names)
    with refused("table.loc[g.names]"):
        call(g, cgo.BitTensor.from_dense(table))
    expected = call(g, cgo.BitTensor.from_dense([0, 1, 0, 0]))
    np.testing.assert_equal(call(g, cgo.BitTensor.from_dense(table.loc[g.names])), expected)


def test_tensors_with_rows_in_different_orders_do_not_combine():
    table = second_of(list("abcd")).to_frame()
    with refused("one order"):
        cgo.BitTensor.from_dense(table) & cgo.BitTensor.from_dense(table.sort_index())


def named_edges(g):
    edges = g.edges()
    return set(zip(g.names[edges["source"]], g.names[edges["target"]], strict=True))


def test_a_table_is_aligned_and_names_its_nodes():
    table = pd.DataFrame({"c": [0, 1, 0], "a": [0, 0, 0], "b": [1, 0, np.nan]}, list("abc"))
    assert named_edges(cgo.Graph(table)) == {("a", "b"), ("b", "c")}
    assert named_edges(cgo.Graph(table, names=[7, 8, 9])) == {(7, 8), (8, 9)}
    assert cgo.bfs(table, table["c"][::-1] > 0).tolist() == [-1, 0, 1]
    with refused("matrix.loc[names, names]"):
        cgo.Graph(table, names=list("cba"))


def test_a_table_with_one_labelled_axis_goes_by_position():
    assert named_edges(cgo.Graph(pd.DataFrame({"a": [0, 0], "b": [1, 0]}))) == {(0, 1)}
    assert named_edges(cgo.Graph(pd.DataFrame([[0, 1], [0, 0]], ["a", "b"]))) == {("a", "b")}
    assert named_edges(cgo.Graph(pd.DataFrame([[0, 1], [0, 0]], ["a", "a"]))) == {(0, 1)}


@pytest.mark.parametrize("ends", [("ab", "bc"), ("aa", "bc"), ([0, 1], [1, 2])], ids=str)
def test_a_crosstab_whose_rows_and_columns_differ_is_refused(ends):
    src, dst = (pd.Series(list(end)) for end in ends)
    table, labels = pd.crosstab(src, dst), sorted({*src, *dst})
    with refused(".reindex(index=labels, columns=labels, fill_value=0)"):
        cgo.Graph(table)
    g = cgo.Graph(table.reindex(index=labels, columns=labels, fill_value=0))
    assert named_edges(g) == set(zip(src, dst, strict=True))


def test_columns_with_their_rows_in_different_orders_are_refused():
    table = pd.DataFrame({"src": [0, 1], "dst": [1, 2], "weight": [5, 3]})
    ordered = table.sort_values("weight")
    with refused("weights.loc[src.index]"):
        cgo.Graph.from_edges(table.src, table.dst, weights=ordered.weight)
    g = cgo.Graph.from_edges(ordered.src, ordered.dst, weights=ordered.weight)
    with refused("weights.sort_index()"):
        g.with_weights(ordered.weight)
    assert g.with_weights(ordered.weight.sort_index()).edges()["weight"].tolist() == [5, 3]


def test_names_indexed_by_shuffled_node_numbers_are_refused():
    names = pd.Series({1: "b", 0: "a"})
    for build in (
        lambda names: cgo.Graph([[0, 1], [0, 0]], names=names),
        lambda names: cgo.Graph.from_csr([0, 1, 1], [1], names=names),
        lambda names: cgo.Graph.from_edges([0], [1], names=names),
    ):
        with refused("names.sort_index()"):
            build(names)
        assert named_edges(build(names.sort_index())) == {("a", "b")}
    assert named_edges(cgo.Graph.from_edges(["a"], ["b"], names=names)) == {("a", "b")}


def test_a_cluster_aligns_masks_and_needs_no_names():
    distributed = pytest.importorskip("distributed")
    g = chain([lambda: None for _ in range(4)])  # These cannot be pickled.
    mask = second_of(g.names)
    with distributed.Client(processes=False, n_workers=1, dashboard_address=None) as client:
        assert list(cgo.distributed.reachability(client, g.T, iter([3]), mask)) == [(3, 1, 2)]
        depths = cgo.distributed.bfs_batch(client, g, 0, barriers=mask)
        assert depths.compute().tolist() == [[0, 1, -1, -1]]
