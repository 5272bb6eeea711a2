"""Every estimate behind `should_run` and `"auto"` for NetworkX's functions, in nanoseconds."""

from math import inf
from typing import NamedTuple


class Rate(NamedTuple):
    node: float
    edge: float  # For each direction of a link.
    fixed: float = 0

    def of(self, n: int, m: float) -> float:
        return self.node * n + self.edge * m + self.fixed


class Cost(NamedTuple):
    """Of one search, or of a whole call that has none."""

    theirs: Rate
    host: Rate
    gpu: Rate | None = None  # None where building the Python objects takes most of the time.
    setup: float = 3e5  # Once for each call.
    idle: float = 0  # What NetworkX spends on a node that a search does not reach.
    most_edges: float = inf  # For each node. Some searches end once they have seen all nodes.
    is_steady: bool = False  # Whether earlier calls must not bear on who answers.

    def on_gpu(self, searches: int, n: int, m: int) -> float:
        return searches * self.gpu.of(n, m) + UPLOAD.of(n, m) + self.setup if self.gpu else inf

    def ours(self, searches: int, n: int, m: int, on_gpu: bool) -> float:
        on_host = searches * self.host.of(n, m) + self.setup
        return min(on_host, self.on_gpu(searches, n, m)) if on_gpu else on_host


CONVERSION = Rate(400, 80, 1e5)
VIEW = Rate(5000, 1000, 1e5)
CHECK = Rate(60, 0, 5e4)
WEIGHTS = Rate(150, 150, 1e5)
PARALLEL_WEIGHTS = Rate(150, 700, 1e5)
UPLOAD = Rate(2, 2, 3e6)

# NetworkX's are those of small graphs, which fit the caches, so a close call goes to NetworkX.
RANKS = Cost(Rate(1000, 600, 5e5), Rate(300, 60), Rate(100, 1, 3e6), setup=8e5)
EIGENVECTOR = Cost(Rate(8000, 1000), Rate(400, 60), Rate(100, 1, 4e6), setup=1e6)
BETWEENNESS = Cost(Rate(700, 120), Rate(30, 10), Rate(0.2, 0.1), setup=2e6, idle=100)
WEIGHTED_BETWEENNESS = Cost(Rate(1500, 250), Rate(300, 40, 3e5), Rate(1, 0.3), setup=2e6, idle=100)
HOP_SUMS = Cost(Rate(150, 30), Rate(10, 0.3), Rate(0.02, 0.002), setup=1e6, most_edges=8)
LENGTH_SUMS = Cost(Rate(700, 170), Rate(150, 15, 1.5e5), Rate(0.5, 0.1), setup=1e6)
CORES = Cost(Rate(1500, 200), Rate(300, 80), Rate(100, 1), setup=1e6)
TRIANGLES = Cost(Rate(1500, 300), Rate(200, 150), Rate(100, 2), setup=1e6)
CLUSTERING = TRIANGLES._replace(theirs=Rate(3000, 1500))
NEIGHBOURHOODS = Cost(Rate(5e4, 2e4), Rate(1e5, 5e3))
MODULARITY = Cost(Rate(1500, 400), Rate(400, 40), Rate(400, 1), setup=1e6)
COMMUNITIES = Cost(Rate(2e4, 5e3), Rate(2e3, 1500), Rate(200, 10, 3e7), 2e7, is_steady=True)
COMPONENTS = Cost(Rate(150, 30), Rate(60, 10), most_edges=8)
STRONG = Cost(Rate(600, 60), Rate(150, 15))
CONDENSATION = Cost(Rate(1500, 250), Rate(800, 50))
FOREST = Cost(Rate(2000, 700), Rate(1500, 120), Rate(1400, 15), setup=1e6)
HOPS = Cost(Rate(150, 30), Rate(80, 3, 1e5), setup=0, most_edges=8)
HOP_PATHS = Cost(Rate(350, 30), Rate(300, 3, 1e5), setup=0, most_edges=8)
REACH = Cost(Rate(300, 30), Rate(70, 3, 1e5), setup=0, most_edges=8)
LENGTHS = Cost(Rate(700, 170), Rate(600, 30, 3e5))
CLOSURE = Cost(Rate(1500, 600), Rate(700, 20, 1e5))
MATRIX = Cost(Rate(0, 0), Rate(0, 0))
CYCLES = Cost(Rate(400, 0), Rate(100, 25))
