"""CUDA against NumPy, on 5,000 random graphs, options, thresholds and widths of offsets."""

import numpy as np
import pytest

from cugraphops.network import leiden
from tests import calls
from tests.engines.tunings import TUNINGS, register

pytestmark = pytest.mark.gpu

SEEDS = np.arange(5000).reshape(20, -1)


@pytest.fixture(scope="module")
def backends():
    for name in TUNINGS:
        register(name)
    return ["cuda"] * 4 + list(TUNINGS)


@pytest.mark.parametrize("seeds", SEEDS.tolist(), ids=lambda seeds: f"from {seeds[0]}")
def test_both_give_the_same_answers(seeds, backends, as_if_huge):
    for seed in seeds:
        job, random = calls.Job(seed), np.random.default_rng([seed, 1])
        names, backend = random.choice(list(calls.CALLS), 2), str(random.choice(backends))
        as_if_huge(False)
        wanted = [calls.expected(name, job) for name in names]
        as_if_huge(random.random() < 0.3)
        graph = job.graph(backend)
        for name, expected in zip(names, wanted, strict=True):
            try:
                calls.assert_equal(calls.answer(name, graph, job), expected)
            except Exception as error:
                error.add_note(f"In {name}, on {backend!r}, with seed {seed}.")
                raise


@pytest.mark.parametrize("seeds", SEEDS[:8, :6].tolist(), ids=lambda seeds: f"from {seeds[0]}")
def test_both_find_the_same_communities(seeds, backends, as_if_huge):
    for seed in seeds:
        job = calls.Job(seed)
        as_if_huge(seed % 4 == 0)
        graphs = job.graph("numpy"), job.graph(backends[seed % len(backends)])
        assert np.array_equal(*(leiden(graph, weighted=job.flag, seed=seed) for graph in graphs))
