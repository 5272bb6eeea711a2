"""Finding the distinct ones among integer ids that lie far apart."""

import numpy as np
import pandas as pd

from ..threads import map_on_threads

_PIECE_SIZE = 1 << 17  # Its temporaries stay in the cache.
_SCRAMBLER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio.


def factorize(*columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct ids in no set order, and the position among them of each cell of the columns.

    pandas hashes cell by cell, and waits for memory at each. Here whole pieces go through a table
    with one id to a slot, which leaves to pandas only the ids that lose their slot to another.
    """
    pieces = [c[i : i + _PIECE_SIZE] for c in columns for i in range(0, c.size, _PIECE_SIZE)]
    n_cells = sum(column.size for column in columns)
    bits = (n_cells // 8 + 1).bit_length()

    def slots(ids: np.ndarray) -> np.ndarray:
        scrambled = ids.astype(np.uint64)
        scrambled *= _SCRAMBLER
        scrambled >>= 64 - bits
        return scrambled.view(np.int64)

    table = np.full(1 << bits, columns[0][0], np.int64)
    for piece in pieces:
        table[slots(piece)] = piece
    filled = np.flatnonzero(slots(table) == np.arange(table.size))
    winners = table[filled]
    winner_in_slot = np.empty(table.size, np.int32)
    winner_in_slot[filled] = np.arange(filled.size)

    def look_up(piece: np.ndarray, found: np.ndarray) -> np.ndarray:
        """Fill in `found`, with -1 for the ids that lost, and return those."""
        found[:] = winner_in_slot.take(slots(piece))
        lost = np.flatnonzero(winners.take(found) != piece)
        found[lost] = -1
        return piece[lost]

    codes = np.empty(n_cells, np.int32)
    shares = np.split(codes, np.cumsum([piece.size for piece in pieces[:-1]], dtype=np.int64))
    loser_codes, losers = pd.factorize(np.concatenate(map_on_threads(look_up, pieces, shares)))
    codes[codes < 0] = winners.size + loser_codes
    return np.concatenate([winners, losers]), codes
