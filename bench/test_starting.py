"""The first call of each kind in a new process, with its graph or operator built on the way."""

import os
import subprocess
import sys

import pytest

from .workloads import ON_GPU

pytestmark = pytest.mark.skipif(not ON_GPU, reason="needs a GPU")

SCRIPT = """
import time, cupy, numpy as np, scipy.sparse as sp, scipy.sparse.linalg
random, n = np.random.default_rng(0), 300**2
tails, heads = random.integers(n, size=(2, 8 * n), dtype=np.int32)
A, b = sp.csr_array((1 + random.random(8 * n), (tails, heads))), np.ones(n)
line = sp.diags_array([-1, 2.1, -1], offsets=[-1, 0, 1], shape=(300, 300))
P, kinds = sp.kronsum(line, line, "csr"), random.choice(["a", "b"], 4000)
cupy.empty(1).get()
start = time.perf_counter()
import cugraphops as cgo
found = {call}
print(1e3 * (time.perf_counter() - start))
assert {check}
"""
CALLS = {
    "`bfs`": (
        "cgo.bfs(cgo.Graph(A), 0)",
        "found.max() == sp.csgraph.dijkstra(A, indices=0, unweighted=True)[found >= 0].max()",
    ),
    "`reachability`": ("cgo.reachability(cgo.Graph(A), range(256), [n - 1])", "len(found) > 200"),
    "`dijkstra`": (
        "cgo.csgraph.dijkstra(A, indices=0)",
        "np.array_equal(found, sp.csgraph.dijkstra(A, indices=0))",
    ),
    "A product": ("cgo.CsrOperator(A).apply(b)", "np.allclose(found, A @ b)"),
    "`cg`": ("cgo.linalg.cg(P, b)", "np.allclose(P @ found[0], b, atol=0.01)"),
    "`eigsh`": ("cgo.linalg.eigsh(P, 3, tol=1e-3)", "np.allclose(found[0], 8.2, atol=0.01)"),
    "Betweenness": (
        "cgo.network.betweenness_centrality(cgo.Graph(A), sources=range(64))",
        "0 < found.max() < 1",
    ),
    "`language_reachability`": (
        "cgo.language_reachability(cgo.Graph.from_edges(tails[:4000] % 3000, heads[:4000] % 3000, "
        "kinds=kinds), cgo.Grammar('S -> a S b | a b')).count()",
        "found > 1000",
    ),
}


@pytest.mark.parametrize("name", CALLS)
def test_first_call(name, tmp_path, new_row, benchmark):
    row, script = (
        new_row("Starting", name),
        SCRIPT.format(call=CALLS[name][0], check=CALLS[name][1]),
    )
    environment = {**os.environ, "CUPY_CACHE_DIR": str(tmp_path), "CUGRAPHOPS_BACKEND": "cuda"}

    def run():
        return float(subprocess.check_output([sys.executable, "-c", script], env=environment))

    row["Empty cache"] = benchmark.pedantic(run)
    row["Again"] = run()
