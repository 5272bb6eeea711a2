"""Graphs with more kinds than a mask has bits."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import cugraphops as cgo
from tests import oracles
from tests.calls import CALLS, Job, answer, assert_equal
from tests.oracles import each, refused

pytestmark = pytest.mark.usefixtures("backend")

NAMES = np.array([f"k{i}" for i in range(70)], object)
SEARCHES = "bfs closure bfs_batch depth_counts reachability match_calls witness_paths flow_closure"


def star(names):
    return cgo.Graph.from_edges([0] * len(names), range(1, len(names) + 1), kinds=names)


@each("name", {name: name for name in CALLS if name in [*SEARCHES.split(), "flow_step"]})
@pytest.mark.parametrize("direction", ["forwards", "backwards", "both"])
def test_names_pass_the_edges_that_a_mask_would(name, direction):
    job = Job(1, case := oracles.skewed(80, 400))
    codes = np.arange(case.src.size) * 11 % 70
    options = {"n_nodes": case.n, "call_sites": job.sites, "directed": direction != "both"}

    def answered(graph, allow):
        job.allow = job.filters["allow"] = job.rules["allow"] = allow
        return answer(name, graph.T if direction == "backwards" else graph, job)

    named = cgo.Graph.from_edges(case.src, case.dst, kinds=NAMES[codes], **options)
    masked = cgo.Graph.from_edges(case.src, case.dst, kinds=1 << codes % 3, **options)
    for allow, mask in (NAMES[::3], 1), (np.delete(NAMES, np.s_[::3]), 6), (None, None), ([], 0):
        assert_equal(answered(named, allow), answered(masked, mask))


def test_the_kinds_survive_every_copy(tmp_path):
    (g := star(NAMES)).save(tmp_path / "g.npz")
    stored = (Path(__file__).parents[1] / "fixtures/graph_v2.pickle").read_bytes()
    copies = g.subgraph(range(71)), g.with_weights(range(70)), cgo.read_graph(tmp_path / "g.npz")
    for copy in *copies, pickle.loads(pickle.dumps(g)), pickle.loads(stored):
        assert copy.kind_names == tuple(sorted(NAMES))
        assert copy.edges()["kind"].tolist() == NAMES.tolist()
        assert np.flatnonzero(cgo.closure(copy, 0, allow=["k0", "k69"])).tolist() == [0, 1, 70]


def test_the_most_kinds_and_one_more():
    names = [f"k{i}" for i in range(65_536)]
    assert np.flatnonzero(cgo.closure(star(names[1:]), 0, allow="k9999")).tolist() == [0, 9999]
    with refused("65,536", "65,535"):
        star(names)


def test_a_mask_or_a_misspelt_name_is_refused():
    with pytest.raises(TypeError, match="kind names"):
        cgo.bfs(star(NAMES), 0, allow=1)
    with refused("'K12'", "did you mean 'k12'", "70 kinds"):
        cgo.bfs(star(NAMES), 0, allow="K12")


def test_a_table_with_a_named_column_of_them(tmp_path):
    pytest.importorskip("pandas")
    rows = [f"{i},{i + 1},r{i % 300}" for i in range(600)]
    (path := tmp_path / "g.csv").write_text("\n".join(["source,target,relation", *rows]))
    assert cgo.read_graph(path).edges()["kind"].tolist() == [f"r{i % 300}" for i in range(600)]
