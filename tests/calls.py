"""Every kind of call, with seeded random options, for tests that compare one run with another."""

from functools import cached_property
from itertools import islice

import numpy as np
import scipy.sparse as sp

import cugraphops as cgo
from tests import oracles


class Job:
    """A graph with weights, kinds and call sites, and arguments for each call, all from a seed."""

    def __init__(self, seed, case=None):
        self.seed, random = seed, np.random.default_rng(seed)
        self.case = case = case or _random_case(random)
        n, m = case.n, case.src.size
        self.directed = bool(random.random() < 0.7)
        self.weights = random.integers(random.choice([0, 1]), random.choice([2, 5, 1000]), m)
        self.weights = self.weights / random.choice([1, 3])  # Few digits, or all that there are.
        self.sites = random.integers(-1, 2, m) * random.integers(1, m // 4 + 2, m)
        self.sites *= random.random(m) < 0.3
        lanes = random.choice(oracles.LANE_COUNTS)
        self.sources, self.sinks = (random.integers(n, size=size) for size in (lanes, 9))
        self.allow = random.choice([None, None, 1, 2, 2**31 + 2])
        barriers = random.integers(n, size=n // 10) if random.random() < 0.4 else None
        self.filters = {"allow": self.allow, "barriers": barriers}
        self.rules = {**self.filters, "max_depth": random.choice([None, None, None, 0, 1, 3, 20])}
        self.bits, self.kill = random.random((2, n, lanes)) < [[[1 / n]], [[0.2]]]
        self.dtype = random.choice([np.float32, np.float64, np.complex64, np.complex128])
        self.flag = bool(random.random() < 0.5)

    def graph(self, backend=None):
        values = {"weights": self.weights, "call_sites": self.sites}
        graph = self.case.graph(**values, directed=self.directed, backend=backend)
        return graph.T if self.seed % 3 == 2 else graph

    def tensors(self, graph):
        return (cgo.BitTensor.from_dense(b, backend=graph.backend) for b in (self.bits, self.kill))

    @cached_property
    def matrix(self):
        values = oracles.random_values(self.case.src.size, self.dtype, self.seed)
        return sp.csr_array((values, (self.case.src, self.case.dst)), (self.case.n, self.case.n))


def _random_case(random):
    """From a few nodes to a few thousand: uniform, with hubs, or in a band that makes it deep."""
    n = int(2 ** random.uniform(0, 11))
    m = int(n * 2 ** random.uniform(-2, 4))
    src, dst = (n * random.random((2, m)) ** random.choice([1, 1, 3, 8], (2, 1))).astype(int)
    if random.random() < 0.3:
        dst = (src + random.integers(-2, 9, m)) % n
    return oracles.with_kinds(n, src, dst, random.integers(2**30))


def _flow_step(graph, job):
    tensor, kill = job.tensors(graph)
    return cgo.flow_step(graph, tensor, allow=job.allow, kill=kill if job.flag else None)


def _flow_closure(graph, job):
    tensor, kill = job.tensors(graph)
    options = {"allow": job.allow, "max_depth": job.rules["max_depth"], "return_converged": True}
    return cgo.flow_closure(graph, tensor, kill=kill if job.flag else None, **options)


def _bit_operations(graph, job):
    tensor, kill = job.tensors(graph)
    mixed = cgo.BitTensor.from_words((tensor | ~kill).to_words(), kill.shape, backend=graph.backend)
    return mixed.count(axis=0), tensor.nonzero(), mixed[job.sinks], mixed == tensor


def _products(graph, job):
    precision = "df64" if job.flag and job.dtype is np.float32 else "native"
    op = cgo.CsrOperator(job.matrix, precision=precision, backend=graph.backend)
    x = oracles.random_values((job.case.n, 3), job.dtype)
    return op.apply(x[:, 0]), op.apply_t(x[:, 1]), op @ x, op.diagonal()


def _transport(graph, job):
    op = cgo.TransportOperator(*job.bits.shape, dtype=job.dtype, backend=graph.backend)
    sums = op.apply(job.kill.ravel())
    return sums, op.apply_t(sums)


def _edge_loads(graph, job):
    ends, rules = (job.sinks[:3], job.sources), {"zones": job.sinks, **job.filters}
    has_route = cgo.distances(graph, ends[0], targets=ends[1], **rules) < np.inf
    return cgo.edge_loads(graph, *ends, has_route * np.arange(job.sources.size) / 4, **rules)


def _betweenness(graph, job):
    """Rounded away from its ties, since backends add in different orders."""
    options = {"sources": job.sources, "weighted": job.flag, "normalized": False}
    graph = graph.with_weights(graph.edges()["weight"] + 1)
    if job.allow == 2:
        return np.round(cgo.network.edge_betweenness_centrality(graph, **options) + np.pi, 3)
    found = cgo.network.betweenness_centrality(graph, endpoints=job.allow == 1, **options)
    return np.round(found + np.pi, 3)


def _language(grammar):
    def call(graph, job):
        ends, kinds = (job.case.src, job.case.dst), np.array(["a", "call_i", "ret_i"], object)
        values = {"kinds": kinds[np.sign(job.sites)], "kind_indices": abs(job.sites)}
        named = cgo.Graph.from_edges(*ends, n_nodes=job.case.n, **values, backend=graph.backend)
        options = {"sources": job.sources, "barriers": job.rules["barriers"]}
        return cgo.language_reachability(named, grammar, **options, ignore_missing=True)

    return call


CALLS = {
    "Graph": lambda g, job: job.graph(g.backend).to_scipy(),
    "bfs": lambda g, job: cgo.bfs(g, job.sources[:2], return_predecessors=True, **job.rules),
    "closure": lambda g, job: cgo.closure(g, job.sources, return_converged=job.flag, **job.rules),
    "bfs_batch": lambda g, job: cgo.bfs_batch(
        g, job.sources, targets=job.sinks if job.flag else None, **job.rules
    ),
    "depth_counts": lambda g, job: cgo.depth_counts(g, job.sources, **job.rules),
    "reachability": lambda g, job: cgo.reachability(g, job.sources, job.sinks, **job.rules),
    "match_calls": lambda g, job: cgo.reachability(
        g, job.sources, job.sinks, match_calls=True, **job.rules
    ),
    "witness_paths": lambda g, job: cgo.witness_paths(
        g, job.sinks[:3], job.sinks[3:6], match_calls=job.flag, **job.filters
    ),
    "flow_step": _flow_step,
    "flow_closure": _flow_closure,
    "grammar": _language(cgo.Grammar("S -> S S | call_i S ret_i | a | eps")),
    "pattern": _language(cgo.Grammar.from_regex("a* ^. (a | ret_i)+")),
    "transitive_closure": lambda g, job: cgo.transitive_closure(g, allow=job.allow),
    "BitTensor": _bit_operations,
    "CsrOperator": _products,
    "TransportOperator": _transport,
    "dijkstra": lambda g, job: cgo.csgraph.dijkstra(
        g, job.flag, job.sinks, True, unweighted=job.allow == 1, min_only=job.allow == 2
    ),
    "distances": lambda g, job: cgo.distances(
        g, job.sources[:9], targets=job.sinks if job.flag else None, **job.filters
    ),
    "within": lambda g, job: cgo.within(g, job.sinks, 4, zones=job.sources, **job.filters),
    "routes": lambda g, job: cgo.routes(g, job.sinks[:4], job.sinks[4:8], **job.filters),
    "edge_loads": _edge_loads,
    "eccentricity": lambda g, job: cgo.network.eccentricity(
        g.subgraph(np.arange(g.n_nodes) < 150), weighted=job.flag
    ),
    "betweenness": _betweenness,
    "cohesion": lambda g, job: (cgo.network.core_number(g), cgo.network.clustering(g)),
    "breadth_first_tree": lambda g, job: cgo.csgraph.breadth_first_tree(g, job.sinks[0], job.flag),
    "weak_components": lambda g, job: cgo.csgraph.connected_components(g),
    "strong_components": lambda g, job: cgo.csgraph.connected_components(g, True, "strong"),
    "spanning_tree": lambda g, job: cgo.csgraph.minimum_spanning_tree(g),
}

each_call = oracles.each("name", {name: name for name in CALLS})


def arrays(result):
    """Any call's result as a flat list of NumPy arrays."""
    if isinstance(result, cgo.Findings):
        result = result.source, result.sink, result.depth, result.source_index
    elif isinstance(result, cgo.Relation):
        result = result.count(), result[0], list(islice(result, 9))
    elif sp.issparse(result):
        result = result.indptr.astype(int), result.indices.astype(int), result.data
    if isinstance(result, list | tuple):
        return [array for part in result for array in arrays(part)]
    return [np.asarray(result)]


def answer(name, graph, job):
    return arrays(CALLS[name](graph, job))


def expected(name, job):
    """NumPy's answer. A subclass does not hand `csgraph` to SciPy, and so breaks ties our way."""
    return answer(name, job.graph("subclass"), job)


def assert_equal(found, wanted):
    for one, other in zip(found, wanted, strict=True):
        oracles.assert_same(one, other)


def usual_job():
    """A directed graph with a hub, under every filter."""
    job = Job(0, oracles.skewed(80, 400))
    job.directed = job.flag = True
    job.rules = {**job.filters, "max_depth": None}
    job.rules.update(allow=1, barriers=[7, 20])
    return job
