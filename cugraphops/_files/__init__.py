"""Reading graphs from files."""

import os
import reprlib
from pathlib import Path
from typing import Any

from .._backends.dispatch import select
from .._backends.host_memory import explained
from .._graph import Graph
from .formats import read_any
from .options import Column, Description, Options

__all__ = ["read_described", "read_graph"]

_NAMING_THE_FILE = (ValueError, TypeError, MemoryError, ImportError)


def read_graph(
    path: str | os.PathLike[str],
    *,
    directed: bool | None = None,
    source: Column | None = None,
    target: Column | None = None,
    weight: Column | None = None,
    kind: Column | None = None,
    header: bool | None = None,
    call_site: Column | None = None,
    call_kind: str | None = None,
    return_kind: str | None = None,
    backend: str | None = None,
) -> Graph:
    """Read a local Matrix Market, SciPy `.npz`, DIMACS or PACE file, or an edge list.

    An edge list is delimited text or Parquet, and needs the extra `files`. `g.names` holds the
    file's own ids. `directed=None` follows the file where it says, and is otherwise directed.

    `source`, `target`, `weight`, `kind` and `call_site` pick columns by name, in any letter case,
    or by position from 0. By default the usual header names pick the first four; failing that, the
    first two columns are the ends, and a third is the weight if numeric, else the kind. `header`
    says whether a line names the columns, where the file leaves that in doubt. `call_kind` and
    `return_kind` name the kinds of the edges whose `call_site` labels are to be matched.
    `weight=False` and `kind=False` leave such a column out.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "flows.csv")
    ...     _ = path.write_text("From,To,Type\\nmain,parse,call\\nparse,eval,data\\n")
    ...     g = cgo.read_graph(path)
    >>> g.names.tolist(), g.kind_names
    (['eval', 'main', 'parse'], ('call', 'data'))
    """
    graph, _ = read_described(
        path,
        directed=directed,
        source=source,
        target=target,
        weight=weight,
        kind=kind,
        header=header,
        call_site=call_site,
        call_kind=call_kind,
        return_kind=return_kind,
        backend=backend,
    )
    return graph


def read_described(path: str | os.PathLike[str], **options: Any) -> tuple[Graph, Description]:
    """What `read_graph` gives, and labelled lines that say how the file was read."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path is {reprlib.repr(path)}; pass the name of a local file")
    checked = Options(**options)
    select(checked.backend)  # A wrong name should not wait for a long read.
    try:
        with explained():
            return read_any(Path(path), checked)
    except _NAMING_THE_FILE as error:
        family = next(f for f in _NAMING_THE_FILE if isinstance(error, f))
        raise family(f"{path}: {' '.join(str(error).splitlines())}") from error
