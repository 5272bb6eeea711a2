"""Edge lists in Parquet."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from .._backends.host_memory import ran_out
from .._graph import Graph
from . import columns
from .ends import number_ends
from .options import Description, Options
from .table import Table
from .values import build_graph


def read_parquet(content: bytes, options: Options) -> tuple[Graph, Description]:
    if options.header is not None and not options.header:
        raise ValueError("a Parquet file always names its columns; leave out header=")
    try:
        # Under a cap on the memory, Arrow can wait for ever on a thread that it failed to start.
        stored = ParquetFile(pa.BufferReader(content), pre_buffer=False).read(use_threads=False)
        frame = stored.to_pandas(use_threads=False, types_mapper=_exact_with_gaps)
    except MemoryError as error:
        raise ran_out() from error
    except (pa.ArrowException, OSError) as error:
        raise ValueError(
            f"it cannot be read as Parquet ({error}); copy it again if it is cut off, or rename it"
        ) from error
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = [str(name).strip() for name in frame.columns]
    sample = [[str(cell) for cell in row] for row in frame.head(100).itertuples(index=False)]
    roles = columns.choose(names, len(names), sample, options)
    found = {role: _cells(frame.iloc[:, i], role) for role, i in roles.items()}
    table = Table(found, lambda row: f"row {row + 1}")
    graph, used, how = build_graph(table, number_ends(table), options, None)
    chosen = columns.describe({role: roles[role] for role in used}, names)
    return graph, {"format": "Parquet edge list", **chosen, **how}


def _exact_with_gaps(stored: Any) -> Any:
    """By default, integers with a gap among them would be rounded, and a NaN would be a gap."""
    is_number = pa.types.is_integer(stored) or pa.types.is_floating(stored)
    return pd.ArrowDtype(stored) if is_number else None


def _cells(column: Any, role: str) -> np.ndarray:
    """A column as `Table` takes it."""
    is_label = role != "weight" and column.dtype.kind == "f"
    # NaN can be a weight, as in a text file, but it names nothing.
    missing = pd.isna(column.to_numpy(float, na_value=np.nan) if is_label else column.array)
    present = column[~missing].to_numpy()
    # pandas saves integers as floats where a column has ever had a gap.
    if is_label and ((abs(present) < 2**53) & (present == present.round())).all():
        present = present.astype(np.int64)
    if present.dtype.kind in "iuf" and not missing.any():
        return present.astype(np.int64) if np.can_cast(present.dtype, np.int64) else present
    text = np.full(missing.size, "", object)
    text[~missing] = [c.decode() if isinstance(c, bytes) else str(c) for c in present.tolist()]
    return text
