"""What the ways in add to a script that gains nothing from them."""

import os
import subprocess
import sys
from functools import partial

import pytest

from . import timing

SCRIPTS = {"an empty script": "", "a script that imports SciPy": "import scipy.sparse.linalg"}
TINY_CALLS = """
import timeit, networkx as nx
graph = nx.path_graph(3)
print(min(timeit.repeat(lambda: nx.shortest_path_length(graph, 0), number=1000)))
"""
RUN = ["-m", "cugraphops", "run"]


def python(*arguments, **variables):
    return subprocess.check_output([sys.executable, *arguments], env=os.environ | variables)


@pytest.mark.parametrize("name", SCRIPTS)
def test_run(name, tmp_path, new_row):
    (script := tmp_path / "script.py").write_text(SCRIPTS[name], "utf-8")
    row = new_row("What the ways in add", f"`cugraphops run`, {name}")
    row["Without"] = timing.median(partial(python, script), 3)
    row["With"] = row.headline(partial(python, *RUN, script), 3)


@pytest.mark.parametrize("way", ["`cugraphops run`", "`NETWORKX_BACKEND_PRIORITY`"])
def test_calls_left_to_networkx(way, tmp_path, new_row):
    (script := tmp_path / "script.py").write_text(TINY_CALLS, "utf-8")
    row = new_row("What the ways in add", f"{way}, 1,000 calls that are left to NetworkX")
    ours = (
        partial(python, *RUN)
        if "run" in way
        else partial(python, NETWORKX_BACKEND_PRIORITY="cugraphops")
    )
    row["Without"] = 1e3 * float(python(script))
    row["With"] = 1e3 * float(row.once(partial(ours, script))[1])
