"""Requests beyond the host's memory are refused, and those within it fit."""

import re
import sys

import numpy as np
import pytest

import cugraphops as cgo
from cugraphops._backends import host_memory as memory
from tests import oracles
from tests.oracles import refused, run_python

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux reports its memory")

CAPPED = """
    import resource, numpy as np, scipy.sparse as sp, cugraphops as cgo
    N = 100_000
    {set_up}
    size = int(open("/proc/self/status").read().partition("{label}:")[2].split()[0]) * 1024
    resource.setrlimit(resource.{limit}, (size + {spare}, -1))
    for call in {calls!r}:
        try:
            print(eval(call), "|")
        except MemoryError as error:
            print(error, "|")
"""


def under_cap(set_up, spare, calls, limit="RLIMIT_AS", label="VmSize"):
    """What each call returns, or its MemoryError, in a process that has `spare` bytes left."""
    code = CAPPED.format(set_up=set_up, spare=spare, calls=list(calls), limit=limit, label=label)
    return " ".join(run_python(code, CUGRAPHOPS_BACKEND="numpy")).split(" |")[:-1]


TOO_LARGE = {
    "cgo.Graph.from_edges([0], [1], n_nodes=10**9)": "gaps",
    "cgo.Graph(sp.coo_array((10**9, 10**9)))": "gaps",
    "cgo.Graph.from_edges(range(10**9), range(10**9))": "fewer",
    "cgo.Graph(np.broadcast_to(1, (N, N)))": "sparse",
    "cgo.bfs(g, range(10**11))": "fewer",
    "cgo.BitTensor.zeros((N, N))": "fewer lanes",
    "~t": "fewer lanes",
    "t | t": "fewer lanes",
    "t.to_words()": "fewer lanes",
    "t.to_dense()": "t[nodes]",
    "t[:]": "take fewer",
    "ones.nonzero()": "t[nodes]",
    "cgo.flow_step(g, t)": "fewer lanes",
    "cgo.flow_closure(g, t)": "fewer lanes",
    "cgo.bfs_batch(g, range(N))": "depth_counts",
    "cgo.csgraph.dijkstra(g)": "fewer indices",
    "cgo.csgraph.floyd_warshall(g.to_scipy())": "fewer indices",
    "cgo.TransportOperator(N, N).apply_t(np.ones(2 * N))": "split",
    "cgo.BitTensor.zeros((N, 16_000))": "split",  # Too small to be checked beforehand.
}


@pytest.mark.parametrize("cap", [("RLIMIT_AS", "VmSize"), ("RLIMIT_DATA", "VmData")], ids=str)
def test_refusals_give_the_bytes_and_the_remedy(cap):
    set_up = (
        "g = cgo.Graph.from_edges([0], [1], n_nodes=N); t = cgo.BitTensor.zeros((N, 32_000)); "
        "ones = ~cgo.BitTensor.zeros((N, 128))"
    )
    *messages, after = under_cap(set_up, 10**8, [*TOO_LARGE, "cgo.closure(g, 0).sum()"], *cap)
    for message, remedy in zip(messages, TOO_LARGE.values(), strict=True):
        figures = re.search(r"needs ([\d,]+) bytes and ([\d,]+) are free", message).groups()
        needed, free = (int(figure.replace(",", "")) for figure in figures)
        assert free <= 10**8 * 1.1 < needed
        assert remedy in message
    assert after.strip() == "2"


def test_a_search_takes_memory_by_the_node_and_not_by_the_edge():
    set_up = "g = cgo.Graph(np.ones((2000, 2000), bool)); t = ~cgo.BitTensor.zeros((2000, 64))"
    calls = {
        "len(cgo.reachability(g, range(256), [1999]))": "256",
        "cgo.bfs(g, 7, return_predecessors=True)[1].max()": "7",
        "cgo.flow_step(g, t).count()": "128000",
    }
    assert [answer.strip() for answer in under_cap(set_up, 20 << 20, calls)] == [*calls.values()]


def test_wide_levels_are_recorded_in_pieces():
    heads = "np.random.default_rng(0).integers(N, size=8 * N)"
    set_up = f"g = cgo.Graph.from_csr(np.arange(N + 1) * 8, {heads}); depth = cgo.bfs(g, 0)"
    calls = [
        "np.array_equal(cgo.bfs_batch(g, range(32), dtype='i1')[0], depth)",
        "cgo.depth_counts(g, range(256))[0].sum() == (depth >= 0).sum()",
    ]
    assert [answer.strip() for answer in under_cap(set_up, 55 << 20, calls)] == ["True"] * 2


def test_counts_of_a_deep_graph_take_little_or_are_refused_after_one_batch():
    set_up = "g = cgo.Graph.from_edges(range(9_999), range(1, 10_000))"
    calls = ["cgo.depth_counts(g, 0).sum()", "cgo.depth_counts(g, [0] + [9_999] * N)"]
    total, message = under_cap(set_up, 6 << 20, calls[:1]) + under_cap(set_up, 10**8, calls[1:])
    assert total == "10000"
    assert "needs 8,000,080,000 bytes" in message
    assert "max_depth" in message


GROUPS = {
    "version 1": {
        "self/cgroup": "5:cpu:/\n4:memory:/job/step\n",
        "memory/job/memory.limit_in_bytes": "900000000\n",
        "memory/job/memory.usage_in_bytes": "700000000\n",
        "memory/job/memory.stat": "active_file 1\ntotal_inactive_file 20\ntotal_active_file 3\n",
    },
    "version 2": {
        "self/cgroup": "0::/job/step\n",
        "job/step/memory.max": "max\n",
        "job/memory.max": "900000000\n",
        "job/memory.current": "700000000\n",
        "job/memory.stat": "anon 5\ninactive_file 20\nactive_file 3\n",
    },
}


@oracles.each("files", GROUPS)
def test_a_containers_limit_counts(files, tmp_path, monkeypatch):
    for name, text in {"meminfo": "MemAvailable: 8000000 kB\n", **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(memory, "_PROC", tmp_path)
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    monkeypatch.setattr(memory, "_own_groups", memory._own_groups.__wrapped__)
    with refused("200,000,023 are free", error=MemoryError):
        cgo.BitTensor.zeros((100_000, 32_000), backend="numpy")


def test_levels_that_are_taken_in_pieces():
    case, sources = oracles.skewed(3000, 200_000), np.arange(200) * 13
    graph, rules = case.graph(backend="numpy"), {"allow": 2, "barriers": [1, 50]}
    rows = oracles.depth_rows(case, sources, **rules)
    oracles.assert_same(cgo.bfs_batch(graph, sources, **rules), rows)
    depth, pred = cgo.bfs(graph, 13, return_predecessors=True, **rules)
    oracles.assert_same(depth, rows[1])
    oracles.assert_same(pred, oracles.predecessors(case, depth, **rules))
    bits, kill = (
        oracles.random_bits((case.n, 200), 0.002),
        oracles.random_bits((case.n, 200), 0.5, 1),
    )
    tensor, killed = (cgo.BitTensor.from_dense(dense, backend="numpy") for dense in (bits, kill))
    stepped = cgo.flow_step(graph, tensor, allow=2, kill=killed)
    oracles.assert_same(stepped.to_dense(), oracles.flow_step(case, bits, 2, kill))
    closed = cgo.flow_closure(graph, tensor, allow=2, kill=killed, max_depth=2)
    oracles.assert_same(closed.to_dense(), oracles.flow_closure(case, bits, 2, kill, 2))
