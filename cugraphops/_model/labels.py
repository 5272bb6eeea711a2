"""pandas objects, whose entries belong to their labels and not to their positions."""

import reprlib
import sys
from contextlib import suppress
from typing import Any, Protocol

import numpy as np

from .names import NameIndex


class Named(Protocol):
    """What is needed of a `Graph`, which itself reads its arguments through this module."""

    @property
    def n_nodes(self) -> int: ...

    @property
    def names(self) -> np.ndarray: ...

    def lookup(self, names: Any) -> np.ndarray: ...


def _is_pandas(value: Any, kind: str) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, getattr(pandas, kind))


def index_of(value: Any) -> Any:
    """The index of a Series or DataFrame, and None for anything else."""
    return value.index if _is_pandas(value, "Series") or _is_pandas(value, "DataFrame") else None


def labels_of(value: Any) -> Any:
    """The same, but None too for an index that only counts the rows."""
    index = index_of(value)
    return None if index is None or _counts(index) else index


def _counts(labels: Any) -> bool:
    return labels.dtype.kind in "iu" and np.array_equal(labels, np.arange(len(labels)))


def _are_row_numbers(labels: Any) -> bool:
    """Whether these could be pandas' default index, perhaps after the rows were sorted."""
    if labels.dtype.kind not in "iu" or not len(labels):
        return False
    return labels.max() == len(labels) - 1 and _counts(np.sort(labels))


def _shown(labels: Any) -> str:
    return reprlib.repr(labels[:7].tolist())


def aligned_matrix(matrix: Any) -> Any:
    """A DataFrame with its columns in the order of its rows, and any other matrix as it is."""
    if not _is_pandas(matrix, "DataFrame") or matrix.index.equals(matrix.columns):
        return matrix
    # A CSV file gives the labels of rows as numbers, and those of columns as text.
    rows, columns = (list(map(str, axis)) for axis in matrix.axes)
    places = {label: place for place, label in enumerate(columns)}
    if len(places) == len(rows) == len(columns) and places.keys() == set(rows):
        return matrix.iloc[:, [places[label] for label in rows]]
    is_bare = any(_counts(axis) and axis.name is None for axis in matrix.axes)
    if is_bare and (places.keys().isdisjoint(rows) or len(rows) != len(columns)):
        return matrix  # At most one axis has labels.
    raise ValueError(
        f"matrix has the rows {reprlib.repr(rows)} but the columns {reprlib.repr(columns)}; give "
        "both the same labels with .reindex(index=labels, columns=labels, fill_value=0)"
    )


def require_axes(table: Any, names: list[np.ndarray], name: str) -> None:
    """Refuse a DataFrame whose labels are neither these names nor pandas' default."""
    for axis, wanted in zip(table.axes, names, strict=True):
        if not _counts(axis) and list(map(str, axis)) != list(map(str, wanted)):
            found, expected = (reprlib.repr(each.tolist()) for each in (axis, wanted))
            remedy = "put them in that order with .loc, or pass .to_numpy() to go by position"
            raise ValueError(f"{name} has the labels {found} for the nodes {expected}; {remedy}")


def names_of_rows(matrix: Any, names: Any, n_nodes: int) -> NameIndex | None:
    """The names that were given, or else a DataFrame's labels if they can be names."""
    require_unshuffled(names, "names", "node")
    index = None if names is None else NameIndex.checked(names, n_nodes)
    if (labels := labels_of(matrix)) is None:
        return index
    if index is None:
        with suppress(ValueError):
            index = NameIndex.checked(labels, n_nodes)
    elif None not in (nodes := index.find(list(labels))) and nodes != list(range(n_nodes)):
        raise ValueError(
            f"matrix has the rows {_shown(labels)}, and names has them in another order; pass "
            "matrix.loc[names, names], or leave names out"
        )
    return index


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


def require_unshuffled(values: Any, name: str, each: str) -> None:
    """Refuse a Series whose index numbers the nodes or edges otherwise than its order does."""
    labels = labels_of(values)
    if labels is not None and _are_row_numbers(labels):
        raise ValueError(
            f"{name} is indexed by {_shown(labels)}; pass {name}.sort_index() if those are "
            f"{each} numbers, or {name}.to_numpy() to go by position"
        )


def node_order(labels: Any, graph: Named | int, name: str, by_name: str) -> np.ndarray | None:
    """Which row of an index belongs to each node, or None if the rows are in node order.

    `graph` is just the number of nodes where their names are not known. `by_name` is what to pass
    in place of labels that are refused.
    """
    if labels is None:
        return None
    if _counts(labels) and (isinstance(graph, int) or not _are_row_numbers(graph.names)):
        return None  # pandas' default index.
    nodes = None
    if not isinstance(graph, int) and len(labels) == graph.n_nodes:
        with suppress(KeyError, TypeError):
            if np.array_equal(labels, graph.names) or _counts(nodes := graph.lookup(labels)):
                return None
    if nodes is None or not _are_row_numbers(nodes):
        cause = "which are not known to be the nodes' names, each once"
    elif labels.name is None and _are_row_numbers(labels):
        cause = "which may be names or just row numbers"
    else:
        return np.argsort(nodes)
    raise _misplaced(labels, name, cause, by_name)


def require_node_order(labels: Any, graph: Named | int, name: str) -> None:
    """For a `BitTensor`, which was packed before it met the graph."""
    by_name = "BitTensor.from_dense(table.loc[g.names].to_numpy())"
    if node_order(labels, graph, name, by_name) is not None:
        raise _misplaced(labels, name, "which is not the order of g.names", by_name)


def _misplaced(labels: Any, name: str, cause: str, by_name: str) -> ValueError:
    return ValueError(
        f"{name} is indexed by {_shown(labels)}, {cause}; pass {by_name} to go by name, or use "
        ".to_numpy() to go by position"
    )


def common_labels(first: Any, second: Any) -> Any:
    """The labels of what is combined row by row from two tensors."""
    if first is not None and second is not None and not first.equals(second):
        raise ValueError(
            f"the tensors come from tables indexed by {_shown(first)} and by {_shown(second)}; "
            "put the rows of both in one order with .loc[g.names]"
        )
    return second if first is None else first
