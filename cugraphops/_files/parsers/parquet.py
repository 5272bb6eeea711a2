"""Tables in Parquet, which pyarrow parses."""

from functools import partial
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from ..._backends.host_memory import ran_out
from ..._base.messages import advice
from ..content import File
from ..options import Options
from ..sizes import require_memory
from ..tables.table import SAMPLE_ROWS, Column, Table
from . import malformed


def parse(file: File, options: Options) -> Table:
    if options.header is not None and not options.header:
        raise ValueError(advice("a Parquet file always names its columns; leave out header="))
    try:
        # Under a cap on the memory, Arrow can wait for ever on a thread that it failed to start.
        opened = ParquetFile(pa.BufferReader(file.content), pre_buffer=False)
        _require_room(opened.metadata)
        stored = opened.read(use_threads=False)
        frame = stored.to_pandas(use_threads=False, types_mapper=_exact_with_gaps)
    except pa.ArrowMemoryError as error:
        raise ran_out() from error
    except (pa.ArrowException, OSError) as error:
        raise malformed("Parquet", error) from error
    levels = frame.index.nlevels * (any(frame.index.names) or frame.index.dtype.kind not in "iu")
    if levels:
        labels = [name or "" for name in frame.index.names]
        frame = frame.reset_index(allow_duplicates=True).set_axis([*labels, *frame], axis=1)
    series = [frame.iloc[:, i] for i in range(frame.shape[1])]
    columns = [Column(_text(each.head(SAMPLE_ROWS)), partial(_cells, each)) for each in series]
    columns += [Column.of(np.full(len(frame), cell, object)) for cell in file.partition.values()]
    names = [str(name).strip() for name in (*frame, *file.partition)]
    table = Table(names, columns, len(frame), lambda row: f"row {row + 1}")
    table.has_index = levels == 1  # Several, as `groupby` leaves them, are columns like the others.
    table.unplaced = frozenset(range(len(series), len(columns)))
    return table


def _require_room(sizes: Any) -> None:
    unpacked = sum(sizes.row_group(i).total_byte_size for i in range(sizes.num_row_groups))
    needed = 2 * unpacked + 8 * sizes.num_rows * (sizes.num_columns + 2)
    require_memory(needed, f"reading {sizes.num_rows:,} rows that unpack to {unpacked:,} bytes")


def _exact_with_gaps(stored: Any) -> Any:
    """By default, integers with a gap among them would be rounded, and a NaN would be a gap."""
    is_number = pa.types.is_integer(stored) or pa.types.is_floating(stored)
    return pd.ArrowDtype(stored) if is_number else None


def _as_text(cell: Any) -> str:
    if not isinstance(cell, bytes):
        return str(cell)
    text = cell.decode(errors="surrogateescape")
    return text if text.isprintable() else str(UUID(bytes=cell)) if len(cell) == 16 else cell.hex()


def _text(column: Any) -> list[str]:
    cells = zip(column.tolist(), column.isna(), strict=True)
    return ["" if missing else _as_text(cell) for cell, missing in cells]


def _cells(column: Any, as_labels: bool) -> np.ndarray:
    is_label = as_labels and column.dtype.kind == "f"
    # NaN can be a weight, as in a text file, but it names nothing.
    missing = pd.isna(column.to_numpy(float, na_value=np.nan) if is_label else column.array)
    present = column[~missing].to_numpy()
    # pandas saves integers as floats where a column has ever had a gap.
    if is_label and (present == present.round()).all():
        if not (abs(present) <= 2 ** (np.finfo(present.dtype).nmant + 1)).all():
            cause = f"the floats of {column.name!r} are too large to be exact as ids"
            raise ValueError(f"{cause}; save them as integers")
        present = present.astype(np.int64)
    kinds = "iu" if as_labels else "iuf"
    if present.dtype.kind in kinds and not missing.any():
        return present.astype(np.int64) if np.can_cast(present.dtype, np.int64) else present
    text = np.full(missing.size, "", object)
    cells = column[~missing] if present.dtype.kind == "M" else present
    text[~missing] = list(map(_as_text, cells.tolist()))
    return text
