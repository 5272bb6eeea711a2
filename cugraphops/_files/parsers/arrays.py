"""Binary files of arrays: a saved graph, SciPy's `.npz` and MATLAB's `.mat`."""

import io
import struct
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from ..._arrays import checks
from ..._model import saved
from ..._model.graph import restored
from ..content import DAMAGE, File, require_room_to_unpack
from ..edge_list import Direction, Reading, build_matrix, require_square
from ..options import Options
from ..sizes import require_room
from . import parsing

_COPIES = 3  # Of an array: as it is unpacked, checked and kept.
_MATLAB_HEADER, _MATLAB_COMPRESSED = 128, 15


def npz(file: File, options: Options) -> Reading:
    options.refuse_columns("an .npz file")
    faults = (*DAMAGE, KeyError, TypeError)
    with parsing("scipy.sparse.save_npz or Graph.save", *faults):
        require_room_to_unpack(file.content, _COPIES)
        members = np.load(io.BytesIO(file.content))
        is_saved = saved.HEADER in members
        state = saved.read(members) if is_saved else {"shape": members.get("shape")}
    if is_saved:
        return _saved_graph(state, options)
    if state["shape"] is None:
        raise ValueError(
            f"it holds the arrays {members.files}, and no graph of scipy.sparse.save_npz or "
            "Graph.save; load them with numpy.load, and give them to Graph.from_edges"
        )
    require_square(shape := tuple(np.ravel(state["shape"]).tolist()))
    require_room(shape[0], 0)
    with parsing("scipy.sparse.save_npz", *faults):
        matrix = sparse.load_npz(io.BytesIO(file.content))
    title = f"SciPy .npz, {matrix.format} {matrix.dtype}"
    return build_matrix(matrix, 0, Direction(), options).in_format(title)


def _saved_graph(state: dict[str, Any], options: Options) -> Reading:
    checks.format_version(state["version"], saved.VERSION, "graph was saved")
    state |= {f"{role}s": None for role in options.left_out}
    state["kind_names"] = () if state["kinds"] is None else state["kind_names"]
    directed = options.directed is None or options.directed
    graph = restored(state, options.backend, directed)
    direction = "directed" if directed and not state["symmetric"] else "undirected"
    return Reading(graph, {"format": "saved graph", "direction": direction, "ids": "as saved"})


def _unpacked_size(content: bytes) -> int:
    """Each variable of a version 5 file starts with its size, even inside its compression."""
    order, place, size = "<" if content[126:128] == b"IM" else ">", _MATLAB_HEADER, len(content)
    while content.startswith(b"MATLAB 5") and place + 8 <= len(content):
        kind, length = struct.unpack_from(f"{order}II", content, place)
        if kind == _MATLAB_COMPRESSED:
            tag = zlib.decompressobj().decompress(content[place + 8 : place + 1024], 8)
            size += struct.unpack(f"{order}II", tag)[1]
        place += 8 + length
    return size


def _square_matrices(variables: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in variables.items():
        if name == "Problem" and "A" in (value.dtype.names or ()):  # As SuiteSparse has it.
            yield "Problem.A", value["A"].item()
        elif hasattr(value, "dtype") and value.dtype.kind in "biufc":
            n = value.shape[0]
            if value.shape == (n, n) and (n > 1 or len(variables) == 1):
                yield name, value


def matlab(file: File, options: Options) -> Reading:
    from scipy.io.matlab import MatReadError, loadmat  # Slow to import.

    options.refuse_columns("a MATLAB file")
    if file.content.startswith(b"MATLAB 7.3"):
        raise ValueError("it is a MATLAB 7.3 file, which SciPy cannot read; save it with -v7")
    with parsing("MATLAB", *DAMAGE, MatReadError, TypeError, IndexError, struct.error):
        require_room_to_unpack(file.content, _COPIES, _unpacked_size(file.content))
        loaded = loadmat(io.BytesIO(file.content), spmatrix=False)
    variables = {name: value for name, value in loaded.items() if not name.startswith("__")}
    if len(matrices := dict(_square_matrices(variables))) != 1:
        cause = f"it holds {len(matrices)} square matrices among {list(variables)}, not one"
        raise ValueError(f"{cause}; load it with scipy.io.loadmat, and give the matrix to Graph")
    [(name, matrix)] = matrices.items()
    require_room(matrix.shape[0], 0)
    return build_matrix(matrix, 1, Direction(), options).in_format(f"MATLAB, the matrix {name}")
