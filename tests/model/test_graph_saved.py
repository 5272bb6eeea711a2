"""`Graph.save` loses nothing, and its files stay readable by later releases."""

import json
from datetime import date
from pathlib import Path

import numpy as np
import pytest

import cugraphops as cgo
from tests.oracles import assert_same, each, refused

pytestmark = pytest.mark.usefixtures("backend")

#: labelled() in format version 1. Users hold such files: never regenerate it.
VERSION_1 = Path(__file__).parents[1] / "fixtures" / "graph_v1.npz"


def labelled(**options):
    return cgo.Graph.from_edges(
        ["main", "parse", "parse", "main", "main"],
        ["parse", "main", "évaluer", "parse", "main"],
        weights=[2.5, 1.0, 0.0, 1.5, 4.0],
        kinds=["call", "return", "load", "load", "data"],
        kind_indices=[1, 1, 7, 2**31 - 1, 0],
        call_sites=[1, -1, 0, 0, 0],
        names=["main", "parse", "unused", "évaluer"],
        **options,
    )


def assert_same_graph(g, expected):
    assert (g.kind_names, g.directed) == (expected.kind_names, expected.directed)
    assert_same(g.names, expected.names)
    assert g.lookup(expected.names).tolist() == list(range(expected.n_nodes))
    assert list(g.edges()) == list(expected.edges())
    for key, column in expected.edges().items():
        assert_same(g.edges()[key], column)
    assert_same(cgo.bfs_batch(g, range(g.n_nodes)), cgo.bfs_batch(expected, range(g.n_nodes)))


def named(names):
    return lambda: cgo.Graph([[0, 1], [0, 0]], names=names)


GRAPHS = {
    "labelled": labelled,
    "transposed": lambda: labelled().T,
    "undirected": lambda: labelled(directed=False),
    "reweighted": lambda: labelled(directed=False).T.with_weights(np.arange(9, dtype=np.uint8)),
    "subgraph": lambda: labelled().subgraph([1, 3]),
    "no nodes left": lambda: labelled().subgraph([]),
    "masks": lambda: cgo.Graph.from_csr([0, 2, 2], [1, 1], kinds=[0, 2**32 - 1]),
    "empty": lambda: cgo.Graph.from_edges([], []),
    "odd text": named(["", "\0\n\udc80"]),
    "ids": named([2**63, 5]),
    "large ids": named([2**70, -1]),
    "mixed": named([1, "1"]),
    "tuples": named([(np.int64(0), ("a", 0.1)), ()]),
    "times": named(np.array([5, 3], "M8[ns]")),
}


@each("make", GRAPHS)
def test_a_saved_graph_opens_whole(make, tmp_path, backend):
    make().save(path := tmp_path / "g.npz")
    with np.load(path, allow_pickle=False) as members:
        assert all(array.dtype != object for array in members.values())
    g = cgo.read_graph(path)
    assert g.backend == backend
    assert_same_graph(g, make())


def test_a_version_1_file_still_opens():
    assert_same_graph(cgo.read_graph(VERSION_1), labelled())


def test_version_1_is_written_as_it_always_was(tmp_path):
    labelled().save(tmp_path / "g.npz")
    with np.load(tmp_path / "g.npz") as members, np.load(VERSION_1) as expected:
        assert set(members) == set(expected)
        for key, array in expected.items():
            assert_same(members[key], array)


def test_a_later_format_is_refused(tmp_path):
    header = np.frombuffer(json.dumps({"version": 2}).encode(), np.uint8)
    np.savez(tmp_path / "g.npz", cugraphops=header)
    with refused("version 2", "upgrade"):
        cgo.read_graph(tmp_path / "g.npz")


def test_the_path_is_taken_as_it_is(tmp_path):
    labelled().save(str(tmp_path / "graph"))
    assert [path.name for path in tmp_path.iterdir()] == ["graph"]
    assert_same_graph(cgo.read_graph(tmp_path / "graph"), labelled())
    with pytest.raises(FileNotFoundError, match="missing"):
        labelled().save(tmp_path / "missing" / "g.npz")


def test_a_tilde_that_names_no_home_is_a_letter(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labelled().save("~draft.npz")
    assert_same_graph(cgo.read_graph(tmp_path / "~draft.npz"), labelled())


def test_a_save_that_fails_leaves_the_older_file(tmp_path, monkeypatch):
    def fill_the_disk(stream, **arrays):
        stream.write(b"PK")
        raise OSError("No space left on device")

    labelled().save(path := tmp_path / "g.npz")
    with refused("2024", "pickle the graph"):
        named([date(2024, 1, 1), "a"])().save(path)
    monkeypatch.setattr(np, "savez", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        labelled().T.save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert_same_graph(cgo.read_graph(path), labelled())
