"""`bfs` and `closure` on a resident graph."""

from functools import partial

from scipy.sparse.csgraph import breadth_first_order

import cugraphops as cgo

from . import answers, timing
from .workloads import uniform, xp

ROUNDS = 40
ALLOW = 0b1101  # All but kind 2: a tenth of the edges, or a program's jumps.


def test_bfs(graph_name, load, new_row, in_turn):
    work, row = load(graph_name), new_row("One source", graph_name)
    graph, sources = work.graph, work.sources(8)
    for source in sources:
        depth = cgo.bfs(graph, source)
        answers.assert_is_bfs(work, source, depth)
        assert xp.array_equal(cgo.closure(graph, source), depth >= 0)
    matrix = work.scipy
    scipy_ms, tree = timing.once(lambda: breadth_first_order(matrix, sources[-1]))
    answers.assert_matches_tree(depth, *tree)

    rules = {"allow": ALLOW, "barriers": uniform(work.n, 7) < 0.001}
    filtered_sources = work.sources(8, **rules)
    for source in filtered_sources:
        answers.assert_is_bfs(work, source, cgo.bfs(graph, source, **rules), **rules)

    row["Nodes"], row["Edges"], row["Levels"] = work.n, graph.n_edges, int(depth.max()) + 1
    row["SciPy"] = scipy_ms
    row["`bfs`"] = row.headline(in_turn(partial(cgo.bfs, graph), sources), ROUNDS)
    row["`closure`"] = timing.median(in_turn(partial(cgo.closure, graph), sources), ROUNDS)
    for name, call in (("`bfs`", cgo.bfs), ("`closure`", cgo.closure)):
        filtered = in_turn(partial(call, graph, **rules), filtered_sources)
        row[f"{name}, filtered"] = timing.median(filtered, ROUNDS)
    row["Build and first `bfs`"], _ = timing.once(
        lambda: cgo.bfs(cgo.Graph.from_csr(work.indptr, work.heads), sources[0])
    )
    row["Peak MB"] = timing.peak_bytes(lambda: cgo.bfs(graph, sources[0])) / 1e6
