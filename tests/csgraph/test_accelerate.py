"""`accelerate`, `python -m cugraphops run`, and SciPy's own tests under them."""

import json
import sys
from contextlib import ExitStack
from importlib import import_module

import pytest
import scipy.sparse.csgraph

import cugraphops as cgo
from tests.oracles import python, run_python

SCIPYS = dict(vars(scipy.sparse.csgraph))  # Out of `accelerate`'s reach, in a dict.


@pytest.fixture
def new_module(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def load(name, source):
        (tmp_path / f"{name}.py").write_text(source)
        sys.path_importer_cache.pop(str(tmp_path), None)
        return import_module(name)

    yield load
    for path in tmp_path.glob("*.py"):
        del sys.modules[path.stem]


def test_modules_imported_before_and_meanwhile_are_switched_and_restored(new_module):
    source = "from scipy.sparse.csgraph import dijkstra as paths, laplacian"
    before = new_module("imported_before", source)
    with cgo.accelerate():
        meanwhile = new_module("imported_meanwhile", source)
        assert before.paths is meanwhile.paths is cgo.csgraph.dijkstra
        assert scipy.sparse.csgraph.minimum_spanning_tree is cgo.csgraph.minimum_spanning_tree
        assert before.laplacian is SCIPYS["laplacian"]
    assert before.paths is meanwhile.paths is SCIPYS["dijkstra"]
    assert vars(scipy.sparse.csgraph) == SCIPYS


def test_a_module_that_chose_our_function_keeps_it(new_module):
    module = new_module("chose_ours", "from cugraphops.csgraph import dijkstra")
    with cgo.accelerate():
        pass
    assert module.dijkstra is cgo.csgraph.dijkstra is not SCIPYS["dijkstra"]


def test_only_the_outermost_block_undoes_even_after_an_error():
    with pytest.raises(KeyError), cgo.accelerate():
        with cgo.accelerate():
            pass
        assert scipy.sparse.csgraph.dijkstra is cgo.csgraph.dijkstra
        raise KeyError
    assert scipy.sparse.csgraph.dijkstra is SCIPYS["dijkstra"]


def test_blocks_may_overlap_as_those_of_two_threads_do():
    first, second = ExitStack(), ExitStack()
    first.enter_context(cgo.accelerate())
    second.enter_context(cgo.accelerate())
    first.close()
    assert scipy.sparse.csgraph.dijkstra is cgo.csgraph.dijkstra
    second.close()
    assert scipy.sparse.csgraph.dijkstra is SCIPYS["dijkstra"]


def test_a_plain_call_lasts_and_may_be_repeated():
    code = """
        import gc, numpy, cugraphops as cgo
        from scipy.sparse.csgraph import shortest_path
        cgo.accelerate(), cgo.accelerate(), gc.collect()
        with cgo.accelerate(): pass
        print(shortest_path(numpy.eye(9, k=1))[0, 8], cgo.stats()["calls"]["scipy"])
    """
    assert run_python(code) == ["8.0", "1"]


def test_running_a_script(tmp_path):
    (tmp_path / "neighbour.py").write_text("from scipy.sparse.csgraph import dijkstra")
    script = tmp_path / "script.py"
    script.write_text(
        "import sys, neighbour\n"
        "print(__name__, neighbour.dijkstra.__module__.split('.')[0], *sys.argv[1:])\n"
        "sys.exit(7)"
    )
    done = python("-m", "cugraphops", "run", script, "--help", "--", "x")
    assert (done.returncode, done.stdout) == (7, "__main__ cugraphops --help -- x\n")
    done = python("-m", "cugraphops", "run", tmp_path / "absent.py")
    assert (done.returncode, done.stderr.count("\n"), "absent.py" in done.stderr) == (2, 1, True)


def test_a_script_is_still_main_at_exit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "script.py").write_text(
        "import atexit, os, pickle\n"
        "class State: pass\n"
        "os.chdir('..')\n"
        "atexit.register(lambda: print(os.path.exists(__file__), bool(pickle.dumps(State()))))"
    )
    assert python("-m", "cugraphops", "run", "script.py").stdout == "True True\n"


@pytest.mark.parametrize("name", ["numpy", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_scipys_own_tests_pass(name, tmp_path):
    (tmp_path / "pytest.ini").touch()
    code = """
        import json, os, sys, pytest, cugraphops as cgo

        class Recorder:
            def pytest_runtest_logreport(self, report):
                if report.failed or report.when == "call":
                    outcomes.append((report.outcome, report.head_line))

        os.chdir(sys.argv[1])  # Away from this project's pytest settings.
        outcomes, options = [], ["-p", "no:cacheprovider", "-k", "not test_graph_laplacian.py"]
        with cgo.accelerate(), cgo.use_backend(sys.argv[2]):
            pytest.main([*options, "--pyargs", "scipy.sparse.csgraph.tests"], [Recorder()])
        print(json.dumps([outcomes, cgo.stats()["calls"]]))
    """
    done = python("-c", code, tmp_path, name)
    outcomes, calls = json.loads(done.stdout.splitlines()[-1])
    failed = {test for outcome, test in outcomes if outcome == "failed"}
    # That test demands SciPy's numbering of strong components.
    assert failed == ({"test_int64_indices_directed"} if name == "cuda" else set()), done.stdout
    assert len(outcomes) > 150
    assert calls.get("cuda", 0) > 10 * calls["scipy"] if name == "cuda" else calls["scipy"] > 150
