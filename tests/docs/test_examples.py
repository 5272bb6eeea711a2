"""The programs in examples/ run on each backend and print the right things."""

import gzip
import re
import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import linprog

import cugraphops as cgo
from tests.csgraph.answers import answered_by
from tests.oracles import transport_matrix

EXAMPLES = Path(__file__).parents[2] / "examples"

LIBRARY = {
    "socket.py": "",
    "subprocess.py": "import builtin_with_no_source",
    "lazy.py": "class C:\n  async def f(self):\n    if self:\n      import subprocess",
    "eager.py": "try:\n  import lazy\nexcept ImportError:\n  import web.inner.client",
    "web/__init__.py": "from . import server, a_function",
    "web/server.py": "from socket import *",
    "web/inner/__init__.py": "",
    "web/inner/client.py": "from ..server import listen",
    "web/tests/test_web.py": "import socket",
    "test/support.py": "this is not Python, import nothing",
    "site-packages/other.py": "import socket",
}


@pytest.fixture
def stdlib_imports():
    return runpy.run_path(str(EXAMPLES / "stdlib_imports.py"))


def test_the_import_graph_of_a_small_library(stdlib_imports, backend, tmp_path, capsys):
    for name, source in LIBRARY.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(source)
    graph = stdlib_imports["import_graph"](tmp_path)
    importers, imported = (graph.names[ends] for ends in graph.to_scipy().nonzero())
    assert graph.n_nodes == 8
    assert set(zip(importers, imported, strict=True)) == {
        ("lazy", "subprocess"),
        *[("eager", name) for name in ("lazy", "web", "web.inner", "web.inner.client")],
        ("web", "web.server"),
        *[("web.inner.client", name) for name in ("web", "web.server")],
        ("web.server", "socket"),
    }

    stdlib_imports["report"](graph, "Everything", None, False)
    printed = capsys.readouterr().out
    assert "2 modules reach subprocess" in printed
    assert "eager > lazy > subprocess" in printed

    stdlib_imports["report"](graph, "Module level", "module", True)
    printed = capsys.readouterr().out
    assert "0 modules reach subprocess" in printed
    assert "1 at 1, 2 at 2, 1 at 3" in printed
    assert re.search(r"3 +eager\n", printed)


def test_the_standard_library(stdlib_imports, backend, capsys):
    stdlib_imports["main"](["--all"])
    printed = capsys.readouterr().out
    assert f"on the {backend} backend" in printed
    counts = np.array(re.findall(r"(\d+) modules reach", printed), int).reshape(2, 2)
    assert (counts[0] > counts[1]).all()
    assert len(re.findall(r" 1 +socketserver\n", printed)) == 2


def test_solvers(backend, capsys):
    runpy.run_path(str(EXAMPLES / "solvers.py"), run_name="__main__")
    printed = capsys.readouterr().out
    residuals = np.array(re.findall(r"residual (\S+)", printed), float)
    assert len(residuals) == (6 if backend == "cuda" else 3)
    assert (residuals < 1e-6).all()
    largest = 4 + 4 * np.cos(np.pi / 25)
    assert printed.count(f"eigenvalue {largest:.4f}") == (2 if backend == "cuda" else 1)
    assert "singular value 10.0000" in printed


def test_isomap(backend, capsys):
    pytest.importorskip("sklearn")
    answerer = backend.replace("numpy", "scipy")
    before = cgo.stats()["calls"].get(answerer, 0)
    runpy.run_path(str(EXAMPLES / "isomap.py"))["main"](["--points", "400"])
    assert "Same distances: True" in capsys.readouterr().out
    # The components, the distances and the eigenvectors.
    assert cgo.stats()["calls"][answerer] - before == 3


def test_transport(backend, tmp_path, capsys):
    example = runpy.run_path(str(EXAMPLES / "transport.py"))
    first, second = (np.random.default_rng(0).integers(9, size=size) for size in ((4, 5), (6, 3)))
    costs, masses = example["problem"](first, second)
    assert costs[1 * 5 + 4, 3 * 3 + 1] == (1 - 3) ** 2 + (4 - 1) ** 2
    constraints = transport_matrix(*costs.shape)
    least = linprog(costs.ravel(), A_eq=constraints, b_eq=masses).fun
    found = example["solve"](costs, masses, tolerance=1e-8, limit=100_000)
    assert found.plan.min() >= 0
    np.testing.assert_allclose(constraints @ found.plan, masses, atol=1e-8)
    assert costs.ravel() @ found.plan == pytest.approx(least, rel=1e-6)

    files = [str(tmp_path / name) for name in ("first.csv", "second.csv")]
    for path, image in zip(files, (first, second), strict=True):
        np.savetxt(path, image, delimiter=",")
    example["main"](files)
    assert float(capsys.readouterr().out.split()[1]) == pytest.approx(least, rel=1e-3)


def test_the_plain_scipy_script_is_accelerated(worker, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["heat.py", "40"])
    runpy.run_path(str(EXAMPLES / "heat.py"))
    plain = capsys.readouterr().out
    with cgo.accelerate(), answered_by(worker):
        runpy.run_path(str(EXAMPLES / "heat.py"))
    assert capsys.readouterr().out == plain != ""


@pytest.fixture
def centrality(tmp_path, monkeypatch, capsys):
    """A function that gives what the example prints."""
    pytest.importorskip("networkx")
    pytest.importorskip("matplotlib")
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        runpy.run_path(str(EXAMPLES / "centrality.py"))["main"](list(arguments))
        return capsys.readouterr().out

    return run


def test_the_plain_networkx_script_is_accelerated(centrality, backend):
    from tests.networkx_backend.answers import reported

    plain = centrality()
    with cgo.accelerate(), reported() as calls:
        assert centrality() == plain
    answered = {function for function, where, _ in calls if where == backend}
    assert {"betweenness_centrality", "closeness_centrality"} <= answered
    assert Path("centrality.png").read_bytes().startswith(b"\x89PNG")


def test_centrality_in_a_file(centrality, capsys):
    Path("path.csv.gz").write_bytes(gzip.compress(b"id_1,id_2\n10,20\n20,30\n\n"))
    printed = centrality("path.csv.gz", "-o", "path.svg")
    assert printed.startswith("3 nodes and 2 links")
    best = re.findall(r"by (\w+):\n +(\d\.\d\d)\d+  20", printed)
    assert best == [("betweenness", "1.00"), ("closeness", "1.00"), ("PageRank", "0.48")]
    assert "<svg" in Path("path.svg").read_text()
    with pytest.raises(SystemExit):
        centrality("absent.csv")
    assert "cannot read absent.csv" in capsys.readouterr().err


PACKAGE = {
    "__init__.py": "from .tools import start as go\ndef build():\n    go()\ndef safe():\n    pass",
    "__main__.py": "from . import shell\nshell.Shell().run()",
    "tools.py": "import subprocess as sp\ndef start():\n    _run()\ndef _run():\n    sp.call('ls')",
    "shell.py": "class Shell:\n    def run(self):\n        eval('1')\ndef _unused():\n    exec('')",
}


def test_the_call_graph_of_a_package(backend, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("app").mkdir()
    for name, source in PACKAGE.items():
        Path("app", name).write_text(source)
    main = runpy.run_path(str(EXAMPLES / "call_graph.py"))["main"]
    main(["app", "-o", "app.sarif"])
    assert capsys.readouterr().out.splitlines() == [
        "app/tools.py:5: app.tools.start starts a process through sp.call()",
        "app/shell.py:3: app.shell.Shell.run runs text as code through eval()",
        "2 findings",
    ]
    assert "app.__main__" not in Path("app.sarif").read_text()  # It is further away.
    with pytest.raises(SystemExit):
        main(["app", "--baseline", "app.sarif", "-o", "app.sarif"])
    Path("app/tools.py").write_text("print()\n" + PACKAGE["tools.py"])
    main(["app", "--baseline", "app.sarif"])
    assert capsys.readouterr().out == "0 findings\n"
    main([])
    assert "starts a process through subprocess." in capsys.readouterr().out
