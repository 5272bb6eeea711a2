"""scikit-learn and scikit-image, unchanged, under `accelerate`."""

import numpy as np
import pytest
from scipy.sparse.linalg import LinearOperator

import cugraphops as cgo
from tests.csgraph.answers import answered_by
from tests.linalg.matrices import assert_near, noise, scattered
from tests.oracles import each

pytest.importorskip("sklearn")
from sklearn import cluster, decomposition, linear_model, manifold

X, Y, WEIGHTS = abs(scattered(160, 50)), noise(160), np.linspace(1, 2, 160)
POINTS = noise((150, 2)) + 3 * (np.arange(150) % 3)[:, None]


def ridge(solver, matrix=X, weights=None, **options):
    model = linear_model.Ridge(solver=solver, tol=1e-11, **options)
    return model.fit(matrix, Y[: matrix.shape[0]], weights).coef_


def svd(algorithm):
    return decomposition.TruncatedSVD(4, algorithm=algorithm, random_state=0).fit_transform(X)


def clusters():
    model = cluster.SpectralClustering(
        3, affinity="nearest_neighbors", n_neighbors=20, random_state=0
    )
    labels = model.fit_predict(POINTS)
    return 1.0 * (labels == labels[:, None])


JOBS = {
    "TruncatedSVD by arpack": (lambda: svd("arpack"), "svds"),
    "TruncatedSVD by sampling": (lambda: svd("randomized"), "A @ X"),
    "PCA": (lambda: decomposition.PCA(4, svd_solver="arpack").fit_transform(X), "svds"),
    "SpectralEmbedding": (
        lambda: manifold.SpectralEmbedding(n_neighbors=20).fit_transform(POINTS),
        "eigsh",
    ),
    "SpectralClustering": (clusters, "eigsh"),
    "Ridge by cg": (lambda: ridge("sparse_cg", weights=WEIGHTS), "cg"),
    "Ridge by cg, wide": (lambda: ridge("sparse_cg", X.T.tocsr(), fit_intercept=False), "cg"),
    "Ridge by lsqr": (lambda: ridge("lsqr"), "lsqr"),
    "LinearRegression": (lambda: linear_model.LinearRegression().fit(X, Y).coef_, "lsqr"),
}


def calls_of(function, backend):
    rows = (row.removeprefix(function).split() for row in cgo.report().splitlines())
    return sum(int(row[1].replace(",", "")) for row in rows if row[0] == backend)


@each("job", JOBS)
def test_scikit_learn_gets_its_own_answer(by_us, worker, job):
    run, function = job
    before = calls_of(function, worker)
    with cgo.accelerate():
        found = run()
    assert calls_of(function, worker) > before
    assert_near(found, run(), 1e-5)


def test_a_function_that_only_looks_like_scikit_learns_is_left_to_scipy(worker):
    X, offset = scattered(160, 50), noise(50)

    def matvec(x):
        return X @ x + offset @ x

    matvec.__module__ = "sklearn.elsewhere"
    operator = LinearOperator(X.shape, matvec, lambda y: X.T @ y + offset * y.sum())
    with answered_by("scipy"):
        x, *_ = cgo.linalg.lsqr(operator, Y, atol=1e-12, btol=1e-12, iter_lim=500)
    assert_near(x, np.linalg.lstsq(X.toarray() + offset, Y)[0], 1e-7)


def test_the_random_walker_of_scikit_image(by_us, worker):
    segmentation = pytest.importorskip("skimage.segmentation")
    image, labels = np.tri(16) + noise((16, 16)) / 9, np.zeros((16, 16), int)
    labels[12, 2], labels[2, 12] = 1, 2
    before = calls_of("cg", worker)
    with cgo.accelerate():
        found = segmentation.random_walker(image, labels, mode="cg_j", tol=1e-9)
    assert calls_of("cg", worker) > before
    assert np.array_equal(found, segmentation.random_walker(image, labels, mode="cg_j", tol=1e-9))
