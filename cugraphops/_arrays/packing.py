"""Packing and unpacking rows of bits, on NumPy and CuPy alike."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._base.records import Array, row_words

_CHUNK_BITS = 1 << 26  # Bounds the memory that unpacked bits take.


def chunks(n_rows: int, lanes: int) -> Iterator[slice]:
    """Slices of rows, each starting at a multiple of 32 so that it starts at a whole word."""
    step = max(1, _CHUNK_BITS // (32 * 32 * row_words(lanes))) * 32
    return (slice(first, min(first + step, n_rows)) for first in range(0, n_rows, step))


def pack(dense: Array, words: int, xp: Any) -> Array:
    """Boolean rows as rows of `words` uint32, padded with zeros."""
    padded = xp.zeros((dense.shape[0], 32 * words), np.bool_)
    padded[:, : dense.shape[1]] = dense
    return xp.packbits(padded, bitorder="little").view(np.uint32).reshape(-1, words)


def unpack(rows: Array, lanes: int, xp: Any) -> Array:
    """The first `lanes` bits of each uint32 row, as booleans."""
    bits = xp.unpackbits(xp.ascontiguousarray(rows).view(np.uint8), bitorder="little")
    return bits.view(np.bool_).reshape(rows.shape[0], 32 * rows.shape[1])[:, :lanes]


def to_words(rows: Array, lanes: int, xp: Any) -> Array:
    """Rows as one run of words, without the padding between them."""
    if lanes % 32 == 0:
        return rows[:, : lanes // 32].flatten()
    words = xp.empty(-(-rows.shape[0] * lanes // 32), np.uint32)
    for part in chunks(rows.shape[0], lanes):
        run = words[_span(part, lanes)]
        run[:] = pack(unpack(rows[part], lanes, xp).reshape(1, -1), run.size, xp)[0]
    return words


def from_words(words: Array, rows: Array, lanes: int, xp: Any) -> None:
    """Fill zeroed `rows` from the result of `to_words`."""
    if lanes % 32 == 0:
        rows[:, : lanes // 32] = words.reshape(-1, lanes // 32)
        return
    for part in chunks(rows.shape[0], lanes):
        bits = unpack(words[None, _span(part, lanes)], (part.stop - part.start) * lanes, xp)
        rows[part] = pack(bits.reshape(-1, lanes), rows.shape[1], xp)


def _span(part: slice, lanes: int) -> slice:
    return slice(part.start * lanes // 32, -(-part.stop * lanes // 32))


def positions(rows: Array, lanes: int, xp: Any) -> tuple[Array, Array]:
    """The row and the lane of each set bit, in order. Only non-zero words are unpacked."""
    found = [xp.empty(0, np.int64)]
    row_bits = 32 * rows.shape[1]
    for part in chunks(rows.shape[0], lanes):
        words = rows[part].ravel()
        active = xp.flatnonzero(words)
        word, bit = xp.nonzero(unpack(words[active][:, None], 32, xp))
        found.append(part.start * row_bits + active[word] * 32 + bit)
    flat = xp.concatenate(found)
    return flat // row_bits, flat % row_bits
