"""Loading an edge list, beside pandas' parsing of it and the building of the same `Graph`."""

import numpy as np
import pandas as pd
import pytest

import cugraphops as cgo

from . import timing

IDS = {"ids from 0": (0, 1), "64-bit ids": (1 << 40, 1009)}


@pytest.mark.parametrize("ids", IDS)
def test_read_graph(ids, scale, tmp_path, new_row):
    n_edges = 10_000_000 if scale > 14 else 50_000
    first, step = IDS[ids]
    ends = first + step * np.random.default_rng(0).integers(n_edges // 10, size=(2, n_edges))
    path = tmp_path / "edges.csv"
    pd.DataFrame({"source": ends[0], "target": ends[1]}).to_csv(path, index=False)
    numbering, (names, numbers) = timing.once(lambda: np.unique(ends, return_inverse=True))

    def build():
        return cgo.Graph.from_edges(*numbers, names=names if first else None)

    graph = cgo.read_graph(path)
    assert graph.n_edges == n_edges
    assert np.array_equal(graph.names, names)
    assert (graph.to_scipy() != build().to_scipy()).nnz == 0
    row = new_row("Reading files", f"`read_graph`, {n_edges:,} edges in CSV, {ids}")
    row["`pandas.read_csv`"] = timing.median(lambda: pd.read_csv(path), 3)
    row["`numpy.unique`"] = numbering
    row["`Graph.from_edges`"] = timing.median(build, 3)
    row["Time"] = row.headline(lambda: cgo.read_graph(path), 3)


def test_dot(scale, tmp_path, new_row):
    pytest.importorskip("pydot")
    n_edges, path = 1000 if scale > 14 else 50, tmp_path / "chain.dot"
    lines = (f"n{node} -> n{node + 1};" for node in range(n_edges))
    path.write_text("\n".join(["digraph {", *lines, "}"]), "utf-8")
    row = new_row("Reading files", f"`read_graph`, {n_edges:,} edges in DOT")
    assert cgo.read_graph(path).n_edges == n_edges
    row["Time"], _ = row.once(lambda: cgo.read_graph(path))
