"""Every estimate behind `should_run` and `"auto"` for NetworkX's functions, in nanoseconds.

The host's rates were fitted to NetworkX 3.6 on one core, on scale-free graphs and grids of up to
10,000 nodes. NetworkX's are rounded down and ours up, so that a close call goes to NetworkX.
The GPU's are an H200's, on such graphs of up to 40,000 nodes.
"""

from math import inf
from typing import NamedTuple

from .._auto.choice import slowness


class Rate(NamedTuple):
    node: float
    edge: float  # For each direction of a link.
    fixed: float = 0

    def of(self, n: int, m: float) -> float:
        return self.node * n + self.edge * m + self.fixed


class Cost(NamedTuple):
    """Of one search, or of a whole call that has none."""

    theirs: Rate  # NetworkX's, for what a search reaches.
    host: Rate  # Ours, for the whole graph, once it is converted.
    gpu: Rate | None = None  # None where building the Python objects takes most of the time.
    setup: float = 3e5  # Ours, once for each call.
    idle: float = 0  # What NetworkX spends on a node that a search does not reach.
    most_edges: float = inf  # For each node. Some searches end once they have seen all nodes.
    is_steady: bool = False  # Whether earlier calls must not bear on who answers.

    def on_gpu(self, searches: int, n: int, m: int) -> float:
        if not self.gpu:
            return inf
        kernels = searches * self.gpu.of(n, m) * (1 if self.is_steady else slowness())
        return kernels + UPLOAD.of(n, m) + self.setup

    def ours(self, searches: int, n: int, m: int, on_gpu: bool) -> float:
        on_host = searches * self.host.of(n, m) + self.setup
        return min(on_host, self.on_gpu(searches, n, m)) if on_gpu else on_host


CONVERSION = Rate(400, 50, 1e5)  # Reading the structure, which is then kept.
VIEW = Rate(4000, 1000, 1e5)  # The same through a view's filters, and on every call.
CHECK = Rate(30, 0, 1e4)  # Seeing that the kept structure still holds.
WEIGHTS = Rate(70, 140, 5e4)  # That, and reading the weights.
PARALLEL_WEIGHTS = Rate(250, 700, 5e4)  # The same in a multigraph.
UPLOAD = Rate(2, 2, 1.5e6)  # What any call on the GPU adds.

RANKS = Cost(Rate(70, 400, 8e5), Rate(100, 10), Rate(100, 1), setup=7e5)
EIGENVECTOR = Cost(Rate(2000, 700), Rate(350, 10), Rate(150, 1), setup=5e5)
BETWEENNESS = Cost(Rate(1000, 110), Rate(70, 7), Rate(0.3, 0.01), setup=6e5, idle=100)
WEIGHTED_BETWEENNESS = Cost(Rate(2000, 300), Rate(170, 20), Rate(0.6, 0.05), setup=1e6, idle=100)
# Closeness, and the other measures that sum up distances, by hops and by weights.
HOP_SUMS = Cost(Rate(400, 4), Rate(20, 0.3, 2e3), Rate(0.03, 0.001), setup=1e6, most_edges=8)
LENGTH_SUMS = Cost(Rate(700, 200), Rate(140, 15, 8e4), Rate(0.7, 0.02), setup=1.5e6)
CORES = Cost(Rate(300, 350), Rate(500, 25), Rate(100, 5))
TRIANGLES = Cost(Rate(100, 600), Rate(50, 150), Rate(100, 2), setup=1e6)
CLUSTERING = TRIANGLES._replace(theirs=Rate(100, 2000))
NEIGHBOURHOODS = Cost(Rate(1e4, 2e4), Rate(5e4, 1e3), setup=1.5e6)  # Local efficiency.
MODULARITY = Cost(Rate(700, 200), Rate(200, 10), Rate(200, 1))
COMMUNITIES = Cost(Rate(3.5e4, 7e3), Rate(3e3, 1e3), Rate(200, 10, 3e7), 2.5e8, is_steady=True)
COMPONENTS = Cost(Rate(400, 6), Rate(80, 25), most_edges=8)
STRONG = Cost(Rate(700, 100), Rate(80, 10), most_edges=8)
CONDENSATION = Cost(Rate(1100, 250), Rate(400, 100))  # Less the building of the result.
CYCLES = Cost(Rate(300, 0), Rate(30, 35))  # NetworkX may end soon after counting the degrees.
FOREST = Cost(Rate(4000, 750), Rate(3000, 220), Rate(2900, 50), setup=4e5)
# A search from one node, for its hops, its paths, the set that it reaches, or its weighted lengths.
HOPS = Cost(Rate(400, 4), Rate(110, 2, 8e4), setup=1e5, most_edges=8)
HOP_PATHS = Cost(Rate(500, 4), Rate(300, 2, 8e4), setup=1e5, most_edges=8)
REACH = Cost(Rate(550, 6), Rate(70, 2, 8e4), setup=1e5, most_edges=8)
LENGTHS = Cost(Rate(700, 200), Rate(850, 50, 1.3e5), setup=1e6)
CLOSURE = Cost(Rate(2500, 1000), Rate(300, 25, 1e5))


def matrix_row(n: int) -> Cost:
    """Of all distances among n nodes, for which NetworkX takes Floyd and Warshall's n³ steps."""
    return LENGTH_SUMS._replace(theirs=Rate(0.9 * n, 0), gpu=Rate(2.5, 0.05))
