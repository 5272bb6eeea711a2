"""Optimal transport between two images, by restarted PDHG on a `TransportOperator`.

The iteration is Lu and Yang's reflected Halpern form of the method, with PDLP's restarts and
primal weight. On a GPU, a block of iterations is recorded once and replayed as a CUDA graph.
Without one, two images of 32 by 32 take some minutes.
"""

import argparse
import time
from collections.abc import Callable
from contextlib import nullcontext
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

import cugraphops as cgo

BLOCK = 200  # Iterations between two looks at the error.


class Solution(NamedTuple):
    plan: Any
    cost: float
    error: float  # The largest of the relative primal residual, dual residual and gap.
    iterations: int
    seconds: float


def problem(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The squared distances between the images' pixels, and their masses, each adding up to 1."""
    here, there = (np.indices(image.shape).reshape(2, -1) for image in (first, second))
    costs = ((here[:, :, None] - there[:, None]) ** 2).sum(axis=0, dtype=float)
    return costs, np.r_[first.ravel() / first.sum(), second.ravel() / second.sum()]


def recorded(work: Callable[[], None], stream: Any) -> Callable[[], None]:
    work()  # Compiles and allocates, which a recording may not do.
    stream.begin_capture()
    work()
    return stream.end_capture().launch


def solve(costs: np.ndarray, masses: np.ndarray, tolerance: float, limit: int) -> Solution:
    """Minimise c @ x subject to A @ x == b and x >= 0."""
    a = cgo.TransportOperator(*costs.shape)
    on_gpu = a.backend == "cuda"
    xp = import_module("cupy") if on_gpu else np
    fuse = xp.fuse if on_gpu else lambda function: function

    def norm(vector: Any) -> float:
        return float((vector * vector).sum()) ** 0.5

    @fuse
    def move_plan(x: Any, anchor: Any, prices: Any, c: Any, tau: Any, weight: Any) -> None:
        prices[...] = reflected = 2 * xp.maximum(x + tau * (prices - c), 0) - x
        x[...] = anchor + weight * (reflected - anchor)

    @fuse
    def move_prices(y: Any, anchor: Any, sums: Any, b: Any, sigma: Any, weight: Any) -> None:
        y[...] = anchor + weight * (y + 2 * sigma * (b - sums) - anchor)

    def iterate() -> None:
        for weight in weights:
            move_plan(x, x_anchor, a.apply_t(y, out=wide), c, tau, weight)
            move_prices(y, y_anchor, a.apply(wide, out=narrow), b, sigma, weight)

    with xp.cuda.Stream() if on_gpu else nullcontext() as stream:
        c, b = xp.asarray(costs.ravel()), xp.asarray(masses)
        (x, x_anchor, wide), (y, y_anchor, narrow) = xp.zeros((3, c.size)), xp.zeros((3, b.size))
        # A recording keeps addresses, so the numbers that change are arrays too.
        tau, sigma, weights = xp.zeros(1), xp.zeros(1), xp.zeros((BLOCK, 1))
        run_block = recorded(iterate, stream) if on_gpu else iterate
        c_norm, b_norm, step = norm(c) or 1.0, norm(b), 0.99 / b.size**0.5
        balance, done, restarted, restart_error = c_norm / b_norm, 0, 0, np.inf
        start = time.perf_counter()
        while True:
            tau[:], sigma[:] = step / balance, step * balance
            weights[:, 0] = xp.asarray(1 - 1 / (np.arange(BLOCK) + done - restarted + 2))
            run_block()
            done += BLOCK

            # One plain step gives a point with x >= 0, to judge and to restart from.
            plan = xp.maximum(x + tau * (a.apply_t(y) - c), 0)
            prices = y + sigma * (b - a @ (2 * plan - x))
            cost, bound = float((c * plan).sum()), float((b * prices).sum())
            error = max(
                norm(a @ plan - b) / b_norm,
                norm(xp.maximum(a.apply_t(prices) - c, 0)) / c_norm,
                abs(cost - bound) / (1 + abs(cost) + abs(bound)),
            )
            if error <= tolerance or done >= limit:
                plan = plan.get() if on_gpu else plan
                return Solution(plan, cost, error, done, time.perf_counter() - start)
            if error < 0.2 * restart_error or done - restarted >= 0.36 * done:
                x_moved, y_moved = norm(plan - x_anchor), norm(prices - y_anchor)
                if x_moved and y_moved:
                    balance = (balance * y_moved / x_moved) ** 0.5
                x[:] = x_anchor[:] = plan
                y[:] = y_anchor[:] = prices
                restarted, restart_error = done, error


def read_image(path: str) -> np.ndarray:
    try:
        image = np.loadtxt(path, delimiter=",", ndmin=2, encoding="utf-8-sig")
    except (OSError, ValueError) as error:
        raise argparse.ArgumentTypeError(f"{error} Give rows of comma-separated numbers.") from None
    if not (np.isfinite(image).all() and (image >= 0).all() and image.any()):
        raise argparse.ArgumentTypeError(f"{path} must hold finite masses from 0 up, not all 0")
    return image


def blob(side: int, row: float, column: float) -> np.ndarray:
    down, across = np.indices((side, side)) / side
    return 0.05 + np.exp(-20 * ((down - row) ** 2 + (across - column) ** 2))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("first", blob(12, 0.3, 0.2)), ("second", blob(12, 0.6, 0.7))):
        about = "an image, as rows of comma-separated masses (default: a small blob)"
        parser.add_argument(name, nargs="?", type=read_image, default=default, help=about)
    parser.add_argument("--tolerance", type=float, default=1e-4, help="of residuals and gap: 1e-4")
    parser.add_argument("--limit", type=int, default=1_000_000, help="of iterations: a million")
    options = parser.parse_args(arguments)
    found = solve(*problem(options.first, options.second), options.tolerance, options.limit)
    print(f"Cost {found.cost:.6f} over {found.plan.size:,} variables, error {found.error:.1e}")
    print(f"{found.iterations:,} iterations, {1e6 * found.seconds / found.iterations:.1f} us each")
    if found.error > options.tolerance:
        parser.exit(1, "That is short of the tolerance; raise --limit.\n")


if __name__ == "__main__":
    main()
