"""The file of `Graph.save`: a graph's pickled state as plain arrays in one `.npz`."""

import json
import reprlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .._base.drafts import draft_of
from .names import as_objects

VERSION = 1
#: The member that tells a saved graph from any other `.npz`. It holds JSON, as bytes.
HEADER = "cugraphops"

_SETTINGS = ("kind_names", "symmetric", "reversed")
_ARRAYS = ("indptr", "indices", "weights", "kinds", "kind_indices", "call_sites", "names")


def _as_plain(name: Any) -> Any:
    if isinstance(name, np.generic) and name.dtype.kind in "biuf":
        return name.item()
    raise TypeError(
        f"a node is called {reprlib.repr(name)}, and a saved graph takes text, numbers, tuples of "
        "those and datetime64 arrays as names; convert the names, or pickle the graph"
    )


def _as_name(item: Any) -> Any:
    return tuple(map(_as_name, item)) if isinstance(item, list) else item


def write(state: dict[str, Any], path: Path) -> None:
    header = {"version": VERSION} | {key: state[key] for key in _SETTINGS}
    arrays = {key: state[key] for key in _ARRAYS if state[key] is not None}
    if "names" in arrays and arrays["names"].dtype == object:
        header["names"] = arrays.pop("names").tolist()
    arrays[HEADER] = np.frombuffer(json.dumps(header, default=_as_plain).encode(), np.uint8)
    with draft_of(path) as draft, draft.open("wb") as stream:
        np.savez(stream, **arrays)


def read(members: Mapping[str, np.ndarray]) -> dict[str, Any]:
    header = json.loads(members[HEADER].tobytes())
    if header["version"] != VERSION:
        return {"version": header["version"]}
    state = {key: members.get(key) for key in _ARRAYS}
    state |= {key: header[key] for key in ("version", *_SETTINGS)}
    if "names" in header:
        state["names"] = as_objects(map(_as_name, header["names"]))
    return state
