"""Sums that a GPU adds up in fixed point, so that the order of the additions does not matter."""

from math import frexp

import numpy as np

from .._backends.cuda import Buffer, Cuda, Int64, Kernel, Struct
from .._base.records import Array

_BITS = 62


class FixedSumsArgs(Struct):
    words: Buffer[np.uint64]  # Two for each sum.
    high_scale: int  # The power of 2 that scales an amount to the first word,
    low_scale: int  # and that word's fraction to the second.


def zero_sums(gpu: Cuda, count: int, largest: float, terms: int) -> FixedSumsArgs:
    """None may pass `largest`, or get more than so many `terms`."""
    return FixedSumsArgs(
        words=gpu.zeros((count, 2), np.uint64),
        high_scale=_BITS - frexp(largest)[1],
        low_scale=_BITS - terms.bit_length(),
    )


class RoundingArgs(Struct):
    sums: FixedSumsArgs
    out: Buffer[np.float64]
    count: Int64


_round_sums = Kernel("network/fixed_sums.cu", "round_sums", RoundingArgs)


def as_floats(gpu: Cuda, sums: FixedSumsArgs) -> Array:
    job = RoundingArgs(sums=sums, out=gpu.empty(len(sums.words), np.float64), count=len(sums.words))
    _round_sums(gpu, job.count, job)
    return job.out
