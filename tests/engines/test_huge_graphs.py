"""The ways of graphs with over 2**31 edges, taken by small ones. bench/ has the real size."""

import pickle

import cugraphops as cgo
from tests import calls, oracles


@calls.each_call
def test_answers_stay_the_same(name, worker, as_if_huge):
    jobs = [calls.Job(seed, oracles.FAMILIES["skewed"]) for seed in range(3)]
    wanted = [calls.expected(name, job) for job in jobs]
    as_if_huge()
    for job, expected in zip(jobs, wanted, strict=True):
        calls.assert_equal(calls.answer(name, job.graph(worker), job), expected)


def test_sorting_in_pieces_keeps_the_order_within_a_row(backend, as_if_huge):
    case = oracles.random_edges(50, 3500)
    as_if_huge()
    state = case.graph(weights=range(3500)).__getstate__()
    oracles.assert_same(state["weights"], case.src.argsort(kind="stable"))
    assert state["indptr"].itemsize == 8


def test_a_pickle_opens_with_either_width(backend, as_if_huge):
    case = oracles.FAMILIES["sparse"]
    for written_huge in (False, True):
        as_if_huge(written_huge)
        stored = pickle.dumps(case.graph())
        as_if_huge(not written_huge)
        oracles.assert_same(cgo.bfs(pickle.loads(stored), 1), oracles.depths(case, [1]))
