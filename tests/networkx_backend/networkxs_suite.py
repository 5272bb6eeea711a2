"""Runs NetworkX's own tests of the functions that we implement, with our backend answering.

`python -m tests.networkx_backend.networkxs_suite` passes any further arguments on to pytest.
"""

import os
import subprocess
import sys
from importlib.util import find_spec
from tempfile import TemporaryDirectory

# By folder under `networkx.algorithms`. An older NetworkX may lack some.
MODULES = {
    "": "cluster core dag distance_measures efficiency wiener",
    ".centrality": """betweenness_centrality betweenness_centrality_subset closeness_centrality
        eigenvector_centrality harmonic_centrality""",
    ".community": "leiden louvain quality",
    ".components": "connected strongly_connected weakly_connected",
    ".link_analysis": "pagerank",
    ".shortest_paths": "dense_numpy generic unweighted weighted",
    ".traversal": "bfs",
    ".tree": "mst",
}
# One test has 500 random cases, which take two minutes. Ten of them run.
SAMPLED = "not use_bounds_on_off_consistency or 0.4-15-"


def main():
    modules = [
        f"networkx.algorithms{folder}.tests.test_{name}"
        for folder, names in MODULES.items()
        for name in names.split()
    ]
    command = [sys.executable, "-m", "pytest", "--pyargs", *filter(find_spec, modules)]
    command += ["-k", SAMPLED]
    settings = {"NETWORKX_TEST_BACKEND": "cugraphops", "NETWORKX_FALLBACK_TO_NX": "True"}
    with TemporaryDirectory() as folder:  # Away from this project's settings for pytest.
        return subprocess.call([*command, *sys.argv[1:]], env=os.environ | settings, cwd=folder)


if __name__ == "__main__":
    sys.exit(main())
