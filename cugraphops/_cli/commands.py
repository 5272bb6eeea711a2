"""What each command works out."""

import platform
from collections.abc import Iterator
from contextlib import nullcontext
from importlib import metadata
from os.path import expanduser
from pathlib import Path
from typing import Any

import numpy as np

import cugraphops as cgo

from .._backends.cuda import discovery
from .._files import parts_of, read_described
from .._model.graph import views_of
from . import names
from .arguments import Options
from .formats import Report
from .reading_flags import READING_FLAGS
from .terminal import is_watched, stage

_PATHS_AT_A_TIME = 1 << 14
_PACKAGES = ("numpy", "scipy", "pandas", "pyarrow", "networkx", "pydot", "openpyxl")
_CUPY_PACKAGES = ("cupy", "cupy-cuda12x", "cupy-cuda13x")


def inputs(options: Options) -> Iterator[Path]:
    """Every file that the command may read."""
    for file in options.files:
        yield from (Path(expanduser(part.path)) for part in parts_of(Path(file)))
    for key in ("sources", "sinks", "barriers"):
        yield from (Path(word[1:]) for word in vars(options).get(key) or () if word.startswith("@"))


def _read(options: Options, needs_weights: bool = False) -> tuple[cgo.Graph, dict[str, str]]:
    first, *others = options.files
    given = {key: vars(options)[key] for key in READING_FLAGS}
    with stage(f"Reading {first}" + (f" and {len(others):,} more" if others else "")):
        return read_described(options.files, **given, needs_weights=needs_weights)


def _rules(options: Options, graph: cgo.Graph, known: np.ndarray) -> dict[str, Any]:
    return {
        "allow": options.allow and names.kinds(options.allow, graph),
        "barriers": options.barriers and names.nodes(options.barriers, "--barriers", known),
    }


def _reach(options: Options) -> Report:
    graph, _ = _read(options)
    if options.match_calls and views_of(graph).stored.call_sites is None:
        raise ValueError(
            "--match-calls needs call sites; read or convert the edge table with "
            "--call-site-column, --call-kind and --return-kind"
        )
    known = names.node_ids(graph)
    sources = names.nodes(options.sources, "--sources", known)
    sinks = names.nodes(options.sinks, "--sinks", known)
    rules = _rules(options, graph, known) | {"match_calls": options.match_calls}
    # A bar advances once a batch, so a single batch gets the clock.
    bar = is_watched() and len(sources) > views_of(graph).backend.batch_sources
    search = rules | {"max_depth": options.max_depth, "progress": bar}
    with nullcontext() if bar else stage("Searching"):
        found = cgo.reachability(graph, sources, sinks, **search)
    columns = {"source": known[found.source], "sink": known[found.sink], "depth": found.depth}
    if not options.paths and options.output_format != "dot":
        return Report(columns)
    return Report(columns, (known[path].tolist() for path in _paths(graph, found, rules)))


def _paths(graph: cgo.Graph, found: cgo.Findings, rules: dict[str, Any]) -> Iterator[np.ndarray]:
    """Traced as they are printed, so that millions need neither the memory nor the wait."""
    for done in range(0, len(found), _PATHS_AT_A_TIME):
        some = slice(done, done + _PATHS_AT_A_TIME)
        with stage(f"Tracing paths, {done:,} of {len(found):,} done"):
            paths = cgo.witness_paths(graph, found.source[some], found.sink[some], **rules)
        yield from paths


def _bfs(options: Options) -> Report:
    graph, _ = _read(options)
    known = names.node_ids(graph)
    sources = names.nodes(options.sources, "--sources", known)
    rules = _rules(options, graph, known)
    with stage("Searching"):
        depth = cgo.bfs(graph, sources, max_depth=options.max_depth, **rules)
    reached = depth >= 0
    return Report({"node": known[reached], "depth": depth[reached]})


def _components(options: Options) -> Report:
    graph, _ = _read(options)
    with stage("Finding components"):
        connection = "strong" if options.strong else "weak"
        _, labels = cgo.csgraph.connected_components(graph, connection=connection)
    # SciPy and the GPU number strong components differently.
    _, smallest_members = np.unique(labels, return_index=True)
    ranks = smallest_members.argsort().argsort()
    return Report({"node": names.node_ids(graph), "component": ranks[labels]})


ANALYSES = {"reach": _reach, "bfs": _bfs, "components": _components}


def convert(options: Options) -> None:
    graph, _ = _read(options, needs_weights=True)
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
    graph, description = _read(options)
    return facts | {
        "file": ", ".join(options.files),
        **description,
        "nodes": f"{graph.n_nodes:,}",
        "edges": f"{graph.n_edges:,}",
        "kinds": ", ".join(graph.kind_names) or "none",
        "backend": graph.backend,
    }
