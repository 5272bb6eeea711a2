"""Whole fits of scikit-learn and scikit-image, and a whole script, with and without our help."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from skimage.segmentation import random_walker
from sklearn import cluster, datasets, decomposition, linear_model, manifold, neighbors

import cugraphops as cgo
from cugraphops._auto import ledger

from . import systems, timing
from .workloads import ON_GPU, find


def decomposed(model):
    return lambda share: (
        systems.counts(int(100_000 * share)),
        lambda X: model.fit(X).singular_values_,
    )


def ridge(solver):
    model = linear_model.Ridge(alpha=900, solver=solver, tol=1e-8)
    return lambda share: (
        systems.counts(int(100_000 * share)),
        lambda X: model.fit(X, systems.uniform(X.shape[0])).coef_,
    )


def on_points(fit):
    return lambda share: (systems.points(max(int(12_500 * share), 400)), fit)


def embedding(share):
    graph = neighbors.kneighbors_graph(systems.points(max(int(12_500 * share), 400)), 15)
    return graph.maximum(graph.T), lambda G: manifold.spectral_embedding(G, n_components=8)


def walker(share):
    side = int(600 * share**0.5)
    y, x = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    labels = np.zeros((side, side), int)
    labels[side // 2, side // 2], labels[0, 0] = 1, 2
    image = (x**2 + y**2 < 0.4) + 0.3 * systems.uniform(side, side)
    return image, lambda data: random_walker(data, labels, beta=10, mode="cg_j", tol=1e-6)


def isomap(share):
    points, _ = datasets.make_swiss_roll(max(int(10_000 * share), 400), random_state=0)
    return points, lambda X: manifold.Isomap(n_neighbors=10).fit(X).dist_matrix_[::100]


def partition(points):
    options = {"affinity": "nearest_neighbors", "n_neighbors": 15, "random_state": 0}
    return np.sort(np.bincount(cluster.SpectralClustering(8, **options).fit_predict(points)))


JOBS = {
    "`TruncatedSVD`, arpack": decomposed(decomposition.TruncatedSVD(50, algorithm="arpack")),
    "`TruncatedSVD`, randomized": decomposed(decomposition.TruncatedSVD(50, random_state=0)),
    "`PCA`": decomposed(decomposition.PCA(50, svd_solver="arpack")),
    "`spectral_embedding`": embedding,
    "`SpectralEmbedding`": on_points(manifold.SpectralEmbedding(8, n_neighbors=15).fit_transform),
    "`SpectralClustering`": on_points(partition),
    "`Isomap`": isomap,
    "`Ridge`, sparse_cg": ridge("sparse_cg"),
    "`Ridge`, lsqr": ridge("lsqr"),
    "`random_walker`, cg_j": walker,
}


def seconds_in_our_functions():
    return sum(seconds for _, seconds in ledger.totals().values())


@pytest.mark.parametrize("name", JOBS)
def test_whole_fit(name, scale, new_row):
    (data, fit), row = JOBS[name](2.0 ** (scale - 22)), new_row("Unchanged clients", name)

    def in_scipy():
        before = seconds_in_our_functions()
        return fit(data), seconds_in_our_functions() - before

    with cgo.accelerate():
        row["SciPy"], (expected, seconds) = timing.of_scipy(in_scipy)
        assert np.linalg.norm(fit(data) - expected) < 1e-2 * np.linalg.norm(expected)
        row["Accelerated"] = row.headline(lambda: fit(data), 3 if ON_GPU else 1)
    row["Times as fast"] = row["SciPy"] / row["Accelerated"]
    row["Per cent taken over"] = 1e5 * seconds / row["SciPy"]


def test_whole_networkx_script(data, tmp_path, new_row):
    """NetworkX alone would take hours, as the table of networks shows."""
    script = Path(__file__).parents[1] / "examples" / "centrality.py"
    arguments = [script, find(data, "musae-github.csv.gz"), "-o", tmp_path / "plot.png"]
    run = partial(subprocess.check_output, [sys.executable, "-m", "cugraphops", "run", *arguments])
    row = new_row("Unchanged clients", "examples/centrality.py, musae-github, as a whole process")
    assert (
        run().count(b"  31890\n") == 3
    )  # The best-connected developer is among the first by each.
    row["Accelerated"], _ = row.once(run)


def test_whole_script(scale, new_row):
    side = round(1400 * 2 ** ((scale - 22) / 2))
    script = [str(Path(__file__).parents[1] / "examples" / "heat.py"), str(side)]
    plain, accelerated = (
        partial(subprocess.check_output, [sys.executable, *before, *script])
        for before in ([], ["-m", "cugraphops", "run"])
    )
    row = new_row("Unchanged clients", f"examples/heat.py, {side:,}², as a whole process")
    row["SciPy"], expected = timing.of_scipy(plain)
    assert accelerated() == expected
    row["Accelerated"], _ = row.once(accelerated)
    row["Times as fast"] = row["SciPy"] / row["Accelerated"]
