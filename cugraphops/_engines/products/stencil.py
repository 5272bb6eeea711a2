"""The product with a matrix whose rows are shifted copies of a few, as in products/stencil.cuh."""

from typing import Annotated

import numpy as np

from ..._backends.cuda import Buffer, Cuda, Kernel, Scratch, Struct
from ..._backends.cuda.kernels import MOST_THREADS
from ..._base.records import Array, Csr
from ..csr.arguments import GraphArgs, graph_args, offset_bytes
from .prepared import GpuProduct, OperandArgs, arithmetic

MODELS, MODEL_BYTES = 256, 16
_MOST_MODELS = 192  # A fuller table is slow to search.


class StencilArgs(Struct):
    indices: Buffer[np.int32]
    values: Annotated[Buffer[np.inexact], "void"]
    models: Annotated[Scratch, "Model"]
    model_of: Buffer[np.uint8]  # For each row.


class ModelSearchArgs(Struct):
    graph: GraphArgs
    stencil: StencilArgs
    table: Buffer[np.int32]  # The models' rows, and an entry that counts them from -1.
    most: int  # With more models, the search gives up.


class StencilProductArgs(OperandArgs):
    stencil: StencilArgs
    n_rows: int


_find_models = Kernel("products/stencil.cu", "find_models", ModelSearchArgs)
_multiply_stencil = Kernel("products/stencil.cu", "multiply_stencil", StencilProductArgs)


class StencilProduct(GpuProduct[StencilProductArgs]):
    def _launch(self, job: StencilProductArgs) -> None:
        threads = job.n_rows if job.columns == 1 else min(job.n_rows * job.columns, MOST_THREADS)
        _multiply_stencil(self.gpu, threads, job)


def as_stencil(gpu: Cuda, matrix: Csr, precision: str) -> StencilProduct | None:
    """None if the rows are too long for a thread each, or too many are different."""
    n, tuning = matrix.n_rows, gpu.tuning
    if n < tuning.stencil_rows or matrix.longest_row > 2 * tuning.row_piece:
        return None
    values: Array = matrix.weights
    stencil = StencilArgs(
        indices=matrix.indices,
        values=values,
        models=gpu.scratch(MODELS * MODEL_BYTES),
        model_of=gpu.empty(n, np.uint8),
    )
    table = gpu.minus_ones(MODELS + 1, np.int32)
    search = ModelSearchArgs(
        graph=graph_args(matrix), stencil=stencil, table=table, most=_MOST_MODELS
    )
    _find_models(gpu, n, search.define(**arithmetic(values.dtype, precision)))
    if int(table[MODELS]) >= _MOST_MODELS:
        return None
    job = StencilProductArgs(stencil=stencil, n_rows=n).define(OFFSET_BYTES=offset_bytes(matrix))
    return StencilProduct(gpu, job, values.dtype, precision, 0)
