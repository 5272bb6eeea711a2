"""`cugraphops run`: its report, its modules and its workers."""

import re
import textwrap
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import cugraphops as cgo
from tests.csgraph import answers
from tests.oracles import python

WORK = """
    import sys
    from scipy.sparse.csgraph import dijkstra

    def work(weight):
        return dijkstra([[0, weight], [0, 0]], indices=0).tolist()[1]
"""
POOL = """
    import multiprocessing
    if __name__ == "__main__":
        work(1)
        with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
            print(pool.map(work, [1, 2, 3]))
"""


def rows(table):
    """The calls by function, backend and reason."""
    cells = [re.split(r"  +", line) for line in table.splitlines()[1:]]
    assert all(float(row[3]) >= 0 for row in cells)
    return {(row[0], row[1], row[4]): int(row[2].replace(",", "")) for row in cells}


def calls(done):
    assert done.returncode == 0, done.stderr
    return rows(done.stderr[done.stderr.index("function") :])


def small(count):
    return {("dijkstra", "scipy", "it is too small for a GPU to pay"): count}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(code, *words):
        Path("job.py").write_text(textwrap.dedent(WORK + code))
        with TemporaryDirectory() as folder:  # `tmp_path` is too long for a fork server's socket.
            done = python("-m", "cugraphops", "run", *words, TMPDIR=folder)
            assert not list(Path(folder).glob("cugraphops-*"))
        return done

    return run


def test_the_report_says_where_each_call_went_and_why():
    before, path = rows(cgo.report()), answers.path(5)
    cgo.csgraph.connected_components(path)
    with cgo.use_backend("subclass"):
        cgo.csgraph.johnson(path), cgo.csgraph.johnson(path), cgo.csgraph.johnson(-path)
    for backend in ("subclass", "numpy"):
        cgo.csgraph.dijkstra(cgo.Graph(path, backend=backend))
    added = {key: count - before.get(key, 0) for key, count in rows(cgo.report()).items()}
    assert {key: count for key, count in added.items() if count} == {
        ("connected_components", "scipy", "it is too small for a GPU to pay"): 1,
        ("johnson", "subclass", "the backend was named"): 2,
        ("johnson", "scipy", "a weight is negative"): 1,
        ("dijkstra", "subclass", "the input is held there"): 1,
        ("dijkstra", "scipy", "the input was made without a GPU"): 1,
    }


def test_the_report_comes_last_even_after_a_failure(run, has_gpu):
    code = "    import atexit; atexit.register(work, 2); work(1); sys.exit(3)"
    done = run(code, "--report", "job.py")
    table = done.stderr.removeprefix("No GPU was found, so every call ran on the CPU.\n")
    assert (done.returncode, rows(table), table == done.stderr) == (3, small(2), has_gpu)


def test_flags_after_the_script_are_its_own(run):
    done = run("    print(sys.argv)", "job.py", "--report", "-m")
    assert (done.stdout, done.stderr) == ("['job.py', '--report', '-m']\n", "")


def test_a_script_that_calls_nothing_is_told_so(run):
    assert "No accelerated function" in run("", "--report", "job.py").stderr


def test_a_module_runs_as_python_runs_it(run):
    code = "    print(__name__, __spec__.name, sys.argv, sys.path[0], work(2))"
    done = run(code, "--report", "-m", "job", "-x")
    assert (done.stdout, calls(done)) == (python("-m", "job", "-x").stdout, small(1))
    done = run("", "-m", "absent")
    assert (done.returncode, "No module named absent" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    "words", [("job.py", "fork"), ("job.py", "spawn"), ("-m", "job", "forkserver")], ids=" ".join
)
def test_the_workers_of_multiprocessing_are_accelerated(run, words):
    done = run(POOL, "--report", *words)
    assert (done.stdout, calls(done)) == ("[1.0, 2.0, 3.0]\n", small(4))


def test_the_workers_of_joblib_are_accelerated(run):
    pytest.importorskip("joblib")
    code = """
    import joblib

    def work():
        from scipy.sparse import csgraph
        return csgraph.dijkstra([[0]]).size

    print(joblib.Parallel(2)(joblib.delayed(work)() for _ in range(3)))
    """
    done = run(code, "--report", "job.py")
    assert (done.stdout, calls(done)) == ("[1, 1, 1]\n", small(3))


@pytest.mark.parametrize(
    "trigger", ["import scipy.linalg", "import cugraphops.network", "threading.Thread().start()"]
)
def test_scipy_loads_only_once_it_is_needed(tmp_path, trigger):
    pytest.importorskip("networkx")
    (script := tmp_path / "script.py").write_text(
        "import sys, threading, networkx as nx\n"
        "print(nx.diameter(nx.path_graph(3)), 'numpy' in sys.modules)\n"
        f"nx.config.backend_priority.algos = []; {trigger}\n"
        "print(sys.modules['scipy.sparse.csgraph'].dijkstra.__module__.split('.')[0])\n"
        "print(nx.config.backend_priority.algos)"
    )
    done = python("-m", "cugraphops", "run", script)
    assert (done.stdout, done.stderr) == ("2 False\ncugraphops\n[]\n", "")
