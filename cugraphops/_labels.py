"""pandas objects, whose entries belong to their labels and not to their positions."""

import reprlib
import sys
from typing import Any

import numpy as np

from ._names import NameIndex, look_up


def _is_pandas(value: Any, kind: str) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, getattr(pandas, kind))


def _counts(labels: Any) -> bool:
    return labels.dtype.kind in "iu" and np.array_equal(labels, np.arange(len(labels)))


def aligned_matrix(matrix: Any) -> Any:
    """A DataFrame with its columns in the order of its rows, and any other matrix as it is."""
    if not _is_pandas(matrix, "DataFrame") or matrix.index.equals(matrix.columns):
        return matrix
    if matrix.shape[0] != matrix.shape[1]:
        return matrix  # It is refused for its shape.
    # A CSV file gives the labels of rows as numbers, and those of columns as text.
    rows, columns = (list(map(str, axis)) for axis in matrix.axes)
    places = {label: place for place, label in enumerate(columns)}
    if len(places) == len(rows) and places.keys() == set(rows):
        return matrix.iloc[:, [places[label] for label in rows]]
    has_one_set_of_labels = any(map(_counts, matrix.axes)) and not any(
        matrix.axes[i].name is not None for i in (0, 1)
    )
    if has_one_set_of_labels and places.keys().isdisjoint(rows):
        return matrix
    raise ValueError(
        f"matrix has the rows {reprlib.repr(rows)} but the columns {reprlib.repr(columns)}; give "
        "both the same labels with .reindex(index=labels, columns=labels, fill_value=0)"
    )


def require_aligned(**columns: Any) -> None:
    """Refuse Series that hold the same rows in different orders."""
    series = [(name, each.index) for name, each in columns.items() if _is_pandas(each, "Series")]
    for name, index in series[1:]:
        first, wanted = series[0]
        if not index.equals(wanted) and len(index) == len(wanted) and index.isin(wanted).all():
            raise ValueError(
                f"{first} and {name} are Series with their rows in different orders; align them "
                f"with {name}.loc[{first}.index], or pass {name}.to_numpy() to go by position"
            )


def aligned_mask(nodes: Any, mask: np.ndarray, index: NameIndex | None, n: int, name: str) -> Any:
    """The booleans of a Series in node order, and those of any other mask as they are."""
    if not _is_pandas(nodes, "Series"):
        return mask
    remedy = f"index it by g.names, or pass {name}.to_numpy() if it is in node order"
    if _counts(nodes.index):
        # pandas' default index says nothing, unless the names are those numbers in another order.
        shuffled = index is not None and set(index.numbers) == set(range(n))
        if index is None or not shuffled or np.array_equal(index.names, nodes.index):
            return mask
        if _is_pandas(nodes.index, "RangeIndex"):
            raise ValueError(f"the index of {name} may hold names or node numbers; {remedy}")
    try:
        places = look_up(nodes.index, index, n)
    except (KeyError, TypeError):
        labels = reprlib.repr(nodes.index[:6].tolist())
        raise ValueError(f"{name} is indexed by {labels}, not by names; {remedy}") from None
    aligned = np.zeros(n, np.bool_)
    aligned[places[mask]] = True
    return aligned
