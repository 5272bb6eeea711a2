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
from .._base.messages import message_of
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

    It reads edge tables (delimited text, Parquet, Excel, JSON), adjacency matrices, Matrix Market,
    `.npz`, saved graphs, Harwell-Boeing, MATLAB, DIMACS, METIS, Pajek, GML, GraphML, GEXF, DOT,
    node-link JSON, adjacency lists, SIF, LGL and TNTP. Most of these need the extra `files`.

    Your options come first, and then what the file declares. If only a guess is left, and a wrong
    guess would change the graph, the file is refused with a message that names the remedy.

    Parameters
    ----------
    path : str, path-like, or a list of them
        A local file, several edge tables that form one graph, or a folder of Parquet parts. A
        file may be compressed as `.gz`, `.bz2` or `.xz`, or be a `.zip` archive of one file.
    format : str, optional
        The format, such as `"edgelist"`, `"matrix"`, `"adjlist"` or `"metis"`. By default the
        file's banner decides, and else its ending.
    delimiter : str, optional
        The text between the cells of a row. By default it is chosen from the first 200 rows.
    directed : bool, optional
        True keeps the edges as they are stored. False adds the reverse of each edge that the
        file does not already call undirected. By default the graph follows the file, and is
        directed where the file is silent.
    source, target : str or int, optional
        The columns of the edges' two ends. Each column option takes a name, in any letter case,
        or a position from 0. The attributes of edges count as columns.
    weight, kind : str, int or False, optional
        The columns of the edges' weights and kinds. False reads none.
    kind_index : str or int, optional
        The column that has an integer for each edge, such as the field that a load reads.
    header : bool, optional
        Whether a line names the columns. By default that is found from the file.
    call_site : str or int, optional
        The column of call sites. With `call_kind` and `return_kind`, its cells are any labels.
        Without them, they are numbers as `Graph` takes them: +k on a call and -k on a return.
    call_kind, return_kind : str or list of str, optional
        The kinds of the call edges and of the return edges. Pass both, with `call_site`. Each
        name must occur in the file.
    backend : str, optional
        The graph's backend. By default it is that of the innermost `use_backend`, else that of
        `CUGRAPHOPS_BACKEND`, else `"auto"`.

    Returns
    -------
    Graph
        The graph, whose `names` are the file's own ids.

    Raises
    ------
    ValueError
        If the file is damaged, if it could be read in several ways, or if an option does not fit.
    TypeError
        If `path` or an option has the wrong type.
    OSError
        If a file cannot be opened.
    ImportError
        If the format needs a package that is not installed.
    MemoryError
        If the file, or the graph that it declares, does not fit in the free memory.
    BackendUnavailableError
        If the backend cannot run on this machine.

    Examples
    --------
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
        remedy = "pass a local file's name, or a list of them"
        raise TypeError(f"path is {reprlib.repr(path)}; {remedy}")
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
        if alone or not isinstance(parsed, Reading):
            return parsed
        raise ValueError("it is a whole graph, and only edge tables can be joined; read it alone")


@contextmanager
def _naming(path: object) -> Iterator[None]:
    try:
        with explained():
            yield
    except _NAMING_THE_FILE as error:
        family = next(f for f in _NAMING_THE_FILE if isinstance(error, f))
        raise family(f"{path}: " + message_of(error).on_one_line()) from error
