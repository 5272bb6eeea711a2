"""A cluster gives the answers of SciPy and of one machine."""

from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import csgraph as theirs

import cugraphops as cgo
from tests import oracles
from tests.csgraph import answers
from tests.oracles import FAMILIES, RULES, assert_same, each, refused

CASE = FAMILIES["skewed"]
SOURCES, SINKS = np.arange(150) * 7 % 100, range(0, 1500, 11)


def rows_of(found):
    return [(index, *row) for index, row in zip(found.source_index.tolist(), found, strict=True)]


@each("rules", {name: RULES[name] for name in ("plain", "all")})
@pytest.mark.parametrize("batch_size", [None, 17])
def test_traversals(client, backend, rules, batch_size):
    graph, rows = CASE.graph(), oracles.depth_rows(CASE, SOURCES, **rules)
    options = {"batch_size": batch_size, **rules}
    found = cgo.distributed.reachability(client, graph, SOURCES, SINKS, **options)
    assert rows_of(found) == oracles.findings(rows, SOURCES, SINKS)
    assert not found.truncated
    counts = cgo.distributed.depth_counts(client, graph, SOURCES, **options)
    assert_same(counts, oracles.level_sizes(rows))
    depths = cgo.distributed.bfs_batch(client, graph, SOURCES, **options)
    assert (depths.shape, depths.dtype) == (rows.shape, rows.dtype)
    assert_same(depths.compute(), rows)


def test_every_form_of_argument(client, backend):
    graph = cgo.Graph.from_edges([0, 1, 2, 0], [1, 2, 3, 3], kinds=["a", "a", "a", "b"])
    barrier = cgo.BitTensor.from_dense([False, False, True, False])
    options = {"targets": [3, 2, 2], "barriers": barrier, "allow": iter("a"), "dtype": np.int8}
    depths = cgo.distributed.bfs_batch(client, graph, {1, 0}, batch_size=1, **options)
    assert_same(depths.compute(), [[-1, 2, 2], [-1, 1, 1]], np.int8)
    assert_same(cgo.distributed.bfs_batch(client, graph.T, 3).compute(), [[1, 2, 1, 0]], np.int32)
    assert list(cgo.distributed.reachability(client, graph.to_scipy(), 0, 2)) == [(0, 2, 2)]


def test_no_sources(client):
    graph = CASE.graph()
    assert len(cgo.distributed.reachability(client, graph, [], SINKS)) == 0
    assert cgo.distributed.depth_counts(client, graph, []).shape == (0, 0)
    assert cgo.distributed.bfs_batch(client, graph, []).compute().shape == (0, CASE.n)
    assert cgo.distributed.dijkstra(client, graph, []).compute().shape == (0, CASE.n)


@pytest.mark.parametrize("limit", [0, 1, 2, 5, 6, 7])
def test_max_findings(client, limit):
    graph, sources = oracles.path(4).graph(), [3, 1, 0, 3, 2, 3]
    found = cgo.distributed.reachability(
        client, graph, sources, range(4), batch_size=2, max_findings=limit
    )
    expected = oracles.findings(oracles.depth_rows(oracles.path(4), sources), sources, range(4))
    assert (rows_of(found), found.truncated) == (expected[:limit], limit < len(expected))


def test_matching_calls_with_a_bar(client, capsys):
    graph = cgo.Graph.from_edges([0, 1, 2, 2], [2, 2, 3, 4], call_sites=[1, 2, -1, -2])
    found = cgo.distributed.reachability(
        client, graph, [0, 1], [3, 4], batch_size=1, match_calls=True, progress=True
    )
    assert list(found) == [(0, 3, 1), (1, 4, 1)]
    assert "2/2" in capsys.readouterr().err


MATRIX = answers.weighted(FAMILIES["dense"])
PATHS = {
    "all pairs": (MATRIX, {}),
    "one node": (MATRIX, {"indices": -1, "limit": 3}),
    "a grid of nodes": (MATRIX.tocsc(), {"indices": [[0, 5, 5], [9, 2, 1]], "directed": False}),
    "hops": (MATRIX.tocoo(), {"indices": range(70), "unweighted": True}),
    "dense": (np.array([[0, 1e-9, 2], [np.nan, 0, np.inf], [0, 3, 0]]), {}),
}


@each("case", PATHS)
def test_dijkstra(client, case):
    matrix, options = case
    distances = cgo.distributed.dijkstra(client, matrix, **options)
    assert_same(distances.compute(), theirs.dijkstra(matrix, **options))


def test_predecessors(client):
    matrix = sparse.random_array((60, 60), density=0.1, format="csr", rng=0)  # It has no ties.
    lazy = cgo.distributed.dijkstra(client, cgo.Graph(matrix), return_predecessors=True)
    expected = theirs.dijkstra(matrix, return_predecessors=True)
    assert [array.dtype for array in lazy] == [array.dtype for array in expected]
    for found, wanted in zip(client.gather(client.compute(lazy)), expected, strict=True):
        assert_same(found, wanted)


def manuals_code(number):
    page = (Path(__file__).parents[2] / "docs" / "distributed.md").read_text("utf-8")
    return page.split("```python")[number].split("```")[0]


@pytest.mark.parametrize("store", ["npy", "zarr"])
def test_the_manuals_save_shows_only_whole_results(store, client, tmp_path):
    import dask.array

    code, read, names = manuals_code(2), dask.array.from_npy_stack, {}
    if store == "zarr":
        pytest.importorskip("zarr")
        npy = 'dask.array.to_npy_stack(draft / "new", array)'
        code, read = code.replace(npy, 'array.to_zarr(draft / "new")'), dask.array.from_zarr
    exec(code, names)
    save, folder, graph = names["save"], tmp_path / "depths", CASE.graph()
    old, new = (
        cgo.distributed.bfs_batch(client, graph, SOURCES, batch_size=50, max_depth=depth)
        for depth in (1, None)
    )

    def fail_last(chunk, block_id=None):
        if block_id[0] == 2:
            raise OSError("the disk is full")
        return chunk

    broken = new.map_blocks(fail_last, meta=new._meta)
    with pytest.raises(OSError, match="full"):
        save(broken, folder)
    assert not folder.exists()
    save(old, folder)
    with pytest.raises(OSError, match="full"):
        save(broken, folder)
    assert_same(np.array(read(folder)), oracles.depth_rows(CASE, SOURCES, max_depth=1))
    save(new, folder)
    assert_same(np.array(read(folder)), oracles.depth_rows(CASE, SOURCES))
    assert sorted(path.suffix for path in tmp_path.iterdir()) == ["", *[".unfinished"] * 2]


def test_bad_arguments_are_refused_by_the_call(client):
    graph, spread = CASE.graph(), cgo.distributed
    with refused("client is", "Client"):
        spread.depth_counts(graph, graph, 0)
    with refused("batch_size is 0"):
        spread.depth_counts(client, graph, 0, batch_size=0)
    with refused("sources holds 1500"):
        spread.bfs_batch(client, graph, [0, 1500])
    with refused("dtype is uint8"):
        spread.bfs_batch(client, graph, 0, dtype=np.uint8)
    with refused("no device=", "'targets'"):
        spread.bfs_batch(client, graph, 0, device=True)
    with refused("sinks is None"):
        spread.reachability(client, graph, 0, None)
    with refused("call_sites"):
        spread.reachability(client, graph, 0, 1, match_calls=True)
    with refused("no min_only="):
        spread.dijkstra(client, graph, min_only=True)
    with refused("limit"):
        spread.dijkstra(client, graph, limit=-1)
    with refused("out of range"):
        spread.dijkstra(client, MATRIX, 300)
    wide = cgo.Graph.from_edges([0], [10**6 - 1])
    with refused("needs 4,000,000,000,000 bytes", "batch_size", error=MemoryError):
        spread.bfs_batch(client, wide, range(10**6), batch_size=10**6)


def test_the_manuals_script(tmp_path):
    pytest.importorskip("distributed")
    (script := tmp_path / "script.py").write_text(manuals_code(1))
    done = oracles.python(script)
    assert done.stdout == "50 (2000, 10000) 102000\n", done.stderr


def test_more_kinds_than_a_mask_has_bits(client, backend):
    graph = cgo.Graph.from_edges([0] * 40, range(1, 41), kinds=[f"k{i}" for i in range(40)])
    found = cgo.distributed.reachability(client, graph, [0], range(41), allow={"k3", "k39"})
    assert found.sink.tolist() == [4, 40]
