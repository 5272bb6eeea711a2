"""The commands that read a graph, but for those of `reach.py` and `rank.py`."""

import platform
from collections.abc import Collection, Iterator
from functools import partial
from importlib import metadata
from os.path import expanduser
from pathlib import Path
from typing import Any

import numpy as np

import cugraphops as cgo

from .._backends.cuda import discovery
from .._files import parts_of, read_described
from .._model.graph import views_of
from .._scan import names
from .arguments import Options
from .formats import Report
from .reading_flags import READING_FLAGS
from .terminal import stage

_PACKAGES = ("numpy", "scipy", "pandas", "pyarrow", "networkx", "pydot", "openpyxl")
_CUPY_PACKAGES = ("cupy", "cupy-cuda12x", "cupy-cuda13x")


def inputs(options: Options) -> Iterator[Path]:
    """Every file that the command may read."""
    for file in options.files:
        yield from (Path(expanduser(part.path)) for part in parts_of(Path(file)))
    for key in ("nodes", "rules", "grammar", "baseline"):
        yield from (Path(expanduser(path)) for path in [vars(options).get(key)] if path)
    for key in ("sources", "sinks", "barriers", "zones"):
        yield from (
            Path(expanduser(word[1:]))
            for word in vars(options).get(key) or ()
            if word.startswith("@")
        )


def read(options: Options, uses: Collection[str] = ()) -> tuple[cgo.Graph, dict[str, str]]:
    """`uses` are what the weights will be read as, such as "lengths"."""
    first, *others = options.files
    given = {key: vars(options)[key] for key in READING_FLAGS}
    given |= {"needs_weights": bool(uses), "needs_lengths": "lengths" in uses}
    with stage(f"Reading {first}" + (f" and {len(others):,} more" if others else "")):
        return read_described(options.files, **given)


def weights_in_words(description: dict[str, str]) -> str:
    return f"the weights ({description['weight']})" if "weight" in description else "the weights"


def _nodes(known: np.ndarray, words: list[str], flag: str) -> list[int]:
    may_be_empty = flag in ("--barriers", "--zones")
    words = names.with_lists(words, flag, known, Path(), may_be_empty=may_be_empty)
    return list(dict.fromkeys(names.nodes(words, flag, known)))


def _rules(options: Options, graph: cgo.Graph, known: np.ndarray) -> dict[str, Any]:
    return {
        "allow": options.allow and names.kinds(options.allow, "--allow", graph),
        "barriers": options.barriers and _nodes(known, options.barriers, "--barriers"),
    }


def _bfs(options: Options) -> Report:
    graph, _ = read(options)
    known = names.node_ids(graph)
    sources = _nodes(known, options.sources, "--sources")
    rules = _rules(options, graph, known)
    with stage("Searching"):
        depth = cgo.bfs(graph, sources, max_depth=options.max_depth, **rules)
    reached = depth >= 0
    return Report({"node": known[reached], "depth": depth[reached]})


def _route(options: Options) -> Report:
    graph, description = read(options, ["lengths"])
    nodes = partial(_nodes, known := names.node_ids(graph))
    starts, ends = nodes(options.sources, "--from"), nodes(options.sinks, "--to")
    sources, targets = np.repeat(starts, len(ends)), np.tile(ends, len(starts))
    rules = _rules(options, graph, known)
    zones = options.zones and nodes(options.zones, "--zones")
    with stage("Searching"):
        lengths, paths = cgo.routes(graph, sources, targets, zones=zones, **rules)
    distances = np.array([None if each == np.inf else each for each in lengths.tolist()], object)
    columns = {"source": known[sources], "target": known[targets], "distance": distances}
    note = f"{weights_in_words(description)} are the lengths"
    if views_of(graph).stored.weights is None:
        note = "no weights were read, so a distance counts hops"
    return Report(columns, [known[path].tolist() for path in paths], note=note)


def _components(options: Options) -> Report:
    graph, _ = read(options)
    with stage("Finding components"):
        connection = "strong" if options.strong else "weak"
        _, labels = cgo.csgraph.connected_components(graph, connection=connection)
    # SciPy and the GPU number strong components differently.
    _, smallest_members = np.unique(labels, return_index=True)
    ranks = smallest_members.argsort().argsort()
    return Report({"node": names.node_ids(graph), "component": ranks[labels]})


ANALYSES = {"bfs": _bfs, "route": _route, "components": _components}


def convert(options: Options) -> None:
    graph, _ = read(options, ["lengths"])  # `route` will not see the other columns.
    with stage(f"Writing {options.output}"):
        graph.save(options.output.absolute())  # The file that was checked, even if named `~`.


def _version(*packages: str) -> str:
    found = (each.version for name in packages for each in metadata.distributions(name=name))
    return next(found, "not installed")


def _gpu() -> str:
    try:
        with cgo.use_backend("cuda"):
            card = cgo.device_info()
    except cgo.BackendUnavailableError as error:
        return f"none: {error if discovery.has_gpu() else 'no NVIDIA GPU or driver was found'}"
    assert card is not None
    major, minor = card.compute_capability
    memory = f"{card.free_memory / 2**30:.1f} of {card.total_memory / 2**30:.1f} GiB free"
    return f"{card.name}, compute capability {major}.{minor}, {memory}"


def info(options: Options) -> dict[str, str]:
    facts = {
        "cugraphops": cgo.__version__,
        **{name: _version(name) for name in _PACKAGES},
        "cupy": _version(*_CUPY_PACKAGES),
        "python": platform.python_version(),
        "backends": ", ".join(cgo.available_backends()),
        "gpu": _gpu(),
    }
    if not options.files:
        return facts
    graph, description = read(options)
    return facts | {
        "file": ", ".join(options.files),
        **description,
        "nodes": f"{graph.n_nodes:,}",
        "edges": f"{graph.n_edges:,}",
        "kinds": ", ".join(graph.kind_names) or "none",
        "backend": graph.backend,
    }
