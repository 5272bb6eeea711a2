"""Prefix sums, and picking items out in order. CuPy's own are slow to compile."""

from typing import Annotated, Self

import numpy as np

from .._backends.cuda import Buffer, CooperativeKernel, Cuda, Int64, Kernel, Scratch, Struct
from .._base.records import Array

SIEVE_RUN = 256  # As in scans/sieve.cuh.


class PrefixSumsArgs(Struct):
    values: Annotated[Buffer[np.int32 | np.int64], "i64"]
    totals: Annotated[Scratch, "i64"]  # Of each block.
    count: Int64
    each: Int64  # The values of a warp.
    is_wide: int


_sum_prefixes = CooperativeKernel("scans/prefix_sums.cu", "sum_prefixes", PrefixSumsArgs)


def sum_prefixes(gpu: Cuda, values: Array) -> None:
    """`cumsum` in place."""
    steps = values.size // (gpu.persistent_blocks * _sum_prefixes.block) + 1
    job = PrefixSumsArgs(
        values=values,
        totals=gpu.scratch(8 * gpu.persistent_blocks),
        count=values.size,
        each=32 * steps,
        is_wide=values.itemsize == 8,
    )
    _sum_prefixes(gpu, -(-values.size // steps), job)


class SieveArgs(Struct):
    """For a kernel that calls `sift`."""

    ranks: Buffer[np.int64] | None = None  # The items that are kept before each run, and in all.
    items: Int64
    is_placing: int = 0

    def count(self, gpu: Cuda, kernel: Kernel[Self]) -> int:
        """Of the items that are kept."""
        self.ranks = ranks = gpu.zeros(-(-self.items // SIEVE_RUN) + 1, np.int64)
        kernel(gpu, 32 * (ranks.size - 1), self)
        sum_prefixes(gpu, ranks)
        return int(ranks[-1])

    def place(self, gpu: Cuda, kernel: Kernel[Self]) -> None:
        """After `count`, and once there is room for them."""
        self.is_placing = 1
        kernel(gpu, 32 * -(-self.items // SIEVE_RUN), self)
