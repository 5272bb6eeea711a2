"""Every estimate behind `"auto"` for these functions, in nanoseconds.

SciPy's costs are at the low end of those measured, so a close call goes to SciPy. The GPU's are an
H100's, with the kernels' times scaled to the card.
"""

from math import ceil
from typing import NamedTuple

from .._auto.choice import Estimate, slowness

_CALL, _PER_ENTRY, _PER_ROW = 1.5e3, 0.7, 0.4  # SciPy's, for a product or a pass over a vector.
_CACHE_BYTES, _FROM_MEMORY = 1e8, 2  # They are so many times as high in a larger problem.
_GPU_SHARE = 0.01  # Of those costs for entries and rows.
_SET_UP, _SET_UP_PER_ENTRY, _CONVERSION = 4e6, 1.0, 8.0
_PER_BYTE = 1 / 12  # Either way between host and GPU.
_CALLBACK = 1e5
_TRIAL = 5  # SciPy first gets this many times the set-up, so that a late switch loses little.


class Method(NamedTuple):
    """What an iteration takes."""

    name: str
    products: int
    passes: int  # That SciPy makes over a vector.
    gpu_fixed: float
    vectors: int  # That the GPU holds.
    presumed: float = 12  # The iterations that any solve is taken to need.
    columns: int = 1
    can_try: bool = True  # Whether SciPy can be stopped, and the GPU start afresh.
    factorisation: float = 0  # What SciPy spends before it iterates.


CG = Method("cg", 1, 7, 20e3, 7)
MINRES = Method("minres", 1, 16, 25e3, 10)
BICGSTAB = Method("bicgstab", 2, 14, 40e3, 11)
GMRES = Method("gmres", 1, 24, 70e3, 8)
LSQR = Method("lsqr", 2, 12, 40e3, 10)
LSMR = Method("lsmr", 2, 12, 40e3, 10)
EIGSH = Method("eigsh", 1, 20, 130e3, 4)
SVDS = Method("svds", 2, 10, 160e3, 4)
LOBPCG = Method("lobpcg", 1, 60, 3e6, 28, presumed=3)
EXPM_MULTIPLY = Method("expm_multiply", 1, 6, 60e3, 6, can_try=False)


class Cost(NamedTuple):
    set_up: float  # Of the transfers and the matrices' layout, less any factorisation.
    saved_each: float  # By the GPU, in an iteration.

    def saving(self, iterations: float) -> float:
        return iterations * self.saved_each - self.set_up


def _float64_share(columns: int) -> float:
    """Of an H100's rate. Each number that is loaded serves all the columns."""
    return min(columns, 16) / 64


def estimate(
    method: Method, n: int, entries: int, converted: int = 0, has_callback: bool = False
) -> Cost:
    """Of the matrices' `entries`, so many must first be `converted` to rows on the host."""
    work = method.columns * (method.products * _PER_ENTRY * entries + method.passes * _PER_ROW * n)
    is_large = 12 * entries + 8 * n * method.columns * method.vectors > _CACHE_BYTES
    scipy = _CALL * (method.products + method.passes) + work * (_FROM_MEMORY if is_large else 1)
    kernels = _GPU_SHARE * work * slowness(_float64_share(method.columns))
    gpu = method.gpu_fixed + kernels + has_callback * (_CALLBACK + 8 * n * _PER_BYTE)
    transfers = method.products * _SET_UP_PER_ENTRY * entries + 16 * n * method.columns * _PER_BYTE
    return Cost(
        _SET_UP + transfers + _CONVERSION * converted - method.factorisation,
        scipy - gpu if scipy > 2 * gpu else 0,
    )


def trial_iterations(method: Method, cost: Cost, start_up: float) -> int:
    """How many SciPy gets before the GPU takes over, or 0 if there is no doubt about who should."""
    if not method.can_try or not cost.saved_each or cost.saving(method.presumed) > start_up:
        return 0
    return ceil((_TRIAL * cost.set_up + start_up) / cost.saved_each)


def factorisation(entries: int, separator: int) -> float:
    """Of a matrix whose graph is cut in two by so many nodes, which fill a dense block."""
    return 300 * entries + 0.3 * separator**3


def lanczos_step(n: int, entries: int) -> float:
    """On the GPU."""
    return 50e3 + (0.01 * entries + 0.25 * n) * slowness()


def block_product(shape: tuple[int, int], entries: int, columns: int, itemsize: int) -> Estimate:
    scipy = (0.35 * entries * itemsize / 8 + 0.7 * shape[0]) * columns + entries
    moved = (4 + itemsize) * entries + itemsize * sum(shape) * columns
    kernels = _GPU_SHARE * scipy * slowness(_float64_share(columns))
    return Estimate(scipy - _SET_UP - kernels - moved * _PER_BYTE)


def sparse_product(shape: tuple[int, int], entries: int, terms: float, longest: float) -> Estimate:
    """Each term is taken to be an entry of the result. One warp takes the `longest` row's terms."""
    warps = min(6000, 2**34 / max(shape[1], 1))
    rows = shape[0] / warps * (30e3 + shape[1] / 30) * slowness()
    gpu = _SET_UP + rows + 80 * longest + 12 * (entries + terms) * _PER_BYTE
    return Estimate(3 * terms - gpu)
