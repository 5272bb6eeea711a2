"""What a tabulation leaves: a row of sources for each sink, and the summaries."""

from typing import NamedTuple, Protocol

import numpy as np


class Words(NamedTuple):
    """The words of the rows that are not zero. Those of one column are in their rows' order."""

    columns: np.ndarray  # Each holds 64 sources.
    rows: np.ndarray
    bits: np.ndarray


class Solution(Protocol):
    """Its methods give host arrays, and cost nothing until they are called."""

    count: int  # Of the pairs.
    most_words: int

    def sink_rows(self) -> np.ndarray:
        """Rows are numbered from 0, and sinks may share one."""

    def words(self) -> Words: ...

    def summaries(self) -> np.ndarray:
        """A call and a return in each row. Their inside needs only earlier rows."""
