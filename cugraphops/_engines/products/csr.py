"""The product with a sparse matrix."""

from typing import Self

from ..._backends.backend import Backend, Operation
from ..._backends.cuda import Cuda, Kernel
from ..._backends.cuda.kernels import MOST_THREADS
from ..._base.records import Array, Csr, Product
from . import jagged
from .jagged import CsrProductArgs
from .prepared import GpuProduct, Unaccelerated, arithmetic, on_host
from .stencil import as_stencil

_LONG_ROW = 512  # Entries. Two threads soon add up the pieces of a shorter one.

_rank_operand = Kernel("products/csr.cu", "rank_operand", CsrProductArgs)
_multiply_vector = Kernel("products/csr.cu", "multiply_vector", CsrProductArgs)
_multiply_halved = Kernel("products/csr.cu", "multiply_halved", CsrProductArgs)
_multiply_diagonals = Kernel("products/csr.cu", "multiply_diagonals", CsrProductArgs)
_multiply_block = Kernel("products/csr.cu", "multiply_block", CsrProductArgs)
_finish_long_rows = Kernel("products/csr.cu", "finish_long_rows", CsrProductArgs)


@Operation
def csr_product(backend: Backend, matrix: Csr, precision: str) -> Product:
    """Prepare `product(x, out)` for the matrix whose values are `matrix.weights`.

    `x` and `out` have the matrix's dtype. They are vectors of any stride or C-ordered blocks of
    columns, and neither is empty.
    """
    return on_host(Unaccelerated(matrix.as_scipy(matrix.weights)).dot, precision)


class _CsrProduct(GpuProduct[CsrProductArgs]):
    def twin(self) -> Self:
        other, a = super().twin(), self.job.a.copy()
        if a.ranked_x is not None:
            a.ranked_x = self.gpu.xp.empty_like(a.ranked_x)
            other.job.a = a
        return other

    def _launch(self, job: CsrProductArgs) -> None:
        gpu, a, columns = self.gpu, job.a, job.columns
        if columns == 1:
            _rank_operand(gpu, a.n_ranked, job)
            by_columns = _multiply_vector if a.high_words is None else _multiply_halved
            (by_columns if a.diagonals is None else _multiply_diagonals)(gpu, a.n_pieces, job)
        else:
            job.team = 4
            _multiply_block(gpu, min(a.n_pieces * -(-columns // 2), MOST_THREADS), job)
        _finish_long_rows(gpu, a.n_long_rows * columns * job.team, job)


@csr_product.on(Cuda)
def _(gpu: Cuda, matrix: Csr, precision: str) -> Product:
    if stencil := as_stencil(gpu, matrix, precision):
        return stencil
    values: Array = matrix.weights
    a = jagged.lay_out(gpu, matrix, arithmetic(values.dtype, precision))
    job = CsrProductArgs(a=a, team=16 if matrix.longest_row > _LONG_ROW else 2)
    return _CsrProduct(
        gpu, job, values.dtype, precision, a.n_pieces - matrix.n_rows + a.n_long_rows
    )
