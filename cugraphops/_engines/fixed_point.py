"""Sums that a GPU adds up in fixed point, so that the order of the additions does not matter."""

from math import frexp

import numpy as np

from .._backends.cuda import Buffer, Cuda, Struct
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


def as_floats(gpu: Cuda, sums: FixedSumsArgs) -> Array:
    high, low = sums.words.T.astype(np.float64)
    return gpu.xp.ldexp(high + low * 2.0**-sums.low_scale, -sums.high_scale)
