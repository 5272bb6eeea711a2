"""What `"auto"` sends to the GPU, and what it leaves to SciPy."""

import _thread
import threading

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse import linalg as theirs

import cugraphops as cgo
from cugraphops import linalg as ours
from cugraphops.linalg import _costs as costs
from tests.csgraph.answers import answered_by
from tests.linalg.calls import CALLS
from tests.linalg.matrices import assert_near, definite, noise, poisson
from tests.oracles import each, run_python


@pytest.mark.parametrize("name", CALLS)
def test_only_a_large_system_is_thought_to_pay(name):
    method = getattr(costs, name.upper())
    assert costs.estimate(method, 500, 2500).saving(10**6) < 0
    assert costs.estimate(method, 10**6, 5 * 10**6).saving(method.presumed) > 0


def test_a_late_switch_loses_at_most_a_fifth():
    cost = costs.estimate(costs.CG, 20_000, 100_000)
    iterations = costs.trial_iterations(costs.CG, cost, start_up=0)
    assert iterations * cost.saved_each >= 5 * cost.set_up


@each("call", CALLS)
def test_a_small_system_goes_to_scipy(call):
    with answered_by("scipy"):
        call(ours, definite(), noise(90))


@each("call", CALLS)
def test_a_trial_that_scipy_finishes_gives_its_answer(call):
    matrix = poisson(140) + sp.diags_array(np.r_[np.full(140**2 - 3, 40.0), 60, 70, 80])
    matrix, b = matrix / 50, noise(140**2)
    assert_near(call(ours, matrix, b), call(theirs, matrix, b), 1e-6)


@pytest.mark.gpu
def test_a_short_script_never_starts_the_gpu():
    code = """
        import sys, numpy, scipy.sparse, cugraphops as cgo
        cgo.linalg.cg(scipy.sparse.diags_array(numpy.linspace(1, 2, 10**6)), numpy.ones(10**6))
        print("cupy" in sys.modules, *cgo.stats()["calls"])
    """
    assert run_python(code) == ["False", "scipy"]


@pytest.mark.gpu
def test_a_long_solve_moves_to_the_gpu_and_its_callback_sees_each_iteration_once():
    matrix, b, seen = poisson(220), noise(220**2), {ours: [], theirs: []}
    with answered_by("cuda"):
        for module, firsts in seen.items():
            module.cg(matrix, b, callback=lambda x, firsts=firsts: firsts.append(x[0]))
    assert abs(len(seen[ours]) - len(seen[theirs])) <= 1
    assert_near(np.array(seen[ours][:400]), np.array(seen[theirs][:400]), 1e-6)


@pytest.mark.gpu
def test_a_full_gpu_leaves_the_solve_to_scipy(limit_pool):
    matrix, b = poisson(500) + 9 * sp.eye_array(500**2), noise(500**2)
    limit_pool(1 << 20)
    with answered_by("scipy"):
        assert_near(matrix @ ours.cg(matrix, b)[0], b, 1e-5)
    with cgo.use_backend("cuda"), pytest.raises(MemoryError):
        ours.cg(matrix, b)


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["cg", "gmres", "eigsh"])
def test_ctrl_c_ends_a_solve_that_would_take_hours(name):
    line, b = cgo.CsrOperator(poisson(3_000_000, 1)), np.ones(3_000_000)
    threading.Timer(2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        CALLS[name](ours, line, b)
    with cgo.use_backend("cuda"):
        assert_near(
            CALLS[name](ours, definite(), noise(90)),
            CALLS[name](theirs, definite(), noise(90)),
            1e-6,
        )
