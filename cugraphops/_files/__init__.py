"""Reading graphs from files: pick the format, parse, assign the columns, build the graph.

What a file declares beats a guess, and a guess that could change the graph is refused.
"""

import io
import os
import reprlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from .._backends.dispatch import select
from .._backends.host_memory import explained
from .._model.graph import Graph
from . import formats
from .content import File, parts_of
from .edge_list import Reading
from .options import Column, Options

__all__ = ["parts_of", "read_described", "read_graph"]

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

_NAMING_THE_FILE = (ValueError, TypeError, MemoryError, ImportError)


def read_graph(
    path: Paths,
    *,
    format: str | None = None,
    delimiter: str | None = None,
    directed: bool | None = None,
    source: Column | None = None,
    target: Column | None = None,
    weight: Column | None = None,
    kind: Column | None = None,
    kind_index: Column | None = None,
    header: bool | None = None,
    call_site: Column | None = None,
    call_kind: str | Sequence[str] | None = None,
    return_kind: str | Sequence[str] | None = None,
    backend: str | None = None,
) -> Graph:
    """Read a graph from a local file, a list of edge tables, or a folder of Parquet parts.

    It reads edge tables (delimited text, Parquet, Excel, JSON), Matrix Market, `.npz`, saved
    graphs, Harwell-Boeing, MATLAB, DIMACS, METIS, Pajek, GML, GraphML, GEXF, DOT, node-link JSON,
    adjacency lists, SIF and TNTP. Most need the extra `files`. `g.names` holds the file's own ids.

    What the file declares decides how it is read. Where that leaves a doubt, `ValueError` names
    the option to pass. `format` and `delimiter` override what the file seems to be.
    `directed=None` follows the file where it says, and is otherwise directed.

    `source`, `target`, `weight`, `kind`, `kind_index` and `call_site` pick columns or edge
    attributes by name, in any letter case, or by position from 0. `weight=False` and `kind=False`
    read none. `header` says whether a line names the columns. `call_kind` and `return_kind` name
    the kinds of the edges whose `call_site` labels are to be matched.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "flows.csv")
    ...     _ = path.write_text("From,To,Type\\nmain,parse,call\\nparse,eval,data\\n")
    ...     g = cgo.read_graph(path)
    >>> g.names.tolist(), g.kind_names
    (['eval', 'main', 'parse'], ('call', 'data'))
    """
    return read_described(**locals()).graph


def read_described(path: Paths, **given: Any) -> Reading:
    """What `read_graph` gives, and labelled lines that say how the file was read."""
    several = isinstance(path, list | tuple | Iterator) and not isinstance(path, io.IOBase)
    paths: list[Any] = list(cast(Any, path)) if several else [path]
    if not paths or not all(isinstance(each, str | os.PathLike) for each in paths):
        raise TypeError(
            f"path is {reprlib.repr(path)}; pass a local file's name, or a list of them"
        )
    options = Options(**given)
    select(options.backend)  # A wrong name should not wait for a long read.
    files = [file for each in paths for file in parts_of(Path(each))]
    parsed = [_parse(file, options, alone=len(files) == 1) for file in files]
    if isinstance(parsed[0], Reading):
        return parsed[0]
    from .tables import read_tables

    with _naming(f"{paths[0]} and {len(paths) - 1:,} more" if paths[1:] else paths[0]):
        return read_tables(parsed, [file.path.name for file in files], options)


def _parse(file: File, options: Options, alone: bool) -> Any:
    with _naming(file.path):
        parsed = formats.parse(file, options)
        file.release()
        if isinstance(parsed, Reading) and not alone:
            raise ValueError(
                "it is a whole graph, and only edge tables can be joined; read it alone"
            )
        return parsed


@contextmanager
def _naming(path: object) -> Iterator[None]:
    try:
        with explained():
            yield
    except _NAMING_THE_FILE as error:
        family = next(f for f in _NAMING_THE_FILE if isinstance(error, f))
        raise family(f"{path}: {' '.join(str(error).splitlines())}") from error
