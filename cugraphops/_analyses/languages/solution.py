"""What a tabulation leaves: a row of sources for each sink, and the summaries."""

from typing import Protocol

import numpy as np


class Solution(Protocol):
    """Its methods give host arrays, and cost nothing until they are called."""

    count: int  # Of the pairs.

    def sink_rows(self) -> np.ndarray:
        """Rows are numbered from 0, and sinks may share one."""

    def column(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """The ascending int32 rows that hold any of these 64 sources, and their words."""

    def summaries(self) -> np.ndarray:
        """A call and a return in each row. Their inside needs only earlier rows."""
