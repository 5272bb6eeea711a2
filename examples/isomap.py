"""scikit-learn's Isomap, unchanged, with and without `accelerate`. It needs scikit-learn."""

import argparse
import time

import numpy as np
from sklearn.datasets import make_swiss_roll
from sklearn.manifold import Isomap

import cugraphops as cgo


def fit(points: np.ndarray, label: str) -> np.ndarray:
    start = time.perf_counter()
    model = Isomap(n_neighbors=10).fit(points)
    print(f"{label}: the whole fit took {time.perf_counter() - start:.2f} s")
    return model.dist_matrix_


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=10_000, help="on the Swiss roll")
    points, _ = make_swiss_roll(parser.parse_args(arguments).points, random_state=0)

    expected = fit(points, "SciPy")
    with cgo.accelerate():
        distances = fit(points, "Accelerated")
    print("Calls answered by:", cgo.stats()["calls"])
    print("Same distances:", np.array_equal(distances, expected))


if __name__ == "__main__":
    main()
