"""How many searches to run at once."""

_VECTOR_LANES = 128  # Rows of bits move 16 bytes at a time.


def batch_size(room: int, each: int, most: int, *, lanes: bool = False) -> int:
    """As many as fit in `room` at `each` bytes, from 1 to `most`. `lanes` fill whole words."""
    size = max(1, min(most, room // max(each, 1)))
    whole = (size - size % unit for unit in (_VECTOR_LANES, 64, 32) if lanes and size >= unit)
    return next(whole, size)
